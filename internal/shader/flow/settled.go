package flow

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// settled returns the scopes within which one scalar of the result at hand is uniform although its
// operands are not, as gl_GlobalInvocationID.x / 64 is in a workgroup of 64.
func (b *builder) settled(component int) channels {
	left, right := reflect.BinaryOperands(b.in)
	switch b.in.Opcode {
	case spv.OpDPdxCoarse, spv.OpDPdyCoarse, spv.OpFwidthCoarse:
		return inQuad
	case spv.OpISub:
		global, local := b.inputAt(left, component), b.inputAt(right, component)
		if global.is(spv.BuiltInGlobalInvocationId) && local.is(spv.BuiltInLocalInvocationId) && global.component == local.component {
			return anyScope
		}
	case spv.OpUDiv, spv.OpSDiv:
		if b.inputAt(right, component).is(spv.BuiltInSubgroupSize) {
			return inQuad | inSubgroup // as meant, though nothing promises it
		}
		return b.splitsAt(left, right, component, func(bound int64) int64 { return bound })
	case spv.OpShiftRightLogical, spv.OpShiftRightArithmetic:
		return b.splitsAt(left, right, component, func(bits int64) int64 { return 1 << (bits & 31) })
	case spv.OpULessThan, spv.OpSLessThan, spv.OpUGreaterThanEqual, spv.OpSGreaterThanEqual:
		return b.splitsAt(left, right, component, func(bound int64) int64 { return bound }) |
			b.splitsAt(right, left, component, func(bound int64) int64 { return bound + 1 })
	case spv.OpULessThanEqual, spv.OpSLessThanEqual, spv.OpUGreaterThan, spv.OpSGreaterThan:
		return b.splitsAt(left, right, component, func(bound int64) int64 { return bound + 1 }) |
			b.splitsAt(right, left, component, func(bound int64) int64 { return bound })
	}
	return 0
}

func (s *source) is(builtIn spv.BuiltIn) bool { return s != nil && s.builtIn() == maybe.Of(builtIn) }

// inputAt returns the scalar of an input that one scalar of an operand is a copy of, or nil.
func (b *builder) inputAt(operand spv.ID, component int) *source {
	leaves := b.list(b.value(operand))
	n := &b.nodes[leaves[min(component, len(leaves)-1)]]
	if n.kind != variableNode || n.link == 0 {
		return nil
	}
	return &b.sources[n.link-1]
}

// splitsAt returns every scope if one operand is an invocation's index, and the result changes only
// where one workgroup's indexes end. boundary says where it changes, given the other operand.
func (b *builder) splitsAt(operand, otherOperand spv.ID, component int, boundary func(int64) int64) channels {
	index := b.inputAt(operand, component)
	if index == nil || len(b.EntryPoints) != 1 {
		return 0
	}
	other := Value{ID: otherOperand}
	if b.ValueType(other.ID).IsVector() {
		other.Path = []int64{int64(component)}
	}
	fuel := maxTraceSteps
	constant, known := b.fold(other, &fuel)
	e, at := b.EntryPoints[0], boundary(int64(constant))
	size := localSize(e, index.component)
	if index.is(spv.BuiltInLocalInvocationIndex) {
		size *= localSize(e, 1) * localSize(e, 2)
	}
	switch {
	case !known || size == 0:
	case index.is(spv.BuiltInGlobalInvocationId) && at%size == 0:
		return anyScope
	case (index.is(spv.BuiltInLocalInvocationId) || index.is(spv.BuiltInLocalInvocationIndex)) && (at >= size || at == 0):
		return anyScope
	}
	return 0
}
