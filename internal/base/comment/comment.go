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

const (
	mostPageBytes  = 60_000 // of rows and items; GitHub takes 65,536 characters in all
	mostTableBytes = 15_000 // or of one list
	mostRows       = 30
	mostRunes      = 300 // of one text
)

// Page is headings, paragraphs, tables and lists. The zero Page is empty.
type Page struct {
	blocks []fmt.Stringer
	size   int
}

type prose string

func (p prose) String() string { return string(p) + "\n\n" }

// Heading adds a heading.
func (p *Page) Heading(text string) { p.blocks = append(p.blocks, prose("### "+Text(text))) }

// Paragraph adds plain text.
func (p *Page) Paragraph(text string) { p.blocks = append(p.blocks, prose(Text(text))) }

// Table adds a table, which is left out if it gets no row. noun says what a row is.
func (p *Page) Table(noun string, columns ...string) *Table {
	t := &Table{lines{page: p, noun: noun}, columns}
	p.blocks = append(p.blocks, t)
	return t
}

// List adds a list, as [Page.Table] does a table.
func (p *Page) List(noun string) *List {
	l := &List{lines{page: p, noun: noun}}
	p.blocks = append(p.blocks, l)
	return l
}

// Listing adds a block of code in a language, as [Page.Table] does a table.
func (p *Page) Listing(language string) *Listing {
	l := &Listing{lines{page: p, noun: "line"}, language}
	p.blocks = append(p.blocks, l)
	return l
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

// lines keeps the first rows of a table or list, and counts the others.
type lines struct {
	page    *Page
	noun    string
	kept    []string
	size    int
	leftOut int
}

func (l *lines) add(line string) {
	if l.leftOut > 0 || l.size+len(line) > mostTableBytes || l.page.size+len(line) > mostPageBytes {
		l.leftOut++
		return
	}
	l.size += len(line)
	l.page.size += len(line)
	l.kept = append(l.kept, line)
}

// LeaveOut counts items that come after the last one, and that the caller does not add.
func (l *lines) LeaveOut(count int) { l.leftOut += count }

func (l *lines) under(header, footer string) (text string) {
	if len(l.kept) > 0 {
		text = header + strings.Join(l.kept, "") + footer + "\n"
	}
	if l.leftOut > 0 {
		text += "And " + render.Count(l.leftOut, "more "+l.noun) + ", left out for length.\n\n"
	}
	return text
}

// Table is rows under a header.
type Table struct {
	lines
	columns []string
}

// Row adds a row of cells that are Markdown already.
func (t *Table) Row(cells ...string) {
	if len(t.kept) == mostRows {
		t.LeaveOut(1)
		return
	}
	t.add(rowOf(cells))
}

func rowOf(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func (t *Table) String() string {
	rule := slices.Repeat([]string{"---"}, len(t.columns))
	return t.under(rowOf(t.columns)+rowOf(rule), "")
}

// List is a bulleted list.
type List struct{ lines }

// Item adds an item that is Markdown already.
func (l *List) Item(item string) { l.add("- " + item + "\n") }

func (l *List) String() string { return l.under("", "") }

// Listing is a fenced block, in which nothing becomes a link or mentions a person.
type Listing struct {
	lines
	language string
}

// Line adds a line of any text.
func (l *Listing) Line(text string) {
	l.add(render.Shorten(safetext.Line(safetext.Valid(text)), mostRunes) + "\n")
}

func (l *Listing) String() string {
	fence := "```"
	for slices.ContainsFunc(l.kept, func(line string) bool { return strings.Contains(line, fence) }) {
		fence += "`"
	}
	return l.under(fence+l.language+"\n", fence+"\n")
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
