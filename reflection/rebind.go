package reflection

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Rebind returns a copy of a module with other numbers. edit gets the module's description, and
// sets the Set and Binding of bindings and the Location of inputs, outputs and their members in
// place. Any other change to the description has no effect.
//
// Only a number that the module writes can change: a member that takes its location from its
// variable moves with that variable. Decoration groups are replaced by plain decorations, so that
// their targets can differ. Whether the new numbers collide is for the caller to judge.
func Rebind(spirv []byte, edit func(*Module)) ([]byte, error) {
	var w workspace
	m, err := w.analyse(spirv)
	if err != nil {
		return nil, err
	}
	var editable slots
	edit(describe(m, &editable))
	changes, err := editable.changes()
	if err != nil {
		return nil, err
	}
	if len(changes) > 0 && hasGroups(m.Module) {
		m, err = w.analyse(m.Encode(withoutGroups(m.Module)))
		if err != nil {
			return nil, err
		}
	}
	words := slices.Clone(m.Words())
	for _, d := range m.Decorations {
		if value, changed := changes[decorationOf(d)]; changed {
			words[d.Arguments.At(0).Offset()] = value
		}
	}
	return m.Encode(words), nil
}

// decoration names one decoration of an id or a member.
type decoration struct {
	target spv.ID
	member maybe.Int
	kind   spv.Decoration
}

func decorationOf(d reflect.Decoration) decoration { return decoration{d.Target(), d.Member(), d.Kind} }

// slot is a number in a description, and where it came from.
type slot struct {
	number   *int
	original int
	variable *reflect.Variable
	label    string
	source   decoration // with no target when the module does not write the number
}

type slots []slot

// add notes a number of a variable, or of one of its members.
func (s *slots) add(number *int, v *reflect.Variable, member *reflect.Member, kind spv.Decoration) {
	if s == nil {
		return
	}
	added := slot{number: number, original: *number, variable: v, label: v.Label(), source: decoration{kind: kind}}
	decorations := v.Decorations
	if member != nil {
		decorations, added.label = member.Decorations, added.label+"."+member.Path
	}
	for _, d := range decorations {
		if d.Kind == kind {
			added.source = decorationOf(d)
		}
	}
	*s = append(*s, added)
}

// changes returns the new value of each decoration whose number was edited.
func (s slots) changes() (map[decoration]uint32, error) {
	type use struct {
		source   decoration
		variable *reflect.Variable
	}
	changes, changedBy, edited := map[decoration]uint32{}, map[decoration]string{}, map[use]bool{}
	for _, slot := range s {
		value, kind := *slot.number, slot.source.kind
		earlier, changed := changes[slot.source]
		switch {
		case value == slot.original:
			continue
		case slot.source.target == 0:
			return nil, fmt.Errorf("%s has no %v decoration of its own to change", slot.label, kind)
		case value < 0 || int64(value) > math.MaxUint32:
			return nil, fmt.Errorf("%s cannot have a %v of %d", slot.label, kind, value)
		case changed && earlier != uint32(value):
			return nil, fmt.Errorf("%s and %s share one %v, which cannot be both %d and %d",
				changedBy[slot.source], slot.label, kind, earlier, value)
		}
		changes[slot.source], changedBy[slot.source] = uint32(value), slot.label
		edited[use{slot.source, slot.variable}] = true
	}
	// A member's decoration is its struct type's, which another variable may have too.
	for _, slot := range s {
		if other, changed := changedBy[slot.source]; changed && !edited[use{slot.source, slot.variable}] {
			return nil, fmt.Errorf("%s and %s share one %v, so neither can change alone", other, slot.label, slot.source.kind)
		}
	}
	return changes, nil
}
