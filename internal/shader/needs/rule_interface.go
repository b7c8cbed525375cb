package needs

import (
	"fmt"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var interfaceTopic = Topic{
	Name: "Inputs and outputs",
	Doc: "In vertex, geometry and fragment shaders every declared built-in counts against the component " +
		"limits, all of `gl_PerVertex` included, as it does in the validation layers. In tessellation none does.",
	Limits: []*vulkan.Limit{
		vertexAttributes, vertexOutputComponents,
		controlInputs, controlOutputs, controlPatchOutputs, controlTotalOutputs, evaluationInputs, evaluationOutputs,
		geometryInputs, geometryOutputs, geometryTotalOutputs,
		fragmentInputs, fragmentOutputs, colorAttachments, dualSourceAttachments,
	},
	onEntry: checkInterface,
}

const (
	location  = runtime + "Location-06272"
	inputEnd  = "input components up to the highest location"
	outputEnd = "output components up to the highest location"
)

var (
	vertexAttributes       = limit("maxVertexInputAttributes", location, "vertex attributes up to the highest location", 16)
	vertexOutputComponents = limit("maxVertexOutputComponents", location, outputEnd, 64)

	controlInputs       = tessellationLimit("ControlPerVertexInput", location, inputEnd, 64)
	controlOutputs      = tessellationLimit("ControlPerVertexOutput", location, outputEnd, 64)
	controlPatchOutputs = tessellationLimit("ControlPerPatchOutput", location, "per-patch "+outputEnd, 120)
	controlTotalOutputs = tessellationLimit("ControlTotalOutput", "", "output components of a whole patch", 2048).Warning()
	evaluationInputs    = tessellationLimit("EvaluationInput", location, inputEnd, 64)
	evaluationOutputs   = tessellationLimit("EvaluationOutput", location, outputEnd, 64)

	geometryInputs       = limit("maxGeometryInputComponents", location, inputEnd, 64).Under(geometryShader.Key)
	geometryOutputs      = limit("maxGeometryOutputComponents", location, outputEnd, 64).Under(geometryShader.Key)
	geometryTotalOutputs = limit("maxGeometryTotalOutputComponents", "",
		"output components of all vertices", 1024).Under(geometryShader.Key).Warning()

	fragmentInputs   = limit("maxFragmentInputComponents", location, inputEnd, 64)
	fragmentOutputs  = limit("maxFragmentOutputAttachments", location, "outputs up to the highest location", 4)
	colorAttachments = limit("maxColorAttachments", "VUID-VkPipelineRenderingCreateInfo-colorAttachmentCount-09533",
		"outputs up to the highest location", 4, 8).Warning()
	dualSourceAttachments = limit("maxFragmentDualSrcAttachments", "VUID-vkCmdDraw-maxFragmentDualSrcAttachments-09239",
		"outputs beside dual-source blending", 1).With("dualSrcBlend").Warning()
)

func tessellationLimit(name vulkan.Key, vuid, measures string, floor int64) *vulkan.Limit {
	return limit("maxTessellation"+name+"Components", vuid, measures, floor).Under(tessellationShader.Key)
}

func checkInterface(c *collector) {
	if len(c.entry.Interface) == 0 || !c.entry.Stage.Known {
		return
	}
	vertices := c.modeValue(spv.ExecutionModeOutputVertices)
	switch c.entry.Stage.V {
	case spv.ExecutionModelVertex:
		in, out := c.summarize(inputs), c.summarize(outputs)
		c.highestLocation(vertexAttributes, in)
		c.withBuiltIns(vertexOutputComponents, out, out.declaredBuiltIns)
	case spv.ExecutionModelTessellationControl:
		perVertex, perPatch := c.summarize(vertexOutputs), c.summarize(patchOutputs)
		c.highestComponent(controlInputs, c.summarize(vertexInputs))
		c.highestComponent(controlOutputs, perVertex)
		c.highestComponent(controlPatchOutputs, perPatch)
		all := maybe.Add(product(maybe.Of(perVertex.used), vertices), maybe.Of(perPatch.used-perPatch.reachedBuiltIns))
		c.limit(controlTotalOutputs, all, c.summarize(outputs).evidence)
	case spv.ExecutionModelTessellationEvaluation:
		c.highestComponent(evaluationInputs, c.summarize(vertexInputs))
		c.highestComponent(evaluationOutputs, c.summarize(outputs))
	case spv.ExecutionModelGeometry:
		in, out := c.summarize(inputs), c.summarize(outputs)
		c.withBuiltIns(geometryInputs, in, in.declaredBuiltIns)
		c.withBuiltIns(geometryOutputs, out, out.declaredBuiltIns)
		c.limit(geometryTotalOutputs, product(maybe.Of(out.used), vertices), out.evidence)
	case spv.ExecutionModelFragment:
		in, out := c.summarize(inputs), c.summarize(outputs)
		c.withBuiltIns(fragmentInputs, in, in.declaredBuiltIns)
		c.highestLocation(fragmentOutputs, out)
		c.highestLocation(colorAttachments, out)
		if out.hasSecondSource {
			c.highestLocation(dualSourceAttachments, out)
		}
	}
}

func (c *collector) highestLocation(l *vulkan.Limit, s summary) {
	c.limit(l, maybe.Of(s.locations), s.evidence)
}

func (c *collector) highestComponent(l *vulkan.Limit, s summary) {
	c.limit(l, maybe.Of(s.components), s.evidence)
}

// withBuiltIns holds the highest location to a limit that this many built-in components count against too.
func (c *collector) withBuiltIns(l *vulkan.Limit, s summary, builtIns int64) {
	e, components := s.evidence, s.components+builtIns
	if builtIns > 0 && components > l.Floor(0) {
		e.reason = fmt.Sprintf("%d of them built-in", builtIns)
		if unused := builtIns - s.reachedBuiltIns; unused > 0 {
			e.reason += fmt.Sprintf(", of which %d are declared and never used", unused)
			e.remedy = Remedy{Rewrite, "use lower locations, or declare only the built-ins that are used"}
		}
	}
	c.limit(l, maybe.Of(components), e)
}
