package tables

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

type (
	typ      = *reflect.Type
	field    = *pair[typ, *reflect.Field]
	constant = *reflect.Constant
)

var types = rel.DefineReflected(rel.Relation{
	Name: "types", Doc: "One row per type.", Storage: rel.UnlessLean, Key: []string{"type_id"}, Typical: 25,
	Example: "SELECT type, count(*) AS modules FROM types WHERE kind IN ('Int', 'Float') GROUP BY type",
}, func(m module) []typ { return m.Types },
	rel.ID("type_id", "Its id.", func(t typ) spv.ID { return t.ID }),
	rel.Word("kind", "The opcode without `OpType`: `Int`, `Vector`, `Struct`, `Pointer` and so on.", typ.Kind),
	rel.Text("name", "Debug name.", func(t typ) string { return t.Name }),
	rel.Text("type", "Reads the same in every module: `f32`, `vec4<f16>`, `mat4x3<f32>` (columns first), `array<u32, 4>`, `ptr<Uniform, UBO>`. A struct goes by its name, or `struct`.", func(t typ) string { return t.Text }),
	rel.MaybeInt("width", "Bits of an integer or float.", func(t typ) maybe.Int { return maybe.If(int64(t.Number.Width), t.IsNumber()) }),
	rel.MaybeBool("signed", "Of an integer.", func(t typ) maybe.Value[bool] { return maybe.If(t.Number.Signed, t.Opcode == spv.OpTypeInt) }),
	rel.ID("element_type_id", "The component, column, element, pointee, sampled, image or return type.", func(t typ) spv.ID {
		if t.Element == nil {
			return 0
		}
		return t.Element.ID
	}),
	rel.MaybeInt("length", "Components, columns or elements, with specialization defaults.", func(t typ) maybe.Int { return t.Length }),
	rel.MaybeEnum("storage_class", "Of a pointer.", func(t typ) maybe.Value[spv.StorageClass] { return t.StorageClass }),
)

var typeMembers = rel.DefineReflected(rel.Relation{
	Name: "type_members", Doc: "One row per member of a struct type.", Storage: rel.UnlessLean, Key: []string{"type_id", "member"}, Typical: 8,
	Example: "SELECT t.name AS struct, m.name, m.byte_offset FROM types t JOIN type_members m USING (module_id, type_id) LIMIT 5",
}, func(m module) []field {
	return flatten(m.Types, func(t typ) []*reflect.Field { return pointers(t.Fields) })
},
	rel.ID("type_id", "The struct.", func(f field) spv.ID { return f.owner.ID }),
	rel.Int("member", "Its index, from 0.", func(f field) int { return f.index }),
	rel.Text("name", "Debug name.", func(f field) string { return f.item.Name }),
	rel.ID("member_type_id", "Its type.", func(f field) spv.ID { return f.item.Type.ID }),
	rel.MaybeInt("byte_offset", "Its Offset decoration.", func(f field) maybe.Int { return f.item.Offset }),
	rel.MaybeInt("size", "Its size, where the struct has an explicit layout.", func(f field) maybe.Int {
		size := f.item.Size()
		return maybe.If(size.V, size.Known && f.item.Offset.Known)
	}),
)

var (
	constantID    = rel.ID("constant_id", "Its id.", func(c constant) spv.ID { return c.ID })
	constantType  = rel.Text("type", "As in `types`.", func(c constant) string { return c.Type.Text })
	constantName  = rel.Text("name", "Debug name.", func(c constant) string { return c.Name })
	constantValue = rel.Value("value", rel.Mixed,
		"As a person would type it: a 32-bit float as its shortest decimal, other widths exactly, a Boolean as 0 or 1. A `u64` above 2^63-1 is decimal text. NULL for NaN and composites. A specialization constant has its default.",
		func(c constant) rel.Cell {
			if n, ok := c.Number(); ok {
				return numberCell(n)
			}
			return rel.BoolCell(c.Bool())
		})
	constantBits = rel.Word("bits", "A number's exact pattern: `0x` and its full width in hex.", func(c constant) string {
		if n, ok := c.Number(); ok {
			return bitsText(n)
		}
		return ""
	})
)

var constants = rel.DefineReflected(rel.Relation{
	Name: "constants", Doc: "One row per constant.", Storage: rel.UnlessLean, Key: []string{"constant_id"}, Typical: 20,
	Example: "SELECT path, value FROM files JOIN constants USING (module_id) WHERE type = 'f32' AND value BETWEEN 3.14 AND 3.15",
}, func(m module) []constant { return m.Constants },
	constantID, rel.ID("type_id", "Its type.", func(c constant) spv.ID { return c.Type.ID }), constantType, constantName, constantValue, constantBits,
	rel.JSON("elements", "The constituent ids of a composite.", func(c constant) string { return idsJSON(c.Elements) }),
	rel.Bool("is_spec", "It is a specialization constant, or computed from them.", func(c constant) bool { return c.IsSpec }),
)

var specConstants = rel.DefineReflected(rel.Relation{
	Name: "spec_constants", Doc: "One row per constant with a SpecId.", Key: []string{"constant_id"},
	Example: "SELECT path, spec_id, name, value FROM files JOIN spec_constants USING (module_id)",
}, func(m module) (list []constant) {
	for _, c := range m.Constants {
		if c.SpecID.Known {
			list = append(list, c)
		}
	}
	return list
}, constantID, rel.MaybeInt("spec_id", "Need not be unique.", func(c constant) maybe.Int { return c.SpecID }), constantName, constantType, constantValue, constantBits)

var variables = rel.DefineReflected(rel.Relation{
	Name: "variables", Doc: "One row per global variable.", Storage: rel.UnlessLean, Key: []string{"variable_id"}, Typical: 7,
	Example: "SELECT path, name, type, size FROM files JOIN variables USING (module_id) WHERE storage_class = 'Workgroup'",
}, func(m module) []variable { return m.Variables }, variableID, variableName,
	rel.Enum("storage_class", "Such as `Uniform`.", func(v variable) spv.StorageClass { return v.StorageClass }),
	rel.ID("type_id", "The type of what it holds, not of the pointer to it.", func(v variable) spv.ID { return v.Type.ID }),
	rel.Text("type", "That type, as in `types`.", func(v variable) string { return v.Type.Text }),
	rel.MaybeInt("size", "Of one block of a buffer; otherwise with no padding. NULL for images and the like.", variable.Size),
)

type annotated interface {
	Target() spv.ID
	Member() maybe.Int
}

func targetFields[T annotated]() []rel.Field[T] {
	return []rel.Field[T]{
		rel.ID("target_id", "The id that it applies to.", T.Target),
		rel.MaybeInt("member", "Index of the member, when it applies to one of a struct.", T.Member),
	}
}

type decoration = *reflect.Decoration

var decorations = rel.DefineReflected(rel.Relation{
	Name: "decorations", Doc: "One row per decoration, with groups expanded.", Storage: rel.UnlessLean, Key: []string{"target_id", "ordinal"}, Typical: 25,
	Example: "SELECT decoration, count(*) AS n FROM decorations GROUP BY decoration ORDER BY n DESC LIMIT 5",
}, func(m module) []decoration { return pointers(m.Decorations) }, append(targetFields[decoration](),
	rel.Enum("decoration", "Such as `Location`.", func(d decoration) spv.Decoration { return d.Kind }),
	rel.JSON("operands", "Its arguments, as in `instructions`.", func(d decoration) string { return operandsJSON(d.Arguments) }),
	rel.Ordinal[decoration](),
)...)

type name = *reflect.Name

var names = rel.DefineReflected(rel.Relation{
	Name: "names", Doc: "One row per debug name.", Storage: rel.UnlessLean, Key: []string{"target_id", "ordinal"}, Typical: 10,
	Example: "SELECT DISTINCT path FROM files JOIN names USING (module_id) WHERE name LIKE '%shadow%'",
}, func(m module) []name { return pointers(m.Names) }, append(targetFields[name](),
	rel.Text("name", "NULL when it is empty.", func(n name) string { return n.Name }),
	rel.Ordinal[name](),
)...)

type sourceFile = reflect.Source

var sources = rel.DefineReflected(rel.Relation{
	Name: "sources", Doc: "One row per embedded source file or path, from OpSource, OpLine or debug info.", Storage: rel.UnlessLean, Key: []string{"ordinal"},
	Example: "SELECT path, file, length(text) AS characters FROM files JOIN sources USING (module_id)",
}, func(m module) []sourceFile { return m.Sources },
	rel.Text("file", "The path that the compiler saw.", func(s sourceFile) string { return s.File }),
	rel.MaybeEnum("language", "Its own, or else the module's.", func(s sourceFile) maybe.Value[spv.SourceLanguage] { return s.Language }),
	rel.Text("text", "NULL when only the path is embedded.", func(s sourceFile) string { return s.Text }),
	rel.Ordinal[sourceFile](),
)
