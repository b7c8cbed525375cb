package tables

import (
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

var capabilities = rel.DefineReflected(rel.Relation{
	Name: "capabilities", Doc: "One row per declared capability.", Key: []string{"capability"}, Typical: 2,
	Example: "SELECT path FROM files JOIN capabilities USING (module_id) WHERE capability = 'Float64'",
	Indexes: []rel.Index{{Columns: []string{"capability"}, Matches: []int{500}}},
}, func(m module) []spv.Capability { return m.Capabilities },
	rel.Word("capability", "Its name.", spv.Capability.String),
	rel.Int("value", "Its number.", func(c spv.Capability) uint32 { return uint32(c) }),
)

type effectiveCapability struct {
	spv.Capability
	declared bool
}

var effectiveCapabilities = rel.DefineReflected(rel.Relation{
	Name: "effective_capabilities", Doc: "One row per capability that is declared, or implied by one that is.", Key: []string{"capability"}, Typical: 3,
	Example: "SELECT DISTINCT capability FROM effective_capabilities WHERE NOT declared",
}, func(m module) (list []effectiveCapability) {
	declared := m.Capabilities
	for i, c := range reflect.Implied(declared) {
		list = append(list, effectiveCapability{c, i < len(declared)})
	}
	return list
},
	rel.Word("capability", "Its name.", effectiveCapability.String),
	rel.Bool("declared", "0 when it is only implied.", func(c effectiveCapability) bool { return c.declared }),
)

var imports = rel.DefineReflected(rel.Relation{
	Name: "imports", Doc: "One row per imported extended instruction set.", Key: []string{"import_id"},
	Example: "SELECT ext_set, count(*) AS modules FROM imports GROUP BY ext_set",
}, func(m module) []spv.InstExtInstImport { return m.Imports },
	rel.ID("import_id", "The id that OpExtInst names.", func(i spv.InstExtInstImport) spv.ID { return i.Result }),
	rel.Word("ext_set", "Such as `GLSL.std.450`.", func(i spv.InstExtInstImport) string { return i.Name }),
)

var extensions = rel.DefineReflected(rel.Relation{
	Name: "extensions", Doc: "One row per declared SPIR-V extension.", Key: []string{"ordinal"},
	Example: "SELECT extension, count(*) AS files FROM files JOIN extensions USING (module_id) GROUP BY extension",
}, func(m module) []string { return m.Extensions },
	rel.Word("extension", "Such as `SPV_KHR_ray_query`.", func(name string) string { return name }),
	rel.Ordinal[string](),
)

type capabilityUse = needs.CapabilityUse

var capabilityUses = rel.Define(rel.Relation{
	Name: "capability_uses", Key: []string{"capability"}, Typical: 2,
	Doc:     "One row per capability that the code needs, with the first instruction that needs it. Where any one of several would do, it is the one that the module declares.",
	Example: "SELECT path, capability, opcode, position FROM files JOIN capability_uses USING (module_id) WHERE capability <> 'Shader' LIMIT 5",
}, (*analysis.Unit).CapabilityUses,
	rel.Word("capability", "Its name.", func(u capabilityUse) string { return u.Capability.String() }),
	rel.Int("position", "Of the instruction.", func(u capabilityUse) int { return u.Instruction.Position() }),
	rel.Word("opcode", "Of the instruction.", func(u capabilityUse) string { return u.Instruction.Opcode.String() }),
	rel.Bool("declared", "The module declares or implies it.", func(u capabilityUse) bool { return u.Declared }),
)
