// Package codediff shows how the code of a shader changed.
//
// It guesses which ids of two modules are the same thing, gives each such pair one name, and compares the
// listings as text. So a poor guess makes a difference look larger, and never hides one.
package codediff

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Matching pairs the ids of two modules, one to one.
type Matching struct {
	versions [2]*version
	oldID    map[spv.ID]spv.ID
	waiting  []spv.ID // functions of the new side that are matched, and whose bodies are not yet
	interned map[string]string
}

// Match goes from the surest signs to the weakest.
func Match(before, after *reflect.Module) *Matching {
	m := &Matching{
		versions: [2]*version{newVersion(before), newVersion(after)},
		oldID:    map[spv.ID]spv.ID{}, interned: map[string]string{},
	}
	m.matchDeclarations()
	m.matchFunctions()
	return m
}

func (m *Matching) bind(before, after spv.ID) bool {
	old, current := m.versions[oldSide], m.versions[newSide]
	if before == 0 || after == 0 || old.isMatched(before) || current.isMatched(after) {
		return false
	}
	isFunction := current.functions[after] != nil
	if isFunction != (old.functions[before] != nil) {
		return false
	}
	old.newID[before], current.newID[after], m.oldID[after] = after, after, before
	if isFunction {
		m.waiting = append(m.waiting, after)
	}
	return true
}

func (v *version) isMatched(id spv.ID) bool { return v.newID[id] != 0 }

// shape is equal on both sides for ids that are matched, or that are made in the same way.
func (v *version) shape(id spv.ID) string {
	if v.isMatched(id) {
		return v.newID[id].String()
	}
	return v.shapes[id]
}

// intern keeps a shape short, however deep the expression.
func (m *Matching) intern(text string) string {
	if m.interned[text] == "" {
		m.interned[text] = "#" + strconv.Itoa(len(m.interned))
	}
	return m.interned[text]
}

// keyFunc gives instructions that may be the same an equal key, and "" to one that it cannot tell by.
type keyFunc func(v *version, in *spv.Instruction) string

type candidates func(v *version) []*spv.Instruction

func (m *Matching) group(among candidates, key keyFunc) (groups [2]map[string][]spv.ID, keys []string) {
	for side, v := range m.versions {
		groups[side] = map[string][]spv.ID{}
		for _, in := range among(v) {
			if in.Result == 0 || v.isMatched(in.Result) {
				continue
			}
			if k := key(v, in); k != "" {
				if side == newSide && groups[side][k] == nil {
					keys = append(keys, k)
				}
				groups[side][k] = append(groups[side][k], in.Result)
			}
		}
	}
	return groups, keys
}

// bindUnique matches what is alone with its key on each side.
func (m *Matching) bindUnique(among candidates, key keyFunc) {
	groups, keys := m.group(among, key)
	for _, k := range keys {
		if before, after := groups[oldSide][k], groups[newSide][k]; len(before) == 1 && len(after) == 1 {
			m.bind(before[0], after[0])
		}
	}
}

// bindInOrder matches the first with a key to the first, and so on.
func (m *Matching) bindInOrder(among candidates, key keyFunc) {
	groups, keys := m.group(among, key)
	for _, k := range keys {
		before, after := groups[oldSide][k], groups[newSide][k]
		for i := range min(len(before), len(after)) {
			m.bind(before[i], after[i])
		}
	}
}

func declarations(v *version) []*spv.Instruction { return v.declarations }

func byName(v *version, in *spv.Instruction) string {
	if name := v.DebugName(in.Result); name != "" && !v.isValue(in) {
		return fmt.Sprint(isVariable(in), in.Opcode == spv.OpTypeStruct, name)
	}
	return ""
}

// byPlace goes by where the application or another stage finds a thing.
func byPlace(v *version, in *spv.Instruction) (key string) {
	for _, kind := range []spv.Decoration{
		spv.DecorationDescriptorSet, spv.DecorationBinding, spv.DecorationLocation, spv.DecorationComponent,
		spv.DecorationBuiltIn, spv.DecorationSpecId,
	} {
		if value := v.decorations[in.Result].Text(kind); value != "" && in.Type != 0 {
			key += kind.String() + value
		}
	}
	if key == "" || !isVariable(in) {
		return key
	}
	return key + byStorageClass(v, in)
}

func byStorageClass(v *version, in *spv.Instruction) string {
	if class := v.ValueType(in.Result).StorageClass; isVariable(in) && class.Known {
		return class.V.String()
	}
	return ""
}

func (m *Matching) matchDeclarations() {
	m.bindUnique(declarations, byName)
	m.bindUnique(declarations, byPlace)
	m.bindUnique(declarations, func(v *version, in *spv.Instruction) string {
		if class := byStorageClass(v, in); class == spv.StorageClassPushConstant.String() {
			return class
		}
		return ""
	})
	old, current := m.versions[oldSide], m.versions[newSide]
	for _, variable := range current.Variables {
		if before, isMatched := m.oldID[variable.ID]; isMatched {
			m.bindStructs(old.Pointee(before), variable.Type)
		}
	}
	m.matchShapes(true)
	m.matchShapes(false)
}

// bindStructs matches the blocks that two matched variables hold, though their members differ.
func (m *Matching) bindStructs(before, after *reflect.Type) {
	if before == nil {
		return
	}
	before, after = before.Innermost(), after.Innermost()
	if before.Opcode != spv.OpTypeStruct || after.Opcode != spv.OpTypeStruct || !m.bind(before.ID, after.ID) {
		return
	}
	for i := 0; len(before.Fields) == len(after.Fields) && i < len(after.Fields); i++ {
		m.bindStructs(before.Fields[i].Type, after.Fields[i].Type)
	}
}

// matchShapes matches the declarations that say the same. Variables of one type are left to be told apart by their uses.
func (m *Matching) matchShapes(withDecorations bool) {
	for _, v := range m.versions {
		clear(v.shapes)
		for _, in := range v.declarations {
			text := spell(in, v.shape)
			if withDecorations {
				text += fmt.Sprint(v.spellDecorations(in.Result, v.shape))
			}
			v.shapes[in.Result] = m.intern(text)
		}
	}
	m.bindInOrder(declarations, func(v *version, in *spv.Instruction) string {
		if isVariable(in) {
			return ""
		}
		return v.shapes[in.Result]
	})
}

func functions(v *version) (list []*spv.Instruction) {
	for _, f := range v.Functions {
		list = append(list, &f.Body[0])
	}
	return list
}

func byEntryPoint(v *version, in *spv.Instruction) string {
	i := slices.IndexFunc(v.EntryPoints, func(e *reflect.EntryPoint) bool { return e.Function == in.Result })
	if i < 0 {
		return ""
	}
	return v.EntryPoints[i].Stage.String() + " " + v.EntryPoints[i].Name
}

func (m *Matching) byBody(v *version, in *spv.Instruction) string {
	return fmt.Sprint(m.shapeBody(v, v.functions[in.Result]))
}

func byStatement(v *version, in *spv.Instruction) string { return spell(in, v.shape) }

func (m *Matching) matchFunctions() {
	m.bindUnique(functions, byEntryPoint)
	m.bindUnique(functions, byName)
	m.bindUnique(functions, m.byBody)
	m.matchBodies()
	m.bindInOrder(functions, m.byBody)
	m.bindInOrder(functions, byStatement)
	m.matchBodies()
	m.bindInOrder(declarations, byStatement)
}
