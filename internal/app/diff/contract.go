package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// term is one place at which a shader meets the application or another stage.
type term struct {
	kind, place string
	offset      int64 // orders the terms of one place
	what        string
}

// contract is what a shader expects at each place. Names take no part in it, since compilers and
// stripping change them, except that a name which moves to another place is a change.
type contract struct {
	terms map[term][]string
	names map[term]string // what a member or variable is called, to where it is
}

func (c contract) expect(t term, what, name string) {
	if !slices.Contains(c.terms[t], what) {
		c.terms[t] = append(c.terms[t], what)
		slices.Sort(c.terms[t])
	}
	if name != "" {
		c.names[term{kind: t.kind, place: t.place, what: name}] = t.what
	}
}

func contractOf(m *reflect.Module) contract {
	c := contract{map[term][]string{}, map[term]string{}}
	for _, b := range m.Bindings {
		place, what := fmt.Sprintf("set %v binding %v", b.Set, b.Binding), string(b.DescriptorType)
		if b.Image != nil {
			what += " " + b.Image.Dim.String() + strings.Repeat(" array", int(min(b.Image.Arrayed, 1))) + strings.Repeat(" multisampled", int(min(b.Image.MS, 1)))
		}
		if b.Type.IsArray() {
			what += " x " + b.Count.String()
		}
		c.expect(term{kind: "binding", what: place}, what, b.Name)
		c.members(place, b.Variable)
	}
	for _, p := range m.PushConstants {
		c.members("push constants", p.Variable)
	}
	for _, e := range m.EntryPoints {
		c.entryPoint(e, len(m.EntryPoints) > 1)
	}
	for _, constant := range m.Constants {
		if constant.SpecID.Known {
			c.expect(term{kind: "interface", offset: constant.SpecID.V, what: "specialization constant " + constant.SpecID.String()}, constant.Type.Text, constant.Name)
		}
	}
	return c
}

// shape spells a type without the names of structs.
func shape(t *reflect.Type) string {
	switch {
	case t.Opcode == spv.OpTypeStruct:
		return "struct"
	case t.Opcode == spv.OpTypePointer:
		return "pointer"
	case t.IsArray() && t.ArrayStride.Known:
		return fmt.Sprintf("%v x %s, stride %v", t.Length, shape(t.Element), t.ArrayStride)
	case t.IsArray():
		return fmt.Sprintf("%v x %s", t.Length, shape(t.Element))
	}
	return t.Text
}

func (c contract) members(place string, v *reflect.Variable) {
	for _, m := range v.Members {
		if m.Type.Opcode == spv.OpTypeStruct {
			continue // its members speak for it
		}
		what := shape(m.Type)
		if m.IsMatrix() {
			if what += ", matrix stride " + m.MatrixStride.String(); m.RowMajor {
				what += ", row-major"
			}
		}
		name := m.Path
		if m.Name == "" {
			name = ""
		}
		c.expect(term{"layout", place, m.AbsoluteOffset.V, "offset " + m.AbsoluteOffset.String()}, what, name)
	}
}

func (c contract) entryPoint(e *reflect.EntryPoint, several bool) {
	c.expect(term{kind: "interface", what: "entry point " + e.Name}, e.Stage.String(), "")
	place := ""
	if several {
		place = e.Stage.String() + " " + e.Name
	}
	if size := e.LocalSize; size[0].Known {
		c.expect(term{kind: "interface", place: place, what: "workgroup size"}, fmt.Sprintf("%v x %v x %v", size[0], size[1], size[2]), "")
	}
	for i := range e.Interface {
		if v := &e.Interface[i]; v.Location.Known && v.Single.Opcode != spv.OpTypeStruct {
			what := "location " + v.Location.String()
			if component := v.Decorations.Int(spv.DecorationComponent); component.V > 0 {
				what += "." + component.String()
			}
			c.expect(term{"interface", strings.TrimSpace(place + " " + v.Direction() + "put"), v.Location.V, what}, strings.TrimSpace(shape(v.Single)+" "+v.Interpolation), v.Name)
		}
	}
}

func sortedTerms[V any](sets ...map[term]V) []term {
	var all []term
	for _, set := range sets {
		all = slices.AppendSeq(all, maps.Keys(set))
	}
	slices.SortFunc(all, func(a, b term) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.place, b.place), cmp.Compare(a.offset, b.offset), cmp.Compare(a.what, b.what))
	})
	return slices.Compact(all)
}

func (c contract) changesTo(next contract, path string) (changes []Change) {
	note := func(t term, before, after string) {
		if before != after {
			changes = append(changes, Change{path, t.kind, strings.TrimSpace(t.place + " " + t.what), before, after})
		}
	}
	for _, t := range sortedTerms(c.terms, next.terms) {
		note(t, strings.Join(c.terms[t], " and "), strings.Join(next.terms[t], " and "))
	}
	for _, t := range sortedTerms(c.names) {
		if after, kept := next.names[t]; kept {
			note(t, c.names[t], after)
		}
	}
	return changes
}
