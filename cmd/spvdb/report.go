package main

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/outfile"
	"github.com/spvdb/spvdb/internal/app/report"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// mostLinted is how many modules a report lints unasked. That takes about a second.
const mostLinted = 5000

var pageKind = outfile.Kind{Name: "an HTML page", Extensions: []string{".html", ".htm"}, Recognizes: outfile.StartsWith("<!doctype html>")}

type reportOptions struct {
	checkFlags
	corpus     corpusFlags
	out, title string
}

func newReport(a *app) *cobra.Command {
	var o reportOptions
	cmd := &cobra.Command{
		Use:   "report --out FILE.html [PATH...]",
		Short: "Write one offline HTML page with coverage, findings, charts and a searchable list",
		Long: `Writes a self-contained page about the database or, given paths, those files.
It takes the targets and policy that audit does. Findings go on the page, and do not change the exit status.
Hazards are shown for up to 5,000 modules. With --lint they are shown for any number, and count in the verdict.`,
		Example: `  spvdb report --out shaders.html --profile android-2022 --profile desktop-2024
  spvdb report --out shaders.html --profile devices/ --title "Build 1234"`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			target := outfile.Target{Path: o.out, Kind: pageKind, Inputs: append([]string{a.database, o.policyPath}, paths...)}
			if err := target.Check(); err != nil {
				return err
			}
			o.Families = finding.AuditRules
			c, err := o.prepare(a)
			if err != nil {
				return err
			}
			write := func(result *verdict.Result) error { return o.write(cmd.Context(), a, target, result) }
			return o.corpus.run(cmd.Context(), a, c, paths, write)
		},
	}
	o.addFlags(cmd)
	o.addBaselineFlag(cmd)
	o.addLintFlag(cmd)
	o.corpus.addFlags(cmd)
	cmd.Flags().StringVar(&o.title, "title", "", "what the page is called (default the roots)")
	cmd.Flags().StringVarP(&o.out, "out", "o", "", "the `file` to write; - is standard output")
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func (o *reportOptions) write(ctx context.Context, a *app, target outfile.Target, result *verdict.Result) error {
	hazards, err := o.hazardsBeside(ctx, result)
	if err != nil {
		return err
	}
	page := report.Report{
		DB:      o.corpus.db,
		Audit:   result,
		Lint:    hazards,
		Title:   o.title,
		Date:    time.Now().UTC(),
		Version: programVersion(),
	}
	if err := target.Write(func(w io.Writer) error { return report.Write(ctx, w, page) }); err != nil {
		return err
	}
	a.say("wrote %s; audit %s", o.out, auditreport.Verdict(result))
	return nil
}

// hazardsBeside lints apart from the audit, so that the page's verdict is that of spvdb audit.
func (o *reportOptions) hazardsBeside(ctx context.Context, audit *verdict.Result) (*verdict.Result, error) {
	if audit.Families&finding.LintRules != 0 || audit.Modules > mostLinted {
		return nil, nil
	}
	request := o.Request
	request.Families = finding.LintRules
	c, err := check.Prepare(request)
	if err != nil {
		return nil, err
	}
	return c.RunAgain(ctx, o.corpus.db)
}
