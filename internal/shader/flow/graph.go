package flow

import (
	"sort"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Graph is a system dependence graph: it says what each value, and the reaching of each block,
// depends on. It has a node for each scalar that the code can tell apart, and one copy of each
// function, whose calls join it at ports. Both uniformity and the inputs of an output are questions
// of what can be reached in it.
type Graph struct {
	*Memory

	nodes     []node
	edges     []edge  // while it is built
	edgeStart []int32 // by node: where its targets begin
	targets   []nodeID

	layouts []layout   // by position of the type's declaration
	leaves  []nodeID   // what each of values and holders refers to
	values  []interval // by position
	holders []holder   // by Variable.index

	bodies  []body // by Function.Index
	sites   []site
	sources []source
	effects []effect

	summarised channels
}

type nodeID int32

// undefined is the node of every value that was never set.
const undefined nodeID = 0

type nodeKind uint8

const (
	valueNode    nodeKind = iota
	constantNode          // depends on nothing
	variableNode          // a variable that is not followed, or a scalar of an input
	controlNode           // the reaching of a place in the code, or the choice among paths
	branchNode            // the way that a block's terminator goes
	formalIn              // a port by which a function gets something
	formalOut             // a port by which it gives something back
	actualIn              // a call's side of a formalIn
	actualOut             // a call's side of a formalOut
	aimNode               // where an effect writes
	dataNode              // what it writes, and whether it does
)

// channels is a set of the things that can travel along edges.
type channels uint8

const (
	inQuad      channels = 1 << iota // that the invocations of a quad can differ
	inSubgroup                       // likewise
	inWorkgroup                      // likewise
	influence                        // that an input has a say in the value
	identity                         // which variable a pointer or image handle stands for
	derivation                       // that a value is computed from another, not just looked up or chosen by it

	channelCount = iota
	anyScope     = inQuad | inSubgroup | inWorkgroup
	everything   = anyScope | influence | identity | derivation
	ofControl    = anyScope | influence
)

type node struct {
	position int32 // of the instruction that it comes from
	block    int32 // an index into Program.blocks, plus one; 0 outside functions
	loop     int32 // the innermost on whose turns it can change: its Loop.Index, plus one
	link     int32 // an index: a formal port's function, an actual port's site, or an effect
	parts    interval
	kind     nodeKind
	admits   channels
}

type edge struct{ from, to nodeID }

// holder is the nodes of a variable that is not followed.
type holder struct {
	whole   nodeID
	scalars interval // of an input, in Graph.leaves
}

// ports is a run of nodes.
type ports struct {
	first nodeID
	count int
}

func (p ports) at(i int) nodeID { return p.first + nodeID(i) }

// body is a function's part of the graph. Its inward ports are the reaching of its entry, then the
// scalars of its parameters and of its shared variables. Its outward ports are the ending of the
// invocation, then the scalars of its result and of the shared variables that it writes.
type body struct {
	in, out   ports
	unchanged []bool // by outward port: it gives back what came in
	reaching  ports  // by Block.Index
	branches  ports  // by Block.Index: the way that its terminator goes
	leaving   ports  // by Loop.Index: on which turn it is left
	resumed   map[*Block][]nodeID
	sites     []int32 // that call it
	outputs   []outputPorts
	// passes has, for each channel and inward port, the outward ports that it leads to.
	passes [channelCount][][]int32
}

type outputPorts struct {
	variable *Variable
	ports
}

// site is a call's part of the graph.
type site struct {
	call    *Call
	in, out ports
}

// BuildDependenceGraph builds the dependence graph.
func BuildDependenceGraph(m *Memory) (*Graph, error) {
	n := len(m.Instructions)
	g := &Graph{
		Memory: m, nodes: make([]node, 1, n), edges: make([]edge, 0, n), leaves: make([]nodeID, 0, n),
		values: make([]interval, n), holders: make([]holder, len(m.variables)), bodies: make([]body, len(m.Functions)),
	}
	g.nodes[undefined].kind = constantNode
	return Bounded(func() (*Graph, error) {
		g.layOutTypes()
		b := builder{Graph: g, contents: make([]interval, m.versions)}
		for _, f := range m.CalleesFirst {
			if len(f.Blocks) > 0 {
				b.buildFunction(f)
			}
		}
		g.indexEdges()
		return g, nil
	})
}

func (g *Graph) addNode(n node) nodeID {
	g.reserve(3)
	g.nodes = append(g.nodes, n)
	return nodeID(len(g.nodes) - 1)
}

func (g *Graph) connect(from, to nodeID) {
	if g.nodes[from].kind != constantNode && from != to {
		g.reserve(1)
		g.edges = append(g.edges, edge{from, to})
	}
}

func (g *Graph) connectAll(from []nodeID, to nodeID) {
	for _, n := range from {
		g.connect(n, to)
	}
}

func (g *Graph) indexEdges() {
	start := make([]int32, len(g.nodes)+2)
	for _, e := range g.edges {
		start[e.from+2]++
	}
	for i := 1; i < len(start); i++ {
		start[i] += start[i-1]
	}
	g.targets = make([]nodeID, len(g.edges))
	for _, e := range g.edges {
		g.targets[start[e.from+1]] = e.to
		start[e.from+1]++
	}
	g.edgeStart, g.edges = start, nil
}

func (g *Graph) successors(n nodeID) []nodeID { return g.targets[g.edgeStart[n]:g.edgeStart[n+1]] }

func (g *Graph) blockOf(n nodeID) *Block {
	if index := g.nodes[n].block; index > 0 {
		return &g.blocks[index-1]
	}
	return nil
}

func (g *Graph) instructionOf(n nodeID) *spv.Instruction { return &g.Instructions[g.nodes[n].position] }

// reaching returns the node of the reaching of an instruction in a live block.
func (g *Graph) reaching(b *Block, position int) nodeID {
	body := &g.bodies[b.Function.Index]
	resumed := body.resumed[b]
	passed := sort.Search(len(resumed), func(i int) bool { return int(g.nodes[resumed[i]].position) >= position })
	if passed > 0 {
		return resumed[passed-1]
	}
	return body.reaching.at(b.Index)
}
