package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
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
	// details are compared only where both sides have them: the traits of a term, and the place of each name.
	details map[term]string
}

func newContract() contract { return contract{map[term][]string{}, map[term]string{}} }

func (c contract) expect(t term, what, name string) {
	if !slices.Contains(c.terms[t], what) {
		c.terms[t] = append(c.terms[t], what)
		slices.Sort(c.terms[t])
	}
	if name != "" {
		c.details[term{kind: t.kind, place: t.place, what: name}] = t.what
	}
}

func layoutChanges(before, after *reflect.Module, path string) []Change {
	was, wasLoose := contractOf(before)
	now, nowLoose := contractOf(after)
	return append(was.changesTo(now, path), looseChanges(wasLoose, nowLoose, path)...)
}

// contractOf also returns the blocks that have no place, as the code makes their addresses itself.
func contractOf(m *reflect.Module) (contract, map[string]contract) {
	c := referenceWalk{newContract(), map[*reflect.Type]string{}}
	for _, p := range m.PushConstants {
		c.members("push constants", p.Variable)
	}
	// In the order of their places, which decides where a struct that two refer to is spelled out.
	for _, b := range slices.SortedStableFunc(slices.Values(m.Bindings), byPlace) {
		place := fmt.Sprintf("set %v binding %v", b.Set, b.Binding)
		c.binding(place, b)
		c.members(place, b.Variable)
	}
	for _, v := range m.Variables {
		if v.StorageClass == spv.StorageClassShaderRecordBufferKHR {
			c.members("shader record", v)
		}
	}
	for _, e := range m.EntryPoints {
		c.entryPoint(e, len(m.EntryPoints) > 1)
	}
	for _, constant := range m.Constants {
		if id := constant.SpecID; id.Known {
			t := term{kind: "interface", offset: id.V, what: "specialization constant " + id.String()}
			c.expect(t, constant.Type.Text, constant.Name)
		}
	}
	return c.contract, looseBlocks(m, c.places)
}

func byPlace(a, b *reflect.Binding) int {
	return cmp.Or(cmp.Compare(a.Set.V, b.Set.V), cmp.Compare(a.Binding.V, b.Binding.V))
}

// detail notes a trait of a term. Variables that share a place may each have their own.
func (c contract) detail(of term, trait, value string) {
	of.what += " " + trait
	values := []string{value}
	if known, shared := c.details[of]; shared {
		values = append(values, strings.Split(known, " and ")...)
	}
	slices.Sort(values)
	c.details[of] = strings.Join(slices.Compact(values), " and ")
}

func (c contract) binding(place string, b *reflect.Binding) {
	t, what := term{kind: "binding", what: place}, string(b.DescriptorType)
	if image := b.Image; image != nil {
		what += " " + image.Dim.String()
		if image.Arrayed != 0 {
			what += " array"
		}
		if image.MS != 0 {
			what += " multisampled"
		}
		c.image(t, b)
	}
	if b.Type.IsArray() {
		what += " x " + b.Count.String()
	}
	c.expect(t, what, b.Name)
}

func (c contract) image(t term, b *reflect.Binding) {
	const depthNotSaid = 2
	c.detail(t, "sampled type", sampledType(b.Type.Innermost()).Text)
	c.detail(t, "format", b.Image.ImageFormat.String())
	if b.Image.Depth != depthNotSaid {
		c.detail(t, "depth comparison", strconv.FormatBool(b.Image.Depth != 0))
	}
	if b.DescriptorType == reflect.InputAttachment {
		c.detail(t, "attachment index", decoration(b.Decorations, spv.DecorationInputAttachmentIndex, "none"))
	}
}

func decoration(list reflect.Decorations, kind spv.Decoration, otherwise string) string {
	return cmp.Or(list.Text(kind), otherwise)
}

func sampledType(t *reflect.Type) *reflect.Type {
	for t.Image != nil {
		t = t.Element
	}
	return t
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

func (w referenceWalk) members(place string, v *reflect.Variable) {
	for _, m := range v.Members {
		w.member(place, m.AbsoluteOffset, m.Path, m.Field)
		w.follow(place, m.AbsoluteOffset, m.Type)
	}
}

func (c contract) member(place string, offset maybe.Int, path string, f *reflect.Field) {
	if f.Type.Opcode == spv.OpTypeStruct {
		return // its members speak for it
	}
	what := shape(f.Type)
	if f.IsMatrix() {
		what += ", matrix stride " + f.MatrixStride.String()
		if f.RowMajor {
			what += ", row-major"
		}
	}
	if f.Name == "" {
		path = ""
	}
	c.expect(term{"layout", place, offset.V, "offset " + offset.String()}, what, path)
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
			c.varying(strings.TrimSpace(place+" "+v.Direction()+"put"), v)
		}
	}
}

func (c contract) varying(place string, v *reflect.InterfaceVariable) {
	t := term{"interface", place, v.Location.V, "location " + v.Location.String()}
	if component := v.Decorations.Int(spv.DecorationComponent); component.V > 0 {
		t.what += "." + component.String()
	}
	if index := v.Decorations.Int(spv.DecorationIndex); index.V > 0 {
		t.what += " index " + index.String()
	}
	c.expect(t, strings.TrimSpace(shape(v.Single)+" "+v.Interpolation), v.Name)
	c.detail(t, "per patch", strconv.FormatBool(v.Patch))
	c.detail(t, "per primitive", strconv.FormatBool(v.PerPrimitive))
	decorations := slices.Concat(v.Decorations, v.Variable.Decorations)
	c.detail(t, "feedback offset", decoration(decorations, spv.DecorationOffset, "none"))
	if decorations.Has(spv.DecorationOffset) {
		c.detail(t, "feedback buffer", decoration(decorations, spv.DecorationXfbBuffer, "none"))
		c.detail(t, "feedback stride", decoration(decorations, spv.DecorationXfbStride, "none"))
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
	for _, t := range sortedTerms(c.details) {
		if after, kept := next.details[t]; kept {
			note(t, c.details[t], after)
		}
	}
	return changes
}

func (c Change) String() string { return c.Path + ": " + c.What + ": " + c.describe() }
