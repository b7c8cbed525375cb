package which

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
)

// Write writes the matches as text. all lists every file and build.
func (r Result) Write(w io.Writer, all bool) error {
	buffer := bufio.NewWriter(w)
	out := render.Printer{Writer: buffer}
	for i, match := range r.Matches {
		if i > 0 {
			out.Line()
		}
		match.write(out, all)
	}
	return buffer.Flush()
}

func (m Match) write(out render.Printer, all bool) {
	const fewFiles = 10
	out.Line(strings.Join(m.Kinds, " and "), " hash ", m.Hash)
	shown := m.Files
	if !all {
		shown = shown[:min(len(shown), fewFiles)]
	}
	for _, f := range shown {
		out.Line("  ", f.String())
	}
	out.More("  ", len(m.Files)-len(shown), "file")
	if !slices.Equal(m.Builds, []string{""}) {
		out.Line("  in ", render.Count(len(m.Builds), "build"), ": ", buildNames(m.Builds, all))
	}
	if m.Module != nil {
		out.Line("  ", m.Module.String())
	}
	for _, stage := range m.Stages {
		if stage.Module == nil {
			out.Line("  ", stage.Stage, ": its module is missing")
			continue
		}
		out.Line("  ", stage.Stage, ": ", stage.Path.V)
		out.Line("    ", stage.Module.String())
	}
}

// buildNames keeps the first and the last of many, which say when a shader came and went.
func buildNames(labels []string, all bool) string {
	const atEachEnd = 3
	var names []string
	for _, label := range labels {
		names = append(names, cmp.Or(label, "(no label)"))
	}
	if !all && len(names) > 2*atEachEnd+1 {
		names = slices.Replace(names, atEachEnd, len(names)-atEachEnd, "…")
	}
	return strings.Join(names, ", ")
}

// String names the module as other commands take it, and says where its debug information is.
func (m *Module) String() string {
	name := fmt.Sprintf("module %.12s", m.SHA256)
	switch {
	case m.HasDebugInfo:
		return name + ", with debug information"
	case m.DebugTwin == nil:
		return name + ", with no debug information and no twin that has it"
	}
	return fmt.Sprintf("%s; its twin with debug information is %s (%.12s)", name, m.DebugTwin.String(), m.DebugTwin.SHA256)
}
