package flow

import (
	"cmp"
	"slices"

	spv "github.com/spvdb/spvdb/spvparse"
)

// VersionKind says what made a [Version].
type VersionKind uint8

// The kinds of version.
const (
	Initial VersionKind = iota // what a local starts with, or what the caller left in a shared variable
	Stored                     // an OpStore of Value at Path
	Merged                     // a phi: one of Inputs, as paths join at the start of Block
	Updated                    // a call, or any other instruction that can write at Path
)

// Version is the whole content of a followed variable between one write and the next, in one function.
type Version struct {
	Kind     VersionKind
	Index    int32 // among all of the module's
	Value    spv.ID
	Variable *Variable
	Block    *Block
	Previous *Version // what the rest of the variable still holds; nil for Initial and Merged
	Path     []spv.ID
	Shared   *Shared    // of the Initial version of a shared variable
	Inputs   []*Version // one for each of Block.Predecessors; nil for an edge that is never taken
}

// Merges returns the versions that are made as paths join at the start of the block.
func (m *Memory) Merges(b *Block) []*Version { return m.merged[m.blockAt[b.Position()]-1] }

// Seen returns the version that an OpLoad reads from, or nil if its variable is not followed.
func (m *Memory) Seen(load *spv.Instruction) *Version {
	if accesses := m.Accesses(load); len(accesses) > 0 {
		return accesses[0].Before
	}
	return nil
}

func (m *Memory) newVersion(kind VersionKind, v *Variable, b *Block) *Version {
	if len(m.spare) == 0 {
		m.spare = make([]Version, min(8+m.versions, 256))
		m.reserve(7 * len(m.spare))
	}
	version := &m.spare[0]
	m.spare = m.spare[1:]
	*version = Version{Kind: kind, Index: int32(m.versions), Variable: v, Block: b}
	m.versions++
	return version
}

// renamer gives every access its versions, by the algorithm of Cytron and others.
type renamer struct {
	*Memory
	state []variableState // by Variable.index
	used  []*Variable     // by the function at hand
	undo  []*Version
}

type variableState struct {
	current *Version
	writers []*Block
	// home is a block that sets the whole of a local variable before any other use, if there is
	// one. Merging is then of no use outside the blocks that it dominates.
	home *Block
}

func (n *renamer) name(f *Function) {
	if len(f.Blocks) == 0 {
		return
	}
	n.used = n.used[:0]
	shared := n.Summary(f).Shared
	for i := range shared {
		if v := shared[i].Variable; v.Followed {
			shared[i].Initial = n.begin(v, f).current
			shared[i].Initial.Shared = &shared[i]
		}
	}
	blocks := make([]*Block, 0, len(f.Order))
	for _, b := range f.Order {
		if b.Live {
			blocks = append(blocks, b)
			n.noteWrites(b)
		}
	}
	if len(blocks) > 1 {
		n.placePhis(f)
		slices.SortFunc(blocks, func(a, b *Block) int { return cmp.Compare(a.dominance.first, b.dominance.first) })
	}
	n.walkDominatorTree(blocks)
	for _, v := range n.used {
		n.state[v.index] = variableState{}
	}
}

func (n *renamer) begin(v *Variable, f *Function) *variableState {
	n.used = append(n.used, v)
	n.state[v.index].current = n.newVersion(Initial, v, f.Blocks[0])
	return &n.state[v.index]
}

func (n *renamer) noteWrites(b *Block) {
	for i := range b.Code {
		in := &b.Code[i]
		for _, access := range n.Accesses(in) {
			if !access.Followed() {
				continue
			}
			state := &n.state[access.Variable.index]
			if state.current == nil {
				n.begin(access.Variable, b.Function)
				if in.Opcode == spv.OpStore && len(access.Path) == 0 {
					state.home = b
				}
			}
			if state.home != nil && !state.home.Dominates(b) {
				state.home = nil
			}
			isNew := len(state.writers) == 0 || state.writers[len(state.writers)-1] != b
			if access.Writes && isNew && b.Dominator != nil {
				state.writers = append(state.writers, b)
			}
		}
	}
}

// dominanceFrontiers returns, for each block, the joins at which its dominance ends.
func (n *renamer) dominanceFrontiers(f *Function) [][]*Block {
	frontiers := make([][]*Block, len(f.Blocks))
	for _, join := range f.Order {
		for _, b := range join.Predecessors {
			if !b.Takes(join) {
				continue
			}
			for ; b != join.Dominator; b = b.Dominator {
				known := frontiers[b.Index]
				if len(known) > 0 && known[len(known)-1] == join {
					break
				}
				n.reserve(1)
				frontiers[b.Index] = append(known, join)
			}
		}
	}
	return frontiers
}

func (n *renamer) placePhis(f *Function) {
	frontiers := n.dominanceFrontiers(f)
	lastMerged := make([]*Variable, len(f.Blocks))
	for _, v := range n.used {
		state := &n.state[v.index]
		for len(state.writers) > 0 {
			joins := frontiers[pop(&state.writers).Index]
			n.spend(len(joins))
			for _, join := range joins {
				needed := state.home == nil || state.home != join && state.home.Dominates(join)
				if !needed || lastMerged[join.Index] == v {
					continue
				}
				lastMerged[join.Index] = v
				n.reserve(len(join.Predecessors) / 2)
				merge := n.newVersion(Merged, v, join)
				merge.Inputs = make([]*Version, len(join.Predecessors))
				merges := &n.merged[n.blockAt[join.Position()]-1]
				*merges = append(*merges, merge)
				state.writers = append(state.writers, join)
			}
		}
	}
}

// walkDominatorTree takes blocks in preorder, and undoes a block's versions on leaving its subtree.
func (n *renamer) walkDominatorTree(blocks []*Block) {
	type scope struct {
		block *Block
		undo  int
	}
	open := make([]scope, 0, 16)
	n.undo = n.undo[:0]
	for _, b := range blocks {
		for len(open) > 0 && !open[len(open)-1].block.Dominates(b) {
			for keep := pop(&open).undo; len(n.undo) > keep; {
				earlier := pop(&n.undo)
				n.state[earlier.Variable.index].current = earlier
			}
		}
		open = append(open, scope{b, len(n.undo)})
		for _, merge := range n.Merges(b) {
			n.makeCurrent(merge)
		}
		for i := range b.Code {
			n.nameAccesses(b, &b.Code[i])
		}
		n.feedMerges(b)
	}
}

func (n *renamer) makeCurrent(version *Version) {
	state := &n.state[version.Variable.index]
	n.undo = append(n.undo, state.current)
	state.current = version
}

func (n *renamer) nameAccesses(b *Block, in *spv.Instruction) {
	accesses := n.Accesses(in)
	for i := range accesses {
		if access := &accesses[i]; access.Followed() {
			access.Before = n.state[access.Variable.index].current
		}
	}
	for i := range accesses {
		access := &accesses[i]
		if !access.Followed() || !access.Writes {
			continue
		}
		after := n.newVersion(Updated, access.Variable, b)
		after.Path, after.Previous = access.Path, n.state[access.Variable.index].current
		if in.Opcode == spv.OpStore {
			after.Kind, after.Value = Stored, spv.As[spv.InstStore](in).Object
		}
		access.After = after
		n.makeCurrent(after)
	}
}

func (n *renamer) feedMerges(b *Block) {
	for _, join := range b.Successors {
		merges := n.Merges(join)
		if len(merges) == 0 || !b.Takes(join) {
			continue
		}
		edge := join.edgeFrom(b)
		for _, merge := range merges {
			merge.Inputs[edge] = n.state[merge.Variable.index].current
		}
	}
}

// edgeFrom returns the place of a predecessor among b.Predecessors, which are in the order of their layout.
func (b *Block) edgeFrom(predecessor *Block) int {
	i, _ := slices.BinarySearchFunc(b.Predecessors, predecessor, func(a, b *Block) int { return a.Index - b.Index })
	return i
}
