package main

import (
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/db/update"
)

func newMerge(a *app) *cobra.Command {
	var options update.Options
	cmd := &cobra.Command{
		Use:   "merge [LABEL=]DATABASE...",
		Short: "Combine databases, storing shared modules once",
		Long: `Adds each database to the one that --db names, all or nothing. Merging twice changes nothing.
The same root and path with different content is an error, unless labels tell them apart.`,
		Example: "  spvdb merge --db all.db linux.db windows.db\n  spvdb merge --db all.db --lean racer=racer.db puzzle=puzzle.db",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sources := make([]update.Source, len(args))
			for i, arg := range args {
				label, path, labelled := strings.Cut(arg, "=")
				if _, err := os.Stat(arg); err == nil || !labelled { // a file's name may hold "="
					label, path = "", arg
				}
				sources[i] = update.Source{Path: path, Label: label}
			}
			options.Events = a.events(false)
			start := time.Now()
			summary, err := update.Merge(cmd.Context(), a.database, sources, options)
			if err != nil {
				return err
			}
			return a.summarize(summary, start)
		},
	}
	jobsFlag(cmd, &options)
	waitFlag(cmd, &options)
	switchFlag(cmd, &options.Lean, "lean", "store no per-instruction or per-id rows")
	return cmd
}
