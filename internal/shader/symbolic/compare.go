package symbolic

import (
	"math"

	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

func distance(a, b value, t *reflect.Type, signed bool) float64 {
	return math.Abs(number(a, t, signed) - number(b, t, signed))
}

// compare returns the condition under which a comparison of two numbers of type t is true.
func (m *machine) compare(c constant.Comparison, t *reflect.Type, a, b value) cond {
	shared := (a.flags | b.flags) & counted
	if a.form != concrete && b.form != concrete {
		a, b = m.asSymbol(a), m.asSymbol(b)
	}
	return m.where(a, b, func(a, b value) cond {
		if a.form == concrete && b.form == concrete {
			return condOf(c.Holds(a.bits, b.bits, t.Scalar()))
		}
		if a.form == b.form && a.bits == b.bits {
			return condOf(c.Order&constant.Equal != 0)
		}
		wanted := c.Order
		if a.form == concrete || b.form != concrete && a.bits > b.bits {
			a, b, wanted = b, a, wanted.Mirrored()
		}
		asked := test{subject: mix(a.bits, b.bits)}
		values := span{low: math.Inf(-1), high: math.Inf(1), integer: !t.Number.Float}
		if b.form == concrete {
			asked = test{subject: a.bits, bound: number(b, t, c.Signed)}
			values = m.narrow(values, a, t, c.Signed)
		}
		if wanted&(wanted-1) == 0 {
			asked.order = wanted
			return m.ask(asked, values, a.flags|b.flags|shared)
		}
		asked.order = constant.AnyOrder &^ wanted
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
	var lastID, lastButOne spv.ID
	for id := range reflect.IDs(def) {
		lastButOne, lastID = lastID, id
	}
	literal := func(id spv.ID) (float64, bool) {
		if c := m.Constant(id); c == nil || m.get(id).form != concrete {
			return 0, false
		}
		return number(m.get(id), t, signed), true
	}
	last, isLiteral := literal(lastID)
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
		if low, known := literal(lastButOne); known {
			s.low = low
		}
	}
	return s
}
