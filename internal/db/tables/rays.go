package tables

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	spv "github.com/spvdb/spvdb/spvparse"
)

var rayVariables = rel.DefineReflected(rel.Relation{
	Name: "ray_variables", Key: []string{"variable_id"},
	Doc: "One row per shader record, ray payload, hit attribute or callable data. " +
		"A record's members are in `block_members`, and the others' in `ray_members`.",
	Example: "SELECT path, name, type, size FROM files JOIN ray_variables USING (module_id) " +
		"WHERE storage_class LIKE '%RayPayloadKHR' ORDER BY size DESC",
}, func(m module) []variable { return m.RayVariables }, variableID, variableName, variableTypeName,
	rel.Enum("storage_class", "Such as `ShaderRecordBufferKHR`, `IncomingRayPayloadKHR` or `HitAttributeKHR`.",
		func(v variable) spv.StorageClass { return v.StorageClass }),
	rel.Text("type", "Such as `vec3<f32>`.", func(v variable) string { return v.Type.Text }),
	rel.MaybeInt("location", "The Location decoration, which only some compilers write.",
		func(v variable) maybe.Int { return v.Decorations.Int(spv.DecorationLocation) }),
	rel.MaybeInt("size", "Of a record, the end of its furthest member. Otherwise the bytes with no padding.", variable.Size),
	rel.Bool("spec_dependent", "Specialization can change the size; the default is shown.",
		func(v variable) bool { return v.Type.SpecDependent }),
	rel.Bool("accessed", accessedDoc, func(v variable) bool { return v.Accessed }),
)

var rayMembers = rel.DefineReflected(rel.Relation{
	Name: "ray_members", Key: []string{"variable_id", "ordinal"},
	Doc:     "One row per member of a ray payload, hit attribute or callable data, at any depth. The driver lays these out.",
	Example: "SELECT path, member_path, type FROM files JOIN ray_members USING (module_id) WHERE NOT accessed",
}, func(m module) []*pair[variable, member] {
	return flatten(m.RayVariables, func(v variable) []member {
		if v.IsBuffer() {
			return nil
		}
		return pointers(v.Members)
	})
}, slices.Concat(
	rel.Lift(func(p *pair[variable, member]) variable { return p.owner }, variableID),
	ofItem[variable](memberNameFields...),
	ofItem[variable](
		rel.MaybeInt("size", "With no padding.", func(m member) maybe.Int { return m.Type.Packed }),
		memberAccessed,
		rel.Ordinal[member](),
	))...)
