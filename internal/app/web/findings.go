package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/coverage"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// MostLinted is how many modules are linted unasked. That takes about a second. Only tests change it.
var MostLinted = 5000

// Request says what the shaders are held to.
type Request struct {
	check.Request
	Weights []float64 // as for [coverage.Of]
}

// Findings is an audit, arranged for reading. It does not change, so pages may share it.
type Findings struct {
	Audit *verdict.Result
	// Lint has the hazards, if the audit does not. They are then no part of the verdict.
	Lint *verdict.Result

	Targets                []Target // those that fail most first
	Coverage               *coverage.Coverage
	Problems               []*Problem // the biggest first
	Unreadable, Unanalysed *Problem   // among the problems; they may be nil
	Hazards                []Line
	Pipelines              []Pipeline // the faulty ones first
}

// Arrange takes the audit that a request gave, while its snapshot of db is open.
func Arrange(ctx context.Context, db corpus.Corpus, request Request, audit *verdict.Result) (f *Findings, err error) {
	f = &Findings{Audit: audit, Targets: targetsOf(audit), Coverage: coverageOf(request, audit)}
	if f.Lint, err = lintBeside(ctx, db, request, audit); err != nil {
		return nil, err
	}
	f.findProblems()
	f.Hazards = f.linesOf(func(r *verdict.Result, found verdict.Finding) bool { return r.IsHazard(found.Rule) })
	f.Pipelines, err = f.pipelinesOf(db, request.Policy)
	return f, err
}

// PrepareLint returns the check that spvdb lint would make of the same request.
func (r Request) PrepareLint() (*check.Check, error) {
	r.Families = finding.LintRules
	return check.Prepare(r.Request)
}

// lintBeside lints apart from the audit, so that the verdict is that of spvdb audit.
func lintBeside(ctx context.Context, db corpus.Corpus, request Request, audit *verdict.Result) (*verdict.Result, error) {
	if audit.Families&finding.LintRules != 0 || audit.Modules > MostLinted {
		return nil, nil
	}
	c, err := request.PrepareLint()
	if err != nil {
		return nil, err
	}
	return c.RunAgain(ctx, db)
}

// coverageOf gives what spvdb coverage does, for which hazards count only if the policy says so.
func coverageOf(request Request, audit *verdict.Result) *coverage.Coverage {
	covered := *audit
	if audit.Families&finding.LintRules != 0 && (request.Policy == nil || !request.Policy.Lint) {
		isHazard := func(f verdict.Finding) bool { return audit.IsHazard(f.Rule) }
		covered.Findings = slices.DeleteFunc(slices.Clone(audit.Findings), isHazard)
		covered.InBaseline = slices.DeleteFunc(slices.Clone(audit.InBaseline), isHazard)
	}
	return coverage.Of(&covered, request.Weights)
}

// Verdict is the last line of spvdb audit.
func (f *Findings) Verdict() string { return auditreport.Verdict(f.Audit) }

// LookedForHazards reports whether either check ran the lint rules.
func (f *Findings) LookedForHazards() bool {
	return f.Lint != nil || f.Audit.Families&finding.LintRules != 0
}

// Tally counts findings.
type Tally struct{ Errors, Warnings int }

// LintTally counts what spvdb lint does. It is empty where the audit has the hazards.
func (f *Findings) LintTally() Tally {
	if f.Lint == nil {
		return Tally{}
	}
	return Tally{f.Lint.Count(finding.Error), f.Lint.Count(finding.Warning)}
}

// Target is how many files have an error on one target.
type Target struct {
	Name     string
	Failing  int
	Accepted int // files with an error that the baseline accepts
}

func targetsOf(r *verdict.Result) (targets []Target) {
	failing, accepted := r.Failing(), with(r, r.InBaseline).Failing()
	for _, name := range r.Targets {
		targets = append(targets, Target{name, failing[name], accepted[name]})
	}
	slices.SortStableFunc(targets, func(a, b Target) int {
		return cmp.Or(cmp.Compare(b.Failing, a.Failing), cmp.Compare(b.Accepted, a.Accepted))
	})
	return targets
}

// with returns a result that has other findings.
func with(r *verdict.Result, findings []verdict.Finding) *verdict.Result {
	other := *r
	other.Findings = findings
	return &other
}

// Standing says what some findings mean for the verdict.
type Standing struct {
	Audited  bool // the audit found them, and not the lint beside it
	Accepted bool // the baseline lists them
}

// Counts reports whether they count towards the verdict.
func (s Standing) Counts() bool { return s.Audited && !s.Accepted }

type standingResult struct {
	*verdict.Result
	Standing
}

// byStanding returns all findings, the accepted ones last.
func (f *Findings) byStanding() []standingResult {
	results := []standingResult{{f.Audit, Standing{Audited: true}}}
	if f.Lint != nil {
		results = append(results, standingResult{Result: f.Lint})
	}
	for _, open := range results {
		results = append(results, standingResult{with(open.Result, open.InBaseline), Standing{open.Audited, true}})
	}
	return results
}

func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
