package verdict

import "github.com/spvdb/spvdb/internal/shader/needs"

// The rules that keep an audit honest about what it checked.
const (
	RuleUnreadable     = "unreadable"
	RuleUnchecked      = "unchecked"
	RuleUnusedWaiver   = "unused-waiver"
	RuleUnusedOverride = "unused-override"
)

var unreadableRule = Rule{
	Name:     RuleUnreadable,
	Family:   EveryRule,
	Severity: Error,
	Summary:  "A file holds no readable module, or the module cannot be fully checked, as with an opcode newer than the tables",
	Help:     "Build the file again, or leave it out with --exclude if it is not shipped.",
	onModule: checkUnreflected,
	reserved: true,
	fixed:    true,
}

func checkUnreflected(n needs.Demand) *Problem {
	if n.Kind != needs.Unreflected {
		return nil
	}
	return &Problem{Does: "cannot be fully checked:"}
}

var uncheckedRule = Rule{
	Name:     RuleUnchecked,
	Family:   DeviceRules,
	Severity: Warning,
	Summary:  "The module uses an extension that has rules which spvdb does not check. It is raised once, if there is a target",
	Help:     "Try the shader on the device under the validation layer.",
	onLists:  checkUnchecked,
}

func checkUnchecked(lists *ruleSet, n needs.Demand) []*Problem {
	if n.Kind != needs.Unchecked || len(lists.targets) == 0 {
		return nil
	}
	return []*Problem{{Subject: n.Subject}}
}

var unusedWaiverRule = Rule{
	Name:     RuleUnusedWaiver,
	Family:   EveryRule,
	Severity: Warning,
	Summary:  "A waiver matches no finding",
	Help:     "Remove the waiver, or correct its rule, subject, profile or paths.",
	reserved: true,
}

var unusedOverrideRule = Rule{
	Name:     RuleUnusedOverride,
	Family:   DeviceRules,
	Severity: Warning,
	Summary:  "An override matches no file",
	Help:     "Remove the override, or correct its paths. They are relative to the policy.",
	reserved: true,
}
