package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/manual"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/schema"
)

func newSchema(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "schema [RELATION]",
		Short:   "List the relations, or describe one's columns",
		Example: "  spvdb schema\n  spvdb schema bindings",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
			for _, r := range schema.Relations() {
				names = append(names, r.Name)
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, names []string) error {
			switch {
			case len(names) == 0 && format == "json":
				return render.JSON(a.stdout, schema.Relations())
			case len(names) == 0:
				return manual.Relations(a.stdout, a.width())
			case format != "json":
				return manual.Relation(a.stdout, names[0])
			}
			r, err := manual.FindRelation(names[0])
			if err != nil {
				return err
			}
			return render.JSON(a.stdout, r)
		},
	}
	formatFlag(cmd, &format, "text", "json")
	return cmd
}
