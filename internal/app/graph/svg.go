package graph

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"strings"
)

// Colours are attributes, which a page's style sheet overrides by the classes.
var fills = map[Role]string{Plain: "#f6f8fa", Entry: "#ddf4ff", Loop: "#fff8c5", Exit: "#dafbe1", Dead: "#ffffff"}

const ink = "#57606a"

// SVG draws the graph as one svg element, which may stand in a page. link gives a node's address, and may be nil.
func (g *Graph) SVG(w io.Writer, link func(Node) string) error {
	d, err := layOut(g)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" class="graph" width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="12">`+"\n", d.width, d.height)
	fmt.Fprintf(out, "<title>%s</title>\n"+`<rect class="paper" width="100%%" height="100%%" fill="#ffffff"/>`+"\n", html.EscapeString(g.Title))
	for i, e := range g.Edges {
		d.writeEdge(out, e, d.routes[i])
	}
	for i, n := range g.Nodes {
		if link == nil {
			writeNode(out, n, d.nodes[i])
			continue
		}
		fmt.Fprintf(out, `<a href="%s">`, html.EscapeString(link(n)))
		writeNode(out, n, d.nodes[i])
		fmt.Fprint(out, "</a>")
	}
	fmt.Fprintln(out, "</svg>")
	return out.Flush()
}

// XML 1.0 has no way to write these two.
var notInXML = strings.NewReplacer("\ufffe", "\ufffd", "\uffff", "\ufffd")

func writeNode(out io.Writer, n Node, b *box) {
	left := b.x - b.width/2
	fmt.Fprintf(out, `<g class="node %s"><rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="6" fill="%s" stroke="%s"/>`,
		n.Role, left, b.top, b.width, b.height, fills[n.Role], ink)
	weight := "bold"
	for i, line := range n.Lines {
		fmt.Fprintf(out, `<text x="%.1f" y="%.1f" font-weight="%s" fill="#1f2328">%s</text>`,
			left+padding, b.top+padding+float64(i+1)*lineHeight-4, weight, html.EscapeString(notInXML.Replace(line)))
		weight = "normal"
	}
	fmt.Fprintln(out, "</g>")
}

func (d *drawing) writeEdge(out io.Writer, e Edge, route []*box) {
	upper, lower := route[0], route[len(route)-1]
	var path, arrow string
	var labelX, labelY float64
	if upper == lower {
		labelX, labelY = upper.x+upper.width/2, upper.top+upper.height/2
		path = fmt.Sprintf("M%.1f %.1fc24 8 24 -24 0 -16", labelX, labelY+8)
		arrow = fmt.Sprintf("M%.1f %.1fl8 -4v8z", labelX, labelY-8)
	} else {
		startX, startY := upper.port(upper.below, route[1]), upper.top+upper.height
		endX := lower.port(lower.above, route[len(route)-2])
		path = curve(route, startX)
		arrow, labelX, labelY = fmt.Sprintf("M%.1f %.1fl-4 -8h8z", endX, lower.top), startX, startY+13
		if e.closesCycle() {
			arrow, labelX, labelY = fmt.Sprintf("M%.1f %.1fl-4 8h8z", startX, startY), endX, lower.top-5
		}
	}
	class, dashes := "edge", "none"
	if e.closesCycle() {
		class, dashes = "edge back", "5 3"
	}
	fmt.Fprintf(out, `<g class="%s"><path d="%s" fill="none" stroke="%s" stroke-dasharray="%s"/><path class="arrow" d="%s" fill="%[3]s"/>`,
		class, path, ink, dashes, arrow)
	if e.Label != "" {
		fmt.Fprintf(out, `<text x="%.1f" y="%.1f" font-size="10" fill="%s">%s</text>`, labelX+5, labelY, ink, html.EscapeString(e.Label))
	}
	fmt.Fprintln(out, "</g>")
}

// curve bends only between layers, so that it passes through no node.
func curve(route []*box, x float64) string {
	var path strings.Builder
	fmt.Fprintf(&path, "M%.1f %.1f", x, route[0].top+route[0].height)
	for i, b := range route[1:] {
		next, middle := b.port(b.above, route[i]), b.top-layerGap/2
		fmt.Fprintf(&path, "V%.1fC%.1f %.1f %.1f %.1f %.1f %.1f", b.top-layerGap, x, middle, next, middle, next, b.top)
		x = next
	}
	return path.String()
}
