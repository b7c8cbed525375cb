// Package graph draws a module's control flow or calls, as SVG, DOT or Mermaid.
package graph

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/source"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Graph is a directed graph. An edge to the same or an earlier node closes a cycle, and no other does.
type Graph struct {
	Title string
	Nodes []Node
	Edges []Edge
}

// Node is a block or a function. Its text is one line each, and is not yet escaped for any format.
type Node struct {
	Lines    []string // the first is its name
	Role     Role
	Position int // of its first instruction
}

// Role is what sets a node apart. It is its class in SVG.
type Role string

// The roles.
const (
	Plain Role = "plain"
	Entry Role = "entry"
	Loop  Role = "loop"
	Exit  Role = "exit"
	Dead  Role = "dead" // it never runs
)

// Edge joins two indexes of [Graph.Nodes].
type Edge struct {
	From, To int
	Label    string
}

func (e Edge) closesCycle() bool { return e.To <= e.From }

const (
	longestLine      = 52
	linesOfEachBlock = 4
)

func (g *Graph) add(role Role, position int, lines ...string) {
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	for i, line := range lines {
		lines[i] = render.Shorten(safetext.Line(strings.Join(strings.Fields(line), " ")), longestLine)
	}
	g.Nodes = append(g.Nodes, Node{Lines: lines, Role: role, Position: position})
}

// ControlFlow returns the blocks of these functions, side by side.
func ControlFlow(u *analysis.Unit, functions ...*reflect.Function) (*Graph, error) {
	memory, err := u.Memory()
	if err != nil {
		return nil, err
	}
	places, err := u.Source()
	if err != nil {
		return nil, err
	}
	return flow.Bounded(func() (*Graph, error) {
		b := flowBuilder{Graph: &Graph{Title: "Control flow"}, memory: memory, places: places}
		for _, f := range functions {
			b.addFunction(memory.Functions[f.Index])
		}
		return b.Graph, nil
	})
}

type flowBuilder struct {
	*Graph
	memory *flow.Memory
	places *source.Map
}

func (b flowBuilder) addFunction(f *flow.Function) {
	unreachable := slices.DeleteFunc(slices.Clone(f.Blocks), func(block *flow.Block) bool { return block.Reachable })
	nodeOf := make([]int, len(f.Blocks))
	for i, block := range slices.Concat(f.Order, unreachable) {
		nodeOf[block.Index] = len(b.Nodes)
		role, heading := b.describe(block)
		if i == 0 {
			role, heading = Entry, b.memory.FunctionLabel(f.Function)+": "+heading
		}
		b.add(role, block.Position(), slices.Concat([]string{heading}, b.sourceLines(block), []string{b.work(block)})...)
	}
	for _, block := range f.Blocks {
		for _, successor := range block.Successors {
			b.Edges = append(b.Edges, Edge{nodeOf[block.Index], nodeOf[successor.Index], branchLabel(block, successor)})
		}
	}
}

func (b flowBuilder) describe(block *flow.Block) (Role, string) {
	name := block.ID.String()
	switch {
	case !block.Live:
		return Dead, name + " never runs"
	case block.IsHeader():
		if trips := b.memory.TripCount(block.Loop); trips.Known {
			return Loop, name + " loop, " + render.Count(int(trips.V), "trip")
		}
		return Loop, name + " loop"
	case len(block.Successors) == 0:
		return Exit, name + " " + strings.TrimPrefix(block.Terminator().Opcode.String(), "Op")
	}
	return Plain, name
}

func (b flowBuilder) sourceLines(block *flow.Block) (lines []string) {
	var seen []source.Place
	for i := range block.Code {
		place := b.places.At(block.Code[i].Position()).WholeLine()
		if !place.Known() || slices.Contains(seen, place) {
			continue
		}
		if seen = append(seen, place); len(seen) > linesOfEachBlock {
			return append(lines, "…")
		}
		if text := b.places.Text(place); text.Known {
			lines = append(lines, strconv.Itoa(place.Line)+": "+text.V)
		} else {
			lines = append(lines, "line "+strconv.Itoa(place.Line))
		}
	}
	return lines
}

func (b flowBuilder) work(block *flow.Block) string {
	counts := map[flow.Work]int{}
	total := 0
	for i := range block.Code {
		if in := &block.Code[i]; !b.memory.IsDebug(in) {
			counts[flow.WorkOf(in)]++
			total++
		}
	}
	parts := []string{render.Count(total, "instruction")}
	for _, kind := range []flow.Work{flow.Samples, flow.Atomics, flow.Barriers} {
		if counts[kind] > 0 {
			parts = append(parts, render.Count(counts[kind], strings.TrimSuffix(kind.String(), "s")))
		}
	}
	return strings.Join(parts, ", ")
}

func branchLabel(from, to *flow.Block) string {
	var labels []string
	note := func(target spv.ID, label string) {
		if target == to.ID {
			labels = append(labels, label)
		}
	}
	switch branch := from.Terminator().Typed().(type) {
	case spv.InstBranchConditional:
		note(branch.TrueLabel, "true")
		note(branch.FalseLabel, "false")
	case spv.InstSwitch:
		for _, c := range branch.Target {
			note(c.Label, c.Value.String())
		}
		note(branch.Default, "default")
	}
	return render.Few(labels, 3)
}

// Calls returns every function, with an edge to each that it calls.
func Calls(u *analysis.Unit) (*Graph, error) {
	p, err := u.Flow()
	if err != nil {
		return nil, err
	}
	g, costs := &Graph{Title: "Calls"}, p.Costs()
	nodeOf := make([]int, len(p.Functions))
	for _, f := range slices.Backward(p.CalleesFirst) {
		nodeOf[f.Index] = len(g.Nodes)
		role, stage, cost := Plain, "", ""
		for _, e := range p.EntryPoints {
			if e.Function == f.ID {
				role, stage = Entry, e.Stage.String()+" entry point"
			}
		}
		if count := costs[f.Index].Counts[flow.Instructions]; count.Known {
			cost = render.Count(int(count.V), "instruction") + " with callees"
		}
		g.add(role, f.Body[0].Position(), p.FunctionLabel(f.Function), stage, cost)
	}
	for _, f := range p.Functions {
		for _, callee := range f.CallCounts() {
			edge := Edge{From: nodeOf[f.Index], To: nodeOf[callee.Index]}
			if callee.Count > 1 {
				edge.Label = fmt.Sprintf("×%d", callee.Count)
			}
			g.Edges = append(g.Edges, edge)
		}
	}
	return g, nil
}
