package needs

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

const neverUsed = " is declared and never used"

// fullySeen lists the capabilities whose every use the grammar or a rule reveals. Others, such as
// VariablePointers, also change what ordinary instructions may do, so they are never called unused.
var fullySeen = []spv.Capability{
	spv.CapabilityFloat16, spv.CapabilityFloat64, spv.CapabilityInt8, spv.CapabilityInt16, spv.CapabilityInt64,
	spv.CapabilityInt64Atomics,

	spv.CapabilityGeometry, spv.CapabilityTessellation, spv.CapabilityGeometryStreams, spv.CapabilityTransformFeedback,
	spv.CapabilityGeometryPointSize, spv.CapabilityTessellationPointSize,
	spv.CapabilityClipDistance, spv.CapabilityCullDistance, spv.CapabilitySampleRateShading,
	spv.CapabilityMultiViewport, spv.CapabilityShaderLayer, spv.CapabilityShaderViewportIndex,
	spv.CapabilityShaderViewportIndexLayerEXT, spv.CapabilityDrawParameters, spv.CapabilityMultiView,
	spv.CapabilityDeviceGroup, spv.CapabilityStencilExportEXT, spv.CapabilityFragmentShadingRateKHR,
	spv.CapabilityFragmentDensityEXT, spv.CapabilityFragmentFullyCoveredEXT, spv.CapabilityFragmentBarycentricKHR,

	spv.CapabilityImageQuery, spv.CapabilityImageGatherExtended, spv.CapabilityMinLod, spv.CapabilitySparseResidency,
	spv.CapabilitySampledCubeArray, spv.CapabilityImageCubeArray, spv.CapabilityStorageImageExtendedFormats,
	spv.CapabilityStorageImageReadWithoutFormat, spv.CapabilityStorageImageWriteWithoutFormat,
	spv.CapabilityInputAttachment, spv.CapabilityDerivativeControl, spv.CapabilityInterpolationFunction,
	spv.CapabilityDemoteToHelperInvocation, spv.CapabilityShaderClockKHR,

	spv.CapabilityGroupNonUniformVote, spv.CapabilityGroupNonUniformArithmetic, spv.CapabilityGroupNonUniformBallot,
	spv.CapabilityGroupNonUniformShuffle, spv.CapabilityGroupNonUniformShuffleRelative,
	spv.CapabilityGroupNonUniformClustered, spv.CapabilityGroupNonUniformQuad,
	spv.CapabilityRayQueryKHR, spv.CapabilityRayTracingKHR,
}

// findUnused says which needs are for something that is declared and never used, and gives them
// the command that strips it where there is one.
func (c *collector) findUnused() {
	if c.HasUnknown || c.Incomplete() != "" || c.declares(spv.CapabilityLinkage) {
		return // the code that could use them is not all known
	}
	if !slices.ContainsFunc(c.list, c.mayBeUnused) {
		return
	}
	builtIns := findIdleBuiltIns(c.Module)
	if len(builtIns.decorations) > 0 {
		inUse := c.usesWithout(builtIns.isIdle)
		for i := range c.list {
			if n := &c.list[i]; isCapability(n.Kind) && builtIns.isIdle(c.origin(n)) {
				c.explain(n, inUse.uses)
			}
		}
	}
	c.planStrip(builtIns).apply(c)
}

func isCapability(kind Kind) bool { return kind == Capability || kind == Undeclared }

// mayBeUnused is a quick test that spares most modules the passes of [collector.findUnused].
func (c *collector) mayBeUnused(n Need) bool {
	if !isCapability(n.Kind) || !n.Position.Known {
		return false
	}
	in := c.origin(&n)
	if in.Opcode == spv.OpCapability {
		capability := capabilityNamed(n.Subject)
		return slices.Contains(fullySeen, capability) && !slices.Contains(c.relied, capability)
	}
	return isIdleBuiltIn(c.Module, in)
}

func capabilityNamed(name string) spv.Capability {
	if spec := spv.KindCapability.Lookup(name); spec != nil {
		return spv.Capability(spec.Value)
	}
	return spv.CapabilityShader // which nothing takes for unused
}

// explain corrects the reason of a capability whose first use is an idle built-in.
func (c *collector) explain(n *Need, realUses []CapabilityUse) {
	capability, in := capabilityNamed(n.Subject), c.origin(n)
	if use, used := firstUse(realUses, capability); used {
		n.Reason, n.Position = use.Reason(), maybe.Number(use.Instruction.Position())
		return
	}
	name := builtInOf(in).V.String()
	n.Reason = "built-in " + name + neverUsed
	n.Remedy = Remedy{Rewrite, "remove the declaration of " + name}
	if in.Opcode == spv.OpMemberDecorate {
		n.Remedy.how = "declare the block without " + name
	}
}

// usesWithout finds every capability and extension that would serve the instructions that are not skipped.
func (c *collector) usesWithout(skipped func(*spv.Instruction) bool) *useFinder {
	f := newUseFinder(c.Module)
	f.creditsAll = true
	for i := range c.Instructions {
		if in := &c.Instructions[i]; !skipped(in) {
			f.visit(in)
		}
	}
	return f
}

func builtInOf(in *spv.Instruction) maybe.Value[spv.BuiltIn] {
	if in.Opcode != spv.OpDecorate && in.Opcode != spv.OpMemberDecorate {
		return maybe.Value[spv.BuiltIn]{}
	}
	op, ok := in.Arguments().Parameter(spv.KindDecoration, uint32(spv.DecorationBuiltIn))
	if !ok {
		return maybe.Value[spv.BuiltIn]{}
	}
	return maybe.Of(spv.BuiltIn(op.Word()))
}

// isIdleBuiltIn reports whether in makes a built-in of a variable or member that no code reaches.
func isIdleBuiltIn(m *reflect.Module, in *spv.Instruction) bool {
	if !builtInOf(in).Known {
		return false
	}
	switch d := in.Typed().(type) {
	case spv.InstDecorate:
		return slices.ContainsFunc(m.Variables, func(v *reflect.Variable) bool { return v.ID == d.Target && !v.Accessed })
	case spv.InstMemberDecorate:
		block := m.Type(d.StructureType)
		if block == nil || int(d.Member) >= len(block.Fields) {
			return false
		}
		isReached := func(member reflect.Member) bool { return member.Accessed && member.Field == &block.Fields[d.Member] }
		return !slices.ContainsFunc(m.Variables, func(v *reflect.Variable) bool {
			return slices.ContainsFunc(v.Members, isReached)
		})
	}
	return false
}

// idleBuiltIns holds the declarations of the built-ins that no code reaches.
type idleBuiltIns struct {
	decorations map[*spv.Instruction]bool
	// removable holds the variables among them that spirv-opt takes out of the module.
	removable map[spv.ID]bool
}

func findIdleBuiltIns(m *reflect.Module) idleBuiltIns {
	const most = 256 // far more than a valid module has; each costs a pass over the variables
	b := idleBuiltIns{map[*spv.Instruction]bool{}, map[spv.ID]bool{}}
	looked, mayRemove := 0, !hasIdleOutput(m)
	for i := 0; i < len(m.Instructions) && looked < most; i++ {
		in := &m.Instructions[i]
		if !builtInOf(in).Known {
			continue
		}
		looked++
		if !isIdleBuiltIn(m, in) {
			continue
		}
		b.decorations[in] = true
		if in.Opcode == spv.OpDecorate && mayRemove {
			b.removable[operand(in, "Target")] = true
		}
	}
	if len(b.removable) > 0 {
		b.keepReferenced(m)
	}
	return b
}

// hasIdleOutput reports whether a location is never written. spirv-opt would remove it along with
// the built-ins, and the next stage may still declare it.
func hasIdleOutput(m *reflect.Module) bool {
	return slices.ContainsFunc(m.Variables, func(v *reflect.Variable) bool {
		return v.StorageClass == spv.StorageClassOutput && !v.Accessed && !v.Everywhere(spv.DecorationBuiltIn)
	})
}

// keepReferenced leaves out the variables that debug information or an uncalled function names.
func (b idleBuiltIns) keepReferenced(m *reflect.Module) {
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if in.Opcode == spv.OpEntryPoint || in.Opcode == spv.OpName || in.Opcode == spv.OpDecorate {
			continue
		}
		for op := range in.Arguments().All() {
			if op.Kind().IsID() {
				delete(b.removable, op.ID())
			}
		}
	}
}

func (b idleBuiltIns) isIdle(in *spv.Instruction) bool { return b.decorations[in] }

// isRemovable reports whether in is a decoration that goes with its variable.
func (b idleBuiltIns) isRemovable(in *spv.Instruction) bool {
	return in.Opcode == spv.OpDecorate && b.removable[operand(in, "Target")]
}

// isHarmless reports whether in declares an idle built-in that is valid without its capability.
func (b idleBuiltIns) isHarmless(in *spv.Instruction) bool {
	return b.isIdle(in) && isPerVertex(builtInOf(in).V)
}
