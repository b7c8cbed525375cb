package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/coverage"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

type coverageOptions struct {
	checkFlags
	corpus  corpusFlags
	weights string
	output  coverage.Options
}

func newCoverage(a *app) *cobra.Command {
	var o coverageOptions
	cmd := &cobra.Command{
		Use:   "coverage [PATH...]",
		Short: "Show which targets run everything, and which fixes win the most targets",
		Long: `Audits the database or, given paths, those files, and says how many targets pass, what stops the others, and
which files to mend first. Waivers and overrides hold. A baseline does not, as what it accepts still does not run.
It exits 1 under --at-least, or if a file could not be read.`,
		Example: `  spvdb coverage --profile devices/
  spvdb coverage build/shaders --profile devices/ --weights players.csv --at-least 90%`,
		RunE: func(cmd *cobra.Command, paths []string) error { return o.run(cmd, a, paths) },
	}
	o.addFlags(cmd)
	o.corpus.addFlags(cmd)
	o.Spec = specFlag(cmd)
	formatFlag(cmd, &o.output.Format, coverage.Formats...)
	weightsFlag(cmd, &o.weights)
	cmd.Flags().Var(&parsed{"percent", "", o.setAtLeast}, "at-least", "fail if a smaller share runs everything, as in 90%")
	return cmd
}

func weightsFlag(cmd *cobra.Command, path *string) {
	fileFlag(cmd, path, "weights", "a CSV `file` with each target's name and share of players")
}

func (o *coverageOptions) setAtLeast(text string) error {
	share, err := coverage.ParseShare(text)
	o.output.AtLeast = maybe.Of(max(share, o.output.AtLeast.V)) // given twice, both must hold
	return err
}

func (o *coverageOptions) run(cmd *cobra.Command, a *app, paths []string) error {
	o.Families, o.NoBaseline = finding.AuditRules, true
	c, err := o.prepare(a)
	if err != nil {
		return err
	}
	targets := c.Targets()
	if len(targets) == 0 {
		return errors.New("there is no target to cover; give --profile, or profiles in the policy")
	}
	var weights []float64
	if o.weights != "" {
		if weights, err = coverage.ReadWeights(o.weights, targets); err != nil {
			return err
		}
	}
	gatherer := coverage.NewGatherer(targets)
	c.Keep = gatherer.Add
	o.corpus.reading.Use.Purpose = load.NeedsOnly
	o.output.All = o.corpus.verbose
	return o.corpus.run(cmd.Context(), a, c, paths, func(result *verdict.Result) error {
		reach := gatherer.Coverage(result, weights)
		err := reach.Write(a.stdout, o.output)
		return conclude(reach.Passed(o.output.AtLeast), err)
	})
}
