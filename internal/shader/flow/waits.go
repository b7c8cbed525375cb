package flow

import (
	"cmp"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Waits says which sample each value is computed from.
type Waits struct {
	graph  *Graph
	sample []nodeID // by node
}

// FindWaits follows the results of samples, gathers and fetches through all functions.
func (g *Graph) FindWaits() (*Waits, error) {
	var samples []spv.ID
	for i := range g.Instructions {
		if in := &g.Instructions[i]; in.Opcode.Class() == spv.ClassImage && WorkOf(in) == Samples {
			samples = append(samples, in.Result)
		}
	}
	follower := Follower{graph: g, tree: g.Functions}
	w := &Waits{g, make([]nodeID, len(g.nodes))}
	if s := follower.spreadFrom(g.Results(samples...), derivation); s != nil {
		for _, n := range s.reached {
			w.sample[n] = cmp.Or(w.sample[s.marks[n].from], n)
		}
	}
	return w, follower.Err
}

// For returns the position of a sample that one of the instruction's operands is computed from.
func (w *Waits) For(in *spv.Instruction) maybe.Int {
	for id := range reflect.IDs(in) {
		for _, leaf := range w.graph.leavesOf(id) {
			if sample := w.sample[leaf]; sample != undefined {
				return maybe.Of(int64(w.graph.nodes[sample].position))
			}
		}
	}
	return maybe.Int{}
}
