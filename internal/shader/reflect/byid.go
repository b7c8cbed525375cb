package reflect

import spv "github.com/spvdb/spvdb/spvparse"

// byID maps defined ids to values. It is a slice by the position of the definition, which is
// several times quicker than a map, and short because declarations come first in a module.
type byID[T any] struct {
	module *spv.Module
	values []*T
}

func (t *byID[T]) get(id spv.ID) *T {
	if def := t.module.Def(id); def != nil && def.Position() < len(t.values) {
		return t.values[def.Position()]
	}
	return nil
}

func (t *byID[T]) set(id spv.ID, value *T) {
	def := t.module.Def(id)
	if def == nil {
		return
	}
	if at := def.Position(); at >= len(t.values) {
		const usual = 128
		length := min(max(2*at, usual), len(t.module.Instructions))
		t.values = append(make([]*T, 0, length), t.values...)[:length]
	}
	t.values[def.Position()] = value
}
