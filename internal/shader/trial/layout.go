package trial

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// A value is laid out as its scalars, in order. What has no parts that the trials know counts as one scalar.

const (
	unboundedLength = 1 << 24 // what a runtime array is taken to have
	mostScalars     = 1 << 16 // of a value, or of a variable whose content is kept
)

func hasElements(t *reflect.Type) bool {
	return t.IsArray() || t.IsVector() || t.Opcode == spv.OpTypeMatrix
}

func (m *machine) length(t *reflect.Type) uint64 {
	switch {
	case t.Opcode == spv.OpTypeArray && !t.HasFixedLength():
		return max(m.register(spv.As[spv.InstTypeArray](m.Def(t.ID)).Length)[0].bits, 1)
	case t.Length.V > 0:
		return uint64(t.Length.V)
	}
	return unboundedLength
}

// size returns how many scalars a type has.
func (m *machine) size(t *reflect.Type) uint64 {
	if t.Opcode != spv.OpTypeStruct && !hasElements(t) {
		return 1
	}
	size, known := m.sizes[t]
	if !known {
		defer m.descend()()
		if hasElements(t) {
			size = min(m.length(t), 1<<30) * m.size(t.Element)
		}
		size = min(max(size+m.offset(t, len(t.Fields)), 1), 1<<32)
		m.sizes[t] = size
	}
	return size
}

// offset returns how many scalars of a struct come before one of its members.
func (m *machine) offset(t *reflect.Type, member int) (before uint64) {
	m.spend(member)
	for _, field := range t.Fields[:member] {
		before += m.size(field.Type)
	}
	return before
}

// heldSize is size for a type of which every scalar is kept.
func (m *machine) heldSize(t *reflect.Type) int {
	size := m.size(t)
	if size > mostScalars {
		flow.GiveUp()
	}
	m.spend(4 * int(size))
	return int(size)
}

// step returns the part of a composite that holds one of its scalars, and the scalar's place in that part.
func (m *machine) step(t *reflect.Type, scalar uint64) (part int, rest uint64, ok bool) {
	if hasElements(t) {
		stride := m.size(t.Element)
		return int(scalar / stride), scalar % stride, true
	}
	for i, field := range t.Fields {
		if size := m.size(field.Type); scalar >= size {
			scalar -= size
		} else {
			return i, scalar, true
		}
	}
	return 0, 0, false
}

// scalarTypes returns the type of each scalar of a value.
func (m *machine) scalarTypes(t *reflect.Type) []*reflect.Type {
	types := make([]*reflect.Type, m.heldSize(t))
	for i := range types {
		types[i] = t
		for part, rest, ok := m.step(t, uint64(i)); ok; part, rest, ok = m.step(types[i], rest) {
			m.spend(1 + len(types[i].Fields))
			types[i] = types[i].Part(int64(part))
		}
	}
	return types
}

// partName spells the way to a scalar, as far as its vector.
func (m *machine) partName(t *reflect.Type, scalar uint64) (name string) {
	for part, rest, ok := m.step(t, scalar); ok && !t.IsVector(); part, rest, ok = m.step(t, rest) {
		switch {
		case hasElements(t):
			name += fmt.Sprintf("[%d]", part)
		case t.Fields[part].Name != "":
			name += "." + t.Fields[part].Name
		default:
			name += fmt.Sprintf(".%d", part)
		}
		t = t.Part(int64(part))
	}
	return name
}

// literals returns the indexes that an instruction has as literals.
func literals(in *spv.Instruction) []uint32 {
	all := slices.Collect(reflect.Literals(in))
	if in.Opcode == spv.OpSpecConstantOp {
		return all[1:] // after the operation
	}
	return all
}

// locate returns where the part that an instruction's literals name starts in a value of type t.
func (m *machine) locate(t *reflect.Type, in *spv.Instruction) (start int, ok bool) {
	for _, index := range literals(in) {
		switch {
		case hasElements(t) && uint64(index) < m.length(t):
			start += int(index) * int(m.size(t.Element))
		case int(index) < len(t.Fields):
			start += int(m.offset(t, int(index)))
		default:
			return 0, false
		}
		t = t.Part(int64(index))
	}
	return start, true
}
