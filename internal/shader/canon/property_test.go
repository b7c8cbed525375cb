package canon_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/shader/canon"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

// eachModule gives check the project's modules and the samples, each with its own seeded source.
func eachModule(t *testing.T, check func(t *testing.T, path string, m *spv.Module, random *rand.Rand)) {
	each := func(t *testing.T, paths []string) {
		for i, path := range paths {
			if m, err := spv.Parse(spvtest.Read(t, path)); err == nil && !m.HasUnknown {
				check(t, path, m, rand.New(rand.NewPCG(23, uint64(i))))
			}
		}
	}
	each(t, spvtest.Modules(t, spvtest.Repo("testdata"), 1))
	t.Run("samples", func(t *testing.T) { each(t, spvtest.Modules(t, spvtest.Samples(t), 1)) })
	t.Run("corpus", func(t *testing.T) { each(t, spvtest.Modules(t, spvtest.Corpus(t), 16)) })
}

func instructionsOf(m *spv.Module) (list []*spv.Instruction) {
	for i := range m.Instructions {
		list = append(list, &m.Instructions[i])
	}
	return list
}

func assemble(m *spv.Module, list []*spv.Instruction) []byte {
	words := slices.Clone(m.Words()[:m.Instructions[0].Offset()])
	for _, in := range list {
		words = append(words, in.Words()...)
	}
	return spvtest.Bytes(words, binary.LittleEndian)
}

func shuffle[T any](list []T, random *rand.Rand) {
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

// renumbered also shuffles each entry point's interface.
func renumbered(m *spv.Module, random *rand.Rand) []byte {
	numbers := random.Perm(int(m.Bound) - 1)
	words := slices.Clone(m.Words())
	for _, in := range instructionsOf(m) {
		for op := range in.Operands().All() {
			if op.Kind().IsID() {
				words[op.Offset()] = uint32(numbers[op.ID()-1] + 1)
			}
		}
		if first, has := in.Operands().Named("Interface"); has && in.Opcode == spv.OpEntryPoint {
			shuffle(words[first.Offset():in.Offset()+len(in.Words())], random)
		}
	}
	return spvtest.Bytes(words, binary.LittleEndian)
}

func stripped(m *spv.Module) []byte {
	return assemble(m, slices.DeleteFunc(instructionsOf(m), func(in *spv.Instruction) bool {
		extended, _ := in.ExtInst()
		return in.Opcode.Class() == spv.ClassDebug && in.Opcode != spv.OpString || strings.Contains(extended.Set, "DebugInfo")
	}))
}

// reordered shuffles the functions, and all before them as far as each id stays defined before its uses.
func reordered(m *spv.Module, random *rand.Rand) []byte {
	var declarations, ordered []*spv.Instruction
	var functions [][]*spv.Instruction
	for _, in := range instructionsOf(m) {
		if in.Opcode == spv.OpFunction {
			functions = append(functions, nil)
		}
		if len(functions) == 0 {
			declarations = append(declarations, in)
		} else {
			functions[len(functions)-1] = append(functions[len(functions)-1], in)
		}
	}
	placed := map[*spv.Instruction]bool{}
	var place func(*spv.Instruction)
	place = func(in *spv.Instruction) {
		if placed[in] {
			return
		}
		placed[in] = true
		for op := range in.Operands().All() {
			if def := m.Def(op.ID()); op.Kind().IsID() && def != nil && def.Position() < in.Position() {
				place(def)
			}
		}
		ordered = append(ordered, in)
	}
	shuffle(declarations, random)
	for _, in := range declarations {
		place(in)
	}
	shuffle(functions, random)
	return assemble(m, append(ordered, slices.Concat(functions...)...))
}

func TestHashesSurviveRenumberingStrippingAndReordering(t *testing.T) {
	eachModule(t, func(t *testing.T, path string, m *spv.Module, random *rand.Rand) {
		original := assemble(m, instructionsOf(m))
		assertSame(t, original, renumbered(m, random), "renumbered "+path)
		assertSame(t, original, stripped(m), "stripped "+path)
		assertSame(t, original, reordered(m, random), "reordered "+path)
		twin := parse(t, renumbered(parse(t, stripped(m)), random))
		assert.InDelta(t, 1, canon.SignatureOf(m).Likeness(twin), 0, path)
	})
}

// meaningful returns the instructions that have an effect, by a naive fixed point.
func meaningful(m *spv.Module) (list []*spv.Instruction) {
	live := map[spv.ID]bool{}
	taken := map[*spv.Instruction]bool{}
	counts := func(in *spv.Instruction) bool {
		name := in.Opcode.String()
		extended, _ := in.ExtInst()
		switch {
		case in.Opcode.Class() == spv.ClassDebug || spv.IsNonSemantic(extended.Set) || strings.Contains(extended.Set, "DebugInfo"):
			return false
		case in.Opcode == spv.OpExtension:
			return !strings.Contains(in.Operands().At(0).Text(), "non_semantic") && !strings.Contains(in.Operands().At(0).Text(), "relaxed_ext")
		case in.Opcode.Class() == spv.ClassAnnotation:
			return live[in.Operands().At(0).ID()] || in.Opcode == spv.OpDecorate && in.Operands().At(1).String() == "SpecId"
		case in.Opcode == spv.OpVariable || in.Opcode == spv.OpUntypedVariableKHR:
			return live[in.Result] || in.Arguments().At(0).String() != "Function"
		case strings.HasPrefix(name, "OpType") || strings.Contains(name, "Constant") || name == "OpUndef" || name == "OpExtInstImport":
			return live[in.Result]
		}
		return true
	}
	for grown := true; grown; {
		grown = false
		for _, in := range slices.Backward(instructionsOf(m)) {
			if taken[in] || !counts(in) {
				continue
			}
			taken[in], grown = true, true
			list = append(list, in)
			for op := range in.Operands().All() {
				if op.Kind().IsID() {
					live[op.ID()] = true
				}
			}
		}
	}
	return list
}

// mutated changes an opcode, a literal or an id, or leaves an instruction out. It is nil if that changes nothing.
func mutated(m *spv.Module, live []*spv.Instruction, random *rand.Rand) (data []byte, what string) {
	in := live[random.IntN(len(live))]
	words := slices.Clone(m.Words())
	choice := random.IntN(in.Operands().Len() + 2)
	switch choice - in.Operands().Len() {
	case 0:
		if in.Opcode == spv.OpExtension { // a repeated one would become an unused import
			return nil, ""
		}
		words[in.Offset()]++
		return spvtest.Bytes(words, binary.LittleEndian), fmt.Sprint("the opcode at ", in.Position())
	case 1:
		isCopy := func(other *spv.Instruction) bool { return slices.Equal(other.Words(), in.Words()) }
		return assemble(m, slices.DeleteFunc(instructionsOf(m), isCopy)), fmt.Sprint("the loss of ", in.Position())
	}
	op := in.Operands().At(choice)
	other := live[random.IntN(len(live))]
	switch def := m.Def(op.ID()); {
	case !op.Kind().IsID():
		words[op.Offset()] ^= 1
	case op.Kind() == spv.KindIdResult || def == nil || other.Result == 0 || isLike(other, def):
		return nil, ""
	default:
		words[op.Offset()] = uint32(other.Result)
	}
	return spvtest.Bytes(words, binary.LittleEndian), fmt.Sprint("operand ", choice, " at ", in.Position())
}

// isLike reports whether one result might stand for the other with no change of meaning.
func isLike(a, b *spv.Instruction) bool {
	if a.Opcode == spv.OpConstant && b.Opcode == spv.OpConstant {
		return slices.Equal(a.Arguments().At(0).Words(), b.Arguments().At(0).Words())
	}
	return a.Opcode == b.Opcode && a.Opcode.Class() != spv.ClassArithmetic && a.Opcode != spv.OpLoad || a == b
}

func TestAnyChangeOfMeaningChangesTheHashes(t *testing.T) {
	const mutationsPerModule = 40
	eachModule(t, func(t *testing.T, path string, m *spv.Module, random *rand.Rand) {
		original, live := canon.Hash(m), meaningful(m)
		tried := 0
		for range mutationsPerModule {
			data, what := mutated(m, live, random)
			if changed, err := spv.Parse(data); err == nil {
				tried++
				assert.NotEqual(t, original, canon.Hash(changed), "%s: %s", path, what)
			}
		}
		assert.Positive(t, tried, path)
	})
}
