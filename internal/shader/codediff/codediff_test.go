package codediff

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/canon"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/source"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func open(t *testing.T, data []byte) *reflect.Module {
	unit, err := analysis.Open(data)
	require.NoError(t, err)
	m, err := unit.Reflection()
	require.NoError(t, err)
	return m
}

func changes(before, after *reflect.Module) (lines []string) {
	for _, hunk := range Match(before, after).Hunks(source.Of(before), source.Of(after)) {
		for _, line := range hunk.Lines {
			if line.Change != Same {
				lines = append(lines, string(line.Change)+" "+line.Text)
			}
		}
	}
	return lines
}

func TestOnlyWhatChangedShows(t *testing.T) {
	code := spvtest.Declare("x", "Private", "f32") + spvtest.Declare("y", "Private", "f32") + `
		OpName %a "a"; OpName %b "b"; OpName %c "c"
		%a = OpLoad %f32 %x; %b = OpFAdd %f32 %a %f32(1); %c = OpFMul %f32 %b %a; OpStore %y %c`
	for _, c := range []struct {
		from, to string
		want     []string
	}{
		{"%a = OpLoad", "%unused = OpConstant %u32 9; %a = OpLoad", nil},
		{"OpFAdd", "OpFSub", []string{"removed %b = OpFAdd %f32 %a %f32(1)", "added %b = OpFSub %f32 %a %f32(1)"}},
		{"%f32(1)", "%f32(2)", []string{"removed %b = OpFAdd %f32 %a %f32(1)", "added %b = OpFAdd %f32 %a %f32(2)"}},
		{"OpStore %y %c", "OpStore %y %b", []string{"removed OpStore %y %c", "added OpStore %y %b"}},
		{"OpStore %y %c", "OpStore %y %c; OpStore %x %c", []string{"added OpStore %x %c"}},
		{"OpStore", "OpCapability Int64; OpStore", []string{"added OpCapability Int64"}},
		{"OpStore", "OpDecorate %c NoContraction; OpStore", []string{
			"removed %c = OpFMul %f32 %b %a", "added %c = OpFMul %f32 %b %a ; NoContraction",
		}},
	} {
		assert.Equal(t, c.want, changes(open(t, spvtest.Compute(code)), open(t, spvtest.Compute(strings.Replace(code, c.from, c.to, 1)))), c.to)
	}
}

func TestManyEditsAreAllFound(t *testing.T) {
	const length = 3000
	random := rand.New(rand.NewPCG(1, 2))
	var sequences [2][]string
	kept := 0
	for range length {
		item := fmt.Sprint(random.IntN(length))
		sequences[oldSide] = append(sequences[oldSide], item)
		if random.IntN(10) == 0 {
			item = fmt.Sprint(random.IntN(length))
		} else {
			kept++
		}
		sequences[newSide] = append(sequences[newSide], item)
	}
	common := align(sequences)
	assert.Greater(t, len(common), kept*99/100)
	last := [2]int{-1, -1}
	for _, at := range common {
		require.Equal(t, sequences[oldSide][at[oldSide]], sequences[newSide][at[newSide]])
		require.True(t, at[oldSide] > last[oldSide] && at[newSide] > last[newSide])
		last = at
	}
}

// scrambled returns a module with other ids and, if asked, with no names.
func scrambled(t *testing.T, m *reflect.Module, random *rand.Rand, strips bool) *reflect.Module {
	words, ids := slices.Clone(m.Words()), random.Perm(int(m.Bound)-1)
	kept := slices.Clone(words[:m.Instructions[0].Offset()])
	for i := range m.Instructions {
		in := &m.Instructions[i]
		for op := range in.Operands().All() {
			if op.Kind().IsID() {
				words[op.Offset()] = uint32(ids[op.ID()-1] + 1)
			}
		}
		if !strips || !strings.HasSuffix(in.Opcode.String(), "Name") {
			kept = append(kept, words[in.Offset():][:len(in.Words())]...)
		}
	}
	return open(t, m.Encode(kept))
}

func checkFolder(t *testing.T, pattern string) {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	random := rand.New(rand.NewPCG(3, 4))
	var last *reflect.Module
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		m := open(t, data)
		assert.Empty(t, changes(m, scrambled(t, m, random, false)), path)
		assert.Empty(t, changes(m, scrambled(t, m, random, true)), path)
		if last != nil && canon.CodeHash(last.Module) != canon.CodeHash(m.Module) {
			assert.NotEmpty(t, changes(last, m), path)
		}
		last = m
	}
}

func TestIDsAndNamesAreNoChange(t *testing.T) { checkFolder(t, spvtest.Repo("testdata/*/*.spv")) }

func TestIDsAndNamesAreNoChangeInTheSamples(t *testing.T) {
	checkFolder(t, filepath.Join(spvtest.Samples(t), "*/[a-g]*/*.spv"))
}

func TestPrecisionChanges(t *testing.T) {
	code := func(number, more string) *reflect.Module {
		return open(t, spvtest.Compute(spvtest.Declare("x", "Private", number),
			fmt.Sprintf("%%a = OpLoad %%%[1]s %%x; %%b = OpFMul %%%[1]s %%a %%a; OpStore %%x %%b", number), more))
	}
	full := code("f32", "")
	assert.False(t, MayChangePrecision(full, full))
	relaxed := code("f32", "OpDecorate %x RelaxedPrecision; OpDecorate %b RelaxedPrecision")
	assert.True(t, MayChangePrecision(full, relaxed))
	assert.Equal(t, []PrecisionChange{{"highp", "mediump", []string{"x"}, 1}}, Match(full, relaxed).PrecisionChanges())
	assert.Equal(t, []PrecisionChange{{"16-bit", "highp", []string{"x"}, 2}}, Match(code("f16", ""), full).PrecisionChanges())
	assert.Empty(t, Match(full, code("f32", "%c = OpFAdd %f32 %a %a; OpDecorate %c RelaxedPrecision")).PrecisionChanges())
}
