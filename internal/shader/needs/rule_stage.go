package needs

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var stageTopic = Topic{
	Name:     "Geometry and tessellation",
	Features: []*vulkan.Feature{geometryShader, tessellationShader, isolines, pointMode},
	Limits:   []*vulkan.Limit{patchSize, geometryVertices, geometryInvocations},
	Doc:      "Only a device with `VK_KHR_portability_subset` can lack isolines or point mode.",
	onEntry:  checkStage,
}

var (
	geometryShader = feature("geometryShader", vulkan.StageVUID+"stage-00704",
		"an entry point is a geometry shader")
	tessellationShader = feature("tessellationShader", vulkan.StageVUID+"stage-00705",
		"an entry point is a tessellation shader")
	isolines = feature(vulkan.Portability+"tessellationIsolines", runtime+"tessellationShader-06326",
		"tessellation makes isolines")
	pointMode = feature(vulkan.Portability+"tessellationPointMode", runtime+"tessellationShader-06327",
		"tessellation is in point mode")

	patchSize = limit("maxTessellationPatchSize", vulkan.StageVUID+"stage-00713",
		"vertices in a patch", 32).Under(tessellationShader.Key)
	geometryVertices = limit("maxGeometryOutputVertices", vulkan.StageVUID+"stage-00714",
		"output vertices", 256).Under(geometryShader.Key)
	geometryInvocations = limit("maxGeometryShaderInvocations", vulkan.StageVUID+"stage-00715",
		"invocations", 32).Under(geometryShader.Key)
)

func checkStage(c *collector) {
	switch {
	case c.entry.Is(spv.ExecutionModelGeometry):
		c.feature(geometryShader, c.byEntry())
		c.modeLimit(geometryVertices, spv.ExecutionModeOutputVertices)
		c.modeLimit(geometryInvocations, spv.ExecutionModeInvocations)
	case c.entry.Is(spv.ExecutionModelTessellationControl, spv.ExecutionModelTessellationEvaluation):
		c.feature(tessellationShader, c.byEntry())
		c.modeLimit(patchSize, spv.ExecutionModeOutputVertices)
	}
	if c.hasMode(spv.ExecutionModeIsolines) {
		c.feature(isolines, c.byMode(spv.ExecutionModeIsolines))
	}
	if c.hasMode(spv.ExecutionModePointMode) {
		c.feature(pointMode, c.byMode(spv.ExecutionModePointMode))
	}
}

// stageBits gives each stage's VkShaderStageFlagBits, without the prefix.
var stageBits = []struct {
	name   string
	models []spv.ExecutionModel
}{
	{"VERTEX_BIT", []spv.ExecutionModel{spv.ExecutionModelVertex}},
	{"TESSELLATION_CONTROL_BIT", []spv.ExecutionModel{spv.ExecutionModelTessellationControl}},
	{"TESSELLATION_EVALUATION_BIT", []spv.ExecutionModel{spv.ExecutionModelTessellationEvaluation}},
	{"GEOMETRY_BIT", []spv.ExecutionModel{spv.ExecutionModelGeometry}},
	{"FRAGMENT_BIT", []spv.ExecutionModel{spv.ExecutionModelFragment}},
	{"COMPUTE_BIT", []spv.ExecutionModel{spv.ExecutionModelGLCompute}},
	{"TASK_BIT_EXT", []spv.ExecutionModel{spv.ExecutionModelTaskEXT, spv.ExecutionModelTaskNV}},
	{"MESH_BIT_EXT", []spv.ExecutionModel{spv.ExecutionModelMeshEXT, spv.ExecutionModelMeshNV}},
	{"RAYGEN_BIT_KHR", []spv.ExecutionModel{spv.ExecutionModelRayGenerationKHR}},
	{"INTERSECTION_BIT_KHR", []spv.ExecutionModel{spv.ExecutionModelIntersectionKHR}},
	{"ANY_HIT_BIT_KHR", []spv.ExecutionModel{spv.ExecutionModelAnyHitKHR}},
	{"CLOSEST_HIT_BIT_KHR", []spv.ExecutionModel{spv.ExecutionModelClosestHitKHR}},
	{"MISS_BIT_KHR", []spv.ExecutionModel{spv.ExecutionModelMissKHR}},
	{"CALLABLE_BIT_KHR", []spv.ExecutionModel{spv.ExecutionModelCallableKHR}},
}

// StageMask holds a feature for each bit of a property that lists stages, in the order of stageBits.
type StageMask []*vulkan.Feature

func newStageMask(property vulkan.Key, vuid, what string) (mask StageMask) {
	for _, bit := range stageBits {
		key := property + "=VK_SHADER_STAGE_" + vulkan.Key(bit.name)
		mask = append(mask, feature(key, vuid, fmt.Sprintf("%s is used in that stage", what)))
	}
	return mask
}

// withCompute is for a property that holds the compute stage on every device that has it at all.
func (mask StageMask) withCompute() StageMask {
	mask.Of(spv.ExecutionModelGLCompute).IsPresumed = true
	return mask
}

// Of returns the feature for one stage, or nil.
func (mask StageMask) Of(model spv.ExecutionModel) *vulkan.Feature {
	for i, bit := range stageBits {
		if slices.Contains(bit.models, model) {
			return mask[i]
		}
	}
	return nil
}

// inStage asks for the current entry point's bit of the mask.
func (c *collector) inStage(mask StageMask, e evidence) {
	if c.entry.Stage.Known {
		c.feature(mask.Of(c.entry.Stage.V), e)
	}
}
