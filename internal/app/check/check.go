// Package check runs an audit over a database: it reads the facts that package verdict judges.
package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/specialize"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Request says what to check.
type Request struct {
	Families finding.Family
	Rules    []string // the only ones to raise; empty for all
	Demands  policy.Demands
	Policy   *policy.Policy       // may be nil
	Spec     *specialize.Settings // may be nil
	// Baseline takes the place of the policy's.
	Baseline   string
	NoBaseline bool
}

// Check is a request with everything in it read and found sound, so that a slip costs no ingest.
type Check struct {
	*verdict.Audit
	// Keep, if set, takes each finding as it is made, in place of the result.
	Keep func(verdict.Finding)

	Baseline *verdict.Baseline // may be nil

	request   Request
	inspector Inspector
	own       []ownRule
	budgeted  metric.Set
	validator validator // empty unless it is to be run
}

// ownRule is a rule of the policy, ready to run.
type ownRule interface {
	name() string
	run(context.Context, corpus.Corpus, *verdict.Run) error
}

func compileRule(own policy.OwnRule, p *policy.Policy) (ownRule, error) {
	if own.Pattern != "" {
		return compilePatternRule(own)
	}
	return compileSQLRule(own, p)
}

// Prepare reads the targets, rules and baseline of a request.
func Prepare(request Request) (*Check, error) {
	audit, err := verdict.New(request.Families, request.Demands, request.Policy)
	if err != nil {
		return nil, err
	}
	if err := audit.Pick(request.Rules); err != nil {
		return nil, fmt.Errorf("--rule: %w", err)
	}
	c := &Check{Audit: audit, request: request}
	c.inspector = Inspector{Spec: request.Spec, Lint: audit.LintRules()}
	p := audit.Policy()
	for i, own := range p.Rules {
		rule, err := compileRule(own, p)
		if err != nil {
			return nil, fmt.Errorf("%s: rule %d: %w", p.Path(), i+1, err)
		}
		if audit.Runs(finding.PolicyRules) {
			c.own = append(c.own, rule)
		}
	}
	if c.budgeted, err = budgetedMetrics(p); err != nil {
		return nil, err
	}
	if audit.Validates() {
		if c.validator, err = findValidator(); err != nil {
			return nil, err
		}
	}
	baseline := cmp.Or(request.Baseline, p.BaselinePath())
	if baseline != "" && !request.NoBaseline {
		c.Baseline, err = verdict.LoadBaseline(baseline)
	}
	return c, err
}

// Use returns what an ingest of paths has to do for the check, given the least that the caller needs.
func (c *Check) Use(least load.Purpose) load.Use {
	use := load.Use{Purpose: least, Inspect: c.inspector.Hook()}
	if len(c.own)+len(c.Policy().Pipelines) > 0 || c.ChecksBudgets() || c.Validates() {
		use.Purpose = load.Temporary // its SQL may read any relation, and the others any module
	}
	return use
}

// Run checks a corpus, on one snapshot that stays open.
func (c *Check) Run(ctx context.Context, db corpus.Corpus) (result *verdict.Result, err error) {
	err = db.Guarded(ctx, func() error {
		result, err = c.RunAgain(ctx, db)
		return err
	})
	return result, err
}

// RunAgain checks a database within the snapshot that an earlier check left open.
func (c *Check) RunAgain(ctx context.Context, db corpus.Corpus) (*verdict.Result, error) {
	run, err := c.start(db)
	if err != nil {
		return nil, err
	}
	waivesSources := slices.ContainsFunc(c.Policy().Waivers, func(w policy.Waiver) bool { return w.Sources != nil })
	if waivesSources {
		if err := readVariants(db, run); err != nil {
			return nil, err
		}
	}
	if err := c.checkPipelines(ctx, db, run); err != nil {
		return nil, err
	}
	if err := c.checkModules(ctx, db, run); err != nil {
		return nil, err
	}
	if err := c.lintPipelines(ctx, db, run); err != nil {
		return nil, err
	}
	if err := c.checkBudgets(ctx, db, run); err != nil {
		return nil, err
	}
	if err := c.checkValidity(ctx, db, run); err != nil {
		return nil, err
	}
	if len(c.own) > 0 {
		if err := DeclareStages(db, c.Policy()); err != nil {
			return nil, err
		}
	}
	for _, rule := range c.own {
		if err := rule.run(ctx, db, run); err != nil {
			return nil, fmt.Errorf("%s: rule %s: %w", c.Policy().Path(), rule.name(), err)
		}
	}
	if !waivesSources && len(run.Result.Findings) > 0 {
		if err := readVariants(db, run); err != nil {
			return nil, err
		}
	}
	return run.Finish(), nil
}

// readVariants takes a pass over the files, so it is left out where nothing would use it.
func readVariants(db corpus.Corpus, run *verdict.Run) error {
	variants := map[provenance.File]provenance.Variant{}
	run.SetVariants(variants)
	return db.EachVariant(func(f provenance.File, moduleID int64, variant provenance.Variant) {
		if moduleID != 0 {
			variants[f] = variant
		}
	})
}

func (c *Check) start(db corpus.Corpus) (*verdict.Run, error) {
	aliases, err := db.Aliases()
	if err != nil {
		return nil, err
	}
	run := c.Start(verdict.RunOptions{
		Roots:    db.Ledger,
		Aliases:  func(f *provenance.File) []string { return aliases.Of(f.Label, f.Root, f.Path) },
		Baseline: c.Baseline,
		Keep:     c.Keep,
	})
	run.Result.Skipped, err = db.Skipped()
	return run, err
}

func (c *Check) checkModules(ctx context.Context, db corpus.Corpus, run *verdict.Run) error {
	var decoder needs.Decoder
	return c.inspector.EachFile(ctx, db, func(f provenance.File, m Module) {
		if m.ID == 0 {
			run.File(f).Unreadable(m.Failure)
			return
		}
		subject := run.Module(f, m.ID)
		list, err := decoder.Decode(m.Needs)
		if err != nil {
			subject.Unreadable(err.Error())
		}
		if m.Failure != "" {
			subject.Unreadable("cannot be fully checked: " + m.Failure)
		}
		subject.Needs(list, "")
		subject.Hazards(m.Hazards)
	})
}
