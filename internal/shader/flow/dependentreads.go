package flow

import (
	"cmp"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// DependentReads says which sample each value is computed from.
type DependentReads struct {
	graph  *Graph
	sample []nodeID // by node
}

// FindDependentReads follows the results of samples, gathers and fetches through all functions.
func (g *Graph) FindDependentReads() (*DependentReads, error) {
	var samples []spv.ID
	for i := range g.Instructions {
		if in := &g.Instructions[i]; in.Opcode.Class() == spv.ClassImage && WorkOf(in) == Samples {
			samples = append(samples, in.Result)
		}
	}
	slicer := Slicer{graph: g, tree: g.Functions}
	r := &DependentReads{g, make([]nodeID, len(g.nodes))}
	if s := slicer.spreadFrom(g.Results(samples...), derivation); s != nil {
		for _, n := range s.reached {
			r.sample[n] = cmp.Or(r.sample[s.marks[n].from], n)
		}
	}
	return r, slicer.Err
}

// For returns the position of a sample that one of the instruction's operands is computed from.
func (r *DependentReads) For(in *spv.Instruction) maybe.Int {
	for id := range reflect.IDs(in) {
		for _, leaf := range r.graph.leavesOf(id) {
			if sample := r.sample[leaf]; sample != undefined {
				return maybe.Of(int64(r.graph.nodes[sample].position))
			}
		}
	}
	return maybe.Int{}
}
