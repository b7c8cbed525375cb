package match

import (
	"errors"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Options narrows a search.
type Options struct {
	Direct bool                 // an operand is only the instruction that defines it, not what was stored in a variable
	InLoop bool                 // of its own function, or around a call that leads there
	Stages []spv.ExecutionModel // with none, all code is searched
}

// Match is the instructions that fit a pattern's, in the module's order.
type Match struct {
	Root  *spv.Instruction // the outermost
	Parts []*spv.Instruction
}

// maxSteps bounds the work on one instruction.
const maxSteps = 1 << 20

var errTooHard = errors.New("the pattern takes too many steps on this code")

// Find returns one match for each instruction that can be the pattern's outermost.
func (p *Pattern) Find(u *analysis.Unit, options Options) ([]Match, error) {
	for _, either := range p.required {
		if !slices.ContainsFunc(u.Instructions, func(in spv.Instruction) bool { return slices.Contains(either, in.Opcode) }) {
			return nil, nil // which spares the reflection
		}
	}
	module, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	m := &matcher{Options: options, unit: u, module: module, holes: make([]*spv.Operand, p.holes)}
	scope := scope{Options: options, unit: u, module: module}
	var matches []Match
	for i := range module.Instructions {
		in := &module.Instructions[i]
		if !slices.Contains(p.required[0], in.Opcode) {
			continue
		}
		m.steps = 0
		m.definition(p.root, in, func() bool {
			var within bool
			if within, err = scope.holds(in); within {
				parts := slices.SortedFunc(slices.Values(m.parts), func(a, b *spv.Instruction) int { return a.Position() - b.Position() })
				matches = append(matches, Match{Root: in, Parts: slices.Compact(parts)})
			}
			return true
		})
		if err := errors.Join(err, m.err); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

// matcher backtracks: each step calls rest for every way in which it fits, until that accepts one.
type matcher struct {
	Options
	unit   *analysis.Unit
	module *reflect.Module
	holes  []*spv.Operand
	parts  []*spv.Instruction
	steps  int
	err    error
}

func (m *matcher) spend() bool {
	if m.steps++; m.steps > maxSteps {
		m.err = errTooHard
	}
	return m.err == nil
}

// memory is built only for a module in which a value has to be followed. It is nil after an error.
func (m *matcher) memory() *flow.Memory {
	memory, err := m.unit.Memory()
	if err != nil {
		m.err = err
		return nil
	}
	return memory
}

// definition fits a term to the instruction itself.
func (m *matcher) definition(t term, in *spv.Instruction, rest func() bool) bool {
	switch t := t.(type) {
	case alternatives:
		return slices.ContainsFunc(t, func(way term) bool { return m.definition(way, in, rest) })
	case operation:
		return m.operation(t, in, rest)
	case number:
		return m.isNumber(in.Result, t) && rest()
	case truth:
		return m.isTruth(in.Result, bool(t)) && rest()
	case anyConstant:
		return m.module.Constant(in.Result) != nil && rest()
	case text:
		return m.module.DebugName(in.Result) == string(t) && rest()
	case enumerant:
		c := m.module.Constant(in.Result)
		return c.Count().Known && !c.IsSpec && t.has(uint32(c.Count().V)) && rest()
	}
	return false
}

func (m *matcher) operation(t operation, in *spv.Instruction, rest func() bool) bool {
	if !slices.Contains(t.opcodes, in.Opcode) || !m.spend() {
		return false
	}
	operands := slices.Collect(in.Arguments().All())
	if t.extended != nil {
		if ext, _ := in.ExtInst(); !slices.Contains(t.extended, ext.Spec) {
			return false
		}
		operands = operands[1+slices.IndexFunc(operands, func(o spv.Operand) bool { return o.Kind() == spv.KindLiteralExtInstInteger }):]
	}
	if len(operands) < len(t.operands) || len(operands) > len(t.operands) && !t.open {
		return false
	}
	m.parts = append(m.parts, in)
	defer func() { m.parts = m.parts[:len(m.parts)-1] }()
	if m.operands(t.operands, operands, rest) {
		return true
	}
	if len(operands) < 2 || !commutes(in) || t.extended == nil && in.Opcode.Class() == spv.ClassExtension {
		return false
	}
	operands[0], operands[1] = operands[1], operands[0]
	return m.operands(t.operands, operands, rest)
}

func (m *matcher) operands(terms []term, operands []spv.Operand, rest func() bool) bool {
	if len(terms) == 0 {
		return rest()
	}
	return m.operand(terms[0], &operands[0], func() bool { return m.operands(terms[1:], operands[1:], rest) })
}

func (m *matcher) operand(t term, op *spv.Operand, rest func() bool) bool {
	switch t := t.(type) {
	case wildcard:
		return rest()
	case alternatives:
		return slices.ContainsFunc(t, func(way term) bool { return m.operand(way, op, rest) })
	case hole:
		if bound := m.holes[t]; bound != nil {
			return m.sameOperand(*bound, *op) && rest()
		}
		m.holes[t] = op
		defer func() { m.holes[t] = nil }()
		return rest()
	case enumerant:
		if enumOf(&spv.OperandSpec{Kind: op.Kind()}) != t.kind {
			return false
		}
	}
	if op.Kind().IsID() {
		return m.value(t, op.ID(), rest)
	}
	return fitsLiteral(t, *op) && rest()
}

func fitsLiteral(t term, op spv.Operand) bool {
	switch t := t.(type) {
	case text:
		return op.String() == string(t)
	case number:
		return op.Kind() != spv.KindLiteralString && t.equals(op.Number())
	case enumerant:
		return t.has(op.Word())
	}
	return false
}

// value fits a term to what defines the id, or to what that was copied from.
func (m *matcher) value(t term, id spv.ID, rest func() bool) bool {
	def := m.module.Def(id)
	if def == nil {
		return false
	}
	if m.definition(t, def, rest) {
		return true
	}
	mayCopy := def.Opcode == spv.OpLoad || def.Opcode == spv.OpSelect || def.Opcode.Class() == spv.ClassComposite
	if m.Direct || !mayCopy || m.memory() == nil {
		return false
	}
	for earlier := range m.memory().CopiedFrom(id) {
		if def := m.module.Def(earlier); def != nil && m.definition(t, def, rest) {
			return true
		}
	}
	return false
}
