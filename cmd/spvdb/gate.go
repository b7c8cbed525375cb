package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/verdict"
)

// gate is a command that prints findings and fails on errors.
type gate struct {
	checkFlags
	subject       subject
	output        auditreport.Options
	by            string
	writeBaseline string
	failOnFixed   bool
}

func (g *gate) addGateFlags(cmd *cobra.Command) {
	g.subject.addFlags(cmd)
	g.addBaselineFlag(cmd)
	g.Spec = specFlag(cmd)
	formatFlag(cmd, &g.output.Format, auditreport.Formats...)
	choiceFlag(cmd, &g.by, "by", "group text and Markdown by: ", "problem", "file")
	onceFlag(cmd, &g.writeBaseline, "write-baseline", "accept today's findings by listing them in this `file`")
	cmd.Flags().BoolVar(&g.failOnFixed, "fail-on-fixed", false, "fail if the baseline lists a finding that is fixed")
}

func (g *gate) run(cmd *cobra.Command, a *app, paths []string) error {
	g.output.Command = cmd.CommandPath()
	g.NoBaseline = g.writeBaseline != ""
	c, err := g.prepare(a)
	if err != nil {
		return err
	}
	if err := c.RequireDemands(); err != nil {
		return err
	}
	if g.failOnFixed && c.Baseline == nil {
		return errors.New("--fail-on-fixed needs a baseline to read, from --baseline or the policy")
	}
	g.subject.use.Purpose = load.NeedsOnly
	return g.subject.run(cmd.Context(), a, c, paths, func(result *verdict.Result) error { return g.conclude(a, result) })
}

func (g *gate) conclude(a *app, result *verdict.Result) error {
	if g.writeBaseline != "" {
		if err := verdict.WriteBaseline(g.writeBaseline, result); err != nil {
			return err
		}
		a.note("wrote the baseline " + g.writeBaseline)
	}
	result.FixedFails = g.failOnFixed
	g.output.ByFile = g.by == "file"
	g.output.All = g.subject.verbose
	g.output.Version = programVersion()
	g.output.Warn = a.warn
	err := auditreport.Write(a.stdout, result, g.output)
	return conclude(result.Passed(), err)
}
