package verdict_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// limitCase builds a shader that measures n. at is the specification's floor for Vulkan 1.1, and
// past is the next value that a shader can have.
type limitCase struct {
	at, past int
	stage    string
	text     func(n int) string
}

func mode(layout string) func(int) string {
	return func(n int) string { return fmt.Sprintf("OpExecutionMode %%main "+layout, n) }
}

func invocations(n int) string {
	return map[int]string{128: "OpExecutionMode %main LocalSize 2 8 8", 129: "OpExecutionMode %main LocalSize 3 43 1"}[n]
}

func bytesIn(class string, others ...string) func(int) string {
	return func(n int) string {
		return Use("m", class, fmt.Sprintf("array<u8,%d>", n-1000*len(others))) + strings.Join(others, "")
	}
}

func blockOf(class string) func(int) string {
	return func(n int) string {
		return Block("B", fmt.Sprint("last u8 ", n-1), "first u8 8") + Use("b", class, "B")
	}
}

// descriptors makes an array, an alias of it, and one more.
func descriptors(class, typ string) func(int) string {
	return func(n int) string {
		array := fmt.Sprintf("array<%s,%d>", typ, n-1)
		return Block("B", "x f32 0") + "%Scene = OpTypeAccelerationStructureKHR\n" + Use("a", class, array) + At("a", 0, 0) +
			Use("alias", class, array) + At("alias", 0, 0) + Use("b", class, typ) + At("b", 0, 1) + Declare("unused", class, typ) + At("unused", 0, 2)
	}
}

func component(class, typ string, decorations ...string) func(int) string {
	return func(n int) string {
		return Use("v", class, typ, append(decorations, fmt.Sprint("Location ", (n-1)/4), fmt.Sprint("Component ", (n-1)%4))...)
	}
}

func location(class string, decorations ...string) func(int) string {
	return func(n int) string {
		return Use("v", class, "vec4<f32>", append(decorations, fmt.Sprint("Location ", n-1))...)
	}
}

func builtIn(name string) func(int) string {
	return func(n int) string { return Use(name, "Output", fmt.Sprintf("array<f32,%d>", n), "BuiltIn "+name) }
}

func offset(instruction string) func(int) string {
	return func(n int) string { return fmt.Sprintf("%%_ = %s ConstOffset %%vec2<i32>(0,%d)", instruction, n) }
}

func emit(layout string) func(int) string {
	return func(n int) string { return fmt.Sprintf("OpEmitMeshTasksEXT "+layout, n) }
}

// meshOutput takes 16 bytes for each of 32 vertices in each location.
func meshOutput(n int) string {
	return mode("OutputVertices %d")(17) + "\n" + Use("v", "Output", fmt.Sprintf("array<array<vec4<f32>,%d>,17>", n/512), "Location 0")
}

func captured(decorations string) func(int) string {
	return func(n int) string {
		return "OpExecutionMode %main Xfb\n" + Use("v", "Output", "u8", "Location 0", fmt.Sprintf(decorations, n))
	}
}

const (
	fetch     = "OpImageFetch %f32 %main %main"
	gather    = "OpImageGather %f32 %main %main %u32(0)"
	perVertex = "array<f32,3>"
	mesh      = "MeshShaderPropertiesEXT::"
)

var payload = Use("p", "TaskPayloadWorkgroupEXT", "array<u8,1000>")

var limitCases = map[vulkan.Key]limitCase{
	"maxComputeWorkGroupSize[0]":     {128, 129, "GLCompute", mode("LocalSize %d 1 1")},
	"maxComputeWorkGroupSize[1]":     {128, 129, "GLCompute", mode("LocalSize 1 %d 1")},
	"maxComputeWorkGroupSize[2]":     {64, 65, "GLCompute", mode("LocalSize 1 1 %d")},
	"maxComputeWorkGroupInvocations": {128, 129, "GLCompute", invocations},
	"maxComputeSharedMemorySize":     {16384, 16385, "GLCompute", bytesIn("Workgroup")},
	"maxPushConstantsSize":           {128, 129, "Vertex", blockOf("PushConstant")},
	"maxUniformBufferRange":          {16384, 16385, "Vertex", blockOf("Uniform")},
	"maxBoundDescriptorSets":         {4, 5, "Vertex", func(n int) string { return Use("s", "UniformConstant", "sampler") + At("s", n-1, 0) }},

	"maxPerStageDescriptorSamplers":                                                   {16, 17, "Vertex", descriptors("UniformConstant", "sampled<2D>")},
	"maxPerStageDescriptorUniformBuffers":                                             {12, 13, "Vertex", descriptors("Uniform", "B")},
	"maxPerStageDescriptorStorageBuffers":                                             {4, 5, "GLCompute", descriptors("StorageBuffer", "B")},
	"maxPerStageDescriptorSampledImages":                                              {16, 17, "Vertex", descriptors("UniformConstant", "texture<Buffer>")},
	"maxPerStageDescriptorStorageImages":                                              {4, 5, "GLCompute", descriptors("UniformConstant", "image<2D>")},
	"maxPerStageDescriptorInputAttachments":                                           {4, 5, "Fragment", descriptors("UniformConstant", "image<SubpassData>")},
	"AccelerationStructurePropertiesKHR::maxPerStageDescriptorAccelerationStructures": {16, 17, "GLCompute", descriptors("UniformConstant", "Scene")},
	"maxPerStageResources":                                                            {44, 45, "Fragment", func(n int) string { return descriptors("Uniform", "B")(n-1) + location("Output")(1) }},
	"TensorPropertiesARM::maxPerStageDescriptorSetStorageTensors": {16, 17, "GLCompute", func(n int) string {
		return "OpCapability TensorsARM; %T = OpTypeTensorARM %u8\n" + descriptors("UniformConstant", "T")(n)
	}},
	"maxFragmentCombinedOutputResources": {4, 5, "Fragment", func(n int) string {
		return descriptors("StorageBuffer", "B")(3) + Use("v", "Output", fmt.Sprintf("array<vec4<f32>,%d>", n-2), "Location 0")
	}},

	"maxVertexInputAttributes": {16, 17, "Vertex", func(n int) string { return Use("v", "Input", "vec3<f64>", fmt.Sprint("Location ", n-2)) }},
	"maxVertexOutputComponents": {64, 65, "Vertex", func(n int) string {
		return component("Output", "f32")(n-4) + Use("p", "Output", "vec4<f32>", "BuiltIn Position")
	}},
	"maxFragmentInputComponents":      {64, 65, "Fragment", component("Input", "f16")},
	"maxFragmentOutputAttachments":    {4, 5, "Fragment", location("Output")},
	"maxColorAttachments":             {4, 5, "Fragment", location("Output")},
	"maxFragmentDualSrcAttachments":   {1, 2, "Fragment", location("Output", "Index 1")},
	"maxClipDistances":                {8, 9, "Vertex", builtIn("ClipDistance")},
	"maxCullDistances":                {8, 9, "Vertex", builtIn("CullDistance")},
	"maxCombinedClipAndCullDistances": {8, 9, "Vertex", func(n int) string { return builtIn("ClipDistance")(4) + builtIn("CullDistance")(n-4) }},
	"maxSampleMaskWords":              {1, 2, "Fragment", builtIn("SampleMask")},

	"maxTessellationPatchSize":                        {32, 33, "TessellationControl", mode("OutputVertices %d")},
	"maxTessellationControlPerVertexInputComponents":  {64, 65, "TessellationControl", component("Input", perVertex)},
	"maxTessellationControlPerVertexOutputComponents": {64, 65, "TessellationControl", component("Output", perVertex)},
	"maxTessellationControlPerPatchOutputComponents":  {120, 121, "TessellationControl", component("Output", "f32", "Patch")},
	"maxTessellationControlTotalOutputComponents": {2048, 2049, "TessellationControl", func(n int) string {
		return "OpExecutionMode %main OutputVertices 32\n" + Use("v", "Output", "array<array<vec4<f32>,15>,32>", "Location 0") +
			Use("p", "Output", fmt.Sprintf("array<f32,%d>", n-32*60), "Location 15", "Patch")
	}},
	"maxTessellationEvaluationInputComponents":  {64, 65, "TessellationEvaluation", component("Input", perVertex)},
	"maxTessellationEvaluationOutputComponents": {64, 65, "TessellationEvaluation", component("Output", "f32")},

	"maxGeometryInputComponents":       {64, 65, "Geometry", component("Input", perVertex)},
	"maxGeometryOutputComponents":      {64, 65, "Geometry", component("Output", "f32")},
	"maxGeometryOutputVertices":        {256, 257, "Geometry", mode("OutputVertices %d")},
	"maxGeometryShaderInvocations":     {32, 33, "Geometry", mode("Invocations %d")},
	"maxGeometryTotalOutputComponents": {1024, 1028, "Geometry", func(n int) string { return location("Output")(1) + mode("OutputVertices %d")(n/4) }},

	"minTexelOffset":       {-8, -9, "Fragment", offset(fetch)},
	"maxTexelOffset":       {7, 8, "Fragment", offset(fetch)},
	"minTexelGatherOffset": {-8, -9, "Fragment", offset(gather)},
	"maxTexelGatherOffset": {7, 8, "Fragment", offset(gather)},

	mesh + "maxTaskWorkGroupSize[0]":           {128, 129, "TaskEXT", mode("LocalSize %d 1 1")},
	mesh + "maxTaskWorkGroupSize[1]":           {128, 129, "TaskEXT", mode("LocalSize 1 %d 1")},
	mesh + "maxTaskWorkGroupSize[2]":           {128, 129, "TaskEXT", mode("LocalSize 1 1 %d")},
	mesh + "maxTaskWorkGroupInvocations":       {128, 129, "TaskEXT", invocations},
	mesh + "maxMeshWorkGroupSize[0]":           {128, 129, "MeshEXT", mode("LocalSize %d 1 1")},
	mesh + "maxMeshWorkGroupSize[1]":           {128, 129, "MeshEXT", mode("LocalSize 1 %d 1")},
	mesh + "maxMeshWorkGroupSize[2]":           {128, 129, "MeshEXT", mode("LocalSize 1 1 %d")},
	mesh + "maxMeshWorkGroupInvocations":       {128, 129, "MeshEXT", invocations},
	mesh + "maxTaskSharedMemorySize":           {32768, 32769, "TaskEXT", bytesIn("Workgroup")},
	mesh + "maxTaskPayloadSize":                {16384, 16385, "TaskEXT", bytesIn("TaskPayloadWorkgroupEXT")},
	mesh + "maxTaskPayloadAndSharedMemorySize": {32768, 32769, "TaskEXT", bytesIn("Workgroup", payload)},
	mesh + "maxMeshSharedMemorySize":           {28672, 28673, "MeshEXT", bytesIn("Workgroup")},
	mesh + "maxMeshPayloadAndSharedMemorySize": {28672, 28673, "MeshEXT", bytesIn("Workgroup", payload)},
	mesh + "maxMeshWorkGroupCount[0]":          {65535, 65536, "TaskEXT", emit("%%u32(%d) %%u32(1) %%u32(1)")},
	mesh + "maxMeshWorkGroupCount[1]":          {65535, 65536, "TaskEXT", emit("%%u32(1) %%u32(%d) %%u32(1)")},
	mesh + "maxMeshWorkGroupCount[2]":          {65535, 65536, "TaskEXT", emit("%%u32(1) %%u32(1) %%u32(%d)")},
	mesh + "maxMeshWorkGroupTotalCount": {1 << 22, 1<<22 + 1, "TaskEXT", func(n int) string {
		return map[int]string{1 << 22: "OpEmitMeshTasksEXT %u32(2) %u32(1024) %u32(2048)", 1<<22 + 1: "OpEmitMeshTasksEXT %u32(5) %u32(397) %u32(2113)"}[n]
	}},
	mesh + "maxMeshOutputVertices":   {256, 257, "MeshEXT", mode("OutputVertices %d")},
	mesh + "maxMeshOutputPrimitives": {256, 257, "MeshEXT", mode("OutputPrimitivesEXT %d")},
	mesh + "maxMeshOutputComponents": {128, 129, "MeshEXT", component("Output", perVertex)},
	mesh + "maxMeshOutputMemorySize": {32768, 32768 + 512, "MeshEXT", meshOutput},
	mesh + "maxMeshPayloadAndOutputMemorySize": {48128, 48129, "MeshEXT", func(n int) string {
		return meshOutput(32768) + bytesIn("TaskPayloadWorkgroupEXT")(n-32768)
	}},
	"MeshShaderPropertiesNV::maxMeshOutputVertices":   {256, 257, "MeshNV", mode("OutputVertices %d")},
	"MeshShaderPropertiesNV::maxMeshOutputPrimitives": {256, 257, "MeshNV", mode("OutputPrimitivesEXT %d")},

	"TransformFeedbackPropertiesEXT::maxTransformFeedbackStreams":          {1, 2, "Geometry", func(n int) string { return captured("Stream %d")(n - 1) }},
	"TransformFeedbackPropertiesEXT::maxTransformFeedbackBufferDataStride": {512, 513, "Vertex", captured("XfbStride %d")},
	"TransformFeedbackPropertiesEXT::maxTransformFeedbackBufferDataSize":   {512, 513, "Vertex", func(n int) string { return captured("Offset %d")(n - 1) }},
}

func limitCaseOf(t *testing.T, l *vulkan.Limit) limitCase {
	if c, ok := extensionLimitCases[l.Key.String()+" "+vuidNumber(l.VUID)]; ok {
		return c
	}
	require.Contains(t, limitCases, l.Key)
	return limitCases[l.Key]
}

func TestEachLimitAtItsFloorAndPastIt(t *testing.T) {
	warnings := []string{
		"maxUniformBufferRange", "maxColorAttachments", "maxFragmentDualSrcAttachments",
		"maxTessellationControlTotalOutputComponents", "maxGeometryTotalOutputComponents",
		"subgroupSize", "cooperativeMatrixWorkgroupScopeMaxWorkgroupSize", "tensorDescriptorAlignment",
	}
	for _, rule := range needs.Topics {
		for _, l := range rule.Limits {
			t.Run(l.Key.String()+" "+vuidNumber(l.VUID), func(t *testing.T) {
				c := limitCaseOf(t, l)
				target := profile(t, "1.1", "VK_NV_cooperative_matrix2", string(cmp.Or(l.Gate, "robustBufferAccess")))
				of := func(n int) []string {
					findings := slices.DeleteFunc(judge(t, Shader(c.stage, c.text(n)), target), func(f verdict.Finding) bool {
						return f.Rule != verdict.RuleUnreadable && (f.Subject != l.Key.Name() || f.VUID != l.VUID)
					})
					return lines(findings, func(f verdict.Finding) string { return fmt.Sprint(f.Severity, " ", f.Actual, " ", f.Limit) })
				}
				severity := "error"
				if slices.Contains(warnings, l.Key.Name()) {
					severity = "warning"
				}
				assert.Empty(t, of(c.at))
				assert.Equal(t, []string{fmt.Sprint(severity, " ", c.past, " ", c.at)}, of(c.past))
			})
		}
	}
}

func TestWhichBoundApplies(t *testing.T) {
	push, samplers := blockOf("PushConstant")(200), descriptors("UniformConstant", "sampler")(17)
	for _, c := range []struct {
		text, target string
		want         []string
	}{
		{push, profile(t, "1.0", "maxPushConstantsSize: 200"), nil},
		{push, profile(t, "1.0", "maxPushConstantsSize: 199"), []string{"error limit maxPushConstantsSize"}},
		{push, "android-17", nil}, // inherits 128, and is Vulkan 1.4
		{push, profile(t, "1.4", "vendorID: 1", "maxPushConstantsSize: 128"), []string{"error limit maxPushConstantsSize"}},
		{samplers, profile(t, "1.2", "descriptorBindingSampledImageUpdateAfterBind"), []string{"warning limit maxPerStageDescriptorSamplers"}},
		{Use("m", "Workgroup", "array<vec3<f32>,1100>"), "vulkan-1.0", []string{"warning limit maxComputeSharedMemorySize"}}, // fits only unpadded
		{offset(gather)(1), "android-2022", []string{"error limit maxTexelGatherOffset"}},
	} {
		findings := slices.DeleteFunc(judge(t, Compute(c.text), c.target), func(f verdict.Finding) bool { return f.Rule != finding.Limit.Name })
		assert.Equal(t, c.want, lines(findings, brief), "%s on %s", c.text, c.target)
	}
}
