package reflection

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

func number(n maybe.Int) int {
	if !n.Known || n.V > math.MaxInt {
		return None
	}
	return int(n.V)
}

func text[T interface{ String() string }](v maybe.Value[T]) string {
	if !v.Known {
		return ""
	}
	return v.V.String()
}

// describer copies an analysed module into the public types.
type describer struct {
	bindings      map[*reflect.Variable]*Binding
	pushConstants map[*reflect.Variable]*PushConstant
	slots         *slots // nil unless the numbers are to be changed
}

func describe(m *reflect.Module, editable *slots) *Module {
	d := describer{map[*reflect.Variable]*Binding{}, map[*reflect.Variable]*PushConstant{}, editable}
	described := &Module{Incomplete: m.Incomplete()}
	for _, b := range m.Bindings {
		described.Bindings = append(described.Bindings, d.binding(b))
	}
	slices.SortStableFunc(described.Bindings, bySetAndBinding)
	for _, p := range m.PushConstants {
		described.PushConstants = append(described.PushConstants, d.pushConstant(p))
	}
	for _, e := range m.EntryPoints {
		described.EntryPoints = append(described.EntryPoints, d.entryPoint(e))
	}
	for _, c := range m.SpecConstants() {
		described.SpecConstants = append(described.SpecConstants, specConstant(c))
	}
	return described
}

func bySetAndBinding(a, b *Binding) int {
	return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Binding, b.Binding))
}

func (d describer) binding(b *reflect.Binding) *Binding {
	described := &Binding{
		Name: b.Name, TypeName: b.TypeName(), Set: number(b.Set), Binding: number(b.Binding),
		DescriptorType: string(b.DescriptorType), Count: number(b.Count), Size: number(b.BlockSize),
		Members: members(b.Members), Used: b.Accessed,
	}
	d.bindings[b.Variable] = described
	d.slots.add(&described.Set, b.Variable, nil, spv.DecorationDescriptorSet)
	d.slots.add(&described.Binding, b.Variable, nil, spv.DecorationBinding)
	return described
}

func (d describer) pushConstant(p *reflect.PushConstant) *PushConstant {
	described := &PushConstant{
		Name: p.Name, TypeName: p.TypeName(), Offset: number(p.Offset), Size: number(p.RangeSize()), Members: members(p.Members),
	}
	d.pushConstants[p.Variable] = described
	return described
}

// inside returns the members that follow the first and lie within it.
func inside(flat []reflect.Member) []reflect.Member {
	end := 1
	for end < len(flat) && flat[end].Depth > flat[0].Depth {
		end++
	}
	return flat[1:end]
}

func countOutermost(flat []reflect.Member) (count int) {
	for i := range flat {
		if flat[i].Depth == flat[0].Depth {
			count++
		}
	}
	return count
}

// members makes a tree of a list in which each member comes before its own.
func members(flat []reflect.Member) []Member {
	if len(flat) == 0 {
		return nil
	}
	tree := make([]Member, 0, countOutermost(flat))
	for len(flat) > 0 {
		m, own := &flat[0], inside(flat)
		tree = append(tree, Member{
			Name: m.Name, Type: m.Type.Text, Offset: number(m.AbsoluteOffset), Size: number(m.Size()),
			ArrayStride:  number(maybe.If(m.Type.ArrayStride.V, m.Type.IsArray() && m.Type.ArrayStride.Known)),
			MatrixStride: number(m.MatrixStride), RowMajor: m.RowMajor, Members: members(own), Used: m.Accessed,
		})
		flat = flat[1+len(own):]
	}
	return tree
}

func (d describer) entryPoint(e *reflect.EntryPoint) EntryPoint {
	described := EntryPoint{Name: e.Name, Stage: text(e.Stage)}
	for axis, size := range e.LocalSize {
		described.WorkgroupSize[axis] = number(size)
	}
	for _, v := range e.Variables {
		if b := d.bindings[v]; b != nil {
			described.Bindings = append(described.Bindings, b)
		}
		if p := d.pushConstants[v]; p != nil {
			described.PushConstants = append(described.PushConstants, p)
		}
	}
	slices.SortStableFunc(described.Bindings, bySetAndBinding)
	described.Inputs = d.variables(e.Interface, spv.StorageClassInput)
	described.Outputs = d.variables(e.Interface, spv.StorageClassOutput)
	return described
}

// variables reads rows in which each variable is followed by a row for each of its members.
func (d describer) variables(rows []reflect.InterfaceVariable, class spv.StorageClass) []Variable {
	count := 0
	for i := range rows {
		if rows[i].Path == "" && rows[i].Variable.StorageClass == class {
			count++
		}
	}
	list := make([]Variable, 0, count) // never grown, as the slots point into it
	for len(rows) > 0 {
		v := rows[0].Variable
		if v.StorageClass == class {
			list = append(list, variable(&rows[0]))
			described := &list[len(list)-1]
			described.Members = d.variableMembers(rows[1:], v.Members)
			d.slots.add(&described.Location, v, nil, spv.DecorationLocation)
		}
		rows = rows[1+len(v.Members):]
	}
	return list
}

func (d describer) variableMembers(rows []reflect.InterfaceVariable, flat []reflect.Member) []Variable {
	if len(flat) == 0 {
		return nil
	}
	tree := make([]Variable, countOutermost(flat))
	for i := range tree {
		own := inside(flat)
		tree[i] = variable(&rows[0])
		tree[i].Members = d.variableMembers(rows[1:], own)
		d.slots.add(&tree[i].Location, rows[0].Variable, &flat[0], spv.DecorationLocation)
		rows, flat = rows[1+len(own):], flat[1+len(own):]
	}
	return tree
}

func variable(v *reflect.InterfaceVariable) Variable {
	return Variable{
		Name: v.Name, Type: v.Type.Text, BuiltIn: text(v.Decorations.BuiltIn()), Location: number(v.Location),
		Component: number(v.Decorations.Int(spv.DecorationComponent)), Format: v.Format(), Used: v.Accessed,
	}
}

func specConstant(c *reflect.Constant) SpecConstant {
	described := SpecConstant{Name: c.Name, Type: c.Type.Text, ID: number(c.SpecID), Size: number(c.Type.Packed)}
	if value, isNumber := c.Number(); isNumber {
		described.Default = value.String()
	} else if value := c.Bool(); value.Known {
		described.Default = value.String()
	}
	return described
}
