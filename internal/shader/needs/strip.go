package needs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// The causes of what a command removes.
const (
	unusedDeclarations = "unused declarations"
	nonSemantic        = "non-semantic information"
)

// trimmed lists the capabilities of fullySeen that spirv-opt's --trim-capabilities knows.
var trimmed = []spv.Capability{
	spv.CapabilityFloat16, spv.CapabilityFloat64, spv.CapabilityInt16, spv.CapabilityInt64,
	spv.CapabilityGeometry, spv.CapabilityMinLod, spv.CapabilityInterpolationFunction,
	spv.CapabilityStorageImageReadWithoutFormat, spv.CapabilityStorageImageWriteWithoutFormat,
	spv.CapabilityGroupNonUniformVote, spv.CapabilityGroupNonUniformArithmetic, spv.CapabilityGroupNonUniformClustered,
	spv.CapabilityShaderClockKHR, spv.CapabilityRayQueryKHR, spv.CapabilityRayTracingKHR,
}

// stripPlan is the declarations that one command removes from a module.
type stripPlan struct {
	capabilities []spv.Capability
	extensions   []string
	undeclared   []spv.Capability // that only removable built-ins need
	variables    bool             // built-in variables have to go first
	trimmable    bool
}

func (c *collector) planStrip(builtIns idleBuiltIns) (plan stripPlan) {
	withVariables := c.usesWithout(builtIns.isHarmless)
	remaining := withVariables
	if len(builtIns.removable) > 0 {
		remaining = c.usesWithout(func(in *spv.Instruction) bool {
			return builtIns.isHarmless(in) || builtIns.isRemovable(in)
		})
	}
	needed := slices.Concat(c.relied, []spv.Capability{spv.CapabilityShader})
	for _, use := range remaining.uses {
		needed = append(needed, use.Capability)
	}
	for _, use := range c.uses {
		if !use.Declared && !slices.Contains(needed, use.Capability) {
			plan.undeclared = append(plan.undeclared, use.Capability)
		}
	}
	kept := c.Capabilities
	for _, capability := range c.Capabilities {
		if !slices.Contains(fullySeen, capability) || slices.Contains(needed, capability) {
			continue
		}
		fewer := slices.DeleteFunc(slices.Clone(kept), func(other spv.Capability) bool { return other == capability })
		if !losesAny(kept, fewer, needed) {
			kept, plan.capabilities = fewer, append(plan.capabilities, capability)
		}
	}
	plan.extensions = c.idleExtensions(plan.capabilities, kept, remaining)
	plan.variables = len(plan.undeclared) > 0 || slices.ContainsFunc(withVariables.uses, func(use CapabilityUse) bool {
		return slices.Contains(plan.capabilities, use.Capability)
	})
	plan.trimmable = !slices.ContainsFunc(plan.capabilities, func(capability spv.Capability) bool {
		return !slices.Contains(trimmed, capability)
	})
	return plan
}

// losesAny reports whether something needed is implied by the capabilities before, and not by those after.
func losesAny(before, after, needed []spv.Capability) bool {
	had, has := reflect.Implied(before), reflect.Implied(after)
	return slices.ContainsFunc(needed, func(capability spv.Capability) bool {
		return slices.Contains(had, capability) && !slices.Contains(has, capability)
	})
}

// idleExtensions returns the extensions that bring nothing but capabilities that go.
func (c *collector) idleExtensions(gone, kept []spv.Capability, remaining *useFinder) (idle []string) {
	for _, extension := range c.Extensions {
		brings := func(capability spv.Capability) bool { return slices.Contains(specOf(capability).Extensions, extension) }
		isUsed := slices.Contains(remaining.extensions, extension) || slices.ContainsFunc(kept, brings)
		if !isUsed && slices.ContainsFunc(gone, brings) {
			idle = append(idle, extension)
		}
	}
	return idle
}

// command edits the disassembly where spirv-opt has no pass for a capability. The text is read
// whole first, so that a failure leaves the file as it was.
func (p stripPlan) command(version spv.Version) string {
	var passes, steps []string
	if len(p.undeclared) > 0 {
		passes = append(passes, "--skip-validation")
	}
	if p.variables {
		passes = append(passes, "--remove-unused-interface-variables", "--eliminate-dead-variables")
	}
	if p.trimmable && len(p.capabilities) > 0 {
		passes = append(passes, "--trim-capabilities")
	}
	if len(passes) > 0 {
		steps = append(steps, optimize(passes...))
	}
	if !p.trimmable {
		filter := `printf '%s\n' "$text" | grep -Ev '` + p.pattern() + `'`
		assemble := fmt.Sprintf("spirv-as --preserve-numeric-ids --target-env spv%v -o %s -", version, File)
		steps = append(steps, "text=$(spirv-dis --raw-id "+File+")", filter+" | "+assemble)
	}
	return strings.Join(steps, " && ")
}

// pattern matches the lines that declare what goes. An extension's name is one of the grammar's.
func (p stripPlan) pattern() string {
	var names []string
	for _, capability := range p.capabilities {
		names = append(names, capability.String())
	}
	pattern := "^ *OpCapability (" + strings.Join(names, "|") + ")$"
	if len(p.extensions) > 0 {
		pattern += `|^ *OpExtension "(` + strings.Join(p.extensions, "|") + `)"$`
	}
	return pattern
}

func optimize(passes ...string) string {
	return "spirv-opt " + strings.Join(passes, " ") + " " + File + " -o " + File
}

func (p stripPlan) removes(n *Need) bool {
	switch n.Kind {
	case Capability:
		return slices.Contains(p.capabilities, capabilityNamed(n.Subject))
	case Undeclared:
		return slices.Contains(p.undeclared, capabilityNamed(n.Subject))
	case Extension:
		return slices.Contains(p.extensions, n.Subject)
	case Feature:
		return vulkan.Key(n.Subject) == interpolationFunctions.Key &&
			slices.Contains(p.capabilities, spv.CapabilityInterpolationFunction)
	}
	return false
}

func (p stripPlan) apply(c *collector) {
	c.stripped = p.capabilities
	for i := range c.list {
		if n := &c.list[i]; p.removes(n) {
			n.Cause, n.Remedy = unusedDeclarations, Remedy{Strip, p.command(c.Version)}
		}
	}
}

// stripNonSemantic covers the extensions that only carry debug and reflection information.
func (c *collector) stripNonSemantic() {
	for i := range c.list {
		n := &c.list[i]
		if n.Kind == Extension && c.isNonSemantic(n.Subject) {
			n.Cause, n.Remedy = nonSemantic, Remedy{Strip, optimize("--strip-nonsemantic")}
		}
	}
}

func (c *collector) isNonSemantic(extension string) bool {
	switch extension {
	case "SPV_KHR_non_semantic_info", "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type":
		return true
	case "SPV_GOOGLE_decorate_string":
		return !slices.ContainsFunc(c.Decorations, isOtherText)
	}
	return false
}

// isOtherText reports whether a decoration has a string, and is not one of HLSL's notes.
func isOtherText(d reflect.Decoration) bool {
	isNote := d.Kind == spv.DecorationUserSemantic || d.Kind == spv.DecorationUserTypeGOOGLE
	return !isNote && d.Arguments.Len() > 0 && d.Arguments.At(0).Kind() == spv.KindLiteralString
}
