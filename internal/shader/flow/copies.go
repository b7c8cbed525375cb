package flow

import (
	"iter"

	spv "github.com/spvdb/spvdb/spvparse"
)

// CopiedFrom yields each earlier result that is the whole of this one, on the way to its [Memory.Origin].
func (m *Memory) CopiedFrom(id spv.ID) iter.Seq[spv.ID] {
	return func(yield func(spv.ID) bool) {
		v := Value{ID: id}
		for fuel := maxTraceSteps; fuel > 0; fuel-- {
			var ok bool
			if v, ok = m.stepBack(v, &fuel); !ok {
				return
			}
			if v.Version == nil && len(v.Path) == 0 && !yield(v.ID) {
				return
			}
		}
	}
}
