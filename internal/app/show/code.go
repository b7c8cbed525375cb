package show

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/source"
)

// codeRelations are what JSON says of the code. The text says the same in its own words.
var codeRelations = []string{"entry_point_costs", "functions", "calls", "loops", "hazards"}

// code writes what the analyses find. One that fails says so in its section, as the rest still holds.
func (p *page) code(u *analysis.Unit) {
	for _, section := range []struct {
		title string
		lines func(*analysis.Unit) ([][]string, error)
	}{{"Precision", precisionLines}, {"Costs", costLines}, {"Calls", callLines}, {"Loops", loopLines}, {"Hazards", hazardLines}} {
		lines, err := analysis.Guard("the analysis", func() ([][]string, error) { return section.lines(u) })
		if err != nil {
			lines = append(lines, []string{"not known: " + err.Error()})
		}
		if len(lines) > 0 {
			p.line("")
			p.line(section.title)
		}
		for _, cells := range lines {
			cells[0] = "  " + cells[0]
			p.line(cells...)
		}
	}
}

// costLines has a column for each entry point, and leaves out the metrics that are 0 for all or repeat another.
func costLines(u *analysis.Unit) (lines [][]string, err error) {
	module := metric.Set(metric.Costs).OfUnit(u)
	reflected, err := u.Reflection()
	isAllHighp := err == nil && reflected.IsAllHighp()
	if len(module.Entries) > 1 {
		lines = [][]string{{""}}
		for _, e := range module.Entries {
			lines[0] = append(lines[0], e.Name+" ("+e.Stage+")")
		}
	}
	for i, m := range metric.Costs {
		if len(module.Entries) == 0 || module.Worst(i) == maybe.Number(0) || m.Name == flow.Arithmetic32.String() && isAllHighp {
			continue
		}
		cells := []string{m.Name}
		for _, e := range module.Entries {
			cells = append(cells, e.Values[i].String())
		}
		lines = append(lines, cells)
	}
	return lines, module.Failure
}

// callLines gives a function's callees once, so that the tree is no longer than the module.
func callLines(u *analysis.Unit) (lines [][]string, err error) {
	program, err := u.Flow()
	if err != nil {
		return nil, err
	}
	type visit struct {
		flow.CallCount
		depth int
	}
	var pending []visit
	for _, e := range slices.Backward(program.EntryPoints) {
		if f := program.Function(e.Function); f != nil && len(f.Calls) > 0 {
			pending = append(pending, visit{CallCount: flow.CallCount{Function: f}})
		}
	}
	const deepestIndent = 32
	costs, seen := program.Costs(), map[*flow.Function]bool{}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		lines = append(lines, []string{
			strings.Repeat("  ", min(v.depth, deepestIndent)) + program.FunctionLabel(v.Function.Function),
			notes(costs[v.Index].Counts[flow.Instructions].String()+" instructions"+when(len(v.Calls) > 0, " with its callees"),
				when(v.Count > 1, fmt.Sprintf("%d calls", v.Count)), when(seen[v.Function] && len(v.Calls) > 0, "as above")),
		})
		if seen[v.Function] {
			continue
		}
		seen[v.Function] = true
		for _, callee := range slices.Backward(v.CallCounts()) {
			pending = append(pending, visit{callee, v.depth + 1})
		}
	}
	return lines, nil
}

func loopLines(u *analysis.Unit) (lines [][]string, err error) {
	program, err := u.Flow()
	if err != nil || !program.HasLoops() {
		return nil, err
	}
	memory, err := u.Memory()
	if err != nil {
		return nil, err
	}
	places, err := u.Source()
	if err != nil {
		return nil, err
	}
	return flow.Bounded(func() ([][]string, error) {
		for _, f := range program.Functions {
			for _, l := range slices.SortedFunc(slices.Values(f.Loops), func(a, b *flow.Loop) int { return a.Header.Index - b.Header.Index }) {
				trips := "trips not known"
				if count := memory.TripCount(l); count.Known {
					trips = render.Count(int(count.V), "trip")
				}
				line := places.At(l.Header.Terminator().Position())
				lines = append(lines, []string{program.FunctionLabel(f.Function), where(l.Header.Position(), line), "depth " + strconv.Itoa(l.Depth), trips})
			}
		}
		return lines, nil
	})
}

func hazardLines(u *analysis.Unit) (lines [][]string, err error) {
	hazards, err := u.Hazards()
	seen := map[[4]string]bool{}
	for _, h := range hazards {
		line := source.Place{File: h.SourceFile, Line: h.SourceLine}
		cells := [4]string{string(h.Severity), h.Rule.Name, where(int(h.Position.V), line), h.Message}
		if !seen[cells] { // another entry point may have it too
			seen[cells], lines = true, append(lines, cells[:])
		}
	}
	return lines, err
}

func where(position int, line source.Place) string {
	return notes(line.String(), "at "+strconv.Itoa(position))
}
