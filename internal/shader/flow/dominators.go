package flow

import (
	"slices"

	spv "github.com/spvdb/spvdb/spvparse"
)

// interval is the numbers that a subtree takes in a preorder walk. The zero interval is in no tree.
type interval struct{ first, end int32 }

func (i interval) holds(other interval) bool { return i.first <= other.first && other.first < i.end }

// Dominates reports whether every path from the entry to other, in the same function, passes b.
// A reachable block dominates itself.
func (b *Block) Dominates(other *Block) bool { return b.dominance.holds(other.dominance) }

// PostDominates reports whether every live path from other out of the function passes b.
func (b *Block) PostDominates(other *Block) bool {
	b.Function.findPostDominators()
	return b.postDominance.holds(other.postDominance)
}

// PostDominator returns the nearest other block that post-dominates b, or nil if none does.
func (b *Block) PostDominator() *Block {
	b.Function.findPostDominators()
	return b.postDominator
}

// search is a depth-first search of a function's blocks, forwards or backwards, from a root that
// stands before all the starting blocks. Blocks are numbered from 1 as they are met; the root is 0.
type search struct {
	number    []int32  // by Block.Index; 0 for one that was not met
	blocks    []*Block // by number
	parent    []int32  // by number
	end       []int32  // by number: just past its last descendant
	postorder []*Block
	isStart   []bool // by Block.Index
	backwards bool   // and along live edges only
}

func newSearch(f *Function, backwards bool) *search {
	n := len(f.Blocks) + 1
	numbers := make([]int32, 3*n)
	return &search{
		number: numbers[:n], parent: numbers[n : 2*n], end: numbers[2*n:],
		blocks: make([]*Block, 1, n), postorder: make([]*Block, 0, n), isStart: make([]bool, n), backwards: backwards,
	}
}

func (s *search) ahead(b *Block) []*Block {
	if s.backwards {
		return b.Predecessors
	}
	return b.Successors
}

func (s *search) behind(b *Block) []*Block {
	if s.backwards {
		return b.Successors
	}
	return b.Predecessors
}

func (s *search) follows(from, to *Block) bool { return !s.backwards || to.Takes(from) }

func (s *search) startAt(start *Block) {
	type frame struct {
		block *Block
		rest  []*Block
	}
	s.isStart[start.Index] = true
	stack := make([]frame, 0, 32)
	enter := func(b *Block, parent int32) {
		s.number[b.Index] = int32(len(s.blocks))
		s.parent[len(s.blocks)] = parent
		s.blocks = append(s.blocks, b)
		stack = append(stack, frame{b, s.ahead(b)})
	}
	enter(start, 0)
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		number := s.number[top.block.Index]
		if len(top.rest) == 0 {
			s.end[number] = int32(len(s.blocks))
			s.postorder = append(s.postorder, pop(&stack).block)
			continue
		}
		// Taking the last edge first keeps the reverse postorder close to the order of the source.
		next := pop(&top.rest)
		if s.number[next.Index] == 0 && s.follows(top.block, next) {
			enter(next, number)
		}
	}
}

// isAncestor reports whether the search met b while it was below a, or they are the same.
func (s *search) isAncestor(a, b *Block) bool {
	first, number := s.number[a.Index], s.number[b.Index]
	return first != 0 && first <= number && number < s.end[first]
}

// dominators returns each block's immediate dominator, by number. It is the algorithm of Lengauer
// and Tarjan, whose time stays near linear whatever the shape of the graph.
func (s *search) dominators() []int32 {
	n := len(s.blocks)
	room := make([]int32, 6*n)
	dominator, bucket, nextInBucket := room[:n], room[n:2*n], room[2*n:3*n]
	linked := forest{semi: room[3*n : 4*n], ancestor: room[4*n : 5*n], best: room[5*n:]}
	semi := linked.semi
	for v := range int32(n) {
		semi[v], linked.best[v], linked.ancestor[v] = v, v, unlinked
	}
	for w := int32(n) - 1; w > 0; w-- {
		b, parent := s.blocks[w], s.parent[w]
		if s.isStart[b.Index] {
			semi[w] = 0
		}
		for _, from := range s.behind(b) {
			if v := s.number[from.Index]; v != 0 && s.follows(from, b) {
				semi[w] = min(semi[w], semi[linked.lowest(v)])
			}
		}
		nextInBucket[w], bucket[semi[w]] = bucket[semi[w]], w
		linked.ancestor[w] = parent
		for v := bucket[parent]; v != 0; v = nextInBucket[v] {
			dominator[v] = parent
			if u := linked.lowest(v); semi[u] < semi[v] {
				dominator[v] = u
			}
		}
		bucket[parent] = 0
	}
	for w := 1; w < n; w++ {
		if dominator[w] != semi[w] {
			dominator[w] = dominator[dominator[w]]
		}
	}
	return dominator
}

const unlinked = -1

// forest is the part of the search tree that has been processed, with its paths compressed.
type forest struct{ semi, ancestor, best, path []int32 }

// lowest returns the vertex with the least semidominator on the path from v to its tree's root.
func (f *forest) lowest(v int32) int32 {
	for u := v; f.ancestor[u] != unlinked && f.ancestor[f.ancestor[u]] != unlinked; u = f.ancestor[u] {
		f.path = append(f.path, u)
	}
	for len(f.path) > 0 {
		u := pop(&f.path)
		above := f.ancestor[u]
		if f.semi[f.best[above]] < f.semi[f.best[u]] {
			f.best[u] = f.best[above]
		}
		f.ancestor[u] = f.ancestor[above]
	}
	return f.best[v]
}

// intervals numbers a tree in which each vertex comes after its parent, and 0 is the root.
func intervals(parent []int32) []interval {
	spans := make([]interval, len(parent))
	sizes := make([]int32, len(parent))
	for v := len(parent) - 1; v > 0; v-- {
		sizes[v]++
		sizes[parent[v]] += sizes[v]
	}
	spans[0] = interval{0, 1}
	for v := 1; v < len(parent); v++ {
		// A parent's end grows as each child takes its share.
		first := spans[parent[v]].end
		spans[parent[v]].end += sizes[v]
		spans[v] = interval{first, first + 1}
	}
	return spans
}

func (f *Function) findDominators() *search {
	if entry := f.Blocks[0]; len(f.Blocks) == 1 && len(entry.Successors) == 0 {
		entry.Reachable, entry.dominance, f.Order = true, interval{1, 2}, f.Blocks
		return nil
	}
	s := newSearch(f, false)
	s.startAt(f.Blocks[0])
	dominator := s.dominators()
	spans := intervals(dominator)
	f.Order = s.postorder
	slices.Reverse(f.Order)
	for i, b := range f.Order {
		number := s.number[b.Index]
		b.Reachable, b.order = true, int32(i)
		b.Dominator, b.dominance = s.blocks[dominator[number]], spans[number]
	}
	return s
}

// leaves reports whether control leaves the function from b. It never gets to an OpUnreachable,
// though a call before one may end the invocation.
func (b *Block) leaves() bool {
	if b.Terminator().Opcode == spv.OpUnreachable {
		return slices.ContainsFunc(b.Code, func(in spv.Instruction) bool { return in.Opcode == spv.OpFunctionCall })
	}
	return len(b.Successors) == 0
}

func (f *Function) findPostDominators() {
	if f.hasPostDominators {
		return
	}
	f.hasPostDominators = true
	s := newSearch(f, true)
	for _, b := range f.Order {
		if b.Live && b.leaves() {
			s.startAt(b)
		}
	}
	// An endless loop is taken to leave from its last block.
	for _, b := range slices.Backward(f.Order) {
		repeats := func(successor *Block) bool { return b.Takes(successor) && successor.order <= b.order }
		if s.number[b.Index] == 0 && slices.ContainsFunc(b.Successors, repeats) {
			s.startAt(b)
		}
	}
	dominator := s.dominators()
	spans := intervals(dominator)
	for number, b := range s.blocks[1:] {
		b.postDominator, b.postDominance = s.blocks[dominator[number+1]], spans[number+1]
	}
}
