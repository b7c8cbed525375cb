package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/base/render"
)

func newStats(a *app) *cobra.Command {
	var format string
	var flags corpusFlags
	cmd := &cobra.Command{
		Use:     "stats",
		Short:   "Show an overview of the corpus",
		Example: "  spvdb stats",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return flags.read(cmd.Context(), a, func(db corpus.Corpus) error {
				db.WarnIfStale(cmd.Context(), a.warn)
				overview, err := stats.Of(cmd.Context(), db)
				if err != nil {
					return err
				}
				if format == "json" {
					return render.JSON(a.stdout, overview)
				}
				return overview.Write(a.stdout)
			})
		},
	}
	flags.addStoredFlags(cmd)
	formatFlag(cmd, &format, "text", "json")
	return cmd
}
