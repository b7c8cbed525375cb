package serve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/shader/source"
)

const (
	sourceContext = 150 // lines on each side of one that has code on the page
	longestLine   = 500 // generated shaders can be one line
	bands         = 6   // the tints that tie lines to their instructions
)

// sourceFile is text that the module holds. No file is read from disk, as its name comes from the shader.
type sourceFile struct {
	Name  string
	Lines []*sourceLine
}

type sourceLine struct {
	source.Place
	Anchor     string // empty if its text is not known
	Text       string
	FollowsGap bool
	Code       string // the anchor of its first instruction on the page; may be empty
	Band       int
	Notes      []note
}

// attachSource gives the instructions their lines, and returns the text of those and of the lines around them.
func attachSource(instructions []instruction, places *source.Map) (files []sourceFile) {
	lines := map[source.Place]*sourceLine{}
	var names []string
	for i := range instructions {
		in := &instructions[i]
		place := places.At(in.Position).WholeLine()
		if !place.Known() {
			continue
		}
		if lines[place] == nil {
			lines[place] = &sourceLine{Place: place, Code: anchorOf(in.Position), Band: len(lines) % bands}
		}
		if !slices.Contains(names, place.File) {
			names = append(names, place.File)
		}
		in.Line, in.StartsRun = lines[place], i == 0 || instructions[i-1].Line != lines[place]
	}
	addContext(lines, places)
	files = make([]sourceFile, len(names))
	for _, line := range slices.SortedFunc(maps.Values(lines), func(a, b *sourceLine) int { return cmp.Compare(a.Line, b.Line) }) {
		if text := places.Text(line.Place); text.Known {
			index := slices.Index(names, line.File)
			file := &files[index]
			line.Anchor, line.Text = fmt.Sprintf("L%d-%d", index, line.Line), safetext.Block(render.Shorten(text.V, longestLine))
			line.FollowsGap = len(file.Lines) > 0 && file.Lines[len(file.Lines)-1].Line+1 != line.Line
			file.Name, file.Lines = line.File, append(file.Lines, line)
		}
	}
	return slices.DeleteFunc(files, func(f sourceFile) bool { return f.Lines == nil })
}

func addContext(lines map[source.Place]*sourceLine, places *source.Map) {
	for _, used := range slices.Collect(maps.Keys(lines)) {
		for number := max(1, used.Line-sourceContext); number <= used.Line+sourceContext; number++ {
			if near := (source.Place{File: used.File, Line: number}); lines[near] == nil && places.Text(near).Known {
				lines[near] = &sourceLine{Place: near}
			}
		}
	}
}
