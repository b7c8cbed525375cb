package symbolic

import (
	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// number returns a concrete value as a number. signed says how to read an integer.
func number(v value, t *reflect.Type, signed bool) float64 {
	return constant.Number(v.bits, t.Scalar(), signed)
}

// isSigned says how an extended instruction reads its integers.
func (op *operation) isSigned() bool { return op.name()[0] != 'U' }

// fold computes an operation on concrete values, if it is one that indices and bounds are commonly made with.
func fold(op *operation, given *operands) (value, bool) {
	if op.extended == nil {
		bits, ok := constant.FoldRounded(op.Opcode, op.result.Scalar(), op.first.Scalar(), given.values[0].bits, given.last().bits)
		return value{form: concrete, bits: bits}, ok
	}
	var numbers [len(given.values)]float64
	for i, v := range given.all() {
		numbers[i] = number(v, op.first, op.isSigned())
	}
	bits, ok := constant.FoldGLSL(op.name(), op.result.Scalar(), numbers)
	return value{form: concrete, bits: bits}, ok
}
