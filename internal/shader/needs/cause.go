package needs

import (
	"cmp"
	"slices"
	"sync"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// findCauses gives one cause to a capability, the extension that brings it, and the features that
// follow from it. Rules and [collector.findUnused] have set the causes that they know better.
func (c *collector) findCauses() {
	for i := range c.list {
		n := &c.list[i]
		if capability, named := c.declaredAs(n.Cause); named {
			n.Cause = c.causeOf(capability)
		}
		if n.Cause == "" {
			n.Cause = cmp.Or(c.sharedCause(n), n.ownCause())
		}
	}
}

// declaredAs returns the declared capability that has this name.
func (c *collector) declaredAs(name string) (spv.Capability, bool) {
	for _, capability := range c.Capabilities {
		if name != "" && capability.String() == name {
			return capability, true
		}
	}
	return 0, false
}

func (c *collector) sharedCause(n *Need) string {
	switch n.Kind {
	case Capability:
		capability, _ := c.declaredAs(n.Subject)
		return c.causeOf(capability)
	case Extension, Unchecked:
		return c.causeOfExtension(n.Subject)
	case Feature:
		return cmp.Or(c.causeOfFact(vulkan.Key(n.Subject)), c.causeOfInstruction(c.origin(n)))
	case Limit:
		// A limit that is 0 for want of a feature fails along with that feature.
		if l := n.Limit(); l.Gate != "" && !l.IsUnderGate() {
			return cmp.Or(c.causeOfFact(l.Gate), l.Gate.Name())
		}
	}
	return ""
}

func specOf(capability spv.Capability) spv.Availability {
	if spec := spv.KindCapability.Enumerant(uint32(capability)); spec != nil {
		return spec.Availability
	}
	return spv.Availability{}
}

func (c *collector) causeOf(capability spv.Capability) string {
	if slices.Contains(c.stripped, capability) {
		return unusedDeclarations
	}
	capability = c.impliedBy(capability)
	for _, extension := range specOf(capability).Extensions {
		if slices.Contains(c.Extensions, extension) {
			return c.causeOfExtension(extension)
		}
	}
	return capability.String()
}

// impliedBy returns the capability on whose account one with no use of its own is declared, or else that one.
func (c *collector) impliedBy(capability spv.Capability) spv.Capability {
	if _, used := firstUse(c.uses, capability); used || capability == spv.CapabilityShader {
		return capability
	}
	for _, use := range c.uses {
		isKept := slices.Contains(c.Capabilities, use.Capability) && !slices.Contains(c.stripped, use.Capability)
		if isKept && slices.Contains(reflect.Implied([]spv.Capability{use.Capability}), capability) {
			return use.Capability
		}
	}
	return capability
}

// causeOfExtension names the one capability that the extension brings. With more, or none, it is the extension.
func (c *collector) causeOfExtension(extension string) string {
	cause, count := extension, 0
	for _, capability := range c.Capabilities {
		if slices.Contains(specOf(capability).Extensions, extension) && !slices.Contains(c.stripped, capability) {
			cause, count = capability.String(), count+1
		}
	}
	if count > 1 {
		return extension
	}
	return cause
}

// capabilitiesByFact lists the capabilities that each feature or property allows.
var capabilitiesByFact = sync.OnceValue(func() map[vulkan.Key][]string {
	names := map[vulkan.Key][]string{}
	for _, e := range vulkan.AllEnables() {
		if e.Provider == "" {
			names[e.Key()] = append(names[e.Key()], e.Name)
		}
	}
	return names
})

func (c *collector) causeOfFact(key vulkan.Key) string {
	for _, name := range capabilitiesByFact()[key] {
		if capability, declared := c.declaredAs(name); declared {
			return c.causeOf(capability)
		}
	}
	return ""
}

// causeOfInstruction returns the cause of the capability or extension that brings an instruction
// or one of its operands. in may be nil.
func (c *collector) causeOfInstruction(in *spv.Instruction) string {
	if in == nil || in.Opcode.Spec() == nil {
		return ""
	}
	cause := c.causeOfAvailability(&in.Opcode.Spec().Availability)
	for _, e := range enumerants(in) {
		cause = cmp.Or(cause, c.causeOfAvailability(&e.Availability))
	}
	return cause
}

func (c *collector) causeOfAvailability(a *spv.Availability) string {
	for _, capability := range a.Capabilities {
		if capability != spv.CapabilityShader && slices.Contains(c.Capabilities, capability) {
			return c.causeOf(capability)
		}
	}
	for _, extension := range a.Extensions {
		if isCore := a.Version != 0; !isCore && slices.Contains(c.Extensions, extension) {
			return c.causeOfExtension(extension)
		}
	}
	return ""
}
