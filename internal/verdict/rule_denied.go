package verdict

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan/spelling"
	spv "github.com/spvdb/spvdb/spvparse"
)

// The rules about what a team allows itself.
const (
	RuleDeniedCapability = "denied-capability"
	RuleDeniedExtension  = "denied-extension"
)

const denied = "it is denied"

var deniedCapabilityRule = Rule{
	Rule: finding.Rule{
		Name:     RuleDeniedCapability,
		Family:   finding.DeviceRules,
		Severity: finding.Error,
		Summary:  "A deny or allow list refuses the capability, or one that it implies",
		Help:     "Remove what needs the capability, or add a waiver with a reason to the policy.",
	},
	onLists: checkDeniedCapability,
}

func checkDeniedCapability(lists *ruleSet, n needs.Demand) (problems []*Problem) {
	if n.Kind != needs.Capability && n.Kind != needs.Undeclared {
		return nil
	}
	capability, _ := spelling.Capability(n.Subject) // a stored name
	for _, implied := range reflect.Implied([]spv.Capability{capability}) {
		if !slices.Contains(lists.deniedCapabilities, implied) {
			continue
		}
		p := &Problem{Subject: implied.String(), Lack: denied}
		if implied != capability {
			p.Lack += ", and " + n.Subject + " implies it"
		}
		problems = append(problems, p)
	}
	if lists.allowedCapabilities != nil && !slices.Contains(lists.allowedCapabilities, capability) {
		problems = append(problems, &Problem{Subject: n.Subject, Lack: "it is not among the allowed capabilities"})
	}
	return problems
}

var deniedExtensionRule = Rule{
	Rule: finding.Rule{
		Name:     RuleDeniedExtension,
		Family:   finding.DeviceRules,
		Severity: finding.Error,
		Summary:  "A deny or allow list refuses the extension",
		Help:     "Remove what brings the extension in, or add a waiver with a reason to the policy.",
	},
	onLists: checkDeniedExtension,
}

func checkDeniedExtension(lists *ruleSet, n needs.Demand) []*Problem {
	switch {
	case n.Kind != needs.Extension:
		return nil
	case slices.Contains(lists.deniedExtensions, n.Subject):
		return []*Problem{{Subject: n.Subject, Lack: denied}}
	case lists.allowedExtensions != nil && !slices.Contains(lists.allowedExtensions, n.Subject):
		return []*Problem{{Subject: n.Subject, Lack: "it is not among the allowed extensions"}}
	}
	return nil
}
