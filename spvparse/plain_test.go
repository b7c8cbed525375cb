package spvparse

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// The general decoder is the reference for the quick one, at every length of every opcode.
func TestPlainInstructionsDecodeAsAnyOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	compared := 0
	for op := range Opcodes() {
		for count := range maxPlainOperands + 2 {
			words := []uint32{uint32(count+1)<<16 | uint32(op)}
			for range count {
				words = append(words, random.Uint32N(24))
			}
			quick := &Instruction{Opcode: op, module: &Module{plain: sharedPlainTable(), words: words}}
			if !quick.module.decodePlain(quick, words[1:]) {
				continue
			}
			general := &Instruction{Opcode: op, module: &Module{plain: sharedPlainTable(), words: words}}
			d := decoder{module: general.module}
			require.Nil(t, d.decode(general), "%v", op)
			require.Equal(t, general.Operands().Len(), quick.Operands().Len(), "%v", op)
			for i, want := range general.Operands().spans {
				require.Equal(t, want, quick.Operands().spans[i], "%v", op)
			}
			require.Equal(t, [2]ID{general.Type, general.Result}, [2]ID{quick.Type, quick.Result}, "%v", op)
			require.Equal(t, general.module.HasUnknown, quick.module.HasUnknown, "%v", op)
			require.Equal(t, general.module.UndefinedIDs, quick.module.UndefinedIDs, "%v", op)
			compared++
		}
	}
	require.Greater(t, compared, 1000)
}
