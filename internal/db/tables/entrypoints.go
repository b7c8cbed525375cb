package tables

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

type entryPoint = *reflect.EntryPoint

func entryPointsOf(m module) []entryPoint { return m.EntryPoints }

// perEntryPoint lists the items of each entry point.
func perEntryPoint[Item any](items func(entryPoint) []Item) func(module) []*pair[entryPoint, Item] {
	return func(m module) []*pair[entryPoint, Item] { return flatten(entryPointsOf(m), items) }
}

func ofEntryPoint[Item any](fields ...rel.Field[entryPoint]) []rel.Field[*pair[entryPoint, Item]] {
	return rel.Lift(func(p *pair[entryPoint, Item]) entryPoint { return p.owner }, fields...)
}

func ofItem[Owner, Item any](fields ...rel.Field[Item]) []rel.Field[*pair[Owner, Item]] {
	return rel.Lift(func(p *pair[Owner, Item]) Item { return p.item }, fields...)
}

var (
	entryID    = rel.Int("entry_id", "The entry point, counted from 0 within its module.", func(e entryPoint) int { return e.Index })
	entryName  = rel.Text("entry_point", "Its name, which need not be unique.", func(e entryPoint) string { return e.Name })
	entryStage = rel.MaybeEnum("stage", "The execution model, such as `Fragment` or `GLCompute`. NULL for a data graph.", func(e entryPoint) maybe.Value[spv.ExecutionModel] { return e.Stage })
)

var entryPoints = rel.DefineReflected(rel.Relation{
	Name: "entry_points", Doc: "One row per entry point. A module may have none.", Key: []string{"entry_id"},
	Example: "SELECT path, local_size_x, local_size_y, local_size_z, shared_memory FROM files JOIN entry_points USING (module_id) WHERE stage = 'GLCompute'",
}, entryPointsOf, entryID, entryName, entryStage,
	rel.ID("function_id", "Its function.", func(e entryPoint) spv.ID { return e.Function }),
	rel.MaybeInt("local_size_x", "Workgroup size. The WorkgroupSize built-in overrides LocalSize and LocalSizeId. NULL in a stage with no workgroup.", func(e entryPoint) maybe.Int { return e.LocalSize[0] }),
	rel.MaybeInt("local_size_y", "As `local_size_x`.", func(e entryPoint) maybe.Int { return e.LocalSize[1] }),
	rel.MaybeInt("local_size_z", "As `local_size_x`.", func(e entryPoint) maybe.Int { return e.LocalSize[2] }),
	rel.MaybeInt("shared_memory", "Bytes of the Workgroup variables that it uses, with no padding: the least that a driver can take.", func(e entryPoint) maybe.Int { return e.Shared.Least }),
	rel.Bool("spec_dependent", "Specialization can change the workgroup size or shared memory; the defaults are shown.", entryPoint.SpecDependent),
	rel.MaybeInt("padded_shared_memory", "`shared_memory` with std430 padding, in the order of declaration.", func(e entryPoint) maybe.Int { return e.Shared.Most }),
)

type mode = reflect.Mode

var executionModes = rel.DefineReflected(rel.Relation{
	Name: "execution_modes", Doc: "One row per execution mode of an entry point.", Key: []string{"entry_id", "ordinal"}, Typical: 2,
	Example: "SELECT mode, count(*) AS n FROM execution_modes GROUP BY mode",
}, perEntryPoint(func(e entryPoint) []mode { return e.Modes }), slices.Concat(ofEntryPoint[mode](entryID), ofItem[entryPoint](
	rel.Word("mode", "Such as `EarlyFragmentTests`.", func(m mode) string { return m.Mode.String() }),
	rel.JSON("operands", "Its arguments, as in `instructions`.", func(m mode) string { return operandsJSON(m.Arguments) }),
	rel.Ordinal[mode](),
))...)

type stageVariable = *reflect.InterfaceVariable

func decorationValue(kind spv.Decoration) func(stageVariable) maybe.Int {
	return func(v stageVariable) maybe.Int { return v.Decorations.Int(kind) }
}

var interfaceVariables = rel.DefineReflected(rel.Relation{
	Name: "interface_variables", Doc: "One row per input or output of an entry point, and per member of one.", Key: []string{"entry_id", "ordinal"}, Typical: 5,
	Example: "SELECT path, location, name, format FROM files JOIN entry_points USING (module_id) JOIN interface_variables USING (module_id, entry_id) WHERE stage = 'Vertex' AND direction = 'in' AND builtin IS NULL",
}, perEntryPoint(func(e entryPoint) []stageVariable { return pointers(e.Interface) }), slices.Concat(ofEntryPoint[stageVariable](entryID), ofItem[entryPoint](
	rel.ID("variable_id", "The variable.", func(v stageVariable) spv.ID { return v.Variable.ID }),
	rel.Text("member_path", "Dotted; an unnamed member is its index. NULL for the variable itself.", func(v stageVariable) string { return v.Path }),
	rel.Word("direction", "`in` or `out`.", stageVariable.Direction),
	rel.Text("name", "Debug name of the variable or member.", func(v stageVariable) string { return v.Name }),
	rel.Text("type", "As declared, with any per-vertex array.", func(v stageVariable) string { return v.Type.Text }),
	rel.MaybeInt("location", "The first location. A member with none of its own follows the one before it.", func(v stageVariable) maybe.Int { return v.Location }),
	rel.MaybeInt("location_count", "Locations taken, without the per-vertex array. NULL for a built-in.", func(v stageVariable) maybe.Int { return v.LocationCount }),
	rel.MaybeInt("component", "The Component decoration.", decorationValue(spv.DecorationComponent)),
	rel.MaybeInt("blend_index", "The Index decoration, for dual-source blending.", decorationValue(spv.DecorationIndex)),
	rel.MaybeEnum("builtin", "Such as `Position`.", func(v stageVariable) maybe.Value[spv.BuiltIn] { return v.Decorations.BuiltIn() }),
	rel.Word("semantic", "The HLSL semantic, such as `TEXCOORD0`.", func(v stageVariable) string { return v.Decorations.Text(spv.DecorationUserSemantic) }),
	rel.Word("format", "Vulkan's format for one column or element, such as `R32G32_SFLOAT`.", stageVariable.Format),
	rel.Word("interpolation", "`Flat`, `NoPerspective`, `Centroid` or `Sample`, joined by `|`. NULL for the default.", func(v stageVariable) string { return v.Interpolation }),
	rel.Bool("patch", "One for each tessellation patch.", func(v stageVariable) bool { return v.Patch }),
	rel.Bool("per_vertex", "The variable's outer array indexes vertices.", func(v stageVariable) bool { return v.PerVertex }),
	rel.Bool("accessed", "This entry point's call tree reaches it.", func(v stageVariable) bool { return v.Accessed }),
	rel.MaybeInt("location_word", "Index of the module's word that holds the location, for patching.", func(v stageVariable) maybe.Int { return v.Decorations.WordOffset(spv.DecorationLocation) }),
	rel.Bool("per_primitive", "One for each primitive of a mesh shader.", func(v stageVariable) bool { return v.PerPrimitive }),
	rel.Ordinal[stageVariable](),
))...)

var entryPointVariables = rel.DefineReflected(rel.Relation{
	Name: "entry_point_variables", Doc: "One row per global variable that an entry point's call tree names in any operand.", Key: []string{"entry_id", "variable_id"}, Typical: 6,
	Example: "SELECT entry_point, name FROM entry_points JOIN entry_point_variables USING (module_id, entry_id) JOIN push_constants USING (module_id, variable_id)",
}, perEntryPoint(func(e entryPoint) []variable { return e.Variables }),
	slices.Concat(ofEntryPoint[variable](entryID), ofItem[entryPoint](variableID))...)

var entryPointBindings = rel.DefineReflected(rel.Relation{
	Name: "entry_point_bindings", Doc: "One row per binding that an entry point uses.", Key: []string{"entry_id", "variable_id"}, Typical: 3,
	Example: "SELECT path, stage, sum(descriptor_count) AS descriptors FROM files JOIN entry_point_bindings USING (module_id) GROUP BY path, entry_id",
}, perEntryPoint(func(e entryPoint) (used []binding) {
	for _, v := range e.Variables {
		if v.Binding != nil {
			used = append(used, v.Binding)
		}
	}
	return used
}), slices.Concat(ofEntryPoint[binding](entryID, entryName, entryStage), ofItem[entryPoint](bindingFields...))...)
