package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/store"
)

func newStats(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "stats",
		Short:   "Show an overview of the corpus",
		Example: "  spvdb stats",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.read(cmd.Context(), func(db *store.Reader) error {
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
	formatFlag(cmd, &format, "text", "json")
	return cmd
}
