package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/history"
	"github.com/spvdb/spvdb/internal/base/render"
)

func newBuilds(a *app) *cobra.Command {
	var format string
	var flags corpusFlags
	cmd := &cobra.Command{
		Use:     "builds",
		Short:   "List the builds, oldest first",
		Long:    "A build is what one label holds. The last is @latest, and the one before it @previous.",
		Example: "  spvdb builds\n  spvdb builds --label @latest --format json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.read(cmd.Context(), a, func(db corpus.Corpus) error {
				builds, err := history.List(cmd.Context(), db)
				if err != nil {
					return err
				}
				if format == "json" {
					return render.JSON(a.stdout, builds)
				}
				return builds.Write(render.New(format, a.stdout, a.width()))
			})
		},
	}
	flags.addLabelFlag(cmd, "list only the build with this `label`")
	formatFlag(cmd, &format, render.Formats...)
	return cmd
}
