package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/verdict"
)

// gate is a command that prints findings and fails on errors.
type gate struct {
	checkFlags
	corpus         corpusFlags
	output         auditreport.Options
	by             string
	writeBaseline  string
	failOnFixed    bool
	failOnWarnings bool
}

func (g *gate) addGateFlags(cmd *cobra.Command) {
	g.corpus.addFlags(cmd)
	g.addBaselineFlag(cmd)
	g.Spec = specFlag(cmd)
	g.addVerdictFlags(cmd)
	cmd.Flags().StringSliceVar(&g.Rules, "rule", nil, "check only these `rules`; repeatable")
	_ = cmd.RegisterFlagCompletionFunc("rule", completeRules)
	choiceFlag(cmd, &g.by, "by", "group text and Markdown by: ", "problem", "file")
	fileFlag(cmd, &g.writeBaseline, "write-baseline", "accept today's findings by listing them in this `file`; - is standard output")
	cmd.Flags().BoolVar(&g.failOnFixed, "fail-on-fixed", false, "fail if the baseline lists a finding that is fixed")
}

func completeRules(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	for _, rule := range verdict.Rules() {
		names = append(names, rule.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (g *gate) addVerdictFlags(cmd *cobra.Command) {
	formatFlag(cmd, &g.output.Format, auditreport.Formats...)
	cmd.Flags().BoolVar(&g.failOnWarnings, "fail-on-warnings", false, "exit 1 on a warning too")
}

func (g *gate) run(cmd *cobra.Command, a *app, paths []string) error {
	g.output.Command = cmd.CommandPath()
	g.NoBaseline = g.writeBaseline != ""
	if g.Rules != nil && len(g.Rules) == 0 {
		return errors.New("--rule names no rule")
	}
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
	if g.writeBaseline != "" {
		if c.Baseline, err = baselineToRenew(g.baselineTarget()); err != nil {
			return err
		}
	}
	if c.Baseline != nil {
		c.Baseline.SetScope(paths)
		if name := g.corpus.Build.V; name == ledger.Latest || name == ledger.Previous {
			c.Baseline.StandForEveryBuild()
		}
	}
	g.corpus.reading.Use.Purpose = load.NeedsOnly
	return g.corpus.run(cmd.Context(), a, c, paths, func(result *verdict.Result) error {
		if g.writeBaseline != "" {
			if err := saveBaseline(a, g.baselineTarget(), c.Baseline); err != nil {
				return err
			}
		}
		return g.conclude(a, result)
	})
}

func (g *gate) conclude(a *app, result *verdict.Result) error {
	result.FixedFails, result.WarningsFail = g.failOnFixed, g.failOnWarnings
	g.output.ByFile = g.by == "file"
	g.output.All = g.corpus.verbose
	g.output.Version = programVersion()
	g.output.Warn = a.warn
	err := auditreport.Write(g.findingsWriter(a), result, g.output)
	return conclude(result.Passed(), err)
}

func (g *gate) findingsWriter(a *app) io.Writer {
	to := a.stdout
	if g.baselineTarget().IsStdout() {
		to = a.stderr
	}
	if g.output.Format == auditreport.GitHub {
		return to.raw
	}
	return to
}
