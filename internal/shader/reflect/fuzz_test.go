package reflect_test

import (
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

// exercise does all that spvdb does with a module, and reports whether it was accepted.
func exercise(t *testing.T, data []byte) bool {
	m, err := analysis.Accept(data, reflect.DefaultLimits)
	if err != nil {
		require.Regexp(t, `^word \d+: |raise --max-`, err.Error())
		return false
	}
	require.NoError(t, m.Disassemble(io.Discard, spv.DisassembleOptions{}))
	list, err := m.Needs()
	require.NoError(t, err)
	decoded, err := new(needs.Decoder).Decode(needs.Encode(list))
	require.NoError(t, err)
	require.True(t, slices.Equal(list, decoded))
	for _, r := range tables.Catalog.Relations {
		if r.PerModule() {
			rows, err := r.Rows(m)
			if err != nil {
				require.ErrorContains(t, err, "control flow") // and so no panic that was caught
				continue
			}
			for cell := range rows.Len * len(r.Columns) {
				rows.Cell(cell/len(r.Columns), cell%len(r.Columns))
			}
		}
	}
	return true
}

func FuzzParseReflectDisassemble(f *testing.F) {
	for _, path := range spvtest.Modules(f, spvtest.Repo("testdata/cases"), 1) {
		f.Add(spvtest.Read(f, path))
	}
	f.Add(nestedStructs(4, 2))
	f.Add(callChain(2))
	f.Fuzz(func(t *testing.T, data []byte) { exercise(t, data) })
}

// Changing bytes at random mostly breaks parsing. Changing operands gets further.
func TestDamagedOperandsNeverPanic(t *testing.T) {
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for _, path := range spvtest.Modules(t, dbtest.EveryKind(t).Write(t, t.TempDir()), 1) {
		m := parse(t, spvtest.Read(t, path))
		for range 100 {
			words := slices.Clone(m.Words())
			for range 1 + random.IntN(4) {
				if operands := m.Instructions[random.IntN(len(m.Instructions))].Operands(); operands.Len() > 0 {
					choices := []uint32{random.Uint32N(m.Bound), random.Uint32N(m.Bound), random.Uint32N(48), 1 << random.IntN(32), math.MaxUint32}
					words[operands.At(random.IntN(operands.Len())).Offset()] = choices[random.IntN(len(choices))]
				}
			}
			if exercise(t, spvtest.Bytes(words, binary.LittleEndian)) {
				accepted++
			}
		}
	}
	require.Greater(t, accepted, 1000)
}
