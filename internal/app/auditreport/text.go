package auditreport

import (
	"bufio"
	"database/sql/driver"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/verdict"
)

// printer writes the parts of a result as text.
type printer struct{ render.Printer }

func newPrinter(w io.Writer) printer { return printer{render.Printer{Writer: w}} }

func writeText(w io.Writer, r *verdict.Result, o Options) error {
	buffer := bufio.NewWriter(w)
	out := newPrinter(buffer)
	if err := out.layout(o.Linked); err != nil {
		return err
	}
	if o.Linked != nil && len(r.Targets) == 0 {
		out.features(o.Linked)
	}
	if err := out.targets(r, o.All); err != nil {
		return err
	}
	if o.ByFile {
		out.plan(located(r, r.Sources().Here))
	} else {
		out.groups(r, o.All)
		out.hazards(r, o.All)
	}
	out.fixed(r, o.All)
	out.Line(Verdict(r))
	return buffer.Flush()
}

func (p printer) targets(r *verdict.Result, all bool) error {
	if len(r.Targets) < 2 {
		return nil
	}
	rows, others := targetTable(r, all)
	var cells [][]driver.Value
	for _, row := range rows {
		cells = append(cells, []driver.Value{row.name, int64(row.failing)})
	}
	if len(cells) > 0 {
		if err := render.All(render.New("table", p, 0), []string{"target", "failing shaders"}, cells); err != nil {
			return err
		}
	}
	if others != "" {
		p.Line(others)
	}
	p.Line()
	return nil
}

func (p printer) groups(r *verdict.Result, all bool) {
	const fewFindings, fewerFindings, mostGroups = 5, 2, 15
	groups, most := r.Groups, fewFindings
	acrossTargets := len(r.Targets) > fewTargets && !all
	if acrossTargets {
		groups, most = r.GroupsAcrossTargets, fewerFindings
	}
	ofTargets := 0
	for _, g := range groups() {
		switch {
		case r.IsHazard(g.Rule):
			continue
		case all || len(g.Targets) == 0: // what is denied, or could not be read, is a list to work through
			p.group(r, g, len(g.Findings), all)
			continue
		case !acrossTargets || ofTargets < mostGroups:
			p.group(r, g, most, all)
		}
		ofTargets++
	}
	if acrossTargets && ofTargets > mostGroups {
		p.More("", ofTargets-mostGroups, "problem")
		p.Line()
	}
}

func (p printer) group(r *verdict.Result, g *verdict.Group, most int, eachFile bool) {
	p.Line(string(g.Severity), ": ", Title(g), ": ", render.Count(g.Files, "file"))
	lack := g.Lack()
	findings := g.Findings
	if len(g.Targets) > 1 {
		lack = g.Findings[0].Lack
		if lack != "" {
			lack = "for one, " + lack
		}
		findings = oncePerSite(findings)
	}
	if lack != "" {
		p.Line("  ", lack)
	}
	if eachFile {
		for _, f := range findings {
			p.Line("    ", describe(r.Located(r.Sources().Here, f), lack == ""))
		}
		p.Line()
		return
	}
	lines := r.BySourceLine(findings)
	if cause := definesBehind(r, g, lines); cause != "" {
		p.Line("  ", cause)
	}
	shown := lines[:min(len(lines), most)]
	for _, line := range shown {
		p.Line("    ", describeLine(r, r.Sources().Here, line, lack == ""))
	}
	p.More("    ", len(lines)-len(shown), "")
	p.Line()
}

// definesBehind says which defines bring a problem on, unless its one source line does.
func definesBehind(r *verdict.Result, g *verdict.Group, lines []verdict.LineFinding) string {
	if len(lines) == 1 && lines[0].SourceLine != 0 {
		return ""
	}
	if reach := r.Reach(g.Findings); reach.With != nil {
		return reach.String()
	}
	return ""
}

// describeLine gives paths from dir.
func describeLine(r *verdict.Result, dir string, line verdict.LineFinding, withLack bool) string {
	text := describe(r.Located(dir, line.Finding), withLack)
	if line.SourceLine == 0 {
		return text
	}
	return render.Join("; ", text, r.Reach(line.All).String())
}

// located returns a copy of a result whose source files are paths from dir.
func located(r *verdict.Result, dir string) *verdict.Result {
	duplicate := *r
	duplicate.Findings = make([]verdict.Finding, len(r.Findings))
	for i, f := range r.Findings {
		duplicate.Findings[i] = r.Located(dir, f)
	}
	return &duplicate
}

func describe(f verdict.Finding, withLack bool) string {
	detail := f.Reason()
	if detail == "" && f.Own {
		detail = f.Subject
	}
	if f.Pipeline != "" && !f.Actual.Known && !strings.Contains(detail, f.Subject) {
		detail = f.Subject + ": " + detail
	}
	if withLack {
		detail = strings.Trim(detail+"; "+f.Lack, "; ")
	}
	if f.Pipeline != "" && f.VUID != "" {
		detail += " [" + f.VUID + "]"
	}
	return render.Join(": ", whereIs(f), strings.Trim(detail, ": "))
}

func (p printer) fixed(r *verdict.Result, all bool) {
	const few = 20
	if len(r.Fixed) == 0 {
		return
	}
	shown := r.Fixed
	if !all {
		shown = shown[:min(len(shown), few)]
	}
	p.Line("fixed, and still in the baseline (--write-baseline takes them out):")
	for _, line := range shown {
		p.Line("    ", line.String())
	}
	p.More("    ", len(r.Fixed)-len(shown), "")
	p.Line()
}
