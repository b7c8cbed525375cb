package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/app/similar"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

func newSimilar(a *app) *cobra.Command {
	var format string
	var flags corpusFlags
	limit := 10
	cmd := &cobra.Command{
		Use:     "similar X",
		Short:   "List the modules most like one, best first",
		Long:    "List the modules of the database that are most like one, best first.\n\n" + moduleHelp,
		Example: "  spvdb similar mesh.frag.spv",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return flags.read(cmd.Context(), a, func(db corpus.Corpus) error {
				stdin := func(use func(file string) error) error { return a.withStdin(cmd.Context(), use) }
				module, err := locate.Finder{DB: db, Notify: a.warn, Stdin: stdin}.Find(cmd.Context(), args[0])
				if err != nil {
					return err
				}
				subject, err := analysis.Open(module.Data)
				if err != nil {
					return unreadable(module, err)
				}
				db.WarnIfStale(cmd.Context(), a.warn)
				result, err := similar.Rank(cmd.Context(), db, subject, limit)
				if err != nil {
					return err
				}
				if format == "json" {
					return render.JSON(a.stdout, result)
				}
				return result.Write(a.stdout)
			})
		},
	}
	flags.addStoredFlags(cmd)
	countFlag(cmd, &limit, "limit", limit, "how many to list")
	formatFlag(cmd, &format, "text", "json")
	return cmd
}
