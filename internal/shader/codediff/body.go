package codediff

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// matchBodies also takes the functions that it finds to be called alike.
func (m *Matching) matchBodies() {
	for len(m.waiting) > 0 {
		id := m.waiting[0]
		m.waiting = m.waiting[1:]
		m.matchBody([2]*function{m.versions[oldSide].functions[m.oldID[id]], m.versions[newSide].functions[id]})
	}
}

// shapeBody returns the shape of each instruction, which takes in the whole expression that leads to it.
func (m *Matching) shapeBody(v *version, f *function) []string {
	all := slices.Concat(f.variables, f.code)
	for _, in := range all {
		delete(v.shapes, in.Result)
	}
	shapes := make([]string, len(all))
	for i, in := range all {
		shapes[i] = m.intern(spell(in, v.shape))
		v.shapes[in.Result] = shapes[i]
	}
	return shapes[len(f.variables):]
}

// byOperands takes any two local values that are not matched to be alike.
func byOperands(v *version, in *spv.Instruction) string {
	return spell(in, func(id spv.ID) string {
		if v.isLocal[id] && !v.isMatched(id) {
			return ""
		}
		return v.shape(id)
	})
}

func byOperation(_ *version, in *spv.Instruction) string {
	if ext, isExtended := in.ExtInst(); isExtended {
		return ext.String()
	}
	return in.Opcode.String()
}

func (m *Matching) matchBody(pair [2]*function) {
	variables := func(v *version) []*spv.Instruction { return pair[slices.Index(m.versions[:], v)].variables }
	m.bindUnique(variables, byName)
	var keys [2][]string
	for side, v := range m.versions {
		keys[side] = m.shapeBody(v, pair[side])
	}
	m.bindAligned(pair, keys, true)
	m.bindAligned(pair, m.keysOf(pair, byOperands), true)
	m.bindAligned(pair, m.keysOf(pair, byOperation), false)
}

// keysOf holds what is matched already in place.
func (m *Matching) keysOf(pair [2]*function, key keyFunc) (keys [2][]string) {
	for side, v := range m.versions {
		for _, in := range pair[side].code {
			if v.isMatched(in.Result) {
				keys[side] = append(keys[side], v.shape(in.Result))
			} else {
				keys[side] = append(keys[side], key(v, in))
			}
		}
	}
	return keys
}

// bindAligned matches the results of instructions that line up, and then their operands.
// So a value that is now made in another way keeps its name, and its users do not show as changed.
func (m *Matching) bindAligned(pair [2]*function, keys [2][]string, isSure bool) {
	common := align(keys)
	for _, at := range common {
		// Every label has one shape, so it is better known by the branches to it.
		if before := pair[oldSide].code[at[oldSide]]; before.Opcode != spv.OpLabel {
			m.bind(before.Result, pair[newSide].code[at[newSide]].Result)
		}
	}
	for _, at := range common {
		before := slices.Collect(reflect.IDs(pair[oldSide].code[at[oldSide]]))
		after := slices.Collect(reflect.IDs(pair[newSide].code[at[newSide]]))
		for i := 0; len(before) == len(after) && i < len(after); i++ {
			if m.mayBeOne(before[i], after[i], isSure) {
				m.bind(before[i], after[i])
			}
		}
	}
	for _, at := range common {
		if !isSure {
			m.bind(pair[oldSide].code[at[oldSide]].Result, pair[newSide].code[at[newSide]].Result)
		}
	}
}

// mayBeOne is asked of two ids that are used in the same place.
func (m *Matching) mayBeOne(before, after spv.ID, isSure bool) bool {
	old, current := m.versions[oldSide], m.versions[newSide]
	was, now := old.Def(before), current.Def(after)
	switch {
	case was == nil, now == nil, old.isLocal[before] != current.isLocal[after]:
		return false
	case isVariable(was), isVariable(now), was.Opcode == spv.OpFunction:
		areBothNamed := old.DebugName(before) != "" && current.DebugName(after) != ""
		return was.Opcode == now.Opcode && byStorageClass(old, was) == byStorageClass(current, now) &&
			(isSure || !areBothNamed || old.DebugName(before) == current.DebugName(after))
	}
	return old.isLocal[before]
}
