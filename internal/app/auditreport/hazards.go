package auditreport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

const lineInfoHint = "note: to see source lines, compile with -g (glslang, glslc, slangc) or -Zi (DXC)"

// hazards writes the findings of the lint rules as a compiler would, once for each source line and cause.
func (p printer) hazards(r *verdict.Result, all bool) {
	lacksLines := false
	for _, lines := range r.ByCause(r.Hazards()) {
		p.hazard(r, lines[0], all)
		p.spoiled(r, lines[0], lines[1:])
		p.Line()
		lacksLines = lacksLines || lines[0].SourceLine == 0
	}
	if lacksLines {
		p.Line(lineInfoHint)
		p.Line()
	}
}

func (p printer) hazard(r *verdict.Result, line verdict.LineFinding, all bool) {
	here := r.Sources().Here
	f := r.Located(here, line.Finding)
	p.Line(placeIn(f.File, f.Place), ": ", string(f.Severity), ": ", f.Reason(), " [", f.Rule, "]")
	p.source(f.Place)
	for _, other := range line.Reasons()[1:] {
		p.Line("  also: ", other.Reason())
	}
	for _, other := range line.Origins() {
		origin := r.Located(here, other).Origin
		p.Line(placeIn(other.File, origin.Place), ": note: ", origin.Text)
		p.source(origin.Place)
	}
	if f.Witness != "" {
		p.Line("  witness: ", f.Witness)
	}
	if f.Advice != "" {
		p.Line("  fix: ", f.Advice)
	}
	if f.SourceLine != 0 {
		p.files(line, r.Reach(line.All), all)
	}
	if text := inPipelines(line); text != "" {
		p.Line("  ", text)
	}
}

func inPipelines(line verdict.LineFinding) string {
	const few = 5
	names := line.Pipelines()
	if len(names) == 0 {
		return ""
	}
	return "with the specialization of " + english.PluralWord(len(names), "pipeline", "") + " " + render.Few(names, few)
}

// spoiled lists the other lines with the first one's cause. Of each it says only what differs.
func (p printer) spoiled(r *verdict.Result, first verdict.LineFinding, others []verdict.LineFinding) {
	if len(others) == 0 {
		return
	}
	p.Line("  the same cause spoils ", render.Count(len(others), "more place"), ":")
	said := detailsOf(r, first)
	for _, line := range others {
		f := r.Located(r.Sources().Here, line.Finding)
		p.Line("    ", render.Join(": ", placeIn(f.File, f.Place), quoted(f.Place)))
		for _, detail := range detailsOf(r, line) {
			if !slices.Contains(said, detail) {
				p.Line("      ", detail)
			}
		}
	}
}

func detailsOf(r *verdict.Result, line verdict.LineFinding) (details []string) {
	for _, f := range line.Reasons() {
		details = append(details, f.Reason())
	}
	if line.Witness != "" {
		details = append(details, "witness: "+line.Witness)
	}
	details = append(details, "fix: "+line.Advice, r.Reach(line.All).Naming(line.File.String()), inPipelines(line))
	return slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
}

func (p printer) files(line verdict.LineFinding, reach verdict.Reach, all bool) {
	entries := map[provenance.File][]string{}
	for _, f := range line.All {
		if f.Entry != "" && !slices.Contains(entries[*f.File], f.Entry) {
			entries[*f.File] = append(entries[*f.File], f.Entry)
		}
	}
	name := func(file *provenance.File) string { return file.String() + entrySuffix(entries[*file]) }
	if !all || len(reach.Files) == 1 {
		p.Line("  ", reach.Naming(name(line.File)))
		return
	}
	p.Line("  ", reach.String(), ":")
	for _, file := range reach.Files {
		p.Line("    ", name(file))
	}
}

func entrySuffix(entries []string) string {
	if len(entries) == 0 || slices.Equal(entries, []string{"main"}) {
		return ""
	}
	return ", " + english.PluralWord(len(entries), "entry point", "") + " " + strings.Join(entries, ", ")
}

// placeIn gives the source line of a place or, failing that, its module, function and instruction.
func placeIn(file *provenance.File, place finding.Place) string {
	if source := SourceOf(place); source != "" {
		return source
	}
	var within []string
	if place.Function != "" {
		within = append(within, "function "+place.Function)
	}
	if place.Position.Known {
		within = append(within, fmt.Sprint("instruction ", place.Position.V))
	}
	return strings.TrimSuffix(file.String()+": "+strings.Join(within, ", "), ": ")
}

func (p printer) source(place finding.Place) {
	if text := quoted(place); text != "" {
		p.Line(fmt.Sprintf("%6d | ", place.SourceLine), text)
	}
}

func quoted(place finding.Place) string {
	const longest = 200 // generated shaders can be one line
	return render.Shorten(strings.TrimSpace(strings.ReplaceAll(place.SourceText, "\t", " ")), longest)
}
