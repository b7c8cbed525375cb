package diff

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// referenced returns what a buffer reference, or an array of them, points to. It is nil for any other type.
func referenced(t *reflect.Type) *reflect.Type {
	t = t.Innermost()
	if t.StorageClass != maybe.Of(spv.StorageClassPhysicalStorageBuffer) {
		return nil
	}
	return t.Element
}

// referenceWalk adds the memory behind buffer references to a contract. Each struct is spelled out
// once, at the first place that leads to it, so that a linked list ends.
type referenceWalk struct {
	contract
	places map[*reflect.Type]string
}

func (w referenceWalk) follow(from string, offset maybe.Int, t *reflect.Type) {
	const longestPlace = 200
	target := referenced(t)
	if target == nil {
		return
	}
	if len(from) > longestPlace {
		from = fmt.Sprint("reference ", len(w.places))
	}
	w.spell(fmt.Sprintf("%s offset %v ->", from, offset), maybe.Number(0), "", &reflect.Field{Type: target})
}

func (w referenceWalk) spell(place string, offset maybe.Int, path string, f *reflect.Field) {
	holder := f.Type.Innermost()
	w.member(place, offset, path, f)
	w.follow(place, offset, f.Type)
	if holder.Opcode != spv.OpTypeStruct {
		return
	}
	here := "offset " + offset.String()
	if first, seen := w.places[holder]; seen {
		w.expect(term{"layout", place, offset.V, here}, "as at "+first, "")
		return
	}
	w.places[holder] = place + " " + here
	for i := range holder.Fields {
		field := &holder.Fields[i]
		name := field.Name
		if path != "" {
			name = path + "." + name
		}
		w.spell(place, maybe.Add(offset, field.Offset), name, field)
	}
}

// looseBlocks returns the structs that the code reaches by casting an address, by name.
func looseBlocks(m *reflect.Module, reached map[*reflect.Type]string) map[string]contract {
	blocks := map[string]contract{}
	// A struct is declared after those that it holds, so the outermost come first.
	targets := map[*reflect.Type]bool{}
	for _, t := range m.Types {
		if target := referenced(t); target != nil {
			targets[target.Innermost()] = true
		}
	}
	for _, t := range slices.Backward(m.Types) {
		if _, seen := reached[t]; seen || !targets[t] || t.Opcode != spv.OpTypeStruct {
			continue
		}
		name := t.Name
		if _, taken := blocks[name]; taken || name == "" {
			name = fmt.Sprint(name, "#", len(blocks)+1)
		}
		walk := referenceWalk{newContract(), reached}
		walk.spell("", maybe.Number(0), "", &reflect.Field{Type: t})
		blocks[name] = walk.contract
	}
	return blocks
}

// looseChanges matches blocks by name, and then by content, as renaming one is no change.
func looseChanges(before, after map[string]contract, path string) (changes []Change) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		was, wasThere := before[name]
		now, isThere := after[name]
		isNumbered := name[0] == '#'
		if (!wasThere || !isThere || isNumbered) && (!wasThere || was.isAmong(after)) && (!isThere || now.isAmong(before)) {
			continue
		}
		for _, c := range was.changesTo(now, path) {
			c.What = "buffer reference " + name + " " + c.What
			changes = append(changes, c)
		}
	}
	return changes
}

func (c contract) isAmong(others map[string]contract) bool {
	for _, other := range others {
		if maps.EqualFunc(c.terms, other.terms, slices.Equal) {
			return true
		}
	}
	return false
}
