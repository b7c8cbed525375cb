package needs

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var matrixTopic = Topic{
	Name: "Cooperative matrices",
	Doc: "Under subgroup size control, the subgroup size is the least that a compute pipeline may require. " +
		"A profile does not record which shapes and component types a device supports, so those are not checked.",
	Features: slices.Concat(matrixStages, matrixStagesNV, []*vulkan.Feature{workgroupMatrices}),
	Limits: []*vulkan.Limit{
		subgroupMatrixWidth, workgroupMatrixSize, workgroupMatrixInvocations, matrixDimension, matrixSharedMemory,
	},
	with:     []spv.Capability{spv.CapabilityCooperativeMatrixKHR, spv.CapabilityCooperativeMatrixNV},
	onModule: checkMatrixTypes,
	onEntry:  checkMatrixUse,
}

const (
	matrix2           vulkan.Key = "VK_NV_cooperative_matrix2"
	matrix2Properties vulkan.Key = "CooperativeMatrix2PropertiesNV::"
	matrixFeature     vulkan.Key = "CooperativeMatrixFeaturesKHR::cooperativeMatrix"
	sizeControl       vulkan.Key = "subgroupSizeControl"
	leastSubgroup     vulkan.Key = "minSubgroupSize"
	sizedInCompute    vulkan.Key = "requiredSubgroupSizeStages=VK_SHADER_STAGE_COMPUTE_BIT"

	workgroupMatrixVUID = vulkan.StageVUID + "module-10169"
	largestSubgroup     = 128
)

var (
	matrixStages = newStageMask("CooperativeMatrixPropertiesKHR::cooperativeMatrixSupportedStages",
		runtime+"cooperativeMatrixSupportedStages-08985", "a cooperative matrix").withCompute()
	matrixStagesNV = newStageMask("CooperativeMatrixPropertiesNV::cooperativeMatrixSupportedStages",
		runtime+"OpTypeCooperativeMatrixNV-06322", "an NV cooperative matrix").withCompute()
	workgroupMatrices = feature("CooperativeMatrix2FeaturesNV::cooperativeMatrixWorkgroupScope",
		runtime+"cooperativeMatrixWorkgroupScope-10164", "a cooperative matrix has Workgroup scope")

	subgroupMatrixWidth = subgroupLimit(vulkan.StageVUID+"module-08987",
		"workgroup size in x beside a cooperative matrix").As(vulkan.MultipleOf).Under(matrixFeature)
	workgroupMatrixSize = subgroupLimit(workgroupMatrixVUID,
		"invocations beside a matrix of Workgroup scope").As(vulkan.DoublingOf).Under(workgroupMatrices.Key)
	workgroupMatrixInvocations = limit(matrix2Properties+"cooperativeMatrixWorkgroupScopeMaxWorkgroupSize",
		workgroupMatrixVUID, "invocations beside a matrix of Workgroup scope", 2).
		Under(workgroupMatrices.Key).Unpromised().FloorBy(twoSubgroups)
	matrixDimension = limit(matrix2Properties+"cooperativeMatrixFlexibleDimensionsMaxDimension",
		runtime+"cooperativeMatrixFlexibleDimensionsMaxDimension-10167",
		"rows or columns of a cooperative matrix", 256).Only(hasMatrix2, matrix2)
	matrixSharedMemory = sharedMemoryBeside("a matrix of Workgroup scope", runtime+"maxComputeSharedMemorySize-10168",
		matrix2Properties+"cooperativeMatrixWorkgroupScopeReservedSharedMemory").Under(workgroupMatrices.Key)
)

func subgroupLimit(vuid, measures string) *vulkan.Limit {
	return limit("subgroupSize", vuid, measures, largestSubgroup).Unpromised().
		LoosenedBy(leastRequirable, sizeControl, leastSubgroup, sizedInCompute)
}

func leastRequirable(d vulkan.Device, size int64) int64 {
	least, stated := d.Number(leastSubgroup)
	inCompute := d.Has(sizedInCompute) || !d.States(sizedInCompute)
	if stated && least > 0 && d.Has(sizeControl) && inCompute {
		return min(size, least)
	}
	return size
}

func twoSubgroups(d vulkan.Device) int64 {
	size, _ := d.Number(subgroupMatrixWidth.Key)
	return 2 * max(size, 1)
}

func hasMatrix2(d vulkan.Device) bool { return d.Has(matrix2) }

func checkMatrixTypes(c *collector) {
	for _, t := range c.Types {
		if t.Opcode != spv.OpTypeCooperativeMatrixKHR {
			continue
		}
		in := c.Def(t.ID)
		matrix := in.Typed().(spv.InstTypeCooperativeMatrixKHR)
		if c.scope(matrix.Scope).V == spv.ScopeWorkgroup {
			c.feature(workgroupMatrices, byConstant(in, c.Constant(matrix.Scope)))
		}
		for _, id := range []spv.ID{matrix.Rows, matrix.Columns} {
			length := c.Constant(id)
			c.extensionLimit("SPV_KHR_cooperative_matrix", matrixDimension, length.Count(), byConstant(in, length))
		}
	}
}

func checkMatrixUse(c *collector) {
	c.typesInUse(spv.OpTypeCooperativeMatrixNV, func(_ *reflect.Type, in *spv.Instruction) {
		c.inStage(matrixStagesNV, byInstruction(in).causedBy(spv.CapabilityCooperativeMatrixNV.String()))
	})
	c.typesInUse(spv.OpTypeCooperativeMatrixKHR, func(t *reflect.Type, in *spv.Instruction) {
		c.inStage(matrixStages, byInstruction(in).causedBy(spv.CapabilityCooperativeMatrixKHR.String()))
		if c.entry.Is(spv.ExecutionModelGLCompute) && c.hasOwnSize() {
			checkMatrixWorkgroup(c, c.scope(operand(c.Def(t.ID), "Scope")).V)
		}
	})
}

// checkMatrixWorkgroup holds the workgroup to what a matrix of this scope asks of it. Both scopes
// ask the same of its width.
func checkMatrixWorkgroup(c *collector, scope spv.Scope) {
	c.limit(subgroupMatrixWidth, c.entry.LocalSize[0], c.bySize())
	if scope != spv.ScopeWorkgroup {
		return
	}
	invocations, e := c.invocations()
	c.limit(workgroupMatrixSize, invocations, e)
	c.limit(workgroupMatrixInvocations, invocations, e)
	c.sharedMemory(matrixSharedMemory)
}
