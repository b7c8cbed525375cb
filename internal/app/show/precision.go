package show

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// precisionGroup is the declarations of one kind that have one precision, other than highp.
type precisionGroup struct {
	Precision string   `json:"precision"`
	Kind      string   `json:"kind"`
	Names     []string `json:"names"`
}

type precisionGroups []precisionGroup

func (groups *precisionGroups) add(p reflect.Precision, kind, name string) {
	if p.Width == 0 || p.IsHighp() || name == "" || reflect.IsTemporary(name) {
		return
	}
	i := slices.IndexFunc(*groups, func(g precisionGroup) bool { return g.Precision == p.String() && g.Kind == kind })
	if i < 0 {
		i, *groups = len(*groups), append(*groups, precisionGroup{Precision: p.String(), Kind: kind})
	}
	(*groups)[i].Names = append((*groups)[i].Names, name)
}

// precisionsOf leaves out what a function declares without a name, as a reader could not find it.
func precisionsOf(m *reflect.Module) precisionGroups {
	groups := precisionGroups{}
	if m.IsAllHighp() {
		return groups
	}
	for _, v := range m.Variables {
		groups.add(m.PrecisionOfResult(v.ID), v.StorageClass.String(), v.Label())
	}
	for _, t := range m.Types {
		for i, field := range t.Fields {
			name := cmp.Or(t.Name, t.ID.String()) + "." + cmp.Or(field.Name, strconv.Itoa(i))
			groups.add(reflect.PrecisionOf(field.Type, field.Decorations), "member", name)
		}
	}
	for _, f := range m.Functions {
		groups.add(m.PrecisionOfResult(f.ID), "result", m.FunctionLabel(f))
	}
	for _, name := range m.Names {
		def := m.Def(name.Target())
		if def == nil || def.Opcode != spv.OpVariable && def.Opcode != spv.OpFunctionParameter || reflect.IsTemporary(name.Name) {
			continue
		}
		if f := m.FunctionAt(def.Position()); f != nil {
			groups.add(m.PrecisionOfResult(def.Result), "local", m.FunctionLabel(f)+"."+name.Name)
		}
	}
	for i := range groups {
		slices.Sort(groups[i].Names)
		groups[i].Names = slices.Compact(groups[i].Names)
	}
	slices.SortFunc(groups, func(a, b precisionGroup) int {
		return cmp.Or(cmp.Compare(a.Precision, b.Precision), cmp.Compare(a.Kind, b.Kind))
	})
	return groups
}

func precisionLines(u *analysis.Unit) (lines [][]string, err error) {
	m, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	for _, g := range precisionsOf(m) {
		lines = append(lines, []string{g.Precision, g.Kind, strings.Join(g.Names, ", ")})
	}
	return lines, nil
}
