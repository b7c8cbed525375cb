package symbolic

import (
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// variable is one that only this invocation can change, so that the run can keep its content.
type variable struct {
	slot     int
	holds    *reflect.Type
	isOutput bool
	escaped  bool // a pointer to it went where the run does not follow
}

// pointer leads into a variable. Its path is a composite of indices.
type pointer struct {
	variable int
	path     value
}

func (m *machine) declare(def *spv.Instruction, slot int, content value) value {
	t := m.typeOf(def)
	m.variables = append(m.variables, variable{
		slot: slot, holds: elementOf(t), isOutput: t.StorageClass.V == spv.StorageClassOutput,
	})
	m.slots[slot] = content
	return m.newPointer(pointer{variable: len(m.variables) - 1})
}

func (m *machine) initialContent(def *spv.Instruction) value {
	if initializer := spv.As[spv.InstVariable](def).Initializer; initializer != 0 {
		return m.get(initializer)
	}
	return m.unsetValue(def)
}

func (m *machine) newPointer(p pointer) value {
	m.pointers = append(m.pointers, p)
	return value{form: tracked, bits: uint64(len(m.pointers) - 1)}
}

// escape gives up on the memory that v points to, if it is a pointer.
func (m *machine) escape(v value) {
	switch v.form {
	case tracked:
		m.variables[m.pointers[v.bits].variable].escaped = true
	case address:
		m.touch(v)
	}
}

// epoch is the time since memory was last written, in which it gives the same. Up to the next
// barrier that may well be what was written, which the run does not keep, so it is doubtful.
type epoch struct{ writes, barriers uint64 }

func (m *machine) touch(pointer value) {
	m.epochs[pointer.origin] = epoch{m.epochs[pointer.origin].writes + 1, m.barriers}
}

func elementOf(t *reflect.Type) *reflect.Type {
	if t.Element == nil {
		return noType
	}
	return t.Element
}

// partCount returns how many parts a type has, or 0 if that is not certain.
func (m *machine) partCount(t *reflect.Type) int64 {
	switch {
	case t.Opcode == spv.OpTypeStruct:
		return int64(len(t.Fields))
	case t.SpecDependent && t.Opcode == spv.OpTypeArray:
		length := m.Constant(reflect.Operand(m.Def(t.ID), "Length"))
		if length == nil || length.SpecDependent {
			return 0
		}
	case t.Opcode == spv.OpTypeVectorIdEXT:
		return 0
	}
	return t.Length.V
}

func partType(t *reflect.Type, index value) *reflect.Type {
	if t.Opcode != spv.OpTypeStruct {
		return elementOf(t)
	}
	if index.form != concrete || index.bits >= uint64(len(t.Fields)) {
		return noType
	}
	return t.Fields[index.bits].Type
}

// checkIndex returns the faults of indexing a value of type t.
func (m *machine) checkIndex(t *reflect.Type, index value, indexType *reflect.Type) int32 {
	faults := m.use(index)
	count := uint64(m.partCount(t))
	if count == 0 || !index.known() || index.form == concrete && index.bits < count {
		return faults
	}
	fault := Fault{Kind: OutOfBounds, Indexed: t}
	outside := m.whereConstant(&fault, index, index, func(index, _ value) []float64 {
		if index.bits < count {
			return nil
		}
		return []float64{number(index, indexType, true)}
	})
	return m.unite(faults, m.raise(outside, fault))
}

func (m *machine) accessChain(in *spv.Instruction) value {
	chain := m.AccessChain(in)
	if chain.Arithmetic {
		m.useAll(in)
		return m.input()
	}
	base := m.get(chain.Base)
	if !chain.InPlace {
		base = m.reinterpret(base, chain.BaseType)
	}
	result := value{form: address, bits: base.bits, flags: base.flags & doubtful, faults: m.use(base)}
	if !chain.InPlace && chain.Element != 0 {
		element := m.get(chain.Element)
		result.faults = m.unite(result.faults, m.use(element))
		m.derive(&result, element)
	}
	var p pointer
	known := 0
	switch base.form {
	case tracked:
		p = m.pointers[base.bits]
		known = p.path.length()
		path := m.allocate(known + chain.Indexes.Len())
		copy(m.partsOf(path), m.partsOf(p.path))
		p.path = path
		result.form, result.bits = tracked, m.newPointer(p).bits
	case address:
		result.origin = base.origin
	}
	t := chain.BaseType
	for i := range chain.Indexes.Len() {
		id := chain.Indexes.At(i)
		index := m.get(id)
		if t.Opcode != spv.OpTypeStruct {
			result.faults = m.unite(result.faults, m.checkIndex(t, index, m.ValueType(id)))
		}
		t = partType(t, index)
		if base.form == tracked {
			m.partsOf(p.path)[known+i] = index.bare()
		} else {
			m.derive(&result, index)
		}
	}
	result.flags &^= counted // what is found at a counter's place is not the counter
	return result
}

// pointerTo returns the pointer through which a value is loaded or stored.
func (m *machine) pointerTo(pointer, moved spv.ID) value {
	if m.Puns(pointer, moved) {
		return m.reinterpret(m.get(pointer), m.ValueType(moved))
	}
	return m.get(pointer)
}

// reinterpret returns a pointer to the same memory read as type t, which has no path in its variable.
func (m *machine) reinterpret(pointer value, t *reflect.Type) value {
	if pointer.form == tracked {
		return m.forget(pointer)
	}
	pointer.bits = mix(pointer.bits, uint64(t.ID))
	return pointer
}

func (m *machine) loadFrom(from value) value {
	var v value
	if from.form == tracked {
		v = m.loadTracked(m.pointers[from.bits])
	} else {
		now := m.epochs[from.origin]
		v = value{form: symbol, bits: mix(from.bits, ^now.writes), flags: from.flags & doubtful}
		if now.writes > 0 && now.barriers == m.barriers {
			v.flags |= doubtful
		}
	}
	v.faults = m.unite(v.faults, m.use(from))
	return v
}

func (m *machine) loadTracked(p pointer) value {
	target := m.variables[p.variable]
	if target.escaped || target.slot >= len(m.slots) {
		return m.doubt()
	}
	v := m.slots[target.slot]
	for _, index := range m.partsOf(p.path) {
		v = m.element(v, index)
	}
	return m.mapTainted(v, m.noteRead)
}

// noteRead names an unset value after the first variable of the source that it is read from, or the member.
func (m *machine) noteRead(v value) value {
	if v.unset == never || m.current.Opcode != spv.OpLoad {
		return v
	}
	before := &m.Instructions[v.origin]
	if !m.isNamedRead(before) || m.typeOf(before).Opcode == spv.OpTypeStruct && m.isNamedRead(m.current) {
		v.origin = int32(m.current.Position())
	}
	return v
}

func (m *machine) isNamedRead(in *spv.Instruction) bool {
	if in.Opcode != spv.OpLoad {
		return false
	}
	return !reflect.IsTemporary(m.DebugName(m.Root(spv.As[spv.InstLoad](in).Pointer)))
}

// element returns a part by an index that may not be known. Then it is unset only where all are.
func (m *machine) element(whole, index value) value {
	if index.form == concrete && index.bits < 1<<31 {
		return m.part(whole, int(index.bits))
	}
	result := value{form: symbol, bits: 4}
	m.derive(&result, whole)
	m.derive(&result, index)
	result.flags &^= counted
	if whole.form != symbol {
		result.flags |= doubtful
	}
	if whole.tainted() {
		unset := m.unsetIn(whole)
		result = result.taintedAs(value{unset: unset.all, origin: unset.origin, faults: m.faultsIn(whole)})
	}
	return result
}

// replace returns whole with v at the end of a path. Where an index is not known, every part
// that it may pick counts as written.
func (m *machine) replace(whole value, t *reflect.Type, path []value, v value) value {
	if len(path) == 0 {
		if v.form == absent {
			return m.forget(whole)
		}
		return v
	}
	count, index := m.partCount(t), path[0]
	exact := index.form == concrete && index.bits < uint64(count)
	if count == 0 || count > mostParts || !exact && (len(path) == 1 || !whole.tainted()) {
		m.forget(v)
		return m.forget(whole)
	}
	if !exact {
		m.forget(v)
		v = value{}
	}
	inner := partType(t, index)
	return m.mapParts(whole, int(count), func(i int, part value) value {
		if exact && uint64(i) != index.bits {
			return part
		}
		return m.replace(part, inner, path[1:], v)
	})
}

func (m *machine) store(to, v value) {
	m.report(m.use(to))
	if v.form == tracked {
		m.escape(v)
	}
	if to.form != tracked {
		m.touch(to)
		m.report(m.useStored(v))
		return
	}
	p := m.pointers[to.bits]
	if m.variables[p.variable].isOutput {
		v = m.mapTainted(v, m.intoOutput)
	}
	m.write(p.variable, m.partsOf(p.path), v)
}

// write forgets what is at the path if v is absent.
func (m *machine) write(into int, path []value, v value) {
	target := m.variables[into]
	if target.escaped || target.slot >= len(m.slots) {
		m.forget(v)
		return
	}
	m.slots[target.slot] = m.replace(m.slots[target.slot], target.holds, path, v)
}

// useStored spares what is copied whole and may be filled in later: the payloads of rays, and the
// outputs that invocations share.
func (m *machine) useStored(v value) int32 {
	if !v.tainted() {
		return 0
	}
	switch m.ValueType(reflect.FirstOperand(m.current)).StorageClass.V {
	case spv.StorageClassRayPayloadKHR, spv.StorageClassIncomingRayPayloadKHR,
		spv.StorageClassCallableDataKHR, spv.StorageClassIncomingCallableDataKHR:
		return m.faultsIn(v)
	case spv.StorageClassOutput:
		if m.copiesOutputs() {
			return m.faultsIn(v)
		}
	}
	return m.useCopy(v)
}

// overwrite forgets all that a store through the pointer can change, whatever its computed indices are.
func (m *machine) overwrite(id spv.ID) {
	if id == theCount {
		if m.counts {
			m.slots[countSlot] = m.doubt()
		}
		return
	}
	root, indices := m.AccessPath(id)
	m.spend(1 + len(indices))
	path := make([]value, len(indices))
	for i, index := range indices {
		if m.Constant(index) != nil {
			path[i] = m.get(index)
		}
	}
	to := m.get(root)
	if to.form != tracked {
		m.escape(to)
		return
	}
	p := m.pointers[to.bits]
	prefix := m.partsOf(p.path)
	m.write(p.variable, append(prefix[:len(prefix):len(prefix)], path...), value{})
}
