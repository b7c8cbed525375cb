package reflect

import (
	"slices"

	spv "github.com/spvdb/spvdb/spvparse"
)

// place is where in a variable a pointer leads.
type place struct {
	variable *Variable
	member   int // index in variable.Members, or wholeVariable
	typ      *Type
}

// touch records that code reaches a member, and perhaps everything inside it.
type touch struct {
	variable *Variable
	member   int
	inside   bool
}

// tracer follows pointers through access chains, copies and calls, to find the members they reach.
// A pointer that goes anywhere else counts as reaching everything that it points to.
type tracer struct {
	*Module
	passed map[argument]bool
}

type argument struct {
	parameter spv.ID
	place     place
}

// everyFunction is the traversal that orders all functions; each entry point numbers its own after it.
const everyFunction = 1

func (m *Module) traceUse() {
	lastCaller := map[spv.ID]*Function{}
	for _, f := range m.Functions {
		m.readReferences(f, lastCaller)
	}
	if !slices.ContainsFunc(m.Variables, func(v *Variable) bool { return len(v.Members) > 0 && v.lastUser != nil }) {
		return
	}
	t := tracer{m, map[argument]bool{}}
	for _, v := range m.Variables {
		if len(v.Members) > 0 {
			t.addPlace(v.ID, place{v, wholeVariable, v.Type})
		}
	}
	for _, f := range m.callTree(everyFunction, m.Functions...) {
		for i := 0; i < len(f.Body) && m.refusal == nil; i++ {
			t.follow(f, &f.Body[i])
		}
		for i := range f.Body {
			if in := &f.Body[i]; in.Opcode == spv.OpPhi { // alone may name a pointer made further down
				t.escape(f, in)
			}
		}
	}
}

func (t *tracer) placesOf(id spv.ID) []place {
	if places := t.places.get(id); places != nil {
		return *places
	}
	return nil
}

func (t *tracer) addPlace(id spv.ID, p place) {
	places := t.places.get(id)
	if places == nil {
		places = t.places.add(id)
	}
	*places = append(*places, p)
}

func (t *tracer) follow(f *Function, in *spv.Instruction) {
	if !t.usesTracked(in) {
		return
	}
	if IsAccessChain(in.Opcode) {
		t.chain(f, in.Result, t.readChain(in))
		return
	}
	switch in.Opcode {
	case spv.OpCopyObject:
		d := spv.As[spv.InstCopyObject](in)
		places := t.placesOf(d.Operand)
		*t.places.add(in.Result) = places
	case spv.OpArrayLength:
		d := spv.As[spv.InstArrayLength](in)
		for _, p := range t.tracked(d.Structure) {
			p, ok := p.field(int64(d.ArrayMember))
			f.touches = append(f.touches, touch{p.variable, p.member, !ok})
		}
	case spv.OpFunctionCall:
		d := spv.As[spv.InstFunctionCall](in)
		t.call(f, in, d)
	default:
		t.escape(f, in)
	}
}

func (t *tracer) usesTracked(in *spv.Instruction) bool {
	for op := range in.Arguments().All() {
		if op.Kind().IsID() && t.traced.slot(op.ID()) != 0 {
			return true
		}
	}
	return false
}

func (t *tracer) tracked(id spv.ID) []place {
	if places := t.placesOf(id); t.spend(len(places)) {
		return places
	}
	return nil
}

func (t *tracer) escape(f *Function, in *spv.Instruction) {
	for op := range in.Arguments().All() {
		if op.Kind().IsID() {
			for _, p := range t.tracked(op.ID()) {
				f.touches = append(f.touches, touch{p.variable, p.member, true})
			}
		}
	}
}

// chain follows an access chain. An Element picks among arrayed members, which count as one.
func (t *tracer) chain(f *Function, result spv.ID, chain AccessChain) {
	for _, p := range t.tracked(chain.Base) {
		ok := !chain.Untyped || chain.BaseType.ID == p.typ.ID
		for index := range chain.Indexes.All {
			if !ok || p.isLeaf() {
				break
			}
			if p.typ.IsArray() {
				p.typ = p.typ.Element
			} else if n := t.constants.get(index).Count(); n.Known {
				p, ok = p.field(n.V)
			} else {
				ok = false
			}
		}
		f.touches = append(f.touches, touch{p.variable, p.member, !ok})
		if ok && !p.isLeaf() {
			t.addPlace(result, p)
		}
	}
}

func (p place) children() []int {
	if p.member == wholeVariable {
		return p.variable.top
	}
	return p.variable.Members[p.member].children
}

func (p place) isLeaf() bool { return len(p.children()) == 0 }

func (p place) field(index int64) (place, bool) {
	children := p.children()
	if p.typ.Opcode != spv.OpTypeStruct || index >= int64(len(children)) {
		return p, false
	}
	return place{p.variable, children[index], p.variable.Members[children[index]].Type}, true
}

func (t *tracer) call(f *Function, in *spv.Instruction, call spv.InstFunctionCall) {
	callee := t.functions.get(call.Function)
	if callee == nil || callee.Blocks == 0 || len(callee.parameters) != len(call.Arguments) {
		t.escape(f, in)
		return
	}
	for i, id := range call.Arguments {
		for _, p := range t.tracked(id) {
			if arg := (argument{callee.parameters[i], p}); !t.passed[arg] {
				t.passed[arg] = true
				t.addPlace(arg.parameter, p)
			}
		}
	}
}
