package constant

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	spv "github.com/spvdb/spvdb/spvparse"
)

var (
	byteType  = Type{spv.OpTypeInt, spv.NumberType{Width: 8}}
	boolType  = Type{Opcode: spv.OpTypeBool}
	floatType = Type{spv.OpTypeFloat, spv.NumberType{Width: 32, Float: true}}
)

func TestEveryPairOfBytesFoldsAsGoComputesIt(t *testing.T) {
	for op, compute := range map[spv.Opcode]func(a, b uint8) (uint8, bool){
		spv.OpIAdd:                 func(a, b uint8) (uint8, bool) { return a + b, true },
		spv.OpIMul:                 func(a, b uint8) (uint8, bool) { return a * b, true },
		spv.OpShiftRightArithmetic: func(a, b uint8) (uint8, bool) { return uint8(int8(a) >> b), b < 8 },
		spv.OpSMod: func(a, b uint8) (uint8, bool) {
			x, y := float64(int8(a)), float64(int8(b))
			return uint8(int(x - y*math.Floor(x/y))), b != 0
		},
	} {
		for pair := range uint64(1 << 16) {
			a, b := pair>>8, pair&0xff
			want, defined := compute(uint8(a), uint8(b))
			if got, ok := Fold(op, byteType, byteType, a, b); ok != defined || ok && got != uint64(want) {
				t.Fatalf("%v of %d and %d is %d, %t", op, a, b, got, ok)
			}
		}
	}
}

func TestComparisonsReadTheSignFromTheOpcode(t *testing.T) {
	for op, want := range map[spv.Opcode]uint64{spv.OpSLessThan: 1, spv.OpULessThan: 0, spv.OpINotEqual: 1, spv.OpSGreaterThanEqual: 0} {
		got, ok := Fold(op, boolType, byteType, 0xff, 1)
		assert.True(t, ok, op)
		assert.Equal(t, want, got, op)
	}
}

func TestOnlyFoldRoundedTakesFloats(t *testing.T) {
	one, three := math.Float64bits(1), math.Float64bits(3)
	_, ok := Fold(spv.OpFDiv, floatType, floatType, one, three)
	assert.False(t, ok)
	third, ok := FoldRounded(spv.OpFDiv, floatType, floatType, one, three)
	assert.True(t, ok)
	assert.Equal(t, math.Float64bits(float64(float32(1.0/3))), third)
	_, ok = FoldRounded(spv.OpFDiv, floatType, floatType, 0, 0)
	assert.False(t, ok, "a NaN")
}
