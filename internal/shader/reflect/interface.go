package reflect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// InterfaceVariable is an input or output of an entry point, or a member of one.
type InterfaceVariable struct {
	Variable      *Variable
	Path          string // empty for the variable itself
	Name          string
	Type          *Type // as declared
	Single        *Type // without the outer array that indexes vertices or primitives
	Decorations   Decorations
	Location      maybe.Int
	LocationCount maybe.Int
	Interpolation string
	Patch         bool
	PerVertex     bool
	PerPrimitive  bool
	Accessed      bool
}

// IsOutput reports whether the stage writes the variable.
func (v *InterfaceVariable) IsOutput() bool { return v.Variable.StorageClass == spv.StorageClassOutput }

// Direction returns "in" or "out".
func (v *InterfaceVariable) Direction() string {
	if v.IsOutput() {
		return "out"
	}
	return "in"
}

// Format returns Vulkan's format for one column or element, without its prefix, or "" if none fits.
func (v *InterfaceVariable) Format() string {
	t, components := v.Single.Innermost(), int64(1)
	if t.Opcode == spv.OpTypeMatrix {
		t = t.Element
	}
	if t.IsVector() {
		t, components = t.Element, t.Length.V
	}
	n := t.Number
	if !t.IsNumber() || n.Encoding != nil || components < 1 || components > 4 || !slices.Contains([]uint32{8, 16, 32, 64}, n.Width) {
		return ""
	}
	format := make([]byte, 0, len("R64G64B64A64_SFLOAT"))
	for _, channel := range []byte("RGBA"[:components]) {
		format = strconv.AppendUint(append(format, channel), uint64(n.Width), 10)
	}
	switch {
	case n.Float:
		return string(format) + "_SFLOAT"
	case n.Signed:
		return string(format) + "_SINT"
	}
	return string(format) + "_UINT"
}

func (m *Module) addInterface(e *EntryPoint, v *Variable, used bool) {
	top := InterfaceVariable{
		Variable: v, Name: v.Name, Type: v.Type, Single: v.Type, Decorations: v.Decorations,
		Location: v.Decorations.Int(spv.DecorationLocation), Interpolation: interpolation(v.Decorations),
		Patch: isPatch(v), Accessed: used,
	}
	top.PerPrimitive = v.Everywhere(spv.DecorationPerPrimitiveEXT) || top.IsPrimitiveIndices()
	if v.Type.IsArray() && isArrayed(e, v, top.Patch) {
		top.Single, top.PerVertex = v.Type.Element, !top.PerPrimitive
	}
	if !v.Everywhere(spv.DecorationBuiltIn) {
		if top.LocationCount = top.Single.Locations; !top.LocationCount.Known && top.Location.Known {
			m.problem("the locations that %s takes are not known", v.Label())
		}
	}
	m.spendRow(len(v.Name) + len(v.Type.Text))
	first := len(e.Interface) + 1
	e.Interface = append(e.Interface, top)
	// next[d] is the location that the next member at depth d takes unless it has its own.
	next := []maybe.Int{top.Location}
	for i := 0; i < len(v.Members) && m.spendRow(len(v.Members[i].Path)+len(v.Members[i].Type.Text)); i++ {
		member := &v.Members[i]
		row := e.Interface[first+member.parent]
		row.Path, row.Name, row.Type, row.Single, row.Decorations = member.Path, member.Name, member.Type, member.Type, member.Decorations
		row.Accessed = used && v.use.members[i] != unreached
		if own := interpolation(member.Decorations); own != "" {
			row.Interpolation = own
		}
		if row.Location = member.Decorations.Int(spv.DecorationLocation); !row.Location.Known {
			row.Location = next[member.Depth]
		}
		if row.LocationCount = member.Type.Locations; member.Decorations.Has(spv.DecorationBuiltIn) {
			row.Location, row.LocationCount = maybe.Int{}, maybe.Int{}
		}
		next = append(next[:member.Depth], maybe.Add(row.Location, row.LocationCount), row.Location)
		e.Interface = append(e.Interface, row)
	}
}

func isPatch(v *Variable) bool {
	builtIn := v.Decorations.BuiltIn()
	return v.Everywhere(spv.DecorationPatch) || builtIn == maybe.Of(spv.BuiltInTessLevelOuter) || builtIn == maybe.Of(spv.BuiltInTessLevelInner)
}

// IsPrimitiveIndices reports whether this is the index list that a mesh shader writes.
func (v *InterfaceVariable) IsPrimitiveIndices() bool {
	switch v.Decorations.BuiltIn().V {
	case spv.BuiltInPrimitivePointIndicesEXT, spv.BuiltInPrimitiveLineIndicesEXT, spv.BuiltInPrimitiveTriangleIndicesEXT, spv.BuiltInPrimitiveIndicesNV:
		return true
	}
	return false
}

// isArrayed reports whether the stage sees one copy of the variable for each vertex or primitive.
func isArrayed(e *EntryPoint, v *Variable, patch bool) bool {
	if v.StorageClass == spv.StorageClassOutput {
		return e.IsMesh() || e.Is(spv.ExecutionModelTessellationControl) && !patch
	}
	return e.Is(spv.ExecutionModelGeometry) ||
		e.Is(spv.ExecutionModelTessellationControl, spv.ExecutionModelTessellationEvaluation) && !patch ||
		e.Is(spv.ExecutionModelFragment) && v.Everywhere(spv.DecorationPerVertexKHR)
}

func interpolation(list Decorations) string {
	var names []string
	for _, kind := range []spv.Decoration{spv.DecorationFlat, spv.DecorationNoPerspective, spv.DecorationCentroid, spv.DecorationSample} {
		if list.Has(kind) {
			names = append(names, kind.String())
		}
	}
	return strings.Join(names, "|")
}
