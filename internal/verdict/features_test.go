package verdict_test

import (
	"regexp"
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

// featureCase is a shader that needs a feature, and a like one that does not.
type featureCase struct{ needs, spares []byte }

func either(stage, layout, needs, spares string) featureCase {
	return featureCase{Shader(stage, strings.ReplaceAll(layout, "?", needs)), Shader(stage, strings.ReplaceAll(layout, "?", spares))}
}

func byStage(needs, spares, text string) featureCase {
	return featureCase{Shader(needs, text), Shader(spares, text)}
}

func holding(class, member string) string { return Block("B", member) + Use("b", class, "B") }

const (
	elect   = "%_ = OpGroupNonUniformElect %bool %u32(3)"
	barrier = "OpCapability VulkanMemoryModel; OpMemoryBarrier %u32(?) %u32(0)"
)

var (
	straddling = Block("B", "a f32 0", "b vec3<f32> ?")
	stageNames = map[string]string{
		"VERTEX_BIT": "Vertex", "TESSELLATION_CONTROL_BIT": "TessellationControl", "TESSELLATION_EVALUATION_BIT": "TessellationEvaluation",
		"GEOMETRY_BIT": "Geometry", "FRAGMENT_BIT": "Fragment", "COMPUTE_BIT": "GLCompute", "TASK_BIT_EXT": "TaskEXT", "MESH_BIT_EXT": "MeshEXT",
		"RAYGEN_BIT_KHR": "RayGenerationKHR", "INTERSECTION_BIT_KHR": "IntersectionKHR", "ANY_HIT_BIT_KHR": "AnyHitKHR",
		"CLOSEST_HIT_BIT_KHR": "ClosestHitKHR", "MISS_BIT_KHR": "MissKHR", "CALLABLE_BIT_KHR": "CallableKHR",
	}
	floatControl = regexp.MustCompile(`^shader(\w+)Float(\d+)$`)
	atomic       = regexp.MustCompile(`shader(Buffer|Shared|Image)(Int|Float)(\d+)Atomic(s|Add|MinMax)$`)
)

func modes(first, second string) string {
	return "OpExecutionMode %main " + first + "; OpExecutionMode %main " + second
}

var featureCases = map[vulkan.Key]featureCase{
	"fragmentStoresAndAtomics":          either("Fragment", holding("StorageBuffer", "x f32 0, ?"), "Coherent", "NonWritable"),
	"vertexPipelineStoresAndAtomics":    either("Vertex", Use("i", "UniformConstant", "image<2D>", "?"), "Coherent", "NonWritable"),
	"geometryShader":                    byStage("Geometry", "Vertex", ""),
	"tessellationShader":                byStage("TessellationEvaluation", "Vertex", ""),
	"MeshShaderFeaturesEXT::meshShader": byStage("MeshEXT", "MeshNV", ""),
	"MeshShaderFeaturesEXT::taskShader": byStage("TaskEXT", "MeshEXT", ""),
	"MeshShaderFeaturesNV::meshShader":  byStage("MeshNV", "MeshEXT", ""),
	"MeshShaderFeaturesNV::taskShader":  byStage("TaskNV", "TaskEXT", ""),

	"subgroupQuadOperationsInAllStages":   byStage("Vertex", "Fragment", "%_ = OpGroupNonUniformQuadSwap %u32 %u32(3) %u32(0) %u32(0)"),
	"shaderSubgroupExtendedTypes":         either("GLCompute", "%_ = OpGroupNonUniformBroadcastFirst %? %u32(3) %null<?>", "vec2<f16>", "f64"),
	"shaderSubgroupRotateClustered":       either("GLCompute", "%_ = OpGroupNonUniformRotateKHR %u32 %u32(3) %u32(0) %u32(1) ?", "%u32(4)", ""),
	"maintenance4":                        {Compute("OpExecutionModeId %main LocalSizeId %u32(1) %u32(1) %u32(1)"), Compute()},
	"shaderZeroInitializeWorkgroupMemory": either("GLCompute", "%v = OpVariable %ptr<Workgroup,u32> Workgroup ?; %_ = OpLoad %u32 %v", "%null<u32>", ""),

	"scalarBlockLayout":           either("GLCompute", straddling+Use("b", "StorageBuffer", "B"), "8", "4"),
	"VK_KHR_relaxed_block_layout": either("GLCompute", straddling+Use("b", "StorageBuffer", "B"), "4", "16"),
	"uniformBufferStandardLayout": either("GLCompute", "OpDecorate %array<f32,2> ArrayStride 4\n"+holding("?", "a array<f32,2> 0"), "Uniform", "StorageBuffer"),
	"WorkgroupMemoryExplicitLayoutFeaturesKHR::workgroupMemoryExplicitLayoutScalarBlockLayout": either("GLCompute", straddling+Use("b", "Workgroup", "B"), "8", "4"),
	"ShaderUniformBufferUnsizedArrayFeaturesEXT::shaderUniformBufferUnsizedArray": either("GLCompute",
		"OpDecorate %array<f32> ArrayStride 16\n"+holding("?", "a array<f32> 0"), "Uniform", "StorageBuffer"),

	"storageBuffer8BitAccess":            either("GLCompute", holding("StorageBuffer", "x ? 0"), "u8", "u16"),
	"uniformAndStorageBuffer8BitAccess":  either("GLCompute", holding("?", "x u8 0"), "Uniform", "StorageBuffer"),
	"storagePushConstant8":               either("GLCompute", holding("PushConstant", "x ? 0"), "i8", "u32"),
	"storageBuffer16BitAccess":           either("GLCompute", holding("StorageBuffer", "x ? 0"), "f16", "u8"),
	"uniformAndStorageBuffer16BitAccess": either("GLCompute", holding("?", "x u16 0"), "Uniform", "StorageBuffer"),
	"storagePushConstant16":              either("GLCompute", holding("PushConstant", "x ? 0"), "vec2<f16>", "f32"),
	"storageInputOutput16":               either("Vertex", Use("v", "?", "f16"), "Output", "Private"),

	"vulkanMemoryModelDeviceScope":                either("GLCompute", barrier, "1", "2"),
	"vulkanMemoryModel":                           either("GLCompute", barrier, "5", "2"),
	"ShaderClockFeaturesKHR::shaderSubgroupClock": either("GLCompute", "%_ = OpReadClockKHR %u64 %u32(?)", "3", "1"),
	"ShaderClockFeaturesKHR::shaderDeviceClock":   either("GLCompute", "%_ = OpReadClockKHR %u64 %u32(?)", "1", "3"),
	"Maintenance8FeaturesKHR::maintenance8":       either("Fragment", "%_ = ? Offset %main", fetch, gather),
	"Maintenance9FeaturesKHR::maintenance9":       either("GLCompute", "%_ = OpBitCount %u32 %?(1)", "u64", "u32"),
	"dynamicRenderingLocalRead":                   either("Fragment", Use("i", "UniformConstant", "image<SubpassData>", "? 0"), "Binding", "InputAttachmentIndex"),

	"PortabilitySubsetFeaturesKHR::shaderSampleRateInterpolationFunctions": either("Fragment", "OpCapability ?", "InterpolationFunction", "DerivativeControl"),
	"PortabilitySubsetFeaturesKHR::tessellationIsolines":                   either("TessellationEvaluation", "OpExecutionMode %main ?", "Isolines", "Quads"),
	"PortabilitySubsetFeaturesKHR::tessellationPointMode":                  either("TessellationEvaluation", "OpExecutionMode %main ?", "PointMode", "Quads"),

	"denormBehaviorIndependence=VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY": either("GLCompute", modes("DenormPreserve 32", "? 16"), "DenormFlushToZero", "DenormPreserve"),
	"denormBehaviorIndependence=VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL":         either("GLCompute", modes("DenormPreserve 16", "DenormFlushToZero ?"), "64", "32"),
	"roundingModeIndependence=VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY":   either("GLCompute", modes("RoundingModeRTE 32", "? 64"), "RoundingModeRTZ", "RoundingModeRTE"),
	"roundingModeIndependence=VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL":           either("GLCompute", modes("RoundingModeRTE 16", "RoundingModeRTZ ?"), "64", "32"),
}

// caseOf also covers the families whose names say what needs them.
func caseOf(t *testing.T, f *vulkan.Feature) featureCase {
	number, key := vuidNumber(f.VUID), f.Key
	if stage, ok := stageNames[strings.TrimPrefix(key.Flag(), "VK_SHADER_STAGE_")]; ok {
		return stageCase(stage, number)
	}
	if name := narrow.FindStringSubmatch(string(key)); name != nil && !strings.Contains(f.When, "hold") {
		return accessCase(name[1], name[2], number)
	}
	if name := indexed.FindStringSubmatch(string(key)); name != nil {
		return indexingCase(name[1], name[2])
	}
	if width, ok := strings.CutPrefix(key.Name(), "shaderFmaFloat"); ok {
		return either("GLCompute", "%_ = OpFmaKHR %? %null<?> %null<?> %null<?>", "vec2<f"+width+">", "f"+otherWidth[width])
	}
	if mode, ok := earlyAndLateModes[number]; ok {
		return either("Fragment", "OpExecutionMode %main ?", mode, "EarlyFragmentTests")
	}
	if c, ok := codeCases[key.Name()+" "+number]; ok {
		return c
	}
	if name := floatControl.FindStringSubmatch(string(key)); name != nil {
		return either("GLCompute", "OpExecutionMode %main "+name[1]+" ?", name[2], otherWidth[name[2]])
	}
	if name := atomic.FindStringSubmatch(string(key)); name != nil {
		class := map[string]string{"Buffer": "StorageBuffer", "Shared": "Workgroup", "Image": "Image"}[name[1]]
		opcode := map[string]string{"s": "OpAtomicExchange", "Add": "OpAtomicFAddEXT", "MinMax": "OpAtomicFMaxEXT"}[name[4]]
		layout := "%p = OpUndef %ptr<" + class + ",?>; %_ = " + opcode + " %? %p %u32(2) %u32(0) %null<?>"
		return either("GLCompute", layout, strings.ToLower(name[2][:1])+name[3], "u32")
	}
	require.Contains(t, featureCases, key, f.VUID)
	return featureCases[key]
}

var otherWidth = map[string]string{"16": "32", "32": "64", "64": "16"}

func TestEachFeatureFailsWithoutItAndPassesWithIt(t *testing.T) {
	const portable = "VK_KHR_portability_subset"
	for _, rule := range needs.Topics {
		for _, f := range rule.Features {
			t.Run(f.Key.String()+" "+vuidNumber(f.VUID), func(t *testing.T) {
				of := func(module []byte, target string) []string {
					return lines(slices.DeleteFunc(judge(t, module, target), func(found verdict.Finding) bool {
						isOwn := found.Subject == f.Key.Name() && found.VUID == f.VUID && strings.HasPrefix(found.Reason(), f.When)
						return found.Rule != verdict.RuleUnreadable && !isOwn
					}), brief)
				}
				c, lacking := caseOf(t, f), []string{portable}
				if f.IsPresumed {
					assert.Empty(t, of(c.needs, profile(t, "1.0")))
					lacking = append(lacking, strings.Replace(string(f.Key), "COMPUTE", "VERTEX", 1))
				}
				without := profile(t, "1.0", lacking...)
				assert.Equal(t, []string{"error feature " + f.Key.Name()}, of(c.needs, without))
				assert.Empty(t, of(c.spares, without))
				for _, way := range f.Ways() {
					if api, isVersion := way.Key().Version(); isVersion {
						assert.Empty(t, of(c.needs, "vulkan-"+api.String()))
					} else {
						assert.Empty(t, of(c.needs, profile(t, "1.0", portable, string(way.Key()))))
					}
				}
			})
		}
	}
}

func TestFeaturesThatFollowFromOthers(t *testing.T) {
	fastMath := func(flags string) []byte {
		return Compute("%sum = OpFAdd %f32 %f32(1) %f32(2); OpDecorate %sum FPFastMathMode " + flags)
	}
	for _, c := range []struct {
		module []byte
		target string
		want   []string
	}{
		{featureCases["VK_KHR_relaxed_block_layout"].needs, "vulkan-1.1", nil},
		{featureCases["uniformBufferStandardLayout"].needs, profile(t, "1.0", "scalarBlockLayout"), nil},
		{featureCases["PortabilitySubsetFeaturesKHR::tessellationIsolines"].needs, profile(t, "1.0", "tessellationShader"), nil},
		{Compute(elect), "vulkan-1.1", nil},
		{Shader("Vertex", elect), profile(t, "1.1", "subgroupSupportedStages=VK_SHADER_STAGE_FRAGMENT_BIT"), []string{"error feature subgroupSupportedStages"}},
		{fastMath("NSZ|NotInf"), "vulkan-1.3", []string{"error feature shaderSignedZeroInfNanPreserveFloat32"}},
		{fastMath("NSZ|NotInf|NotNaN"), "vulkan-1.3", nil},
		{fastMath("NSZ"), "vulkan-1.4", nil},
	} {
		findings := slices.DeleteFunc(judge(t, c.module, c.target), func(f verdict.Finding) bool { return f.Rule != finding.Feature.Name })
		assert.Equal(t, c.want, lines(findings, brief), c.target)
	}
}
