package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/app/show"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

func newShow(a *app) *cobra.Command {
	var format string
	var flags corpusFlags
	limits := reflect.DefaultLimits
	cmd := &cobra.Command{
		Use:     "show X",
		Short:   "Describe one module: entry points, requirements, bindings, layouts and interface",
		Long:    "Describes one module. " + moduleHelp,
		Example: "  spvdb show lighting.frag.spv\n  spvdb show 3fa9c1 --format json\n  spvdb show blur.comp.spv --spec 0=64",
		Args:    cobra.ExactArgs(1),
	}
	settings := specFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var found locate.Module
		var compiled show.Figures
		err := flags.find(cmd.Context(), a, func(f locate.Finder) (err error) {
			found, err = f.Find(cmd.Context(), args[0])
			if err == nil && f.DB.Reader != nil && settings.Empty() { // the figures are not of that specialization
				compiled, err = show.FiguresOf(f.DB, found.Data)
			}
			return err
		})
		if err != nil {
			return err
		}
		m, err := specialized(found, limits, settings)
		if err != nil {
			return err
		}
		if err := settings.Unmatched(); err != nil {
			return err
		}
		if format == "json" {
			return show.JSON(a.stdout, found.Path, m, compiled)
		}
		return show.Text(a.stdout, found.Path, m, compiled)
	}
	flags.addStoredFlags(cmd)
	formatFlag(cmd, &format, "text", "json")
	typeLimitFlags(cmd, &limits.TypeDepth, &limits.Members)
	return cmd
}
