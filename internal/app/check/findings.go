package check

import (
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/verdict"
)

// findingRow is a finding with what it takes a database to know.
type findingRow struct {
	verdict.Record
	moduleID maybe.Int
}

// FindingsTable describes the findings as SQL sees them. The audit's JSON has the same fields.
var FindingsTable = rel.DefineTable(rel.Relation{
	Name: "findings", Storage: rel.Supplied,
	Doc:     "One row per finding that `spvdb audit` reports with the same flags.",
	Example: "SELECT rule, subject, count(DISTINCT path) AS files FROM findings GROUP BY 1, 2",
	Indexes: []rel.Index{{Columns: []string{"module_id"}}},
},
	rel.MaybeInt("module_id", "The file's module; NULL if it has none.",
		func(f findingRow) maybe.Int { return f.moduleID }),
	rel.Word("rule", "The rule that is broken.",
		func(f findingRow) string { return f.Rule }),
	rel.Word("severity", "`error` or `warning`.",
		func(f findingRow) string { return string(f.Severity) }),
	rel.Word("profile", "The target; NULL when it holds for all.",
		func(f findingRow) string { return f.Profile.V }),
	rel.Text("label", "As in `files`.",
		func(f findingRow) string { return f.Label }),
	rel.Text("root", "As in `files`.",
		func(f findingRow) string { return f.Root.V }),
	rel.Text("path", "As in `files`.",
		func(f findingRow) string { return f.Path.V }),
	rel.Word("subject", "Such as the capability, limit or variable.",
		func(f findingRow) string { return f.Subject.V }),
	rel.Text("message", "The finding as a sentence.",
		func(f findingRow) string { return f.Message }),
	rel.Text("entry_point", "Its name, when the finding is one's own.",
		func(f findingRow) string { return f.Entry }),
	rel.MaybeInt("actual", "What was measured against a limit.",
		func(f findingRow) maybe.Int { return f.Actual }),
	rel.MaybeInt("limit", "What the target allows. In SQL, quote this name.",
		func(f findingRow) maybe.Int { return f.Limit }),
	rel.Text("vuid", "The rule's id in the Vulkan specification.",
		func(f findingRow) string { return f.VUID }),
	rel.MaybeInt("position", "The instruction, as in `instructions`.",
		func(f findingRow) maybe.Int { return f.Position }),
	rel.Text("source_file", "As the compiler recorded it.",
		func(f findingRow) string { return f.SourceFile }),
	rel.MaybeInt("source_line", "From 1.",
		func(f findingRow) maybe.Int { return maybe.If(int64(f.SourceLine), f.SourceLine > 0) }),
	rel.Text("pipeline", "Its name.",
		func(f findingRow) string { return f.Pipeline }),
	rel.Text("cause", "Shared by the findings that one change removes.",
		func(f findingRow) string { return f.Cause }),
	rel.Word("remedy", "`strip`, `recompile` or `rewrite`.",
		func(f findingRow) string { return f.Remedy }),
	rel.Text("fix", "A command, a compiler option or advice.",
		func(f findingRow) string { return f.Fix }),
)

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
	return db.Supply(FindingsTable.Relation, FindingsTable.RowsOf(func(yield func(findingRow) bool) {
		for _, f := range found.result.Findings {
			if !yield(findingRow{f.Record(fixOf(f)), found.moduleIDs[*f.File]}) {
				return
			}
		}
	}))
}
