package verdict

import (
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// The rules about what a module declares.
const (
	RuleCapability   = "capability"
	RuleExtension    = "extension"
	RuleSpirvVersion = "spirv-version"
	RuleUndeclared   = "undeclared-capability"
)

const moduleVUID = "VUID-VkShaderModuleCreateInfo-pCode-"

var capabilityRule = Rule{
	Rule: finding.Rule{
		Name:     RuleCapability,
		Family:   finding.DeviceRules,
		Severity: finding.Error,
		Summary:  "The target does not allow a declared capability, used or not; Vulkan forbids it; or Shader is missing",
		Help:     "Strip the capability if nothing uses it. Otherwise rewrite the code that does, or require the feature of the device.",
	},
	VUID:     moduleVUID + "08740, -08739, -08738",
	onDevice: checkCapability,
}

func checkCapability(d device, n needs.Demand) *Problem {
	if n.Kind == needs.NotAShader {
		return &Problem{Subject: n.Subject, Lack: "Vulkan requires every module to declare it", VUID: moduleVUID + "08738"}
	}
	if n.Kind != needs.Capability || d.Allows(n.Subject) {
		return nil
	}
	p := &Problem{Subject: n.Subject, VUID: moduleVUID + "08739"}
	ways := vulkan.Enables(n.Subject)
	switch {
	case len(ways) > 0:
		p.Lack, p.VUID = d.lacks(ways), moduleVUID+"08740"
	case spv.KindCapability.Lookup(n.Subject) == nil:
		p.Lack = "this capability is newer than spvdb's tables, so no target is known to allow it"
	default:
		p.Lack = "Vulkan does not allow this capability"
	}
	return p
}

var extensionRule = Rule{
	Rule: finding.Rule{
		Name:     RuleExtension,
		Family:   finding.DeviceRules,
		Severity: finding.Error,
		Summary:  "The target does not allow a declared extension, or Vulkan does not know it",
		Help:     "Remove what brings the SPIR-V extension in, or require its Vulkan extension of the device.",
	},
	VUID:     moduleVUID + "08742, -08741",
	onDevice: checkExtension,
}

func checkExtension(d device, n needs.Demand) *Problem {
	if n.Kind != needs.Extension || strings.HasPrefix(n.Subject, "SPV_") && d.Allows(n.Subject) {
		return nil
	}
	ways := vulkan.Enables(n.Subject)
	if len(ways) == 0 {
		return &Problem{Subject: n.Subject, Lack: "Vulkan does not know this extension", VUID: moduleVUID + "08741"}
	}
	return &Problem{Subject: n.Subject, Lack: d.lacks(ways), VUID: moduleVUID + "08742"}
}

var versionRule = Rule{
	Rule: finding.Rule{
		Name:     RuleSpirvVersion,
		Family:   finding.DeviceRules,
		Severity: finding.Error,
		Summary:  "The target does not take the module's version",
		Help:     "Compile for the target's version of Vulkan, with --target-env or -fspv-target-env.",
	},
	VUID:     moduleVUID + "08737",
	onDevice: checkVersion,
}

func checkVersion(d device, n needs.Demand) *Problem {
	if n.Kind != needs.SpirvVersion {
		return nil
	}
	version := spv.Version(n.Value)
	ways := vulkan.SpirvEnables(version)
	if slices.ContainsFunc(ways, d.Meets) {
		return nil
	}
	p := &Problem{Subject: version.String(), Lack: "no Vulkan version that spvdb knows takes it", VUID: moduleVUID + "08737"}
	if len(ways) > 0 {
		p.Lack = d.lacks(ways)
	}
	return p
}

var undeclaredRule = Rule{
	Rule: finding.Rule{
		Name:     RuleUndeclared,
		Family:   finding.DeviceRules,
		Severity: finding.Error,
		Summary:  "The code needs a capability that the module neither declares nor implies. It runs with no target too",
		Help:     "The module is not valid. Update the tool that made it, and check its output with spirv-val.",
	},
	onModule: checkUndeclared,
}

func checkUndeclared(n needs.Demand) *Problem {
	if n.Kind != needs.Undeclared {
		return nil
	}
	return &Problem{Subject: n.Subject, Lack: "the module does not declare it"}
}
