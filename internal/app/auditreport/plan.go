package auditreport

import (
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/verdict"
)

// plan lists the work on each file, under a heading for each kind of work.
func (p printer) plan(r *verdict.Result) {
	fixOf := r.Fixer()
	for _, stage := range stagesOf(r.Plan()) {
		p.Line(stageTitle(stage))
		for _, work := range stage {
			p.Line("  ", FileName(work.File))
			for _, change := range work.Changes {
				p.Line("    ", change.Action.String(), ": ", changeTitle(change))
				if how := howTo(change, fixOf); how != "" {
					p.Line("      ", how)
				}
			}
		}
		p.Line()
	}
}

// FileName names the file of a finding, which may have none.
func FileName(f *provenance.File) string {
	if f.Path == "" {
		return "(no file)"
	}
	return f.String()
}

// stagesOf splits a plan where its kind of work changes.
func stagesOf(plan []verdict.Work) (stages [][]verdict.Work) {
	for i, work := range plan {
		if i == 0 || work.Severity() != plan[i-1].Severity() || work.Action() != plan[i-1].Action() {
			stages = append(stages, nil)
		}
		stages[len(stages)-1] = append(stages[len(stages)-1], work)
	}
	return stages
}

func stageTitle(stage []verdict.Work) string {
	text := stage[0].Action().String() + ": " + render.Count(len(stage), "file")
	if stage[0].Severity() == finding.Warning {
		text += " with only warnings"
	}
	return text
}

// changeTitle names the findings that a change removes.
func changeTitle(change *verdict.Change) string {
	var problems []string
	for _, f := range change.Findings {
		problem := strings.TrimSpace(f.Rule + " " + f.Subject)
		if !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	text := strings.Join(problems, ", ") + onTargets(change.Targets)
	if change.Severity == finding.Warning {
		text += " (warning)"
	}
	return text
}

// howTo gives a change's command or option or, for a rewrite, the place and what is there.
func howTo(change *verdict.Change, fixOf func(verdict.Finding) string) string {
	f := slices.MaxFunc(change.Findings, byHelpfulness)
	if change.Action != needs.Rewrite {
		return fixOf(f)
	}
	what := f.Reason()
	if what == "" {
		what = f.Lack
	}
	if f.Pipeline != "" {
		what = "pipeline " + f.Pipeline + ": " + what
	}
	if source := SourceOf(f.Place); source != "" {
		what = source + ": " + what
	}
	return strings.Trim(what+"; "+fixOf(f), "; ")
}

// byHelpfulness prefers the finding that asks the most, which of two recompiles is that for the older
// target, and then one that has a source line.
func byHelpfulness(a, b verdict.Finding) int {
	if a.Remedy.Action != b.Remedy.Action {
		return int(a.Remedy.Action) - int(b.Remedy.Action)
	}
	if older := verdict.CompareTargets(b, a); older != 0 && a.Remedy.Action == needs.Recompile {
		return older
	}
	return min(a.SourceLine, 1) - min(b.SourceLine, 1)
}
