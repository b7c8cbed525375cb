package history

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
)

// Page says how to write a history as text.
type Page struct {
	Width int  // of the terminal; 0 where there is none, which leaves out the sparklines
	All   bool // cut no list short
}

const indent = "  "

// Write writes each change, oldest first.
func (s *Shader) Write(w io.Writer, page Page) error {
	out := bufio.NewWriter(w)
	p := render.Printer{Writer: out}
	p.Line(s.Path, ": ", render.Count(len(s.Changes), "change"), " in ", render.Count(len(s.Builds), "build"))
	var charts []chart
	for _, m := range metric.All {
		charts = append(charts, chart{m.Name, s.Series(m.Name)})
	}
	drawCharts(p, charts, page.Width)
	for _, c := range s.Changes {
		p.Line()
		p.Line(c.heading())
		p.Line(indent, render.Join(": ", string(c.Kind), c.Error))
		for _, line := range c.lines() {
			p.Line(indent, line)
		}
	}
	return out.Flush()
}

// Series returns a metric's figure in each of the builds. It is unknown where the file is not there.
func (s *Shader) Series(name string) []maybe.Int {
	series := make([]maybe.Int, len(s.Builds))
	for _, c := range s.Changes {
		fillFrom(series, s.Builds, c.Build, c.Costs[name])
	}
	return series
}

func fillFrom(series []maybe.Int, builds []Build, from Build, value maybe.Int) {
	for i, b := range builds {
		if b.Ordinal >= from.Ordinal {
			series[i] = value
		}
	}
}

func (c Change) lines() (lines []string) {
	for _, e := range c.EntryPoints {
		name := ""
		if len(c.EntryPoints) > 1 {
			name = e.Name + " (" + e.Stage + ")"
		}
		for _, line := range e.costLines(c.before.EntryPoints) {
			lines = append(lines, render.Join(": ", name, line))
		}
	}
	if len(c.NeedsGained) > 0 {
		lines = append(lines, "needs "+needList(c.NeedsGained))
	}
	if len(c.NeedsLost) > 0 {
		lines = append(lines, "no longer needs "+needList(c.NeedsLost))
	}
	for _, h := range c.NewHazards {
		lines = append(lines, "new "+h.text())
	}
	for _, h := range c.FixedHazards {
		lines = append(lines, "fixed "+h.text())
	}
	if lines == nil && c.Kind == Changed {
		return []string{"its costs, needs and hazards are the same; spvdb diff shows the rest"}
	}
	return lines
}

// costLines gives each figure that has moved or, for a new entry point, one line of those that are not zero.
func (e EntryPoint) costLines(earlier []EntryPoint) (lines []string) {
	i := slices.IndexFunc(earlier, func(old EntryPoint) bool { return old.Name == e.Name && old.Stage == e.Stage })
	var first []string
	for _, m := range metric.All {
		now, has := e.Costs[m.Name]
		if !has {
			continue
		}
		basis := ""
		if m.IsMeasured() {
			basis = " on " + e.MeasuredOn
		}
		switch {
		case i < 0 || m.IsMeasured() && earlier[i].MeasuredOn != e.MeasuredOn:
			if now != maybe.Number(0) {
				first = append(first, m.Name+" "+now.String()+basis)
			}
		case earlier[i].Costs[m.Name] != now:
			lines = append(lines, m.Name+" "+step(earlier[i].Costs[m.Name], now)+basis)
		}
	}
	if first != nil {
		lines = append(lines, strings.Join(first, ", "))
	}
	return lines
}

func step(from, to maybe.Int) string {
	text := from.String() + " -> " + to.String()
	if from.Known && to.Known && from.V > 0 {
		text += fmt.Sprintf(" (%+.1f%%)", 100*float64(to.V-from.V)/float64(from.V))
	}
	return text
}

func needList(list []Need) string {
	texts := make([]string, len(list))
	for i, n := range list {
		texts[i] = n.Kind + " " + n.Name
		if n.Value.Known {
			texts[i] += " " + n.Value.String()
		}
	}
	return strings.Join(texts, ", ")
}

func (h Hazard) text() string {
	text := string(h.Severity) + " " + h.Rule
	if h.SourceLine > 0 {
		text += fmt.Sprintf(" at %s:%d", h.SourceFile, h.SourceLine)
	}
	return text + ": " + h.Message
}

// Write writes each build in which files gained or lost it, oldest first.
func (s *Spread) Write(w io.Writer, page Page) error {
	out := bufio.NewWriter(w)
	p := render.Printer{Writer: out}
	if len(s.Changes) == 0 {
		p.Line(s.Kind, " ", s.Name, ": in none of ", render.Count(len(s.Builds), "build"))
		return out.Flush()
	}
	last := s.Changes[len(s.Changes)-1]
	p.Line(s.Kind, " ", s.Name, ": first in ", s.Changes[0].name(), ", and now in ", render.Count(last.Files, "file"))
	counts := slices.Repeat([]maybe.Int{maybe.Number(0)}, len(s.Builds))
	for _, c := range s.Changes {
		fillFrom(counts, s.Builds, c.Build, maybe.Number(c.Files))
	}
	drawCharts(p, []chart{{"files", counts}}, page.Width)
	for _, c := range s.Changes {
		p.Line()
		p.Line(c.heading())
		page.list(p, "+ ", c.Gained)
		page.list(p, "- ", c.Lost)
	}
	return out.Flush()
}

func (page Page) list(p render.Printer, sign string, places []Place) {
	const listed = 10
	shown := places
	if !page.All {
		shown = places[:min(len(places), listed)]
	}
	for _, f := range shown {
		p.Line(indent, sign, cmp.Or(render.Join("/", f.Root, f.Path), "(the build as a whole)"))
	}
	p.More(indent, len(places)-len(shown), "file")
}
