package check

import (
	"database/sql/driver"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/verdict"
)

// findingRow is a finding with what it takes a database to know.
type findingRow struct {
	verdict.Record
	moduleID maybe.Int
}

type findingColumn struct {
	relation.Column
	value func(findingRow) driver.Value
}

func textColumn(name string, kind relation.Type, doc string, get func(findingRow) string) findingColumn {
	return findingColumn{relation.Column{Name: name, Type: kind, Doc: doc}, func(row findingRow) driver.Value {
		if text := get(row); text != "" {
			return safetext.Valid(text)
		}
		return nil
	}}
}

func numberColumn(name, doc string, get func(findingRow) maybe.Int) findingColumn {
	return findingColumn{relation.Column{Name: name, Type: relation.Integer, Doc: doc}, func(row findingRow) driver.Value {
		if n := get(row); n.Known {
			return n.V
		}
		return nil
	}}
}

var findingColumns = []findingColumn{
	numberColumn("module_id", "The file's module; NULL if it has none.",
		func(f findingRow) maybe.Int { return f.moduleID }),
	textColumn("rule", relation.Name, "The rule that is broken.",
		func(f findingRow) string { return f.Rule }),
	textColumn("severity", relation.Name, "`error` or `warning`.",
		func(f findingRow) string { return string(f.Severity) }),
	textColumn("profile", relation.Name, "The target; NULL when it holds for all.",
		func(f findingRow) string { return f.Profile.V }),
	textColumn("label", relation.String, "As in `files`.",
		func(f findingRow) string { return f.Label }),
	textColumn("root", relation.String, "As in `files`.",
		func(f findingRow) string { return f.Root.V }),
	textColumn("path", relation.String, "As in `files`.",
		func(f findingRow) string { return f.Path.V }),
	textColumn("subject", relation.Name, "Such as the capability, limit or variable.",
		func(f findingRow) string { return f.Subject.V }),
	textColumn("message", relation.String, "The finding as a sentence.",
		func(f findingRow) string { return f.Message }),
	textColumn("entry_point", relation.String, "Its name, when the finding is one's own.",
		func(f findingRow) string { return f.Entry }),
	numberColumn("actual", "What was measured against a limit.",
		func(f findingRow) maybe.Int { return f.Actual }),
	numberColumn("limit", "What the target allows. In SQL, quote this name.",
		func(f findingRow) maybe.Int { return f.Limit }),
	textColumn("vuid", relation.String, "The rule's id in the Vulkan specification.",
		func(f findingRow) string { return f.VUID }),
	numberColumn("position", "The instruction, as in `instructions`.",
		func(f findingRow) maybe.Int { return f.Position }),
	textColumn("source_file", relation.String, "As the compiler recorded it.",
		func(f findingRow) string { return f.SourceFile }),
	numberColumn("source_line", "From 1.",
		func(f findingRow) maybe.Int { return maybe.If(int64(f.SourceLine), f.SourceLine > 0) }),
	textColumn("pipeline", relation.String, "Its name.",
		func(f findingRow) string { return f.Pipeline }),
	textColumn("cause", relation.String, "Shared by the findings that one change removes.",
		func(f findingRow) string { return f.Cause }),
	textColumn("remedy", relation.Name, "`strip`, `recompile` or `rewrite`.",
		func(f findingRow) string { return f.Remedy }),
	textColumn("fix", relation.String, "A command, a compiler option or advice.",
		func(f findingRow) string { return f.Fix }),
}

// FindingsRelation describes the findings as SQL sees them. The audit's JSON has the same fields.
func FindingsRelation() *relation.Relation {
	r := &relation.Relation{
		Name: "findings", Storage: relation.Static,
		Doc:     "One row per finding that `spvdb audit` reports with the same flags.",
		Example: "SELECT rule, subject, count(DISTINCT path) AS files FROM findings GROUP BY 1, 2",
		Indexes: []relation.Index{{Columns: []string{"module_id"}}},
	}
	for _, column := range findingColumns {
		r.Columns = append(r.Columns, column.Column)
	}
	return r
}

// Findings is a result that is ready to be read by SQL.
type Findings struct {
	result    *verdict.Result
	moduleIDs map[provenance.File]maybe.Int
}

// FindingsOf takes the database that the result came from, while it is open.
func FindingsOf(db corpus.Corpus, result *verdict.Result) (Findings, error) {
	found := Findings{result, map[provenance.File]maybe.Int{}}
	for _, findings := range result.ByFile() {
		found.moduleIDs[*findings[0].File] = maybe.Int{}
	}
	err := db.EachNeeds(func(f provenance.File, moduleID int64, _ []byte, _ string) {
		if _, isWanted := found.moduleIDs[f]; isWanted {
			found.moduleIDs[f] = maybe.If(moduleID, moduleID != 0)
		}
	})
	return found, err
}

// Supply gives a connection the relation.
func (found Findings) Supply(db corpus.Corpus) error {
	fixOf := found.result.Fixer()
	definition := FindingsRelation()
	for i, column := range definition.Columns {
		definition.Columns[i].Name = sqlite.Quote(column.Name) // one is a keyword
	}
	return db.Supply(definition, func(yield func([]driver.Value) bool) {
		for _, f := range found.result.Findings {
			row := findingRow{f.Record(fixOf(f)), found.moduleIDs[*f.File]}
			values := make([]driver.Value, len(findingColumns))
			for i, column := range findingColumns {
				values[i] = column.value(row)
			}
			if !yield(values) {
				return
			}
		}
	})
}
