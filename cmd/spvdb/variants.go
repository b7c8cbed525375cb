package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/variants"
	"github.com/spvdb/spvdb/internal/base/render"
)

func newVariants(a *app) *cobra.Command {
	var format, gpu string
	var flags corpusFlags
	cmd := &cobra.Command{
		Use:   "variants [SOURCE...]",
		Short: "Say which variants of each source can go, and what each define costs",
		Long: `Say, for each source in the database, how many of its variants differ, which defines never matter or
matter only with another, what each costs, and which variant can stand in for each one that can go.

A SOURCE is a path, a folder, a name or a glob. The exit status is 1 if a variant cannot be read.`,
		Example: "  spvdb variants\n  spvdb variants lit.frag --format json",
		RunE: func(cmd *cobra.Command, args []string) error {
			sources := variants.Patterns(args)
			if err := sources.Check(); err != nil {
				return err
			}
			db, err := flags.openStored(cmd.Context(), a, a.database)
			if err != nil {
				return err
			}
			defer db.Close()
			result, err := findVariants(cmd.Context(), db, sources, gpu)
			if err != nil {
				return err
			}
			if format == "json" {
				return conclude(result.IsWhole(), render.JSON(a.stdout, result))
			}
			return conclude(result.IsWhole(), result.Write(a.stdout, flags.verbose))
		},
	}
	flags.addStoredFlags(cmd)
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "list the aliases, and the sources that have one variant")
	onceFlag(cmd, &gpu, "gpu", "take measured figures from this `chip[:driver]` (default the one that has most)")
	formatFlag(cmd, &format, "text", "json")
	return cmd
}

// findVariants refuses a stale database, as an alias that no longer holds would ship the wrong shader.
func findVariants(ctx context.Context, db corpus.Corpus, sources variants.Patterns, gpu string) (result variants.Result, err error) {
	err = db.Guarded(ctx, func() error {
		result, err = variants.FindOn(ctx, db, sources.Selection(), gpu)
		return err
	})
	if err != nil {
		return result, err
	}
	if len(sources)+len(result.Families) == 0 {
		return result, errors.New("no file's source is known; compile with -g, use spvdb build, or give spvdb ingest --defines-from")
	}
	return result, sources.RequireUsed(result)
}
