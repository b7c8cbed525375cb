package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rivo/uniseg"
)

// Sizes in pixels, for a monospaced font of 12.
const (
	characterWidth = 7.3
	lineHeight     = 15
	padding        = 8
	columnGap      = 22
	layerGap       = 40
	margin         = 16
)

// maxBoxes bounds a drawing's nodes, and the layers that its edges cross.
const maxBoxes = 100_000

// box is a node or, with no size, the place where a long edge crosses a layer.
type box struct {
	x, top        float64 // x is its centre
	width, height float64
	layer         int
	above, below  []*box
}

// drawing is a layered layout, after Sugiyama.
type drawing struct {
	nodes         []*box
	routes        [][]*box // by edge, from the top down
	layers        [][]*box
	width, height float64
}

func layOut(g *Graph) (*drawing, error) {
	d := &drawing{}
	for _, n := range g.Nodes {
		b := &box{height: float64(len(n.Lines))*lineHeight + 2*padding}
		for _, line := range n.Lines {
			b.width = max(b.width, float64(uniseg.StringWidth(line))*characterWidth+2*padding)
		}
		d.nodes = append(d.nodes, b)
	}
	d.assignLayers(g.Edges)
	if err := d.route(g.Edges); err != nil {
		return nil, err
	}
	const sweeps = 12
	for sweep := range sweeps {
		d.sweep(sweep%2 == 1, sweep < sweeps/2)
	}
	d.fit()
	return d, nil
}

// assignLayers puts each node below all that lead to it. An edge that closes a cycle counts backwards.
func (d *drawing) assignLayers(edges []Edge) {
	for _, e := range slices.SortedFunc(slices.Values(edges), func(a, b Edge) int { return min(a.From, a.To) - min(b.From, b.To) }) {
		if upper, lower := d.ends(e); upper != lower {
			lower.layer = max(lower.layer, upper.layer+1)
		}
	}
	for _, b := range d.nodes {
		d.place(b)
	}
}

func (d *drawing) ends(e Edge) (upper, lower *box) {
	return d.nodes[min(e.From, e.To)], d.nodes[max(e.From, e.To)]
}

func (d *drawing) place(b *box) {
	for len(d.layers) <= b.layer {
		d.layers = append(d.layers, nil)
	}
	b.x = float64(len(d.layers[b.layer]))
	d.layers[b.layer] = append(d.layers[b.layer], b)
}

func (d *drawing) route(edges []Edge) error {
	boxes := len(d.nodes)
	for _, e := range edges {
		upper, lower := d.ends(e)
		if boxes += lower.layer - upper.layer; boxes > maxBoxes {
			return fmt.Errorf("%d nodes with such long edges are too many to draw; pick one function, or write DOT", len(d.nodes))
		}
		route := []*box{upper}
		for last := upper; last != lower; last = route[len(route)-1] {
			next := lower
			if last.layer+1 < lower.layer {
				next = &box{layer: last.layer + 1}
				d.place(next)
			}
			last.below, next.above = append(last.below, next), append(next.above, last)
			route = append(route, next)
		}
		d.routes = append(d.routes, route)
	}
	return nil
}

// sweep moves each box towards the barycentre of its neighbours in the layer before.
func (d *drawing) sweep(upwards, mayReorder bool) {
	layers := slices.All(d.layers)
	if upwards {
		layers = slices.Backward(d.layers)
	}
	for _, layer := range layers {
		for _, b := range layer {
			neighbours := b.above
			if upwards {
				neighbours = b.below
			}
			sum := 0.0
			for _, n := range neighbours {
				sum += n.x
			}
			if len(neighbours) > 0 {
				b.x = sum / float64(len(neighbours))
			}
		}
		if mayReorder {
			slices.SortStableFunc(layer, func(a, b *box) int { return cmp.Compare(a.x, b.x) })
		}
		separate(layer)
	}
}

// separate moves boxes as little as it can until they are apart and in order, by pooling adjacent violators.
func separate(layer []*box) {
	type pool struct{ sum, count float64 }
	var pools []pool
	offsets := make([]float64, len(layer))
	for i, b := range layer {
		if i > 0 {
			offsets[i] = offsets[i-1] + (layer[i-1].width+b.width)/2 + columnGap
		}
		p := pool{b.x - offsets[i], 1}
		for last := len(pools) - 1; last >= 0 && pools[last].sum/pools[last].count > p.sum/p.count; last-- {
			p, pools = pool{p.sum + pools[last].sum, p.count + pools[last].count}, pools[:last]
		}
		pools = append(pools, p)
	}
	i := 0
	for _, p := range pools {
		for range int(p.count) {
			layer[i].x = p.sum/p.count + offsets[i]
			i++
		}
	}
}

// fit stacks the layers, and moves the drawing to the margin.
func (d *drawing) fit() {
	boxes := slices.Concat(d.layers...)
	left := 0.0
	for i, b := range boxes {
		if i == 0 || b.x-b.width/2 < left {
			left = b.x - b.width/2
		}
	}
	for _, b := range boxes {
		b.x += margin - left
		d.width = max(d.width, b.x+b.width/2+columnGap+margin)
	}
	d.height = margin
	for _, layer := range d.layers {
		tallest := slices.MaxFunc(layer, func(a, b *box) int { return cmp.Compare(a.height, b.height) }).height
		for _, b := range layer {
			b.top = d.height
			if b.width == 0 {
				b.height = tallest
			}
		}
		d.height += tallest + layerGap
	}
	d.height = max(d.height-layerGap, margin) + margin
}

// port returns where the edge to a neighbour meets the box, so that edges leave it in the order of their other ends.
func (b *box) port(neighbours []*box, neighbour *box) float64 {
	before := 0
	for _, n := range neighbours {
		if n.x < neighbour.x {
			before++
		}
	}
	return b.x + b.width*(float64(before+1)/float64(len(neighbours)+1)-0.5)
}
