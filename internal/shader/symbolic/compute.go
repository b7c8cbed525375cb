package symbolic

import (
	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// operation is an instruction whose result depends on its operands alone.
type operation struct {
	*spv.Instruction
	extended *spv.InstructionSpec // its instruction of GLSL.std.450, or nil
	// Of one component of the result, and of the first and last operands.
	result, first, last *reflect.Type
}

// operands holds one component of each operand. No operation that works by component has more.
type operands struct {
	values [4]value
	count  int
}

func (o *operands) all() []value { return o.values[:o.count] }
func (o *operands) last() value  { return o.values[o.count-1] }

func (op *operation) name() string {
	if op.extended == nil {
		return ""
	}
	return op.extended.Name
}

// firstOperand skips the set and number of an extended instruction.
func (op *operation) firstOperand() int {
	if op.extended != nil {
		return 2
	}
	return 0
}

func (op *operation) seed() value {
	seed := uint64(op.Opcode)<<32 | uint64(op.Type)
	if op.extended != nil {
		seed |= uint64(op.extended.Number) << 48
	}
	return value{form: symbol, bits: seed, origin: int32(op.Position())}
}

// computeWhole takes every part of the result to depend on every part of the operands.
func (m *machine) computeWhole(op operation) value {
	result := op.seed()
	fromUnknown := false
	arguments := op.Arguments()
	for i := range arguments.Len() {
		operand := arguments.At(i)
		if !operand.Kind().IsID() {
			result.bits = mix(result.bits, uint64(operand.Word()))
			continue
		}
		if def := m.Def(operand.ID()); def == nil || def.Type == 0 {
			continue
		}
		v := m.get(operand.ID())
		m.derive(&result, v)
		m.escape(v)
		result.faults = m.unite(result.faults, m.use(v))
		fromUnknown = fromUnknown || m.holdsSymbol(v)
	}
	if op.Opcode.Class() == spv.ClassImage {
		result.flags &^= counted
	}
	if !fromUnknown {
		result.flags |= doubtful // it is a constant, and the run does not know which
	}
	return result
}

func (m *machine) holdsSymbol(v value) bool {
	if v.form != composite {
		return v.form == symbol || v.form == address
	}
	for _, part := range m.partsOf(v)[:min(v.length(), 4)] {
		if part.form == symbol {
			return true
		}
	}
	return false
}

// compute works component by component, where the operation does and there is something to gain.
func (m *machine) compute(op operation) value {
	t := m.typeOf(op.Instruction)
	lanes := t.Length.V
	first := op.firstOperand()
	arguments := op.Arguments()
	given := operands{count: arguments.Len() - first}
	if given.count < 1 || given.count > len(given.values) || !isPlain(t) || lanes > mostParts {
		return m.computeWhole(op)
	}
	var isVector [len(given.values)]bool
	anyVector, allKnown, tainted := false, true, false
	for i := range given.count {
		id := arguments.At(first + i).ID()
		op.last = m.ValueType(id)
		isVector[i] = op.last.IsVector()
		if !isPlain(op.last) || isVector[i] && op.last.Length.V != lanes {
			return m.computeWhole(op)
		}
		op.last = op.last.Component()
		if i == 0 {
			op.first = op.last
		}
		v := m.get(id)
		given.values[i] = v
		anyVector, allKnown, tainted = anyVector || isVector[i], allKnown && v.form != symbol, tainted || v.tainted()
	}
	op.result = t.Component()
	if lanes == 0 {
		return m.computeComponent(&op, &given)
	}
	if !anyVector || !allKnown && !tainted && op.result.Opcode != spv.OpTypeBool && !op.canBeUndefined() {
		return m.computeWhole(op)
	}
	result := m.allocate(int(lanes))
	for lane := range int(lanes) {
		components := given
		for i := range given.count {
			if isVector[i] {
				components.values[i] = m.part(given.values[i], lane)
			}
		}
		m.setPart(&result, lane, m.computeComponent(&op, &components))
	}
	return result
}

// isPlain reports whether t is a number or a Boolean, or a vector of them.
func isPlain(t *reflect.Type) bool {
	if t.Opcode == spv.OpTypeVector {
		t = t.Element
	}
	return t.IsNumber() || t.Opcode == spv.OpTypeBool
}

func (m *machine) computeComponent(op *operation, given *operands) value {
	result := m.evaluate(op, given)
	for i, v := range given.all() {
		if v.tainted() {
			result.faults = m.unite(result.faults, m.gateFaults(m.use(v), m.matters(op, given, i)))
		}
	}
	if op.canBeUndefined() {
		result.faults = m.unite(result.faults, m.checkOperands(op, given))
	}
	return result
}

// matters returns where operand i can affect the result.
func (m *machine) matters(op *operation, given *operands, i int) cond {
	other := given.values[i^1]
	switch {
	case op.Opcode == spv.OpBitFieldInsert: // which is how a word is filled piece by piece
		return condOf(i != 0)
	case op.name() == "FMix" && i < 2 && given.last().form == concrete:
		return condOf(given.last().float() != float64(1-i))
	case given.count != 2 || other.unset == always || i == 0 && other.tainted():
		return always
	case op.Opcode == spv.OpLogicalAnd:
		return m.truthOf(other)
	case op.Opcode == spv.OpLogicalOr:
		return m.not(m.truthOf(other))
	case op.Opcode == spv.OpBitwiseAnd || op.Opcode == spv.OpIMul:
		return condOf(other.form != concrete || other.bits != 0)
	}
	return always
}

// evaluate returns one component of the result, without taint.
func (m *machine) evaluate(op *operation, given *operands) value {
	a, b := given.values[0], given.last()
	if op.first.Opcode == spv.OpTypeBool && m.isCrowded() && (a.form != truth || b.form != truth) {
		return m.doubt()
	}
	switch op.Opcode {
	case spv.OpLogicalNot:
		return m.truthValue(m.not(m.truthOf(a)))
	case spv.OpLogicalAnd:
		return m.truthValue(m.and(m.truthOf(a), m.truthOf(b)))
	case spv.OpLogicalOr:
		return m.truthValue(m.or(m.truthOf(a), m.truthOf(b)))
	case spv.OpLogicalEqual:
		return m.truthValue(m.ite(m.truthOf(a), m.truthOf(b), m.not(m.truthOf(b))))
	case spv.OpLogicalNotEqual:
		return m.truthValue(m.ite(m.truthOf(a), m.not(m.truthOf(b)), m.truthOf(b)))
	case spv.OpBitcast:
		if !op.result.Number.Float && !op.first.Number.Float {
			return a.bare()
		}
	}
	if c, ok := constant.ComparisonOf(op.Opcode, op.first.Scalar()); ok {
		if m.loop != nil && a.form == concrete && b.form == concrete {
			m.loop.compared(op.Instruction, distance(a, b, op.first, c.Signed))
		}
		if m.isCrowded() && (a.form != concrete || b.form != concrete) {
			return m.doubt()
		}
		return m.truthValue(m.compare(c, op.first, a, b))
	}
	return m.evaluateArms(op, given)
}

// evaluateArms computes with constants, and with each arm of a choice among them.
func (m *machine) evaluateArms(op *operation, given *operands) value {
	result := op.seed()
	size, allKnown, anyChosen := 0, true, false
	for _, v := range given.all() {
		m.derive(&result, v)
		size += m.sizeOf(v)
		allKnown, anyChosen = allKnown && v.known(), anyChosen || v.form == chosen
	}
	if !allKnown {
		return result
	}
	if !anyChosen {
		if folded, ok := fold(op, given); ok {
			folded.flags = result.flags & counted
			return folded
		}
	}
	for i, v := range given.all() {
		if v.form == chosen && size <= mostChoiceSize {
			c := m.choices[v.bits]
			then, otherwise := *given, *given
			then.values[i], otherwise.values[i] = c.then, c.otherwise
			merged := m.merge(c.when, m.evaluateArms(op, &then), m.evaluateArms(op, &otherwise))
			merged.flags |= result.flags & counted
			return merged
		}
	}
	result.flags |= doubtful
	return result
}
