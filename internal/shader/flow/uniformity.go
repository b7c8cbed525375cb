package flow

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Scope is a set of invocations that run together.
type Scope channels

// The scopes. Outside compute, task, mesh and tessellation control shaders, Workgroup is a whole draw.
const (
	Quad      = Scope(inQuad)
	Subgroup  = Scope(inSubgroup)
	Workgroup = Scope(inWorkgroup)
)

// Divergence is where the invocations of one scope of one entry point can disagree. It holds only
// what follows from something known to differ between them.
type Divergence struct {
	Tree   []*Function // the entry point's call tree
	spread *spread
	trails []trail // by node, once a cause is asked for
}

// AnalyseDivergence works out where the invocations of a scope can disagree.
func (g *Graph) AnalyseDivergence(e *reflect.EntryPoint, scope Scope) (*Divergence, error) {
	return Bounded(func() (*Divergence, error) {
		tree := g.CallTree(e)
		s := g.newSpread(channels(scope), tree)
		for i := 0; tree != nil && i < len(g.sources); i++ {
			if g.sources[i].variesIn(e)&channels(scope) != 0 {
				s.seed(g.sources[i].node)
			}
		}
		g.spend(len(g.sources))
		s.run()
		return &Divergence{Tree: tree, spread: s}, nil
	})
}

// Splits reports whether some invocations can get to the instruction while others do not.
func (d *Divergence) Splits(in *spv.Instruction) bool { return d.spread.has(d.reaching(in)) }

func (d *Divergence) reaching(in *spv.Instruction) nodeID {
	b := d.spread.BlockAt(in.Position())
	if b == nil || !b.Live {
		return undefined
	}
	return d.spread.reaching(b, in.Position())
}

// Varies reports whether the invocations that compute a value together can get different results.
func (d *Divergence) Varies(id spv.ID) bool { return d.varyingLeaf(id) != undefined }

// VariesAt is [Divergence.Varies] for the invocations that get to a user of the value together.
// They may have computed it on different turns of a loop.
func (d *Divergence) VariesAt(id spv.ID, user *spv.Instruction) bool {
	s := d.spread
	for _, leaf := range s.leavesOf(id) {
		for exit := range s.exitsBetween(leaf, s.BlockAt(user.Position())) {
			if s.has(exit) {
				return true
			}
		}
	}
	return d.Varies(id)
}

func (d *Divergence) varyingLeaf(id spv.ID) nodeID {
	leaves := d.spread.leavesOf(id)
	if i := slices.IndexFunc(leaves, d.spread.has); i >= 0 {
		return leaves[i]
	}
	return undefined
}

// Cause is why invocations disagree.
type Cause struct {
	// Branch is the nearest conditional branch or switch on the way from the origin; nil if there is none.
	Branch *spv.Instruction
	Origin Origin
}

// Origin is what differs between invocations in the first place.
type Origin struct {
	Instruction *spv.Instruction  // an atomic or subgroup operation, or the declaration of Variable
	Variable    *reflect.Variable // nil for an operation
	Member      *reflect.Field    // of Variable, if it is a block
	BuiltIn     maybe.Value[spv.BuiltIn]
	Flat        bool
}

// WhySplit explains an instruction for which [Divergence.Splits] holds.
func (d *Divergence) WhySplit(in *spv.Instruction) Cause { return d.explain(d.reaching(in)) }

// WhyVaries explains a value for which [Divergence.Varies] holds.
func (d *Divergence) WhyVaries(id spv.ID) Cause { return d.explain(d.varyingLeaf(id)) }

func (d *Divergence) explain(n nodeID) Cause {
	if d.trails == nil {
		d.followTrails()
	}
	s, t := d.spread, d.trails[n]
	origin := &s.sources[t.source]
	cause := Cause{Origin: Origin{
		Instruction: s.instructionOf(origin.node), Variable: origin.variable, Member: origin.member,
		BuiltIn: origin.builtIn(), Flat: origin.variable != nil && origin.has(spv.DecorationFlat),
	}}
	if t.branch != undefined {
		cause.Branch = s.instructionOf(t.branch)
	}
	return cause
}

// trail is the source from which a node was reached, and the last branch on the way.
type trail struct {
	source int32
	branch nodeID
}

func (d *Divergence) followTrails() {
	s := d.spread
	d.trails = make([]trail, len(s.nodes))
	for i := range s.sources {
		d.trails[s.sources[i].node].source = int32(i)
	}
	// A summary steps over the callee, whose branches are known only after the first round.
	for range 2 {
		for _, n := range s.reached {
			from := s.marks[n].from
			if from == undefined {
				continue
			}
			d.trails[n] = d.trails[from]
			switch at := &s.nodes[n]; at.kind {
			case branchNode:
				d.trails[n].branch = n
			case actualOut:
				call := &s.sites[at.link]
				inner := s.bodies[call.call.Callee.Index].out.at(int(n - call.out.first))
				if d.trails[n].branch == undefined {
					d.trails[n].branch = d.trails[inner].branch
				}
			}
		}
	}
}

// Neighbours returns the scope whose invocations matter most to each other in the entry point's stage.
func Neighbours(e *reflect.EntryPoint) Scope {
	switch {
	case e.Is(spv.ExecutionModelFragment):
		return Quad
	case HasWorkgroup(e):
		return Workgroup
	}
	return Subgroup
}

// HasWorkgroup reports whether the entry point's invocations can wait for each other at a barrier.
func HasWorkgroup(e *reflect.EntryPoint) bool {
	return e.IsMesh() || e.Is(spv.ExecutionModelGLCompute, spv.ExecutionModelKernel, spv.ExecutionModelTaskEXT,
		spv.ExecutionModelTaskNV, spv.ExecutionModelTessellationControl)
}

// Uniformity says, for all entry points together, where [Neighbours] can disagree about getting somewhere.
type Uniformity struct {
	graph   *Graph
	split   []bool // by node
	called  []bool // by Function.Index
	unclear []bool // by Function.Index: recursion hides some of the ways there
}

// AnalyseUniformity works out the divergence of every entry point.
func (g *Graph) AnalyseUniformity() (*Uniformity, error) {
	n := len(g.Functions)
	u := &Uniformity{graph: g, split: make([]bool, len(g.nodes)), called: make([]bool, n), unclear: make([]bool, n)}
	for _, e := range g.EntryPoints {
		d, err := g.AnalyseDivergence(e, Neighbours(e))
		if err != nil {
			return nil, err
		}
		for _, reached := range d.spread.reached {
			u.split[reached] = true
		}
		recurses := slices.ContainsFunc(d.Tree, func(f *Function) bool {
			return slices.ContainsFunc(f.Calls, func(c *Call) bool { return c.Recursive })
		})
		for _, f := range d.Tree {
			u.called[f.Index] = true
			u.unclear[f.Index] = u.unclear[f.Index] || recurses
		}
	}
	return u, nil
}

// Splits is [Divergence.Splits] for the instruction at a position in f. It is unknown in a function
// that no entry point calls.
func (u *Uniformity) Splits(f *Function, position int) maybe.Value[bool] {
	if !u.called[f.Index] || len(f.Blocks) == 0 {
		return maybe.Value[bool]{}
	}
	b := u.graph.BlockAt(position)
	if b == nil {
		b = f.Blocks[0] // for the instructions that open and close the function
		position = b.Position()
	}
	split := b.Live && u.split[u.graph.reaching(b, position)]
	return maybe.If(split, split || !u.unclear[f.Index])
}
