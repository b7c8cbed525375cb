package needs_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/needs"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// of returns a module's needs, which must come back whole from their stored form.
func of(t testing.TB, module []byte) []needs.Need {
	t.Helper()
	unit, err := analysis.Open(module)
	require.NoError(t, err)
	list, err := unit.Needs()
	require.NoError(t, err)
	decoded, err := new(needs.Decoder).Decode(needs.Encode(list))
	require.NoError(t, err)
	require.Equal(t, list, decoded)
	return list
}

func named(t *testing.T, list []needs.Need, subject string) needs.Need {
	t.Helper()
	i := slices.IndexFunc(list, func(n needs.Need) bool { return vulkan.Key(n.Subject).String() == subject })
	require.GreaterOrEqual(t, i, 0, "no need for %s", subject)
	return list[i]
}

const elect = "%_ = OpGroupNonUniformAll %bool %u32(3) %true"

func TestNeedsThatOneChangeRemovesShareACause(t *testing.T) {
	for _, c := range []struct {
		module   []byte
		cause    string
		subjects []string
	}{
		{
			Compute(`OpCapability ShaderClockKHR; OpExtension "SPV_KHR_shader_clock"; %_ = OpReadClockKHR %vec2<u32> %u32(1)`),
			"ShaderClockKHR", []string{"ShaderClockKHR", "SPV_KHR_shader_clock", "shaderDeviceClock"},
		},
		{
			Compute("OpCapability GroupNonUniform; OpCapability GroupNonUniformVote", elect),
			"GroupNonUniformVote",
			[]string{"GroupNonUniform", "GroupNonUniformVote", "VK_SHADER_STAGE_COMPUTE_BIT in subgroupSupportedStages"},
		},
		{
			Compute(`OpCapability ShaderNonUniform; OpCapability RuntimeDescriptorArray; OpExtension "SPV_EXT_descriptor_indexing"`),
			"SPV_EXT_descriptor_indexing", []string{"ShaderNonUniform", "RuntimeDescriptorArray", "SPV_EXT_descriptor_indexing"},
		},
		{Shader("Geometry", "OpCapability Geometry"), "Geometry", []string{"Geometry", "geometryShader"}},
		{
			Shader("Vertex", "OpCapability ClipDistance", Use("clip", "Output", "array<f32,2>", "BuiltIn ClipDistance")),
			"ClipDistance", []string{"ClipDistance", "maxClipDistances"},
		},
		{
			Compute("OpExecutionMode %main LocalSize 512 1 1"),
			"workgroup size", []string{"maxComputeWorkGroupSize[0]", "maxComputeWorkGroupInvocations"},
		},
		{
			Compute(Use("maps", "UniformConstant", "array<sampled<2D>,99>")), "maxPerStageDescriptorSamplers",
			[]string{"maxPerStageDescriptorSamplers", "maxPerStageDescriptorSampledImages", "maxPerStageResources"},
		},
	} {
		var sharing []string
		for _, n := range of(t, c.module) {
			if n.Cause == c.cause {
				sharing = append(sharing, vulkan.Key(n.Subject).String())
			}
		}
		assert.ElementsMatch(t, c.subjects, sharing, c.cause)
	}
}

func compiledBy(generator uint16, module []byte) []byte {
	const generatorByte = 10 // the high half of the header's third word
	module[generatorByte], module[generatorByte+1] = byte(generator), byte(generator>>8)
	return module
}

func TestRecompileNamesTheCompilersOptionForTheTarget(t *testing.T) {
	for generator, want := range map[uint16]string{
		8: "glslang --target-env vulkan1.1", 13: "glslc --target-env=vulkan1.1", 14: "dxc -fspv-target-env=vulkan1.1",
		40: "slangc -profile spirv_1_3", 28: "compile for Vulkan 1.1",
	} {
		version := of(t, compiledBy(generator, Compute("Version 1.6")))[0]
		assert.Equal(t, needs.Recompile, version.Remedy.Action)
		assert.Equal(t, want, version.Remedy.Advice(1))
	}
	sizedByID := "Version 1.6; OpExecutionModeId %main LocalSizeId %u32(1) %u32(1) %u32(1)"
	list := of(t, compiledBy(8, Compute(sizedByID)))
	assert.Equal(t, list[0].Cause, named(t, list, "maintenance4").Cause)
}

func TestANeedPointsAtItsInstructionAndLine(t *testing.T) {
	module := Compute(`OpCapability Float64; %file = OpString "a.comp"`,
		"OpLine %file 7 0; %_ = OpUndef %u32",
		"OpLine %file 8 0; %_ = OpUndef %vec2<f64>",
		"OpLine %file 9 0; %_ = OpBitCount %u32 %u64(1)")
	parsed, err := spv.Parse(module)
	require.NoError(t, err)
	list := of(t, module)
	for subject, want := range map[string]string{"Float64": "OpTypeFloat a.comp:8", "maintenance9": "OpBitCount a.comp:9"} {
		n := named(t, list, subject)
		assert.Equal(t, want, fmt.Sprintf("%v %s:%d", parsed.Instructions[n.Position.V].Opcode, n.SourceFile, n.SourceLine))
	}
}

func TestDamagedNeedsAreRefused(t *testing.T) {
	stored := needs.Encode(of(t, Compute("OpExecutionMode %main LocalSize 2 1 1")))
	unknown := needs.Encode([]needs.Need{{Demand: needs.Demand{Kind: needs.Feature, Subject: "geometryShader", VUID: "none"}}})
	for _, data := range [][]byte{nil, stored[:len(stored)-1], append([]byte{0xff, 0}, stored...), unknown} {
		_, err := new(needs.Decoder).Decode(data)
		assert.ErrorContains(t, err, "damaged")
	}
}

func BenchmarkOf(b *testing.B) {
	var units []*analysis.Unit
	for _, path := range Modules(b, Samples(b), 1) {
		unit, err := analysis.Open(Read(b, path))
		require.NoError(b, err)
		_, err = unit.Reflection()
		require.NoError(b, err)
		units = append(units, unit)
	}
	for b.Loop() {
		for _, unit := range units {
			m, _ := unit.Reflection()
			needs.Encode(needs.Of(m, needs.CapabilityUses(m)))
		}
	}
}
