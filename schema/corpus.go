package schema

import (
	"database/sql/driver"
	"encoding/hex"

	"github.com/spvdb/spvdb/internal/maybe"
	"github.com/spvdb/spvdb/internal/needs"
	"github.com/spvdb/spvdb/internal/reflection"
	rel "github.com/spvdb/spvdb/internal/relation"
	spv "github.com/spvdb/spvdb/spvparse"
)

type module = *rel.Module

func itself(m module) []module { return []module{m} }

var meta = &rel.Relation{
	Name: "meta", Storage: rel.Builtin, Doc: "One row that describes the database.",
	Example: "SELECT * FROM meta",
	Columns: []rel.Column{
		{Name: "format_version", Type: rel.Integer, Doc: "Version of the storage format."},
		{Name: "grammar_version", Type: rel.String, Doc: "The SPIR-V grammar and Vulkan registry that the rows were derived with."},
		{Name: "lean", Type: rel.Boolean, Doc: "The per-instruction and per-id relations are decoded on demand."},
		{Name: "complete", Type: rel.Boolean, Doc: "0 while an ingest is running, or after one was stopped."},
	},
}

var files = &rel.Relation{
	Name: "files", Storage: rel.Builtin, Doc: "One row per module found, or file that should have held one. The key is (label, root, path).",
	Example: "SELECT path, module_size FROM files JOIN modules USING (module_id) ORDER BY module_size DESC LIMIT 5",
	Columns: []rel.Column{
		{Name: "label", Type: rel.String, Doc: "Tells builds or games apart; NULL unless given."},
		{Name: "root", Type: rel.String, Doc: "The ingested directory: relative to the database when it lies below it, else absolute."},
		{Name: "path", Type: rel.String, Doc: "Relative to the root, with forward slashes; `pack.zip!/a.spv` inside another file."},
		{Name: "container", Type: rel.Name, Doc: "What directly holds the module: zip, tar, gzip, zstd, fossilize, source or binary. NULL for a plain file."},
		{Name: "module_id", Type: rel.Integer, Doc: "The module; NULL when there is an error. Local to the database, and never reused."},
		{Name: "error", Type: rel.String, Doc: "Why no module could be read."},
		{Name: "folder", Type: rel.String, Doc: "The path up to its last slash; empty at the top of the root."},
		{Name: "stem", Type: rel.String, Doc: "The file name up to its first dot: `sky` for `sky.frag.spv`."},
	},
}

func hexOf(hash rel.Hash) string { return hex.EncodeToString(hash[:]) }

var modules = rel.Define(rel.Relation{
	Name: "modules", Doc: "One row per distinct content.",
	Example: "SELECT generator, count(*) AS modules FROM modules GROUP BY generator",
	Indexes: []rel.Index{{Columns: []string{"sha256"}, Matches: []int{1}, Scattered: true}},
}, itself,
	rel.Word("sha256", "Of the module's bytes, as sha256sum prints it. The key that lasts.", func(m module) string { return hexOf(m.Hash()) }),
	rel.Word("code_hash", "Equal for modules that differ only in debug instructions, generator, byte order and the numbering of ids.", func(m module) string { return hexOf(reflection.CodeHash(m.Module)) }),
	rel.Int("module_size", "In bytes.", func(m module) int { return len(m.Bytes) }),
	rel.Text("spirv_version", "Such as `1.3`.", func(m module) string { return m.Version.String() }),
	rel.Word("byte_order", "`little` or `big`.", func(m module) string {
		if m.BigEndian {
			return "big"
		}
		return "little"
	}),
	rel.Enum("generator", "The vendor and tool that wrote it, as registered with Khronos.", func(m module) spv.Generator { return m.Generator }),
	rel.Int("generator_version", "The tool's own version number.", func(m module) uint16 { return m.GeneratorVersion }),
	rel.Int("id_bound", "As the header states it.", func(m module) uint32 { return m.Bound }),
	rel.Enum("addressing_model", "Such as `Logical`.", func(m module) spv.AddressingModel { return m.Reflection().AddressingModel }),
	rel.Enum("memory_model", "Such as `GLSL450`.", func(m module) spv.MemoryModel { return m.Reflection().MemoryModel }),
	rel.MaybeEnum("source_language", "From the first OpSource, or else the debug info.", func(m module) maybe.Value[spv.SourceLanguage] { return m.Reflection().SourceLanguage }),
	rel.MaybeInt("source_version", "From the first OpSource.", func(m module) maybe.Int { return m.Reflection().SourceVersion }),
	rel.Int("instruction_count", "Debug instructions included.", func(m module) int { return len(m.Instructions) }),
	rel.Bool("has_debug_info", "It holds source text, source paths, line numbers or a debug info instruction set. Names alone do not count.", func(m module) bool { return m.Reflection().HasDebugInfo }),
	rel.Bool("has_unknown", "It holds an opcode, enum value or instruction set newer than the tables.", func(m module) bool { return m.HasUnknown }),
	rel.Text("reflection_error", "What could not be worked out. An audit does not pass such a module.", func(m module) string { return m.Reflection().Incomplete() }),
	rel.Int("code_instruction_count", "Instructions without the debug ones.", func(m module) int { return reflection.CodeInstructions(m.Module) }),
)

// auditNeeds lets an audit of a stored corpus decode nothing.
var auditNeeds = rel.Define(rel.Relation{Name: "_needs"}, itself,
	rel.Value("needs", rel.Bytes, "", func(m module) driver.Value { return needs.Encode(m.Needs()) }),
)
