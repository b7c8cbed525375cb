package main

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/coverage"
	"github.com/spvdb/spvdb/internal/app/outfile"
	"github.com/spvdb/spvdb/internal/app/report"
	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

var pageKind = outfile.Kind{Name: "an HTML page", Extensions: []string{".html", ".htm"}, Recognizes: outfile.StartsWith("<!doctype html>")}

// pageFlags is what the shaders of an HTML page are held to.
type pageFlags struct {
	checkFlags
	weights string
}

func (p *pageFlags) addFlags(cmd *cobra.Command) {
	p.checkFlags.addFlags(cmd)
	p.addBaselineFlag(cmd)
	p.addLintFlag(cmd)
	weightsFlag(cmd, &p.weights)
}

func (p *pageFlags) prepare(a *app) (c *check.Check, request web.Request, err error) {
	p.Families = finding.AuditRules
	if c, err = p.checkFlags.prepare(a); err != nil {
		return nil, request, err
	}
	request.Request = p.Request
	if p.weights != "" {
		request.Weights, err = coverage.ReadWeights(p.weights, c.Targets())
	}
	return c, request, err
}

type reportOptions struct {
	pageFlags
	corpus     corpusFlags
	out, title string
}

func newReport(a *app) *cobra.Command {
	var o reportOptions
	cmd := &cobra.Command{
		Use:   "report --out FILE.html [PATH...]",
		Short: "Write one offline HTML page with coverage, findings, charts and a searchable list",
		Long: `Writes a self-contained page about the database or, given paths, those files.
It takes the targets, policy and --spec that audit does. Findings go on the page, and do not change the exit status.
Hazards are shown for up to 5,000 modules. With --lint they are shown for any number, and count in the verdict.`,
		Example: `  spvdb report --out shaders.html --profile android-2022 --profile desktop-2024
  spvdb report --out shaders.html --profile devices/ --title "Build 1234"`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			target := outfile.Target{Path: o.out, Kind: pageKind, Inputs: append([]string{a.database, o.policyPath, o.weights}, paths...)}
			if err := target.Check(); err != nil {
				return err
			}
			c, request, err := o.prepare(a)
			if err != nil {
				return err
			}
			write := func(result *verdict.Result) error { return o.write(cmd.Context(), a, target, request, result) }
			return o.corpus.run(cmd.Context(), a, c, paths, write)
		},
	}
	o.addFlags(cmd)
	o.Spec = specFlag(cmd)
	o.corpus.addFlags(cmd)
	cmd.Flags().StringVar(&o.title, "title", "", "what the page is called (default the roots)")
	cmd.Flags().StringVarP(&o.out, "out", "o", "", "the `file` to write; - is standard output")
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func (o *reportOptions) write(ctx context.Context, a *app, target outfile.Target, request web.Request, result *verdict.Result) error {
	findings, err := web.Arrange(ctx, o.corpus.db, request, result)
	if err != nil {
		return err
	}
	page := report.Report{DB: o.corpus.db, Findings: findings, Title: o.title, Date: time.Now().UTC(), Version: programVersion()}
	if err := target.Write(func(w io.Writer) error { return report.Write(ctx, w, page) }); err != nil {
		return err
	}
	a.say("wrote %s; audit %s", o.out, auditreport.Verdict(result))
	return nil
}
