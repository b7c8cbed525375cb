package verdict

import (
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

// The rules that keep an audit honest about what it checked.
const (
	RuleUnreadable     = policy.Unreadable
	RuleUnchecked      = "unchecked"
	RuleUnusedWaiver   = "unused-waiver"
	RuleUnusedOverride = "unused-override"
	RuleUnusedPipeline = "unused-pipeline"
)

var unreadableRule = Rule{
	Rule: finding.Rule{
		Name:     RuleUnreadable,
		Family:   finding.EveryRule,
		Severity: finding.Error,
		Summary:  "A file holds no readable module, or the module cannot be fully checked, as with an opcode newer than the tables",
		Help:     "Build the file again, or leave it out with --exclude if it is not shipped.",
	},
	onModule: checkUnreflected,
}

func checkUnreflected(n needs.Demand) *Problem {
	if n.Kind != needs.Unreflected {
		return nil
	}
	return &Problem{Does: "cannot be fully checked:"}
}

var uncheckedRule = Rule{
	Rule: finding.Rule{
		Name:     RuleUnchecked,
		Family:   finding.DeviceRules,
		Severity: finding.Warning,
		Summary:  "The module uses an extension that has rules which spvdb does not check. It is raised once, if there is a target",
		Help:     "Try the shader on the device under the validation layer.",
	},
	onLists: checkUnchecked,
}

func checkUnchecked(lists *ruleSet, n needs.Demand) []*Problem {
	if n.Kind != needs.Unchecked || len(lists.targets) == 0 {
		return nil
	}
	return []*Problem{{Subject: n.Subject}}
}

var unusedWaiverRule = Rule{
	Rule: finding.Rule{
		Name:     RuleUnusedWaiver,
		Family:   finding.EveryRule,
		Severity: finding.Warning,
		Summary:  "A waiver matches no finding",
		Help:     "Remove the waiver, or correct its rule, subject, profile, paths or sources.",
	},
}

var unusedOverrideRule = Rule{
	Rule: finding.Rule{
		Name:     RuleUnusedOverride,
		Family:   finding.DeviceRules,
		Severity: finding.Warning,
		Summary:  "An override matches no file",
		Help:     "Remove the override, or correct its paths. They are relative to the policy.",
	},
}

var unusedPipelineRule = Rule{
	Rule: finding.Rule{
		Name:     RuleUnusedPipeline,
		Family:   finding.PipelineRules,
		Severity: finding.Warning,
		Summary:  "A `[[pipeline]]` of the policy matches nothing, or a file fits its pattern and is in no pipeline",
		Help:     "Correct its stages, which are relative to the policy, or declare the pipeline that the file is in.",
	},
}
