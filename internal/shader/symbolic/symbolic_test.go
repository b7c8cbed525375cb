package symbolic

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

// prelude gives an unknown %n, an unwritten %x, an array %four, and %sink to store results to.
var prelude = spvtest.Declare("sink", "Workgroup", "i32") + spvtest.Declare("four", "Workgroup", "array<i32,4>") +
	spvtest.Declare("given", "Input", "i32") + spvtest.Declare("x", "Private", "i32") + "%n = OpLoad %i32 %given\n"

const (
	writeX = "OpStore %x %n\n"
	useX   = "%value = OpLoad %i32 %x; OpStore %sink %value\n"
)

func run(t testing.TB, module []byte) (*Results, error) {
	t.Helper()
	parsed, err := spv.Parse(module)
	require.NoError(t, err)
	program, err := flow.Analyse(new(reflect.Module).ReflectAccepted(parsed, nil))
	require.NoError(t, err)
	results, err := Run(program)
	if err == nil {
		memory, err := flow.BuildMemorySSA(program)
		require.NoError(t, err)
		graph, err := flow.BuildDependenceGraph(memory)
		require.NoError(t, err)
		require.NoError(t, graph.Verify())
	}
	return results, err
}

func kindsIn(t testing.TB, code ...string) (kinds []Kind) {
	t.Helper()
	results, err := run(t, spvtest.Compute(prelude, strings.Join(code, "\n")))
	require.NoError(t, err)
	for _, f := range results.Faults {
		kinds = append(kinds, f.Kind)
	}
	return kinds
}

// when runs code if the test, an opcode and operands, holds. name keeps its ids apart.
func when(name, test, code string) string {
	opcode, operands, _ := strings.Cut(test, " ")
	return strings.ReplaceAll("%@c = "+opcode+" %bool "+operands+"; OpSelectionMerge %@m None\n"+
		"OpBranchConditional %@c %@t %@m; %@t = OpLabel\n", "@", name) + code + "\nOpBranch %" + name + "m; %" + name + "m = OpLabel\n"
}

// count runs code for each %i from 0 that is below the bound.
func count(bound, code string) string {
	return `OpBranch %before; %before = OpLabel; OpBranch %head; %head = OpLabel
		%i = OpPhi %i32 %i32(0) %before %next %latch; %more = OpSLessThan %bool %i ` + bound + `
		OpLoopMerge %end %latch None; OpBranchConditional %more %body %end; %body = OpLabel
		` + code + `
		OpBranch %latch; %latch = OpLabel; %next = OpIAdd %i32 %i %i32(1); OpBranch %head; %end = OpLabel
		`
}

func TestFaults(t *testing.T) {
	const storeAtI = "%p = OpAccessChain %ptr<Workgroup,i32> %four %i; OpStore %p %n"
	const longShift = "%shifted = OpShiftLeftLogical %i32 %n %i32(32)\n"
	writeAbove2 := when("a", "OpSGreaterThan %n %i32(2)", writeX)
	for name, c := range map[string]struct {
		code string
		want []Kind
	}{
		"never written":          {useX, []Kind{Uninitialized}},
		"read and dropped":       {"%_ = OpLoad %i32 %x", nil},
		"written on one arm":     {writeAbove2 + useX, []Kind{Uninitialized}},
		"used under a stricter":  {writeAbove2 + when("b", "OpSGreaterThanEqual %n %i32(3)", useX), nil},
		"used under a looser":    {writeAbove2 + when("b", "OpSGreaterThanEqual %n %i32(2)", useX), []Kind{Uninitialized}},
		"loop that may not run":  {count("%n", writeX) + useX, []Kind{Uninitialized}},
		"loop that runs":         {count("%i32(100000)", writeX) + useX, nil},
		"after a long loop":      {count("%i32(100000)", "") + useX, []Kind{Uninitialized}},
		"counter in range":       {count("%i32(4)", storeAtI), nil},
		"counter past the end":   {count("%i32(5)", storeAtI), []Kind{OutOfBounds}},
		"counter under unknown":  {count("%i32(5)", when("a", "OpSLessThan %i %n", storeAtI)), nil},
		"counter after the loop": {count("%i32(4)", "") + storeAtI, []Kind{OutOfBounds}},
		"long shift":             {longShift + "OpStore %sink %shifted", []Kind{LongShift}},
		"long shift passed over": {longShift + "%r = OpSelect %i32 %false %shifted %n; OpStore %sink %r", nil},
		"zero divisor":           {"%r = OpSMod %i32 %n %null<i32>; OpStore %sink %r", []Kind{ZeroDivisor}},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, kindsIn(t, c.code)) })
	}
}

func TestOutputs(t *testing.T) {
	results, err := run(t, spvtest.Shader("Fragment", prelude, spvtest.Declare("out", "Output", "vec3<i32>"),
		"%r = OpAccessChain %ptr<Output,i32> %out %u32(0); %g = OpAccessChain %ptr<Output,i32> %out %u32(1)",
		"OpStore %r %n", when("a", "OpIEqual %n %i32(1)", "OpStore %g %n")))
	require.NoError(t, err)
	require.Len(t, results.Outputs, 1)
	var got []string
	for _, part := range results.Outputs[0].Parts {
		got = append(got, fmt.Sprint(part.Written, part.Exit != nil, part.Condition != nil))
	}
	assert.Equal(t, []string{"true false false", "true true true", "false true false"}, got)
}

func TestADoublingChainOfCallsIsStillChecked(t *testing.T) {
	code := []string{"%_ = OpFunctionCall %void %f60",
		spvtest.Function("f0", "OpNop"), spvtest.Function("last", "%r = OpSDiv %i32 %i32(1) %i32(0); OpStore %sink %r")}
	for i := 1; i <= 60; i++ {
		call := fmt.Sprintf("%%_ = OpFunctionCall %%void %%f%d", i-1)
		code = append(code, spvtest.Function(fmt.Sprint("f", i), call, call))
	}
	assert.Equal(t, []Kind{ZeroDivisor}, kindsIn(t, append(code, "%_ = OpFunctionCall %void %last")...))
}

func TestRecursionAndIrreducibleFlowAreTakenToWrite(t *testing.T) {
	assert.Empty(t, kindsIn(t, spvtest.Function("f", "%_ = OpFunctionCall %void %f"), "%_ = OpFunctionCall %void %f", useX))
	tangle := spvtest.Function("f", `%c = OpUndef %bool; OpBranchConditional %c %a %b
		%a = OpLabel; OpBranchConditional %c %b %end; %b = OpLabel; OpBranch %a; %end = OpLabel`)
	assert.Empty(t, kindsIn(t, tangle, "%_ = OpFunctionCall %void %f", useX))
}

func TestDeepNesting(t *testing.T) {
	const depth = 400
	var branches, loops, ends, loopEnds []string
	for i := range depth {
		named := func(text string) string { return strings.ReplaceAll(text, "@", fmt.Sprint(i)) }
		branches = append(branches, named("%c@ = OpINotEqual %bool %n %i32(@); OpSelectionMerge %m@ None\n"+
			"OpBranchConditional %c@ %t@ %m@; %t@ = OpLabel"))
		loops = append(loops, named("OpBranch %h@; %h@ = OpLabel; OpLoopMerge %m@ %l@ None; OpBranch %t@; %t@ = OpLabel"))
		i = depth - 1 - i
		ends = append(ends, named("OpBranch %m@; %m@ = OpLabel"))
		loopEnds = append(loopEnds, named("OpBranch %l@; %l@ = OpLabel; OpBranchConditional %true %h@ %m@; %m@ = OpLabel"))
	}
	assert.Equal(t, []Kind{Uninitialized}, kindsIn(t, strings.Join(branches, "\n"), strings.Join(ends, "\n"), useX))

	_, err := run(t, spvtest.Compute(strings.Join(loops, "\n"), strings.Join(loopEnds, "\n")))
	assert.ErrorIs(t, err, flow.ErrTooComplex)
}

// Each condition is held to its truth table over five atoms.
func TestConditionsAgreeWithTruthTables(t *testing.T) {
	c := conditions{budget: &budget{most: 1 << 30}}
	c.reset()
	tables := map[cond]uint32{never: 0, always: 1<<32 - 1}
	made := []cond{never, always}
	for i, table := range []uint32{0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00, 0xffff0000} {
		made = append(made, c.atom(atom{test: test{subject: uint64(i)}}))
		tables[made[len(made)-1]] = table
	}
	var tableOf func(f cond) uint32
	tableOf = func(f cond) uint32 {
		if table, known := tables[f]; known {
			return table
		}
		n := c.nodes[f]
		atom := tables[made[1+n.atom]]
		return atom&tableOf(n.high) | ^atom&tableOf(n.low)
	}
	random := rand.New(rand.NewPCG(1, 2))
	byTable := map[uint32]cond{}
	for range 2000 {
		pick := func() cond { return made[random.IntN(len(made))] }
		f, g, h := pick(), pick(), pick()
		chosen := c.ite(f, g, h)
		want := tableOf(f)&tableOf(g) | ^tableOf(f)&tableOf(h)
		require.Equal(t, want, tableOf(chosen))
		if same, seen := byTable[want]; seen {
			require.Equal(t, same, chosen)
		}
		require.Equal(t, tableOf(f)&tableOf(g), tableOf(c.restrict(f, g))&tableOf(g))
		byTable[want], made = chosen, append(made, chosen)
	}
}
