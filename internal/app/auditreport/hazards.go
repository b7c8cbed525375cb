package auditreport

import (
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

const lineInfoHint = "note: to see source lines, compile with -g (glslang, glslc, slangc) or -Zi (DXC)"

// hazards writes the findings of the lint rules as a compiler would.
func (p printer) hazards(r *verdict.Result) {
	lacksLines := false
	for _, f := range r.Findings {
		if isHazard(r, f.Rule) {
			p.hazard(f)
			lacksLines = lacksLines || f.SourceLine == 0
		}
	}
	if lacksLines {
		p.Line(lineInfoHint)
		p.Line()
	}
}

func (p printer) hazard(f verdict.Finding) {
	p.Line(placeIn(f.File, f.Place), ": ", string(f.Severity), ": ", f.Reason(), " [", f.Rule, "]")
	p.source(f.Place)
	if f.Origin != nil {
		p.Line(placeIn(f.File, f.Origin.Place), ": note: ", f.Origin.Text)
		p.source(f.Origin.Place)
	}
	if f.Witness != "" {
		p.Line("  witness: ", f.Witness)
	}
	if f.Advice != "" {
		p.Line("  fix: ", f.Advice)
	}
	if f.SourceLine != 0 {
		p.Line("  in ", f.String(), entrySuffix(f.Entry))
	}
	p.Line()
}

func entrySuffix(entry string) string {
	if entry == "" || entry == "main" {
		return ""
	}
	return ", entry point " + entry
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
