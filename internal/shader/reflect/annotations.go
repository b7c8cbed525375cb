package reflect

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// target is an id, or a member of a struct type.
type target struct {
	id       spv.ID
	member   uint32
	inStruct bool
}

func whole(id spv.ID) target { return target{id: id} }

func memberOf(id spv.ID, member uint32) target { return target{id, member, true} }

// Target returns the id that is named or decorated.
func (t target) Target() spv.ID { return t.id }

// Member returns the struct member that is named or decorated, if it is one.
func (t target) Member() maybe.Int { return maybe.If(int64(t.member), t.inStruct) }

// Name is a debug name.
type Name struct {
	target
	Name string
}

// Decoration is one decoration of one target, with groups expanded.
type Decoration struct {
	target
	Kind      spv.Decoration
	Arguments spv.Operands
}

// Decorations is a list of decorations.
type Decorations []Decoration

// Has reports whether the list holds a decoration of this kind.
func (list Decorations) Has(kind spv.Decoration) bool {
	for i := range list {
		if list[i].Kind == kind {
			return true
		}
	}
	return false
}

func (list Decorations) argument(kind spv.Decoration) (spv.Operand, bool) {
	for i := range list {
		if list[i].Kind == kind && list[i].Arguments.Len() > 0 {
			return list[i].Arguments.At(0), true
		}
	}
	return spv.Operand{}, false
}

// Int returns the first argument of the decoration of this kind.
func (list Decorations) Int(kind spv.Decoration) maybe.Int {
	if op, ok := list.argument(kind); ok {
		return maybe.Number(op.Word())
	}
	return maybe.Int{}
}

// WordOffset returns where in the module the word that [Decorations.Int] returns is.
func (list Decorations) WordOffset(kind spv.Decoration) maybe.Int {
	if op, ok := list.argument(kind); ok {
		return maybe.Number(op.Offset())
	}
	return maybe.Int{}
}

// Text returns the first argument of the decoration of this kind as text, or "".
func (list Decorations) Text(kind spv.Decoration) string {
	if op, ok := list.argument(kind); ok {
		return op.String()
	}
	return ""
}

// BuiltIn returns the built-in that the list names.
func (list Decorations) BuiltIn() maybe.Value[spv.BuiltIn] {
	value := list.Int(spv.DecorationBuiltIn)
	return maybe.If(spv.BuiltIn(value.V), value.Known)
}

// annotation is what is said of one id or member.
type annotation struct {
	name        string
	decorations Decorations
}

// annotations is what is said of an id and of its members.
type annotations struct {
	annotation
	members []annotation
}

func (m *Module) annotationsOf(t target) annotation {
	switch a := m.annotations.get(t.id); {
	case a != nil && !t.inStruct:
		return a.annotation
	case a != nil && uint64(t.member) < uint64(len(a.members)):
		return a.members[t.member]
	}
	return annotation{}
}

// annotate returns where to record something about t. For a target that does not exist, that is nowhere.
func (m *Module) annotate(t target) *annotation {
	def := m.Def(t.id)
	if def == nil {
		return &annotation{}
	}
	a := m.annotations.get(t.id)
	if a == nil {
		a = m.annotations.add(t.id)
	}
	if !t.inStruct {
		return &a.annotation
	}
	if a.members == nil {
		a.members = make([]annotation, def.Arguments().Len())
	}
	if uint64(t.member) >= uint64(len(a.members)) {
		return &annotation{}
	}
	return &a.members[t.member]
}

func (m *Module) readAnnotations() {
	end := max(m.survey.end[roleName], m.survey.end[roleAnnotation])
	for i := 0; i < end && m.refusal == nil; i++ {
		m.readAnnotation(&m.Instructions[i])
	}
}

func (m *Module) readAnnotation(in *spv.Instruction) {
	switch in.Opcode {
	case spv.OpName:
		t := spv.As[spv.InstName](in)
		m.name(whole(t.Target), t.Name)
	case spv.OpMemberName:
		t := spv.As[spv.InstMemberName](in)
		m.name(memberOf(t.Type, t.Member), t.Name)
	case spv.OpDecorate:
		t := spv.As[spv.InstDecorate](in)
		m.decorate(Decoration{whole(t.Target), t.Decoration, t.DecorationArguments})
	case spv.OpMemberDecorate:
		t := spv.As[spv.InstMemberDecorate](in)
		m.decorate(Decoration{memberOf(t.StructureType, t.Member), t.Decoration, t.DecorationArguments})
	default:
		if roleOf(in.Opcode) == roleAnnotation {
			m.readRareAnnotation(in)
		}
	}
}

func (m *Module) readRareAnnotation(in *spv.Instruction) {
	switch t := in.Typed().(type) {
	case spv.InstDecorateId:
		m.decorate(Decoration{whole(t.Target), t.Decoration, t.DecorationArguments})
	case spv.InstDecorateString:
		m.decorate(Decoration{whole(t.Target), t.Decoration, t.DecorationArguments})
	case spv.InstMemberDecorateIdEXT:
		m.decorate(Decoration{memberOf(t.StructureType, t.Member), t.Decoration, t.DecorationArguments})
	case spv.InstMemberDecorateString:
		m.decorate(Decoration{memberOf(t.StructType, t.Member), t.Decoration, t.DecorationArguments})
	case spv.InstGroupDecorate:
		for _, id := range t.Targets {
			m.applyGroup(t.DecorationGroup, whole(id))
		}
	case spv.InstGroupMemberDecorate:
		for _, ref := range t.Targets {
			m.applyGroup(t.DecorationGroup, memberOf(ref.Type, ref.Member))
		}
	}
}

func (m *Module) name(t target, name string) {
	m.Names = append(m.Names, Name{t, name})
	m.annotate(t).name = name
}

func (m *Module) decorate(d Decoration) {
	own := m.annotate(d.target)
	if def := m.Def(d.id); def != nil && def.Opcode == spv.OpDecorationGroup {
		own.decorations = append(own.decorations, d)
		return
	}
	m.Decorations = append(m.Decorations, d)
	// Compilers write a target's decorations together, and then its list can be a part of the module's.
	had, end := len(own.decorations), len(m.Decorations)
	if had == 0 || had < end && &own.decorations[had-1] == &m.Decorations[end-2] {
		own.decorations = m.Decorations[end-1-had : end : end]
	} else {
		own.decorations = append(own.decorations, d)
	}
}

func (m *Module) applyGroup(group spv.ID, to target) {
	for _, d := range m.annotationsOf(whole(group)).decorations {
		size := 0
		for op := range d.Arguments.All() {
			size += 4 * len(op.Words())
		}
		if !m.spendRow(size) {
			return
		}
		d.target = to
		m.decorate(d)
	}
}
