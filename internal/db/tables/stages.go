package tables

import (
	_ "embed" // for the SQL of stage_groups

	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/link"
	spv "github.com/spvdb/spvdb/spvparse"
)

func kept(name string, kind rel.Type, doc string) rel.Column {
	return rel.Column{Name: name, Type: kind, Doc: doc}
}

//go:embed stage_groups.sql
var stageGroupsSQL string

var stageGroups = &rel.Relation{
	Name: "stage_groups", Storage: rel.Builtin, Bulky: true, From: "(\n" + stageGroupsSQL + ")",
	Doc: "One row per entry point in each group of shaders that run together: a known pipeline or, " +
		"for a module that is in none, the files of one folder and stem.",
	Example: "SELECT basis, count(DISTINCT group_key) AS groups FROM stage_groups WHERE side = 'producer' GROUP BY basis",
	Columns: []rel.Column{
		kept("group_key", rel.String, "Equal within a group, and otherwise meaningless."),
		kept("basis", rel.Name, "`pipeline` or `stem`."),
		kept("label", rel.String, "As in `files`."),
		kept("root", rel.String, "As in `files`."),
		kept("path", rel.String, "As in `files`."),
		kept("module_id", rel.Integer, "The module."),
		kept("entry_id", rel.Integer, "As in `entry_points`; NULL for a module that has none."),
		kept("stage", rel.Name, "As in `entry_points`."),
		kept("side", rel.Name, "`fragment`; `producer` for the last stage before it; `loose` for a geometry or evaluation "+
			"shader whose stem has no fragment shader, and that may serve any in its folder; else NULL."),
		kept("folder_key", rel.String, "Equal for the groups by stem of one folder."),
	},
}

type slot = link.Slot

var varyings = rel.DefineReflected(rel.Relation{
	Name: "varyings", Storage: rel.OnDemand, Typical: 5,
	Doc:     "One row per location that an input or output of an entry point takes.",
	Example: "SELECT path, location FROM files JOIN varyings USING (module_id) WHERE direction = 'out' AND used_components != components",
}, func(m module) []*pair[entryPoint, slot] {
	return perEntryPoint(func(e entryPoint) []slot { return link.Slots(m, e) })(m)
}, append(ofEntryPoint[slot](entryID), ofItem[entryPoint](
	rel.ID("variable_id", "The variable.", func(s slot) spv.ID { return s.Variable }),
	rel.Text("member_path", "As in `interface_variables`.", func(s slot) string { return s.Member }),
	rel.Word("direction", "`in` or `out`.", func(s slot) string { return s.Direction }),
	rel.Int("location", "The location.", func(s slot) int64 { return s.Location }),
	rel.Int("components", "A bit for each 32-bit component that it takes there: 1 for x, up to 8 for w.",
		func(s slot) int { return int(s.Declared) }),
	rel.Int("used_components", "Those that the code may read, of an input, or write, of an output.",
		func(s slot) int { return int(s.Used) }),
)...)...)
