package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/reflection"
	"github.com/spvdb/spvdb/internal/relation"
	"github.com/spvdb/spvdb/internal/show"
)

func newShow(a *app) *cobra.Command {
	var format string
	limits := reflection.DefaultLimits
	cmd := &cobra.Command{
		Use:     "show X",
		Short:   "Describe one module: entry points, requirements, bindings, layouts and interface",
		Long:    "Describes one module. " + moduleHelp,
		Example: "  spvdb show lighting.frag.spv\n  spvdb show 3fa9c1 --format json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := a.findOne(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			m, err := relation.Analyse(found.Data, limits)
			switch {
			case err != nil:
				return unreadable(found, err)
			case format == "json":
				return show.JSON(a.stdout, found.Path, m)
			}
			return show.Text(a.stdout, found.Path, m)
		},
	}
	formatFlag(cmd, &format, "text", "json")
	typeLimitFlags(cmd, &limits.TypeDepth, &limits.Members)
	return cmd
}
