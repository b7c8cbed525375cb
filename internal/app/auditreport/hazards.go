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

// hazards writes the findings of the lint rules as a compiler would, once for each source line.
func (p printer) hazards(r *verdict.Result, all bool) {
	lacksLines := false
	for _, line := range r.Hazards() {
		p.hazard(r, line, all)
		lacksLines = lacksLines || line.SourceLine == 0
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
	p.Line()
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
	const longest = 200 // generated shaders can be one line
	text := strings.TrimSpace(strings.ReplaceAll(place.SourceText, "\t", " "))
	if text != "" {
		p.Line(fmt.Sprintf("%6d | ", place.SourceLine), render.Shorten(text, longest))
	}
}
