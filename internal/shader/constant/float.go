package constant

import (
	"math"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Number returns a constant's value. A float of any width is held as the bits of a float64, and
// signed says how to read an integer.
func Number(bits uint64, t Type, signed bool) float64 {
	switch {
	case t.Float:
		return math.Float64frombits(bits)
	case signed:
		return float64(SignExtend(bits, t.Width))
	}
	return float64(bits)
}

// fromNumber is the reverse of [Number]. It fails for what it cannot round as the type would.
func fromNumber(x float64, t Type) (bits uint64, ok bool) {
	const exact = 1 << 53
	switch {
	case math.IsNaN(x):
		return 0, false
	case t.Float && t.Width == 64:
		return math.Float64bits(x), true
	case t.Float:
		return math.Float64bits(float64(float32(x))), t.Width == 32 || x == math.Trunc(x) && math.Abs(x) <= 16
	case t.Opcode == spv.OpTypeInt && t.Width <= 64 && math.Abs(x) < min(exact, math.Exp2(float64(t.Width))):
		return truncate(uint64(int64(x)), t.Width), true
	}
	return 0, false
}

// FoldRounded is [Fold], and also does the floating-point arithmetic that indexes and bounds are
// commonly made with. It rounds to nearest, which a driver need not.
func FoldRounded(op spv.Opcode, result, operand Type, first, last uint64) (bits uint64, ok bool) {
	a, b := math.Float64frombits(first), math.Float64frombits(last)
	switch op {
	case spv.OpFNegate:
		return math.Float64bits(-a), true
	case spv.OpFAdd:
		return fromNumber(a+b, result)
	case spv.OpFSub:
		return fromNumber(a-b, result)
	case spv.OpFMul, spv.OpVectorTimesScalar:
		return fromNumber(a*b, result)
	case spv.OpFDiv:
		return fromNumber(a/b, result)
	case spv.OpFConvert, spv.OpConvertFToS, spv.OpConvertSToF:
		return fromNumber(Number(first, operand, true), result)
	case spv.OpConvertFToU, spv.OpConvertUToF:
		x := Number(first, operand, false)
		bits, ok = fromNumber(x, result)
		return bits, ok && x >= 0
	}
	return Fold(op, result, operand, first, last)
}

// FoldGLSL is [FoldRounded] for the instruction of GLSL.std.450 with this name.
func FoldGLSL(name string, result Type, x [4]float64) (bits uint64, ok bool) {
	switch name {
	case "FAbs", "SAbs":
		return fromNumber(math.Abs(x[0]), result)
	case "Floor":
		return fromNumber(math.Floor(x[0]), result)
	case "Ceil":
		return fromNumber(math.Ceil(x[0]), result)
	case "FMin", "NMin", "SMin", "UMin":
		return fromNumber(min(x[0], x[1]), result)
	case "FMax", "NMax", "SMax", "UMax":
		return fromNumber(max(x[0], x[1]), result)
	case "FClamp", "NClamp", "SClamp", "UClamp":
		bits, ok = fromNumber(min(max(x[0], x[1]), x[2]), result)
		return bits, ok && x[1] <= x[2]
	}
	return 0, false
}

// ConvertExactly folds an OpFConvert that needs no rounding, which would be the driver's choice.
// It gives the bits of the result's own format.
func ConvertExactly(from spv.Number, to spv.NumberType) (bits uint64, ok bool) {
	f, ok := from.Float64()
	switch {
	case !ok || to.Encoding != nil || math.IsNaN(f):
		return 0, false
	case to.Width == 64:
		return math.Float64bits(f), true
	}
	return uint64(math.Float32bits(float32(f))), to.Width == 32 && float64(float32(f)) == f
}
