package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// Audit is a check that is ready to run: everything in it has been read and found sound.
type Audit struct {
	families  finding.Family
	pool      targetPool
	given     ruleSet
	policy    *policy.Policy
	own       []*Rule // the policy's
	picked    []*Rule // the only ones that are raised; nil for all
	base      ruleSet
	overrides []ruleSet
}

// New combines what the command line demands with a policy, which may be nil. Both must hold.
// Only rules of these families are raised.
func New(families finding.Family, given policy.Demands, p *policy.Policy) (a *Audit, err error) {
	a = &Audit{families: families, policy: cmp.Or(p, &policy.Policy{})}
	if err := a.adopt(); err != nil {
		return nil, fmt.Errorf("%s: %w", a.policy.Path(), err)
	}
	if a.policy.Lint && families&finding.PolicyRules != 0 {
		a.families |= finding.LintRules
	}
	if a.policy.Validate && families&finding.PolicyRules != 0 {
		a.families |= finding.ValidationRules
	}
	if families&(finding.DeviceRules|finding.PipelineRules) == 0 {
		return a, nil
	}
	if a.given, err = a.pool.compile(given, "."); err != nil {
		return nil, err
	}
	dir := a.policy.Dir()
	if a.base, err = a.pool.compile(a.policy.Demands, dir); err != nil {
		return nil, fmt.Errorf("%s: %w", a.policy.Path(), err)
	}
	for i, override := range a.policy.Overrides {
		set, err := a.pool.compile(override.Demands, dir)
		if err != nil {
			return nil, fmt.Errorf("%s: override %d: %w", a.policy.Path(), i+1, err)
		}
		a.overrides = append(a.overrides, set)
	}
	return a, nil
}

// Policy returns the policy, which is an empty one if none was given.
func (a *Audit) Policy() *policy.Policy { return a.policy }

// Runs reports whether any of these families is to be checked.
func (a *Audit) Runs(families finding.Family) bool { return a.families&families != 0 }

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
	if a.policy.Path() == "" || a.Runs(finding.LintRules) || a.Validates() || a.hasOwnChecks() || a.ChecksBudgets() || len(a.policy.Pipelines) > 0 {
		return nil
	}
	sets := append([]ruleSet{a.given, a.base}, a.overrides...)
	mayFail := func(rule *Rule) bool { return (rule.onDevice != nil || rule.onLists != nil) && a.raises(rule.Name) }
	if slices.ContainsFunc(sets, ruleSet.demandsAnything) && slices.ContainsFunc(builtInRules, mayFail) {
		return nil
	}
	return fmt.Errorf("%s: it names no target, list or rule to check, so it would hold the shaders to nothing", a.policy.Path())
}
