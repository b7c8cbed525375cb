package flow_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

// analyseAll runs every analysis, and returns the first error.
func analyseAll(p *flow.Program) error {
	p.Costs()
	p.CallContexts()
	g, err := connect(p)
	if err != nil {
		return err
	}
	for _, f := range g.Functions {
		for _, l := range f.Loops {
			g.TripCount(l)
		}
	}
	if _, err := g.Dependencies(); err != nil {
		return err
	}
	if _, err := g.FindDependentReads(); err != nil {
		return err
	}
	_, err = g.AnalyseUniformity()
	return err
}

// callChain has main call f0, and each function call the next twice.
func callChain(length int, last string) []byte {
	functions := []string{Function(fmt.Sprint("f", length), last)}
	for i := range length {
		call := fmt.Sprintf("%%_ = OpFunctionCall %%void %%f%d", i+1)
		functions = append(functions, Function(fmt.Sprint("f", i), call, call))
	}
	return withFunctions(when("a", "%varying", "%_ = OpFunctionCall %void %f0"), functions...)
}

func TestCallsAreNeverExpanded(t *testing.T) {
	barriers := func(module []byte) string {
		p := program(t, module)
		require.NoError(t, analyseAll(p))
		return p.Costs()[0].Counts[flow.Barriers].String()
	}
	assert.Equal(t, fmt.Sprint(1<<60), barriers(callChain(60, mark)))
	assert.Equal(t, "?", barriers(callChain(63, mark)), "past 63 bits")
	assert.Equal(t, "?", barriers(callChain(2, mark+"%_ = OpFunctionCall %void %f0")), "recursion")
	assert.Equal(t, "1", splits(t, callChain(60, mark), flow.Quad))
}

// nest returns code with a mark inside depth copies of open and close, in which # is the level.
func nest(depth int, open, close string) []byte {
	var text strings.Builder
	text.WriteString("%v = OpVariable %ptr<Function,f32> Function %f32(0)\n")
	for level := range depth {
		text.WriteString(strings.ReplaceAll(open, "#", fmt.Sprint(level)) + "\n")
	}
	text.WriteString("OpStore %v %x\n" + mark)
	for level := depth - 1; level >= 0; level-- {
		text.WriteString(strings.ReplaceAll(close, "#", fmt.Sprint(level)) + "\n")
	}
	return fragment(text.String(), "%_ = OpLoad %f32 %v", mark)
}

func TestDeepNests(t *testing.T) {
	depth := 4000
	if os.Getenv("SPVDB_PEERS") != "" {
		depth = 100_000
	}
	for name, module := range map[string][]byte{
		"if": nest(depth, "OpSelectionMerge %m# None; OpBranchConditional %varying %t# %m#; %t# = OpLabel", "OpBranch %m#; %m# = OpLabel"),
		"while": nest(depth, "OpBranch %h#; %h# = OpLabel; OpLoopMerge %m# %c# None; OpBranchConditional %varying %t# %m#; %t# = OpLabel",
			"OpBranch %c#; %c# = OpLabel; OpBranch %h#; %m# = OpLabel"),
	} {
		t.Run(name, func(t *testing.T) {
			if err := analyseAll(program(t, module)); err != nil {
				require.ErrorIs(t, err, flow.ErrTooComplex)
				require.NotEqual(t, "if", name)
				return
			}
			assert.Equal(t, "10", splits(t, module, flow.Quad))
		})
	}
}

func TestWorkThatGrowsWithTheSquareIsRefused(t *testing.T) {
	module := nest(4000, "OpBranch %h#; %h# = OpLabel", "OpBranchConditional %varying %h# %m#; %m# = OpLabel")
	assert.ErrorIs(t, analyseAll(program(t, module)), flow.ErrTooComplex)
}

// TestDamageNeverPanics swaps ids at random, which makes irreducible flow, recursion and ill-typed code.
func TestDamageNeverPanics(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	analysed := 0
	for _, path := range Modules(t, Repo("testdata"), 1) {
		whole, err := spv.Parse(Read(t, path))
		if err != nil || len(whole.Instructions) > 1000 {
			continue
		}
		for range 40 {
			parsed, err := spv.Parse(withSwappedIDs(whole, random))
			if err != nil {
				continue
			}
			if p, err := flow.Analyse(new(reflect.Module).ReflectAccepted(parsed, nil)); err == nil {
				require.NoError(t, analyseAll(p), path)
				analysed++
			}
		}
	}
	assert.Greater(t, analysed, 200)
}

func withSwappedIDs(m *spv.Module, random *rand.Rand) []byte {
	words := slices.Clone(m.Words())
	var offsets []int
	for i := range m.Instructions {
		for op := range m.Instructions[i].Operands().All() {
			if op.Kind().IsID() && op.Kind() != spv.KindIdResult && m.Instructions[i].Opcode.Class() != spv.ClassDebug {
				offsets = append(offsets, op.Offset())
			}
		}
	}
	for i := 0; i < 4 && len(offsets) > 0; i++ {
		words[offsets[random.IntN(len(offsets))]] = words[offsets[random.IntN(len(offsets))]]
	}
	return Bytes(words, binary.LittleEndian)
}
