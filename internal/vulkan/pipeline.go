package vulkan

import "cmp"

// PipelineLimits and PipelineFeatures list what only a pipeline's own state can ask of a device.
var (
	PipelineLimits   []*Limit
	PipelineFeatures []*Feature
)

// pipelineLimit takes the floor before Vulkan 1.4, and then that of 1.4 if it is higher.
func pipelineLimit(key Key, vuid, measures string, floors ...int64) *Limit {
	l := NewLimit(key, vuid, measures, floors...)
	PipelineLimits = append(PipelineLimits, l)
	return l
}

func pipelineFeature(key Key, vuid, when string, alsoBy ...Key) *Feature {
	f := NewFeature(key, vuid, when, alsoBy...)
	PipelineFeatures = append(PipelineFeatures, f)
	return f
}

const (
	graphicsPipeline = "VUID-VkGraphicsPipelineCreateInfo-"
	rayTracingKHR    = "RayTracingPipelinePropertiesKHR::"
	bindlessFloor    = 500_000
)

// The features that make a pipeline legal whose stages and state do not quite agree.
var (
	AbsentAttributes = pipelineFeature("VertexAttributeRobustnessFeaturesEXT::vertexAttributeRobustness",
		graphicsPipeline+"Input-07904", "a vertex input has no attribute", "Maintenance9FeaturesKHR::maintenance9")
	DefaultPointSize = pipelineFeature("maintenance5",
		graphicsPipeline+"topology-08773", "points are drawn, and PointSize is not written")
	RequiredSubgroupSize = pipelineFeature("subgroupSizeControl",
		StageVUID+"pNext-02755", "a stage requires a subgroup size")
	VaryingSubgroupSize = pipelineFeature(RequiredSubgroupSize.Key,
		StageVUID+"flags-02784", "a stage allows a varying subgroup size")
	FullSubgroups = pipelineFeature("computeFullSubgroups", StageVUID+"flags-02785", "a stage requires full subgroups")
	AnyTopology   = pipelineFeature("ExtendedDynamicState3PropertiesEXT::dynamicPrimitiveTopologyUnrestricted",
		graphicsPipeline+"pStages-08888", "the topology is dynamic, and its recorded class does not suit the stages")
	IndependentInterpolation = pipelineFeature(
		"GraphicsPipelineLibraryPropertiesEXT::graphicsPipelineLibraryIndependentInterpolationDecoration",
		graphicsPipeline+"None-04889", "two libraries interpolate a varying differently (warning)")
	AccessBeyondStride = pipelineFeature(Portability+"vertexAttributeAccessBeyondStride",
		"VUID-VkVertexInputAttributeDescription-vertexAttributeAccessBeyondStride-04457", "an attribute ends past its stride")

	TessellatedPointSize = latePointSize("TessellationEvaluation-07723")
	GeometryPointSize    = latePointSize("shaderTessellationAndGeometryPointSize-08776")
)

func latePointSize(rule string) *Feature {
	f := pipelineFeature(DefaultPointSize.Key, graphicsPipeline+rule,
		"tessellation or geometry makes points with no PointSize, on a device that takes one there (warning)")
	f.OnlyWith = "shaderTessellationAndGeometryPointSize"
	return f
}

// The features of dynamic rendering to several views.
var (
	Multiview             = pipelineFeature("multiview", graphicsPipeline+"multiview-06577", "there is a view mask")
	MultiviewTessellation = pipelineFeature("multiviewTessellationShader", graphicsPipeline+"renderPass-06057",
		"tessellation has a view mask")
	MultiviewGeometry = pipelineFeature("multiviewGeometryShader", graphicsPipeline+"renderPass-06058",
		"a geometry shader has a view mask")
	MultiviewMesh = pipelineFeature("MeshShaderFeaturesEXT::multiviewMeshShader", graphicsPipeline+"renderPass-07720",
		"a mesh shader has a view mask")
)

// DescriptorLimit names the limits on the descriptors of one class in a pipeline layout.
type DescriptorLimit struct {
	Plain     Key // leaves out update-after-bind sets
	AfterBind Key // counts every set, and is never below Plain
}

// descriptorClass is what the limits on one class of descriptors have in common.
type descriptorClass struct {
	prefix, name, measures string
	// gate is the feature without which the update-after-bind limits do not apply.
	gate Key
}

func (c descriptorClass) afterBind(scope, vuid string, floor int64) *Limit {
	l := pipelineLimit(Key(c.prefix+scope+"UpdateAfterBind"+c.name), LayoutVUID+vuid, c.measures, floor)
	return l.Under(c.gate)
}

// perStage adds the update-after-bind twin of a limit that is defined elsewhere.
func (c descriptorClass) perStage(vuid string, floor int64) DescriptorLimit {
	const scope = "maxPerStageDescriptor"
	return DescriptorLimit{Key(c.prefix + scope + c.name), c.afterBind(scope, vuid, floor).Key}
}

func (c descriptorClass) perLayout(vuid, afterBindVUID string, afterBindFloor int64, floors ...int64) DescriptorLimit {
	const scope = "maxDescriptorSet"
	plain := pipelineLimit(Key(c.prefix+scope+c.name), LayoutVUID+vuid, c.measures, floors...)
	plain.AfterBind = c.afterBind(scope, afterBindVUID, afterBindFloor)
	return DescriptorLimit{plain.Key, plain.AfterBind.Key}
}

// forEachStage defines limits whose floor is perStage for each stage that the device has. Vulkan 1.4
// may promise more.
func (c descriptorClass) forEachStage(vuid, afterBindVUID string, afterBindFloor, perStage, from14 int64) DescriptorLimit {
	const leastStages = 3 // vertex, fragment and compute
	least := leastStages * perStage
	limits := c.perLayout(vuid, afterBindVUID, cmp.Or(afterBindFloor, least), least, max(least, from14))
	grow := func(l *Limit) {
		l.FloorBy(func(d Device) int64 {
			stages := int64(leastStages)
			if d.Has("tessellationShader") {
				stages += 2
			}
			if d.Has("geometryShader") {
				stages++
			}
			return max(stages*perStage, l.Floor(d.API))
		})
	}
	grow(LimitByKey(limits.Plain))
	grow(LimitByKey(limits.AfterBind))
	return limits
}

// dynamicTotal defines limits that only a device with maintenance7 has. On any other they are 0,
// or with exempt they do not apply.
func dynamicTotal(name, measures, vuid, afterBindVUID string, floor int64, exempt bool) DescriptorLimit {
	define := func(infix, vuid string) Key {
		l := pipelineLimit(Key("Maintenance7PropertiesKHR::maxDescriptorSet"+infix+name), LayoutVUID+vuid, measures, floor)
		l.With("Maintenance7FeaturesKHR::maintenance7").stageGated = exempt
		return l.Key
	}
	return DescriptorLimit{define("Total", vuid), define("UpdateAfterBindTotal", afterBindVUID)}
}

func class(name, measures, updatable string) descriptorClass {
	return descriptorClass{"", name, measures, Key("descriptorBinding" + updatable + "UpdateAfterBind")}
}

var (
	samplerClass        = class("Samplers", "samplers", "SampledImage")
	uniformClass        = class("UniformBuffers", "uniform buffers", "UniformBuffer")
	dynamicUniformClass = class("UniformBuffersDynamic", "dynamic uniform buffers", "UniformBuffer")
	storageClass        = class("StorageBuffers", "storage buffers", "StorageBuffer")
	dynamicStorageClass = class("StorageBuffersDynamic", "dynamic storage buffers", "StorageBuffer")
	sampledImageClass   = class("SampledImages", "sampled images and uniform texel buffers", "SampledImage")
	storageImageClass   = class("StorageImages", "storage images and storage texel buffers", "StorageImage")
	inlineClass         = class("InlineUniformBlocks", "inline uniform blocks", "InlineUniformBlock")
	attachmentClass     = descriptorClass{"", "InputAttachments", "input attachments", "descriptorIndexing"}
	accelerationClass   = descriptorClass{
		"AccelerationStructurePropertiesKHR::", "AccelerationStructures", "acceleration structures",
		"AccelerationStructureFeaturesKHR::descriptorBindingAccelerationStructureUpdateAfterBind",
	}
	tensorClass = descriptorClass{
		"TensorPropertiesARM::", "StorageTensors", "tensors", "TensorFeaturesARM::descriptorBindingStorageTensorUpdateAfterBind",
	}
)

// The limits on what a layout gives one stage.
var (
	StageSamplers               = samplerClass.perStage("descriptorType-03022", bindlessFloor)
	StageUniformBuffers         = uniformClass.perStage("descriptorType-03023", 12)
	StageStorageBuffers         = storageClass.perStage("descriptorType-03024", bindlessFloor)
	StageSampledImages          = sampledImageClass.perStage("descriptorType-03025", bindlessFloor)
	StageStorageImages          = storageImageClass.perStage("descriptorType-03026", bindlessFloor)
	StageInputAttachments       = attachmentClass.perStage("descriptorType-03027", 4)
	StageAccelerationStructures = accelerationClass.perStage("descriptorType-03572", bindlessFloor)
	StageInlineBlocks           = inlineClass.perStage("descriptorType-02215", 4)
	// The plain limit's name is irregular.
	StageTensors = DescriptorLimit{
		"TensorPropertiesARM::maxPerStageDescriptorSetStorageTensors",
		tensorClass.perStage("descriptorType-09879", bindlessFloor).AfterBind,
	}

	_ = pipelineLimit(StageInlineBlocks.Plain, LayoutVUID+"descriptorType-02214", inlineClass.measures, 4)
)

// The limits on a whole layout.
var (
	LayoutSamplers               = samplerClass.forEachStage("descriptorType-03028", "pSetLayouts-03036", bindlessFloor, 16, 0)
	LayoutUniformBuffers         = uniformClass.forEachStage("descriptorType-03029", "pSetLayouts-03037", 0, 12, 90)
	LayoutDynamicUniformBuffers  = dynamicUniformClass.perLayout("descriptorType-03030", "pSetLayouts-03038", 8, 8)
	LayoutStorageBuffers         = storageClass.forEachStage("descriptorType-03031", "pSetLayouts-03039", bindlessFloor, 4, 96)
	LayoutDynamicStorageBuffers  = dynamicStorageClass.perLayout("descriptorType-03032", "pSetLayouts-03040", 4, 4)
	LayoutSampledImages          = sampledImageClass.forEachStage("descriptorType-03033", "pSetLayouts-03041", bindlessFloor, 16, 0)
	LayoutStorageImages          = storageImageClass.forEachStage("descriptorType-03034", "pSetLayouts-03042", bindlessFloor, 4, 144)
	LayoutInputAttachments       = attachmentClass.perLayout("descriptorType-03035", "pSetLayouts-03043", 4, 4)
	LayoutInlineBlocks           = inlineClass.perLayout("descriptorType-02216", "descriptorType-02217", 4, 4)
	LayoutAccelerationStructures = accelerationClass.perLayout("descriptorType-03573", "descriptorType-03574", bindlessFloor, 16)
	LayoutTensors                = tensorClass.perLayout("pSetLayouts-09699", "pSetLayouts-09878", bindlessFloor, 16)

	TotalDynamicUniformBuffers = dynamicTotal("UniformBuffersDynamic", "dynamic uniform buffers",
		"maintenance7-10003", "maintenance7-10007", 8, false)
	TotalDynamicStorageBuffers = dynamicTotal("StorageBuffersDynamic", "dynamic storage buffers",
		"maintenance7-10004", "maintenance7-10008", 4, false)
	TotalDynamicBuffers = dynamicTotal("BuffersDynamic", "dynamic buffers", "None-10005", "pSetLayouts-10006", 12, true)

	PushDescriptors = pipelineLimit("maxPushDescriptors", "VUID-VkDescriptorSetLayoutCreateInfo-flags-00281",
		"descriptors in a set of push descriptors", 32)
	InlineBlockSize = pipelineLimit("maxInlineUniformBlockSize", "VUID-VkDescriptorSetLayoutBinding-descriptorType-08004",
		"bytes in an inline uniform block", 256)
	InlineTotalSize = pipelineLimit("maxInlineUniformTotalSize", LayoutVUID+"descriptorType-06531",
		"bytes in all inline uniform blocks", 256).Under(Version(3).Key())
)

// The limits on the rest of a pipeline's state.
var (
	AttributeOffset = pipelineLimit("maxVertexInputAttributeOffset",
		"VUID-VkVertexInputAttributeDescription-offset-00622", "offset of a vertex attribute", 2047)
	VertexBindings = pipelineLimit("maxVertexInputBindings",
		"VUID-VkVertexInputBindingDescription-binding-00618", "vertex bindings up to the highest", 16).FloorBy(vertexBindingsFloor)
	VertexStride = pipelineLimit("maxVertexInputBindingStride",
		"VUID-VkVertexInputBindingDescription-stride-00619", "stride of a vertex binding", 2048)
	// Vulkan promises no alignment. That of Metal stands in where a target states none.
	StrideAlignment = strideLimit().As(MultipleOf)
	LeastStride     = strideLimit()
	Views           = pipelineLimit("maxMultiviewViewCount", graphicsPipeline+"renderPass-06578",
		"views up to the highest", 6).Under(Multiview.Key)
	MeshViews = pipelineLimit("MeshShaderPropertiesEXT::maxMeshMultiviewViewCount", graphicsPipeline+"renderPass-12326",
		"views of a mesh shader, up to the highest", 1).Under(MultiviewMesh.Key)
	Viewports = pipelineLimit("maxViewports", "VUID-VkPipelineViewportStateCreateInfo-viewportCount-01218",
		"viewports", 16).Under(SeveralViewports.Key)
	RayRecursionDepth = pipelineLimit(rayTracingKHR+"maxRayRecursionDepth",
		"VUID-VkRayTracingPipelineCreateInfoKHR-maxPipelineRayRecursionDepth-03589", "levels of ray recursion", 1)
	RayHitAttributeSize = pipelineLimit(rayTracingKHR+"maxRayHitAttributeSize",
		"VUID-VkRayTracingPipelineInterfaceCreateInfoKHR-maxPipelineRayHitAttributeSize-03605",
		"bytes of hit attributes", 32)

	// Vulkan promises no size but that it is from 1 to 128, so a target has to state these.
	LeastSubgroupSize = pipelineLimit("minSubgroupSize",
		"VUID-VkPipelineShaderStageRequiredSubgroupSizeCreateInfo-requiredSubgroupSize-02761",
		"required subgroup size", 128).Under(RequiredSubgroupSize.Key)
	GreatestSubgroupSize = pipelineLimit("maxSubgroupSize",
		"VUID-VkPipelineShaderStageRequiredSubgroupSizeCreateInfo-requiredSubgroupSize-02762",
		"required subgroup size", 1).Under(RequiredSubgroupSize.Key)
	WorkgroupSubgroups = pipelineLimit("maxComputeWorkgroupSubgroups", StageVUID+"pNext-02756",
		"subgroups of the required size in a workgroup", 1).Under(RequiredSubgroupSize.Key)
)

func isPortabilitySubset(d Device) bool { return d.Has(portabilityExtension) }

func vertexBindingsFloor(d Device) int64 {
	if isPortabilitySubset(d) {
		return 8
	}
	return 16
}

func strideLimit() *Limit {
	l := pipelineLimit("PortabilitySubsetPropertiesKHR::minVertexInputBindingStrideAlignment",
		"VUID-VkVertexInputBindingDescription-stride-04456", "stride of a vertex binding, on the portability subset", 4)
	return l.AsStated().Only(isPortabilitySubset)
}

// The limits on InterpolateAtOffset, along x and y. They grow with the size of a fragment, which a pipeline sets.
var (
	LowestInterpolationOffset  = offsetLimits("minInterpolationOffset", "lowest", -0.5, "06344", "06346")
	HighestInterpolationOffset = offsetLimits("maxInterpolationOffset", "highest", 0.4375, "06345", "06347")
)

func offsetLimits(key Key, end string, floor float64, vuids ...string) (limits []*Limit) {
	for _, vuid := range vuids {
		l := pipelineLimit(key, RuntimeVUID+"Offset-"+vuid, end+" interpolation offset", Millionths(floor))
		limits = append(limits, l.Fractional().Warning().Under("sampleRateShading"))
	}
	return limits
}
