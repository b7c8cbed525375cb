package history

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
)

// chart is a figure in each build.
type chart struct {
	name   string
	series []maybe.Int
}

// drawCharts draws those whose figure has moved, if there is a terminal.
func drawCharts(p render.Printer, charts []chart, width int) {
	const rangeWidth, narrowest = 24, 10
	nameWidth := 0
	for _, c := range charts {
		nameWidth = max(nameWidth, len(c.name))
	}
	for _, c := range charts {
		var known []int64
		for _, value := range c.series {
			if value.Known {
				known = append(known, value.V)
			}
		}
		if width == 0 || len(slices.Compact(slices.Clone(known))) < 2 {
			continue
		}
		low, high := slices.Min(known), slices.Max(known)
		bars := sparkline(c.series, low, high, max(width-nameWidth-rangeWidth, narrowest))
		p.Line(indent, fmt.Sprintf("%-*s %s  %d to %d", nameWidth, c.name, bars, low, high))
	}
}

// sparkline has a bar for each build. Where they do not fit, a bar is the highest of several, so no peak is lost.
func sparkline(series []maybe.Int, low, high int64, most int) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	var line []rune
	for group := range slices.Chunk(series, (len(series)+most-1)/most) {
		bar := ' '
		for _, value := range group {
			if value.Known {
				bar = max(bar, bars[int(float64(value.V-low)/float64(high-low)*float64(len(bars)-1))])
			}
		}
		line = append(line, bar)
	}
	return string(line)
}
