package spvparse

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"strconv"
)

// span locates an operand within its instruction's words.
type span struct {
	spec      *OperandSpec
	start     uint16
	count     uint16
	kind      Kind // differs from spec.Kind in a pair
	parameter bool // present because of an earlier operand's value
}

// Operand is one operand of an instruction.
type Operand struct {
	in   *Instruction
	span *span
}

// Kind returns the operand's kind.
func (op Operand) Kind() Kind { return op.span.kind }

// Name returns the grammar's name for the operand, or "" when it has none.
func (op Operand) Name() string { return op.span.spec.Name }

// Offset returns the index of the operand's first word in its module.
func (op Operand) Offset() int { return int(op.in.offset) + int(op.span.start) }

// Words returns the operand's words.
func (op Operand) Words() []uint32 { return op.in.module.words[op.Offset():][:op.span.count] }

// Word returns the operand's first word.
func (op Operand) Word() uint32 { return op.in.module.words[op.Offset()] }

// ID returns the operand's first word as an id.
func (op Operand) ID() ID { return ID(op.Word()) }

// Text returns a string operand's bytes, which need not be valid UTF-8.
func (op Operand) Text() string {
	var short [64]byte
	words := op.Words()
	text := slices.Grow(short[:0], 4*len(words))
	for _, word := range words {
		text = binary.LittleEndian.AppendUint32(text, word)
	}
	if end := bytes.IndexByte(text, 0); end >= 0 {
		text = text[:end]
	}
	return string(text)
}

// Number returns a numeric literal, typed by its constant or by its switch's selector.
func (op Operand) Number() Number {
	n := Number{NumberType: NumberType{Width: 32}, Words: op.Words()}
	switch {
	case op.Kind() == KindLiteralFloat:
		n.Float = true
	case op.Kind() == KindLiteralContextDependentNumber || op.span.spec.Kind == KindPairLiteralIntegerIdRef:
		n.NumberType, _ = op.in.module.NumberType(op.in.literalType())
	}
	return n
}

// literalType returns the type that sets the width of the instruction's literals. The grammar
// calls OpSwitch's cases plain integers, but they are as wide as the selector.
func (in *Instruction) literalType() ID {
	if in.Opcode == OpSwitch {
		return in.module.TypeOf(in.Operands().At(0).ID())
	}
	return in.Type
}

// String returns the operand as text: an id as %7, an enum, mask or instruction by name, a number
// in decimal and a string unquoted.
func (op Operand) String() string {
	switch kind := op.Kind(); {
	case kind.IsID():
		return op.ID().String()
	case kind.Spec().Shape != ShapeLiteral:
		return kind.Format(op.Word())
	case kind == KindLiteralString:
		return op.Text()
	case kind == KindLiteralExtInstInteger:
		ext, _ := op.in.ExtInst()
		return ext.String()
	case kind == KindLiteralSpecConstantOpInteger && op.Word() <= math.MaxUint16:
		return Opcode(op.Word()).String()
	case kind == KindUnknown:
		return strconv.FormatUint(uint64(op.Word()), 10)
	}
	return op.Number().String()
}

// Operands is a run of an instruction's operands.
type Operands struct {
	in    *Instruction
	spans []span
}

// Len returns the number of operands.
func (ops Operands) Len() int { return len(ops.spans) }

// At returns operand i. It panics when i is out of range.
func (ops Operands) At(i int) Operand { return Operand{ops.in, &ops.spans[i]} }

// All yields the operands in order.
func (ops Operands) All() iter.Seq[Operand] {
	return func(yield func(Operand) bool) {
		for i := range ops.spans {
			if !yield(ops.At(i)) {
				return
			}
		}
	}
}

// Named returns the first operand that the grammar gives this name.
func (ops Operands) Named(name string) (Operand, bool) {
	for op := range ops.All() {
		if op.Name() == name {
			return op, true
		}
	}
	return Operand{}, false
}

// Parameter returns the first parameter that an enum value or mask bit of this kind brought with it.
func (ops Operands) Parameter(kind Kind, value uint32) (Operand, bool) {
	if e := kind.Enumerant(value); e != nil && len(e.Parameters) > 0 {
		for op := range ops.All() {
			if op.span.spec == &e.Parameters[0] {
				return op, true
			}
		}
	}
	return Operand{}, false
}
