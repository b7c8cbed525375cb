package codediff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/source"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Change is what became of a line.
type Change string

// The kinds of [Change].
const (
	Removed Change = "removed"
	Added   Change = "added"
	Same    Change = "same"
)

// Hunk is a run of lines with changes.
type Hunk struct {
	Function string `json:"function,omitempty"` // empty for declarations
	Lines    []Line `json:"lines"`
}

// Line is an instruction with its decorations. A removed one has its places in the old module, and any other in the new.
type Line struct {
	Change     Change    `json:"change"`
	Text       string    `json:"text"`
	Position   maybe.Int `json:"position"` // unknown for the header
	SourceFile string    `json:"source_file,omitempty"`
	SourceLine int       `json:"source_line,omitempty"`
	SourceText string    `json:"source_text,omitempty"`
}

// contextLines are shown around a change where there is no source line to say where it is.
const contextLines = 2

// Hunks lists the changes to declarations, and then those to each function. It takes the places of both modules.
func (m *Matching) Hunks(before, after *source.Map) []Hunk {
	l := lister{m.naming(), [2]*source.Map{before, after}}
	hunks := l.compare("", [2][]Line{l.declarations(oldSide), l.declarations(newSide)}, 0)
	context := contextLines
	if after.HasLines() {
		context = 0
	}
	for _, f := range m.versions[newSide].Functions {
		lines := [2][]Line{l.function(oldSide, m.oldID[f.ID]), l.function(newSide, f.ID)}
		hunks = append(hunks, l.compare(l.name(newSide, f.ID), lines, context)...)
	}
	for _, f := range m.versions[oldSide].Functions {
		if !m.versions[oldSide].isMatched(f.ID) {
			hunks = append(hunks, l.compare(l.name(oldSide, f.ID), [2][]Line{oldSide: l.function(oldSide, f.ID)}, 0)...)
		}
	}
	return hunks
}

type lister struct {
	*naming
	places [2]*source.Map
}

func (l lister) lines(side int, in *spv.Instruction) []Line {
	name := func(id spv.ID) string { return l.name(side, id) }
	text := spell(in, name)
	if in.Opcode == spv.OpEntryPoint { // its interface is a set
		var listed []string
		for _, id := range spv.As[spv.InstEntryPoint](in).Interface {
			listed = append(listed, " "+name(id))
		}
		text = strings.TrimSuffix(text, strings.Join(listed, "")) + strings.Join(slices.Sorted(slices.Values(listed)), "")
	}
	if in.Result != 0 {
		text = name(in.Result) + " = " + text
	}
	own, ofMembers := l.versions[side].spellDecorations(in.Result, name)
	if len(own) > 0 {
		text += " ; " + strings.Join(own, ", ")
	}
	lines := []Line{{Text: text, Position: maybe.Number(in.Position())}}
	for _, decoration := range ofMembers {
		lines = append(lines, Line{Text: name(in.Result) + " member " + decoration, Position: lines[0].Position})
	}
	return lines
}

// sorted is for instructions whose order means nothing.
func (l lister) sorted(side int, instructions []*spv.Instruction) (lines []Line) {
	for _, in := range instructions {
		if !l.speaksForItself(side, in.Result) {
			lines = append(lines, l.lines(side, in)...)
		}
	}
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Compare(a.Text, b.Text) })
	return slices.CompactFunc(lines, func(a, b Line) bool { return a.Text == b.Text })
}

func (l lister) declarations(side int) []Line {
	v := l.versions[side]
	return append([]Line{{Text: "; SPIR-V " + v.Version.String()}}, l.sorted(side, v.declarations)...)
}

func (l lister) function(side int, id spv.ID) []Line {
	f := l.versions[side].functions[id]
	if f == nil {
		return nil
	}
	var lines []Line
	for _, in := range f.code {
		lines = append(lines, l.lines(side, in)...)
	}
	afterFirstLabel := slices.IndexFunc(f.code, func(in *spv.Instruction) bool { return in.Opcode == spv.OpLabel }) + 1
	return slices.Insert(lines, afterFirstLabel, l.sorted(side, f.variables)...)
}

func (l lister) compare(function string, lines [2][]Line, context int) (hunks []Hunk) {
	var texts [2][]string
	for side := range lines {
		for _, line := range lines[side] {
			texts[side] = append(texts[side], line.Text)
		}
	}
	var merged []Line
	var next [2]int
	for _, at := range append(align(texts), [2]int{len(texts[oldSide]), len(texts[newSide])}) {
		for side, change := range [2]Change{Removed, Added} {
			for _, line := range lines[side][next[side]:at[side]] {
				merged = append(merged, l.place(side, line, change))
			}
			next[side] = at[side] + 1
		}
		if at[newSide] < len(lines[newSide]) {
			line := lines[newSide][at[newSide]]
			line.Change = Same
			merged = append(merged, line)
		}
	}
	isOpen := false
	for i, line := range merged {
		near := merged[max(i-context, 0):min(i+context+1, len(merged))]
		if !slices.ContainsFunc(near, func(line Line) bool { return line.Change != Same }) {
			isOpen = false
			continue
		}
		if !isOpen {
			hunks, isOpen = append(hunks, Hunk{Function: strings.TrimPrefix(function, "%")}), true
		}
		hunks[len(hunks)-1].Lines = append(hunks[len(hunks)-1].Lines, line)
	}
	return hunks
}

func (l lister) place(side int, line Line, change Change) Line {
	line.Change = change
	if at := l.places[side].At(int(line.Position.V)); line.Position.Known && at.Known() {
		line.SourceFile, line.SourceLine, line.SourceText = at.File, at.Line, strings.TrimSpace(l.places[side].Text(at).V)
	}
	return line
}
