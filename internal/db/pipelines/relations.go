package pipelines

import (
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// row is an item at its place within a pipeline or a layout.
type row[T any] struct {
	owner   int64
	ordinal int
	item    T
}

type (
	pipelineRow struct {
		Recorded
		id, layoutID int64
	}
	specializedStage struct {
		*link.Stage
		values string
	}
	bindingInSet struct {
		link.Binding
		set int64
	}
	stageRow     = row[specializedStage]
	bindingRow   = row[bindingInSet]
	rangeRow     = row[link.Range]
	attributeRow = row[link.Attribute]
)

var pipelineID = rel.Column{
	Name: "pipeline_id", Type: rel.Integer,
	Doc: "The pipeline. It comes from the archive's path and the pipeline's place there, so exports can be joined.",
}

func ofPipeline[T any]() rel.Field[row[T]] {
	return rel.Int(pipelineID.Name, pipelineID.Doc, func(r row[T]) int64 { return r.owner })
}

// ofLayout leads the rows that are kept once for all the pipelines that share a layout.
func ofLayout[T any]() rel.Field[row[T]] {
	return rel.Int("layout_id", "", func(r row[T]) int64 { return r.owner }).Internal()
}

func ordinal[T any](doc string) rel.Field[row[T]] {
	return rel.Int("ordinal", doc, func(r row[T]) int { return r.ordinal })
}

func stageMask[T any](get func(T) link.Stages) rel.Field[T] {
	return rel.Word("stages", "The stages that may use it, joined by `|`: `Vertex|Fragment`.", func(item T) string {
		if get(item) == 0 {
			return ""
		}
		return get(item).String()
	})
}

func unlessZero(id int64) maybe.Int { return maybe.If(id, id != 0) }

var pipelines = rel.DefineTable(rel.Relation{
	Name: "pipelines", Storage: rel.Spanning, Key: []string{"pipeline_id"},
	Doc:     "One row per pipeline that a Fossilize archive records, and per variant of a Unity shader.",
	Example: "SELECT kind, count(*) AS pipelines, count(missing) AS incomplete FROM pipelines GROUP BY kind",
},
	rel.Int(pipelineID.Name, pipelineID.Doc, func(p pipelineRow) int64 { return p.id }),
	rel.Text("label", "As in `files`.", func(p pipelineRow) string { return p.Label }),
	rel.Text("root", "As in `files`.", func(p pipelineRow) string { return p.Root }),
	rel.Text("path", "The archive, or the variant.", func(p pipelineRow) string { return p.Path }),
	rel.Word("name", "Fossilize's hash, in 16 hex digits, or Unity's shader and variant.", func(p pipelineRow) string { return p.Name }),
	rel.Word("kind", "`graphics`, `compute` or `ray_tracing`.", func(p pipelineRow) string { return string(p.Kind) }),
	rel.Bool("library", "It is a part for other pipelines to link.", func(p pipelineRow) bool { return p.IsLibrary }),
	rel.Text("missing", "The modules, layouts and libraries that it refers to and no archive of its root holds.",
		func(p pipelineRow) string { return strings.Join(p.Missing, ", ") }),
	rel.MaybeInt("layout_id", "", func(p pipelineRow) maybe.Int { return unlessZero(p.layoutID) }).Internal(),
	rel.Int("digest", "", func(p pipelineRow) int64 { return p.Digest }).Internal(),
)

// Relation returns the relation of pipelines. Its refresh fills the others here too.
func Relation() *rel.Relation {
	r := *pipelines.Relation
	r.Refresh = derive
	return &r
}

// Stages is the relation pipeline_stages.
var Stages = rel.DefineTable(rel.Relation{
	Name: "pipeline_stages", Storage: rel.Spanning, Key: []string{"pipeline_id", "ordinal"},
	Indexes: []rel.Index{{Columns: []string{"module_id"}}},
	Doc:     "One row per stage of a pipeline, those of its libraries included.",
	Example: "SELECT module_path, count(DISTINCT specialization) AS variants FROM pipeline_stages GROUP BY module_path",
},
	ofPipeline[specializedStage](),
	rel.Word("stage", "As in `entry_points`. NV task and mesh shaders are `TaskEXT` and `MeshEXT` here.",
		func(s stageRow) string { return s.item.Bit.String() }),
	rel.MaybeInt("module_id", "The module; NULL when it is missing.", func(s stageRow) maybe.Int { return unlessZero(s.item.ModuleID) }),
	rel.Text("entry_point", "The name that the pipeline asks for.", func(s stageRow) string { return s.item.Entry }),
	rel.Text("specialization", "A JSON object from SpecId to value; NULL when none is given. "+
		"Bytes that fit no constant of the module read as an unsigned integer.", func(s stageRow) string { return s.item.values }),
	rel.Text("module_path", "The module's `path` in `files`.", func(s stageRow) string { return s.item.Path }),
	ordinal[specializedStage]("Its place among the pipeline's stages, from 0."),
)

// Bindings is the relation pipeline_bindings.
var Bindings = rel.DefineTable(rel.Relation{
	Name: "pipeline_bindings", Storage: rel.Spanning, Key: []string{"layout_id", "descriptor_set", "ordinal"},
	From:    "(SELECT * FROM _pipelines JOIN _pipeline_bindings USING (layout_id))",
	Doc:     "One row per binding in a pipeline's layout, used or not.",
	Example: "SELECT name, sum(descriptor_count) AS descriptors FROM pipelines JOIN pipeline_bindings USING (pipeline_id) GROUP BY pipeline_id",
},
	rel.Joined[bindingRow](pipelineID),
	ofLayout[bindingInSet](),
	rel.Int("descriptor_set", "The set's place in the layout.", func(b bindingRow) int64 { return b.item.set }),
	ordinal[bindingInSet]("").Internal(),
	rel.Int("binding", "The binding number.", func(b bindingRow) int64 { return int64(b.item.Binding.Binding) }),
	rel.Word("descriptor_type", "Vulkan's name without its prefix, such as `UNIFORM_BUFFER_DYNAMIC`.",
		func(b bindingRow) string { return b.item.Type.String() }),
	rel.Int("descriptor_count", "Descriptors; bytes for an inline uniform block.", func(b bindingRow) int64 { return b.item.Count }),
	stageMask(func(b bindingRow) link.Stages { return b.item.Stages }),
)

// PushConstants is the relation pipeline_push_constants.
var PushConstants = rel.DefineTable(rel.Relation{
	Name: "pipeline_push_constants", Storage: rel.Spanning, Key: []string{"layout_id", "ordinal"},
	From:    "(SELECT * FROM _pipelines JOIN _pipeline_push_constants USING (layout_id))",
	Doc:     "One row per push constant range in a pipeline's layout.",
	Example: "SELECT name, max(byte_offset + size) AS bytes FROM pipelines JOIN pipeline_push_constants USING (pipeline_id) GROUP BY pipeline_id",
},
	rel.Joined[rangeRow](pipelineID),
	ofLayout[link.Range](),
	ordinal[link.Range]("").Internal(),
	rel.Int("byte_offset", "Where it starts.", func(r rangeRow) int64 { return r.item.Offset }),
	rel.Int("size", "In bytes.", func(r rangeRow) int64 { return r.item.Size }),
	stageMask(func(r rangeRow) link.Stages { return r.item.Stages }),
)

// Attributes is the relation pipeline_attributes.
var Attributes = rel.DefineTable(rel.Relation{
	Name: "pipeline_attributes", Storage: rel.Spanning, Key: []string{"pipeline_id", "ordinal"},
	Doc:     "One row per vertex attribute of a pipeline or its libraries. There is none when vertex input is dynamic.",
	Example: "SELECT format, count(*) AS attributes FROM pipeline_attributes GROUP BY format",
},
	ofPipeline[link.Attribute](),
	ordinal[link.Attribute]("").Internal(),
	rel.Int("location", "The location that it feeds.", func(a attributeRow) int64 { return int64(a.item.Location) }),
	rel.Word("format", "Such as `R32G32_SFLOAT`; the number, for a format with no name here.",
		func(a attributeRow) string { return a.item.Format.String() }),
	rel.Int("binding", "The vertex buffer.", func(a attributeRow) int64 { return int64(a.item.Binding) }),
	rel.Int("byte_offset", "Within one vertex.", func(a attributeRow) int64 { return int64(a.item.Offset) }),
)
