package verdict

import (
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// Family is a set of rules that run together.
type Family uint8

// The families. Each command runs some of them.
const (
	DeviceRules   Family = 1 << iota // what a module needs, against targets and lists
	PipelineRules                    // how stages, layouts and vertex input fit together
	PolicyRules                      // a policy's own rules, and its upkeep
	LintRules                        // hazards in the code

	AuditRules = DeviceRules | PipelineRules | PolicyRules
	EveryRule  = AuditRules | LintRules
)

// Rule is one kind of finding. Policies, reports and the docs all range over [Rules].
type Rule struct {
	Name     string
	Family   Family
	Severity Severity // the usual one
	Summary  string   // when it is raised, in one line
	Help     string   // what to do about it
	VUID     string

	// Each of these that is set sees every need, and returns nothing for one that is not its business.
	onModule func(n needs.Demand) *Problem
	onLists  func(lists *ruleSet, n needs.Demand) []*Problem
	onDevice func(d device, n needs.Demand) *Problem

	// reserved marks a name that no policy has ever been allowed for a rule of its own. Any other
	// name gives way, so that a new rule cannot break a policy.
	reserved bool
	// fixed marks a rule whose severity no policy changes.
	fixed bool
}

var builtInRules = slices.Concat([]*Rule{
	&capabilityRule,
	&extensionRule,
	&versionRule,
	&limitRule,
	&featureRule,
	&undeclaredRule,
	&deniedCapabilityRule,
	&deniedExtensionRule,
	&unreadableRule,
	&uncheckedRule,
	&unusedWaiverRule,
	&unusedOverrideRule,
}, pipelineRules(), lintRules())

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
