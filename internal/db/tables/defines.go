package tables

import (
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/source"
)

// recordedVariants has a row for each module that says what it was compiled from.
var recordedVariants = rel.DefineReflected(rel.Relation{Name: "_recorded"}, recordedVariant,
	rel.Text("source", "", func(v provenance.Variant) string { return v.Source }),
	rel.Text("defines", "", func(v provenance.Variant) string { return v.Defines.JSON() }),
)

func recordedVariant(m module) []provenance.Variant {
	v := provenance.Variant{Source: source.MainFile(m), Defines: source.Defines(m)}
	if v.IsZero() {
		return nil
	}
	return []provenance.Variant{v}
}

var fileSources = &rel.Relation{
	Name: "file_sources", Storage: rel.Builtin,
	From: `(SELECT f.label, f.root, f.path, f.module_id, coalesce(v.source, r.source) AS source,
coalesce(json_patch(r.defines, v.defines), v.defines, r.defines) AS defines
FROM _files f LEFT JOIN _variant_rows v ON (v.input_id, v.path) = (f.input_id, f.path) AND f.root_id BETWEEN v.first_root AND v.last_root
LEFT JOIN _recorded r USING (module_id)
WHERE v.defines NOTNULL OR r.defines NOTNULL)`,
	Doc: "One row per file whose source or defines are known: from `spvdb build`, `ingest --defines-from` or its container, " +
		"or else from what the compiler recorded in the module.",
	Example: "SELECT source, count(*) AS variants FROM file_sources GROUP BY source",
	Columns: []rel.Column{
		kept("label", rel.String, "As in `files`."),
		kept("root", rel.String, "As in `files`."),
		kept("path", rel.String, "As in `files`."),
		kept("module_id", rel.Integer, "As in `files`; NULL for a variant that did not compile."),
		kept("source", rel.String, "What it was compiled from, spelled as it was given; NULL if only defines are known."),
		kept("defines", rel.String, "A JSON object of those that are known."),
	},
}

var defines = &rel.Relation{
	Name: "defines", Storage: rel.Builtin,
	From:    `(SELECT label, s.root, s.path, source, key AS name, value FROM file_sources s, json_each(defines))`,
	Doc:     "One row per define of a file in `file_sources`.",
	Example: "SELECT source, name, count(DISTINCT value) AS choices FROM defines GROUP BY source, name",
	Columns: []rel.Column{
		kept("label", rel.String, "As in `files`."),
		kept("root", rel.String, "As in `files`."),
		kept("path", rel.String, "As in `files`."),
		kept("source", rel.String, "As in `file_sources`."),
		kept("name", rel.String, "The macro or keyword."),
		{Name: "value", Type: rel.String, SQL: "CAST(t.value AS TEXT)", Doc: "Always text; empty for a macro that was given none."},
	},
}
