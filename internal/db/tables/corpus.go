package tables

import (
	"encoding/hex"

	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/canon"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

type module = *reflect.Module

// wholeModule is the one row that a module has in modules.
type wholeModule struct {
	*reflect.Module
	unit *analysis.Unit
}

func itself(u *analysis.Unit) ([]wholeModule, error) {
	m, err := u.Reflection()
	return []wholeModule{{m, u}}, err
}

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

// SQLite cannot search from the right, but it can trim from there every character that is no slash.
const (
	throughLastSlash = "rtrim(t.path, replace(t.path, '/', ''))"
	fileName         = "substr(t.path, length(" + throughLastSlash + ") + 1)"
	fileStem         = "substr(" + fileName + ", 1, instr(" + fileName + " || '.', '.') - 1)"
)

var files = &rel.Relation{
	Name: "files", Storage: rel.Builtin, Doc: "One row per module found, or file that should have held one. The key is (label, root, path).",
	Example: "SELECT path, module_size FROM files JOIN modules USING (module_id) ORDER BY module_size DESC LIMIT 5",
	Columns: []rel.Column{
		{Name: "label", Type: rel.String, Doc: "Tells builds or games apart; NULL unless given."},
		{Name: "root", Type: rel.String, Doc: "The ingested directory: relative to the database when it lies below it, else absolute."},
		{Name: "path", Type: rel.String, Doc: "Relative to the root, with forward slashes; `pack.zip!/a.spv` inside another file."},
		{Name: "container", Type: rel.Name, Doc: "The format that directly holds the module, such as zip, qsb, source or binary. NULL for a plain file."},
		{Name: "module_id", Type: rel.Integer, Doc: "The module; NULL when there is an error. Local to the database, and never reused."},
		{Name: "error", Type: rel.String, Doc: "Why no module could be read."},
		{Name: "folder", Type: rel.String, SQL: "rtrim(" + throughLastSlash + ", '/')", Doc: "The path up to its last slash; empty at the top of the root."},
		{Name: "stem", Type: rel.String, SQL: fileStem, Doc: "The file name up to its first dot: `sky` for `sky.frag.spv`."},
	},
}

func hexOf(hash analysis.Hash) string { return hex.EncodeToString(hash[:]) }

var modules = rel.Define(rel.Relation{
	Name: "modules", Doc: "One row per distinct content.",
	Example: "SELECT generator, count(*) AS modules FROM modules GROUP BY generator",
	Indexes: []rel.Index{{Columns: []string{"sha256"}, Matches: []int{1}, Scattered: true}},
}, itself,
	rel.Word("sha256", "Of the module's bytes, as sha256sum prints it. The key that lasts.", func(m wholeModule) string { return hexOf(m.unit.Hash()) }),
	rel.Word("code_hash", "Equal for modules that differ only in debug instructions, generator, byte order, the numbering of ids, "+
		"the order of declarations and decorations, or unused types, constants and local variables.",
		func(m wholeModule) string { return hexOf(canon.CodeHash(m.unit.Module)) }),
	rel.Int("module_size", "In bytes.", func(m wholeModule) int { return len(m.unit.Bytes) }),
	rel.Text("spirv_version", "Such as `1.3`.", func(m wholeModule) string { return m.Version.String() }),
	rel.Word("byte_order", "`little` or `big`.", func(m wholeModule) string {
		if m.BigEndian {
			return "big"
		}
		return "little"
	}),
	rel.Enum("generator", "The vendor and tool that wrote it, as registered with Khronos.", func(m wholeModule) spv.Generator { return m.Generator }),
	rel.Int("generator_version", "The tool's own version number.", func(m wholeModule) uint16 { return m.GeneratorVersion }),
	rel.Int("id_bound", "As the header states it.", func(m wholeModule) uint32 { return m.Bound }),
	rel.Enum("addressing_model", "Such as `Logical`.", func(m wholeModule) spv.AddressingModel { return m.AddressingModel }),
	rel.Enum("memory_model", "Such as `GLSL450`.", func(m wholeModule) spv.MemoryModel { return m.MemoryModel }),
	rel.MaybeEnum("source_language", "From the first OpSource, or else the debug info.", func(m wholeModule) maybe.Value[spv.SourceLanguage] { return m.SourceLanguage }),
	rel.MaybeInt("source_version", "From the first OpSource.", func(m wholeModule) maybe.Int { return m.SourceVersion }),
	rel.Int("instruction_count", "Debug instructions included.", func(m wholeModule) int { return len(m.Instructions) }),
	rel.Bool("has_debug_info", "It holds source text, source paths, line numbers or a debug info instruction set. Names alone do not count.", func(m wholeModule) bool { return m.HasDebugInfo }),
	rel.Bool("has_unknown", "It holds an opcode, enum value or instruction set newer than the tables.", func(m wholeModule) bool { return m.HasUnknown }),
	rel.Text("reflection_error", "What could not be worked out. An audit does not pass such a module.", func(m wholeModule) string { return m.Incomplete() }),
	rel.Int("code_instruction_count", "Instructions without the debug ones, or the types and constants that only those use.",
		func(m wholeModule) int { return canon.CodeSize(m.unit.Module) }),
	rel.Int("body_instruction_count", "Instructions in functions, without debug instructions and the declarations of local variables.",
		func(m wholeModule) int { return canon.BodySize(m.Module) }),
)
