package reflect

import (
	"math"

	spv "github.com/spvdb/spvdb/spvparse"
)

// maxParts bounds the composites that are computed part by part; larger ones stay unknown.
const maxParts = 1024

// evaluate computes an OpSpecConstantOp. A result that the specification leaves undefined, such
// as a division by zero, is unknown, and so is floating-point arithmetic.
func (m *Module) evaluate(op spv.Opcode, result *Type, arguments spv.Operands) value {
	var inputs []value
	var types []*Type
	var literals []uint32
	for arg := range arguments.All() {
		if arg.Kind().IsID() {
			inputs, types = append(inputs, m.valueOf(arg.ID())), append(types, m.ValueType(arg.ID()))
		} else {
			literals = append(literals, arg.Word())
		}
	}
	switch {
	case len(inputs) == 0:
		return value{}
	case op == spv.OpCompositeExtract:
		v := inputs[0]
		for _, index := range literals {
			v = v.at(index)
		}
		return v
	case op == spv.OpCompositeInsert:
		return m.insert(inputs[0], inputs[1], result, literals)
	case op == spv.OpVectorShuffle:
		return m.build(result, func(i uint32) value {
			switch first := uint32(types[0].Length.V); {
			case int(i) >= len(literals) || literals[i] == math.MaxUint32:
				return value{}
			case literals[i] < first:
				return inputs[0].at(literals[i])
			default:
				return inputs[1].at(literals[i] - first)
			}
		})
	case result.IsVector():
		return m.build(result, func(i uint32) value {
			lanes := make([]value, len(inputs))
			for j, input := range inputs {
				if lanes[j] = input; types[j].IsVector() {
					lanes[j] = input.at(i)
				}
			}
			return evaluateScalar(op, result.Element, types[0].Component(), lanes)
		})
	}
	return evaluateScalar(op, result, types[0], inputs)
}

func (m *Module) build(t *Type, part func(uint32) value) value {
	count := max(t.Length.V, int64(len(t.Fields)))
	if count > maxParts || !m.spend(4*int(count)) {
		return value{}
	}
	v := value{parts: make([]value, count)}
	for i := range v.parts {
		v.parts[i] = part(uint32(i))
	}
	return v
}

func (m *Module) insert(object, into value, t *Type, path []uint32) value {
	if len(path) == 0 {
		return object
	}
	return m.build(t, func(i uint32) value {
		switch {
		case i != path[0]:
			return into.at(i)
		case t.Opcode == spv.OpTypeStruct:
			return m.insert(object, into.at(i), t.Fields[i].Type, path[1:])
		}
		return m.insert(object, into.at(i), t.Element, path[1:])
	})
}

func evaluateScalar(op spv.Opcode, result, operand *Type, inputs []value) value {
	if op == spv.OpSelect && inputs[0].known {
		if inputs[0].bits != 0 {
			return inputs[1]
		}
		return inputs[2]
	}
	a, b := inputs[0], inputs[len(inputs)-1]
	if !a.known || !b.known || result.Number.Width > 64 {
		return value{}
	}
	if operand.Number.Float {
		return convertFloat(op, a.number(operand.Number), result.Number)
	}
	signed := func(v value) int64 {
		n, _ := v.number(spv.NumberType{Width: operand.Number.Width, Signed: true}).Int64()
		return n
	}
	if result.Opcode == spv.OpTypeBool {
		return compare(op, a.bits, b.bits, signed(a), signed(b))
	}
	bits, ok := arithmetic(op, a.bits, b.bits, signed(a), signed(b), uint64(operand.Number.Width))
	return value{known: ok, bits: scalarValue(bits).number(result.Number).Bits()}
}

func convertFloat(op spv.Opcode, from spv.Number, to spv.NumberType) value {
	f, ok := from.Float64()
	switch {
	case !ok || op != spv.OpFConvert || to.Encoding != nil || math.IsNaN(f):
		return value{}
	case to.Width == 64:
		return scalarValue(math.Float64bits(f))
	case to.Width == 32 && float64(float32(f)) == f: // the rounding of an inexact one is the driver's choice
		return scalarValue(uint64(math.Float32bits(float32(f))))
	}
	return value{}
}

// arithmetic takes each operand twice: zero-extended (a, b) and sign-extended (x, y).
func arithmetic(op spv.Opcode, a, b uint64, x, y int64, width uint64) (bits uint64, ok bool) {
	switch op {
	case spv.OpUConvert:
		return a, true
	case spv.OpSConvert:
		return uint64(x), true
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
		return a << b, b < width
	case spv.OpShiftRightLogical:
		return a >> b, b < width
	case spv.OpShiftRightArithmetic:
		return uint64(x >> b), b < width
	}
	if b == 0 || y == 0 {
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

func compare(op spv.Opcode, a, b uint64, x, y int64) value {
	switch op {
	case spv.OpLogicalNot:
		return boolValue(a == 0)
	case spv.OpLogicalAnd:
		return boolValue(a&b != 0)
	case spv.OpLogicalOr:
		return boolValue(a|b != 0)
	case spv.OpLogicalEqual, spv.OpIEqual:
		return boolValue(a == b)
	case spv.OpLogicalNotEqual, spv.OpINotEqual:
		return boolValue(a != b)
	case spv.OpULessThan:
		return boolValue(a < b)
	case spv.OpULessThanEqual:
		return boolValue(a <= b)
	case spv.OpUGreaterThan:
		return boolValue(a > b)
	case spv.OpUGreaterThanEqual:
		return boolValue(a >= b)
	case spv.OpSLessThan:
		return boolValue(x < y)
	case spv.OpSLessThanEqual:
		return boolValue(x <= y)
	case spv.OpSGreaterThan:
		return boolValue(x > y)
	case spv.OpSGreaterThanEqual:
		return boolValue(x >= y)
	}
	return value{}
}
