package flow

import (
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Memory is memory SSA: where each pointer leads, and which writes each read can see. Unoptimised code
// keeps every value in a variable, so nothing can be learnt of it without this.
//
// Only live blocks are looked at.
type Memory struct {
	*Program

	variables []*Variable
	outputs   []*Variable
	places    []Place // the first is the unknown place
	placeAt   []int32 // by position of the pointer's definition
	paths     []spv.ID
	accesses  []Access
	accessAt  []interval // by position
	summaries []Summary  // by Function.Index
	merged    [][]*Version
	spare     []Version
	versions  int
}

// Access is one instruction's use of one place.
type Access struct {
	Place
	Reads, Writes bool
	// Before is what the variable held. After is what it then holds, if the access writes.
	// Both are nil if the variable is not followed.
	Before, After *Version
}

// Summary is what a function shares with its callers.
type Summary struct {
	// Shared has its pointer parameters, and the Private and Output variables that it or its callees use.
	Shared []Shared
	MayEnd bool // it, or a callee, can end the invocation
}

// Shared is a variable that a function shares with its callers.
type Shared struct {
	Variable *Variable
	Written  bool
	Initial  *Version // nil if the variable is not followed

	index int // in Summary.Shared
}

// BuildMemorySSA puts the module's variables in static single assignment form.
func BuildMemorySSA(p *Program) (*Memory, error) {
	n := len(p.Instructions)
	m := &Memory{
		Program: p, places: make([]Place, 1, 1+n/4), placeAt: make([]int32, n),
		accesses: make([]Access, 0, n/4), accessAt: make([]interval, n),
		summaries: make([]Summary, len(p.Functions)), merged: make([][]*Version, len(p.blocks)),
	}
	return Bounded(func() (*Memory, error) {
		m.declareGlobals()
		finder := accessFinder{Memory: m, sharedAt: map[*Variable]int{}}
		for _, f := range p.CalleesFirst {
			finder.scan(f)
		}
		renamer := renamer{Memory: m, state: make([]variableState, len(m.variables))}
		for _, f := range p.CalleesFirst {
			renamer.name(f)
		}
		return m, nil
	})
}

// Summary returns what the function shares with its callers.
func (m *Memory) Summary(f *Function) *Summary { return &m.summaries[f.Index] }

// Accesses returns the places that the instruction uses:
//
//   - for a load or store, the one; for a copy, the source and then the target;
//   - for a call that is not opaque, one for each of the callee's [Summary.Shared], in that order;
//   - for a return, one for each of the function's own [Summary.Shared], in that order;
//   - for the emitting of a vertex, every output;
//   - for anything else, each pointer operand whose place is known, as both read and written.
func (m *Memory) Accesses(in *spv.Instruction) []Access {
	at := m.accessAt[in.Position()]
	return m.accesses[at.first:at.end]
}

// accessFinder lists the accesses of one function at a time, callees first.
type accessFinder struct {
	*Memory
	summary  *Summary
	sharedAt map[*Variable]int
}

func (a *accessFinder) scan(f *Function) {
	a.summary = a.Summary(f)
	for i, id := range f.Parameters {
		if IsPointer(a.ValueType(id)) {
			a.share(a.declare(id, i))
		}
	}
	var phis []*spv.Instruction
	for _, b := range f.Order {
		if !b.Live {
			continue
		}
		a.summary.MayEnd = a.summary.MayEnd || b.Ends()
		for i := range b.Code {
			in := &b.Code[i]
			if in.Opcode == spv.OpPhi && IsPointer(a.ValueType(in.Result)) {
				phis = append(phis, in) // it alone may name a pointer that is made further down
			} else if !a.derive(in) {
				a.record(in, a.find)
			}
		}
	}
	for _, phi := range phis {
		for id := range reflect.IDs(phi) {
			a.lose(id)
		}
	}
	for _, b := range f.Order {
		if b.Live && b.Returns() {
			a.record(b.Terminator(), a.handBack)
		}
	}
	for _, shared := range a.summary.Shared {
		delete(a.sharedAt, shared.Variable)
	}
}

func (a *accessFinder) record(in *spv.Instruction, find func(*spv.Instruction)) {
	first := len(a.accesses)
	find(in)
	a.accessAt[in.Position()] = interval{int32(first), int32(len(a.accesses))}
}

func (a *accessFinder) share(v *Variable) *Shared {
	at, known := a.sharedAt[v]
	if !known {
		at = len(a.summary.Shared)
		a.sharedAt[v] = at
		a.summary.Shared = append(a.summary.Shared, Shared{Variable: v, index: at})
	}
	return &a.summary.Shared[at]
}

func (a *accessFinder) add(access Access) {
	a.reserve(4)
	a.accesses = append(a.accesses, access)
	if v := access.Variable; v != nil && (v.Parameter >= 0 || v.Global != nil && v.Followed) {
		shared := a.share(v)
		shared.Written = shared.Written || access.Writes
		v.written = v.written || access.Writes
	}
}

func (a *accessFinder) handBack(*spv.Instruction) {
	for _, shared := range a.summary.Shared {
		a.add(Access{Place: Place{Variable: shared.Variable}})
	}
}

func (a *accessFinder) find(in *spv.Instruction) {
	switch in.Opcode {
	case spv.OpLoad:
		a.add(Access{Place: a.accessed(spv.As[spv.InstLoad](in).Pointer, in.Result), Reads: true})
	case spv.OpStore:
		store := spv.As[spv.InstStore](in)
		a.add(Access{Place: a.accessed(store.Pointer, store.Object), Writes: true})
		a.lose(store.Object)
	case spv.OpCopyMemory:
		copied := spv.As[spv.InstCopyMemory](in)
		a.add(Access{Place: a.accessed(copied.Source, 0), Reads: true})
		a.add(Access{Place: a.accessed(copied.Target, 0), Writes: true})
	case spv.OpEmitVertex, spv.OpEmitStreamVertex:
		for _, v := range a.outputs {
			a.add(Access{Place: Place{Variable: v}, Reads: true})
		}
	case spv.OpFunctionCall:
		if call := a.CallAt(in); call.Opaque() {
			a.findOther(in)
		} else {
			a.findShared(call)
		}
	case spv.OpLifetimeStart, spv.OpLifetimeStop:
	default:
		if mayTakePointers(in.Opcode) && !a.IsDebug(in) {
			a.findOther(in)
		}
	}
}

// accessed returns the place that a value is loaded from or stored to. Type punning may go beyond
// the pointer's own, so that is not known.
func (a *accessFinder) accessed(pointer, value spv.ID) Place {
	if a.Puns(pointer, value) {
		a.lose(pointer)
		return Place{}
	}
	return a.Place(pointer)
}

func mayTakePointers(op spv.Opcode) bool {
	switch op.Class() {
	case spv.ClassArithmetic, spv.ClassBit, spv.ClassImage, spv.ClassDerivative:
		return false
	}
	return true
}

func (a *accessFinder) findOther(in *spv.Instruction) {
	for id := range reflect.IDs(in) {
		place := a.Place(id)
		switch {
		case place.Variable == nil:
		case a.keepsAddress(in) || a.Puns(id, 0):
			a.lose(id)
		default:
			a.add(Access{Place: place, Reads: true, Writes: true})
		}
	}
}

// keepsAddress reports whether a pointer given to the instruction can live on in its result.
func (a *accessFinder) keepsAddress(in *spv.Instruction) bool {
	class := in.Opcode.Class()
	return class == spv.ClassConversion || class == spv.ClassComposite || in.Opcode == spv.OpReturnValue ||
		IsPointer(a.ValueType(in.Result))
}

func (a *accessFinder) findShared(call *Call) {
	callee := a.Summary(call.Callee)
	a.summary.MayEnd = a.summary.MayEnd || callee.MayEnd
	for _, shared := range callee.Shared {
		place := Place{Variable: shared.Variable}
		if v := shared.Variable; v.Parameter >= 0 {
			place = a.Place(call.Arguments[v.Parameter])
			if !v.Followed {
				a.lose(call.Arguments[v.Parameter])
			}
		}
		a.add(Access{Place: place, Reads: true, Writes: shared.Written})
	}
}
