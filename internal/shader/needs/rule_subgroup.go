package needs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var subgroupTopic = Topic{
	Name: "Subgroups",
	Features: slices.Concat(subgroupStages, uniformFlowStages, []*vulkan.Feature{
		uniformFlow, quadInAllStages, extendedTypes, rotateClustered,
		dynamicBroadcast, dynamicQuadBroadcast, earlyBroadcast,
	}),
	onEntry: checkUniformFlow,
	onCode: []handler{
		onClasses(checkGroupOperation, spv.ClassGroup, spv.ClassNonUniform),
		onOpcodes(checkBroadcast, spv.OpGroupNonUniformBroadcast, spv.OpGroupNonUniformQuadBroadcast),
	},
}

const uniformFlowVUID = runtime + "SubgroupUniformControlFlowKHR-06379"

// SizedStages holds the stages that a pipeline may require a subgroup size of. A target that does
// not state them is taken to allow compute, as for cooperative matrices.
var SizedStages = newStageMask("requiredSubgroupSizeStages", vulkan.RequiredSubgroupSize.VUID, "a required subgroup size").withCompute()

var (
	subgroupStages    = newStageMask("subgroupSupportedStages", runtime+"None-06343", "a subgroup operation")
	uniformFlowStages = newStageMask("subgroupSupportedStages", uniformFlowVUID, "SubgroupUniformControlFlowKHR")

	uniformFlow = feature("ShaderSubgroupUniformControlFlowFeaturesKHR::shaderSubgroupUniformControlFlow",
		uniformFlowVUID, "an entry point has SubgroupUniformControlFlowKHR")
	quadInAllStages = feature("subgroupQuadOperationsInAllStages", runtime+"None-06342",
		"a quad operation is outside fragment and compute shaders")
	extendedTypes = feature("shaderSubgroupExtendedTypes", runtime+"None-06275",
		"a group operation is on 8, 16 or 64-bit integers or 16-bit floats")
	rotateClustered = feature("shaderSubgroupRotateClustered", runtime+"shaderSubgroupRotateClustered-09566",
		"a subgroup rotation has a cluster size")
	dynamicBroadcast = feature("subgroupBroadcastDynamicId", runtime+"subgroupBroadcastDynamicId-06277",
		"a subgroup broadcast is from an invocation that is not a constant")
	dynamicQuadBroadcast = feature(dynamicBroadcast.Key, runtime+"subgroupBroadcastDynamicId-06276",
		"a quad broadcast is from an index that is not a constant")
	earlyBroadcast = forbidden(feature("SPIR-V 1.5", dynamicBroadcast.VUID,
		"a broadcast from an invocation that is not a constant is in a module of an earlier version"))
)

func forbidden(f *vulkan.Feature) *vulkan.Feature {
	f.IsForbidden = true
	return f
}

func checkUniformFlow(c *collector) {
	const mode = spv.ExecutionModeSubgroupUniformControlFlowKHR
	if c.hasMode(mode) {
		c.feature(uniformFlow, c.byMode(mode))
		c.inStage(uniformFlowStages, c.byMode(mode))
	}
}

func checkGroupOperation(c *collector, in *spv.Instruction) {
	inSubgroup := in.Opcode.Class() == spv.ClassNonUniform
	if execution := operand(in, "Execution"); execution != 0 {
		inSubgroup = c.scope(execution).V == spv.ScopeSubgroup
	}
	if !inSubgroup {
		return
	}
	e := byInstruction(in)
	c.inStage(subgroupStages, e)
	hasQuads := c.entry.Is(spv.ExecutionModelFragment, spv.ExecutionModelGLCompute)
	if !hasQuads && strings.Contains(in.Opcode.String(), "Quad") {
		c.feature(quadInAllStages, e)
	}
	const extended = reflect.Int8 | reflect.Int16 | reflect.Int64 | reflect.Float16
	if c.ValueType(operand(in, "Value")).Scalars&extended != 0 {
		c.feature(extendedTypes, e)
	}
	if in.Opcode == spv.OpGroupNonUniformRotateKHR && operand(in, "ClusterSize") != 0 {
		c.feature(rotateClustered, e)
	}
}

func checkBroadcast(c *collector, in *spv.Instruction) {
	if c.Constant(cmp.Or(operand(in, "Invocation Id"), operand(in, "Index"))) != nil {
		return
	}
	if in.Opcode == spv.OpGroupNonUniformQuadBroadcast {
		c.feature(dynamicQuadBroadcast, byInstruction(in))
	} else {
		c.feature(dynamicBroadcast, byInstruction(in))
	}
	if c.Version < vulkan.HighestSpirv(2) {
		c.feature(earlyBroadcast, byInstruction(in))
	}
}
