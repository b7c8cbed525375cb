package link

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Slot is one location of an input or output.
type Slot struct {
	Variable  spv.ID
	Member    string // as in [reflect.InterfaceVariable.Path]
	Direction string // "in" or "out"
	Location  int64
	// Declared has a bit for each 32-bit component that the variable takes here. Used has those
	// that the code may read, of an input, or write, of an output.
	Declared, Used uint8
}

// Slots returns the locations of an entry point's inputs, and then those of its outputs.
func Slots(m *reflect.Module, e *reflect.EntryPoint) []Slot {
	inputs, outputs := usedInterfaceOf(e, traceTraffic(m, e))
	return append(inputs.slots("in"), outputs.slots("out")...)
}

// usedInterfaceOf is [interfaceOf] with the components that are read and written.
func usedInterfaceOf(e *reflect.EntryPoint, touches traffic) (inputs, outputs stageInterface) {
	inputs, outputs = interfaceOf(e)
	inputs.markUse(touches)
	outputs.markUse(touches)
	outputs.passThrough(&inputs)
	return inputs, outputs
}

func (s *stageInterface) slots(direction string) (slots []Slot) {
	s.each(func(v *varying, c cell) {
		slots = append(slots, Slot{
			Variable: v.variable, Member: v.member, Direction: direction, Location: c.location, Declared: c.mask(), Used: c.used,
		})
	})
	return slots
}

// traffic holds, for each variable, the indices of each part that is read or written.
type traffic map[spv.ID][][]int64

// markUse records in each cell what [traceTraffic] found.
func (s *stageInterface) markUse(touches traffic) {
	for i := range s.varyings {
		v := &s.varyings[i]
		for _, indices := range touches[v.variable] {
			v.isIndexed = v.isIndexed || slices.Contains(indices, anyIndex)
			for j := range v.cells {
				v.cells[j].used |= v.reached(j, indices)
			}
		}
	}
}

// anyIndex stands for an index that is not a constant.
const anyIndex = -1

// reached returns the components of one of the varying's cells that these indices lead to.
func (v *varying) reached(cellIndex int, indices []int64) uint8 {
	c := v.cells[cellIndex]
	perScalar := max(int64(v.scalar.bits)/32, 1)
	column := int64(cellIndex)
	if v.width*perScalar > componentsPerLocation {
		column /= 2
	}
	own := make([]int64, len(v.lengths))
	for i, length := range slices.Backward(v.lengths) {
		own[i], column = column%length, column/length
	}
	route := slices.Concat(v.route, own)
	for i := range min(len(route), len(indices)) {
		if indices[i] != anyIndex && indices[i] != route[i] {
			return 0
		}
	}
	if len(indices) <= len(route) || indices[len(route)] == anyIndex {
		return c.mask()
	}
	component := min(indices[len(route)], 2*componentsPerLocation) * perScalar
	if c.continues {
		component -= componentsPerLocation
	}
	if component < 0 {
		return 0
	}
	return cell{first: c.first + uint8(component), count: uint8(perScalar)}.mask() & c.mask()
}

// part is a pointer into an input or output, or a value that was loaded from an input.
type part struct {
	variable *reflect.InterfaceVariable
	indices  []int64
}

func (p part) within(indices ...int64) part {
	return part{p.variable, slices.Concat(p.indices, indices)}
}

// trafficTracer follows parts through access chains, loads, extractions and calls. One that goes
// anywhere else counts as used whole.
type trafficTracer struct {
	*reflect.Module
	parts   map[spv.ID][]part
	idle    map[spv.ID]bool // values that nothing has taken apart yet
	touches traffic

	parameters map[spv.ID][]spv.ID // of each function that has a body
}

func traceTraffic(m *reflect.Module, e *reflect.EntryPoint) traffic {
	t := trafficTracer{m, map[spv.ID][]part{}, map[spv.ID]bool{}, traffic{}, parametersOf(e)}
	for i := range e.Interface {
		if v := &e.Interface[i]; v.Path == "" {
			t.parts[v.Variable.ID] = []part{{variable: v}}
			if v.Variable.Initializer != 0 {
				t.use(v.Variable.ID)
			}
		}
	}
	for _, f := range e.Functions {
		for i := range f.Body {
			t.follow(&f.Body[i])
		}
		for i := range f.Body {
			if in := &f.Body[i]; in.Opcode == spv.OpPhi { // alone may name a value made further down
				t.useArguments(in)
			}
		}
	}
	for id := range t.idle {
		t.use(id)
	}
	return t.touches
}

func parametersOf(e *reflect.EntryPoint) map[spv.ID][]spv.ID {
	parameters := map[spv.ID][]spv.ID{}
	for _, f := range e.Functions {
		for i := 0; f.Blocks > 0 && i < len(f.Body) && f.Body[i].Opcode != spv.OpLabel; i++ {
			if f.Body[i].Opcode == spv.OpFunctionParameter {
				parameters[f.ID] = append(parameters[f.ID], f.Body[i].Result)
			}
		}
	}
	return parameters
}

func (t *trafficTracer) follow(in *spv.Instruction) {
	if !t.takesPart(in) {
		return
	}
	if reflect.IsAccessChain(in.Opcode) {
		t.chain(in)
		return
	}
	switch d := in.Typed().(type) {
	case spv.InstLoad:
		t.derive(d.Result, d.Pointer, nil)
		t.parts[d.Result] = slices.DeleteFunc(t.parts[d.Result], func(p part) bool { return p.variable.IsOutput() })
		t.idle[d.Result] = true
	case spv.InstCompositeExtract:
		indices := make([]int64, len(d.Indexes))
		for i, index := range d.Indexes {
			indices[i] = int64(index)
		}
		t.derive(d.Result, d.Composite, indices)
		t.idle[d.Result] = true
	case spv.InstVectorShuffle:
		t.shuffle(d)
	case spv.InstFunctionCall:
		t.call(in, d)
	default:
		t.useArguments(in)
	}
}

func (t *trafficTracer) takesPart(in *spv.Instruction) bool {
	for op := range in.Arguments().All() {
		if op.Kind().IsID() && len(t.parts[op.ID()]) > 0 {
			return true
		}
	}
	return false
}

func (t *trafficTracer) chain(in *spv.Instruction) {
	chain := t.AccessChain(in)
	if !chain.InPlace {
		t.useArguments(in)
		return
	}
	t.derive(in.Result, chain.Base, t.indicesOf(chain.Indexes))
}

func (t *trafficTracer) indicesOf(ids reflect.IDList) []int64 {
	indices := make([]int64, ids.Len())
	for i := range indices {
		id := ids.At(i)
		t.use(id) // an input may be the index
		indices[i] = anyIndex
		if c := t.Constant(id); c.Count().Known && !c.SpecDependent {
			indices[i] = c.Count().V
		}
	}
	return indices
}

func (t *trafficTracer) derive(result, from spv.ID, indices []int64) {
	const most = 64 // calls can multiply the parts that one parameter stands for
	if len(t.parts[result])+len(t.parts[from]) > most {
		t.use(from)
		return
	}
	delete(t.idle, from)
	for _, p := range t.parts[from] {
		t.parts[result] = append(t.parts[result], p.within(indices...))
	}
}

func (t *trafficTracer) shuffle(d spv.InstVectorShuffle) {
	firstLength := t.ValueType(d.Vector1).Length.V
	for _, component := range d.Components {
		from, index := d.Vector1, int64(component)
		if index >= firstLength {
			from, index = d.Vector2, index-firstLength
		}
		for _, p := range t.parts[from] {
			t.touch(p.within(index))
		}
	}
	delete(t.idle, d.Vector1)
	delete(t.idle, d.Vector2)
}

func (t *trafficTracer) call(in *spv.Instruction, call spv.InstFunctionCall) {
	parameters := t.parameters[call.Function]
	if len(parameters) != len(call.Arguments) {
		t.useArguments(in)
		return
	}
	for i, argument := range call.Arguments {
		t.derive(parameters[i], argument, nil)
	}
}

func (t *trafficTracer) useArguments(in *spv.Instruction) {
	for op := range in.Arguments().All() {
		if op.Kind().IsID() {
			t.use(op.ID())
		}
	}
}

func (t *trafficTracer) use(id spv.ID) {
	for _, p := range t.parts[id] {
		t.touch(p)
	}
}

func (t *trafficTracer) touch(p part) {
	indices := p.indices
	if isArrayed := p.variable.Single != p.variable.Type; isArrayed && len(indices) > 0 {
		indices = indices[1:]
	}
	id := p.variable.Variable.ID
	t.touches[id] = append(t.touches[id], indices)
}
