package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/app/report"
	"github.com/spvdb/spvdb/internal/verdict"
)

func newReport(a *app) *cobra.Command {
	var held standard
	var s subject
	var out string
	cmd := &cobra.Command{
		Use:   "report --out FILE.html [PATH...]",
		Short: "Write one offline HTML page with charts, the audit and a searchable list",
		Long: `Writes a self-contained page about the database or, given paths, those files.
It takes the targets and policy that audit does. Findings go on the page, and do not change the exit status.`,
		Example: "  spvdb report --out shaders.html --profile android-2022 --profile desktop-2024",
		RunE: func(cmd *cobra.Command, paths []string) error {
			held.Families = verdict.AuditRules
			c, err := held.prepare(a)
			if err != nil {
				return err
			}
			return s.run(cmd.Context(), a, c, paths, func(result *verdict.Result) error {
				file, err := os.Create(out)
				if err != nil {
					return err
				}
				if err = errors.Join(report.Write(cmd.Context(), file, s.db, result), file.Close()); err == nil {
					a.say("wrote %s; audit %s", out, auditreport.Verdict(result))
				}
				return err
			})
		},
	}
	held.addFlags(cmd)
	held.addBaselineFlag(cmd)
	s.addFlags(cmd)
	cmd.Flags().StringVarP(&out, "out", "o", "", "the `file` to write")
	_ = cmd.MarkFlagRequired("out")
	return cmd
}
