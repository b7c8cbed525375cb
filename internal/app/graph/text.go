package graph

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"
)

var dotEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// DOT writes the graph for Graphviz.
func (g *Graph) DOT(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "digraph \"%s\" {\n  node [shape=box, style=\"rounded,filled\", fontname=monospace];\n", dotEscaper.Replace(g.Title))
	for i, n := range g.Nodes {
		fmt.Fprintf(out, `  n%d [fillcolor="%s", label="`, i, fills[n.Role])
		for _, line := range n.Lines {
			fmt.Fprint(out, dotEscaper.Replace(line), `\l`)
		}
		fmt.Fprintln(out, `"];`)
	}
	for _, e := range g.Edges {
		style := "solid"
		if e.closesCycle() {
			style = "dashed"
		}
		fmt.Fprintf(out, "  n%d -> n%d [label=\"%s\", style=%s];\n", e.From, e.To, dotEscaper.Replace(e.Label), style)
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}

// Mermaid writes the graph as a flowchart, which GitHub draws in Markdown.
func (g *Graph) Mermaid(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "flowchart TD")
	for i, n := range g.Nodes {
		lines := make([]string, len(n.Lines))
		for j, line := range n.Lines {
			lines[j] = mermaidText(line)
		}
		fmt.Fprintf(out, "  n%d[\"%s\"]\n", i, strings.Join(lines, "<br>"))
	}
	for _, e := range g.Edges {
		arrow := "-->"
		if e.closesCycle() {
			arrow = "-.->"
		}
		if e.Label != "" {
			arrow += `|"` + mermaidText(e.Label) + `"|`
		}
		fmt.Fprintf(out, "  n%d %s n%d\n", e.From, arrow, e.To)
	}
	return out.Flush()
}

// mermaidText writes punctuation as entity codes, as a label is read as both HTML and Markdown.
func mermaidText(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || r == ' ' || r == ',' {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
