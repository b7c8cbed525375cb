package verdict

import (
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/specialize"
)

// Inspector analyses modules for a check. It is safe for concurrent use.
type Inspector struct {
	Spec  *specialize.Settings // may be nil
	Lint  []*lint.Rule
	Needs NeedsWanted
}

// NeedsWanted says which of a module's needs its caller has from nowhere else.
type NeedsWanted int

// The choices.
const (
	AllNeeds     NeedsWanted = iota
	ChangedNeeds             // all if specialization changes the module, else none: they are stored
	FixedNeeds               // those that rest on no specialization constant: a pipeline answers for the rest
)

// Inspection is what one module needs and risks. It keeps nothing of the module alive.
type Inspection struct {
	Specialized bool // the module has a constant that was given a value
	Needs       []needs.Need
	Hazards     []lint.Hazard
}

// Inspect specializes a module, finds its needs and lints it. What was found comes with an error too.
func (i Inspector) Inspect(u *analysis.Unit) (found Inspection, err error) {
	specialized := u
	if i.Needs != FixedNeeds || len(i.Lint) > 0 {
		if specialized, err = i.Spec.Apply(u); err != nil {
			return found, err
		}
	}
	switch {
	case i.Needs == FixedNeeds:
		found.Needs, err = u.Needs()
		found.Needs = WithoutDefaults(found.Needs)
	case i.Needs == AllNeeds || specialized != u:
		found.Needs, err = specialized.Needs()
	}
	if err != nil {
		return found, err
	}
	found.Specialized = specialized != u
	if len(i.Lint) > 0 {
		found.Hazards, err = specialized.Lint(i.Lint)
	}
	return found, err
}

// LintRules returns the lint rules that the audit runs: none that is off, or that the policy replaces.
func (a *Audit) LintRules() (rules []*lint.Rule) {
	for _, rule := range lint.Rules {
		if a.raises(rule.Name) && findRule(a.own, rule.Name) == nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Inspect analyses the file's module, and raises what it finds.
func (s *FileRun) Inspect(u *analysis.Unit, spec *specialize.Settings, wanted NeedsWanted) error {
	found, err := Inspector{spec, s.run.LintRules(), wanted}.Inspect(u)
	s.Needs(found.Needs, "")
	s.Hazards(found.Hazards)
	return err
}

// Hazards raises a module's hazards in the file.
func (s *FileRun) Hazards(hazards []lint.Hazard) {
	for i := range hazards {
		h := &hazards[i]
		s.Add(Problem{Rule: h.Rule.Name, Severity: h.Severity, Subject: h.Subject, Does: h.Message}, h.Site)
	}
}
