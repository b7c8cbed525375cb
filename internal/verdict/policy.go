package verdict

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
)

// adopt takes in the policy's own rules, and refuses a policy that names a rule that there is not.
func (a *Audit) adopt() error {
	for _, rule := range a.policy.Describe() {
		a.own = append(a.own, &Rule{Rule: rule})
	}
	var names []string
	for _, rule := range slices.Concat(a.own, builtInRules) {
		names = append(names, rule.Name)
	}
	return a.policy.CheckRuleNames(names)
}

// Replaced returns the built-in rules that do not run, as the policy has its own of the same name.
func (a *Audit) Replaced() (rules []*Rule) {
	for _, own := range a.own {
		if builtIn := findRule(builtInRules, own.Name); builtIn != nil {
			rules = append(rules, builtIn)
		}
	}
	return rules
}

func (a *Audit) hasOwnChecks() bool {
	return slices.ContainsFunc(a.own, func(rule *Rule) bool { return a.policy.SeverityOf(rule.Name) != finding.Off })
}

// rule returns the rule that a name stands for under the policy, or nil.
func (a *Audit) rule(name string) *Rule {
	return cmp.Or(findRule(a.own, name), findRule(builtInRules, name))
}

// raises reports whether a run can have findings of this rule. A name that is not known is taken
// for a rule that the policy once had.
func (a *Audit) raises(name string) bool {
	if a.policy.SeverityOf(name) == finding.Off {
		return false
	}
	rule := a.rule(name)
	// What was not read must not pass, whichever rules are picked.
	if a.picked != nil && !slices.Contains(a.picked, rule) && rule != &unreadableRule && rule != &uncheckedRule {
		return false
	}
	if rule != nil {
		return a.Runs(rule.Family)
	}
	return a.Runs(finding.PolicyRules)
}

// applyPolicy gives a problem the severity that the policy wants, and reports whether it is raised at all.
func (a *Audit) applyPolicy(p *Problem) bool {
	givesWay := !p.Own && findRule(a.own, p.Rule) != nil
	if givesWay || !a.raises(p.Rule) {
		return false
	}
	p.Severity = cmp.Or(a.policy.SeverityOf(p.Rule), p.Severity)
	return true
}
