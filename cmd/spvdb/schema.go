package main

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/manual"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/tables"
)

func newSchema(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "schema [RELATION]",
		Short:   "List the relations and your own tables, or describe one's columns",
		Example: "  spvdb schema\n  spvdb schema bindings",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
			for _, r := range tables.Catalog.Descriptions() {
				names = append(names, r.Name)
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				all := append(tables.Catalog.Descriptions(), userTables(cmd.Context(), a)...)
				if format == "json" {
					return render.JSON(a.stdout, all)
				}
				return manual.Relations(a.stdout, all, a.width())
			}
			r, err := manual.FindRelation(names[0])
			if err != nil {
				own := userTables(cmd.Context(), a)
				i := slices.IndexFunc(own, func(d relation.Description) bool { return strings.EqualFold(d.Name, names[0]) })
				if i < 0 {
					return err
				}
				r = own[i]
			}
			if format == "json" {
				return render.JSON(a.stdout, r)
			}
			return manual.Relation(a.stdout, r)
		},
	}
	formatFlag(cmd, &format, "text", "json")
	return cmd
}

// userTables only warns of a database that it cannot read, as the rest of the answer needs none.
func userTables(ctx context.Context, a *app) (tables []relation.Description) {
	if _, err := os.Stat(a.database); err != nil {
		return nil
	}
	var flags corpusFlags
	err := flags.read(ctx, a, func(db corpus.Corpus) (err error) {
		tables, err = db.UserTables()
		return err
	})
	if err != nil {
		a.warn("your own tables are left out: " + err.Error())
	}
	return tables
}
