package reflect

import (
	"iter"

	spv "github.com/spvdb/spvdb/spvparse"
)

// HasFixedLength reports whether t has a length that specialization cannot change.
func (t *Type) HasFixedLength() bool { return t.Length.Known && !t.lengthIsDefault }

// ComputedIndexes yields each index of an access chain that is not a literal, with the array, vector
// or matrix that it has to stay within. It yields nothing for another instruction.
func (m *Module) ComputedIndexes(in *spv.Instruction) iter.Seq2[spv.ID, *Type] {
	return func(yield func(spv.ID, *Type) bool) {
		if !IsAccessChain(in.Opcode) {
			return
		}
		chain := m.AccessChain(in)
		t := chain.BaseType
		for id := range chain.Indexes.All {
			c := m.Constant(id)
			isComputed := c == nil || c.SpecDependent
			if isComputed && t.Length.Known && !chain.Arithmetic && !yield(id, t) {
				return
			}
			t = t.Part(c.Count().V)
		}
	}
}
