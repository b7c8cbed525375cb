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

var (
	pipelineID = kept("pipeline_id", rel.Integer, "The pipeline. It comes from the archive's path and the pipeline's place there, so exports can be joined.")
	stageMask  = kept("stages", rel.Name, "The stages that may use it, joined by `|`: `Vertex|Fragment`.")
)

var pipelines = &rel.Relation{
	Name: "pipelines", Storage: rel.Builtin, Doc: "One row per pipeline that a Fossilize archive records.",
	Example: "SELECT kind, count(*) AS pipelines, count(missing) AS incomplete FROM pipelines GROUP BY kind",
	Columns: []rel.Column{
		pipelineID,
		kept("label", rel.String, "As in `files`."),
		kept("root", rel.String, "As in `files`."),
		kept("path", rel.String, "The archive."),
		kept("name", rel.Name, "Fossilize's hash, in 16 hex digits."),
		kept("kind", rel.Name, "`graphics`, `compute` or `ray_tracing`."),
		kept("library", rel.Boolean, "It is a part for other pipelines to link."),
		kept("missing", rel.String, "The modules, layouts and libraries that it refers to and no archive of its root holds."),
	},
}

var pipelineStages = &rel.Relation{
	Name: "pipeline_stages", Storage: rel.Builtin, Doc: "One row per stage of a pipeline, those of its libraries included.",
	Example: "SELECT module_path, count(DISTINCT specialization) AS variants FROM pipeline_stages GROUP BY module_path",
	Columns: []rel.Column{
		pipelineID,
		kept("stage", rel.Name, "As in `entry_points`. NV task and mesh shaders are `TaskEXT` and `MeshEXT` here."),
		kept("module_id", rel.Integer, "The module; NULL when it is missing."),
		kept("entry_point", rel.String, "The name that the pipeline asks for."),
		kept("specialization", rel.String, "A JSON object from SpecId to value; NULL when none is given. "+
			"Bytes that fit no constant of the module read as an unsigned integer."),
		kept("module_path", rel.String, "The module's `path` in `files`."),
		kept("ordinal", rel.Integer, "Its place among the pipeline's stages, from 0."),
	},
}

var pipelineBindings = &rel.Relation{
	Name: "pipeline_bindings", Storage: rel.Builtin, Doc: "One row per binding in a pipeline's layout, used or not.",
	From:    "(SELECT * FROM _pipelines JOIN _layout_bindings USING (layout_id))",
	Example: "SELECT name, sum(descriptor_count) AS descriptors FROM pipelines JOIN pipeline_bindings USING (pipeline_id) GROUP BY pipeline_id",
	Columns: []rel.Column{
		pipelineID,
		kept("descriptor_set", rel.Integer, "The set's place in the layout."),
		kept("binding", rel.Integer, "The binding number."),
		kept("descriptor_type", rel.Name, "Vulkan's name without its prefix, such as `UNIFORM_BUFFER_DYNAMIC`."),
		kept("descriptor_count", rel.Integer, "Descriptors; bytes for an inline uniform block."),
		stageMask,
	},
}

var pipelinePushConstants = &rel.Relation{
	Name: "pipeline_push_constants", Storage: rel.Builtin, Doc: "One row per push constant range in a pipeline's layout.",
	From:    "(SELECT * FROM _pipelines JOIN _layout_ranges USING (layout_id))",
	Example: "SELECT name, max(byte_offset + size) AS bytes FROM pipelines JOIN pipeline_push_constants USING (pipeline_id) GROUP BY pipeline_id",
	Columns: []rel.Column{
		pipelineID,
		kept("byte_offset", rel.Integer, "Where it starts."),
		kept("size", rel.Integer, "In bytes."),
		stageMask,
	},
}

var pipelineAttributes = &rel.Relation{
	Name: "pipeline_attributes", Storage: rel.Builtin,
	Doc:     "One row per vertex attribute of a pipeline or its libraries. There is none when vertex input is dynamic.",
	Example: "SELECT format, count(*) AS attributes FROM pipeline_attributes GROUP BY format",
	Columns: []rel.Column{
		pipelineID,
		kept("location", rel.Integer, "The location that it feeds."),
		kept("format", rel.Name, "Such as `R32G32_SFLOAT`; the number, for a format with no name here."),
		kept("binding", rel.Integer, "The vertex buffer."),
		kept("byte_offset", rel.Integer, "Within one vertex."),
	},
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
