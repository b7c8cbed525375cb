package spvparse

import (
	"math/bits"
	"sync"
)

// Most instructions are plain: each operand is one word whose kind its place alone decides. All
// those of one opcode share their spans, so decoding one writes nothing for its operands.

// maxPlainOperands bounds a repeated operand. A longer instruction is decoded the general way.
const maxPlainOperands = 16

// plainForm describes the instructions of an opcode that have from least to most operands.
type plainForm struct {
	firstSpan   int32 // in the table's spans
	least, most uint8 // most is 0 for an opcode that has no plain form
	ids, enums  uint16
	hasType     bool
	hasResult   bool
}

type plainTable struct {
	forms []plainForm // by opcode
	spans []span
}

var sharedPlainTable = sync.OnceValue(func() *plainTable {
	t := &plainTable{forms: make([]plainForm, len(opcodeSpecs))}
	for op := range Opcodes() {
		form, spans := plainFormOf(op.Spec().Operands, t.spans)
		form.firstSpan = int32(len(t.spans))
		t.forms[op], t.spans = form, spans
	}
	return t
})

// plainFormOf appends the spans of the leading plain operands.
func plainFormOf(specs []OperandSpec, spans []span) (plainForm, []span) {
	var form plainForm
	plain := true
	for i := range specs {
		spec := &specs[i]
		if spec.Quantifier == One {
			form.least = uint8(i + 1)
		}
		plain = plain && isPlain(spec.Kind)
		for plain && form.most < maxPlainOperands {
			form.add(spec.Kind)
			spans = append(spans, span{spec: spec, start: uint16(form.most), count: 1, kind: spec.Kind})
			if spec.Quantifier != Repeated {
				break
			}
		}
	}
	return form, spans
}

func isPlain(kind Kind) bool {
	switch spec := kind.Spec(); spec.Shape {
	case ShapeID:
		return true
	case ShapeEnum, ShapeMask:
		return !spec.hasParameters
	}
	return kind == KindLiteralInteger
}

func (f *plainForm) add(kind Kind) {
	switch kind.Spec().Shape {
	case ShapeID:
		f.ids |= 1 << f.most
	case ShapeEnum, ShapeMask:
		f.enums |= 1 << f.most
	}
	f.hasType = f.hasType || kind == KindIdResultType
	f.hasResult = f.hasResult || kind == KindIdResult
	f.most++
}

// formFor returns the form of an instruction with this many operand words, or nil.
func (t *plainTable) formFor(op Opcode, operands int) *plainForm {
	if int(op) >= len(t.forms) {
		return nil
	}
	form := &t.forms[op]
	if form.most == 0 || operands < int(form.least) || operands > int(form.most) {
		return nil
	}
	return form
}

// decodePlain reports whether it decoded the instruction. It leaves a faulty one for the
// general decoder to explain.
func (m *Module) decodePlain(in *Instruction, operands []uint32) bool {
	form := m.plain.formFor(in.Opcode, len(operands))
	if form == nil {
		return false
	}
	var typeID, result ID
	switch {
	case form.hasType && form.hasResult:
		typeID, result = ID(operands[0]), ID(operands[1])
	case form.hasType:
		typeID = ID(operands[0])
	case form.hasResult:
		result = ID(operands[0])
	}
	for i, word := range operands {
		if form.ids>>i&1 == 0 || m.defEntry(ID(word)) != 0 {
			continue
		}
		if word == 0 {
			return false
		}
		m.use(ID(word))
	}
	if form.hasResult {
		if m.Def(result) != nil {
			return false
		}
		in.Result = result
		m.define(in)
	}
	in.Type, in.firstSpan, in.spanCount = typeID, ^form.firstSpan, uint16(len(operands))
	for rest := form.enums & uint16(1<<len(operands)-1); rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros16(rest)
		for _, e := range m.plain.spans[int(form.firstSpan)+i].kind.Enumerants(operands[i]) {
			m.HasUnknown = m.HasUnknown || e == nil
		}
	}
	return true
}
