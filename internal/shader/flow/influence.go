package flow

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Dependency says that an input, binding or push constant block can affect an output.
type Dependency struct {
	// Output is a stage output, a ray payload or a binding that the code writes. It is nil for an
	// effect with no variable, such as a store through a buffer address, or the tracing of a ray.
	Output *reflect.Variable
	Input  *reflect.Variable
	Entry  *reflect.EntryPoint
}

// Dependencies returns what can affect each output of each entry point, by value or by a branch.
func (g *Graph) Dependencies() ([]Dependency, error) {
	return Bounded(func() (all []Dependency, _ error) {
		for _, e := range g.EntryPoints {
			all = append(all, g.dependenciesOf(e)...)
		}
		return all, nil
	})
}

func (g *Graph) dependenciesOf(e *reflect.EntryPoint) (all []Dependency) {
	tree := g.CallTree(e)
	if tree == nil {
		return nil
	}
	t := influenceTracer{
		spread: g.newSpread(influence, tree), targets: g.findTargets(tree), outputs: g.bodies[tree[0].Index].outputs,
		atReturn: !e.Is(spv.ExecutionModelGeometry),
	}
	for _, input := range e.Variables {
		if !isInput(input) {
			continue
		}
		for _, output := range t.affectedBy(g.Place(input.ID).Variable) {
			g.reserve(2)
			all = append(all, Dependency{output, input, e})
		}
	}
	slices.SortStableFunc(all, func(a, b Dependency) int { return cmp.Compare(a.OutputID(), b.OutputID()) })
	return all
}

// OutputID returns the id of the output, or 0 for an effect with no variable.
func (d Dependency) OutputID() spv.ID {
	if d.Output == nil {
		return 0
	}
	return d.Output.ID
}

// isInternal reports whether nothing outside the workgroup sees the storage.
func isInternal(class spv.StorageClass) bool {
	return class == spv.StorageClassFunction || class == spv.StorageClassPrivate || class == spv.StorageClassWorkgroup
}

func isInput(v *reflect.Variable) bool {
	return !isInternal(v.StorageClass) && v.StorageClass != spv.StorageClassOutput
}

// findTargets returns the variables that each write can go to, by effect.
func (g *Graph) findTargets(tree []*Function) map[int32][]*Variable {
	targets := map[int32][]*Variable{}
	s := g.newSpread(identity, tree)
	g.spend(len(g.variables))
	for _, v := range g.variables {
		s.reset()
		s.seed(g.holders[v.index].whole)
		s.run()
		for _, n := range s.reached {
			if at := &g.nodes[n]; at.kind == aimNode {
				g.reserve(2)
				targets[at.link] = append(targets[at.link], v)
			}
		}
	}
	return targets
}

type influenceTracer struct {
	*spread
	targets  map[int32][]*Variable
	outputs  []outputPorts // that the entry point writes
	atReturn bool          // they take effect when it returns
	affected map[*reflect.Variable]bool
	gated    bool
}

func (t *influenceTracer) affectedBy(input *Variable) []*reflect.Variable {
	t.reset()
	t.affected, t.gated = map[*reflect.Variable]bool{}, false
	t.seed(t.holders[input.index].whole)
	for _, scalar := range t.list(t.holders[input.index].scalars) {
		t.seed(scalar)
	}
	t.run()
	for i := 0; i < len(t.reached); i++ { // which grows as writes lead on to reads
		if at := &t.nodes[t.reached[i]]; at.kind == aimNode || at.kind == dataNode {
			t.takeEffect(at, input)
		}
	}
	for _, output := range t.outputs {
		t.spend(output.count)
		for i := range output.count {
			if t.gated || t.atReturn && t.has(output.at(i)) {
				t.affected[output.variable.Global] = true
			}
		}
	}
	if t.gated && len(t.outputs) == 0 {
		t.affected[nil] = true
	}
	return slices.Collect(maps.Keys(t.affected))
}

func (t *influenceTracer) takeEffect(at *node, input *Variable) {
	switch e := t.effects[at.link]; e.kind {
	case emits:
		t.spend(len(t.outputs))
		if slices.ContainsFunc(t.outputs, func(o outputPorts) bool { return o.variable == e.variable }) {
			t.affected[e.variable.Global] = true
		}
	case gates:
		t.gated = true
	case unnamed:
		t.affected[nil] = true
	case writes:
		targets := t.targets[at.link]
		t.spend(len(targets))
		if len(targets) == 0 {
			t.affected[nil] = true
		}
		if at.kind == aimNode && slices.Contains(targets, input) {
			return // being written to is no way of affecting anything
		}
		for _, target := range targets {
			if !isInternal(target.Class) {
				t.affected[target.Global] = true
			}
			t.seed(t.holders[target.index].whole)
		}
		t.run()
	}
}
