package symbolic

import (
	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// frame is one call of a function.
type frame struct {
	*plan
	function *flow.Function
	call     *spv.Instruction // nil for the outermost
	base     int              // its first slot
	waiting  []state          // by block
	returned state
}

// runFunctions runs the roots, and then on their own the functions whose calls were not entered.
func (m *machine) runFunctions(roots []*flow.Function) {
	done := map[*flow.Function]bool{}
	m.skipped = append(m.skipped, roots...)
	for i := 0; i < len(m.skipped); i++ {
		f := m.skipped[i]
		if done[f] || !m.planOf(f).runnable {
			continue
		}
		done[f] = true
		m.current = &f.Body[0]
		m.declareGlobals(m.entry != nil && i == 0)
		for _, id := range f.Parameters {
			m.registers[m.Def(id).Position()] = m.doubt()
		}
		m.enter(f, nil)
		m.keepUnwrittenOutputs()
	}
}

// enter runs a function whose parameters are set, and returns its result.
func (m *machine) enter(f *flow.Function, call *spv.Instruction) value {
	m.descend()
	caller, loop := m.frame, m.loop
	callee := &frame{plan: m.planOf(f), function: f, call: call, base: len(m.slots), waiting: make([]state, len(f.Blocks))}
	m.frame, m.loop = callee, nil
	m.spend(len(callee.variables) + (callee.slots+len(f.Blocks))/copiesPerStep)
	m.slots = append(m.slots, make([]value, callee.slots)...)
	for i, def := range callee.variables {
		m.registers[def.Position()] = m.declare(def, len(m.slots)-1-i, m.initialContent(def))
	}
	callee.waiting[0] = m.state
	m.runRegion(nil)

	m.frame, m.loop, m.state = caller, loop, callee.returned
	m.depth--
	if m.when == never {
		return value{}
	}
	result := m.slots[callee.base+resultSlot]
	m.slots = m.slots[:callee.base]
	return result
}

func (m *machine) call(in *spv.Instruction) {
	call := m.CallAt(in)
	if call.Opaque() || m.steps > m.entering || m.depth > mostDepth/4 || !m.planOf(call.Callee).runnable {
		m.skipCall(call)
		return
	}
	for i, id := range call.Callee.Parameters {
		m.registers[m.Def(id).Position()] = m.get(call.Arguments[i])
	}
	result := m.enter(call.Callee, in)
	if m.when == never {
		return
	}
	if result.form == absent {
		result = m.doubt()
	}
	m.current = in
	m.set(in, result)
}

func (m *machine) skipCall(call *flow.Call) {
	for _, id := range call.Arguments {
		if m.ValueType(id).StorageClass.Known {
			m.overwrite(id)
		} else {
			m.forget(m.get(id))
		}
	}
	m.forgetGlobals()
	m.skipped = append(m.skipped, call.Callee)
	m.set(call.Instruction, m.doubt())
}

func (m *machine) forgetGlobals() {
	m.spend(m.globals)
	for i := range m.globals {
		m.slots[i] = m.forget(m.slots[i])
	}
}

// runRegion runs the function, or a loop's body once. Each block runs after all that lead to it.
func (m *machine) runRegion(l *flow.Loop) {
	blocks := m.frame.regions[l.Region()]
	m.spend(len(blocks) / copiesPerStep)
	for _, b := range blocks {
		switch {
		case m.frame.waiting[b.Index].when == never:
		case b.Loop != l:
			m.runLoop(b.Loop)
		default:
			m.resume(b)
			m.runBlock(b)
		}
	}
}

// resume makes the paths that wait at a block the current ones.
func (m *machine) resume(b *flow.Block) {
	m.state, m.frame.waiting[b.Index] = m.frame.waiting[b.Index], state{}
}

func (m *machine) runBlock(b *flow.Block) {
	m.spend(len(b.Code))
	for i := 1; i < len(b.Code)-1; i++ {
		m.current = &b.Code[i]
		if m.counts {
			m.checkCount(m.current)
		}
		m.execute(m.current)
		if m.when == never { // a callee did not return
			return
		}
	}
	last := b.Terminator()
	m.current = last
	switch {
	case last.Opcode == spv.OpBranch:
		m.jump(b, b.Successors[0])
	case last.Opcode == spv.OpBranchConditional:
		m.branch(b, spv.As[spv.InstBranchConditional](last))
	case last.Opcode == spv.OpSwitch:
		m.branchByCase(b, spv.As[spv.InstSwitch](last))
	case b.Returns():
		m.leave(b.Returned())
	default:
		m.useAll(last)
	}
}

func (m *machine) branch(b *flow.Block, in spv.InstBranchConditional) {
	condition := m.get(in.Condition)
	m.report(m.use(condition))
	if !m.fork(b, m.Block(in.TrueLabel), m.truthOf(condition)) {
		m.jump(b, m.Block(in.FalseLabel))
	}
}

func (m *machine) branchByCase(b *flow.Block, in spv.InstSwitch) {
	selector, t := m.get(in.Selector), m.ValueType(in.Selector)
	m.report(m.use(selector))
	equality := constant.Comparison{Order: constant.Equal, Signed: t.Number.Signed}
	for _, c := range in.Target {
		matches := m.compare(equality, t, selector, value{form: concrete, bits: c.Value.Bits()})
		if m.fork(b, m.Block(c.Label), matches) {
			return
		}
	}
	m.jump(b, m.Block(in.Default))
}

// fork sends the current paths that meet a condition to a block, and reports whether that was all of them.
func (m *machine) fork(from, to *flow.Block, condition cond) bool {
	taken := m.and(m.when, condition)
	if taken == never {
		return false
	}
	if taken == m.when {
		m.jump(from, to)
		return true
	}
	rest := state{m.andNot(m.when, condition), m.copySlots()}
	m.when = taken
	m.jump(from, to)
	m.state = rest
	return false
}

func (m *machine) spareSlots() []value {
	last := len(m.spare) - 1
	if last < 0 {
		return nil
	}
	slots := m.spare[last][:0]
	m.spare = m.spare[:last]
	return slots
}

// drop ends the current paths.
func (m *machine) drop() {
	if m.slots != nil {
		m.spare = append(m.spare, m.slots)
	}
	m.state = state{}
}

func (m *machine) copySlots() []value {
	m.spend(len(m.slots) / copiesPerStep)
	return append(m.spareSlots(), m.slots...)
}

func (m *machine) jump(from, to *flow.Block) {
	if m.frame.phis != nil {
		m.setPhis(from, m.frame.phis[to.Index])
	}
	if m.loop != nil && !m.loop.Contains(to) {
		m.loop.lastExit = to
	}
	m.join(&m.frame.waiting[to.Index])
}

// setPhis reads all before it writes any, as one phi may be another's operand.
func (m *machine) setPhis(from *flow.Block, phis []*spv.Instruction) {
	incoming := make([]value, 0, 8)
	for _, phi := range phis {
		v := value{}
		m.spend(1 + phi.Arguments().Len()/copiesPerStep)
		for id, parent := range reflect.PhiInputs(phi) {
			if parent == from.ID {
				v = m.get(id)
			}
		}
		if v.form == absent || v.form == tracked {
			v = m.forget(v)
		}
		incoming = append(incoming, v)
	}
	for i, phi := range phis {
		m.set(phi, incoming[i])
	}
}

// join adds the current paths to those that wait, which ends them here.
func (m *machine) join(waiting *state) {
	if waiting.when == never {
		*waiting, m.state = m.state, state{}
		return
	}
	m.spend(len(m.slots) / copiesPerStep)
	either := m.or(waiting.when, m.when)
	arriving := never
	for i, v := range m.slots {
		if v == waiting.slots[i] {
			continue
		}
		if arriving == never {
			arriving = m.restrict(m.when, either)
		}
		waiting.slots[i] = m.merge(arriving, v, waiting.slots[i])
	}
	waiting.when = either
	m.drop()
}

func (m *machine) leave(returned spv.ID) {
	var result value
	if returned != 0 {
		result = m.get(returned)
	}
	if m.frame.call == nil {
		m.finish(result)
		return
	}
	if result.form == tracked {
		result = m.forget(result)
	}
	m.slots = m.slots[:m.frame.base+resultSlot+1]
	m.slots[m.frame.base+resultSlot] = result
	m.join(&m.frame.returned)
}

// finish ends the paths that return from the outermost function.
func (m *machine) finish(result value) {
	m.report(m.faultsIn(result))
	if m.entry != nil && !m.entry.Is(spv.ExecutionModelGeometry) {
		m.handOn()
	}
	if m.entry == nil || m.frame.function.ID != m.entry.Function {
		m.forgetGlobals() // which the caller may read
	}
	m.drop()
}
