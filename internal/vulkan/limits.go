package vulkan

import "strings"

// Limit is a device limit that one entry point can exceed.
type Limit struct {
	Key      Key
	VUID     string // empty when the specification has none
	Measures string
	// Advisory marks a limit that a correct application can stay within despite the shader.
	Advisory bool
	// Gate is the feature without which the limit is 0.
	Gate Key
	// AfterBind is the limit that applies in its place to update-after-bind layouts.
	AfterBind *Limit

	floors     [3]int64 // what Vulkan 1.0, 1.1 to 1.3, and 1.4 guarantee
	stageGated bool     // without the gate the whole stage fails, so this limit adds nothing
	variants   []*Limit
}

// Variant returns the rule with this VUID that measures against the same limit, or nil. For "" that is l.
func (l *Limit) Variant(vuid string) *Limit {
	if l == nil || vuid == "" {
		return l
	}
	for _, variant := range l.variants {
		if variant.VUID == vuid {
			return variant
		}
	}
	return nil
}

// IsMinimum reports whether values must stay above the limit, not below.
func (l *Limit) IsMinimum() bool { return isMinimum(l.Key) }

func isMinimum(k Key) bool { return strings.HasPrefix(k.Name(), "min") }

// Exceeds reports whether value is past bound.
func (l *Limit) Exceeds(value, bound int64) bool {
	if l.IsMinimum() {
		return value < bound
	}
	return value > bound
}

// Floor returns what every device of this version guarantees, given the gate.
func (l *Limit) Floor(api Version) int64 {
	switch {
	case api == 0:
		return l.floors[0]
	case api < 4:
		return l.floors[1]
	}
	return l.floors[2]
}

// Limits lists every limit that an audit checks.
var Limits []*Limit

var limitsByKey = map[Key]*Limit{}

// LimitByKey returns the limit with this key, or nil.
func LimitByKey(key Key) *Limit { return limitsByKey[key] }

// limit takes one floor for all versions, or three.
func limit(key Key, vuid, measures string, floors ...int64) *Limit {
	l := &Limit{Key: key, VUID: vuid, Measures: measures, floors: [3]int64{floors[0], floors[0], floors[0]}}
	copy(l.floors[:], floors)
	Limits, limitsByKey[key] = append(Limits, l), l
	return l
}

func (l *Limit) advisory() *Limit { l.Advisory = true; return l }

func (l *Limit) with(gate Key) *Limit { l.Gate = gate; return l }

func (l *Limit) inStage(f *Feature) *Limit { l.Gate, l.stageGated = f.Key, true; return l }

func (l *Limit) afterBind(key, gate Key, floor int64) *Limit {
	l.AfterBind = &Limit{Key: key, Gate: gate, floors: [3]int64{floor, floor, floor}}
	return l
}

// WorkgroupLimits are the limits on one kind of workgroup.
type WorkgroupLimits struct {
	Size        [3]*Limit
	Invocations *Limit
}

func workgroup(prefix Key, stage *Feature, vuids [4]string, floors [4]int64) (w WorkgroupLimits) {
	for axis, name := range []string{"x", "y", "z"} {
		w.Size[axis] = limit((prefix + "WorkGroupSize").WithIndex(axis), vuids[axis], "workgroup size in "+name, floors[axis]).inStage(stage)
	}
	w.Invocations = limit(prefix+"WorkGroupInvocations", vuids[3], "invocations in a workgroup", floors[3]).inStage(stage)
	return w
}

const (
	runtime   = "VUID-RuntimeSpirv-"
	layout    = "VUID-VkPipelineLayoutCreateInfo-"
	stage     = "VUID-VkPipelineShaderStageCreateInfo-"
	location  = runtime + "Location-06272"
	meshEXT   = "MeshShaderPropertiesEXT::"
	meshNV    = "MeshShaderPropertiesNV::"
	feedback  = "TransformFeedbackPropertiesEXT::"
	bindless  = "maxPerStageDescriptorUpdateAfterBind"
	inputEnd  = "input components up to the highest location"
	outputEnd = "output components up to the highest location"
)

// The limits, with the floors of the specification's Required Limits table.
var (
	ComputeWorkgroup = WorkgroupLimits{
		Size: [3]*Limit{
			limit("maxComputeWorkGroupSize[0]", runtime+"x-06429", "workgroup size in x", 128, 128, 256),
			limit("maxComputeWorkGroupSize[1]", runtime+"y-06430", "workgroup size in y", 128, 128, 256),
			limit("maxComputeWorkGroupSize[2]", runtime+"z-06431", "workgroup size in z", 64),
		},
		Invocations: limit("maxComputeWorkGroupInvocations", runtime+"x-06432", "invocations in a workgroup", 128, 128, 256),
	}
	ComputeSharedMemory = limit("maxComputeSharedMemorySize", runtime+"Workgroup-06530", "bytes of shared memory", 16384)
	PushConstantsSize   = limit("maxPushConstantsSize", "VUID-VkPushConstantRange-size-00298", "bytes to the end of the push constants", 128, 128, 256)
	BoundDescriptorSets = limit("maxBoundDescriptorSets", layout+"setLayoutCount-00286", "descriptor sets up to the highest", 4, 4, 7)

	Samplers = limit("maxPerStageDescriptorSamplers", layout+"descriptorType-03016", "samplers", 16).
			afterBind(bindless+"Samplers", "descriptorBindingSampledImageUpdateAfterBind", 500000)
	UniformBuffers = limit("maxPerStageDescriptorUniformBuffers", layout+"descriptorType-03017", "uniform buffers", 12, 12, 15).
			afterBind(bindless+"UniformBuffers", "descriptorBindingUniformBufferUpdateAfterBind", 12)
	StorageBuffers = limit("maxPerStageDescriptorStorageBuffers", layout+"descriptorType-03018", "storage buffers", 4).
			afterBind(bindless+"StorageBuffers", "descriptorBindingStorageBufferUpdateAfterBind", 500000)
	SampledImages = limit("maxPerStageDescriptorSampledImages", layout+"descriptorType-06939", "sampled images and uniform texel buffers", 16).
			afterBind(bindless+"SampledImages", "descriptorBindingSampledImageUpdateAfterBind", 500000)
	StorageImages = limit("maxPerStageDescriptorStorageImages", layout+"descriptorType-03020", "storage images and storage texel buffers", 4).
			afterBind(bindless+"StorageImages", "descriptorBindingStorageImageUpdateAfterBind", 500000)
	InputAttachments = limit("maxPerStageDescriptorInputAttachments", layout+"descriptorType-03021", "input attachments", 4).
				afterBind(bindless+"InputAttachments", "descriptorIndexing", 4)
	AccelerationStructures = limit("AccelerationStructurePropertiesKHR::maxPerStageDescriptorAccelerationStructures", layout+"descriptorType-03571", "acceleration structures", 16).
				afterBind("AccelerationStructurePropertiesKHR::"+bindless+"AccelerationStructures", "AccelerationStructureFeaturesKHR::descriptorBindingAccelerationStructureUpdateAfterBind", 500000)
	StageResources = limit("maxPerStageResources", "VUID-VkGraphicsPipelineCreateInfo-layout-01688", "buffers, images and attachments", 44, 44, 200).
			afterBind("maxPerStageUpdateAfterBindResources", "descriptorBindingSampledImageUpdateAfterBind", 500000)
	UniformBufferRange = limit("maxUniformBufferRange", "VUID-VkWriteDescriptorSet-descriptorType-00332", "bytes in a uniform buffer", 16384, 16384, 65536).advisory()

	VertexAttributes      = limit("maxVertexInputAttributes", location, "vertex attributes up to the highest location", 16)
	VertexOutputs         = limit("maxVertexOutputComponents", location, outputEnd, 64)
	FragmentInputs        = limit("maxFragmentInputComponents", location, inputEnd, 64)
	FragmentOutputs       = limit("maxFragmentOutputAttachments", location, "outputs up to the highest location", 4)
	ColorAttachments      = limit("maxColorAttachments", "VUID-VkPipelineRenderingCreateInfo-colorAttachmentCount-09533", "outputs up to the highest location", 4, 4, 8).advisory()
	DualSourceAttachments = limit("maxFragmentDualSrcAttachments", "VUID-vkCmdDraw-maxFragmentDualSrcAttachments-09239", "outputs beside dual-source blending", 1).with("dualSrcBlend").advisory()
	CombinedOutputs       = limit("maxFragmentCombinedOutputResources", runtime+"Location-06428", "storage bindings and colour outputs", 4, 4, 16)
	ClipDistances         = limit("maxClipDistances", stage+"maxClipDistances-00708", "clip distances", 8).with("shaderClipDistance")
	CullDistances         = limit("maxCullDistances", stage+"maxCullDistances-00709", "cull distances", 8).with("shaderCullDistance")
	ClipAndCullDistances  = limit("maxCombinedClipAndCullDistances", stage+"maxCombinedClipAndCullDistances-00710", "clip and cull distances", 8).with("shaderCullDistance")
	SampleMaskWords       = limit("maxSampleMaskWords", stage+"maxSampleMaskWords-00711", "sample mask words", 1)

	PatchSize           = limit("maxTessellationPatchSize", stage+"stage-00713", "vertices in a patch", 32).inStage(TessellationShader)
	ControlInputs       = limit("maxTessellationControlPerVertexInputComponents", location, inputEnd, 64).inStage(TessellationShader)
	ControlOutputs      = limit("maxTessellationControlPerVertexOutputComponents", location, outputEnd, 64).inStage(TessellationShader)
	ControlPatchOutputs = limit("maxTessellationControlPerPatchOutputComponents", location, "per-patch "+outputEnd, 120).inStage(TessellationShader)
	ControlTotalOutputs = limit("maxTessellationControlTotalOutputComponents", "", "output components of a whole patch", 2048).inStage(TessellationShader).advisory()
	EvaluationInputs    = limit("maxTessellationEvaluationInputComponents", location, inputEnd, 64).inStage(TessellationShader)
	EvaluationOutputs   = limit("maxTessellationEvaluationOutputComponents", location, outputEnd, 64).inStage(TessellationShader)

	GeometryInputs       = limit("maxGeometryInputComponents", location, inputEnd, 64).inStage(GeometryShader)
	GeometryOutputs      = limit("maxGeometryOutputComponents", location, outputEnd, 64).inStage(GeometryShader)
	GeometryVertices     = limit("maxGeometryOutputVertices", stage+"stage-00714", "output vertices", 256).inStage(GeometryShader)
	GeometryInvocations  = limit("maxGeometryShaderInvocations", stage+"stage-00715", "invocations", 32).inStage(GeometryShader)
	GeometryTotalOutputs = limit("maxGeometryTotalOutputComponents", "", "output components of all vertices", 1024).inStage(GeometryShader).advisory()

	MinTexelOffset  = limit("minTexelOffset", runtime+"OpImageSample-06435", "lowest texel offset", -8)
	MaxTexelOffset  = limit("maxTexelOffset", runtime+"OpImageSample-06436", "highest texel offset", 7)
	MinGatherOffset = limit("minTexelGatherOffset", runtime+"OpImage-06376", "lowest gather offset", -8).with("shaderImageGatherExtended")
	MaxGatherOffset = limit("maxTexelGatherOffset", runtime+"OpImage-06377", "highest gather offset", 7).with("shaderImageGatherExtended")

	TaskWorkgroup = workgroup(meshEXT+"maxTask", TaskShader,
		[4]string{runtime + "TaskEXT-07291", runtime + "TaskEXT-07292", runtime + "TaskEXT-07293", runtime + "TaskEXT-07294"}, [4]int64{128, 128, 128, 128})
	MeshWorkgroup = workgroup(meshEXT+"maxMesh", MeshShader,
		[4]string{runtime + "MeshEXT-07295", runtime + "MeshEXT-07296", runtime + "MeshEXT-07297", runtime + "MeshEXT-07298"}, [4]int64{128, 128, 128, 128})
	TaskSharedMemory     = limit(meshEXT+"maxTaskSharedMemorySize", runtime+"maxTaskSharedMemorySize-08759", "bytes of shared memory", 32768).inStage(TaskShader)
	TaskPayload          = limit(meshEXT+"maxTaskPayloadSize", runtime+"maxTaskPayloadSize-08758", "bytes of payload", 16384).inStage(TaskShader)
	TaskPayloadAndShared = limit(meshEXT+"maxTaskPayloadAndSharedMemorySize", runtime+"maxTaskPayloadAndSharedMemorySize-08760", "bytes of payload and shared memory", 32768).inStage(TaskShader)
	MeshGroupCount       = [3]*Limit{
		limit(meshEXT+"maxMeshWorkGroupCount[0]", runtime+"TaskEXT-07299", "mesh workgroups launched in x", 65535).inStage(TaskShader),
		limit(meshEXT+"maxMeshWorkGroupCount[1]", runtime+"TaskEXT-07300", "mesh workgroups launched in y", 65535).inStage(TaskShader),
		limit(meshEXT+"maxMeshWorkGroupCount[2]", runtime+"TaskEXT-07301", "mesh workgroups launched in z", 65535).inStage(TaskShader),
	}
	MeshGroupTotal       = limit(meshEXT+"maxMeshWorkGroupTotalCount", runtime+"TaskEXT-07302", "mesh workgroups launched", 1<<22).inStage(TaskShader)
	MeshSharedMemory     = limit(meshEXT+"maxMeshSharedMemorySize", runtime+"maxMeshSharedMemorySize-08754", "bytes of shared memory", 28672).inStage(MeshShader)
	MeshPayloadAndShared = limit(meshEXT+"maxMeshPayloadAndSharedMemorySize", runtime+"maxMeshPayloadAndSharedMemorySize-08755", "bytes of payload and shared memory", 28672).inStage(MeshShader)
	MeshVertices         = limit(meshEXT+"maxMeshOutputVertices", runtime+"MeshEXT-07115", "output vertices", 256).inStage(MeshShader)
	MeshPrimitives       = limit(meshEXT+"maxMeshOutputPrimitives", runtime+"MeshEXT-07116", "output primitives", 256).inStage(MeshShader)
	MeshOutputs          = limit(meshEXT+"maxMeshOutputComponents", location, outputEnd, 128).inStage(MeshShader)
	MeshOutputMemory     = limit(meshEXT+"maxMeshOutputMemorySize", runtime+"maxMeshOutputMemorySize-08756", "bytes of output", 32768).inStage(MeshShader)
	MeshPayloadAndOutput = limit(meshEXT+"maxMeshPayloadAndOutputMemorySize", runtime+"maxMeshPayloadAndOutputMemorySize-08757", "bytes of payload and output", 48128).inStage(MeshShader)
	MeshVerticesNV       = limit(meshNV+"maxMeshOutputVertices", runtime+"MeshNV-07113", "output vertices", 256).inStage(MeshShaderNV)
	MeshPrimitivesNV     = limit(meshNV+"maxMeshOutputPrimitives", runtime+"MeshNV-07114", "output primitives", 256).inStage(MeshShaderNV)

	FeedbackStreams = limit(feedback+"maxTransformFeedbackStreams", runtime+"Stream-06312", "vertex streams up to the highest", 1)
	FeedbackStride  = limit(feedback+"maxTransformFeedbackBufferDataStride", runtime+"XfbStride-06313", "bytes of transform feedback stride", 512)
	FeedbackSize    = limit(feedback+"maxTransformFeedbackBufferDataSize", runtime+"Offset-06308", "bytes captured for a vertex", 512)
)

// Mesh outputs are allocated in multiples of these, which are at most [CoarsestGranularity].
const (
	VertexGranularity    Key = meshEXT + "meshOutputPerVertexGranularity"
	PrimitiveGranularity Key = meshEXT + "meshOutputPerPrimitiveGranularity"
	CoarsestGranularity      = 32
)
