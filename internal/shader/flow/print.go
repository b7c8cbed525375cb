package flow

import (
	"fmt"
	"strings"
)

// Dump prints a function for whoever works on the analyses: its live blocks with the memory
// versions (v3) that each instruction reads and makes and the nodes (n7) of each result, and then
// every node with those that depend on it.
func (g *Graph) Dump(f *Function) string {
	var text strings.Builder
	fmt.Fprintf(&text, "function %s\n", f.label())
	for _, b := range f.Order {
		if b.Live {
			g.dumpBlock(&text, b)
		}
	}
	text.WriteString("nodes:\n")
	for n := range nodeID(len(g.nodes)) {
		if b := g.blockOf(n); b != nil && b.Function == f {
			fmt.Fprintf(&text, "  %v %v at %d -> %v\n", n, g.nodes[n].kind, g.nodes[n].position, g.successors(n))
		}
	}
	return text.String()
}

func (g *Graph) dumpBlock(text *strings.Builder, b *Block) {
	fmt.Fprintf(text, "%v:\n", b.ID)
	for _, merge := range g.Merges(b) {
		fmt.Fprintf(text, "  %v = phi %v of %v\n", merge, merge.Inputs, merge.Variable.ID)
	}
	for i := 1; i < len(b.Code); i++ {
		in := &b.Code[i]
		if g.IsDebug(in) {
			continue
		}
		fmt.Fprintf(text, "  %d %s", in.Position(), in)
		for _, access := range g.Accesses(in) {
			text.WriteString(" ; " + spellAccess(access))
		}
		if leaves := g.leavesOf(in.Result); len(leaves) > 0 {
			fmt.Fprintf(text, " ; %v", leaves)
		}
		text.WriteString("\n")
	}
}

func spellAccess(a Access) string {
	if a.Variable == nil {
		return "unknown memory"
	}
	text := a.Variable.ID.String()
	if len(a.Path) > 0 {
		text += fmt.Sprint(a.Path)
	}
	if a.Before != nil {
		text += " " + a.Before.String()
	}
	if a.After != nil {
		text += " -> " + a.After.String()
	}
	return text
}

func (v *Version) String() string {
	if v == nil {
		return "none"
	}
	return fmt.Sprint("v", v.Index)
}

func (n nodeID) String() string { return fmt.Sprint("n", int32(n)) }

func (k nodeKind) String() string {
	return [...]string{
		valueNode: "value", constantNode: "constant", variableNode: "variable", controlNode: "control", branchNode: "branch",
		formalIn: "formal-in", formalOut: "formal-out", actualIn: "actual-in", actualOut: "actual-out",
		aimNode: "address", dataNode: "data",
	}[k]
}
