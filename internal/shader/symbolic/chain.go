package symbolic

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Root returns the variable or parameter that a pointer leads into, or else what computed it.
func Root(m *reflect.Module, id spv.ID) spv.ID {
	for def := m.Def(id); def != nil && isChain(def); {
		id = flow.Argument(def, 0)
		base := m.Def(id)
		if base != nil && base.Position() >= def.Position() {
			break
		}
		def = base
	}
	return id
}

func isChain(in *spv.Instruction) bool {
	return in.Opcode == spv.OpAccessChain || in.Opcode == spv.OpInBoundsAccessChain || in.Opcode == spv.OpCopyObject
}

// Chain returns a pointer's [Root], and the indices that lead from there.
func Chain(m *reflect.Module, id spv.ID) (root spv.ID, indices []spv.ID) {
	root = Root(m, id)
	for ; id != root; id = flow.Argument(m.Def(id), 0) {
		chain := m.Def(id)
		for i := chain.Arguments().Len() - 1; i > 0; i-- {
			indices = append(indices, flow.Argument(chain, i))
		}
	}
	slices.Reverse(indices)
	return root, indices
}
