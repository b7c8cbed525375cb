package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/manual"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/queries"
)

func newQueries(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:               "queries [NAME]",
		Short:             "List the query library, or print one query's SQL to adapt",
		Example:           "  spvdb queries\n  spvdb queries unused-bindings > mine.sql",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeQueries(""),
		RunE: func(_ *cobra.Command, names []string) error {
			if len(names) == 0 {
				if format == "json" {
					return render.JSON(a.stdout, queries.Library())
				}
				return manual.Queries(a.stdout, a.width())
			}
			q, err := queries.Named(names[0])
			if err != nil {
				return err
			}
			if format == "json" {
				return render.JSON(a.stdout, q)
			}
			_, err = io.WriteString(a.stdout, q.SQL)
			return err
		},
	}
	formatFlag(cmd, &format, "text", "json")
	return cmd
}

func completeQueries(prefix string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
		for _, q := range queries.Library() {
			names = append(names, cobra.CompletionWithDesc(prefix+q.Name, q.Description))
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
