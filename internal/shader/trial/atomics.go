package trial

import (
	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// compileAtomic lets the invocations take their turns in order.
func (m *machine) compileAtomic(in *spv.Instruction) func() {
	pointer := &m.register(reflect.FirstOperand(in))[0]
	kind, t := atomicKind(in), m.Pointee(reflect.FirstOperand(in))
	operand, result := &word{bits: 1}, &word{}
	isValued := m.needs[in.Position()]&valued != 0
	if id := reflect.Operand(in, "Value"); id != 0 && isValued {
		operand = &m.register(id)[0]
	}
	if in.Result != 0 {
		result = &m.register(in.Result)[0]
	}
	rests, update := byAtomic|byLane, atomicUpdate(in, t.Scalar())
	if update == nil {
		rests, update = rests|guessed, func(before, operand uint64) uint64 { return arbitrary(t, mix(before, operand)) }
	}
	return func() {
		m.noteStrayWrite(pointer)
		o, elsewhere := pointer.object, cell{bits: ofType(t, m.scenario.base), filled: m.trial}
		isShared := o != nil && o.cells != nil
		if isShared {
			m.touch(in, pointer, 1, kind)
			o.taint |= (rests&guessed | operand.taint | m.control) &^ (limiting | selective | byLane | counted)
		} else {
			m.noteEffect([]word{*pointer, *operand})
			if o != nil {
				o.isWritten = true
			}
		}
		if !isValued {
			return
		}
		all := (rests | operand.taint | pointer.taint) &^ inArray
		if isShared {
			all |= o.taint | fromShared
		} else if kind == atomicReading {
			all &^= byLane
		}
		m.set(result, m.keeps(in), all, true, func(l lane) uint64 {
			c := &elsewhere
			if at := pointer.at(l); isShared && at < uint64(len(o.cells)) {
				c = &o.cells[at]
			}
			before := m.content(c, in, t)
			c.bits, c.filled = update(before, operand.at(l)), m.trial
			return before
		})
	}
}

func atomicKind(in *spv.Instruction) accessKind {
	switch in.Opcode {
	case spv.OpAtomicLoad:
		return atomicReading
	case spv.OpAtomicStore, spv.OpAtomicExchange:
		return replacing
	}
	return updating
}

// atomicUpdate returns what an atomic leaves in memory, given what was there and its operand. It is nil if that is not computed.
func atomicUpdate(in *spv.Instruction, t constant.Type) func(before, operand uint64) uint64 {
	folded := func(op spv.Opcode) func(a, b uint64) uint64 {
		return func(a, b uint64) uint64 {
			bits, _ := constant.Fold(op, t, t, a, b)
			return bits
		}
	}
	keeping := func(order constant.Order, signed bool) func(a, b uint64) uint64 {
		return func(a, b uint64) uint64 {
			if (constant.Comparison{Order: order, Signed: signed}).Holds(a, b, t) {
				return a
			}
			return b
		}
	}
	switch in.Opcode {
	case spv.OpAtomicLoad:
		return func(before, _ uint64) uint64 { return before }
	case spv.OpAtomicStore, spv.OpAtomicExchange:
		return func(_, operand uint64) uint64 { return operand }
	case spv.OpAtomicIAdd, spv.OpAtomicIIncrement:
		return folded(spv.OpIAdd)
	case spv.OpAtomicISub, spv.OpAtomicIDecrement:
		return folded(spv.OpISub)
	case spv.OpAtomicAnd:
		return folded(spv.OpBitwiseAnd)
	case spv.OpAtomicOr:
		return folded(spv.OpBitwiseOr)
	case spv.OpAtomicUMin, spv.OpAtomicSMin:
		return keeping(constant.Less, in.Opcode == spv.OpAtomicSMin)
	case spv.OpAtomicUMax, spv.OpAtomicSMax:
		return keeping(constant.Greater, in.Opcode == spv.OpAtomicSMax)
	}
	return nil
}
