package flow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/flow"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

func connect(p *flow.Program) (*flow.Graph, error) {
	m, err := flow.BuildMemorySSA(p)
	if err != nil {
		return nil, err
	}
	return flow.BuildDependenceGraph(m)
}

func graph(t testing.TB, module []byte) *flow.Graph {
	t.Helper()
	g, err := connect(program(t, module))
	require.NoError(t, err)
	require.NoError(t, g.Verify())
	return g
}

// when runs body if the condition holds. name keeps its labels apart from others.
func when(name, condition, body string) string {
	return fmt.Sprintf(`OpSelectionMerge %%%[1]s.end None; OpBranchConditional %[2]s %%%[1]s %%%[1]s.end
		%%%[1]s = OpLabel; %[3]s
		OpBranch %%%[1]s.end; %%%[1]s.end = OpLabel
		`, name, condition, body)
}

// counted is `for (int i = first; test; i = step) body`, as an unoptimising compiler writes it.
func counted(first, test, step, body string) string {
	return fmt.Sprintf(`%%i = OpVariable %%ptr<Function,i32> Function; OpStore %%i %s; OpBranch %%head
		%%head = OpLabel; OpLoopMerge %%end %%next None; OpBranch %%test
		%%test = OpLabel; %%n = OpLoad %%i32 %%i; %%more = %s; OpBranchConditional %%more %%body %%end
		%%body = OpLabel; %s
		OpBranch %%next
		%%next = OpLabel; %%old = OpLoad %%i32 %%i; %%new = %s; OpStore %%i %%new; OpBranch %%head
		%%end = OpLabel
		`, first, test, body, step)
}

func TestTripCounts(t *testing.T) {
	const up, below4 = "OpIAdd %i32 %old %i32(1)", "OpSLessThan %bool %n %i32(4)"
	for _, c := range []struct{ want, code string }{
		{"4", counted("%i32(0)", below4, up, "")},
		{"0", counted("%i32(9)", below4, up, "")},
		{"3", counted("%i32(-1)", "OpSLessThanEqual %bool %n %i32(1)", up, "")},
		{"5", counted("%i32(4)", "OpSGreaterThanEqual %bool %n %i32(0)", "OpISub %i32 %old %i32(1)", "")},
		{"7", counted("%i32(64)", "OpSLessThan %bool %i32(0) %n", "OpShiftRightArithmetic %i32 %old %i32(1)", "")},
		{"333334", counted("%i32(0)", "OpSLessThan %bool %n %i32(1000000)", "OpIAdd %i32 %old %i32(3)", "")},
		{"1001", counted("%i32(0)", "OpSLessThanEqual %bool %n %i32(1000)", up, "")},
		{"500", counted("%i32(0)", "OpINotEqual %bool %n %i32(1000)", "OpIAdd %i32 %old %i32(2)", "")},
		{"?", counted("%i32(0)", "OpINotEqual %bool %n %i32(1001)", "OpIAdd %i32 %old %i32(2)", "")},
		{"?", counted("%i32(0)", "OpSLessThanEqual %bool %n %i32(2147483647)", up, "")},
		{"?", counted("%i32(500)", "OpUGreaterThanEqual %bool %n %i32(0)", "OpISub %i32 %old %i32(1)", "")},
		{"?", "%k = OpSpecConstant %i32 4; OpDecorate %k SpecId 0\n" + counted("%i32(0)", "OpSLessThan %bool %n %k", up, "")},
		{"?", "%c = OpUndef %bool\n" + counted("%i32(0)", below4, up, "OpBranchConditional %c %end %on; %on = OpLabel")},
		{"?", "%c = OpUndef %bool\n" + counted("%i32(0)", below4, up, when("skip", "%c", "OpStore %i %i32(2)"))},
		{"4", `OpBranch %first; %first = OpLabel; OpBranch %head
			%head = OpLabel; %n = OpPhi %i32 %i32(0) %first %new %head; %new = OpIAdd %i32 %n %i32(1)
			%more = OpSLessThan %bool %new %i32(4); OpLoopMerge %end %head None; OpBranchConditional %more %head %end
			%end = OpLabel`},
	} {
		g := graph(t, Compute(c.code))
		assert.Equal(t, c.want, g.TripCount(g.Functions[0].Loops[0]).String(), c.code)
	}
}

const mark = "OpMemoryBarrier %u32(1) %u32(0)\n"

// fragment has a varying condition, a flat one, and a uniform one.
func fragment(code ...string) []byte {
	return Shader("Fragment", Declare("uv", "Input", "f32", "Location 0"), Declare("id", "Input", "f32", "Location 1", "Flat"),
		Block("Push", "x f32 0"), Declare("push", "PushConstant", "Push"),
		`%u = OpLoad %f32 %uv; %varying = OpIsNan %bool %u; %f = OpLoad %f32 %id; %flat = OpIsNan %bool %f
		%px = OpAccessChain %ptr<PushConstant,f32> %push %u32(0); %x = OpLoad %f32 %px; %uniform = OpIsNan %bool %x`,
		strings.Join(code, "\n"))
}

// withFunctions is [fragment] for code that calls functions, which follow main.
func withFunctions(main string, functions ...string) []byte {
	last := "%last = OpFunction %void None %fn<>; %_ = OpLabel"
	return fragment(main, "OpReturn; OpFunctionEnd", strings.Join(functions, "\n"), last)
}

// splits has a 1 or a 0 for each mark, in order.
func splits(t *testing.T, module []byte, scope flow.Scope) (verdicts string) {
	g := graph(t, module)
	d, err := g.AnalyseDivergence(g.EntryPoints[0], scope)
	require.NoError(t, err)
	for i := range g.Instructions {
		if in := &g.Instructions[i]; in.Opcode == spv.OpMemoryBarrier {
			verdicts += map[bool]string{false: "0", true: "1"}[d.Splits(in)]
		}
	}
	return verdicts
}

func TestUniformity(t *testing.T) {
	const kill = "OpKill; %_ = OpLabel"
	const same = `%fnBool = OpTypeFunction %bool %bool
		%same = OpFunction %bool None %fnBool; %p = OpFunctionParameter %bool; %_ = OpLabel; OpReturnValue %p; OpFunctionEnd`
	for name, c := range map[string]struct {
		module         []byte
		quad, subgroup string
	}{
		"an arm, and the merge": {fragment(when("a", "%varying", mark), mark), "10", "10"},
		"a flat input":          {fragment(when("a", "%flat", mark), when("b", "%uniform", mark)), "00", "10"},
		"after a kill":          {fragment(mark, when("a", "%varying", kill), mark), "01", "01"},
		"after a demotion":      {fragment(when("a", "%varying", "OpDemoteToHelperInvocation"), mark), "0", "0"},
		"a constant branch":     {fragment(when("a", "%false", when("b", "%varying", kill)), mark), "0", "0"},
		"a flag in a variable": {fragment("%v = OpVariable %ptr<Function,bool> Function %false",
			when("a", "%varying", "OpStore %v %true"), "%set = OpLoad %bool %v", when("b", "%set", mark),
			"OpStore %v %uniform; %reset = OpLoad %bool %v", when("c", "%reset", mark)), "10", "10"},
		"a vote": {fragment("%any = OpGroupNonUniformAny %bool %u32(3) %varying", when("a", "%any", mark)), "0", "0"},
		"a loop that is left early": {fragment(counted("%i32(0)", "OpSLessThan %bool %n %i32(4)", "OpIAdd %i32 %old %i32(1)",
			"%fixed = OpLogicalNot %bool %uniform; OpBranchConditional %varying %end %on; %on = OpLabel;"+mark), mark,
			"%turns = OpLoad %i32 %i; %many = OpIEqual %bool %turns %i32(2)", when("a", "%many", mark)), "101", "101"},
		"each call by its own argument": {withFunctions(
			"%r = OpFunctionCall %bool %same %varying; %s = OpFunctionCall %bool %same %uniform\n"+
				when("a", "%r", mark)+when("b", "%s", mark), same), "10", "10"},
		"a callee under a branch": {withFunctions(when("a", "%flat", "%_ = OpFunctionCall %void %inner"), Function("inner", mark)), "0", "1"},
		"a callee that kills": {withFunctions(mark+when("a", "%varying", "%_ = OpFunctionCall %void %inner")+mark,
			Function("inner", kill)), "01", "01"},
	} {
		assert.Equal(t, c.quad, splits(t, c.module, flow.Quad), name)
		assert.Equal(t, c.subgroup, splits(t, c.module, flow.Subgroup), name)
	}
}

func dependencies(t *testing.T, module []byte) (list []string) {
	g := graph(t, module)
	all, err := g.Dependencies()
	require.NoError(t, err)
	for _, d := range all {
		output := "effect"
		if d.Output != nil {
			output = d.Output.Name
		}
		list = append(list, output+"<"+d.Input.Name)
	}
	slices.Sort(list)
	return list
}

func TestEveryComponentOfAColumnReachesItsMatrix(t *testing.T) {
	for _, first := range []string{"%f32(0)", "%undefined", "%x"} {
		got := dependencies(t, fragment(Declare("a", "Output", "f32", "Location 0"), `%undefined = OpUndef %f32
			%one = OpCompositeConstruct %vec2<f32> `+first+` %u; %other = OpCompositeConstruct %vec2<f32> `+first+` %f
			%m = OpCompositeInsert %mat2x2<f32> %one %null<mat2x2<f32>> 0; %n = OpCompositeInsert %mat2x2<f32> %other %m 1
			%y = OpCompositeExtract %f32 %n 1 1; OpStore %a %y`))
		assert.Subset(t, got, []string{"a<id", "a<uv"}, first)
	}
}

func TestDependencies(t *testing.T) {
	outputs := Declare("a", "Output", "f32", "Location 0") + Declare("b", "Output", "f32", "Location 1")
	buffer := Block("Data", "x f32 0") + Declare("data", "StorageBuffer", "Data") + At("data", 0, 0) +
		"%cell = OpAccessChain %ptr<StorageBuffer,f32> %data %u32(0)\n"
	for want, code := range map[string]string{
		"a<uv b<id":      "OpStore %a %x; OpStore %a %u; OpStore %b %f",
		"a<id a<push":    "OpStore %a %x\n" + when("if", "%flat", "OpStore %a %f32(0)"),
		"a<uv b<id b<uv": "OpStore %a %f32(0); OpStore %b %f\n" + when("if", "%varying", "OpDemoteToHelperInvocation"),
		"effect<uv":      when("if", "%varying", "OpKill; %_ = OpLabel"),
		"b<id": `%v = OpCompositeConstruct %vec2<f32> %u %f; %w = OpFAdd %vec2<f32> %v %v
			%y = OpCompositeExtract %f32 %w 1; OpStore %b %y`,
		"data<push":           buffer + "OpStore %cell %x",
		"a<data a<id data<id": buffer + "OpStore %cell %f; %back = OpLoad %f32 %cell; OpStore %a %back",
		"image<id image<uv": Declare("image", "UniformConstant", "image<1D>") + At("image", 0, 0) +
			"%handle = OpLoad %image<1D> %image; OpImageWrite %handle %f %u",
	} {
		assert.Equal(t, strings.Fields(want), dependencies(t, fragment(outputs, code)), code)
	}
}
