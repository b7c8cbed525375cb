package symbolic

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// machine runs one module at a time. Its tables hold no pointers where that can be helped, and are
// kept from one module to the next.
type machine struct {
	*flow.Program
	results *Results
	plans   []*plan
	homes   []int32 // by position: a result's slot in its frame, or 0 if it has none

	// The rest is for one entry point.
	budget
	conditions
	entry     *reflect.EntryPoint
	coarse    bool
	counts    bool    // it keeps a count in countSlot
	registers []value // by position
	parts     []value
	choices   []choice
	variables []variable
	pointers  []pointer
	outputs   []*Output
	pending   [][]pendingFault
	reported  map[faultKey]*Fault
	epochs    map[int32]epoch  // by the position of a variable whose content the run does not keep
	skipped   []*flow.Function // called, and not entered
	symbols   uint64
	barriers  uint64

	state
	spare   [][]value
	globals int // how many of the slots
	frame   *frame
	loop    *loopRun // the innermost of this frame, or nil
	depth   int
	current *spv.Instruction
}

// state is what the paths that have come together know.
type state struct {
	when  cond    // under which they are taken
	slots []value // global variables, then the slots of each frame
}

func newMachine() *machine {
	m := &machine{reported: map[faultKey]*Fault{}, epochs: map[int32]epoch{}}
	m.conditions.budget = &m.budget
	return m
}

func zeroed[T any](list []T, length int) []T {
	list = slices.Grow(list[:0], length)[:length]
	clear(list)
	return list
}

func (m *machine) load(p *flow.Program) {
	m.Program, m.results = p, &Results{}
	m.plans = zeroed(m.plans, len(p.Functions))
	m.homes = zeroed(m.homes, len(p.Instructions))
}

// unload reports whether the machine is small enough to keep.
func (m *machine) unload() bool {
	const most = 1 << 18
	m.Program, m.results, m.entry = nil, nil, nil
	return max(cap(m.registers), cap(m.parts), cap(m.nodes)) < most && len(m.spare) < 64
}

func (m *machine) start(e *reflect.EntryPoint, coarse bool) {
	size := len(m.Instructions)
	if e != nil {
		size = 0
		for _, f := range e.Functions {
			size += len(f.Body)
		}
	}
	m.entry, m.coarse, m.budget = e, coarse, newBudget(size)
	m.counts = countsOutputs(e)
	if coarse {
		m.unrolling, m.entering = 0, 0
	}
	m.conditions.reset()
	m.registers = zeroed(m.registers, len(m.Instructions))
	m.parts, m.choices, m.variables, m.pointers = m.parts[:0], m.choices[:0], m.variables[:0], m.pointers[:0]
	m.outputs, m.skipped, m.pending = nil, nil, append(m.pending[:0], nil)
	m.frame, m.loop, m.depth, m.symbols = nil, nil, 0, 0
	clear(m.reported)
	clear(m.epochs)
}

// get returns the value of an id in the current frame.
func (m *machine) get(id spv.ID) value {
	def := m.Def(id)
	if def == nil {
		return m.doubt()
	}
	at := def.Position()
	if slot := m.slotOf(at); slot != nil && slot.form != absent {
		return *slot
	}
	if m.registers[at].form == absent {
		m.registers[at] = m.doubt() // which ends a constant that holds itself
		m.registers[at] = m.declared(def)
	}
	return m.registers[at]
}

// slotOf returns where the state keeps a result that differs from path to path, or nil.
func (m *machine) slotOf(position int) *value {
	home := int(m.homes[position])
	if home == 0 || m.frame == nil || m.BlockAt(position).Function != m.frame.function {
		return nil
	}
	return &m.slots[m.frame.base+home]
}

func (m *machine) set(in *spv.Instruction, v value) {
	if v.form != truth && v.flags&doubtful == 0 && m.typeOf(in).Opcode == spv.OpTypeBool {
		v = m.truthValue(m.truthOf(v)).taintedAs(v)
	}
	if slot := m.slotOf(in.Position()); slot != nil {
		*slot = v
		return
	}
	m.registers[in.Position()] = v
}

var noType = &reflect.Type{}

func (m *machine) typeOf(in *spv.Instruction) *reflect.Type {
	if t := m.Type(in.Type); t != nil {
		return t
	}
	return noType
}

// declared returns the value of something declared outside all functions.
func (m *machine) declared(def *spv.Instruction) value {
	switch def.Opcode {
	case spv.OpUndef:
		if m.typeOf(def).IsVector() && m.comesFromLLVM() {
			return m.doubt() // LLVM's padding for components that nothing reads
		}
		return m.unsetValue(def)
	case spv.OpVariable, spv.OpUntypedVariableKHR:
		return value{form: address, bits: mix(1, uint64(def.Result)), origin: int32(def.Position())}
	}
	c := m.Constant(def.Result)
	switch {
	case c == nil:
		return m.doubt()
	case def.Opcode == spv.OpConstantComposite || def.Opcode == spv.OpSpecConstantComposite:
		return m.constantComposite(c)
	case c.SpecDependent && c.SpecID.Known:
		return m.input()
	case c.SpecDependent:
		return m.doubt()
	case c.Bool().Known:
		return m.truthValue(condOf(c.Bool().V))
	case def.Opcode == spv.OpConstantNull:
		return value{form: concrete}
	}
	number, known := c.Number()
	if known && !number.Float && number.Width <= 64 {
		return value{form: concrete, bits: number.Bits()}
	}
	if f, isFloat := number.Float64(); known && isFloat {
		return floatValue(f)
	}
	return m.doubt()
}

func (m *machine) comesFromLLVM() bool {
	switch m.SourceLanguage.V {
	case spv.SourceLanguageOpenCL_C, spv.SourceLanguageOpenCL_CPP, spv.SourceLanguageCPP_for_OpenCL, spv.SourceLanguageSYCL:
		return true
	}
	return false
}

func (m *machine) constantComposite(c *reflect.Constant) value {
	m.descend()
	parts := m.allocate(len(c.Elements))
	for i, id := range c.Elements {
		m.setPart(&parts, i, m.get(id))
	}
	m.depth--
	return parts
}

// descend bounds the recursion of the machine itself.
func (m *machine) descend() {
	m.depth++
	if m.depth > mostDepth {
		flow.GiveUp()
	}
}
