package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/update"
)

func newForget(a *app) *cobra.Command {
	var options update.Options
	cmd := &cobra.Command{
		Use:     "forget PATH...",
		Short:   "Drop roots or paths from the database, whether or not they still exist",
		Example: "  spvdb forget build/old-shaders\n  spvdb forget --label v1 build/shaders",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			options.Events.Notice = a.note
			dropped, err := update.Forget(cmd.Context(), a.database, paths, options)
			if err == nil {
				a.say("forgot %s", render.Count(dropped, "file"))
			}
			return err
		},
	}
	waitFlag(cmd, &options)
	cmd.Flags().StringVar(&options.Label, "label", "", "drop only the files with this label")
	return cmd
}
