package flow

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Excess is how far an index goes past a length that specialization sets, whatever it is set to.
type Excess struct {
	By   int64            // 0 where the index is the length itself
	Test *spv.Instruction // the branch of the loop whose counter takes it there; nil if there is none
}

// offset is a value plus a constant.
type offset struct {
	base  Value
	added int64
}

// ExcessOver finds an index that surely gets to a specialization constant or past it, in a block. That is one
// which is computed from the constant, or from a loop's counter that starts or ends at it.
func (m *Memory) ExcessOver(length, index spv.ID, b *Block) (Excess, bool) {
	limit, used := m.offsetOf(Value{ID: length}), m.offsetOf(Value{ID: index})
	candidates, test := []offset{{base: used.base}}, (*spv.Instruction)(nil)
	for l := b.Loop; l != nil && test == nil; l = l.Parent {
		if m.mergesAt(used.base, l.Header) {
			candidates, test = m.endsOfCounter(used.base, l, b)
		}
	}
	for _, c := range candidates {
		if by := c.added + used.added - limit.added; by >= 0 && m.isSameConstant(c.base.ID, limit.base.ID, maxConstantDepth) {
			return Excess{by, test}, true
		}
	}
	return Excess{}, false
}

func (m *Memory) offsetOf(v Value) (o offset) {
	for fuel := maxTraceSteps; fuel > 0; fuel-- {
		o.base = m.trace(v, &fuel)
		def := m.Def(o.base.ID)
		if def == nil || len(o.base.Path) > 0 {
			break
		}
		opcode := def.Opcode
		if opcode == spv.OpSpecConstantOp {
			opcode = spv.As[spv.InstSpecConstantOp](def).Operation
		}
		if opcode != spv.OpBitcast && opcode != spv.OpIAdd && opcode != spv.OpISub {
			break
		}
		operands := slices.Collect(reflect.IDs(def))
		left, right := operands[0], operands[len(operands)-1]
		switch first, last := m.Integer(left), m.Integer(right); {
		case opcode == spv.OpBitcast:
			v = Value{ID: left}
		case last.Known && opcode == spv.OpISub:
			v, o.added = Value{ID: left}, o.added-last.V
		case last.Known:
			v, o.added = Value{ID: left}, o.added+last.V
		case first.Known && opcode == spv.OpIAdd:
			v, o.added = Value{ID: right}, o.added+first.V
		default:
			return o
		}
	}
	return o
}

const maxConstantDepth = 6

// isSameConstant sees through glslang's repeating of an expression at each use.
func (m *Memory) isSameConstant(a, b spv.ID, depth int) bool {
	if m.Constant(a) == nil || m.Constant(b) == nil || a == b {
		return a == b && m.Constant(a) != nil
	}
	x, isOperation := m.Def(a).Typed().(spv.InstSpecConstantOp)
	y, isOtherOperation := m.Def(b).Typed().(spv.InstSpecConstantOp)
	return isOperation && isOtherOperation && depth > 0 && x.Operation == y.Operation &&
		slices.Equal(literals(m.Def(a)), literals(m.Def(b))) &&
		slices.EqualFunc(slices.Collect(reflect.IDs(m.Def(a))), slices.Collect(reflect.IDs(m.Def(b))),
			func(a, b spv.ID) bool { return m.isSameConstant(a, b, depth-1) })
}

func (m *Memory) mergesAt(v Value, header *Block) bool {
	if v.Version != nil {
		return v.Version.Kind == Merged && v.Version.Block == header
	}
	def := m.Def(v.ID)
	return def != nil && def.Opcode == spv.OpPhi && m.BlockAt(def.Position()) == header
}

// endsOfCounter returns the first value that a counter has in a block of its loop, and the last if it rises by one.
// Every turn must come by the block, after the loop's only way out.
func (m *Memory) endsOfCounter(counter Value, l *Loop, b *Block) (ends []offset, test *spv.Instruction) {
	blocks, exits := m.bodyOf(l)
	if len(l.Latches) != 1 || len(l.Header.Predecessors) != 2 || exits != 1 || !b.Dominates(l.Latches[0]) {
		return nil, nil
	}
	for _, exit := range blocks {
		goesOn, leaves := m.goesOn(exit, l)
		if !leaves || exit == b || !exit.Dominates(b) {
			continue
		}
		entry := l.Header.Predecessors[1-l.Header.edgeFrom(l.Latches[0])]
		ends = append(ends, m.offsetOf(m.incoming(counter, l.Header, entry)))
		step := m.offsetOf(m.incoming(counter, l.Header, l.Latches[0]))
		if last, ok := m.lastPassed(counter, exit, goesOn == 1); ok && step.base.Same(counter) && step.added == 1 {
			ends = append(ends, last)
		}
		return ends, exit.Terminator()
	}
	return nil, nil
}

// lastPassed returns the greatest value of a counter on which a test goes one way.
func (m *Memory) lastPassed(counter Value, test *Block, holds bool) (offset, bool) {
	def := m.Def(m.Origin(test.Condition()).ID)
	if def == nil {
		return offset{}, false
	}
	left, right := reflect.BinaryOperands(def)
	comparison, ok := constant.ComparisonOf(def.Opcode, m.ValueType(left).Scalar())
	if !holds {
		comparison.Order ^= constant.AnyOrder
	}
	tested, bound := m.offsetOf(Value{ID: left}), m.offsetOf(Value{ID: right})
	if !tested.base.Same(counter) {
		tested, bound, comparison.Order = bound, tested, comparison.Order.Mirrored()
	}
	bound.added -= tested.added
	if comparison.Order == constant.Less {
		bound.added--
	}
	return bound, ok && tested.base.Same(counter) && comparison.Order&^constant.Equal == constant.Less
}
