package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/shell"
	"github.com/spvdb/spvdb/internal/base/render"
)

func newShell(a *app) *cobra.Command {
	s := shell.Shell{In: a.stdin, Out: a.activity(), Width: a.width, Warn: a.warn, Fail: a.fail}
	var write bool
	var findings findingsOptions
	var with withFlags
	cmd := &cobra.Command{
		Use:     "shell",
		Short:   "Open a SQL prompt with history and completion",
		Long:    "Opens a SQL prompt with history and completion.",
		Example: "  spvdb shell\n  spvdb shell --format csv < questions.sql",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			supply, err := findings.audit(cmd.Context(), a)
			if err != nil {
				return err
			}
			findings.corpus.Writable = write
			db, err := findings.corpus.openStored(cmd.Context(), a, a.database)
			if err != nil {
				return err
			}
			defer db.Close()
			db.WarnIfStale(cmd.Context(), a.warn)
			if err := supply(db); err != nil {
				return err
			}
			if err := with.supply(a, db); err != nil {
				return err
			}
			findings.declareStages(a, db)
			s.DB = db.Reader
			s.Interactive = isTerminal(a.stdin) && isTerminal(a.stdout)
			if err := s.Run(cmd.Context()); err != nil || !write {
				return err
			}
			return s.DB.RequireCommitted()
		},
	}
	formatFlag(cmd, &s.Format, render.Formats...)
	cmd.Flags().BoolVar(&write, "write", false, "let the SQL change the database")
	findings.addFlags(cmd)
	with.addFlags(cmd)
	return cmd
}
