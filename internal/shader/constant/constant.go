// Package constant folds operations on scalar constants. An integer is held as its bits,
// zero-extended, and a Boolean as 0 or 1. A result that the specification leaves undefined, such as
// a division by zero, is not folded.
package constant

import spv "github.com/spvdb/spvdb/spvparse"

// Type is the type of an operand or result.
type Type struct {
	Opcode spv.Opcode // that declares it
	spv.NumberType
}

func (t Type) isIntegerOrBool() bool {
	return t.Opcode == spv.OpTypeInt && t.Width <= 64 || t.Opcode == spv.OpTypeBool
}

// SignExtend reads the low bits as a signed integer of this width.
func SignExtend(bits uint64, width uint32) int64 {
	unused := 64 - min(width, 64)
	return int64(bits<<unused) >> unused
}

func truncate(bits uint64, width uint32) uint64 {
	unused := 64 - min(width, 64)
	return bits << unused >> unused
}

// Fold computes an operation on one or two integers or Booleans, given its first and last operands.
// operand is the type of the first.
func Fold(op spv.Opcode, result, operand Type, first, last uint64) (bits uint64, ok bool) {
	if !result.isIntegerOrBool() || !operand.isIntegerOrBool() {
		return 0, false
	}
	if result.Opcode == spv.OpTypeInt {
		bits, ok = arithmetic(op, first, last, operand.Width)
		return truncate(bits, result.Width), ok
	}
	holds, ok := predicate(op, operand, first, last)
	if holds {
		return 1, ok
	}
	return 0, ok
}

func arithmetic(op spv.Opcode, a, b uint64, width uint32) (bits uint64, ok bool) {
	switch op {
	case spv.OpUConvert:
		return a, true
	case spv.OpSConvert:
		return uint64(SignExtend(a, width)), true
	case spv.OpSNegate:
		return -a, true
	case spv.OpNot:
		return ^a, true
	case spv.OpIAdd:
		return a + b, true
	case spv.OpISub:
		return a - b, true
	case spv.OpIMul:
		return a * b, true
	case spv.OpBitwiseAnd:
		return a & b, true
	case spv.OpBitwiseOr:
		return a | b, true
	case spv.OpBitwiseXor:
		return a ^ b, true
	case spv.OpShiftLeftLogical:
		return a << b, b < uint64(width)
	case spv.OpShiftRightLogical:
		return a >> b, b < uint64(width)
	case spv.OpShiftRightArithmetic:
		return uint64(SignExtend(a, width) >> b), b < uint64(width)
	}
	return divide(op, a, b, width)
}

func divide(op spv.Opcode, a, b uint64, width uint32) (bits uint64, ok bool) {
	x, y := SignExtend(a, width), SignExtend(b, width)
	if y == 0 {
		return 0, false
	}
	switch op {
	case spv.OpUDiv:
		return a / b, true
	case spv.OpUMod:
		return a % b, true
	case spv.OpSDiv:
		return uint64(x / y), true
	case spv.OpSRem:
		return uint64(x % y), true
	case spv.OpSMod:
		r := x % y
		if r != 0 && (r < 0) != (y < 0) {
			r += y
		}
		return uint64(r), true
	}
	return 0, false
}

func predicate(op spv.Opcode, operand Type, a, b uint64) (holds, ok bool) {
	switch op {
	case spv.OpLogicalNot:
		return a == 0, true
	case spv.OpLogicalAnd:
		return a&b != 0, true
	case spv.OpLogicalOr:
		return a|b != 0, true
	case spv.OpLogicalEqual:
		return a == b, true
	case spv.OpLogicalNotEqual:
		return a != b, true
	}
	c, ok := ComparisonOf(op, operand)
	return c.Holds(a, b, operand), ok
}
