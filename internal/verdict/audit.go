package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Audit is a check that is ready to run: everything in it has been read and found sound.
type Audit struct {
	families  Family
	pool      targetPool
	given     ruleSet
	policy    *Policy
	base      ruleSet
	overrides []ruleSet
}

// New combines what the command line demands with a policy, which may be nil. Both must hold.
// Only rules of these families are raised.
func New(families Family, given Demands, policy *Policy) (a *Audit, err error) {
	a = &Audit{families: families, policy: cmp.Or(policy, &Policy{})}
	if a.policy.Lint && families&PolicyRules != 0 {
		a.families |= LintRules
	}
	if families&(DeviceRules|PipelineRules) == 0 {
		return a, nil
	}
	if a.given, err = a.pool.compile(given, "."); err != nil {
		return nil, err
	}
	dir := a.policy.Dir()
	if a.base, err = a.pool.compile(a.policy.Demands, dir); err != nil {
		return nil, fmt.Errorf("%s: %w", a.policy.path, err)
	}
	for i, override := range a.policy.Overrides {
		set, err := a.pool.compile(override.Demands, dir)
		if err != nil {
			return nil, fmt.Errorf("%s: override %d: %w", a.policy.path, i+1, err)
		}
		a.overrides = append(a.overrides, set)
	}
	return a, nil
}

// Policy returns the policy, which is an empty one if none was given.
func (a *Audit) Policy() *Policy { return a.policy }

// Runs reports whether any of these families is to be checked.
func (a *Audit) Runs(families Family) bool { return a.families&families != 0 }

// Targets returns the names of the targets, those of overrides included.
func (a *Audit) Targets() []string {
	names := []string{}
	for _, t := range a.pool.targets {
		names = append(names, t.name)
	}
	return names
}

// RequireDemands is an error if there is a policy, and neither it nor the caller holds the
// shaders to anything. Whoever wrote it meant to.
func (a *Audit) RequireDemands() error {
	if a.policy.path == "" || a.Runs(LintRules) || a.policy.hasOwnChecks() || len(a.policy.Pipelines) > 0 {
		return nil
	}
	sets := append([]ruleSet{a.given, a.base}, a.overrides...)
	mayFail := func(rule *Rule) bool { return (rule.onDevice != nil || rule.onLists != nil) && a.raises(rule.Name) }
	if slices.ContainsFunc(sets, ruleSet.demandsAnything) && slices.ContainsFunc(builtInRules, mayFail) {
		return nil
	}
	return fmt.Errorf("%s: it names no target, list or rule to check, so it would hold the shaders to nothing", a.policy.path)
}

// rule returns the rule that a name stands for under the policy, or nil.
func (a *Audit) rule(name string) *Rule {
	return cmp.Or(findRule(a.policy.own, name), findRule(builtInRules, name))
}

// raises reports whether a run can have findings of this rule. A name that is not known is taken
// for a rule that the policy once had.
func (a *Audit) raises(name string) bool {
	if a.policy.Severities[strings.ToLower(name)] == Off {
		return false
	}
	if rule := a.rule(name); rule != nil {
		return a.Runs(rule.Family)
	}
	return a.Runs(PolicyRules)
}

// applyPolicy gives a problem the severity that the policy wants, and reports whether it is raised at all.
func (a *Audit) applyPolicy(p *Problem) bool {
	givesWay := !p.Own && findRule(a.policy.own, p.Rule) != nil
	if givesWay || !a.raises(p.Rule) {
		return false
	}
	p.Severity = cmp.Or(a.policy.Severities[strings.ToLower(p.Rule)], p.Severity)
	return true
}
