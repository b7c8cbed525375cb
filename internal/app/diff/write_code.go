package diff

import (
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/base/comment"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/codediff"
)

var marks = map[codediff.Change]string{codediff.Removed: "- ", codediff.Added: "+ ", codediff.Same: "  "}

// listing spells the changes as a unified diff does, with source lines as comments.
func (c CodeChange) listing(emit func(line string)) {
	emit("--- " + c.Path)
	if len(c.Hunks) == 0 {
		emit("# only in the order of functions, or in what nothing uses")
	}
	var heading codediff.Line
	for i, hunk := range c.Hunks {
		switch {
		case i == 0 || hunk.Function != c.Hunks[i-1].Function:
			heading = codediff.Line{}
			emit("@@ " + describeFunction(hunk.Function) + " @@")
		case hunk.Lines[0].Change == codediff.Same:
			emit("  ...")
		}
		for _, line := range hunk.Lines {
			if line.Change != codediff.Same && !isSameSource(line, heading) {
				heading = line
				emit("# " + describeSource(line))
			}
			emit(marks[line.Change] + line.Text)
		}
	}
}

func describeFunction(name string) string {
	if name == "" {
		return "declarations"
	}
	return "function " + name
}

// isSameSource takes a line that has only moved for the same.
func isSameSource(a, b codediff.Line) bool {
	hasMoved := a.SourceText != "" && a.Change != b.Change
	return a.SourceFile == b.SourceFile && a.SourceText == b.SourceText && (a.SourceLine == b.SourceLine || hasMoved)
}

func describeSource(line codediff.Line) string {
	if line.SourceLine == 0 {
		return "no source line"
	}
	return render.Join(": ", fmt.Sprint(line.SourceFile, ":", line.SourceLine), line.SourceText)
}

func (d *Diff) writeCodeText(out render.Printer) {
	for _, c := range d.Code {
		out.Line()
		c.listing(func(line string) { out.Line(line) })
	}
}

func (d *Diff) writeCodeMarkdown(page *comment.Page) {
	if len(d.Code) == 0 {
		return
	}
	page.Heading("Code")
	block := page.Listing("diff")
	for _, c := range d.Code {
		c.listing(block.Line)
	}
}

func (c PrecisionChange) String() string { return c.Path + ": " + c.describe() }

func (c PrecisionChange) describe() string {
	const fewVariables = 8
	var parts []string
	if len(c.Variables) > 0 {
		parts = append(parts, render.Few(c.Variables, fewVariables))
	}
	if c.Instructions > 0 {
		parts = append(parts, render.Count(c.Instructions, "instruction"))
	}
	return fmt.Sprintf("%s to %s: %s", c.Old, c.New, strings.Join(parts, "; "))
}
