package reflect

import (
	"math"

	"github.com/spvdb/spvdb/internal/shader/constant"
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
	if !a.known || !b.known {
		return value{}
	}
	var folded value
	if op == spv.OpFConvert && operand.Number.Float {
		folded.bits, folded.known = constant.ConvertExactly(a.number(operand.Number), result.Number)
	} else {
		folded.bits, folded.known = constant.Fold(op, result.Scalar(), operand.Scalar(), a.bits, b.bits)
	}
	return folded
}

// Scalar returns the type as constant folding takes it.
func (t *Type) Scalar() constant.Type { return constant.Type{Opcode: t.Opcode, NumberType: t.Number} }
