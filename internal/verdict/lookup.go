package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// RequireRule returns the rule that a user named. It is an error if the audit could never raise it,
// as the lack of findings would then look like an answer.
func (a *Audit) RequireRule(name string) (*Rule, error) {
	rules := slices.Concat(a.own, builtInRules)
	rule := findRule(rules, name)
	if rule == nil {
		var names []string
		for _, r := range rules {
			names = append(names, r.Name)
		}
		return nil, fmt.Errorf("there is no rule %q%s", name, suggest.Hint(name, names))
	}
	hasLists := slices.ContainsFunc(append([]ruleSet{a.given, a.base}, a.overrides...), ruleSet.hasLists)
	switch {
	case !a.Runs(rule.Family):
		return nil, fmt.Errorf("this command does not check the rule %s; spvdb audit does", rule.Name)
	case !a.raises(rule.Name):
		return nil, fmt.Errorf("%s turns the rule %s off", a.policy.Path(), rule.Name)
	case rule.onDevice != nil && len(a.Targets()) == 0:
		return nil, fmt.Errorf("the rule %s needs a target, from --profile or the policy", rule.Name)
	case rule.onLists != nil && rule != &uncheckedRule && !hasLists:
		return nil, fmt.Errorf("the rule %s needs a list, from --deny, --allow or the policy", rule.Name)
	case rule == &budgetRule && !a.ChecksBudgets():
		return nil, fmt.Errorf("the rule %s needs a [[budget]] in the policy", rule.Name)
	}
	return rule, nil
}

// Pick narrows the audit to the rules that a user named. One that needs --lint or --validate brings that with it.
func (a *Audit) Pick(names []string) error {
	var picked []*Rule
	for _, name := range names {
		name = strings.TrimSpace(name)
		if rule := a.rule(name); rule != nil && a.Runs(finding.PolicyRules) {
			a.families |= rule.Family & (finding.LintRules | finding.ValidationRules)
		}
		rule, err := a.RequireRule(name)
		if err != nil {
			return err
		}
		picked = append(picked, rule)
	}
	a.picked = picked
	return nil
}
