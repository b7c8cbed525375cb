package graph

import (
	"encoding/xml"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNodesNeverOverlapAndEdgesJoinTheirEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		g := &Graph{}
		count := 1 + random.IntN(25)
		for range count {
			g.add(Plain, 0, "n", strings.Repeat("x", random.IntN(40)))
			g.Edges = append(g.Edges, Edge{From: random.IntN(count), To: random.IntN(count)}, Edge{From: random.IntN(count), To: random.IntN(count)})
		}
		d, err := layOut(g)
		require.NoError(t, err)
		for i, a := range d.nodes {
			require.True(t, a.x-a.width/2 >= 0 && a.x+a.width/2 <= d.width && a.top+a.height <= d.height, "outside the picture")
			for _, b := range d.nodes[:i] {
				apart := max(a.x-b.x, b.x-a.x) > (a.width+b.width)/2 || a.top > b.top+b.height || b.top > a.top+a.height
				require.True(t, apart)
			}
		}
		for i, e := range g.Edges {
			upper, lower := d.ends(e)
			require.Len(t, d.routes[i], lower.layer-upper.layer+1)
			require.Same(t, lower, d.routes[i][len(d.routes[i])-1])
		}
	}
}

func TestAShadersTextStaysText(t *testing.T) {
	const hostile = `"]; <script>&amp;\`
	g := &Graph{}
	g.add(Entry, 0, hostile, "\x1b[2J\uffff")
	var svg, dot, mermaid strings.Builder
	require.NoError(t, g.SVG(&svg, func(Node) string { return `#"><x` }))
	var parsed struct {
		Lines []string `xml:"a>g>text"`
	}
	require.NoError(t, xml.Unmarshal([]byte(svg.String()), &parsed))
	assert.Equal(t, hostile, parsed.Lines[0])
	require.NoError(t, g.DOT(&dot))
	assert.Contains(t, dot.String(), `label="\"]; <script>&amp;amp;\\\l`)
	require.NoError(t, g.Mermaid(&mermaid))
	assert.Contains(t, mermaid.String(), `n0["#34;#93;#59; #60;script#62;#38;amp#59;#92;<br>`)
}
