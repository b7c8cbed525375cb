package layout

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// builder turns the types of one module into records.
type builder struct {
	*File
	built map[sizedType]*record
	met   map[*reflect.Type]bool
}

type sizedType struct {
	typ  *reflect.Type
	size int64
}

// member is a member of a shader's struct, on its way to becoming fields.
type member struct {
	*reflect.Field
	name     string
	fallback string // for an unnamed struct in it
}

// record returns the record of a struct, padded to size if it is shorter.
func (b *builder) record(t *reflect.Type, size int64, fallback string) (*record, error) {
	key := sizedType{t, size}
	if r := b.built[key]; r != nil {
		return r, nil
	}
	b.met[t] = true
	r := &record{name: cmp.Or(t.Name, fallback)}
	members := membersOf(t, r.name)
	for i, m := range members {
		end := int64(math.MaxInt64)
		if i+1 < len(members) {
			end = members[i+1].Offset.V
		}
		if err := b.addMember(r, m, end); err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
	}
	if r.tail == nil {
		r.padTo(size)
	}
	b.built[key] = b.declare(r)
	return b.built[key], nil
}

// membersOf returns a struct's members by rising offset.
func membersOf(t *reflect.Type, structName string) []member {
	members := make([]member, len(t.Fields))
	for i := range t.Fields {
		name := cmp.Or(t.Fields[i].Name, fmt.Sprint("member", i))
		members[i] = member{&t.Fields[i], name, structName + "_" + name}
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.Offset.V, b.Offset.V) })
	return members
}

var (
	errUnknown = errors.New("its offset, stride or length is not known")
	errOverlap = errors.New("it overlaps what follows it")
)

// addMember adds a member that must stop at end.
func (b *builder) addMember(r *record, m member, end int64) error {
	if !m.End().Known {
		return errUnknown
	}
	f := field{name: m.name, offset: m.Offset.V, note: describe(m.Field)}
	if m.Type.Opcode != spv.OpTypeRuntimeArray {
		return b.addValue(r, f, m, m.Type, end)
	}
	if end != math.MaxInt64 {
		return errOverlap
	}
	var err error
	f.shape, err = b.element(m, m.Type)
	r.padTo(f.offset)
	r.tail = &f
	return err
}

func describe(f *reflect.Field) string {
	note := f.Type.Text
	if f.IsMatrix() && f.RowMajor {
		note += ", row-major"
	}
	if f.Type.SpecDependent {
		note += ", specializable"
	}
	return note
}

// addValue adds f, which holds a t. HLSL's packing lets the next member start in the padding of an
// array's or matrix's last element, which then becomes a field of its own.
func (b *builder) addValue(r *record, f field, m member, t *reflect.Type, end int64) error {
	whole, err := b.shape(m, t, 0)
	if err != nil {
		return err
	}
	if f.offset+whole.size() <= end {
		if f.shape = whole; whole.size() > 0 {
			r.add(f)
		}
		return nil
	}
	if !t.IsArray() && t.Opcode != spv.OpTypeMatrix {
		return errOverlap
	}
	last := f
	if count := whole.dims[0] - 1; count > 0 {
		f.shape = whole
		f.shape.dims = slices.Concat([]int64{count}, whole.dims[1:])
		r.add(f)
		last.name, last.offset, last.note = f.name+"_last", r.size, "the rest of "+f.name
	}
	if t.IsArray() {
		return b.addValue(r, last, m, t.Element, end)
	}
	_, components := matrixSides(m, t)
	last.shape = scalarShape(t.Component()).times(components)
	if last.offset+last.shape.size() > end {
		return errOverlap
	}
	r.add(last)
	return nil
}

// shape returns the shape of t, a member's type or a part of it. A struct is padded to structSize.
func (b *builder) shape(m member, t *reflect.Type, structSize int64) (shape, error) {
	switch {
	case !m.SizeOf(t).Known:
		return shape{}, errUnknown
	case t.Opcode == spv.OpTypeStruct:
		r, err := b.record(t, structSize, m.fallback)
		if err == nil && r.tail != nil {
			err = errors.New("it holds a runtime array")
		}
		return shape{record: r}, err
	case t.Opcode == spv.OpTypeArray:
		element, err := b.element(m, t)
		return element.times(t.Length.V), err
	case t.Opcode == spv.OpTypeMatrix:
		return b.matrix(m, t)
	case t.IsVector():
		return scalarShape(t.Element).times(t.Length.V), nil
	}
	return scalarShape(t), nil
}

// element returns the shape of an array's element, with the padding up to the next.
func (b *builder) element(m member, array *reflect.Type) (shape, error) {
	if !array.ArrayStride.Known {
		return shape{}, errUnknown
	}
	element, err := b.shape(m, array.Element, array.ArrayStride.V)
	if err != nil {
		return shape{}, err
	}
	return b.padded(element, array.ArrayStride.V)
}

func (b *builder) padded(s shape, stride int64) (shape, error) {
	switch {
	case s.size() > stride:
		return shape{}, fmt.Errorf("its elements of %d bytes overlap at a stride of %d", s.size(), stride)
	case s.size() == stride:
		return s, nil
	}
	wrapper := &record{name: fmt.Sprintf("%v_stride%d", s, stride)}
	if s.size() > 0 {
		wrapper.add(field{name: "value", shape: s})
	}
	wrapper.padTo(stride)
	return shape{record: b.declare(wrapper)}, nil
}

// matrixSides returns how many vectors of how many components a matrix is stored as.
func matrixSides(m member, t *reflect.Type) (vectors, components int64) {
	if m.RowMajor {
		return t.Element.Length.V, t.Length.V
	}
	return t.Length.V, t.Element.Length.V
}

// matrix widens each vector to the stride, so that a std140 mat3 is the usual three vectors of four.
func (b *builder) matrix(m member, t *reflect.Type) (shape, error) {
	vectors, components := matrixSides(m, t)
	component, stride := scalarShape(t.Component()), m.MatrixStride.V
	if size := component.size(); size > 0 && stride%size == 0 {
		components = max(components, stride/size)
	}
	vector, err := b.padded(component.times(components), stride)
	return vector.times(vectors), err
}

// scalarShape gives an unsigned integer of the same size to what C and Rust lack, such as a half or an address.
func scalarShape(t *reflect.Type) shape {
	size := t.Packed.V
	switch {
	case !slices.Contains([]int64{1, 2, 4, 8}, size):
		return bytesShape(size)
	case t.Number.Float && t.Number.Encoding == nil && size >= 4:
		return shape{scalar: scalar{'f', size}}
	case t.Number.Signed:
		return shape{scalar: scalar{'i', size}}
	}
	return shape{scalar: scalar{'u', size}}
}

// declare returns the file's record with this content, which is r, given safe names, if it is new.
func (f *File) declare(r *record) *record {
	content := r.content()
	if same := f.byContent[content]; same != nil {
		return same
	}
	r.align()
	r.name = f.typeNames.claim(r.name)
	f.nameFields(r)
	if r.tail != nil {
		r.elementName = f.typeNames.claim(r.name + "_" + r.tail.name)
	}
	f.byContent[content] = r
	f.records = append(f.records, r)
	return r
}
