package trial

import (
	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// object is a variable. The content of one that is neither an invocation's own nor shared is an input.
type object struct {
	*flow.Variable
	words       []word // of a private variable or a built-in
	initializer []word
	cells       []cell // of a shared variable
	taint       taint  // of the cells

	isWritten    bool // in this trial
	mayBeWritten bool // anywhere in it, for all that this trial can tell
	// isMisfit says that the defaults of the specialization constants do not suit the variable, and so are not what is used.
	isMisfit bool
}

// astray marks a pointer that has left its array. Its other bits are the position of the chain that took it there.
const astray = 1 << 63

func (m *machine) newObject(v *flow.Variable) *object {
	if v == nil || v.Class == spv.StorageClassWorkgroup && v.Global == nil {
		flow.GiveUp()
	}
	o := &object{Variable: v}
	switch {
	case v.Class == spv.StorageClassWorkgroup:
		o.cells = make([]cell, m.heldSize(v.Type))
	case isPrivate(v.Class) || m.isModelledBuiltIn(v):
		o.words = make([]word, m.heldSize(v.Type))
	}
	if v.Initializer != 0 && isPrivate(v.Class) {
		o.initializer = m.register(v.Initializer)
	}
	if v.Global != nil {
		m.globals = append(m.globals, o)
	}
	return o
}

func (m *machine) reset(o *object) {
	m.spend(len(o.words))
	o.isWritten, o.taint = false, 0
	o.mayBeWritten = o.cells != nil && (o.Initializer != 0 || o.Type.Block) // blocks in shared memory alias each other
	for i := range o.words {
		o.words[i].bits, o.words[i].varies, o.words[i].taint = 0, false, 0
	}
	m.copyWords(o.words, o.initializer, false, 0)
	if o.Class == spv.StorageClassInput && o.words != nil {
		m.setBuiltIn(o)
	}
}

func (m *machine) taintContent(o *object, t taint) {
	if o == nil {
		return
	}
	m.spend(1 + len(o.words)/4)
	o.taint |= t
	for i := range o.words {
		o.words[i].taint |= t
	}
}

// index is one index of an access chain that is not a member's number.
type index struct {
	*word
	width          uint32
	indexed        *reflect.Type
	stride, length uint64
}

func (m *machine) compileChain(in *spv.Instruction) func() {
	chain := m.AccessChain(in)
	base, result, keep := &m.register(chain.Base)[0], &m.register(in.Result)[0], m.keeps(in)
	var indexes []index
	var start uint64
	var rests taint
	if !chain.InPlace {
		rests = guessed
	}
	t := chain.BaseType
	for id := range chain.Indexes.All {
		member := m.Constant(id).Count().V
		switch {
		case hasElements(t):
			indexes = append(indexes, index{&m.register(id)[0], m.ValueType(id).Number.Width, t, m.size(t.Element), m.length(t)})
		case member < int64(len(t.Fields)):
			start += m.offset(t, int(member))
		default:
			rests |= guessed
		}
		if t.IsArray() {
			rests |= inArray
		}
		t = t.Part(member)
	}
	return func() {
		t, varies := base.taint|rests, base.varies
		for _, x := range indexes {
			t, varies = t|x.taint, varies || x.varies
		}
		result.object = base.object
		m.set(result, keep, t, varies, func(l lane) uint64 {
			at := base.at(l)
			if at&astray != 0 {
				return at
			}
			for i := range indexes {
				x := &indexes[i]
				n := x.at(l)
				if n >= x.length && x.indexed.Length.Known {
					m.noteOverrun(in, base.object, x, l)
					return astray | uint64(in.Position())
				}
				at += n * x.stride
			}
			return (at + start) &^ astray
		})
	}
}

func (m *machine) noteOverrun(in *spv.Instruction, o *object, x *index, l lane) {
	if m.isProbe || m.isDerailed || x.taint.has(unfixed) || m.control.has(limiting|guessed) {
		return
	}
	rests := x.taint | m.control
	if rests.has(specialized) || !x.indexed.HasFixedLength() {
		if o != nil {
			o.isMisfit = true
		}
		return
	}
	if !x.taint.has(byLane) || m.isDoubted(in) {
		return
	}
	found := Overrun{m.witness(rests, !rests.has(unfixed)), in, int(l), constant.SignExtend(x.at(l), x.width), x.indexed}
	m.doubts = append(m.doubts, doubt{in, m.scenario, func(hasEffect, _ bool) {
		found.Proven = found.Proven && hasEffect
		m.results.Overruns = append(m.results.Overruns, found)
	}})
}

// garbage returns an undefined value.
func (m *machine) garbage(position int, t *reflect.Type) uint64 {
	if m.garbageFrom == nil || m.garbageFrom.Position() != position {
		return 0
	}
	return ofType(t, 101)
}

func (m *machine) compileLoad(in *spv.Instruction) func() {
	from := spv.As[spv.InstLoad](in).Pointer
	pointer, keep, types := &m.register(from)[0], m.keeps(in), m.scalarTypes(m.ValueType(in.Result))
	var result []word
	if m.needs[in.Position()]&valued != 0 {
		result = m.register(in.Result)
	}
	m.refusePuns(from, in.Result)
	return func() {
		o := pointer.object
		if o != nil && o.cells != nil {
			m.touch(in, pointer, len(types), reading)
		}
		for i := range result {
			if o != nil && !pointer.varies && pointer.bits+uint64(i) < uint64(len(o.words)) {
				m.copyWord(&result[i], &o.words[pointer.bits+uint64(i)], keep, pointer.taint&^inArray)
				continue
			}
			t, value := m.reader(in, pointer, uint64(i), types[i])
			m.set(&result[i], keep, (t|pointer.taint)&^inArray, pointer.varies || o != nil && o.words != nil, func(l lane) uint64 {
				if at := pointer.at(l); at&astray != 0 {
					return m.garbage(int(at&^astray), types[i])
				}
				return value(l, pointer.at(l)+uint64(i))
			})
		}
	}
}

func (m *machine) refusePuns(pointer, value spv.ID) {
	if isInternal(m.ValueType(pointer).StorageClass.V) && m.Puns(pointer, value) {
		flow.GiveUp()
	}
}

// reader returns what one scalar of a load rests on, and the way to its value at an address.
func (m *machine) reader(load *spv.Instruction, pointer *word, scalar uint64, t *reflect.Type) (taint, func(lane, uint64) uint64) {
	switch o := pointer.object; {
	case o != nil && o.cells != nil:
		return o.taint | fromShared, func(_ lane, at uint64) uint64 { return m.content(&o.cells[at%uint64(len(o.cells))], load, t) }
	case o != nil && o.words != nil:
		m.spend(len(o.words) / 4)
		rests, _ := summarise(o.words)
		return rests, func(l lane, at uint64) uint64 { return o.words[at%uint64(len(o.words))].at(l) }
	}
	return m.inputReader(load, pointer, scalar, t)
}

func (m *machine) compileStore(in *spv.Instruction) func() {
	store := spv.As[spv.InstStore](in)
	pointer, size := &m.register(store.Pointer)[0], int(m.size(m.ValueType(store.Object)))
	var value []word
	if m.needs[in.Position()]&valued != 0 {
		value = m.register(store.Object)
	}
	var turn taint
	if m.BlockAt(in.Position()).Loop != nil {
		turn = counted
	}
	m.refusePuns(store.Pointer, store.Object)
	return func() {
		m.noteStrayWrite(pointer)
		switch o := pointer.object; {
		case o != nil && o.words != nil:
			m.storePrivate(o, pointer, value, pointer.taint&^inArray|turn)
		case o != nil && o.cells != nil:
			m.touch(in, pointer, size, writing)
			m.storeShared(in, o, pointer, value)
		default:
			m.noteEffect([]word{*pointer}, value)
			if o != nil {
				o.isWritten = true
			}
		}
	}
}

// noteStrayWrite counts a write outside an array as an effect of the chain that took it there.
func (m *machine) noteStrayWrite(pointer *word) {
	if m.garbageFrom == nil {
		return
	}
	for _, l := range m.active {
		if pointer.at(l) == astray|uint64(m.garbageFrom.Position()) {
			m.effects++
		}
	}
}

func (m *machine) storePrivate(o *object, pointer *word, value []word, added taint) {
	if !pointer.varies {
		if pointer.bits < uint64(len(o.words)) {
			m.copyWords(o.words[pointer.bits:], value, true, added)
		}
		if added.has(unfixed) {
			m.taintContent(o, added) // another input would have left this element alone, and written another
		}
		return
	}
	m.spend(2 * len(m.active) * len(value))
	for _, l := range m.active {
		for i := range value {
			if at := pointer.lanes[l] + uint64(i); at < uint64(len(o.words)) {
				w := &o.words[at]
				m.prepareLanes(w, true)
				w.lanes[l], w.varies = value[i].at(l), true
			}
		}
	}
	t, _ := summarise(value)
	m.taintContent(o, t|added)
}
