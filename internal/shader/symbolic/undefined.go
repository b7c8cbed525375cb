package symbolic

import (
	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

func (op *operation) isShift() bool {
	return op.Opcode == spv.OpShiftLeftLogical || op.Opcode == spv.OpShiftRightLogical ||
		op.Opcode == spv.OpShiftRightArithmetic
}

func (op *operation) isIntegerDivision() bool {
	switch op.Opcode {
	case spv.OpUDiv, spv.OpSDiv, spv.OpUMod, spv.OpSMod, spv.OpSRem:
		return true
	}
	return false
}

func (op *operation) isBitField() bool {
	return op.Opcode == spv.OpBitFieldInsert || op.Opcode == spv.OpBitFieldSExtract || op.Opcode == spv.OpBitFieldUExtract
}

func (op *operation) isClamp() bool { return op.extended != nil && op.name()[1:] == "Clamp" }

// canBeUndefined reports whether some operands leave the operation's result undefined.
func (op *operation) canBeUndefined() bool {
	return op.isShift() || op.isIntegerDivision() || op.isBitField() || op.isClamp() || op.name() == "SmoothStep" || op.name() == "Pow"
}

// whereConstant returns where two values are constants that a test objects to, by returning them as numbers.
// It notes the first such in the fault.
func (m *machine) whereConstant(fault *Fault, a, b value, objection func(a, b value) []float64) cond {
	if !a.known() || !b.known() {
		return never
	}
	fault.Counted = (a.flags|b.flags)&counted != 0
	return m.where(a, b, func(a, b value) cond {
		if a.form != concrete || b.form != concrete {
			return never
		}
		operands := objection(a, b)
		if fault.Operands == nil {
			fault.Operands = operands
		}
		return condOf(operands != nil)
	})
}

func (m *machine) raiseWhere(kind Kind, a, b value, objection func(a, b value) []float64) int32 {
	fault := Fault{Kind: kind}
	when := m.whereConstant(&fault, a, b, objection)
	return m.raise(when, fault)
}

func objectIf(objectionable bool, operands ...float64) []float64 {
	if !objectionable {
		return nil
	}
	return append([]float64{}, operands...)
}

// checkOperands returns the faults of one component of an operation that can be undefined.
func (m *machine) checkOperands(op *operation, given *operands) int32 {
	first, second, last := given.values[0], given.values[1], given.last()
	switch {
	case op.isShift():
		return m.raiseWhere(LongShift, last, last, func(amount, _ value) []float64 {
			width := op.first.Number.Width
			return objectIf(amount.bits >= uint64(width), number(amount, op.last, op.last.Number.Signed), float64(width))
		})
	case op.isIntegerDivision():
		return m.raiseWhere(ZeroDivisor, last, last, func(divisor, _ value) []float64 {
			return objectIf(divisor.bits == 0, 0)
		})
	case op.isBitField():
		return m.raiseWhere(LongBitField, given.values[given.count-2], last, func(offset, count value) []float64 {
			width := uint64(op.first.Number.Width)
			isLong := offset.bits > width || count.bits > width-offset.bits
			return objectIf(isLong, number(offset, op.last, true), number(count, op.last, true), float64(width))
		})
	case op.isClamp():
		return m.raiseWhere(BoundsOutOfOrder, second, last, func(low, high value) []float64 {
			t, signed := op.first, op.isSigned()
			reversed := constant.Comparison{Order: constant.Greater, Signed: signed}.Holds(low.bits, high.bits, t.Scalar())
			return objectIf(reversed, number(low, t, signed), number(high, t, signed))
		})
	case op.name() == "Pow":
		return m.checkPower(first, second)
	}
	if m.edgesFall(op, first, second) {
		return m.raise(always, Fault{Kind: EdgesOutOfOrder})
	}
	return m.raiseWhere(EdgesOutOfOrder, first, second, func(low, high value) []float64 {
		return objectIf(low.float() >= high.float(), low.float(), high.float())
	})
}

func (m *machine) checkPower(base, exponent value) int32 {
	negative := m.raiseWhere(NegativeBase, base, base, func(base, _ value) []float64 {
		return objectIf(base.float() < 0, base.float())
	})
	zero := m.raiseWhere(ZeroBase, base, exponent, func(base, exponent value) []float64 {
		return objectIf(base.float() == 0 && exponent.float() <= 0, 0, exponent.float())
	})
	return m.unite(negative, zero)
}

// edgesFall finds edges that are one unknown and constant offsets from it, as in smoothstep(r, r - 0.01, d).
func (m *machine) edgesFall(op *operation, low, high value) bool {
	if low.form != symbol || high.form != symbol {
		return false
	}
	lowBase, lowOffset := m.offsetOf(op, low)
	highBase, highOffset := m.offsetOf(op, high)
	return lowBase.form == symbol && lowBase.bits == highBase.bits && lowOffset >= highOffset
}

// offsetOf splits a scalar that was just computed as the sum of a value and a constant.
func (m *machine) offsetOf(op *operation, v value) (base value, offset float64) {
	def := &m.Instructions[v.origin]
	isSum := def.Opcode == spv.OpFAdd || def.Opcode == spv.OpFSub
	if !isSum || m.typeOf(def) != op.first || m.get(def.Result).bits != v.bits {
		return v, 0
	}
	left, right := reflect.BinaryOperands(def)
	base, added := m.get(left), m.get(right)
	switch {
	case added.form != concrete:
		return v, 0
	case def.Opcode == spv.OpFSub:
		return base, -added.float()
	}
	return base, added.float()
}
