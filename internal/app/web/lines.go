package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Line is the findings of one rule on one source line, or one finding that has no line.
type Line struct {
	verdict.LineFinding
	Standing
	Reach verdict.Reach
}

// SourceLines returns the findings of any rule that have a source line.
func (f *Findings) SourceLines() []Line {
	return f.linesOf(func(r *verdict.Result, found verdict.Finding) bool { return found.SourceLine > 0 })
}

// linesOf puts errors first, and of those the ones that most files have.
func (f *Findings) linesOf(isWanted func(*verdict.Result, verdict.Finding) bool) (lines []Line) {
	for _, r := range f.byStanding() {
		var wanted []verdict.Finding
		for _, found := range r.Findings {
			if isWanted(r.Result, found) {
				wanted = append(wanted, found)
			}
		}
		for _, line := range r.BySourceLine(wanted) {
			lines = append(lines, Line{line, r.Standing, r.Reach(line.All)})
		}
	}
	slices.SortStableFunc(lines, func(a, b Line) int {
		return cmp.Or(compareFlags(a.Accepted, b.Accepted), cmp.Compare(a.Severity, b.Severity), cmp.Compare(len(b.Reach.Files), len(a.Reach.Files)))
	})
	return lines
}

// InFiles returns the first finding in each file.
func (l Line) InFiles() []verdict.Finding {
	return slices.CompactFunc(slices.Clone(l.All), func(a, b verdict.Finding) bool { return a.Compare(b.File) == 0 })
}

// PlaceOf gives a source line or, where the module has none, the function and instruction.
func PlaceOf(p finding.Place) string {
	if source := auditreport.SourceOf(p); source != "" {
		return source
	}
	var function, position string
	if p.Function != "" {
		function = "function " + p.Function
	}
	if p.Position.Known {
		position = fmt.Sprint("instruction ", p.Position.V)
	}
	return render.Join(", ", function, position)
}

// WhereIs says where a finding is in its file.
func WhereIs(f verdict.Finding) string {
	if f.SourceLine > 0 {
		return auditreport.Within(f)
	}
	return render.Join(", ", auditreport.Within(f), PlaceOf(f.Place))
}

// ReasonOf says what the shader does, with a case of it if there is one.
func ReasonOf(f verdict.Finding) string {
	reason := render.Join("; ", f.Reason(), f.Witness)
	if reason == f.Subject || strings.HasPrefix(reason, f.Subject+" ") {
		return reason
	}
	return render.Join(": ", f.Subject, reason)
}

// CodeOf squeezes a source line for quoting.
func CodeOf(line string) string { return strings.Join(strings.Fields(line), " ") }
