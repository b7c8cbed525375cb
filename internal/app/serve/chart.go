package serve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
)

// chart is one figure over builds. Its axis starts at zero, so that a slope shows a proportion.
type chart struct {
	Title, Doc  string
	Points      []point
	Line        string // as an SVG path, with a gap at each unknown figure
	First, Last point  // of those that are known
	Most        maybe.Int
	Moves       bool
}

type point struct {
	Build  string
	Value  maybe.Int
	Caveat string // such as what the figure leaves out
	Link   string // may be empty
	X, Y   string
}

// The plot within the viewBox in frame.html.
const plotLeft, plotWidth, plotBottom, plotHeight = 10.0, 340.0, 96.0, 80.0

func newChart(title, doc string, points []point) chart {
	c := chart{Title: title, Doc: doc, Points: points}
	known := slices.DeleteFunc(slices.Clone(points), func(p point) bool { return !p.Value.Known })
	if len(known) == 0 {
		return c
	}
	c.First, c.Last, c.Most = known[0], known[len(known)-1], known[0].Value
	for _, p := range known {
		c.Most.V, c.Moves = max(c.Most.V, p.Value.V), c.Moves || p.Value != c.First.Value
	}
	var line strings.Builder
	for i := range points {
		p := &points[i]
		if !p.Value.Known {
			continue
		}
		p.X = fmt.Sprintf("%.1f", plotLeft+plotWidth*float64(i)/float64(max(len(points)-1, 1)))
		p.Y = fmt.Sprintf("%.1f", plotBottom-plotHeight*float64(p.Value.V)/float64(max(c.Most.V, 1)))
		command := "M"
		if i > 0 && points[i-1].Value.Known {
			command = "L"
		}
		line.WriteString(command + p.X + " " + p.Y)
	}
	c.Line = line.String()
	return c
}

// Change is from the first figure to the last, unless they are of different things.
func (c chart) Change() difference {
	if c.First.Caveat != c.Last.Caveat {
		return difference{}
	}
	return changeOf(c.First.Value, c.Last.Value)
}

// Ends returns the first and the last build.
func (c chart) Ends() []string { return []string{c.Points[0].Build, c.Points[len(c.Points)-1].Build} }

// difference is how a cost changed. Less is better.
type difference struct{ Text, Class string }

func changeOf(before, after maybe.Int) difference {
	if !before.Known || !after.Known || before == after {
		return difference{}
	}
	d := difference{fmt.Sprintf("%+d", after.V-before.V), "ok"}
	if before.V != 0 {
		d.Text = fmt.Sprintf("%+.2f%%", 100*float64(after.V-before.V)/float64(before.V))
	}
	if after.V > before.V {
		d.Class = "error"
	}
	return d
}
