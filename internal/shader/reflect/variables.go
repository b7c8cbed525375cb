package reflect

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Variable is a global variable.
type Variable struct {
	ID           spv.ID
	Name         string
	StorageClass spv.StorageClass
	PointerType  spv.ID
	Type         *Type // of what it holds; has no opcode when that is not known
	Initializer  spv.ID
	Decorations  Decorations
	// Members lists the members of a block, a stage input or output, or ray data, each before its own.
	Members  []Member
	Accessed bool
	Binding  *Binding // nil unless it is a descriptor

	top      []int // indices of the top-level members
	position int
	lastUser *Function   // the last one found to name it
	listedBy *EntryPoint // the last one found to list it
	use      use
}

// Member is a member of a variable, at any depth. In an array of structs it stands for the member
// of every element, and its absolute offset is that in the first.
type Member struct {
	*Field
	Path           string
	Depth          int
	AbsoluteOffset maybe.Int
	PaddedSize     maybe.Int // its size and the gap that follows it
	Accessed       bool

	parent   int // index in Variable.Members, or wholeVariable
	end      int // index just past its last descendant
	children []int
}

const wholeVariable = -1

// Label names the variable in a message.
func (v *Variable) Label() string {
	if name := cmp.Or(v.Name, v.TypeName()); name != "" {
		return name
	}
	return v.ID.String()
}

// TypeName returns the debug name of the variable's type, or of its elements' type.
func (v *Variable) TypeName() string { return v.Type.Innermost().Name }

// IsBuffer reports whether the variable is memory that the application lays out and fills.
func (v *Variable) IsBuffer() bool {
	switch v.StorageClass {
	case spv.StorageClassUniform, spv.StorageClassStorageBuffer, spv.StorageClassPushConstant, spv.StorageClassShaderRecordBufferKHR:
		return true
	}
	return false
}

// isRayData reports whether the variable is passed between the stages of a ray tracing pipeline.
func (v *Variable) isRayData() bool {
	switch v.StorageClass {
	case spv.StorageClassRayPayloadKHR, spv.StorageClassIncomingRayPayloadKHR,
		spv.StorageClassCallableDataKHR, spv.StorageClassIncomingCallableDataKHR,
		spv.StorageClassHitAttributeKHR, spv.StorageClassHitObjectAttributeNV, spv.StorageClassHitObjectAttributeEXT:
		return true
	}
	return false
}

func (v *Variable) isInterface() bool {
	return v.StorageClass == spv.StorageClassInput || v.StorageClass == spv.StorageClassOutput
}

// Size returns the size of one block of a buffer, and the unpadded size of any other variable.
func (v *Variable) Size() maybe.Int {
	if block := v.Type.Innermost(); v.IsBuffer() || block.Block && v.StorageClass == spv.StorageClassWorkgroup {
		return block.Size()
	}
	return v.Type.Packed
}

// Everywhere reports whether the variable has the decoration, itself or on every member.
func (v *Variable) Everywhere(kind spv.Decoration) bool {
	fields := v.Type.Innermost().Fields
	return v.Decorations.Has(kind) ||
		len(fields) > 0 && !slices.ContainsFunc(fields, func(f Field) bool { return !f.Decorations.Has(kind) })
}

func (m *Module) declareVariable(in *spv.Instruction) {
	v, own := m.variables.add(in.Result), m.annotationsOf(whole(in.Result))
	v.ID, v.PointerType, v.Type, v.position = in.Result, in.Type, unknownType, in.Position()
	v.Name, v.Decorations = own.name, own.decorations
	if in.Opcode == spv.OpVariable {
		d := spv.As[spv.InstVariable](in)
		v.StorageClass, v.Initializer = d.StorageClass, d.Initializer
		if pointee := m.typeRef(in.Type).pointee; pointee != 0 {
			v.Type = m.typeRef(pointee)
		} else {
			m.problem("the type of variable %v is not a pointer", v.ID)
		}
	} else {
		d := spv.As[spv.InstUntypedVariableKHR](in)
		v.StorageClass, v.Initializer = d.StorageClass, d.Initializer
		if d.DataType != 0 {
			v.Type = m.typeRef(d.DataType)
		}
	}
	m.spend(len(v.Type.Innermost().Fields) + v.Type.depth)
	m.Variables = append(m.Variables, v)
}

func (m *Module) flattenVariables() {
	for _, v := range m.Variables {
		hasMembers := v.IsBuffer() || v.isInterface() || v.isRayData()
		if m.spend((len(v.Type.Text)+len(v.TypeName()))/bytesPerStep) && hasMembers {
			v.top = m.flatten(v, v.Type.Innermost(), wholeVariable, maybe.Int{})
		}
	}
}

// flatten appends the members of struct t and returns their indices. stride is that of the array
// that holds t, if one does: it decides the padding after the last member.
func (m *Module) flatten(v *Variable, t *Type, parent int, stride maybe.Int) []int {
	if len(t.Fields) == 0 {
		return nil
	}
	prefix, depth, base := "", 0, maybe.Number(0)
	if parent != wholeVariable {
		p := &v.Members[parent]
		prefix, depth, base = p.Path+".", p.Depth+1, p.AbsoluteOffset
	}
	offsets := sortedOffsets(t)
	v.Members = slices.Grow(v.Members, len(t.Fields))
	indices := make([]int, 0, len(t.Fields))
	for i := range t.Fields {
		f := &t.Fields[i]
		if len(v.Members) == m.limits.Members {
			m.refuse("%s has more than %d members once flattened; raise the member limit (--max-members) to accept it", v.Label(), m.limits.Members)
		}
		if !m.spendRow(len(prefix) + 2*len(f.Name) + len(f.Type.Text)) {
			break
		}
		index := len(v.Members)
		indices = append(indices, index)
		v.Members = append(v.Members, Member{
			Field: f, Path: prefix + cmp.Or(f.Name, strconv.Itoa(i)), Depth: depth, parent: parent,
			AbsoluteOffset: maybe.Add(base, f.Offset), PaddedSize: paddedSize(f, offsets, stride),
		})
		inner, innerStride := f.Type, maybe.Int{}
		for ; inner.IsArray(); inner = inner.Element {
			innerStride = inner.ArrayStride
		}
		children := m.flatten(v, inner, index, innerStride)
		v.Members[index].children, v.Members[index].end = children, len(v.Members)
	}
	return indices
}

func sortedOffsets(t *Type) []int64 {
	offsets := make([]int64, len(t.Fields))
	for i := range t.Fields {
		offsets[i] = t.Fields[i].Offset.V
	}
	slices.Sort(offsets)
	return offsets
}

func paddedSize(f *Field, sortedOffsets []int64, stride maybe.Int) maybe.Int {
	limit := stride.V
	if next, _ := slices.BinarySearch(sortedOffsets, f.Offset.V+1); next < len(sortedOffsets) {
		limit = sortedOffsets[next]
	}
	return maybe.Max(f.Size(), maybe.If(limit-f.Offset.V, f.Offset.Known))
}
