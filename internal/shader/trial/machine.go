package trial

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

const (
	mostLanes = 1024
	mostDepth = 256 // of types, constants, calls and loops within each other
)

// machine runs one slice of one entry point. No function is recursive, so each result has one register.
type machine struct {
	slice
	entry    *reflect.EntryPoint
	suspects []*spv.Instruction
	results  *Results
	isProbe  bool // it runs all that has an effect, and looks for nothing

	lanes      int
	extent     [3]int
	sizedBy    [3]*reflect.Constant
	sizeTaint  taint
	registers  map[spv.ID][]word
	sizes      map[*reflect.Type]uint64
	functions  map[*flow.Function]*function
	globals    []*object
	goals      []*block
	hasOptions bool // it branches on a specialization constant
	slabs      []*slab
	room       []uint64
	inputs
	watch
	doubts []doubt

	spent, limit int
	depth        int

	// The rest is of one trial.
	trial       uint32
	active      []lane
	open        []region
	control     taint // of all that are open
	consulted   taint // by any branch
	isStrained  bool  // its inputs made a loop too long, a product too large or a divisor zero
	effects     uint64
	garbageFrom *spv.Instruction // the one source whose undefined values are not zero
}

// newMachine returns nil if there is nothing to try.
func newMachine(g *flow.Graph, e *reflect.EntryPoint, suspects []*spv.Instruction, results *Results, isProbe bool) *machine {
	m := &machine{
		slice: slice{Graph: g, needs: make([]need, len(g.Instructions))},
		entry: e, suspects: suspects, results: results, isProbe: isProbe,
		registers: map[spv.ID][]word{}, sizes: map[*reflect.Type]uint64{}, functions: map[*flow.Function]*function{},
		inputs: inputs{known: map[inputKey]*input{}}, watch: watch{raced: map[[2]int32]int{}, clashes: map[*spv.Instruction]bool{}},
		limit: stepsPerTrial + 16*len(g.Instructions),
	}
	tree := g.CallTree(e)
	if tree == nil || len(tree[0].Parameters) > 0 || !m.measureWorkgroup() {
		return nil
	}
	results.Size = m.extent
	if isProbe {
		m.takeSlice(tree, m.hasEffect)
	} else {
		m.takeSlice(tree, m.goalFilter())
	}
	if !m.called[tree[0]] && !isProbe {
		return nil
	}
	isInTree := make([]bool, len(m.Functions))
	for _, f := range tree {
		isInTree[f.Index] = true
	}
	for _, f := range m.CalleesFirst {
		if isInTree[f.Index] && (m.called[f] || f == tree[0]) {
			m.functions[f] = m.compileFunction(f)
		}
	}
	m.spent = 0
	return m
}

func (m *machine) goalFilter() func(*spv.Instruction) bool {
	var ofID flow.Derived
	isSliced := false
	return func(in *spv.Instruction) bool {
		if in.Opcode.Class() == spv.ClassBarrier || slices.Contains(m.suspects, in) {
			return len(m.suspects) > 0 || m.entry.Shared.Most.V > 0 || !m.entry.Shared.Most.Known
		}
		for index, t := range m.ComputedIndexes(in) {
			if !isSliced {
				ids := m.BuiltIns(spv.BuiltInLocalInvocationId, spv.BuiltInLocalInvocationIndex, spv.BuiltInGlobalInvocationId)
				ofID, isSliced = m.Slicer(m.entry).From(ids), true
			}
			if t.HasFixedLength() && !m.sizeTaint.has(specialized) && ofID.Has(index) {
				return true
			}
		}
		return slices.ContainsFunc(ownAccesses(m.Graph, in), func(a flow.Access) bool {
			return a.Variable != nil && a.Variable.Class == spv.StorageClassWorkgroup
		})
	}
}

// hasEffect reports whether the instruction does something that is seen outside the invocation, and so needs its values.
func (m *machine) hasEffect(in *spv.Instruction) (has bool) {
	switch class := in.Opcode.Class(); {
	case in.Opcode == spv.OpStore || in.Opcode == spv.OpCopyMemory || class == spv.ClassAtomic:
		has = !isPrivate(m.ValueType(reflect.FirstOperand(in)).StorageClass.V)
	case class == spv.ClassBarrier:
		return true
	case class != spv.ClassControlFlow:
		has = in.Result == 0
	}
	if has {
		m.add(in, valued)
	}
	return has
}

// allowance returns the steps that one trial may take. Many entry points share what a few would have.
func (m *machine) allowance() int { return stepsPerTrial / (1 + len(m.EntryPoints)/16) }

func (m *machine) spend(steps int) {
	m.spent += steps
	if m.spent > m.limit {
		flow.GiveUp()
	}
}

// descend bounds the machine's own recursion. It returns the way back up.
func (m *machine) descend() func() {
	m.depth++
	if m.depth > mostDepth {
		flow.GiveUp()
	}
	return func() { m.depth-- }
}

// try runs one trial, and reports whether it came to the end.
func (m *machine) try(s scenario) bool {
	m.scenario, m.limit = s, m.spent+m.allowance()
	m.trial++
	m.isStrained = false
	m.open, m.control, m.effects, m.depth = m.open[:0], 0, 0, 0
	m.active = make([]lane, m.lanes)
	for l := range m.active {
		m.active[l] = lane(l)
	}
	_, err := flow.Bounded(func() (struct{}, error) {
		m.startWatch()
		for _, o := range m.globals {
			m.reset(o)
		}
		m.call(m.functions[m.Function(m.entry.Function)])
		m.endEpoch()
		return struct{}{}, nil
	})
	if err != nil {
		m.clearWaiting()
	}
	return err == nil
}

// register returns where a result is kept. That of a constant or a variable comes with its value.
func (m *machine) register(id spv.ID) []word {
	if words, known := m.registers[id]; known {
		return words
	}
	defer m.descend()()
	t, def := m.ValueType(id), m.Def(id)
	words := make([]word, m.heldSize(t))
	m.registers[id] = words
	switch {
	case def == nil:
		flow.GiveUp()
	case def.Opcode == spv.OpVariable || def.Opcode == spv.OpUntypedVariableKHR:
		words[0].object = m.newObject(m.Place(id).Variable)
	case m.Constant(id) != nil:
		m.readConstant(def, words)
	case def.Opcode == spv.OpUndef:
		for i := range words {
			words[i].taint = guessed
		}
	}
	return words
}
