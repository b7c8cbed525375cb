package flow

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Integer returns the value of an integer, read as signed, if it is the same on every run. It folds
// arithmetic, and takes a parameter on which all calls agree. A specialization constant is not known.
func (m *Memory) Integer(id spv.ID) maybe.Int {
	t := m.ValueType(id)
	if t.Opcode != spv.OpTypeInt {
		return maybe.Int{}
	}
	fuel := maxTraceSteps
	bits, known := m.fold(Value{ID: id}, &fuel)
	return maybe.If(constant.SignExtend(bits, t.Number.Width), known)
}

// fold returns the bits of an integer or Boolean. Each level of its recursion burns fuel.
func (m *Memory) fold(v Value, fuel *int) (bits uint64, known bool) {
	*fuel--
	v = m.trace(v, fuel)
	if *fuel <= 0 {
		return 0, false
	}
	if f := m.Receiver(v); f != nil {
		return m.foldArguments(f, v, fuel)
	}
	if c := m.Constant(v.ID); c != nil {
		return constantBits(c, v.Path)
	}
	def := m.Def(v.ID)
	if def == nil || len(v.Path) > 0 || !isIntegerArithmetic(def) {
		return 0, false
	}
	left, right := reflect.BinaryOperands(def)
	a, known := m.fold(Value{ID: left}, fuel)
	b := a
	if known && right != 0 && right != left {
		b, known = m.fold(Value{ID: right}, fuel)
	}
	if !known {
		return 0, false
	}
	return m.apply(def, a, b)
}

func isIntegerArithmetic(in *spv.Instruction) bool {
	switch in.Opcode.Class() {
	case spv.ClassArithmetic, spv.ClassBit, spv.ClassConversion, spv.ClassRelationalAndLogical:
		return in.Arguments().Len() <= 2
	}
	return false
}

// apply computes an instruction on integers or Booleans, given its first and last operands.
func (m *Memory) apply(in *spv.Instruction, a, b uint64) (uint64, bool) {
	result, operand := m.ValueType(in.Result), m.ValueType(reflect.FirstOperand(in))
	if in.Opcode == spv.OpBitcast {
		return a, result.Opcode == spv.OpTypeInt && operand.Opcode == spv.OpTypeInt
	}
	return constant.Fold(in.Opcode, result.Scalar(), operand.Scalar(), a, b)
}

func constantBits(c *reflect.Constant, path []int64) (uint64, bool) {
	if c.SpecDependent || len(path) > 0 {
		return 0, false
	}
	switch c.Bool() {
	case maybe.Of(true):
		return 1, true
	case maybe.Of(false):
		return 0, true
	}
	n, known := c.Number()
	return n.Bits(), known && !n.Float && n.Width <= 64
}

func (m *Memory) foldArguments(f *Function, v Value, fuel *int) (bits uint64, known bool) {
	if f.Linkage.Known {
		return 0, false // other modules can call it too
	}
	for _, call := range f.Callers {
		if !call.Block.Live {
			continue
		}
		argument, ok := m.passed(v, call, fuel)
		if !ok {
			return 0, false
		}
		given, ok := m.fold(argument, fuel)
		if !ok || known && given != bits {
			return 0, false
		}
		bits, known = given, true
	}
	return bits, known
}
