package reflect

import (
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Type is a declared type.
type Type struct {
	ID     spv.ID
	Opcode spv.Opcode
	Name   string // debug name
	Text   string // reads the same in every module, such as vec4<f32>
	Number spv.NumberType
	// Element is the component, column, element, pointee, sampled, image or return type; else nil.
	Element       *Type
	Length        maybe.Int // components, columns or elements
	StorageClass  maybe.Value[spv.StorageClass]
	Fields        []Field
	Image         *spv.InstTypeImage
	ArrayStride   maybe.Int
	Block         bool
	BufferBlock   bool
	SpecDependent bool    // a length in it comes from a specialization constant
	Scalars       Scalars // the number types that it holds by value
	Footprint

	lengthIsDefault bool
	pointee         spv.ID
	depth           int
	structSize      maybe.Int
}

// Field is one member of a struct type.
type Field struct {
	Name         string
	Type         *Type
	Offset       maybe.Int
	MatrixStride maybe.Int
	RowMajor     bool
	Decorations  Decorations
}

// IsMatrix reports whether the member is a matrix or an array of them.
func (f *Field) IsMatrix() bool { return f.Type.Innermost().Opcode == spv.OpTypeMatrix }

// Scalars is a set of the number types that need a capability or feature.
type Scalars uint8

// The members of [Scalars].
const (
	Int8 Scalars = 1 << iota
	Int16
	Int64
	Float16
	Float64
)

func scalarsOf(n spv.NumberType) Scalars {
	switch {
	case n.Encoding != nil:
		return 0
	case n.Width == 8 && !n.Float:
		return Int8
	case n.Width == 16 && n.Float:
		return Float16
	case n.Width == 16:
		return Int16
	case n.Width == 64 && n.Float:
		return Float64
	case n.Width == 64:
		return Int64
	}
	return 0
}

// unknownType stands in for a reference that does not lead to a type.
var unknownType = &Type{}

// IsNumber reports whether t is an integer or floating-point scalar.
func (t *Type) IsNumber() bool { return t.Opcode == spv.OpTypeInt || t.Opcode == spv.OpTypeFloat }

// IsArray reports whether t is an array, sized or not.
func (t *Type) IsArray() bool {
	return t.Opcode == spv.OpTypeArray || t.Opcode == spv.OpTypeRuntimeArray
}

// IsVector reports whether t is a vector.
func (t *Type) IsVector() bool {
	return t.Opcode == spv.OpTypeVector || t.Opcode == spv.OpTypeVectorIdEXT
}

func isPointer(op spv.Opcode) bool {
	return op == spv.OpTypePointer || op == spv.OpTypeUntypedPointerKHR
}

// Innermost returns t without its array levels.
func (t *Type) Innermost() *Type {
	for t.IsArray() {
		t = t.Element
	}
	return t
}

// Component returns the scalar of a vector or matrix, and any other type itself.
func (t *Type) Component() *Type {
	for t.IsVector() || t.Opcode == spv.OpTypeMatrix {
		t = t.Element
	}
	return t
}

// Dims returns the array lengths of t, outermost first.
func (t *Type) Dims() (dims []maybe.Int) {
	for ; t.IsArray(); t = t.Element {
		dims = append(dims, t.Length)
	}
	return dims
}

// Kind returns the name of the declaring opcode without "OpType".
func (t *Type) Kind() string { return strings.TrimPrefix(t.Opcode.String(), "OpType") }

// typeRef resolves a reference to a type. Only a pointer may be used before it is declared, and
// nothing walks through pointers, so the types held by value never form a cycle.
func (m *Module) typeRef(id spv.ID) *Type {
	if t := m.types.get(id); t != nil {
		return t
	}
	if def := m.Def(id); def != nil && isPointer(def.Opcode) {
		return m.buildType(def)
	}
	m.problem("%v is used as a type before it is declared as one", id)
	return unknownType
}

func (m *Module) declareType(in *spv.Instruction) {
	t := m.types.get(in.Result) // set for a pointer that was used ahead of its declaration
	if t == nil {
		t = m.buildType(in)
	}
	m.Types = append(m.Types, t)
}

func (m *Module) buildType(in *spv.Instruction) *Type {
	t, slot := m.types.reserve()
	own := m.annotationsOf(whole(in.Result))
	t.ID, t.Opcode, t.Name = in.Result, in.Opcode, own.name
	if len(own.decorations) > 0 {
		t.ArrayStride = m.literalOrID(own.decorations, spv.DecorationArrayStride, spv.DecorationArrayStrideIdEXT)
		t.Block, t.BufferBlock = own.decorations.Has(spv.DecorationBlock), own.decorations.Has(spv.DecorationBufferBlock)
	}
	m.readShape(t, in)
	m.types.bind(in.Result, slot)
	if m.withinDepth(t.depth) {
		m.measure(t)
	}
	return t
}

func (m *Module) readShape(t *Type, in *spv.Instruction) {
	switch in.Opcode {
	case spv.OpTypeInt, spv.OpTypeFloat:
		t.Number, _ = m.NumberType(t.ID)
		t.Scalars = scalarsOf(t.Number)
	case spv.OpTypeVector:
		d := spv.As[spv.InstTypeVector](in)
		t.Element, t.Length = m.holds(t, d.ComponentType), maybe.Number(d.ComponentCount)
	case spv.OpTypeVectorIdEXT:
		d := spv.As[spv.InstTypeVectorIdEXT](in)
		t.Element, t.Length = m.holds(t, d.ComponentType), m.length(t, d.ComponentCount)
	case spv.OpTypeMatrix:
		d := spv.As[spv.InstTypeMatrix](in)
		t.Element, t.Length = m.holds(t, d.ColumnType), maybe.Number(d.ColumnCount)
	case spv.OpTypeArray:
		d := spv.As[spv.InstTypeArray](in)
		t.Element, t.Length = m.holds(t, d.ElementType), m.length(t, d.Length)
	case spv.OpTypeRuntimeArray:
		d := spv.As[spv.InstTypeRuntimeArray](in)
		t.Element = m.holds(t, d.ElementType)
	case spv.OpTypeStruct:
		d := spv.As[spv.InstTypeStruct](in)
		m.readFields(t, d.MemberTypes)
	case spv.OpTypePointer:
		d := spv.As[spv.InstTypePointer](in)
		t.StorageClass, t.pointee = maybe.Of(d.StorageClass), d.Type
	case spv.OpTypeUntypedPointerKHR:
		d := spv.As[spv.InstTypeUntypedPointerKHR](in)
		t.StorageClass = maybe.Of(d.StorageClass)
	case spv.OpTypeImage:
		d := spv.As[spv.InstTypeImage](in)
		t.Element, t.Image = m.typeRef(d.SampledType), &d
	case spv.OpTypeSampledImage:
		d := spv.As[spv.InstTypeSampledImage](in)
		t.Element = m.typeRef(d.ImageType)
		t.Image = t.Element.Image
	case spv.OpTypeFunction:
		d := spv.As[spv.InstTypeFunction](in)
		t.Element = m.typeRef(d.ReturnType)
		for _, id := range d.ParameterTypes {
			m.typeRef(id) // so that a missing one is reported
		}
	default:
		// Cooperative matrices, tensors and their like lead with the type of their elements.
		if args := in.Arguments(); args.Len() > 0 && args.At(0).Kind().IsID() {
			t.Element = m.types.get(args.At(0).ID())
		}
	}
}

// holds resolves a type that outer contains by value.
func (m *Module) holds(outer *Type, id spv.ID) *Type {
	inner := m.typeRef(id)
	outer.depth = max(outer.depth, inner.depth+1)
	outer.Scalars |= inner.Scalars
	outer.SpecDependent = outer.SpecDependent || inner.SpecDependent
	return inner
}

func (m *Module) length(t *Type, id spv.ID) maybe.Int {
	c := m.constants.get(id)
	t.lengthIsDefault = c != nil && c.SpecDependent
	t.SpecDependent = t.SpecDependent || t.lengthIsDefault
	return c.Count()
}

func (m *Module) readFields(t *Type, memberTypes []spv.ID) {
	t.Fields = make([]Field, len(memberTypes))
	for i, id := range memberTypes {
		own := m.annotationsOf(memberOf(t.ID, uint32(i)))
		decorations := own.decorations
		t.Fields[i] = Field{
			Name: own.name, Type: m.holds(t, id), Decorations: decorations,
			Offset:       m.literalOrID(decorations, spv.DecorationOffset, spv.DecorationOffsetIdEXT),
			MatrixStride: decorations.Int(spv.DecorationMatrixStride),
			RowMajor:     decorations.Has(spv.DecorationRowMajor),
		}
	}
}

func (m *Module) literalOrID(list Decorations, literal, byID spv.Decoration) maybe.Int {
	if id := list.Int(byID); id.Known {
		return m.constants.get(spv.ID(id.V)).Count()
	}
	return list.Int(literal)
}
