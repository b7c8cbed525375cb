package flow

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Verify checks the invariants of the memory versions and of the graph, for a module that is well
// typed. It is for tests. Its error has the [Graph.Dump] of the function at fault.
func (g *Graph) Verify() error {
	for n := range nodeID(len(g.nodes)) {
		if err := g.verifyEdges(n); err != nil {
			return g.blame(g.functionOf(n), err)
		}
	}
	for _, f := range g.Functions {
		if err := g.verifyFunction(f); err != nil {
			return g.blame(f, err)
		}
	}
	return nil
}

func (g *Graph) blame(f *Function, err error) error {
	if f == nil {
		return err
	}
	return fmt.Errorf("%w\n%s", err, g.Dump(f))
}

func (g *Graph) functionOf(n nodeID) *Function {
	if b := g.blockOf(n); b != nil {
		return b.Function
	}
	return nil
}

// verifyEdges checks that functions meet only at ports, on which the slicing of calls relies.
func (g *Graph) verifyEdges(from nodeID) error {
	home := g.functionOf(from)
	for _, to := range g.successors(from) {
		switch kind := g.nodes[to].kind; {
		case g.nodes[from].kind == constantNode || kind == constantNode:
			return fmt.Errorf("the edge from %v to %v touches a constant", from, to)
		case kind == formalIn || kind == actualOut:
			return fmt.Errorf("%v leads to the %v port %v, which only a call may", from, kind, to)
		case home != nil && home != g.functionOf(to):
			return fmt.Errorf("the edge from %v to %v leaves its function", from, to)
		}
	}
	return nil
}

func (g *Graph) verifyFunction(f *Function) error {
	if err := g.verifyVersions(f); err != nil {
		return err
	}
	for _, b := range f.Order {
		if !b.Live {
			continue
		}
		if err := g.verifyControl(b); err != nil {
			return fmt.Errorf("block %v: %w", b.ID, err)
		}
		for i := 1; i < len(b.Code); i++ {
			if err := g.verifyResult(f, &b.Code[i]); err != nil {
				return fmt.Errorf("instruction %d: %w", b.Code[i].Position(), err)
			}
		}
	}
	for _, index := range g.bodies[f.Index].sites {
		if err := g.verifyPorts(&g.sites[index]); err != nil {
			return err
		}
	}
	return nil
}

// verifyControl holds control dependence to its definition: a block depends on each branch of which
// it post-dominates a successor, and not the branch itself.
// Only a branch's own successors are checked.
func (g *Graph) verifyControl(b *Block) error {
	body := &g.bodies[b.Function.Index]
	branch := body.branches.at(b.Index)
	for _, leaf := range g.leavesOf(b.Condition()) {
		if g.nodes[leaf].kind != constantNode && !slices.Contains(g.successors(leaf), branch) {
			return fmt.Errorf("its branch %v does not depend on the condition %v", branch, leaf)
		}
	}
	for _, next := range b.Successors {
		isDependent := len(b.Successors) > 1 && b.only == nil && next != b.PostDominator()
		if slices.Contains(g.successors(branch), body.reaching.at(next.Index)) != isDependent {
			return fmt.Errorf("the control dependence of %v on its branch should be %t", next.ID, isDependent)
		}
	}
	return nil
}

// verifyResult checks that a result has one leaf, or one for each scalar, and all in its own function.
func (g *Graph) verifyResult(f *Function, in *spv.Instruction) error {
	t := g.ValueType(in.Result)
	madeOnUse := IsPointer(t) || in.Opcode == spv.OpUndef
	if t.Opcode == 0 || t.Opcode == spv.OpTypeVoid || madeOnUse {
		return nil
	}
	leaves := g.leavesOf(in.Result)
	if len(leaves) != 1 && len(leaves) != g.width(t) {
		return fmt.Errorf("its result has %d leaves, and its type %d", len(leaves), g.width(t))
	}
	for _, leaf := range leaves {
		if home := g.functionOf(leaf); home != nil && home != f {
			return fmt.Errorf("its leaf %v is in another function", leaf)
		}
	}
	if in.Opcode.Class() != spv.ClassArithmetic {
		return nil
	}
	for id := range reflect.IDs(in) {
		for _, leaf := range g.leavesOf(id) {
			if g.nodes[leaf].kind != constantNode && !slices.ContainsFunc(leaves, g.isSuccessorOf(leaf)) {
				return fmt.Errorf("its result does not depend on %v of the operand %v", leaf, id)
			}
		}
	}
	return nil
}

func (g *Graph) isSuccessorOf(from nodeID) func(nodeID) bool {
	return func(to nodeID) bool { return slices.Contains(g.successors(from), to) }
}

// verifyPorts checks that a call and its callee have the same ports.
func (g *Graph) verifyPorts(s *site) error {
	callee := &g.bodies[s.call.Callee.Index]
	for _, run := range []struct {
		ports
		want int
		kind nodeKind
	}{
		{s.in, callee.in.count, actualIn}, {s.out, callee.out.count, actualOut},
		{callee.in, s.in.count, formalIn}, {callee.out, len(callee.unchanged), formalOut},
	} {
		isOther := func(n node) bool { return n.kind != run.kind }
		if run.count != run.want || slices.ContainsFunc(g.nodes[run.first:run.at(run.count)], isOther) {
			return fmt.Errorf("the call at %d does not have %d %v ports", s.call.Position(), run.want, run.kind)
		}
	}
	return nil
}
