package vulkan

import (
	"fmt"
	"strings"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Feature is a feature or property that a shader can need without a capability revealing it.
type Feature struct {
	Key    Key
	VUID   string
	When   string
	AlsoBy []Key // facts that serve as well

	variants []*Feature
}

// Variant returns the rule with this VUID that asks for the same fact, or nil. For "" that is f.
func (f *Feature) Variant(vuid string) *Feature {
	if f == nil || vuid == "" {
		return f
	}
	for _, variant := range f.variants {
		if variant.VUID == vuid {
			return variant
		}
	}
	return nil
}

// Features lists every feature that an audit checks.
var Features []*Feature

var featuresByKey = map[Key]*Feature{}

// FeatureByKey returns the feature with this key, or nil.
func FeatureByKey(key Key) *Feature { return featuresByKey[key] }

func feature(key Key, vuid, when string, alsoBy ...Key) *Feature {
	f := &Feature{Key: key, VUID: vuid, When: when, AlsoBy: alsoBy}
	Features, featuresByKey[key] = append(Features, f), f
	return f
}

const (
	validModule = "VUID-VkShaderModuleCreateInfo-pCode-08737"
	portability = "PortabilitySubsetFeaturesKHR::"
	// Without this extension, a device has everything that its struct can deny.
	portabilityExtension Key = "VK_KHR_portability_subset"
)

// IsPortability reports whether only devices of the portability subset can lack the feature.
func (f *Feature) IsPortability() bool { return strings.HasPrefix(string(f.Key), portability) }

// The features with one name each.
var (
	FragmentStores     = feature("fragmentStoresAndAtomics", runtime+"NonWritable-06340", "a fragment shader has a storage buffer or image that is not NonWritable")
	VertexStores       = feature("vertexPipelineStoresAndAtomics", runtime+"NonWritable-06341", "a vertex, tessellation or geometry shader has a storage buffer or image that is not NonWritable")
	GeometryShader     = feature("geometryShader", stage+"stage-00704", "an entry point is a geometry shader")
	TessellationShader = feature("tessellationShader", stage+"stage-00705", "an entry point is a tessellation shader")
	MeshShader         = feature("MeshShaderFeaturesEXT::meshShader", stage+"stage-02091", "an entry point is a mesh shader")
	TaskShader         = feature("MeshShaderFeaturesEXT::taskShader", stage+"stage-02092", "an entry point is a task shader")
	MeshShaderNV       = feature("MeshShaderFeaturesNV::meshShader", stage+"stage-02091", "an entry point is an NV mesh shader")
	TaskShaderNV       = feature("MeshShaderFeaturesNV::taskShader", stage+"stage-02092", "an entry point is an NV task shader")

	QuadInAllStages       = feature("subgroupQuadOperationsInAllStages", runtime+"None-06342", "a quad operation is outside fragment and compute shaders")
	SubgroupExtendedTypes = feature("shaderSubgroupExtendedTypes", runtime+"None-06275", "a group operation is on 8, 16 or 64-bit integers or 16-bit floats")
	RotateClustered       = feature("shaderSubgroupRotateClustered", runtime+"shaderSubgroupRotateClustered-09566", "a subgroup rotation has a cluster size")
	LocalSizeID           = feature("maintenance4", runtime+"LocalSizeId-06434", "the workgroup size is given by LocalSizeId")
	ZeroInitialize        = feature("shaderZeroInitializeWorkgroupMemory", runtime+"shaderZeroInitializeWorkgroupMemory-06372", "a Workgroup variable has an initializer")

	ScalarLayout          = feature("scalarBlockLayout", validModule, "a block meets only scalar alignment")
	RelaxedLayout         = feature("VK_KHR_relaxed_block_layout", validModule, "a vector in a block is aligned only to its component", Version(1).Key(), ScalarLayout.Key)
	StandardLayout        = feature("uniformBufferStandardLayout", validModule, "a uniform buffer meets std430 but not 16-byte alignment", ScalarLayout.Key)
	WorkgroupScalarLayout = feature("WorkgroupMemoryExplicitLayoutFeaturesKHR::workgroupMemoryExplicitLayoutScalarBlockLayout", validModule, "a Workgroup block meets only scalar alignment")
	UnsizedUniformArray   = feature("ShaderUniformBufferUnsizedArrayFeaturesEXT::shaderUniformBufferUnsizedArray", runtime+"shaderUniformBufferUnsizedArray-11806", "a uniform buffer ends in a runtime array")

	StorageBuffer8  = feature("storageBuffer8BitAccess", runtime+"storageBuffer8BitAccess-06328", "a storage buffer holds 8-bit values")
	UniformBuffer8  = feature("uniformAndStorageBuffer8BitAccess", runtime+"uniformAndStorageBuffer8BitAccess-06329", "a uniform buffer holds 8-bit values")
	PushConstant8   = feature("storagePushConstant8", runtime+"storagePushConstant8-06330", "push constants hold 8-bit values")
	StorageBuffer16 = feature("storageBuffer16BitAccess", runtime+"storageBuffer16BitAccess-11161", "a storage buffer holds 16-bit values")
	UniformBuffer16 = feature("uniformAndStorageBuffer16BitAccess", runtime+"uniformAndStorageBuffer16BitAccess-06332", "a uniform buffer holds 16-bit values")
	PushConstant16  = feature("storagePushConstant16", runtime+"storagePushConstant16-06333", "push constants hold 16-bit values")
	InputOutput16   = feature("storageInputOutput16", runtime+"storageInputOutput16-11162", "an input or output holds 16-bit values")

	DeviceScope    = feature("vulkanMemoryModelDeviceScope", runtime+"vulkanMemoryModel-06265", "Device scope is used under the Vulkan memory model")
	MemoryModel    = feature("vulkanMemoryModel", runtime+"vulkanMemoryModel-06266", "QueueFamily scope is used")
	SubgroupClock  = feature("ShaderClockFeaturesKHR::shaderSubgroupClock", runtime+"shaderSubgroupClock-06267", "the clock is read at Subgroup scope")
	DeviceClock    = feature("ShaderClockFeaturesKHR::shaderDeviceClock", runtime+"shaderDeviceClock-06268", "the clock is read at Device scope")
	DynamicOffsets = feature("Maintenance8FeaturesKHR::maintenance8", runtime+"Offset-10213", "the Offset image operand is used outside a gather")
	AnyWidthBits   = feature("Maintenance9FeaturesKHR::maintenance9", runtime+"None-10824", "a bit-field, count or reverse operation is on a base that is not 32-bit")
	LocalRead      = feature("dynamicRenderingLocalRead", runtime+"None-09558", "an input attachment has no InputAttachmentIndex")

	InterpolationFunctions = feature(portability+"shaderSampleRateInterpolationFunctions", runtime+"shaderSampleRateInterpolationFunctions-06325", "the InterpolationFunction capability is declared")
	Isolines               = feature(portability+"tessellationIsolines", runtime+"tessellationShader-06326", "tessellation makes isolines")
	PointMode              = feature(portability+"tessellationPointMode", runtime+"tessellationShader-06327", "tessellation is in point mode")
)

// SubgroupStages gives, for each stage, the property that allows group operations in it.
var SubgroupStages = subgroupStages()

func subgroupStages() map[spv.ExecutionModel]*Feature {
	stages := map[spv.ExecutionModel]*Feature{}
	add := func(bit string, models ...spv.ExecutionModel) {
		f := feature(Key("subgroupSupportedStages=VK_SHADER_STAGE_"+bit), runtime+"None-06343", "a subgroup operation is used in that stage")
		for _, model := range models {
			stages[model] = f
		}
	}
	add("VERTEX_BIT", spv.ExecutionModelVertex)
	add("TESSELLATION_CONTROL_BIT", spv.ExecutionModelTessellationControl)
	add("TESSELLATION_EVALUATION_BIT", spv.ExecutionModelTessellationEvaluation)
	add("GEOMETRY_BIT", spv.ExecutionModelGeometry)
	add("FRAGMENT_BIT", spv.ExecutionModelFragment)
	add("COMPUTE_BIT", spv.ExecutionModelGLCompute)
	add("TASK_BIT_EXT", spv.ExecutionModelTaskEXT, spv.ExecutionModelTaskNV)
	add("MESH_BIT_EXT", spv.ExecutionModelMeshEXT, spv.ExecutionModelMeshNV)
	add("RAYGEN_BIT_KHR", spv.ExecutionModelRayGenerationKHR)
	add("INTERSECTION_BIT_KHR", spv.ExecutionModelIntersectionKHR)
	add("ANY_HIT_BIT_KHR", spv.ExecutionModelAnyHitKHR)
	add("CLOSEST_HIT_BIT_KHR", spv.ExecutionModelClosestHitKHR)
	add("MISS_BIT_KHR", spv.ExecutionModelMissKHR)
	add("CALLABLE_BIT_KHR", spv.ExecutionModelCallableKHR)
	return stages
}

// FloatControl is an execution mode at one float width.
type FloatControl struct {
	Mode  spv.ExecutionMode
	Width uint32
}

// FloatControls gives the property that allows each float control.
var FloatControls = floatControls()

func floatControls() map[FloatControl]*Feature {
	controls := map[FloatControl]*Feature{}
	for _, mode := range []spv.ExecutionMode{ // in the order of their VUIDs
		spv.ExecutionModeSignedZeroInfNanPreserve, spv.ExecutionModeDenormPreserve, spv.ExecutionModeDenormFlushToZero,
		spv.ExecutionModeRoundingModeRTE, spv.ExecutionModeRoundingModeRTZ,
	} {
		for _, width := range []uint32{16, 32, 64} {
			name := fmt.Sprintf("shader%vFloat%d", mode, width)
			controls[FloatControl{mode, width}] = feature(Key(name), fmt.Sprintf("%s%s-%05d", runtime, name, 6293+len(controls)), "that float control is asked for at that width")
		}
	}
	return controls
}

// Independence is how freely a float control may differ between widths.
type Independence struct{ Of32Bit, OfAll *Feature }

// The two kinds of float control that a device may tie across widths.
var (
	DenormIndependence   = independence("denormBehaviorIndependence", "06289", "06290")
	RoundingIndependence = independence("roundingModeIndependence", "06291", "06292")
)

func independence(name, vuidOfAll, vuidOf32Bit string) Independence {
	value := Key(name + "=VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_")
	return Independence{
		feature(value+"32_BIT_ONLY", runtime+name+"-"+vuidOf32Bit, "the 32-bit mode differs from another width's", value+"ALL"),
		feature(value+"ALL", runtime+name+"-"+vuidOfAll, "the 16 and 64-bit modes differ"),
	}
}

// Atomics gives the features for 64-bit integer and float atomics by name, such as
// shaderSharedFloat32AtomicAdd.
var Atomics = atomics()

func atomics() map[string]*Feature {
	byName := map[string]*Feature{}
	for _, memory := range []struct{ name, intVUID, floatVUID string }{{"Buffer", "06278", "06284"}, {"Shared", "06279", "06285"}, {"Image", "06288", "06286"}} {
		for _, s := range deviceStructs {
			if !strings.Contains(s.name, "Atomic") {
				continue
			}
			for _, member := range s.members {
				vuid := memory.floatVUID
				if strings.Contains(member, "Int64") {
					vuid = memory.intVUID
				}
				if strings.HasPrefix(member, "shader"+memory.name) {
					byName[member] = feature(memberKey(s.name, member), runtime+"None-"+vuid, "an atomic has that memory, type and operation")
				}
			}
		}
	}
	return byName
}
