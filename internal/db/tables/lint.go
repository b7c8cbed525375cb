package tables

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/source"
)

// fromOne is a line or a column, which is 0 when it is not known.
func fromOne(n int) maybe.Int { return maybe.If(int64(n), n > 0) }

type sourceLine struct {
	position int
	*source.Run
}

func sourceLinesOf(u *analysis.Unit) ([]sourceLine, error) {
	places, err := u.Source()
	if err != nil {
		return nil, err
	}
	var lines []sourceLine
	for run := range places.Runs() {
		for position := run.Start; position < run.End; position++ {
			lines = append(lines, sourceLine{position, &run})
		}
	}
	return lines, nil
}

var sourceLines = rel.Define(rel.Relation{
	Name: "source_lines", Storage: rel.OnDemand, Bulky: true, Typical: 100,
	Doc: "One row per instruction whose place in the source is known, from `OpLine` or from `DebugLine` of " +
		"`NonSemantic.Shader.DebugInfo`. Those that only mark a line have none.",
	Example: "SELECT source_file, source_line, text, count(*) AS instructions FROM source_lines " +
		"GROUP BY module_id, source_file, source_line ORDER BY instructions DESC LIMIT 5",
}, sourceLinesOf,
	rel.Int("position", "Of the instruction.", func(l sourceLine) int { return l.position }),
	rel.Text("source_file", "As the compiler recorded it.", func(l sourceLine) string { return l.File }),
	rel.Int("source_line", "Counted from 1, or as `#line` says.", func(l sourceLine) int { return l.Line }),
	rel.MaybeInt("source_column", "Counted from 1. NULL where the compiler gives none.",
		func(l sourceLine) maybe.Int { return fromOne(l.Column) }),
	rel.Lazy((*analysis.Unit).Source, rel.Text("text",
		"The line itself. NULL if the source is not embedded, or if `#line` gives its number to several.",
		func(l rel.With[sourceLine, *source.Map]) string { return l.Analysis.Text(l.Item.Place).V })),
)

type hazard = lint.Hazard

func causePosition(h hazard) maybe.Int {
	if h.Origin == nil {
		return maybe.Int{}
	}
	return h.Origin.Position
}

var hazards = rel.Define(rel.Relation{
	Name: "hazards", Storage: rel.OnDemand, Typical: 1,
	Doc:     "One row per finding of a lint rule and entry point, before any policy or baseline.",
	Example: "SELECT path, rule, source_line, message FROM files JOIN hazards USING (module_id) ORDER BY path, position",
}, (*analysis.Unit).Hazards,
	rel.MaybeInt("entry_id", "NULL in a function that is only exported.", func(h hazard) maybe.Int { return h.EntryIndex }),
	rel.Word("rule", "Such as `divergent-barrier`.", func(h hazard) string { return h.Rule.Name }),
	rel.Int("position", "Of the instruction at fault; for `unwritten-output`, of the variable.",
		func(h hazard) int64 { return h.Position.V }),
	rel.MaybeInt("cause_position", "Of the instruction that makes it a hazard, such as a branch.", causePosition),
	rel.Text("source_file", "As in `source_lines`.", func(h hazard) string { return h.SourceFile }),
	rel.MaybeInt("source_line", "NULL without line information.", func(h hazard) maybe.Int { return fromOne(h.SourceLine) }),
	rel.Text("message", "What is wrong.", func(h hazard) string { return h.Message }),
	rel.Word("severity", "`error` or `warning`.", func(h hazard) string { return string(h.Severity) }),
	rel.Text("advice", "What to do.", func(h hazard) string { return h.Advice }),
	rel.Text("witness", "A case in which it happens, where the message is not one.", func(h hazard) string { return h.Witness }),
)
