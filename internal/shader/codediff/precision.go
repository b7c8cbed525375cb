package codediff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// PrecisionChange is all that went from one precision to another: highp, mediump, or a width such as 16-bit.
type PrecisionChange struct {
	Old          string   `json:"old"`
	New          string   `json:"new"`
	Variables    []string `json:"variables"` // and members, parameters and functions
	Instructions int      `json:"instructions"`
}

// MayChangePrecision is a quick test that spares most modules a [Match].
func MayChangePrecision(before, after *reflect.Module) bool {
	return !before.IsAllHighp() || !after.IsAllHighp()
}

func isNamedThing(in *spv.Instruction) bool {
	return isVariable(in) || in.Opcode == spv.OpFunctionParameter || in.Opcode == spv.OpFunction
}

type precisionChanges []PrecisionChange

// note takes a name, or "" for an instruction.
func (changes *precisionChanges) note(was, now reflect.Precision, name string) {
	if was.Width == 0 || now.Width == 0 || was.Float != now.Float || was.String() == now.String() {
		return
	}
	i := slices.IndexFunc(*changes, func(c PrecisionChange) bool { return c.Old == was.String() && c.New == now.String() })
	if i < 0 {
		i, *changes = len(*changes), append(*changes, PrecisionChange{Old: was.String(), New: now.String(), Variables: []string{}})
	}
	if c := &(*changes)[i]; name == "" {
		c.Instructions++
	} else if !slices.Contains(c.Variables, name) {
		c.Variables = append(c.Variables, name)
	}
}

// PrecisionChanges covers what both modules have. Code that was added or removed is no change of precision.
func (m *Matching) PrecisionChanges() []PrecisionChange {
	var changes precisionChanges
	old, current := m.versions[oldSide], m.versions[newSide]
	for i := range current.Instructions {
		now := &current.Instructions[i]
		was := old.Def(m.oldID[now.Result])
		if was == nil || current.isValue(now) {
			continue
		}
		name := ""
		if isNamedThing(now) || !current.isLocal[now.Result] {
			name, _, _ = strings.Cut(cmp.Or(current.DebugName(now.Result), old.DebugName(was.Result), now.Result.String()), "(")
		}
		if before, after := old.Type(was.Result), current.Type(now.Result); before != nil && after != nil {
			changes.noteMembers(before.Fields, after.Fields, name)
		} else {
			changes.note(old.PrecisionOfResult(was.Result), current.PrecisionOfResult(now.Result), name)
		}
	}
	return changes
}

// noteMembers goes by name or, where that fails and no member came or went, by index.
func (changes *precisionChanges) noteMembers(before, after []reflect.Field, structName string) {
	for i, now := range after {
		at := slices.IndexFunc(before, func(f reflect.Field) bool { return f.Name != "" && f.Name == now.Name })
		if at < 0 && len(before) == len(after) {
			at = i
		}
		if at >= 0 {
			was, name := before[at], structName+"."+cmp.Or(now.Name, fmt.Sprint(i))
			changes.note(reflect.PrecisionOf(was.Type, was.Decorations), reflect.PrecisionOf(now.Type, now.Decorations), name)
		}
	}
}
