package analysis

import (
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/source"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
)

// Source returns where in the source the instructions came from.
func (u *Unit) Source() (*source.Map, error) {
	return u.source.get("the reading of source lines", func() (*source.Map, error) {
		m, err := u.Reflection()
		if err != nil {
			return nil, err
		}
		return source.Of(m), nil
	})
}

// SymbolicRun returns the undefined values that running the code on unknown inputs finds.
func (u *Unit) SymbolicRun() (*symbolic.Results, error) {
	return u.symbolicRun.get("the search for undefined values", func() (*symbolic.Results, error) {
		p, err := u.Flow()
		if err != nil {
			return nil, err
		}
		return symbolic.Run(p)
	})
}

// Hazards returns the findings of every lint rule. Those that were made come with an error too.
func (u *Unit) Hazards() ([]lint.Hazard, error) {
	return u.hazards.get("lint", func() ([]lint.Hazard, error) { return u.Lint(lint.Rules) })
}

// Lint is [Unit.Hazards] for some rules. Its result is not kept.
func (u *Unit) Lint(rules []*lint.Rule) ([]lint.Hazard, error) {
	return Guard("lint", func() ([]lint.Hazard, error) {
		m, err := u.Reflection()
		if err != nil {
			return nil, err
		}
		return lint.Check(m, u, rules)
	})
}
