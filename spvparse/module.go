package spvparse

import "strconv"

// ID names a result within one module. No result has id 0.
type ID uint32

func (id ID) String() string { return "%" + strconv.FormatUint(uint64(id), 10) }

// Header is the five words that open a module.
type Header struct {
	BigEndian        bool
	Version          Version
	Generator        Generator
	GeneratorVersion uint16
	Bound            uint32
	Schema           uint32
}

// Module is a decoded SPIR-V module. It is safe for concurrent reading.
type Module struct {
	Header
	Instructions []Instruction
	// HasUnknown is true when an opcode, enum value or extended instruction is newer than the tables.
	HasUnknown bool
	// UndefinedIDs counts the ids that operands name and that no instruction is known to define.
	UndefinedIDs int

	words []uint32
	spans []span
	plain *plainTable
	// Both hold a defining instruction's position plus one. Ids too large for the slice, whose
	// length follows the input's and not the header's bound, go in the map. An id that has only
	// been used so far has usedOnly.
	denseDefs  []int32
	sparseDefs map[ID]int32
	imports    map[ID]importedSet
}

type importedSet struct {
	name string
	spec *ExtSetSpec
}

// Words returns the whole module in host byte order. The caller must not change it.
func (m *Module) Words() []uint32 { return m.words }

const usedOnly = -1

func (m *Module) defEntry(id ID) int32 {
	if uint64(id) < uint64(len(m.denseDefs)) {
		return m.denseDefs[id]
	}
	return m.sparseDefs[id]
}

func (m *Module) setDefEntry(id ID, entry int32) {
	if uint64(id) < uint64(len(m.denseDefs)) {
		m.denseDefs[id] = entry
		return
	}
	if m.sparseDefs == nil {
		m.sparseDefs = map[ID]int32{}
	}
	m.sparseDefs[id] = entry
}

// Def returns the instruction that defines id, or nil.
func (m *Module) Def(id ID) *Instruction {
	if next := m.defEntry(id); next > 0 {
		return &m.Instructions[next-1]
	}
	return nil
}

// TypeOf returns the result type of id, or 0 when it has none.
func (m *Module) TypeOf(id ID) ID {
	if def := m.Def(id); def != nil {
		return def.Type
	}
	return 0
}

func (m *Module) define(in *Instruction) {
	if m.defEntry(in.Result) == usedOnly {
		m.UndefinedIDs--
	}
	m.setDefEntry(in.Result, in.position+1)
}

func (m *Module) use(id ID) {
	if m.defEntry(id) == 0 {
		m.UndefinedIDs++
		m.setDefEntry(id, usedOnly)
	}
}

// Instruction is one decoded instruction.
type Instruction struct {
	Opcode    Opcode
	spanCount uint16
	Type      ID // result type; 0 when it has none
	Result    ID // 0 when it has none
	position  int32
	offset    int32
	firstSpan int32 // in the module's spans; when negative, its complement is in the plain table's
	module    *Module
}

// Position returns the instruction's index in its module.
func (in *Instruction) Position() int { return int(in.position) }

// Offset returns the index of the instruction's first word in its module.
func (in *Instruction) Offset() int { return int(in.offset) }

// Words returns the instruction's words, starting with the one that holds its opcode.
func (in *Instruction) Words() []uint32 {
	words := in.module.words[in.offset:]
	return words[:wordCount(words[0])]
}

func wordCount(firstWord uint32) int { return int(firstWord >> 16) }

// Operands returns every operand, the result type and result id included.
// A pair counts as two operands, and an enumerant's parameters follow it.
func (in *Instruction) Operands() Operands {
	if in.firstSpan < 0 {
		return Operands{in, in.module.plain.spans[^in.firstSpan:][:in.spanCount]}
	}
	return Operands{in, in.module.spans[in.firstSpan:][:in.spanCount]}
}

// Arguments returns the operands that follow the result type and result id.
func (in *Instruction) Arguments() Operands {
	ops := in.Operands()
	if in.Type != 0 {
		ops.spans = ops.spans[1:]
	}
	if in.Result != 0 {
		ops.spans = ops.spans[1:]
	}
	return ops
}

// ExtInst names an extended instruction.
type ExtInst struct {
	Set    string // as imported
	Number uint32
	Spec   *InstructionSpec // nil when the set or the instruction is newer than the tables
}

// String returns the instruction's name, or its number when it is newer than the tables.
func (e ExtInst) String() string {
	if e.Spec != nil {
		return e.Spec.Name
	}
	return strconv.FormatUint(uint64(e.Number), 10)
}

// ExtInst reports which extended instruction this is, if it is one.
func (in *Instruction) ExtInst() (ExtInst, bool) {
	if in.Opcode.Class() != ClassExtension {
		return ExtInst{}, false
	}
	ops := in.Operands()
	for i, s := range ops.spans {
		if s.kind == KindLiteralExtInstInteger {
			set, number := in.module.imports[ops.At(i-1).ID()], ops.At(i).Word()
			return ExtInst{set.name, number, set.spec.instruction(number)}, true
		}
	}
	return ExtInst{}, false
}
