package flow

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// IsBallot reports whether the instruction gives a bit for each invocation of the subgroup.
func IsBallot(in *spv.Instruction) bool {
	return in.Opcode == spv.OpGroupNonUniformBallot || in.Opcode == spv.OpSubgroupBallotKHR
}

// Slicer takes forward slices of one entry point's code. Once it has failed, it finds nothing.
type Slicer struct {
	Err   error
	graph *Graph
	tree  []*Function
}

// Slicer returns a slicer for the entry point.
func (g *Graph) Slicer(e *reflect.EntryPoint) *Slicer {
	return &Slicer{graph: g, tree: g.CallTree(e)}
}

// Seeds is some scalars to follow.
type Seeds []nodeID

// Results returns the scalars of these results.
func (g *Graph) Results(ids ...spv.ID) (seeds Seeds) {
	for _, id := range ids {
		seeds = append(seeds, g.leavesOf(id)...)
	}
	return seeds
}

// BuiltIns returns the scalars of the inputs that are one of these built-ins, in order.
func (g *Graph) BuiltIns(builtIns ...spv.BuiltIn) (seeds Seeds) {
	for i := range g.sources {
		if builtIn := g.sources[i].builtIn(); builtIn.Known && slices.Contains(builtIns, builtIn.V) {
			seeds = append(seeds, g.sources[i].node)
		}
	}
	return seeds
}

func (g *Graph) leavesOf(id spv.ID) []nodeID {
	if def := g.Def(id); def != nil {
		return g.list(g.values[def.Position()])
	}
	return nil
}

// Derived is the values and addresses that are computed from some others.
type Derived struct{ spread *spread }

// Has reports whether any scalar of the result is among them.
func (d Derived) Has(id spv.ID) bool {
	return d.spread != nil && slices.ContainsFunc(d.spread.leavesOf(id), d.spread.has)
}

// From returns what is computed from the seeds, through variables and calls, but not through
// other memory or through branches.
func (sl *Slicer) From(seeds Seeds) Derived { return Derived{sl.spreadFrom(seeds, derivation)} }

// Matters reports whether the seeds have a say in anything that the entry point writes or does.
func (sl *Slicer) Matters(seeds Seeds) bool {
	s := sl.spreadFrom(seeds, influence)
	return s != nil && slices.ContainsFunc(s.reached, s.isOutcome)
}

func (s *spread) isOutcome(n nodeID) bool {
	switch at := &s.nodes[n]; at.kind {
	case dataNode, aimNode:
		return true
	case formalOut:
		return slices.ContainsFunc(s.bodies[at.link].outputs, func(o outputPorts) bool { return o.has(n) })
	}
	return false
}

func (p ports) has(n nodeID) bool { return p.first <= n && n < p.at(p.count) }

func (sl *Slicer) spreadFrom(seeds Seeds, channel channels) (s *spread) {
	if sl.Err != nil || len(seeds) == 0 || sl.tree == nil {
		return nil
	}
	s, sl.Err = Bounded(func() (*spread, error) {
		s := sl.graph.newSpread(channel, sl.tree)
		for _, n := range seeds {
			s.seed(n)
		}
		s.run()
		return s, nil
	})
	return s
}
