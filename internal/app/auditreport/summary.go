package auditreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// fewTargets is how many targets are reported one by one. Above it, they share their findings.
const fewTargets = 3

// Verdict says in one line what was checked and how it went.
func Verdict(r *verdict.Result) string {
	outcome := "FAILED"
	if r.Passed() {
		outcome = "PASSED"
	}
	errors := render.Count(r.Count(finding.Error), "error")
	warnings := render.Count(r.Count(finding.Warning), "warning")
	text := fmt.Sprintf("%s: %s checked %s; %s, %s", outcome, Checked(r), standardOf(r), errors, warnings)
	if r.Families == finding.LintRules {
		if places := len(r.BySourceLine(r.Findings)); places < len(r.Findings) {
			text += " (" + humanize.Comma(int64(places)) + " when grouped by source line)"
		}
	}
	for _, part := range []struct {
		count int
		what  string
	}{
		{r.Waived, "waived"},
		{r.Baselined, "in the baseline"},
		{len(r.Fixed), "in the baseline now fixed"},
	} {
		if part.count > 0 {
			text += ", " + humanize.Comma(int64(part.count)) + " " + part.what
		}
	}
	return text + ", " + Skipped(r)
}

// Checked says how many modules, files and pipelines a result is about.
func Checked(r *verdict.Result) string {
	text := render.Count(r.Modules, "module") + " in " + render.Count(r.Files, "file")
	if r.Pipelines > 0 {
		text += " and " + render.Count(r.Pipelines, "pipeline")
	}
	if r.UncheckedPipelines > 0 {
		text += fmt.Sprintf(" (%d not fully checked)", r.UncheckedPipelines)
	}
	return text
}

// Skipped says how many files held nothing to check.
func Skipped(r *verdict.Result) string {
	return humanize.Comma(int64(r.Skipped)) + " skipped with no SPIR-V"
}

func standardOf(r *verdict.Result) string {
	if r.Families == finding.LintRules {
		return "for hazards"
	}
	text := "against " + cmp.Or(strings.Join(r.Targets, ", "), "no target")
	if len(r.Targets) > fewTargets {
		text = "against " + render.Count(len(r.Targets), "target")
	}
	if r.Families&finding.LintRules != 0 {
		text += " and for hazards"
	}
	if r.Families&finding.ValidationRules != 0 {
		text += " and with spirv-val"
	}
	return text
}

// Title names a group of findings.
func Title(g *verdict.Group) string {
	return strings.TrimSpace(g.Rule+" "+g.Subject) + onTargets(g.Targets)
}

func onTargets(targets []string) string {
	switch len(targets) {
	case 0:
		return ""
	case 1:
		return " on " + targets[0]
	}
	return " on " + render.Count(len(targets), "target")
}

// targetRow is one line of the table of targets.
type targetRow struct {
	name    string
	failing int
}

// targetTable returns the targets to list, and a line about the others, if any.
func targetTable(r *verdict.Result, all bool) (rows []targetRow, others string) {
	const mostRows = 10
	failing := r.Failing()
	for _, name := range r.Targets {
		rows = append(rows, targetRow{name, failing[name]})
	}
	if all || len(rows) <= mostRows {
		return rows, ""
	}
	rows = slices.DeleteFunc(rows, func(row targetRow) bool { return row.failing == 0 })
	slices.SortStableFunc(rows, func(a, b targetRow) int { return cmp.Compare(b.failing, a.failing) })
	others = fmt.Sprintf("%d of %d targets pass", len(r.Targets)-len(rows), len(r.Targets))
	if len(rows) > mostRows {
		others += fmt.Sprintf(", and %d more fail", len(rows)-mostRows)
	}
	return rows[:min(len(rows), mostRows)], others + "; spvdb coverage says what to fix first"
}

// SourceOf returns a place in the source as a compiler gives it, or "".
func SourceOf(p finding.Place) string {
	if p.SourceLine == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", cmp.Or(p.SourceFile, "<source>"), p.SourceLine)
}

// Within says where a finding is in its file: the pipeline, entry point and source line, as they apply.
func Within(f verdict.Finding) string {
	var parts []string
	if f.Pipeline != "" {
		parts = append(parts, "pipeline "+f.Pipeline)
	}
	if f.Entry != "" && f.Entry != "main" {
		parts = append(parts, f.Entry)
	}
	if source := SourceOf(f.Place); source != "" {
		parts = append(parts, source)
	}
	return strings.Join(parts, ", ")
}

func whereIs(f verdict.Finding) string {
	within := Within(f)
	if within == "" {
		return f.String()
	}
	return strings.TrimSpace(f.String() + " (" + within + ")")
}

// oncePerSite keeps one of the findings that differ only in their target.
func oncePerSite(findings []verdict.Finding) []verdict.Finding {
	return slices.CompactFunc(slices.Clone(findings), func(a, b verdict.Finding) bool { return a.Site == b.Site })
}

// messageOf returns all that is said of a source line.
func messageOf(line verdict.LineFinding) string {
	const few = 5
	var others []string
	for _, other := range line.Reasons()[1:] {
		others = append(others, other.Reason())
	}
	return render.Join("; also: ", line.Message(), render.Few(others, few))
}
