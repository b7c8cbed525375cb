package needs

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var builtInTopic = Topic{
	Name:     "Built-ins",
	Doc:      "Compilers declare all of `gl_PerVertex`, so only the members that the code reaches count.",
	Features: []*vulkan.Feature{clipDistance, cullDistance, stagePointSize},
	Limits:   []*vulkan.Limit{clipDistances, cullDistances, clipAndCullDistances, sampleMaskWords},
	onEntry:  checkBuiltIns,
}

var (
	clipDistance = feature("shaderClipDistance", unmet, "ClipDistance is used, and its capability is not declared")
	cullDistance = feature("shaderCullDistance", unmet, "CullDistance is used, and its capability is not declared")

	stagePointSize = feature("shaderTessellationAndGeometryPointSize", unmet,
		"PointSize is used in a tessellation or geometry shader, and its capability is not declared")

	clipDistances = limit("maxClipDistances", vulkan.StageVUID+"maxClipDistances-00708",
		"clip distances", 8).With(clipDistance.Key)
	cullDistances = limit("maxCullDistances", vulkan.StageVUID+"maxCullDistances-00709",
		"cull distances", 8).With(cullDistance.Key)
	clipAndCullDistances = limit("maxCombinedClipAndCullDistances",
		vulkan.StageVUID+"maxCombinedClipAndCullDistances-00710", "clip and cull distances", 8).With(cullDistance.Key)
	sampleMaskWords = limit("maxSampleMaskWords", vulkan.StageVUID+"maxSampleMaskWords-00711",
		"sample mask words", 1)
)

func checkBuiltIns(c *collector) {
	checkBuiltInsOf(c, inputs)
	checkBuiltInsOf(c, outputs)
}

func checkBuiltInsOf(c *collector, selected selector) {
	var clip, cull *reflect.InterfaceVariable
	for i := range c.entry.Interface {
		v := &c.entry.Interface[i]
		builtIn := v.Decorations.BuiltIn()
		if !builtIn.Known || !v.Accessed || !selected(v) {
			continue
		}
		switch builtIn.V {
		case spv.BuiltInClipDistance:
			clip = v
			c.undeclared(clipDistance, c.byBuiltIn(v), spv.CapabilityClipDistance)
			c.arrayLimit(clipDistances, v)
		case spv.BuiltInCullDistance:
			cull = v
			c.undeclared(cullDistance, c.byBuiltIn(v), spv.CapabilityCullDistance)
			c.arrayLimit(cullDistances, v)
		case spv.BuiltInSampleMask:
			c.arrayLimit(sampleMaskWords, v)
		case spv.BuiltInPointSize:
			if c.isTessellationOrGeometry() {
				c.undeclared(stagePointSize, c.byBuiltIn(v),
					spv.CapabilityTessellationPointSize, spv.CapabilityGeometryPointSize)
			}
		}
	}
	if clip != nil && cull != nil && isSized(clip) && isSized(cull) {
		e := evidence{at: c.Def(cull.Variable.ID), isDefault: clip.Single.SpecDependent || cull.Single.SpecDependent}
		c.limit(clipAndCullDistances, maybe.Add(clip.Single.Length, cull.Single.Length), e)
	}
}

func isSized(v *reflect.InterfaceVariable) bool { return v.Single.Opcode == spv.OpTypeArray }

func (c *collector) arrayLimit(l *vulkan.Limit, v *reflect.InterfaceVariable) {
	if isSized(v) {
		c.limit(l, v.Single.Length, evidence{at: c.Def(v.Variable.ID), isDefault: v.Single.SpecDependent})
	}
}

// builtInOutput returns the entry point's output that is this built-in, or nil.
func (c *collector) builtInOutput(builtIn spv.BuiltIn) *reflect.InterfaceVariable {
	for i := range c.entry.Interface {
		if v := &c.entry.Interface[i]; v.IsOutput() && v.Decorations.BuiltIn() == maybe.Of(builtIn) {
			return v
		}
	}
	return nil
}

func (c *collector) byBuiltIn(v *reflect.InterfaceVariable) evidence {
	e := c.byVariable(v.Variable)
	if v.Name != "" {
		e.reason = v.Name
	}
	if !v.Accessed {
		e.reason += neverUsed
	}
	return e
}
