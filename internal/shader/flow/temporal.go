package flow

import (
	"iter"
	"slices"
)

// connectLoopExits models temporal divergence: invocations that agree on every turn still differ if
// they leave on different turns. So each use of a value outside a loop that changes it depends on
// when the loop was left.
//
// Merges and the results of calls can change on each turn. Any other node changes if one of its
// inputs does, and the edges into it come before those out of it.
func (b *builder) connectLoopExits(firstEdge int, same aliases) {
	if len(b.function.Loops) == 0 {
		return
	}
	edges := b.edges[firstEdge:]
	b.body.leaving = b.loopExits()
	returnsFromLoop := slices.ContainsFunc(b.paths.returns, func(block *Block) bool { return block.Loop != nil })
	for _, e := range edges {
		from, used := same.of(e.from), b.blockOf(e.to)
		changes := b.changesIn(from)
		if _, isAlias := same[e.to]; changes == nil || used == nil || isAlias {
			continue
		}
		for exit := range b.exitsBetween(from, used) {
			b.spend(1)
			b.connect(exit, e.to)
			changes = used.Loop
		}
		if b.nodes[e.to].kind == formalOut && returnsFromLoop {
			b.connect(b.exitChoice(), e.to)
		}
		if known := b.changesIn(e.to); b.nodes[e.to].kind == valueNode && changes != nil && (known == nil || known.Depth < changes.Depth) {
			b.nodes[e.to].loop = loopNumber(changes)
		}
	}
	for n := range same {
		b.nodes[n].loop = b.nodes[same.of(n)].loop
	}
}

func loopNumber(l *Loop) int32 {
	if l == nil {
		return 0
	}
	return int32(l.Index + 1)
}

// changesIn returns the innermost loop on whose turns the node can change, or nil.
func (g *Graph) changesIn(n nodeID) *Loop {
	if number := g.nodes[n].loop; number > 0 {
		return g.blockOf(n).Function.Loops[number-1]
	}
	return nil
}

// exitsBetween yields the node of the leaving of each loop that changes n and is not around used.
func (g *Graph) exitsBetween(n nodeID, used *Block) iter.Seq[nodeID] {
	return func(yield func(nodeID) bool) {
		l := g.changesIn(n)
		if l == nil || used == nil || l.Header.Function != used.Function {
			return
		}
		leaving := g.bodies[used.Function.Index].leaving
		for !l.Contains(used) && yield(leaving.at(l.Index)) {
			l = l.Parent
		}
	}
}

// loopExits returns, for each loop, the node that says on which turn it is left.
func (b *builder) loopExits() ports {
	leaving := b.addNodes(len(b.function.Loops), b.ofKind(controlNode, 0))
	for _, block := range b.function.Order {
		for _, successor := range block.Successors {
			for l := block.Loop; block.Takes(successor) && !l.Contains(successor); l = l.Parent {
				b.spend(1)
				if len(l.Latches) > 0 {
					b.connect(b.choice(successor), leaving.at(l.Index))
				}
			}
		}
	}
	return leaving
}
