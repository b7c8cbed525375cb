package smolv

import (
	"encoding/binary"

	"github.com/spvdb/spvdb/spvparse"
)

// Encode writes version 1, without its shorter forms. It is how tests and benchmarks make engines' files.
func Encode(m *spvparse.Module) []byte {
	e := encoder{out: []byte(Magic)}
	generator := uint32(m.Generator)<<16 | uint32(m.GeneratorVersion)
	e.raw(newestVersion<<24|uint32(m.Version), generator, m.Bound, m.Schema, uint32(4*len(m.Words())))
	for i := range m.Instructions {
		e.instruction(m.Instructions[i].Opcode, m.Instructions[i].Words()[1:])
	}
	return e.out
}

type encoder struct {
	out                    []byte
	lastResult, lastTarget uint32
}

func (e *encoder) raw(words ...uint32) {
	for _, word := range words {
		e.out = binary.LittleEndian.AppendUint32(e.out, word)
	}
}

func (e *encoder) varints(words ...uint32) {
	for _, word := range words {
		e.out = binary.AppendUvarint(e.out, uint64(word))
	}
}

func (e *encoder) delta(value uint32) { e.out = binary.AppendVarint(e.out, int64(int32(value))) }

func (e *encoder) instruction(op spvparse.Opcode, operands []uint32) {
	stored, length := op, uint32(1+len(operands))-impliedWords(op)
	if other, ok := swapped[op]; ok {
		stored = other
	}
	e.varints(length>>4<<20 | uint32(stored)>>4<<8 | length&0xf<<4 | uint32(stored)&0xf)
	var how encoding
	if int(op) < len(encodings) {
		how = encodings[op]
	}
	if how.hasType {
		e.varints(operands[0])
		operands = operands[1:]
	}
	if how.hasResult {
		e.delta(operands[0] - e.lastResult)
		e.lastResult, operands = operands[0], operands[1:]
	}
	if op == spvparse.OpDecorate || op == spvparse.OpMemberDecorate {
		e.delta(operands[0] - e.lastTarget)
		e.lastTarget, operands = operands[0], operands[1:]
	}
	if op == spvparse.OpMemberDecorate {
		e.varints(1, operands[0], operands[1]) // a run of one
		if _, isImplied := impliedExtraWords(spvparse.Decoration(operands[1])); !isImplied {
			e.varints(uint32(len(operands) - 2))
		}
		e.varints(operands[2:]...)
		return
	}
	relative := min(how.relativeIDs, len(operands))
	for _, id := range operands[:relative] {
		e.delta(e.lastResult - id)
	}
	if how.varints {
		e.varints(operands[relative:]...)
	} else {
		e.raw(operands[relative:]...)
	}
}
