package flow

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// A value is a run of nodes, its leaves: one for each scalar of its type. A value whose scalars
// all depend on the same things has a single leaf instead, until something needs them apart.
const (
	maxArrayLeaves  = 32  // the elements of a larger array share the leaves of one
	maxStructLeaves = 256 // a larger struct is one leaf, as a matrix is
)

// layout says how a type's scalars map to leaves.
type layout struct {
	width   int
	apart   bool  // each of its parts has leaves of its own
	offsets []int // of a struct's members
}

var oneLeaf = &layout{width: 1}

func (g *Graph) layOutTypes() {
	last := 0
	for _, t := range g.Types {
		last = max(last, g.Def(t.ID).Position())
	}
	g.layouts = make([]layout, last+1)
	for _, t := range g.Types {
		l := &g.layouts[g.Def(t.ID).Position()]
		switch {
		case t.Opcode == spv.OpTypeStruct:
			*l = g.layOutStruct(t)
		case t.IsVector() || t.IsArray():
			l.width = g.width(t.Element)
			l.apart = t.Length.V > 0 && t.Length.V <= int64(maxArrayLeaves/l.width) && !t.SpecDependent
			if l.apart {
				l.width *= int(t.Length.V)
			}
		}
	}
}

func (g *Graph) layOutStruct(t *reflect.Type) layout {
	l := layout{apart: true, offsets: make([]int, len(t.Fields))}
	for i := range t.Fields {
		l.offsets[i] = l.width
		l.width += g.width(t.Fields[i].Type)
	}
	if l.width > maxStructLeaves {
		return *oneLeaf
	}
	return l
}

func (g *Graph) layout(t *reflect.Type) *layout {
	if def := g.Def(t.ID); def != nil && def.Position() < len(g.layouts) && g.layouts[def.Position()].width > 0 {
		return &g.layouts[def.Position()]
	}
	return oneLeaf
}

func (g *Graph) width(t *reflect.Type) int { return g.layout(t).width }

func (g *Graph) widthOf(id spv.ID) int { return g.width(g.ValueType(id)) }

func (i interval) len() int { return int(i.end - i.first) }

func (i interval) slice(offset, count int) interval {
	return interval{i.first + int32(offset), i.first + int32(offset+count)}
}

func (g *Graph) list(value interval) []nodeID { return g.leaves[value.first:value.end] }

// keep makes a value of these leaves.
func (g *Graph) keep(leaves ...nodeID) interval {
	g.reserve(1 + len(leaves)/4)
	first := len(g.leaves)
	g.leaves = append(g.leaves, leaves...)
	return interval{int32(first), int32(len(g.leaves))}
}

func (g *Graph) keepPorts(p ports) interval {
	first := len(g.leaves)
	for i := range p.count {
		g.leaves = append(g.leaves, p.at(i))
	}
	return interval{int32(first), int32(len(g.leaves))}
}

func (g *Graph) addNodes(count int, like node) ports {
	p := ports{nodeID(len(g.nodes)), count}
	for range count {
		g.addNode(like)
	}
	return p
}

// widen returns the value with a leaf for each scalar. A single leaf always widens to the same
// nodes, so that a merge can tell which scalars its inputs have in common.
func (g *Graph) widen(value interval, width int) interval {
	if value.len() == width {
		return value
	}
	whole := g.leaves[value.first]
	if known := g.nodes[whole].parts; known.len() == width {
		return known
	}
	if whole == undefined {
		return g.keep(make([]nodeID, width)...)
	}
	like := g.nodes[whole]
	part := node{position: like.position, block: like.block, admits: everything}
	if like.kind == constantNode {
		part.kind = constantNode
	}
	parts := g.addNodes(width, part)
	for i := range width {
		g.connectAll(g.list(value), parts.at(i))
	}
	g.nodes[whole].parts = g.keepPorts(parts)
	return g.nodes[whole].parts
}

// selection is the leaves that a path of indexes picks from a composite.
type selection struct {
	offsets []int // each place where they may start
	width   int
	exact   bool     // there is one place, and its leaves stand for nothing else
	indexes []spv.ID // those that are not known
}

func (s *selection) restart(width int) {
	*s = selection{offsets: append(s.offsets[:0], 0), width: width, exact: true, indexes: s.indexes[:0]}
}

// narrow moves the selection from a composite of type t to one of its parts, and returns that part's type.
func (g *Graph) narrow(s *selection, t *reflect.Type, index maybe.Int) *reflect.Type {
	l, part := g.layout(t), t.Part(index.V)
	switch {
	case t.IsArray() && !l.apart:
		s.exact = false
		return part
	case !l.apart || part.Opcode == 0 || t.Opcode == spv.OpTypeStruct && !index.Known:
		s.exact = false
		return noType
	}
	s.width = g.width(part)
	switch {
	case t.Opcode == spv.OpTypeStruct:
		s.shift(l.offsets[index.V])
	case index.Known && index.V >= 0 && index.V < t.Length.V:
		s.shift(int(index.V) * s.width)
	default:
		s.exact = false
		for _, start := range slices.Clone(s.offsets) {
			for element := 1; element < int(t.Length.V); element++ {
				s.offsets = append(s.offsets, start+element*s.width)
			}
		}
	}
	return part
}

func (s *selection) shift(by int) {
	for i := range s.offsets {
		s.offsets[i] += by
	}
}

func (b *builder) selectPath(t *reflect.Type, path []spv.ID) *selection {
	s := &b.selection
	s.restart(b.width(t))
	for _, id := range path {
		index := b.Integer(id)
		if !index.Known {
			s.indexes = append(s.indexes, id)
		}
		t = b.narrow(s, t, index)
	}
	return s
}

// selectLiterals is [builder.selectPath] for the indexes that an instruction has as literals.
func (b *builder) selectLiterals(t *reflect.Type, in *spv.Instruction) *selection {
	s := &b.selection
	s.restart(b.width(t))
	for index := range reflect.Literals(in) {
		t = b.narrow(s, t, maybe.Number(index))
	}
	return s
}

// extract returns the selected part of a value of this width.
func (b *builder) extract(value interval, width int, s *selection) interval {
	if s.exact && s.width == width {
		return value
	}
	value = b.widen(value, width)
	if s.exact {
		return value.slice(s.offsets[0], s.width)
	}
	index := b.combine(s.indexes)
	part := b.addNodes(s.width, b.plain())
	for i := range s.width {
		b.connect(index, part.at(i))
		for _, offset := range s.offsets {
			b.connect(b.list(value)[offset+i], part.at(i))
		}
	}
	return b.keepPorts(part)
}

// insert returns a value of this width with the selected part replaced.
func (b *builder) insert(value interval, width int, s *selection, part interval) interval {
	if s.exact && s.width == width {
		return part
	}
	if part.len() > s.width { // as a column is, whose matrix has one leaf
		whole := b.addNode(b.plain())
		b.connectAll(b.list(part), whole)
		part = b.keep(whole)
	}
	part = b.widen(part, s.width)
	result := b.keep(b.list(b.widen(value, width))...)
	if s.exact {
		copy(b.list(result)[s.offsets[0]:], b.list(part))
		return result
	}
	index := b.combine(s.indexes)
	for _, offset := range s.offsets {
		for i := range s.width {
			either := b.addNode(b.plain())
			b.connect(index, either)
			b.connect(b.list(part)[i], either)
			b.connect(b.list(result)[offset+i], either)
			b.list(result)[offset+i] = either
		}
	}
	return result
}
