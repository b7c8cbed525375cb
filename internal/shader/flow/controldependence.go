package flow

import "slices"

// paths holds the nodes by which one function's branches bear on its blocks and values.
type paths struct {
	ended   ports    // by Block.Index: that a call on some way there ended the invocation
	choices []nodeID // by Block.Index: which forward edge leads into it
	atExit  nodeID   // which block returns
	returns []*Block

	walk    int32
	walked  []int32 // by Block.Index: the last walk that came by
	toggles []bool  // by Block.Index: that walk came by more than one of its edges
}

func (b *builder) addBlockNodes(kind nodeKind) ports {
	first := nodeID(len(b.nodes))
	for _, block := range b.function.Blocks {
		position := block.Terminator().Position()
		b.addNode(node{position: int32(position), block: b.blockAt[position], kind: kind, admits: ofControl})
	}
	return ports{first, len(b.function.Blocks)}
}

// connectBlocks makes the reaching of each block depend on the branches that can avoid it. Those
// are the ones that it post-dominates a successor of, and not the branch itself: the control
// dependence of Ferrante, Ottenstein and Warren.
func (b *builder) connectBlocks() {
	f := b.function
	b.body.reaching = b.addBlockNodes(controlNode)
	b.body.branches = b.addBlockNodes(branchNode)
	b.paths = paths{}
	if slices.ContainsFunc(f.Calls, func(c *Call) bool { return b.Summary(c.Callee).MayEnd }) {
		b.paths.ended = b.addBlockNodes(controlNode)
		b.body.resumed = map[*Block][]nodeID{}
	}
	for _, block := range f.Order {
		if !block.Live {
			continue
		}
		reaching := b.body.reaching.at(block.Index)
		b.connect(b.body.in.first, reaching)
		if b.body.resumed != nil {
			b.connect(b.paths.ended.at(block.Index), reaching)
			b.passEnding(b.paths.ended.at(block.Index), block)
		}
		if len(block.Successors) < 2 || block.only != nil {
			continue
		}
		rejoin := block.PostDominator()
		for _, avoidable := range block.Successors {
			for ; avoidable != nil && avoidable != rejoin; avoidable = avoidable.postDominator {
				b.connect(b.body.branches.at(block.Index), b.body.reaching.at(avoidable.Index))
				b.connect(reaching, b.body.reaching.at(avoidable.Index))
			}
		}
	}
}

func (b *builder) passEnding(ending nodeID, from *Block) {
	for _, successor := range from.Successors {
		if from.Takes(successor) {
			b.connect(ending, b.paths.ended.at(successor.Index))
		}
	}
}

// resumeAfter makes all that follows a call depend on whether the callee ended the invocation.
func (b *builder) resumeAfter(ending nodeID) {
	resumed := b.addNode(b.ofKind(controlNode, 0))
	b.connect(b.control, resumed)
	b.connect(ending, resumed)
	b.connect(ending, b.ending)
	b.passEnding(ending, b.block)
	b.control = resumed
	b.body.resumed[b.block] = append(b.body.resumed[b.block], resumed)
}

// anchor returns the nearest dominator of a block that is in no loop which the block is not in.
func (b *builder) anchor(block *Block) *Block {
	anchor := block.Dominator
	for anchor != nil && !anchor.Loop.Contains(block) {
		b.spend(1)
		anchor = anchor.Dominator
	}
	return anchor
}

// liveEdgesInto returns the blocks from which control comes to join, by back edges or by the others.
func liveEdgesInto(join *Block, back bool) (from []*Block) {
	for _, block := range join.Predecessors {
		if block.Takes(join) && (block.order >= join.order) == back {
			from = append(from, block)
		}
	}
	return from
}

// choice returns the node that says by which forward edge, and on which turn of the loops that it
// leaves, control comes to join. A phi's edge from it is what is known as sync dependence.
func (b *builder) choice(join *Block) nodeID {
	if b.paths.choices == nil {
		b.paths.choices = make([]nodeID, len(b.function.Blocks))
	}
	if b.paths.choices[join.Index] == undefined {
		b.paths.choices[join.Index] = b.choiceAmong(liveEdgesInto(join, false), b.anchor(join))
	}
	return b.paths.choices[join.Index]
}

func (b *builder) exitChoice() nodeID {
	if b.paths.atExit == undefined {
		b.paths.atExit = b.choiceAmong(b.paths.returns, nil)
	}
	return b.paths.atExit
}

// choiceAmong walks back from some blocks as far as stop, and returns a node that depends on each
// branch with two ways to them. It steps over a stretch whose paths have all rejoined.
func (b *builder) choiceAmong(ends []*Block, stop *Block) nodeID {
	p := &b.paths
	if p.walked == nil {
		p.walked, p.toggles = make([]int32, len(b.function.Blocks)), make([]bool, len(b.function.Blocks))
	}
	p.walk++
	choice := b.addNode(b.ofKind(controlNode, 0))
	pending := make([]*Block, 0, 16)
	comeFrom := func(block *Block) {
		b.spend(1)
		switch {
		case p.walked[block.Index] != p.walk:
			p.walked[block.Index], p.toggles[block.Index] = p.walk, false
			pending = append(pending, block)
		case !p.toggles[block.Index]:
			p.toggles[block.Index] = true
			b.connect(b.body.branches.at(block.Index), choice)
		}
	}
	for _, block := range ends {
		comeFrom(block)
	}
	for len(pending) > 0 {
		block := pop(&pending)
		if block == stop {
			continue
		}
		if anchor := b.anchor(block); anchor != nil && !block.IsHeader() && block.PostDominates(anchor) {
			comeFrom(anchor)
			continue
		}
		for _, from := range block.Predecessors {
			if from.Takes(block) {
				comeFrom(from)
			}
		}
	}
	return choice
}
