package needs

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var meshTopic = Topic{
	Name: "Mesh and task shaders",
	Doc:  "Output memory counts the built-ins that the code reaches, for one view.",
	Features: []*vulkan.Feature{
		meshShader, taskShader, meshShaderNV, taskShaderNV, meshDerivatives, meshShadingRate, meshPointSize,
	},
	Limits: slices.Concat(
		taskWorkgroup.all(), []*vulkan.Limit{taskSharedMemory, taskPayload, taskPayloadAndShared},
		meshGroupCount[:], []*vulkan.Limit{meshGroupTotal},
		meshWorkgroup.all(), []*vulkan.Limit{
			meshSharedMemory, meshPayloadAndShared, meshVertices, meshPrimitives, meshOutputs,
			meshOutputMemory, meshPayloadAndOutput, meshVerticesNV, meshPrimitivesNV,
		}),
	onEntry: checkMeshStage,
	onCode: []handler{
		onOpcodes(checkMeshLaunch, spv.OpEmitMeshTasksEXT),
		onOpcodes(checkMeshPoints, spv.OpSetMeshOutputsEXT),
	},
}

var (
	meshShader = feature("MeshShaderFeaturesEXT::meshShader", vulkan.StageVUID+"stage-02091",
		"an entry point is a mesh shader")
	taskShader = feature("MeshShaderFeaturesEXT::taskShader", vulkan.StageVUID+"stage-02092",
		"an entry point is a task shader")
	meshShaderNV = feature("MeshShaderFeaturesNV::meshShader", vulkan.StageVUID+"stage-02091",
		"an entry point is an NV mesh shader")
	taskShaderNV = feature("MeshShaderFeaturesNV::taskShader", vulkan.StageVUID+"stage-02092",
		"an entry point is an NV task shader")
	meshDerivatives = feature("ComputeShaderDerivativesPropertiesKHR::meshAndTaskShaderDerivatives",
		runtime+"meshAndTaskShaderDerivatives-10153", "a mesh or task shader has derivative groups")
	meshShadingRate = feature("MeshShaderFeaturesEXT::primitiveFragmentShadingRateMeshShader",
		"VUID-PrimitiveShadingRateKHR-PrimitiveShadingRateKHR-12275", "a mesh shader declares PrimitiveShadingRateKHR")
	meshPointSize = feature("maintenance5", runtime+"MeshEXT-09218",
		"a mesh shader outputs points and never writes PointSize")

	taskWorkgroup    = meshWorkgroupLimits(taskLimit, "maxTask", "TaskEXT", 7291)
	taskSharedMemory = taskLimit("maxTaskSharedMemorySize", "maxTaskSharedMemorySize-08759",
		"bytes of shared memory", 32768)
	taskPayload          = taskLimit("maxTaskPayloadSize", "maxTaskPayloadSize-08758", "bytes of payload", 16384)
	taskPayloadAndShared = taskLimit("maxTaskPayloadAndSharedMemorySize", "maxTaskPayloadAndSharedMemorySize-08760",
		"bytes of payload and shared memory", 32768)
	meshGroupCount = [3]*vulkan.Limit{
		taskLimit("maxMeshWorkGroupCount[0]", "TaskEXT-07299", "mesh workgroups launched in x", 65535),
		taskLimit("maxMeshWorkGroupCount[1]", "TaskEXT-07300", "mesh workgroups launched in y", 65535),
		taskLimit("maxMeshWorkGroupCount[2]", "TaskEXT-07301", "mesh workgroups launched in z", 65535),
	}
	meshGroupTotal = taskLimit("maxMeshWorkGroupTotalCount", "TaskEXT-07302", "mesh workgroups launched", 1<<22)

	meshWorkgroup    = meshWorkgroupLimits(meshLimit, "maxMesh", "MeshEXT", 7295)
	meshSharedMemory = meshLimit("maxMeshSharedMemorySize", "maxMeshSharedMemorySize-08754",
		"bytes of shared memory", 28672)
	meshPayloadAndShared = meshLimit("maxMeshPayloadAndSharedMemorySize", "maxMeshPayloadAndSharedMemorySize-08755",
		"bytes of payload and shared memory", 28672)
	meshVertices         = meshLimit("maxMeshOutputVertices", "MeshEXT-07115", "output vertices", 256)
	meshPrimitives       = meshLimit("maxMeshOutputPrimitives", "MeshEXT-07116", "output primitives", 256)
	meshOutputs          = meshLimit("maxMeshOutputComponents", "Location-06272", outputEnd, 128)
	meshOutputMemory     = meshLimit("maxMeshOutputMemorySize", "maxMeshOutputMemorySize-08756", "bytes of output", 32768)
	meshPayloadAndOutput = meshLimit("maxMeshPayloadAndOutputMemorySize", "maxMeshPayloadAndOutputMemorySize-08757",
		"bytes of payload and output", 48128)

	meshVerticesNV = limit("MeshShaderPropertiesNV::maxMeshOutputVertices", runtime+"MeshNV-07113",
		"output vertices", 256).Under(meshShaderNV.Key)
	meshPrimitivesNV = limit("MeshShaderPropertiesNV::maxMeshOutputPrimitives", runtime+"MeshNV-07114",
		"output primitives", 256).Under(meshShaderNV.Key)
)

const meshProperties vulkan.Key = "MeshShaderPropertiesEXT::"

func meshLimit(name vulkan.Key, vuid, measures string, floor int64) *vulkan.Limit {
	return limit(meshProperties+name, runtime+vuid, measures, floor).Under(meshShader.Key)
}

func taskLimit(name vulkan.Key, vuid, measures string, floor int64) *vulkan.Limit {
	return limit(meshProperties+name, runtime+vuid, measures, floor).Under(taskShader.Key)
}

type limitDefiner func(name vulkan.Key, vuid, measures string, floor int64) *vulkan.Limit

func meshWorkgroupLimits(define limitDefiner, prefix vulkan.Key, model string, firstVUID int) (w workgroupLimits) {
	const floor = 128
	vuid := func(i int) string { return fmt.Sprintf("%s-%05d", model, firstVUID+i) }
	for axis, name := range []string{"x", "y", "z"} {
		w.size[axis] = define((prefix + "WorkGroupSize").WithIndex(axis), vuid(axis), "workgroup size in "+name, floor)
	}
	w.invocations = define(prefix+"WorkGroupInvocations", vuid(len(w.size)), "invocations in a workgroup", floor)
	return w
}

func checkMeshStage(c *collector) {
	switch e := c.entry; {
	case e.Is(spv.ExecutionModelTaskEXT):
		c.feature(taskShader, c.byEntry())
		c.workgroupSize(taskWorkgroup)
		c.sharedMemory(taskSharedMemory)
		c.memory(taskPayload, e.Payload, "task payload", spv.StorageClassTaskPayloadWorkgroupEXT)
		c.payloadAndShared(taskPayloadAndShared)
	case e.Is(spv.ExecutionModelMeshEXT):
		c.feature(meshShader, c.byEntry())
		c.modeLimit(meshVertices, spv.ExecutionModeOutputVertices)
		c.modeLimit(meshPrimitives, spv.ExecutionModeOutputPrimitivesEXT)
		c.workgroupSize(meshWorkgroup)
		c.sharedMemory(meshSharedMemory)
		c.payloadAndShared(meshPayloadAndShared)
		checkMeshOutputs(c)
	case e.Is(spv.ExecutionModelTaskNV):
		c.feature(taskShaderNV, c.byEntry())
	case e.Is(spv.ExecutionModelMeshNV):
		c.feature(meshShaderNV, c.byEntry())
		c.modeLimit(meshVerticesNV, spv.ExecutionModeOutputVertices)
		c.modeLimit(meshPrimitivesNV, spv.ExecutionModeOutputPrimitivesEXT)
	default:
		return
	}
	for _, m := range c.entry.Modes {
		if m.Mode == spv.ExecutionModeDerivativeGroupQuadsKHR || m.Mode == spv.ExecutionModeDerivativeGroupLinearKHR {
			c.feature(meshDerivatives, c.byMode(m.Mode).because(m.Mode.String()))
		}
	}
}

func (c *collector) payloadAndShared(l *vulkan.Limit) {
	shared, payload := c.entry.Shared, c.entry.Payload
	both := reflect.Memory{
		Least:     maybe.Add(shared.Least, payload.Least),
		Most:      maybe.Add(shared.Most, payload.Most),
		IsDefault: shared.IsDefault || payload.IsDefault,
	}
	c.memory(l, both, sharedMemory, spv.StorageClassWorkgroup, spv.StorageClassTaskPayloadWorkgroupEXT)
}

func checkMeshOutputs(c *collector) {
	all := c.summarize(outputs)
	c.withBuiltIns(meshOutputs, all, all.reachedBuiltIns)

	perVertex, perPrimitive := c.summarize(vertexOutputs), c.summarize(primitiveOutputs)
	e := all.evidence
	e.outputs = [4]int64{
		perVertex.distinct + perVertex.builtInLocations, c.modeValue(spv.ExecutionModeOutputVertices).V,
		perPrimitive.distinct + perPrimitive.builtInLocations, c.modeValue(spv.ExecutionModeOutputPrimitivesEXT).V,
	}
	c.limit(meshOutputMemory, maybe.Number(0), e)
	c.limit(meshPayloadAndOutput, c.entry.Payload.Least, e)

	if rate := c.builtInOutput(spv.BuiltInPrimitiveShadingRateKHR); rate != nil {
		c.feature(meshShadingRate, c.byBuiltIn(rate))
	}
}

// Amount returns the demand's value on a device that allocates mesh outputs in these steps.
func (d Demand) Amount(vertexStep, primitiveStep int64) int64 {
	const most = 1 << 60 // past every limit, and safe to add up
	bytes := func(locations, count, step int64) int64 {
		each := maybe.Of(componentsPerLocation * componentBytes * locations)
		return min(product(each, maybe.RoundUp(maybe.Of(count), step)).V, most)
	}
	return d.Value + bytes(d.Outputs[0], d.Outputs[1], vertexStep) + bytes(d.Outputs[2], d.Outputs[3], primitiveStep)
}

func checkMeshLaunch(c *collector, in *spv.Instruction) {
	launch := in.Typed().(spv.InstEmitMeshTasksEXT)
	total, e := maybe.Number(1), byInstruction(in).causedBy("mesh workgroups launched")
	for axis, id := range []spv.ID{launch.GroupCountX, launch.GroupCountY, launch.GroupCountZ} {
		count := c.Constant(id).Count()
		if !count.Known {
			continue // it is computed at run time
		}
		e = e.defaultIf(c.Constant(id).SpecDependent)
		c.limit(meshGroupCount[axis], count, e)
		total = product(total, count)
	}
	c.limit(meshGroupTotal, total, e)
}

func checkMeshPoints(c *collector, in *spv.Instruction) {
	count := c.Constant(in.Typed().(spv.InstSetMeshOutputsEXT).PrimitiveCount)
	if !c.hasMode(spv.ExecutionModeOutputPoints) || count.Count() == maybe.Number(0) {
		return
	}
	if size := c.builtInOutput(spv.BuiltInPointSize); size == nil || !size.Accessed {
		c.feature(meshPointSize, byInstruction(in).causedBy("point size"))
	}
}
