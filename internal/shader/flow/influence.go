package flow

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// effect is something that an instruction does beyond giving a result or setting a followed variable.
type effect struct {
	kind     effectKind
	variable *Variable // of an emitted output
}

type effectKind uint8

const (
	writes  effectKind = iota // through a pointer or image handle
	emits                     // one output of a vertex
	gates                     // decides whether the outputs count, as a discard does
	unnamed                   // such as tracing a ray, or printing
)

// addEffect returns the effect's data node.
func (b *builder) addEffect(e effect, data ...nodeID) nodeID {
	n := b.ofKind(dataNode, len(b.effects))
	n.admits = influence
	b.effects = append(b.effects, e)
	id := b.addNode(n)
	b.connect(b.control, id)
	b.connectAll(data, id)
	return id
}

func (b *builder) addWrite(target spv.ID, data ...nodeID) nodeID {
	aim := b.ofKind(aimNode, len(b.effects))
	aim.admits = influence | identity
	b.connectAll(b.list(b.value(target)), b.addNode(aim))
	return b.addEffect(effect{kind: writes}, data...)
}

func (b *builder) emitVertex() {
	for _, access := range b.Accesses(b.in) {
		if access.Before != nil {
			b.addEffect(effect{emits, access.Variable}, b.list(b.content(access.Before))...)
		}
	}
}

// noteEffects records what the instruction at hand does, given the node of all that it reads.
func (b *builder) noteEffects(all nodeID) {
	in, accesses := b.in, b.Accesses(b.in)
	for _, access := range accesses {
		if access.After != nil {
			b.write(access, 0, b.keep(all))
		}
	}
	returnsNothing := in.Result == 0 || b.ValueType(in.Result).Opcode == spv.OpTypeVoid
	switch op := in.Opcode; {
	case op == spv.OpAtomicLoad:
	case op.Class() == spv.ClassAtomic || op == spv.OpImageWrite || op == spv.OpCooperativeMatrixStoreKHR ||
		op == spv.OpCooperativeMatrixStoreNV || op == spv.OpTensorWriteARM:
		b.writeThroughFirstOperand()
	case op == spv.OpKill || op == spv.OpTerminateInvocation || op == spv.OpDemoteToHelperInvocation ||
		op == spv.OpSetMeshOutputsEXT || op.Class() == spv.ClassPrimitive:
		b.addEffect(effect{kind: gates}, all)
	case len(accesses) > 0 && !slices.ContainsFunc(accesses, func(a Access) bool { return a.After == nil }):
	case returnsNothing || op == spv.OpReportIntersectionKHR || op == spv.OpFunctionCall:
		b.addEffect(effect{kind: unnamed}, all)
		b.writeThroughPointers(all)
	case op.Class() == spv.ClassExtension: // as Modf does
		b.writeThroughPointers(all)
	}
}

func (b *builder) writeThroughFirstOperand() {
	target := Argument(b.in, 0)
	if b.Place(target).Followed() {
		return
	}
	data := b.addWrite(target)
	for id := range IDs(b.in) {
		if id != target {
			b.connectAll(b.list(b.value(id)), data)
		}
	}
}

func (b *builder) writeThroughPointers(data nodeID) {
	for id := range IDs(b.in) {
		class := b.ValueType(id).StorageClass
		if class.Known && class.V != spv.StorageClassInput && !b.Place(id).Followed() {
			b.addWrite(id, data)
		}
	}
}

// Dependency says that an input, binding or push constant block can affect an output.
type Dependency struct {
	// Output is a stage output, a ray payload or a binding that the code writes. It is nil for an
	// effect with no variable, such as a store through a buffer address, or the tracing of a ray.
	Output *reflect.Variable
	Input  *reflect.Variable
}

// Dependencies returns what can affect each output of an entry point, by value or by a branch.
func (g *Graph) Dependencies(e *reflect.EntryPoint) ([]Dependency, error) {
	return bounded(func() ([]Dependency, error) {
		tree := g.CallTree(e)
		if tree == nil {
			return nil, nil
		}
		t := influenceTracer{
			spread: g.newSpread(influence, tree), targets: g.findTargets(tree), outputs: g.bodies[tree[0].Index].outputs,
			atReturn: !e.Is(spv.ExecutionModelGeometry),
		}
		var all []Dependency
		for _, input := range e.Variables {
			if !isInput(input) {
				continue
			}
			for _, output := range t.affectedBy(g.Place(input.ID).Variable) {
				g.reserve(1)
				all = append(all, Dependency{output, input})
			}
		}
		slices.SortStableFunc(all, func(a, b Dependency) int { return cmp.Compare(a.OutputID(), b.OutputID()) })
		return all, nil
	})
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
