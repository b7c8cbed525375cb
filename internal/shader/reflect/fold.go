package reflect

import spv "github.com/spvdb/spvdb/spvparse"

// Fold computes an operation on one or two integers or Booleans, given as their bits. operand is the
// type of the first. It fails for any other operation, and where the result is undefined.
func Fold(op spv.Opcode, result, operand *Type, first, last uint64) (bits uint64, ok bool) {
	if op == spv.OpSelect || !isIntegerOrBool(result) || !isIntegerOrBool(operand) {
		return 0, false
	}
	v := evaluateScalar(op, result, operand, []value{scalarValue(first), scalarValue(last)})
	return v.bits, v.known
}

func isIntegerOrBool(t *Type) bool { return t.Opcode == spv.OpTypeInt || t.Opcode == spv.OpTypeBool }
