package needs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

const (
	componentsPerLocation = 4
	componentBytes        = 4
)

type selector func(*reflect.InterfaceVariable) bool

func inputs(v *reflect.InterfaceVariable) bool       { return !v.IsOutput() }
func outputs(v *reflect.InterfaceVariable) bool      { return v.IsOutput() }
func vertexInputs(v *reflect.InterfaceVariable) bool { return !v.IsOutput() && !v.Patch }
func vertexOutputs(v *reflect.InterfaceVariable) bool {
	return v.IsOutput() && !v.Patch && !v.PerPrimitive
}
func patchOutputs(v *reflect.InterfaceVariable) bool     { return v.IsOutput() && v.Patch }
func primitiveOutputs(v *reflect.InterfaceVariable) bool { return v.IsOutput() && v.PerPrimitive }

// summary measures part of an entry point's interface.
type summary struct {
	locations         int64 // up to and including the highest
	components        int64 // up to and including the last of the highest location
	distinct          int64 // locations in use
	used              int64 // components in use, built-ins included
	builtIn           int64 // components of the built-ins that the code reaches
	builtInLocations  int64
	isDefault, second bool // second: an output feeds dual-source blending
}

func (c *collector) summarize(selected selector) (s summary) {
	const most = 1 << 40 // past any 32-bit limit, and safe to add up
	var ranges [][2]int64
	for i := range c.entry.Interface {
		v := &c.entry.Interface[i]
		if !selected(v) {
			continue
		}
		components := min(componentCount(v.Single), most)
		if v.Decorations.Has(spv.DecorationBuiltIn) && v.Accessed && !v.IsPrimitiveIndices() {
			s.builtIn += components
			s.used += components
			s.builtInLocations += (components + componentsPerLocation - 1) / componentsPerLocation
		}
		if !v.Location.Known || v.LocationCount.V == 0 {
			continue
		}
		if v.Single.Innermost().Opcode != spv.OpTypeStruct {
			s.used += components
		}
		end := min(v.Location.V, most) + min(v.LocationCount.V, most)
		ranges = append(ranges, [2]int64{v.Location.V, end})
		s.locations = max(s.locations, end)
		s.components = max(s.components, componentsPerLocation*(end-1)+v.Decorations.Int(spv.DecorationComponent).V+lastComponents(v.Single))
		s.isDefault = s.isDefault || v.Single.SpecDependent
		s.second = s.second || v.Decorations.Int(spv.DecorationIndex).V == 1
	}
	slices.SortFunc(ranges, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	covered := int64(0)
	for _, r := range ranges {
		s.distinct += max(0, r[1]-max(r[0], covered))
		covered = max(covered, r[1])
	}
	return s
}

// componentCount counts 32-bit components: a narrower value takes one, and a 64-bit value two.
func componentCount(t *reflect.Type) int64 {
	bytes := t.Innermost().Component().Packed.V
	if t.Innermost().Opcode == spv.OpTypeStruct || bytes == 0 {
		return t.Packed.V / componentBytes
	}
	return t.Packed.V / min(bytes, componentBytes)
}

// lastComponents counts the components that t uses in the last of its locations.
func lastComponents(t *reflect.Type) int64 {
	for t.IsArray() || t.Opcode == spv.OpTypeMatrix || len(t.Fields) > 0 {
		if len(t.Fields) > 0 {
			t = t.Fields[len(t.Fields)-1].Type
		} else {
			t = t.Element
		}
	}
	return (componentCount(t)+componentsPerLocation-1)%componentsPerLocation + 1
}

func (c *collector) measured(l *vulkan.Limit, value int64, s summary) {
	c.limit(l, maybe.Of(value), Need{Demand: Demand{IsDefault: s.isDefault}})
}

// withBuiltIns holds the highest location to a limit that the built-ins count against too.
func (c *collector) withBuiltIns(l *vulkan.Limit, s summary) {
	need := Need{Demand: Demand{IsDefault: s.isDefault}}
	if s.builtIn > 0 && s.components+s.builtIn > l.Floor(0) {
		need.Reason = fmt.Sprintf("%d of them built-in", s.builtIn)
	}
	c.limit(l, maybe.Of(s.components+s.builtIn), need)
}

func (c *collector) stageInterface() {
	in, out := c.summarize(inputs), c.summarize(outputs)
	vertices := c.modeValue(spv.ExecutionModeOutputVertices)
	switch e := c.entry; {
	case e.Is(spv.ExecutionModelVertex):
		c.measured(vulkan.VertexAttributes, in.locations, in)
		c.withBuiltIns(vulkan.VertexOutputs, out)
	case e.Is(spv.ExecutionModelTessellationControl):
		perVertex, perPatch := c.summarize(vertexOutputs), c.summarize(patchOutputs)
		c.measured(vulkan.ControlInputs, c.summarize(vertexInputs).components, in)
		c.measured(vulkan.ControlOutputs, perVertex.components, perVertex)
		c.measured(vulkan.ControlPatchOutputs, perPatch.components, perPatch)
		c.limit(vulkan.ControlTotalOutputs, maybe.Add(product(maybe.Of(perVertex.used), vertices), maybe.Of(perPatch.used-perPatch.builtIn)), Need{Demand: Demand{IsDefault: out.isDefault}})
	case e.Is(spv.ExecutionModelTessellationEvaluation):
		c.measured(vulkan.EvaluationInputs, c.summarize(vertexInputs).components, in)
		c.measured(vulkan.EvaluationOutputs, out.components, out)
	case e.Is(spv.ExecutionModelGeometry):
		c.withBuiltIns(vulkan.GeometryInputs, in)
		c.withBuiltIns(vulkan.GeometryOutputs, out)
		c.limit(vulkan.GeometryTotalOutputs, product(maybe.Of(out.used), vertices), Need{Demand: Demand{IsDefault: out.isDefault}})
	case e.Is(spv.ExecutionModelFragment):
		c.withBuiltIns(vulkan.FragmentInputs, in)
		c.measured(vulkan.FragmentOutputs, out.locations, out)
		c.measured(vulkan.ColorAttachments, out.locations, out)
		if out.second {
			c.measured(vulkan.DualSourceAttachments, out.locations, out)
		}
	case e.Is(spv.ExecutionModelMeshEXT):
		c.withBuiltIns(vulkan.MeshOutputs, out)
		perVertex, perPrimitive := c.summarize(vertexOutputs), c.summarize(primitiveOutputs)
		need := Need{Demand: Demand{IsDefault: out.isDefault, Outputs: [4]int64{
			perVertex.distinct + perVertex.builtInLocations, vertices.V,
			perPrimitive.distinct + perPrimitive.builtInLocations, c.modeValue(spv.ExecutionModeOutputPrimitivesEXT).V,
		}}}
		c.limit(vulkan.MeshOutputMemory, maybe.Number(0), need)
		c.limit(vulkan.MeshPayloadAndOutput, e.Payload.Least, need)
	}
	c.builtInArrays(inputs)
	c.builtInArrays(outputs)
	c.transformFeedback()
}

// Amount returns the need's value on a device that allocates mesh outputs in these steps.
func (n Demand) Amount(vertexStep, primitiveStep int64) int64 {
	bytes := func(locations, count, step int64) int64 {
		return min(product(maybe.Of(componentsPerLocation*componentBytes*locations), maybe.RoundUp(maybe.Of(count), step)).V, 1<<60)
	}
	return n.Value + bytes(n.Outputs[0], n.Outputs[1], vertexStep) + bytes(n.Outputs[2], n.Outputs[3], primitiveStep)
}

// builtInArrays counts only the arrays that the code reaches: compilers declare all of gl_PerVertex.
func (c *collector) builtInArrays(selected selector) {
	clip, cull := maybe.Number(0), maybe.Number(0)
	var need Need
	for i := range c.entry.Interface {
		v := &c.entry.Interface[i]
		if !selected(v) || !v.Accessed || v.Single.Opcode != spv.OpTypeArray {
			continue
		}
		switch v.Decorations.BuiltIn().V {
		case spv.BuiltInClipDistance:
			clip, need.IsDefault = v.Single.Length, need.IsDefault || v.Single.SpecDependent
		case spv.BuiltInCullDistance:
			cull, need.IsDefault = v.Single.Length, need.IsDefault || v.Single.SpecDependent
		case spv.BuiltInSampleMask:
			c.limit(vulkan.SampleMaskWords, v.Single.Length, Need{Demand: Demand{IsDefault: v.Single.SpecDependent}})
		}
	}
	c.limit(vulkan.ClipDistances, clip, need)
	c.limit(vulkan.CullDistances, cull, need)
	if clip.V > 0 && cull.V > 0 {
		c.limit(vulkan.ClipAndCullDistances, maybe.Add(clip, cull), need)
	}
}

func (c *collector) transformFeedback() {
	_, captures := c.entry.Mode(spv.ExecutionModeXfb)
	for i := range c.entry.Interface {
		v := &c.entry.Interface[i]
		if !v.IsOutput() {
			continue
		}
		if stream := v.Decorations.Int(spv.DecorationStream); stream.V > 0 {
			c.limit(vulkan.FeedbackStreams, maybe.Of(stream.V+1), Need{})
		}
		if stride := v.Decorations.Int(spv.DecorationXfbStride); captures && stride.Known {
			c.limit(vulkan.FeedbackStride, stride, Need{})
		}
		if offset := v.Decorations.Int(spv.DecorationOffset); captures && offset.Known {
			c.limit(vulkan.FeedbackSize, maybe.Add(offset, v.Single.Packed), Need{Demand: Demand{IsDefault: v.Single.SpecDependent}})
		}
	}
}
