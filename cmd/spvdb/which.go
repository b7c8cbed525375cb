package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/which"
	"github.com/spvdb/spvdb/internal/base/render"
)

func newWhich(a *app) *cobra.Command {
	var format string
	var flags corpusFlags
	cmd := &cobra.Command{
		Use:   "which HASH",
		Short: "Find the shader or pipeline that a hash stands for",
		Long: `Find the shader or pipeline that a hash stands for, the builds that have it, and a twin with debug information.

HASH is a module's SHA-256, SHA-1, BLAKE3, Fossilize, code or canonical hash, or a recorded pipeline's.
Its first 4 digits or more will do, in either case, with or without 0x. The exit status is 1 if nothing matches.`,
		Example: "  spvdb which 0x223094ACB0323D09",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			prefix, err := which.ParsePrefix(args[0])
			if err != nil {
				return err
			}
			return flags.read(cmd.Context(), a, func(db corpus.Corpus) error {
				db.WarnIfStale(cmd.Context(), a.warn)
				result, err := which.Find(cmd.Context(), db, prefix)
				if err != nil {
					return err
				}
				found := len(result.Matches) > 0
				if !found {
					a.note(fmt.Sprintf("no hash of a module or pipeline in %s starts with %s", db.Name(), prefix))
				}
				if format == "json" {
					return conclude(found, render.JSON(a.stdout, result))
				}
				return conclude(found, result.Write(a.stdout, flags.verbose))
			})
		},
	}
	flags.addStoredFlags(cmd)
	cmd.Flags().BoolVarP(&flags.verbose, "verbose", "v", false, "list every file and build")
	formatFlag(cmd, &format, "text", "json")
	return cmd
}
