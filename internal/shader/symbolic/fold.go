package symbolic

import (
	"math"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

func signExtended(v value, t *reflect.Type) int64 {
	spare := 64 - min(t.Number.Width, 64)
	return int64(v.bits<<spare) >> spare
}

// number returns a constant's value. signed says how to read an integer.
func number(v value, t *reflect.Type, signed bool) float64 {
	switch {
	case t.Number.Float:
		return v.float()
	case signed:
		return float64(signExtended(v, t))
	}
	return float64(v.bits)
}

// numberValue is the reverse of [number]. It fails for what it cannot hold exactly.
func numberValue(x float64, t *reflect.Type) (value, bool) {
	const exact = 1 << 53
	switch width := t.Number.Width; {
	case math.IsNaN(x):
		return value{}, false
	case t.Number.Float && width == 64:
		return floatValue(x), true
	case t.Number.Float:
		return floatValue(float64(float32(x))), width == 32 || x == math.Trunc(x) && math.Abs(x) <= 16
	case t.Opcode == spv.OpTypeInt && width <= 64 && math.Abs(x) < min(exact, math.Exp2(float64(width))):
		return value{form: constant, bits: uint64(int64(x)) << (64 - width) >> (64 - width)}, true
	}
	return value{}, false
}

// fold computes an operation on constants, if it is one that indices and bounds are commonly made with.
func fold(op *operation, given *operands) (value, bool) {
	a, b := given.values[0], given.last()
	if op.extended != nil {
		return foldExtended(op, given)
	}
	switch op.Opcode {
	case spv.OpFNegate:
		return floatValue(-a.float()), true
	case spv.OpFAdd:
		return numberValue(a.float()+b.float(), op.result)
	case spv.OpFSub:
		return numberValue(a.float()-b.float(), op.result)
	case spv.OpFMul, spv.OpVectorTimesScalar:
		return numberValue(a.float()*b.float(), op.result)
	case spv.OpFDiv:
		return numberValue(a.float()/b.float(), op.result)
	case spv.OpFConvert, spv.OpConvertFToS, spv.OpConvertSToF:
		return numberValue(number(a, op.first, true), op.result)
	case spv.OpConvertFToU, spv.OpConvertUToF:
		x := number(a, op.first, false)
		v, ok := numberValue(x, op.result)
		return v, ok && x >= 0
	}
	bits, ok := reflect.Fold(op.Opcode, op.result, op.first, a.bits, b.bits)
	return value{form: constant, bits: bits}, ok
}

// isSigned says how an extended instruction reads its integers.
func (op *operation) isSigned() bool { return op.name()[0] != 'U' }

func foldExtended(op *operation, given *operands) (value, bool) {
	var x [len(given.values)]float64
	for i, v := range given.all() {
		x[i] = number(v, op.first, op.isSigned())
	}
	switch op.name() {
	case "FAbs", "SAbs":
		return numberValue(math.Abs(x[0]), op.result)
	case "Floor":
		return numberValue(math.Floor(x[0]), op.result)
	case "Ceil":
		return numberValue(math.Ceil(x[0]), op.result)
	case "FMin", "NMin", "SMin", "UMin":
		return numberValue(min(x[0], x[1]), op.result)
	case "FMax", "NMax", "SMax", "UMax":
		return numberValue(max(x[0], x[1]), op.result)
	case "FClamp", "NClamp", "SClamp", "UClamp":
		v, ok := numberValue(min(max(x[0], x[1]), x[2]), op.result)
		return v, ok && x[1] <= x[2]
	}
	return value{}, false
}
