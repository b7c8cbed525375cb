package reflect

import (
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
	places map[spv.ID][]place
	passed map[argument]bool
}

type argument struct {
	parameter spv.ID
	place     place
}

// everyFunction is the traversal that orders all functions; each entry point numbers its own after it.
const everyFunction = 1

func (m *Module) traceUse() {
	lastUser, lastCaller := map[spv.ID]*Function{}, map[spv.ID]*Function{}
	for _, f := range m.Functions {
		m.readReferences(f, lastUser, lastCaller)
	}
	t := tracer{m, map[spv.ID][]place{}, map[argument]bool{}}
	for _, v := range m.Variables {
		if len(v.Members) > 0 {
			t.places[v.ID] = []place{{v, wholeVariable, v.Type}}
		}
	}
	if len(t.places) == 0 {
		return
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

func (t *tracer) follow(f *Function, in *spv.Instruction) {
	if !t.usesTracked(in) {
		return
	}
	switch d := in.Typed().(type) {
	case spv.InstCopyObject:
		t.places[d.Result] = t.places[d.Operand]
	case spv.InstAccessChain:
		t.chain(f, d.Result, d.Base, 0, d.Indexes)
	case spv.InstInBoundsAccessChain:
		t.chain(f, d.Result, d.Base, 0, d.Indexes)
	case spv.InstPtrAccessChain:
		t.chain(f, d.Result, d.Base, 0, d.Indexes)
	case spv.InstUntypedAccessChainKHR:
		t.chain(f, d.Result, d.Base, d.BaseType, d.Indexes)
	case spv.InstUntypedInBoundsAccessChainKHR:
		t.chain(f, d.Result, d.Base, d.BaseType, d.Indexes)
	case spv.InstArrayLength:
		for _, p := range t.tracked(d.Structure) {
			p, ok := p.field(int64(d.ArrayMember))
			f.touches = append(f.touches, touch{p.variable, p.member, !ok})
		}
	case spv.InstFunctionCall:
		t.call(f, in, d)
	default:
		t.escape(f, in)
	}
}

func (t *tracer) usesTracked(in *spv.Instruction) bool {
	for op := range in.Arguments().All() {
		if op.Kind().IsID() && t.places[op.ID()] != nil {
			return true
		}
	}
	return false
}

func (t *tracer) tracked(id spv.ID) []place {
	if places := t.places[id]; t.spend(len(places)) {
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

// chain follows an access chain. viewedAs is the type that an untyped chain reads its base as.
func (t *tracer) chain(f *Function, result, base, viewedAs spv.ID, indexes []spv.ID) {
	for _, p := range t.tracked(base) {
		ok := viewedAs == 0 || viewedAs == p.typ.ID
		for _, index := range indexes {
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
			t.places[result] = append(t.places[result], p)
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
	callee := t.functions[call.Function]
	if callee == nil || callee.Blocks == 0 || len(callee.parameters) != len(call.Arguments) {
		t.escape(f, in)
		return
	}
	for i, id := range call.Arguments {
		for _, p := range t.tracked(id) {
			if arg := (argument{callee.parameters[i], p}); !t.passed[arg] {
				t.passed[arg] = true
				t.places[arg.parameter] = append(t.places[arg.parameter], p)
			}
		}
	}
}

// use is what one call tree reaches: its variables, each with a flag for every member.
type use map[*Variable][]bool

func (m *Module) useOf(tree []*Function) use {
	u := use{}
	for _, f := range tree {
		for _, v := range f.variables {
			for ; v != nil && u[v] == nil && m.spendRow(len(v.Members)); v = m.variables.get(v.Initializer) {
				u[v] = make([]bool, len(v.Members))
			}
		}
		m.spend(len(f.variables) + len(f.touches))
	}
	done := map[touch]bool{}
	for _, f := range tree {
		for _, t := range f.touches {
			// A shared helper also holds touches of variables that only other entry points pass to it.
			if reached := u[t.variable]; reached != nil && !done[t] && m.refusal == nil {
				done[t] = true
				m.spend(t.mark(reached))
			}
		}
	}
	for v, reached := range u {
		v.Accessed = true
		for i, yes := range reached {
			v.Members[i].Accessed = v.Members[i].Accessed || yes
		}
	}
	return u
}

// mark flags what the touch reaches and returns how many members are inside it.
func (t touch) mark(reached []bool) int {
	members := t.variable.Members
	for i := t.member; i != wholeVariable && !reached[i]; i = members[i].parent {
		reached[i] = true
	}
	if !t.inside {
		return 0
	}
	end := len(members)
	if t.member != wholeVariable {
		end = members[t.member].end
	}
	for i := t.member + 1; i < end; i++ {
		reached[i] = true
	}
	return end - t.member
}
