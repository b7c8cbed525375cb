package verdict_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/requirements"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/verdict"
)

// about returns the findings, other than those for declarations, whose subject has this in its name.
func about(findings []verdict.Finding, subject string) []string {
	return lines(slices.DeleteFunc(findings, func(f verdict.Finding) bool {
		isDeclared := f.Rule == verdict.RuleCapability || f.Rule == verdict.RuleUndeclared
		return isDeclared || f.Rule != verdict.RuleUnreadable && !strings.Contains(f.Subject, subject)
	}), brief)
}

func TestWaysToIndexDescriptors(t *testing.T) {
	const (
		dynamicImage, nonUniformImage = "error feature shaderSampledImageArrayDynamicIndexing", "error feature shaderSampledImageArrayNonUniformIndexing"
		dynamicBuffer                 = "error feature shaderStorageBufferArrayDynamicIndexing"
		samplers                      = "ptr<UniformConstant,array<sampler,4>>"
	)
	buffers := "OpDecorate %array<f32,8> ArrayStride 4\n" + varying + Block("B", "x array<f32,8> 0") + Declare("all", "StorageBuffer", "array<B,2>")
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"the pointer is marked": {pick("SampledImage", "%i") + "OpDecorate %p NonUniform", []string{dynamicImage, nonUniformImage}},
		"only the loaded image is marked": {
			pick("SampledImage", "%i") + "%image = OpLoad %sampled<2D> %p; OpDecorate %image NonUniform",
			[]string{dynamicImage, nonUniformImage},
		},
		"only the loaded data is marked": {
			pick("StorageBuffer", "%i") + "%data = OpLoad %B %p; OpDecorate %data NonUniform", []string{dynamicBuffer},
		},
		"the index is inside the block": {
			buffers + "%p = OpAccessChain %ptr<StorageBuffer,f32> %all %u32(1) %u32(0) %i; OpDecorate %p NonUniform", nil,
		},
		"the array is passed to a function": {
			Declare("all", "UniformConstant", "array<sampler,4>") + "%_ = OpFunctionCall %void %f %all\n" +
				"%f = OpFunction %void None %fn<" + samplers + ">; %passed = OpFunctionParameter %" + samplers + "; %_ = OpLabel\n" +
				varying + "%_ = OpAccessChain %ptr<UniformConstant,sampler> %passed %i; OpReturn; OpFunctionEnd",
			[]string{dynamicImage},
		},
		"the second dimension varies": {
			Declare("all", "UniformConstant", "array<array<sampler,2>,2>") + varying +
				"%_ = OpAccessChain %ptr<UniformConstant,sampler> %all %u32(0) %i",
			[]string{dynamicImage},
		},
		"the block is a BufferBlock": {
			Struct("Old", "x f32 0") + "OpDecorate %Old BufferBlock\n" + Declare("all", "Uniform", "array<Old,2>") + varying +
				"%_ = OpInBoundsAccessChain %ptr<Uniform,Old> %all %i",
			[]string{dynamicBuffer},
		},
		"the pointer is untyped": {
			buffers + untyped + "%P = OpTypeUntypedPointerKHR StorageBuffer; %_ = OpUntypedAccessChainKHR %P %array<B,2> %all %i",
			[]string{dynamicBuffer},
		},
		"the capability already asks": {"OpCapability SampledImageArrayDynamicIndexing\n" + pick("SampledImage", "%i"), nil},
	} {
		assert.Equal(t, c.want, about(judge(t, Compute(c.text), "vulkan-1.0"), "Indexing"), name)
	}
}

func TestLayoutBehindPointers(t *testing.T) {
	const scalar = "error feature scalarBlockLayout"
	physical := func(typ string) string { return "%_ = OpUndef %ptr<PhysicalStorageBuffer," + typ + ">\n" }
	view := untyped + "%P = OpTypeUntypedPointerKHR StorageBuffer; %p = OpUndef %P; %_ = OpUntypedAccessChainKHR %P %S %p %u32(1)\n"
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"a plain struct straddles":  {Struct("S", "a vec3<f32> 0", "b vec3<f32> 12") + physical("S"), []string{scalar}},
		"a plain struct is aligned": {Struct("S", "a vec3<f32> 0", "b vec3<f32> 16") + physical("S"), nil},
		"an array is tight":         {"OpDecorate %array<vec3<f32>> ArrayStride 12\n" + physical("array<vec3<f32>>"), []string{scalar}},
		"an array is padded":        {"OpDecorate %array<vec3<f32>> ArrayStride 16\n" + physical("array<vec3<f32>>"), nil},
		"an untyped view straddles": {Struct("S", "a vec3<f32> 0", "b vec3<f32> 12") + view, []string{scalar}},
	} {
		assert.Equal(t, c.want, about(judge(t, Compute(c.text), "vulkan-1.1"), "Layout"), name)
	}
}

func TestEveryDeclaredBuiltInCountsAgainstComponents(t *testing.T) {
	findings := judge(t, Shader("Vertex", perVertexBlock("0"), location("Output")(15)), "vulkan-1.0")
	assert.Equal(t, []string{"maxVertexOutputComponents: output components up to the highest location: 67 " +
		"(7 of them built-in, of which 3 are declared and never used); vulkan-1.0 allows 64"}, lines(findings, verdict.Finding.Message))
}

func TestBoundsThatDependOnOtherFacts(t *testing.T) {
	const (
		matrices  = "CooperativeMatrixFeaturesKHR::cooperativeMatrix"
		wide      = "CooperativeMatrix2FeaturesNV::cooperativeMatrixWorkgroupScope"
		reserved  = "CooperativeMatrix2PropertiesNV::cooperativeMatrixWorkgroupScopeReservedSharedMemory: "
		heaps     = "DescriptorHeapFeaturesEXT::descriptorHeap"
		size      = "error limit subgroupSize"
		inCompute = "requiredSubgroupSizeStages=VK_SHADER_STAGE_"
	)
	narrowGroup := matrix(subgroupScope, 16) + mode("LocalSize %d 1 1")(16)
	shared := matrix(workgroupScope, 16) + bytesIn("Workgroup")(16000)
	for _, c := range []struct {
		text, subject string
		facts, want   []string
	}{
		{narrowGroup, "subgroupSize", []string{matrices, "subgroupSize: 16"}, nil},
		{narrowGroup, "subgroupSize", []string{matrices, "subgroupSize: 32"}, []string{size}},
		{narrowGroup, "subgroupSize", []string{matrices, "subgroupSize: 32", "minSubgroupSize: 8"}, []string{size}},
		{narrowGroup, "subgroupSize", []string{matrices, "subgroupSize: 32", "minSubgroupSize: 8", "subgroupSizeControl"}, nil},
		{narrowGroup, "subgroupSize",
			[]string{matrices, "subgroupSize: 32", "minSubgroupSize: 8", "subgroupSizeControl", inCompute + "FRAGMENT_BIT"}, []string{size}},
		{shared, "SharedMemory", []string{wide, reserved + "384"}, nil},
		{shared, "SharedMemory", []string{wide, reserved + "385"}, []string{"error limit maxComputeSharedMemorySize"}},
		{matrix(subgroupScope, 512), "Dimension", []string{matrices}, nil},
		{descriptorAt("OpTypeSampler")(8), "Alignment", []string{heaps, "DescriptorHeapPropertiesEXT::samplerDescriptorAlignment: 8"}, nil},
		{heap + blockOf("PushConstant")(200), "maxPush", nil, nil},
		{varying + "%_ = OpImageBoxFilterQCOM %f32 %i %i %vec2<f32>(2,0.5)", "Box", nil, []string{"error limit maxBoxFilterBlockSize"}},
		{heap + "%size = OpConstantSizeOfEXT %u32 %sampler\n" + Struct("S", "s sampler") + "OpMemberDecorateIdEXT %S 0 OffsetIdEXT %size",
			"heap", []string{heaps}, []string{"warning unchecked SPV_EXT_descriptor_heap"}},
	} {
		assert.Equal(t, c.want, about(judge(t, Compute(c.text), profile(t, "1.1", c.facts...)), c.subject), "%s on %v", c.text, c.facts)
	}
}

func TestRecompileAdviceIsForTheTargetsVersion(t *testing.T) {
	for _, api := range []string{"1.0", "1.2"} {
		assert.Equal(t, "compile for Vulkan "+api, judge(t, Compute("Version 1.6"), "vulkan-"+api)[0].Fix(""))
	}
}

func TestTheProfileOfRequirementsMeetsEveryRule(t *testing.T) {
	files := Files{}
	for _, rule := range needs.Topics {
		for _, f := range rule.Features {
			files[fmt.Sprint(len(files))] = caseOf(t, f).needs
		}
		for _, l := range rule.Limits {
			c := limitCaseOf(t, l)
			files[fmt.Sprint(len(files))] = Shader(c.stage, c.text(c.past))
		}
	}
	db := dbtest.Of(t, files)
	least, err := requirements.Of(t.Context(), corpus.Corpus{Reader: db.Open()}, &check.Inspector{})
	require.NoError(t, err)
	var written bytes.Buffer
	require.NoError(t, least.WriteProfile(&written))
	require.NoError(t, os.WriteFile(db.Beside("own.json"), written.Bytes(), 0o666))

	unmet := slices.DeleteFunc(run(t, db, db.Beside("own.json")), func(f verdict.Finding) bool {
		return f.Rule != finding.Feature.Name && f.Rule != finding.Limit.Name
	})
	// No device takes a dynamic broadcast before SPIR-V 1.5, or 384 invocations beside a matrix of Workgroup scope.
	assert.Equal(t, []string{"error feature SPIR-V 1.5", "error limit subgroupSize"}, slices.Compact(slices.Sorted(slices.Values(lines(unmet, brief)))))
}

func TestCasesFailOnTheirWeakProfileAlone(t *testing.T) {
	for _, row := range Table(t, Shared(t, "rules/public/expected.tsv")) {
		cells := strings.Split(row, "|")
		name, fails, subject := cells[0], cells[1] == "fail", cells[2]
		t.Run(name, func(t *testing.T) {
			stem := Shared(t, "rules/public/"+name)
			errorsOn := func(target string) []string {
				findings := judge(t, Read(t, stem+".spv"), target)
				return lines(slices.DeleteFunc(findings, func(f verdict.Finding) bool { return f.Severity != finding.Error }), verdict.Finding.Message)
			}
			assert.Empty(t, errorsOn(stem+".ok.json"))
			if fails {
				assert.Contains(t, strings.Join(errorsOn(stem+".json"), "\n"), subject)
			} else {
				assert.Empty(t, errorsOn(stem+".json"))
			}
		})
	}
}

func TestEveryRuleThatAModuleDecidesIsDefined(t *testing.T) {
	// These are reported under another VUID, which asks for the same feature.
	covered := []string{
		"06335", "06336", "06337", "06338", "06339", "09559", "09560", "09561", "09562", "09563", "09564", "09581", "10698",
	}
	var defined []string
	for _, rule := range needs.Topics {
		for _, f := range rule.Features {
			defined = append(defined, f.VUID)
		}
		for _, l := range rule.Limits {
			defined = append(defined, l.VUID)
		}
	}
	for _, row := range Table(t, Shared(t, "rules/rules.tsv")) {
		cells := strings.Split(row, "|")
		if vuid := cells[0]; cells[1] != "pipeline" && !slices.Contains(covered, vuidNumber(vuid)) {
			assert.True(t, slices.Contains(defined, vuid), vuid)
		}
	}
}

// A rule with no family would never be raised.
func TestEveryRuleIsWhollyDescribed(t *testing.T) {
	names := map[string]bool{}
	for _, rule := range verdict.Rules() {
		assert.NotZero(t, rule.Family, rule.Name)
		assert.Contains(t, []finding.Severity{finding.Error, finding.Warning}, rule.Severity, rule.Name)
		assert.NotEmpty(t, rule.Summary, rule.Name)
		assert.NotEmpty(t, rule.Help, rule.Name)
		assert.False(t, names[rule.Name], "two rules are named %s", rule.Name)
		names[rule.Name] = true
	}
}
