package flow_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

func analyse(t testing.TB, module []byte) (*flow.Program, error) {
	t.Helper()
	parsed, err := spv.Parse(module)
	require.NoError(t, err)
	return flow.Analyse(new(reflect.Module).ReflectAccepted(parsed, nil))
}

func program(t testing.TB, module []byte) *flow.Program {
	t.Helper()
	p, err := analyse(t, module)
	require.NoError(t, err)
	return p
}

// randomGraph returns a function whose blocks branch anywhere but to the entry.
func randomGraph(t *testing.T, random *rand.Rand) *flow.Function {
	n := 1 + random.IntN(14)
	var text strings.Builder
	text.WriteString("%c = OpUndef %u32; OpBranch %b0\n")
	for i := range n {
		fmt.Fprintf(&text, "%%b%d = OpLabel\n", i)
		if random.IntN(7) == 0 {
			text.WriteString("OpReturn\n")
			continue
		}
		fmt.Fprintf(&text, "OpSwitch %%c %%b%d", random.IntN(n+1))
		for value := range random.IntN(3) {
			fmt.Fprintf(&text, " !%d %%b%d", value, random.IntN(n+1))
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "%%b%d = OpLabel", n)
	return program(t, spvtest.Compute(text.String())).Functions[0]
}

// reached returns the blocks that paths from start get to without passing avoided.
func reached(start, avoided *flow.Block) map[*flow.Block]bool {
	seen := map[*flow.Block]bool{}
	var visit func(*flow.Block)
	visit = func(b *flow.Block) {
		if b != avoided && !seen[b] {
			seen[b] = true
			for _, successor := range b.Successors {
				visit(successor)
			}
		}
	}
	visit(start)
	return seen
}

func canReturn(start, avoided *flow.Block) bool {
	for b := range reached(start, avoided) {
		if b.Returns() {
			return true
		}
	}
	return false
}

func TestDominatorsAgreeWithTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		f := randomGraph(t, random)
		reachable := reached(f.Blocks[0], nil)
		for _, a := range f.Blocks {
			require.Equal(t, reachable[a], a.Reachable)
			without := reached(f.Blocks[0], a)
			for _, b := range f.Blocks {
				dominates := reachable[b] && !without[b]
				require.Equal(t, dominates, a.Dominates(b))
				if dominates && a != b {
					require.True(t, b.Dominator != b && b.Dominator.Dominates(b) && a.Dominates(b.Dominator))
				}
			}
		}
	}
}

func TestPostDominatorsAgreeWithTheirDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for checked := 0; checked < 300; {
		f := randomGraph(t, random)
		if slices.ContainsFunc(f.Order, func(b *flow.Block) bool { return !canReturn(b, nil) }) {
			continue
		}
		checked++
		for _, a := range f.Order {
			for _, b := range f.Order {
				require.Equal(t, !canReturn(b, a), a.PostDominates(b))
			}
		}
	}
}

func TestLoopsHoldExactlyTheBlocksOnCycles(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 600 {
		for _, b := range randomGraph(t, random).Order {
			onCycle := slices.ContainsFunc(b.Successors, func(s *flow.Block) bool { return reached(s, nil)[b] })
			require.Equal(t, onCycle, b.Loop != nil)
			for l := b.Loop; l != nil; l = l.Parent {
				require.True(t, l.Contains(b) && reached(l.Header, nil)[b] && reached(b, nil)[l.Header])
			}
		}
	}
}

func TestADeclaredLoopHoldsItsBreaks(t *testing.T) {
	f := program(t, spvtest.Compute(`%c = OpUndef %bool; OpBranch %outer
		%outer = OpLabel; OpLoopMerge %end %next None; OpBranch %inner
		%inner = OpLabel; OpLoopMerge %between %latch None; OpBranchConditional %c %break %latch
		%break = OpLabel; OpBranch %between
		%latch = OpLabel; OpBranchConditional %false %inner %between
		%between = OpLabel; OpBranch %next
		%next = OpLabel; OpBranchConditional %c %outer %end
		%end = OpLabel`)).Functions[0]
	var depths []int
	for _, b := range f.Blocks {
		depths = append(depths, b.LoopDepth())
	}
	assert.Equal(t, []int{0, 1, 2, 2, 2, 1, 1, 0}, depths)
	assert.Len(t, f.Loops[0].Latches, 1)
	assert.Empty(t, f.Loops[1].Latches, "do … while (false) never repeats")
}

func TestBrokenControlFlowIsAnError(t *testing.T) {
	for code, want := range map[string]string{
		"OpBranch %true; %_ = OpLabel":                           "which is not one of its blocks",
		"%_ = OpUndef %u32; %_ = OpLabel":                        "has no terminator",
		"OpReturn; %_ = OpIAdd %u32 %u32(1) %u32(1)":             "follows the end of block",
		"%_ = OpFunctionCall %void %true":                        "which is not a function",
		"OpSelectionMerge %true None; OpBranch %b; %b = OpLabel": "which is not one of its blocks",
	} {
		_, err := analyse(t, spvtest.Compute(code))
		require.ErrorContains(t, err, "the control flow of function main is broken", code)
		assert.ErrorContains(t, err, want, code)
	}
}

func TestUsersAreListedOncePerOperand(t *testing.T) {
	p := program(t, spvtest.Compute("%a = OpIAdd %u32 %u32(1) %u32(2); %b = OpIMul %u32 %a %a; %_ = OpISub %u32 %b %a"))
	var users []spv.Opcode
	for in := range p.Users(p.Functions[0].Blocks[0].Code[1].Result) {
		users = append(users, in.Opcode)
	}
	assert.Equal(t, []spv.Opcode{spv.OpIMul, spv.OpIMul, spv.OpISub}, users)
}
