package flow

import (
	"slices"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Loop is a loop. In structured code it is what OpLoopMerge declares, with the blocks that break
// out of it. In other code it is a cycle, whose header is the block by which it is first entered.
type Loop struct {
	Header *Block
	Index  int    // in Function.Loops
	Parent *Loop  // nil for an outermost loop
	Depth  int    // 1 for an outermost loop
	Merge  *Block // nil if the header declares none
	// Latches has the blocks that really branch back to the header. `do … while (false)` has none.
	Latches []*Block

	nest interval
}

// Contains reports whether b, a block of the same function, is in the loop or in one inside it.
// A nil loop stands for the whole function.
func (l *Loop) Contains(b *Block) bool { return l == nil || b.Loop != nil && l.nest.holds(b.Loop.nest) }

// LoopDepth returns how many loops of its function are around the block.
func (b *Block) LoopDepth() int {
	if b.Loop == nil {
		return 0
	}
	return b.Loop.Depth
}

// IsHeader reports whether the block is the header of a loop.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.Header == b }

// IsBackEdge reports whether the edge to this successor leads to the header of a loop around b.
func (b *Block) IsBackEdge(successor *Block) bool {
	return successor.IsHeader() && successor.Loop.Contains(b)
}

func (p *Program) findLoops(f *Function, s *search) {
	cycles, declared := false, true
	for _, b := range f.Order {
		for _, successor := range b.Successors {
			if successor.order <= b.order {
				cycles = true
				declared = declared && successor.Continue != nil && successor.Dominates(b)
			}
		}
	}
	// Kernels use OpLoopMerge to carry hints, and need not keep to its structure.
	structured := declared && !slices.Contains(p.Capabilities, spv.CapabilityKernel)
	switch {
	case structured && f.Function.Loops > 0:
		f.readDeclaredLoops()
	case cycles:
		p.findCycles(f, s)
	default:
		return
	}
	f.numberLoops()
}

// readDeclaredLoops hands each block the loop of the block that leads to it. A header hands over
// to its merge block first, so that no break can.
func (f *Function) readDeclaredLoops() {
	seen := make([]bool, len(f.Blocks))
	var pending []*Block
	reach := func(b *Block, around *Loop) {
		if b != nil && !seen[b.Index] {
			seen[b.Index], b.Loop = true, around
			pending = append(pending, b)
		}
	}
	for _, start := range f.Blocks {
		reach(start, nil)
		for len(pending) > 0 {
			b := pop(&pending)
			reach(b.Merge, b.Loop)
			if b.Continue != nil {
				b.Loop = &Loop{Header: b, Parent: b.Loop, Merge: b.Merge}
				f.Loops = append(f.Loops, b.Loop)
			}
			reach(b.Continue, b.Loop)
			for _, successor := range b.Successors {
				reach(successor, b.Loop)
			}
		}
	}
}

// findCycles is Havlak's algorithm: inner loops are found first, and shrink to their headers.
func (p *Program) findCycles(f *Function, s *search) {
	shrunkTo := slices.Clone(f.Blocks)
	outermost := func(b *Block) *Block {
		for shrunkTo[b.Index] != b {
			shrunkTo[b.Index] = shrunkTo[shrunkTo[b.Index].Index]
			b = shrunkTo[b.Index]
		}
		return b
	}
	sideEntries := make([][]*Block, len(f.Blocks)) // of an irreducible loop, by its header
	for _, header := range slices.Backward(s.blocks[1:]) {
		var pending []*Block
		for _, from := range header.Predecessors {
			if s.isAncestor(header, from) {
				pending = append(pending, from)
			}
		}
		if pending == nil {
			continue
		}
		header.Loop = &Loop{Header: header}
		if header.Continue != nil {
			header.Loop.Merge = header.Merge
		}
		f.Loops = append(f.Loops, header.Loop)
		for len(pending) > 0 {
			p.spend(1)
			b := outermost(pop(&pending))
			switch {
			case b == header || !b.Reachable:
				continue
			case !s.isAncestor(header, b):
				sideEntries[header.Index] = append(sideEntries[header.Index], b)
				continue
			case b.Loop != nil:
				b.Loop.Parent = header.Loop
			default:
				b.Loop = header.Loop
			}
			shrunkTo[b.Index] = header
			pending = append(pending, b.Predecessors...)
			pending = append(pending, sideEntries[b.Index]...)
			sideEntries[b.Index] = nil
		}
	}
	slices.Reverse(f.Loops)
}

func (f *Function) numberLoops() {
	parents := make([]int32, len(f.Loops)+1)
	for i, l := range f.Loops {
		l.Index, l.Depth = i, 1
		if l.Parent != nil {
			l.Depth = l.Parent.Depth + 1
			parents[i+1] = int32(l.Parent.Index + 1)
		}
	}
	for i, span := range intervals(parents)[1:] {
		f.Loops[i].nest = span
	}
	for _, l := range f.Loops {
		for _, from := range l.Header.Predecessors {
			if l.Contains(from) && from.Takes(l.Header) {
				l.Latches = append(l.Latches, from)
			}
		}
	}
}
