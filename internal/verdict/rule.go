package verdict

import (
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// Rule is one kind of finding. Policies, reports and the docs all range over [Rules].
type Rule struct {
	finding.Rule
	VUID string

	// Each of these that is set sees every need, and returns nothing for one that is not its business.
	onModule func(n needs.Demand) *Problem
	onLists  func(lists *ruleSet, n needs.Demand) []*Problem
	onDevice func(d device, n needs.Demand) *Problem
}

var builtInRules = withEngineRules([]*Rule{
	&capabilityRule,
	&extensionRule,
	&versionRule,
	&limitRule,
	&featureRule,
	&undeclaredRule,
	&deniedCapabilityRule,
	&deniedExtensionRule,
	&invalidRule,
	&unreadableRule,
	&uncheckedRule,
	&unusedWaiverRule,
	&unusedOverrideRule,
	&budgetRule,
	&unusedBudgetRule,
})

// withEngineRules adds the rules that link and lint check.
func withEngineRules(rules []*Rule) []*Rule {
	for _, rule := range link.Rules {
		if findRule(rules, rule.Name) == nil { // a module can break some of them too
			rules = append(rules, &Rule{Rule: rule.Rule})
		}
	}
	rules = append(rules, &unusedPipelineRule)
	for _, rule := range lint.Rules {
		rules = append(rules, &Rule{Rule: rule.Rule})
	}
	return rules
}

// Rules returns the built-in rules, in the order of the docs.
func Rules() []*Rule { return builtInRules }

func findRule(rules []*Rule, name string) *Rule {
	i := slices.IndexFunc(rules, func(rule *Rule) bool { return strings.EqualFold(rule.Name, name) })
	if i < 0 {
		return nil
	}
	return rules[i]
}

// device is one of the choices that a target leaves open, under the target's name.
type device struct {
	vulkan.Device
	name string
}
