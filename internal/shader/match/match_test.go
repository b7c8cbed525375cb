package match_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/match"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

var inputs = strings.Join([]string{
	spvtest.Declare("inA", "Input", "f32", "Location 0"), spvtest.Declare("inB", "Input", "f32", "Location 1"),
	spvtest.Declare("shared", "Workgroup", "f32"), `%glsl = OpExtInstImport "GLSL.std.450"`,
	"%local = OpVariable %ptr<Function,f32> Function; %a = OpLoad %f32 %inA; %b = OpLoad %f32 %inB",
}, "\n")

func count(t *testing.T, pattern, code string, options match.Options) int {
	t.Helper()
	p, err := match.Compile(pattern)
	require.NoError(t, err)
	u, err := analysis.Open(spvtest.Shader("Fragment", inputs, code))
	require.NoError(t, err)
	matches, err := p.Find(u, options)
	require.NoError(t, err)
	return len(matches)
}

func TestPatterns(t *testing.T) {
	const product, throughLocal = "%m = OpFMul %f32 %a %b; ", "OpStore %local %m; %l = OpLoad %f32 %local; "
	for _, c := range []struct {
		pattern, code    string
		followed, direct int
	}{
		{"FAdd(FMul(_, _), _)", product + "%_ = OpFAdd %f32 %m %a; %_ = OpFAdd %f32 %a %m; %_ = OpFAdd %f32 %m %m; %_ = OpFAdd %f32 %a %b", 3, 3},
		{"FSub(FMul(_, _), _)", product + "%_ = OpFSub %f32 %m %a; %_ = OpFSub %f32 %a %m", 1, 1},
		{"opfadd(FMul, ...)", product + throughLocal + "%_ = OpFAdd %f32 %a %l", 1, 0},
		{`FNegate(Load("inB"))`, "%_ = OpFNegate %f32 %a; %_ = OpFNegate %f32 %b", 1, 1},
		{"FAdd(Load(Variable(Function)), _)", product + throughLocal + "%_ = OpFAdd %f32 %a %l", 1, 1},
		{"FAdd(FMul(_, _), _)", product + "OpStore %local %m; OpStore %local %a; %l = OpLoad %f32 %local; %_ = OpFAdd %f32 %a %l", 0, 0},
		{"FMul(x, x)", product + "%_ = OpFMul %f32 %a %a; %again = OpLoad %f32 %inA; %_ = OpFMul %f32 %a %again", 2, 1},
		{"FMul(x, x)", "%s = OpLoad %f32 %shared; OpStore %shared %a; %t = OpLoad %f32 %shared; %_ = OpFMul %f32 %s %t", 0, 0},
		{"FMul(x, x)", "OpStore %local %a; %s = OpLoad %f32 %local; OpStore %local %b; %t = OpLoad %f32 %local; %_ = OpFMul %f32 %s %t", 0, 0},
		{"FSub(FMul(x, _), x)", product + "%_ = OpFSub %f32 %m %a; %_ = OpFSub %f32 %m %b; %_ = OpFSub %f32 %m %m", 2, 2},
		{"Pow(_, 2)", "%_ = OpExtInst %f32 %glsl Pow %a %f32(2); %_ = OpExtInst %f32 %glsl Pow %f32(2) %a; %_ = OpExtInst %f32 %glsl Step %a %f32(2)", 1, 1},
		{"FMax(0.1, _)", "%_ = OpExtInst %f32 %glsl FMax %a %f32(0.1); %_ = OpExtInst %f32 %glsl FMax %a %f32(0.2)", 1, 1},
		{"FNegate(-2.0)", "%_ = OpFNegate %vec2<f32> %vec2<f32>(-2,-2); %_ = OpFNegate %vec2<f32> %vec2<f32>(-2,2)", 1, 1},
		{"FNegate(0)", "%_ = OpFNegate %vec2<f32> %null<vec2<f32>>", 1, 1},
		{"FNegate(2)", "%k = OpSpecConstant %f32 2; %_ = OpFNegate %f32 %k", 0, 0},
		{"FNegate(const)", "%k = OpSpecConstant %f32 2; %_ = OpFNegate %f32 %k; %_ = OpFNegate %f32 %a", 1, 1},
		{"IAdd(_, 0xFF|7)", "%_ = OpIAdd %u32 %u32(255) %u32(1); %_ = OpIAdd %u32 %u32(1) %u32(7); %_ = OpIAdd %u32 %u32(1) %u32(8)", 2, 2},
		{"FDiv|FMul", product + "%_ = OpFDiv %f32 %a %b", 2, 2},
		{"ControlBarrier(Workgroup, ...)", "OpControlBarrier %u32(2) %u32(2) %u32(264); OpControlBarrier %u32(3) %u32(2) %u32(264)", 1, 1},
		{"Load(_, Volatile)", "%_ = OpLoad %f32 %shared Volatile|Nontemporal; %_ = OpLoad %f32 %shared Nontemporal", 1, 1},
		{"Load(Variable(Workgroup))", "%_ = OpLoad %f32 %shared Nontemporal", 1, 1},
		{"Decorate(_, Location, 1)", "", 1, 1},
		{"TypeImage(_, 2D, ...)", "%_ = OpUndef %texture<2D>; %_ = OpUndef %texture<Cube>", 1, 1},
		{"CompositeConstruct(_, _)", "%_ = OpCompositeConstruct %vec2<f32> %a %b; %_ = OpCompositeConstruct %vec3<f32> %a %b %a", 1, 1},
	} {
		assert.Equal(t, c.followed, count(t, c.pattern, c.code, match.Options{}), "%s in %s", c.pattern, c.code)
		assert.Equal(t, c.direct, count(t, c.pattern, c.code, match.Options{Direct: true}), "direct %s in %s", c.pattern, c.code)
	}
}

func TestLoopsAndStagesNarrowASearch(t *testing.T) {
	loop := func(again string) string {
		return `%_ = OpFNegate %f32 %a; OpBranch %head; %head = OpLabel; %c = OpFOrdLessThan %bool %a %b; %_ = OpFNegate %f32 %b
			%_ = OpFunctionCall %void %helper; OpLoopMerge %end %head None; OpBranchConditional ` + again + ` %head %end; %end = OpLabel` +
			"\nOpReturn; OpFunctionEnd; %helper = OpFunction %void None %fn<>; %_ = OpLabel; %_ = OpFNegate %f32 %f32(1)" +
			"\nOpReturn; OpFunctionEnd; %uncalled = OpFunction %void None %fn<>; %_ = OpLabel; %_ = OpFNegate %f32 %f32(1)"
	}
	assert.Equal(t, 4, count(t, "FNegate", loop("%c"), match.Options{}))
	assert.Equal(t, 2, count(t, "FNegate", loop("%c"), match.Options{InLoop: true}))
	assert.Equal(t, 0, count(t, "FNegate", loop("%false"), match.Options{InLoop: true}))
	assert.Equal(t, 3, count(t, "FNegate", loop("%c"), match.Options{Stages: []spv.ExecutionModel{spv.ExecutionModelFragment}}))
	assert.Equal(t, 0, count(t, "FNegate", loop("%c"), match.Options{Stages: []spv.ExecutionModel{spv.ExecutionModelVertex}}))
}

func TestAPatternThatCouldNeverMatchIsRefused(t *testing.T) {
	for pattern, wanted := range map[string]string{
		"":                           "it ends where",
		"_":                          "must start with an instruction",
		"FMull(_, _)":                "did you mean",
		"FMul(_)":                    "FMul(Operand 1, Operand 2) is given 1 operand",
		"Pow(_, _, _)":               "is given 3 operands",
		"FMul(X, X)":                 "a named hole starts with a small letter",
		"FMul(_, _":                  "it ends where , or ) should be",
		"FMul(_, _) _":               "where the end should be",
		"FMul(..., _)":               "...)",
		"Variable(Privat)":           "there is no StorageClass",
		"CompositeExtract(_, FMul)":  "where the grammar has a LiteralInteger",
		`Load("open`:                 "a whole string",
		strings.Repeat("Not(", 1000): "more than 12 instructions",
	} {
		_, err := match.Compile(pattern)
		assert.ErrorContains(t, err, wanted, pattern)
	}
}
