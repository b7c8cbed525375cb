// Package check runs an audit over a database: it reads the facts that package verdict judges.
package check

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Request says what to check.
type Request struct {
	Families verdict.Family
	Demands  verdict.Demands
	Policy   *verdict.Policy // may be nil
	// Baseline takes the place of the policy's.
	Baseline   string
	NoBaseline bool
	// Reword puts the caller's own terms into the cause of an unreadable file.
	Reword func(string) string
}

// Check is a request with everything in it read and found sound, so that a slip costs no ingest.
type Check struct {
	*verdict.Audit
	// Keep, if set, takes each finding as it is made, in place of the result.
	Keep func(verdict.Finding)

	request  Request
	baseline *verdict.Baseline
	own      []sqlRule
}

// Prepare reads the targets, rules and baseline of a request.
func Prepare(request Request) (*Check, error) {
	audit, err := verdict.New(request.Families, request.Demands, request.Policy)
	if err != nil {
		return nil, err
	}
	c := &Check{Audit: audit, request: request}
	policy := audit.Policy()
	for i, own := range policy.Rules {
		rule, err := compileRule(own)
		if err != nil {
			return nil, fmt.Errorf("%s: rule %d: %w", policy.Path(), i+1, err)
		}
		if audit.Runs(verdict.PolicyRules) {
			c.own = append(c.own, rule)
		}
	}
	baseline := cmp.Or(request.Baseline, policy.BaselinePath())
	if baseline != "" && !request.NoBaseline {
		c.baseline, err = verdict.LoadBaseline(baseline)
	}
	return c, err
}

// HasBaseline reports whether findings are held against a baseline.
func (c *Check) HasBaseline() bool { return c.baseline != nil }

// RunsSQL reports whether the check may read any relation, and not only the modules' needs.
func (c *Check) RunsSQL() bool { return len(c.own) > 0 }

// Run checks a corpus.
func (c *Check) Run(ctx context.Context, corpus Corpus) (*verdict.Result, error) {
	db := corpus.DB
	run := c.Start(verdict.Setting{Roots: db.Ledger, Baseline: c.baseline, Keep: c.Keep})
	run.Result.Skipped = corpus.Skipped
	if err := Guarded(ctx, db, corpus.Fresh, func() error { return c.checkModules(corpus, run) }); err != nil {
		return nil, err
	}
	for _, rule := range c.own {
		if err := rule.run(ctx, db, run); err != nil {
			return nil, fmt.Errorf("%s: rule %s: %w", c.Policy().Path(), rule.Name, err)
		}
	}
	return run.Finish(), nil
}

func (c *Check) checkModules(corpus Corpus, run *verdict.Run) error {
	return EachFile(corpus.DB, func(f verdict.File, moduleID int64, stored []byte, failure string) {
		if moduleID == 0 {
			run.File(f).Unreadable(c.reword(failure))
			return
		}
		subject := run.Module(f, moduleID)
		list, err := needs.Decode(stored)
		if err != nil {
			subject.Unreadable(c.reword(err.Error()))
			return
		}
		subject.Needs(list, "")
	})
}

func (c *Check) reword(cause string) string {
	if c.request.Reword == nil {
		return cause
	}
	return c.request.Reword(cause)
}
