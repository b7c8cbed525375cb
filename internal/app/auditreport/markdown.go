package auditreport

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/comment"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/verdict"
)

func writeMarkdown(w io.Writer, r *verdict.Result, o Options) error {
	var page comment.Page
	outcome := "failed"
	if r.Passed() {
		outcome = "passed"
	}
	page.Heading(o.Command + " " + outcome)
	page.Paragraph(Verdict(r))
	if len(r.Targets) > 1 {
		markdownTargets(&page, r)
	}
	if o.ByFile {
		markdownPlan(&page, located(r, r.Sources().Top))
	} else {
		markdownGroups(&page, r)
		markdownHazards(&page, r)
	}
	markdownLayout(&page, o.Linked)
	fixed := page.Table("fixed line", "Fixed, and still in the baseline")
	for _, line := range r.Fixed {
		fixed.Row(comment.Code(line.String()))
	}
	return page.Write(w)
}

func markdownTargets(page *comment.Page, r *verdict.Result) {
	rows, others := targetTable(r, false)
	table := page.Table("target", "Target", "Failing shaders")
	for _, row := range rows {
		table.Row(comment.Code(row.name), strconv.Itoa(row.failing))
	}
	if others != "" {
		page.Paragraph(others)
	}
}

func markdownGroups(page *comment.Page, r *verdict.Result) {
	const fewFindings = 3
	table := page.Table("problem", "Severity", "Problem", "Files", "Where")
	for _, g := range r.GroupsAcrossTargets() {
		if r.IsHazard(g.Rule) {
			continue
		}
		findings := r.BySourceLine(oncePerSite(g.Findings))
		var examples []string
		for _, f := range findings[:min(len(findings), fewFindings)] {
			examples = append(examples, comment.Code(describeLine(r, r.Sources().Top, f, true)))
		}
		if more := len(findings) - len(examples); more > 0 {
			examples = append(examples, fmt.Sprintf("and %d more", more))
		}
		if cause := definesBehind(r, g, findings); cause != "" {
			examples = append(examples, comment.Code(cause))
		}
		table.Row(string(g.Severity), comment.Code(Title(g)), strconv.Itoa(g.Files), comment.Lines(examples...))
	}
}

func markdownHazards(page *comment.Page, r *verdict.Result) {
	table := page.Table("hazard", "Severity", "Rule", "Where", "Hazard")
	lines := r.Hazards()
	slices.SortStableFunc(lines, func(a, b verdict.LineFinding) int { return cmp.Compare(a.Severity, b.Severity) })
	for _, group := range r.ByCause(lines) {
		line := group[0]
		f := r.Located(r.Sources().Top, line.Finding)
		where := comment.Code(whereIs(f))
		if reach := r.Reach(line.All); f.SourceLine != 0 && reach.String() != "" {
			where = comment.Lines(comment.Code(Within(f)), comment.Code(reach.Naming(f.String())))
		}
		hazard := comment.Lines(comment.Code(f.SourceText), comment.Code(messageOf(line)), comment.Text(f.Advice), alsoSpoiled(r, group[1:]))
		table.Row(string(f.Severity), f.Rule, where, hazard)
	}
}

func alsoSpoiled(r *verdict.Result, others []verdict.LineFinding) string {
	const few = 20
	var places []string
	for _, line := range others {
		places = append(places, comment.Code(whereIs(r.Located(r.Sources().Top, line.Finding))))
	}
	if len(places) == 0 {
		return ""
	}
	return "The same cause spoils " + render.Few(places, few)
}

func markdownPlan(page *comment.Page, r *verdict.Result) {
	fixOf := r.Fixer()
	table := page.Table("change", "File", "Work", "Removes", "How")
	for _, work := range r.Plan() {
		for _, change := range work.Changes {
			file := comment.Code(FileName(work.File))
			table.Row(file, change.Action.String(), comment.Code(changeTitle(change)), comment.Code(howTo(change, fixOf)))
		}
	}
}
