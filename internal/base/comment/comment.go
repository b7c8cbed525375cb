// Package comment writes Markdown that fits a pull request comment, and says what it left out.
package comment

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
)

// GitHub takes 65,536 characters, so a page has room for four full tables.
const (
	mostTableBytes = 15_000
	mostRows       = 30
	mostRunes      = 300 // of one text
)

// Page is headings, paragraphs and tables. The zero Page is empty.
type Page struct{ blocks []fmt.Stringer }

type prose string

func (p prose) String() string { return string(p) + "\n\n" }

// Heading adds a heading.
func (p *Page) Heading(text string) { p.blocks = append(p.blocks, prose("### "+Text(text))) }

// Paragraph adds plain text.
func (p *Page) Paragraph(text string) { p.blocks = append(p.blocks, prose(Text(text))) }

// Table adds a table, which is left out if it gets no row. noun says what a row is.
func (p *Page) Table(noun string, columns ...string) *Table {
	t := &Table{noun: noun, columns: columns}
	p.blocks = append(p.blocks, t)
	return t
}

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	var text strings.Builder
	for _, block := range p.blocks {
		text.WriteString(block.String())
	}
	_, err := io.WriteString(w, strings.TrimSuffix(text.String(), "\n"))
	return err
}

// Table keeps its first rows, and counts the others.
type Table struct {
	noun    string
	columns []string
	rows    []string
	size    int
	leftOut int
}

// Row adds a row of cells that are Markdown already.
func (t *Table) Row(cells ...string) {
	row := rowOf(cells)
	t.size += len(row)
	if len(t.rows) == mostRows || t.size > mostTableBytes {
		t.leftOut++
		return
	}
	t.rows = append(t.rows, row)
}

func rowOf(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func (t *Table) String() string {
	text := ""
	if len(t.rows) > 0 {
		rule := slices.Repeat([]string{"---"}, len(t.columns))
		text = rowOf(t.columns) + rowOf(rule) + strings.Join(t.rows, "") + "\n"
	}
	if t.leftOut > 0 {
		text += "And " + render.Count(t.leftOut, "more "+t.noun) + ", left out for length.\n\n"
	}
	return text
}

// Text returns Markdown that shows text as it is, cut if it is long.
func Text(text string) string {
	return safetext.Markdown(render.Shorten(safetext.Valid(text), mostRunes))
}

// Code is [Text] for what came from a shader or a file name. Within it, nothing becomes a link or
// mentions a person.
func Code(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return "<code>" + Text(text) + "</code>"
}

// Lines puts several pieces of Markdown into one cell.
func Lines(pieces ...string) string {
	return strings.Join(slices.DeleteFunc(pieces, func(piece string) bool { return piece == "" }), "<br>")
}
