package verdict_test

import (
	"fmt"
	"regexp"
	"strings"

	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// The cases for needs that are read from the code, and for the rules of extensions.

const (
	varying  = "%i = OpUndef %u32\n"
	untyped  = "OpCapability UntypedPointersKHR\n"
	tile     = "OpCapability TileShadingQCOM\n"
	heap     = "OpCapability DescriptorHeapEXT\n"
	tensor   = "OpCapability TensorsARM; %T = OpTypeTensorARM %u8 %u32(1); %t = OpUndef %T\n"
	training = "OpCapability CooperativeVectorNV; OpCapability CooperativeVectorTrainingNV\n"

	ballot       = "%_ = OpGroupNonUniformBroadcast %u32 %u32(3) %u32(0) "
	reduceSum    = training + "%V = OpTypeVectorIdEXT %? %u32(8); %v = OpUndef %V; OpCooperativeVectorReduceSumAccumulateNV %v %v %v"
	outerProduct = training + varying + "OpCooperativeVectorOuterProductAccumulateNV %i %i %i %i %u32(3) %u32(?)"
)

func matrix(scope, rows int) string {
	return fmt.Sprintf("OpCapability CooperativeMatrixKHR\n"+
		"%%M = OpTypeCooperativeMatrixKHR %%f32 %%u32(%d) %%u32(%d) %%u32(16) %%u32(2); %%_ = OpUndef %%M\n", scope, rows)
}

const workgroupScope, subgroupScope = 2, 3

// stageUses holds, by VUID, code that only the stages in some property may have.
var stageUses = map[string]string{
	"06343": elect,
	"08985": matrix(subgroupScope, 16),
	"06322": "OpCapability CooperativeMatrixNV; %M = OpTypeCooperativeMatrixNV %f32 %u32(3) %u32(8) %u32(8); %_ = OpCooperativeMatrixLengthNV %u32 %M",
	"10091": "OpCapability CooperativeVectorNV; %V = OpTypeVectorIdEXT %f16 %u32(8); %_ = OpVariable %ptr<Function,V> Function",
	"09901": "OpCapability TensorsARM; %_ = OpTypeTensorARM %u8",
}

func stageCase(stage, vuid string) featureCase {
	if vuid == "06379" {
		return featureCase{Shader(stage, "OpExecutionMode %main SubgroupUniformControlFlowKHR"), Shader(stage)}
	}
	elsewhere := `OpEntryPoint Kernel %other "other"` + "\n" + Function("other", stageUses[vuid])
	return featureCase{Shader(stage, stageUses[vuid]), Shader(stage, elsewhere)}
}

var narrow = regexp.MustCompile(`(storageBuffer|uniformAndStorageBuffer|storagePushConstant|ExplicitLayout)(8|16)`)

// accessCase moves 3 or 6 bytes, and spares with 4 bytes of the same narrow type.
func accessCase(memory, bits, vuid string) featureCase {
	class := map[string]string{
		"storageBuffer": "StorageBuffer", "uniformAndStorageBuffer": "Uniform",
		"storagePushConstant": "PushConstant", "ExplicitLayout": "Workgroup",
	}[memory]
	pointers := untyped + "%P = OpTypeUntypedPointerKHR " + class + "; %p = OpUndef %P; %local = OpUndef %ptr<Function,u32>\n"
	if vuid == "11165" {
		return either("GLCompute", pointers+"OpCopyMemorySized %local %p %u32(?)", map[string]string{"8": "3", "16": "6"}[bits], "4")
	}
	return either("GLCompute", pointers+"%_ = OpLoad %vec?<u"+bits+"> %p", "3", "4")
}

var indexed = regexp.MustCompile(`^shader(\w+)Array(Dynamic|NonUniform)Indexing$`)

var descriptorTypes = map[string]struct{ class, typ string }{
	"UniformBuffer": {"Uniform", "B"}, "StorageBuffer": {"StorageBuffer", "B"},
	"SampledImage": {"UniformConstant", "sampled<2D>"}, "StorageImage": {"UniformConstant", "image<2D>"},
	"InputAttachment":    {"UniformConstant", "image<SubpassData>"},
	"UniformTexelBuffer": {"UniformConstant", "texture<Buffer>"}, "StorageTexelBuffer": {"UniformConstant", "image<Buffer>"},
}

// pick makes %p point to one of an array of descriptors.
func pick(kind, index string) string {
	d := descriptorTypes[kind]
	return Block("B", "x f32 0") + Declare("all", d.class, "array<"+d.typ+",4>") + varying +
		fmt.Sprintf("%%p = OpAccessChain %%ptr<%s,%s> %%all %s\n", d.class, d.typ, index)
}

func indexingCase(kind, way string) featureCase {
	if way == "Dynamic" {
		return either("Fragment", "%special = OpSpecConstant %u32 1\n"+pick(kind, "?"), "%i", "%special")
	}
	return either("Fragment", pick(kind, "%i")+"OpDecorate %i ?", "NonUniform", "RelaxedPrecision")
}

var earlyAndLateModes = map[string]string{
	"06767": "EarlyAndLateFragmentTestsAMD",
	"06768": "StencilRefUnchangedFrontAMD", "06769": "StencilRefUnchangedBackAMD",
	"06770": "StencilRefGreaterFrontAMD", "06771": "StencilRefGreaterBackAMD",
	"06772": "StencilRefLessFrontAMD", "06773": "StencilRefLessBackAMD",
}

// perVertexBlock declares gl_PerVertex as compilers do, and reaches one member of it.
func perVertexBlock(member string) string {
	return Block("PerVertex", "gl_Position vec4<f32>, BuiltIn Position", "gl_PointSize f32, BuiltIn PointSize",
		"gl_ClipDistance array<f32,1>, BuiltIn ClipDistance", "gl_CullDistance array<f32,1>, BuiltIn CullDistance") +
		Declare("out", "Output", "PerVertex") + "%_ = OpAccessChain %ptr<Output,f32> %out %u32(" + member + ")\n"
}

var (
	formatless = Declare("i", "UniformConstant", "image<2D>", "?")
	points     = "OpExecutionMode %main OutputPoints; OpSetMeshOutputsEXT %u32(1) %u32(1)\n"
)

// codeCases goes by a feature's name and the number of its VUID.
var codeCases = map[string]featureCase{
	"shaderStorageImageWriteWithoutFormat 07954":   either("GLCompute", formatless, "NonReadable", "NonWritable"),
	"shaderStorageImageReadWithoutFormat 07955":    either("GLCompute", formatless, "NonWritable", "NonReadable"),
	"imageCubeArray 08740":                         either("Fragment", "%_ = OpTypeImage %f32 Cube 0 ? 0 2 R32f", "1", "0"),
	"shaderClipDistance 08740":                     either("Vertex", perVertexBlock("?"), "2", "3"),
	"shaderCullDistance 08740":                     either("Vertex", perVertexBlock("?"), "3", "2"),
	"shaderTessellationAndGeometryPointSize 08740": byStage("Geometry", "Vertex", perVertexBlock("1")),

	"workgroupMemoryExplicitLayout8BitAccess 10756": either("GLCompute", holding("Workgroup", "x ? 0"), "u8", "u16"),
	"workgroupMemoryExplicitLayout16BitAccess 10757": {
		Compute(holding("Workgroup", "x f16 0")), Compute(Use("plain", "Workgroup", "f16")),
	},

	"subgroupBroadcastDynamicId 06277": either("GLCompute", varying+ballot+"?", "%i", "%u32(1)"),
	"subgroupBroadcastDynamicId 06276": either("GLCompute",
		varying+"%_ = OpGroupNonUniformQuadBroadcast %u32 %u32(3) %i ?", "%i", "%u32(1)"),
	"SPIR-V 1.5 06277": either("GLCompute", "Version ?\n"+varying+ballot+"%i", "1.4", "1.5"),
	"shaderSubgroupUniformControlFlow 06379": either("GLCompute",
		"OpExecutionMode %main ?", "SubgroupUniformControlFlowKHR", "MaximallyReconvergesKHR"),

	"transformFeedbackStreamsLinesTriangles 06311": either("Geometry",
		"OpExecutionMode %main OutputLineStrip; OpEmitVertex; OpEmitStreamVertex %u32(?)", "1", "0"),
	"meshAndTaskShaderDerivatives 10153": byStage("TaskNV", "GLCompute", "OpExecutionMode %main DerivativeGroupLinearKHR"),
	"primitiveFragmentShadingRateMeshShader 12275": byStage("MeshEXT", "Vertex",
		Declare("rate", "Output", "array<u32,1>", "BuiltIn PrimitiveShadingRateKHR")),
	"maintenance5 09218": {
		Shader("MeshEXT", points, Declare("size", "Output", "array<f32,1>", "BuiltIn PointSize")),
		Shader("MeshEXT", points, Use("size", "Output", "array<f32,1>", "BuiltIn PointSize")),
	},

	"shaderRelaxedExtendedInstruction 10773": either("GLCompute",
		`%notes = OpExtInstImport "NonSemantic.Notes"; %_ = ? %void %notes 1`, "OpExtInstWithForwardRefsKHR", "OpExtInst"),
	"cooperativeMatrixWorkgroupScope 10164": {Compute(matrix(workgroupScope, 16)), Compute(matrix(subgroupScope, 16))},

	"cooperativeVectorTrainingFloat16Accumulation 10092": either("GLCompute", reduceSum, "f16", "f32"),
	"cooperativeVectorTrainingFloat32Accumulation 10092": either("GLCompute", reduceSum, "f32", "f16"),
	"cooperativeVectorTrainingFloat16Accumulation 10093": either("GLCompute", outerProduct, "0", "1"),
	"cooperativeVectorTrainingFloat32Accumulation 10093": either("GLCompute", outerProduct, "1", "0"),

	"tileShadingFragmentStage 10699": byStage("Fragment", "GLCompute", tile),
	"tileShadingAtomicOps 10706": either("GLCompute", tile+Declare("t", "?", "image<2D>")+
		"%_ = OpImageTexelPointer %ptr<Image,f32> %t %u32(0) %u32(0)", "TileAttachmentQCOM", "UniformConstant"),
	"tileShadingImageProcessing 10712": either("GLCompute", tile+Declare("t", "?", "texture<2D>")+varying+
		"%image = OpLoad %texture<2D> %t; %both = OpSampledImage %sampled<2D> %image %i; %_ = OpImageBoxFilterQCOM %f32 %both %i %i",
		"TileAttachmentQCOM", "UniformConstant"),
}

func filled(layout string) func(int) string {
	return func(n int) string { return strings.ReplaceAll(layout, "?", fmt.Sprint(n)) }
}

func beside(text string, other func(int) string) func(int) string {
	return func(n int) string { return text + "\n" + other(n) }
}

func descriptorAt(declaration string) func(int) string {
	return filled(heap + "%D = " + declaration + "\n" + Struct("S", "first D 0", "second D ?", "third D 1024"))
}

func blockMatch(opcode, size string) func(int) string {
	return filled(varying + "%_ = " + opcode + " %f32 %i %i %i %i %vec2<u32>(" + size + ")")
}

func allocate(bytes, count int) string {
	return fmt.Sprintf("OpCapability ShaderEnqueueAMDX; %%Out = OpTypeNodePayloadArrayAMDX %%array<u8,%d>\n", bytes) + allocateMore(count)
}

func allocateMore(count int) string {
	return fmt.Sprintf("%%_ = OpAllocateNodePayloadsAMDX %%ptr<NodePayloadAMDX,Out> %%u32(2) %%u32(%d) %%u32(0)\n", count)
}

var nodeInput = filled("OpCapability ShaderEnqueueAMDX; %In = OpTypeNodePayloadArrayAMDX %array<u8,?>\n" + Use("in", "NodePayloadAMDX", "In"))

// extensionLimitCases goes by a limit's name and the number of its VUID.
var extensionLimitCases = map[string]limitCase{
	"maxComputeSharedMemorySize 13562": {8192, 8193, "GLCompute",
		beside("OpControlBarrierArriveEXT %u32(2) %u32(2) %u32(0)", bytesIn("Workgroup"))},
	"maxComputeSharedMemorySize 10168": {8192, 8193, "GLCompute", beside(matrix(workgroupScope, 16), bytesIn("Workgroup"))},

	"maxTransformFeedbackStreams 06310": {1, 2, "Geometry", func(n int) string { return fmt.Sprintf("OpEndStreamPrimitive %%u32(%d)", n-1) }},
	"maxTransformFeedbackStreamDataSize 06309": {512, 513, "Geometry", func(n int) string {
		return "OpExecutionMode %main Xfb\n" + Block("B", "early u8 0", "late u8 99") +
			Use("twoBuffers", "Output", "array<B,2>", "Location 0", "XfbBuffer 0") +
			Use("third", "Output", "u8", "Location 4", "XfbBuffer 2", fmt.Sprint("Offset ", n-201)) +
			Use("otherStream", "Output", "u8", "Location 5", "XfbBuffer 3", "Offset 400", "Stream 1")
	}},

	"maxRayHitAttributeSize 03605": {32, 33, "IntersectionKHR", func(n int) string {
		return "OpCapability RayTracingKHR\n" + Struct("Hit", "flag u8", "normal vec3<f32>", fmt.Sprintf("rest array<u8,%d>", n-16)) +
			Use("hit", "HitAttributeKHR", "Hit")
	}},
	"maxShaderBindingTableRecordIndex 11888": {1<<28 - 1, 1 << 28, "RayGenerationKHR",
		filled(varying + "OpHitObjectSetShaderBindingTableRecordIndexEXT %i %u32(?)")},
	"maxShaderWaitQueues 12426": {2, 3, "GLCompute", filled("OpLoopMerge %main %main MultipleWaitQueuesQCOM ?")},

	"subgroupSize 08987": {128, 64, "GLCompute", beside(matrix(subgroupScope, 16), mode("LocalSize %d 2 1"))},
	"subgroupSize 10169": {128, 384, "GLCompute", beside(matrix(workgroupScope, 16), mode("LocalSize %d 1 1"))},
	"cooperativeMatrixWorkgroupScopeMaxWorkgroupSize 10169": {2, 4, "GLCompute",
		beside(matrix(workgroupScope, 16), mode("LocalSize 1 %d 1"))},
	"cooperativeMatrixFlexibleDimensionsMaxDimension 10167": {256, 257, "GLCompute",
		func(n int) string { return matrix(subgroupScope, n) }},
	"maxCooperativeVectorComponents 10094": {128, 129, "GLCompute",
		filled("OpCapability CooperativeVectorNV; %_ = OpTypeVectorIdEXT %f16 %u32(?)")},
	"maxVectorComponents 12296": {1024, 1025, "GLCompute", filled("OpCapability LongVectorEXT; %_ = OpTypeVector %f32 ?")},

	"maxPushDataSize 12455":            {256, 257, "GLCompute", beside(heap, blockOf("PushConstant"))},
	"samplerDescriptorAlignment 11476": {32, 48, "GLCompute", descriptorAt("OpTypeSampler")},
	"imageDescriptorAlignment 11477":   {64, 96, "GLCompute", descriptorAt("OpTypeImage %f32 2D 0 0 0 1 Unknown")},
	"bufferDescriptorAlignment 11478":  {128, 192, "GLCompute", descriptorAt("OpTypeBufferEXT StorageBuffer")},
	"bufferDescriptorAlignment 11479":  {128, 8, "GLCompute", descriptorAt("OpTypeAccelerationStructureKHR")},
	"tensorDescriptorAlignment 11480":  {128, 64, "GLCompute", descriptorAt("OpTypeTensorARM %u8")},

	"maxTensorShaderAccessArrayLength 09903": {4, 5, "GLCompute", filled(tensor + "%_ = OpTensorReadARM %array<u8,?> %t %t")},
	"maxTensorShaderAccessSize 09904": {4, 8, "GLCompute", func(n int) string {
		return tensor + fmt.Sprintf("OpTensorWriteARM %%t %%t %%null<u%d>", 8*n)
	}},

	"maxTileShadingRate[0] 10702":    {8, 16, "GLCompute", beside(tile, mode("TileShadingRateQCOM %d 1 1"))},
	"maxTileShadingRate[1] 10703":    {8, 16, "GLCompute", beside(tile, mode("TileShadingRateQCOM 1 %d 1"))},
	"maxBlockMatchRegion[0] 06988":   {64, 65, "Fragment", blockMatch("OpImageBlockMatchSADQCOM", "?,1")},
	"maxBlockMatchRegion[1] 06988":   {64, 65, "Fragment", blockMatch("OpImageBlockMatchSSDQCOM", "1,?")},
	"maxBlockMatchRegion[0] 09225":   {64, 65, "Fragment", blockMatch("OpImageBlockMatchWindowSADQCOM", "?,1")},
	"maxBlockMatchRegion[1] 09225":   {64, 65, "Fragment", blockMatch("OpImageBlockMatchGatherSSDQCOM", "1,?")},
	"maxBoxFilterBlockSize[1] 06989": {64, 65, "Fragment", filled(varying + "%_ = OpImageBoxFilterQCOM %f32 %i %i %vec2<f32>(1,?)")},

	"maxExecutionGraphShaderPayloadSize 09193":  {32768, 32769, "GLCompute", nodeInput},
	"maxExecutionGraphShaderPayloadSize 09194":  {32768, 32769, "GLCompute", func(n int) string { return allocate(n, 1) }},
	"maxExecutionGraphShaderPayloadSize 09195":  {32768, 32769, "GLCompute", func(n int) string { return allocate(100, 3) + nodeInput(n-300) }},
	"maxExecutionGraphShaderPayloadCount 09196": {256, 257, "GLCompute", func(n int) string { return allocate(4, 56) + allocateMore(n-56) }},
	"maxExecutionGraphShaderOutputNodes 09197": {256, 257, "GLCompute", func(n int) string {
		return allocate(4, 0) + strings.Repeat(allocateMore(0), n-1)
	}},
}
