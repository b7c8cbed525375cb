package canon_test

import (
	"encoding/binary"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/canon"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

func parse(t testing.TB, data []byte) *spv.Module {
	t.Helper()
	m, err := spv.Parse(data)
	require.NoError(t, err)
	return m
}

func hashes(t testing.TB, data []byte) (code, canonical [32]byte) {
	t.Helper()
	m := parse(t, data)
	return canon.CodeHash(m), canon.Hash(m)
}

func assertSame(t testing.TB, a, b []byte, name string) {
	t.Helper()
	codeA, canonicalA := hashes(t, a)
	codeB, canonicalB := hashes(t, b)
	assert.True(t, codeA == codeB && canonicalA == canonicalB, "the hashes differ: %s", name)
}

func assertDifferent(t testing.TB, a, b []byte, name string) {
	t.Helper()
	codeA, canonicalA := hashes(t, a)
	codeB, canonicalB := hashes(t, b)
	assert.True(t, codeA != codeB && canonicalA != canonicalB, "the hashes are equal: %s", name)
}

const sum = "%a = OpIAdd %u32 %u32(1) %u32(2); %b = OpISub %u32 %a %u32(1)\n"

func TestWhatKeepsTheHashes(t *testing.T) {
	const relaxed = "OpDecorate %a RelaxedPrecision"
	base := spvtest.Compute(relaxed, sum)
	words := parse(t, base).Words()
	with := func(text string) []byte { return spvtest.Compute(text, relaxed, sum) }
	for name, same := range map[string][]byte{
		"debug instructions": with(`%f = OpString "a.comp"; OpSource GLSL 450 %f "text"; OpName %a "sum"; OpLine %f 1 1`),
		"debug info": with(`OpExtension "SPV_KHR_non_semantic_info"; %d = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
			%_ = OpExtInst %void %d DebugNoLine`),
		"byte order":            spvtest.Bytes(words, binary.BigEndian),
		"generator":             spvtest.Bytes(append([]uint32{words[0], words[1], 8 << 16}, words[3:]...), binary.LittleEndian),
		"a repeated decoration": with(relaxed),
		"an unused constant":    with("%_ = OpConstant %f32 7"),
		"an unused block":       with(spvtest.Block("B", "x f32 0")),
		"an unused local":       with("%_ = OpVariable %ptr<Function,f32> Function"),
	} {
		assertSame(t, base, same, name)
	}
}

func TestWhatChangesTheHashes(t *testing.T) {
	base := spvtest.Compute(sum)
	with := func(text ...string) []byte { return spvtest.Compute(append(text, sum)...) }
	sampler := func(binding int) string {
		return spvtest.Declare("s", "UniformConstant", "sampler") + spvtest.At("s", 0, binding)
	}
	const specialized = "%k = OpSpecConstant %u32 1; OpDecorate %k SpecId "
	const size = "OpDecorate %size BuiltIn WorkgroupSize; %size = OpConstantComposite %vec3<u32> %u32(1) %u32(1) "
	const locals = "%x = OpVariable %ptr<Function,u32> Function; %y = OpVariable %ptr<Function,u32> Function; OpStore %x %u32(1)\n"
	const group = "OpDecorate %g RelaxedPrecision; %g = OpDecorationGroup; OpGroupDecorate %g "
	const long = "%long = OpTypeStruct %u32; %_ = OpUndef %long; OpTypeStructContinuedINTEL "
	for name, pair := range map[string][2][]byte{
		"operand order":            {base, spvtest.Compute(strings.Replace(sum, "%a %u32(1)", "%u32(1) %a", 1))},
		"the version":              {base, with("Version 1.3")},
		"a capability":             {base, with("OpCapability Int64")},
		"an extension":             {base, with(`OpExtension "SPV_KHR_multiview"`)},
		"what is decorated":        {with("OpDecorate %a RelaxedPrecision"), with("OpDecorate %b RelaxedPrecision")},
		"what a group decorates":   {with(group + "%a"), with(group + "%b")},
		"an unused binding":        {base, with(sampler(0))},
		"its number":               {with(sampler(0)), with(sampler(1))},
		"an unused SpecId":         {with(specialized + "0"), with(specialized + "1")},
		"an unused WorkgroupSize":  {with(size + "%u32(1)"), with(size + "%u32(2)")},
		"which of two like locals": {with(locals + "%_ = OpLoad %u32 %x"), with(locals + "%_ = OpLoad %u32 %y")},
		"the sign of zero":         {with("%_ = OpFNegate %f32 %f32(0.0)"), with("%_ = OpFNegate %f32 %f32(-0.0)")},
		"a continued struct":       {with(long + "%u32"), with(long + "%u32 %u32")},
		// Renumbered, the two would be equal, though the raw word names another constant in each.
		"an unknown opcode": {with("60000 !3"), with(`%_ = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"; 60000 !3`)},
	} {
		assertDifferent(t, pair[0], pair[1], name)
	}
}

func TestOnlyTheCodeHashSeesAPrintf(t *testing.T) {
	printf := func(format string) []byte {
		return spvtest.Compute(`%p = OpExtInstImport "NonSemantic.DebugPrintf"; %s = OpString "` + format + `"; %_ = OpExtInst %void %p DebugPrintf %s`)
	}
	codeA, canonicalA := hashes(t, printf("a"))
	codeB, canonicalB := hashes(t, printf("b"))
	silent, _ := hashes(t, spvtest.Compute())
	assert.NotEqual(t, codeA, codeB)
	assert.Equal(t, silent, canonicalA)
	assert.Equal(t, silent, canonicalB)
}

func TestStrippedAndRenumberedCopiesShareTheHashes(t *testing.T) {
	spvtest.EachOutsideModule(t, func(t *testing.T, path string) {
		stripped, err := exec.Command(spvtest.Peer(t, "spirv-opt"), "--skip-validation", "--strip-debug", "--compact-ids", path, "-o", "-").Output()
		require.NoError(t, err, path)
		assertSame(t, spvtest.Read(t, path), stripped, path)
	})
}

func TestDebugBuildsShareTheHashes(t *testing.T) {
	sources := spvtest.Repo("testdata/variants")
	compile := func(source string, flags ...string) []byte {
		out := filepath.Join(t.TempDir(), "out.spv")
		spvtest.Run(t, sources, "glslang", append(flags, "-V", "-DSHADOWS=1", "-DALPHA_TEST=1", "-DDEBUG_DEAD=1", source, "-o", out)...)
		return spvtest.Read(t, out)
	}
	for _, source := range []string{"lit.frag", "lit.vert"} {
		release := compile(source)
		for _, flag := range []string{"-g", "-g0", "-gV", "-gVS"} {
			assertSame(t, release, compile(source, flag), source+" "+flag)
		}
	}
}

func TestLikenessFallsAsCodeChanges(t *testing.T) {
	signature := canon.SignatureOf(parse(t, spvtest.Compute(sum)))
	var scores []float64
	for _, text := range []string{
		`OpName %a "sum"; ` + sum,
		strings.Replace(sum, "(2)", "(3)", 1),
		strings.Replace(sum, "OpIAdd", "OpIMul", 1),
		"%a = OpFAdd %f32 %f32(1) %f32(2); %b = OpFSub %f32 %a %f32(1)",
	} {
		scores = append(scores, signature.Likeness(parse(t, spvtest.Compute(text))))
	}
	assert.InDelta(t, 1, scores[0], 0)
	assert.IsDecreasing(t, scores)
}

func BenchmarkCodeHash(b *testing.B) {
	var modules []*spv.Module
	for _, path := range spvtest.Modules(b, spvtest.Corpus(b), 64) {
		if m, err := spv.Parse(spvtest.Read(b, path)); err == nil {
			modules = append(modules, m)
		}
	}
	for b.Loop() {
		for _, m := range modules {
			canon.CodeHash(m)
			canon.CodeSize(m)
		}
	}
}
