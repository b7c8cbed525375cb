package symbolic

import (
	"math"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// comparison is the orders for which an instruction gives true. NaNs are left out: no fault rests on one.
type comparison struct {
	order  order
	signed bool
}

// comparisonOf gives no order for any other operation.
func comparisonOf(op *operation) comparison {
	switch op.Opcode {
	case spv.OpIEqual, spv.OpFOrdEqual, spv.OpFUnordEqual:
		return comparison{equal, op.first.Number.Signed}
	case spv.OpINotEqual, spv.OpFOrdNotEqual, spv.OpFUnordNotEqual:
		return comparison{less | greater, op.first.Number.Signed}
	case spv.OpSLessThan, spv.OpULessThan, spv.OpFOrdLessThan, spv.OpFUnordLessThan:
		return comparison{less, op.Opcode != spv.OpULessThan}
	case spv.OpSLessThanEqual, spv.OpULessThanEqual, spv.OpFOrdLessThanEqual, spv.OpFUnordLessThanEqual:
		return comparison{less | equal, op.Opcode != spv.OpULessThanEqual}
	case spv.OpSGreaterThan, spv.OpUGreaterThan, spv.OpFOrdGreaterThan, spv.OpFUnordGreaterThan:
		return comparison{greater, op.Opcode != spv.OpUGreaterThan}
	case spv.OpSGreaterThanEqual, spv.OpUGreaterThanEqual, spv.OpFOrdGreaterThanEqual, spv.OpFUnordGreaterThanEqual:
		return comparison{greater | equal, op.Opcode != spv.OpUGreaterThanEqual}
	}
	return comparison{}
}

func distance(a, b value, t *reflect.Type, signed bool) float64 {
	return math.Abs(number(a, t, signed) - number(b, t, signed))
}

func orderOfConstants(a, b value, t *reflect.Type, signed bool) order {
	switch {
	case t.Number.Float:
		return orderOf(a.float(), b.float())
	case signed:
		return orderOf(signExtended(a, t), signExtended(b, t))
	}
	return orderOf(a.bits, b.bits)
}

// compare returns the condition under which a comparison of two numbers of type t is true.
func (m *machine) compare(c comparison, t *reflect.Type, a, b value) cond {
	shared := (a.flags | b.flags) & counted
	if a.form != constant && b.form != constant {
		a, b = m.asSymbol(a), m.asSymbol(b)
	}
	return m.where(a, b, func(a, b value) cond {
		if a.form == constant && b.form == constant {
			return condOf(orderOfConstants(a, b, t, c.signed)&c.order != 0)
		}
		if a.form == b.form && a.bits == b.bits {
			return condOf(c.order&equal != 0)
		}
		wanted := c.order
		if a.form == constant || b.form != constant && a.bits > b.bits {
			a, b, wanted = b, a, wanted.mirrored()
		}
		asked := test{subject: mix(a.bits, b.bits)}
		values := span{low: math.Inf(-1), high: math.Inf(1), integer: !t.Number.Float}
		if b.form == constant {
			asked = test{subject: a.bits, bound: number(b, t, c.signed)}
			values = m.narrow(values, a, t, c.signed)
		}
		if wanted&(wanted-1) == 0 {
			asked.order = wanted
			return m.ask(asked, values, a.flags|b.flags|shared)
		}
		asked.order = anyOrder &^ wanted
		return m.not(m.ask(asked, values, a.flags|b.flags|shared))
	})
}

// asSymbol spares trying every arm of a choice against an unknown, which makes many atoms that say little.
func (m *machine) asSymbol(v value) value {
	if v.form != chosen {
		return v
	}
	result := value{form: symbol, flags: doubtful}
	m.derive(&result, v)
	return result
}

// narrow keeps to the values that the instruction which computed v can give, so that
// the cases 0, 1 and 2 are seen to be all that i % 3 has.
func (m *machine) narrow(s span, v value, t *reflect.Type, signed bool) span {
	if s.integer && !signed {
		s.low = 0
	}
	if v.origin == 0 || v.unset != never {
		return s
	}
	def := &m.Instructions[v.origin]
	count := def.Arguments().Len()
	literal := func(i int) (float64, bool) {
		id := flow.Argument(def, max(i, 0))
		if c := m.Constant(id); c == nil || m.get(id).form != constant {
			return 0, false
		}
		return number(m.get(id), t, signed), true
	}
	last, isLiteral := literal(count - 1)
	if !isLiteral {
		return s
	}
	ext, _ := def.ExtInst()
	switch name := ext.String(); {
	case def.Opcode == spv.OpBitwiseAnd && last >= 0:
		s.low, s.high, s.zeroBits = 0, last, ^uint64(last)
	case def.Opcode == spv.OpUMod || def.Opcode == spv.OpSMod || def.Opcode == spv.OpSRem:
		s.low, s.high = 0, math.Abs(last)-1
	case def.Opcode == spv.OpShiftRightLogical:
		s.low, s.high = 0, math.Exp2(float64(t.Number.Width)-last)-1
	case def.Opcode == spv.OpBitFieldUExtract:
		s.low, s.high = 0, math.Exp2(last)-1
	case name[1:] == "Min":
		s.high = last
	case name[1:] == "Max":
		s.low = last
	case name[1:] == "Clamp":
		s.high = last
		if low, known := literal(count - 2); known {
			s.low = low
		}
	}
	return s
}
