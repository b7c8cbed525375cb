package symbolic

import (
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// plan is what the run works out about a function once.
type plan struct {
	regions [][]*flow.Block // as [flow.Function.Regions] gives them
	// slots counts the result, the variables, the phis and the values that outlive a loop.
	slots     int
	variables []*spv.Instruction
	phis      [][]*spv.Instruction // by block; nil if there are none at all
	runnable  bool                 // false without a body, or if a loop has two ways in

	writes map[*flow.Loop][]spv.ID // the pointers that a loop stores through, and theCount if it adds to that
}

const resultSlot = 0

// theCount stands for countSlot among pointers.
const theCount spv.ID = 0

func (m *machine) planOf(f *flow.Function) *plan {
	if m.plans[f.Index] == nil {
		p := &plan{slots: resultSlot + 1, runnable: len(f.Blocks) > 0 && f.IsReducible()}
		m.plans[f.Index] = p
		if p.runnable {
			p.regions = f.Regions()
			m.assignSlots(f, p)
		}
	}
	return m.plans[f.Index]
}

func (m *machine) assignSlots(f *flow.Function, p *plan) {
	for _, b := range f.Order {
		for i := range b.Code {
			switch in := &b.Code[i]; in.Opcode {
			case spv.OpVariable:
				p.variables = append(p.variables, in)
			case spv.OpPhi:
				if p.phis == nil {
					p.phis = make([][]*spv.Instruction, len(f.Blocks))
				}
				p.phis[b.Index] = append(p.phis[b.Index], in)
				m.giveSlot(p, in)
			default:
				if len(f.Loops) > 0 {
					m.keepLoopValues(p, b, in)
				}
			}
		}
	}
	for _, phis := range p.phis {
		for _, phi := range phis {
			m.keepPhiOperands(p, phi)
		}
	}
	p.slots += len(p.variables)
}

func (m *machine) giveSlot(p *plan, def *spv.Instruction) {
	if m.homes[def.Position()] == 0 {
		m.homes[def.Position()] = int32(p.slots)
		p.slots++
	}
}

// keepLoopValues gives slots to the operands that come out of a loop, as each way out has its own value.
func (m *machine) keepLoopValues(p *plan, user *flow.Block, in *spv.Instruction) {
	for id := range reflect.IDs(in) {
		m.keepLoopValue(p, user, id)
	}
}

func (m *machine) keepPhiOperands(p *plan, phi *spv.Instruction) {
	for id, parent := range reflect.PhiInputs(phi) {
		if from := m.Block(parent); from != nil && from.Function == m.BlockAt(phi.Position()).Function {
			m.keepLoopValue(p, from, id)
		}
	}
}

func (m *machine) keepLoopValue(p *plan, user *flow.Block, id spv.ID) {
	def := m.Def(id)
	if def == nil || def.Type == 0 || def.Opcode == spv.OpVariable {
		return
	}
	if home := m.BlockAt(def.Position()); home != nil && home.Function == user.Function && !home.Loop.Contains(user) {
		m.giveSlot(p, def)
	}
}

// writesOf returns the pointers that a loop may write through, in its callees too.
func (m *machine) writesOf(f *flow.Function, l *flow.Loop) []spv.ID {
	p := m.planOf(f)
	if list, known := p.writes[l]; known {
		return list
	}
	w := writeSearch{machine: m, seen: map[spv.ID]bool{f.ID: true}}
	w.search(f, l)
	for i := 0; i < len(w.callees); i++ {
		w.search(w.callees[i], nil)
	}
	if p.writes == nil {
		p.writes = map[*flow.Loop][]spv.ID{}
	}
	p.writes[l] = w.pointers
	return w.pointers
}

type writeSearch struct {
	*machine
	seen     map[spv.ID]bool
	pointers []spv.ID
	callees  []*flow.Function
}

// search looks at a loop, or for nil at what a whole callee does to globals.
func (w *writeSearch) search(f *flow.Function, l *flow.Loop) {
	w.spend(1 + len(f.Order)/copiesPerStep)
	for _, b := range f.Order {
		if !l.Contains(b) {
			continue
		}
		w.spend(1 + len(b.Code)/copiesPerStep)
		for i := range b.Code {
			switch in := &b.Code[i]; in.Opcode {
			case spv.OpStore, spv.OpCopyMemory:
				w.note(reflect.FirstOperand(in), l == nil)
			case spv.OpFunctionCall:
				w.noteCall(w.CallAt(in), l == nil)
			default:
				if addsToCount(in) {
					w.note(theCount, false)
				}
			}
		}
	}
}

func (w *writeSearch) noteCall(call *flow.Call, globalsOnly bool) {
	for _, id := range call.Arguments {
		if w.ValueType(id).StorageClass.Known {
			w.note(id, globalsOnly)
		}
	}
	if !w.seen[call.Callee.ID] {
		w.seen[call.Callee.ID] = true
		w.callees = append(w.callees, call.Callee)
	}
}

func (w *writeSearch) note(pointer spv.ID, globalsOnly bool) {
	if globalsOnly {
		pointer = w.Root(pointer)
		if def := w.Def(pointer); def == nil || w.FunctionAt(def.Position()) != nil {
			return
		}
	}
	if !w.seen[pointer] {
		w.seen[pointer] = true
		w.pointers = append(w.pointers, pointer)
	}
}
