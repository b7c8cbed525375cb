package symbolic

import (
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// A geometry shader's run counts the vertices that it emits, and a mesh shader's its calls of
// OpSetMeshOutputsEXT. The count is the first slot of the state, so it is merged as a variable is.

const countSlot = 0

func countsOutputs(e *reflect.EntryPoint) bool {
	return e != nil && e.Is(spv.ExecutionModelGeometry, spv.ExecutionModelMeshEXT)
}

func addsToCount(in *spv.Instruction) bool {
	return in.Opcode == spv.OpEmitVertex || in.Opcode == spv.OpEmitStreamVertex || in.Opcode == spv.OpSetMeshOutputsEXT
}

// checkCount comes before each instruction of a stage that counts.
func (m *machine) checkCount(in *spv.Instruction) {
	isMesh := m.entry.IsMesh()
	switch {
	case addsToCount(in) && isMesh:
		m.faultWhereCount(CountSetAgain, func(calls uint64) bool { return calls > 0 })
		m.slots[countSlot] = value{form: concrete, bits: 1}
	case addsToCount(in):
		if mode, ok := m.entry.Mode(spv.ExecutionModeOutputVertices); ok {
			most := uint64(mode.Arguments.At(0).Word())
			m.faultWhereCount(TooManyVertices, func(emitted uint64) bool { return emitted == most })
		}
		m.slots[countSlot] = m.plusOne(m.slots[countSlot])
	case isMesh && (in.Opcode == spv.OpStore || in.Opcode == spv.OpCopyMemory):
		if m.ValueType(reflect.FirstOperand(in)).StorageClass.V == spv.StorageClassOutput {
			m.faultWhereCount(WrittenBeforeCount, func(calls uint64) bool { return calls == 0 })
		}
	}
}

func (m *machine) faultWhereCount(kind Kind, isWrong func(count uint64) bool) {
	fault, count := Fault{Kind: kind}, m.slots[countSlot]
	when := m.whereConstant(&fault, count, count, func(count, _ value) []float64 {
		return objectIf(isWrong(count.bits), float64(count.bits))
	})
	fault.Counted = true // whatever leads here may be what keeps the count right
	m.report(m.raise(when, fault))
}

func (m *machine) plusOne(count value) value {
	switch count.form {
	case concrete:
		return value{form: concrete, bits: count.bits + 1}
	case chosen:
		c := m.choices[count.bits]
		return m.merge(c.when, m.plusOne(c.then), m.plusOne(c.otherwise))
	}
	return m.doubt()
}
