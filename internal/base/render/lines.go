package render

import (
	"bufio"
	"database/sql/driver"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/safetext"
)

// lines is a format with one line of cells for the header and for each row.
type lines struct {
	out   *bufio.Writer
	cell  func(driver.Value) string
	write func(cells []string) error
	rule  string // fills a line under the header, if there is one
	cells []string
}

func (l *lines) Begin(columns []string) error {
	header := make([]driver.Value, len(columns))
	for i, name := range columns {
		header[i] = name
	}
	if err := l.Row(header); err != nil || l.rule == "" {
		return err
	}
	return l.write(slices.Repeat([]string{l.rule}, len(columns)))
}

func (l *lines) Row(values []driver.Value) error {
	l.cells = l.cells[:0]
	for _, value := range values {
		l.cells = append(l.cells, l.cell(value))
	}
	return l.write(l.cells)
}

func (l *lines) End() error { return l.out.Flush() }

func joined(out *bufio.Writer, open, separator, closing string) func([]string) error {
	return func(cells []string) error {
		_, err := out.WriteString(open + strings.Join(cells, separator) + closing + "\n")
		return err
	}
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(value driver.Value) string {
	text, isText := value.(string)
	if start := strings.TrimLeft(text, ` "`); isText && start != "" && strings.ContainsRune("=+-@\t\r\n", rune(start[0])) {
		return "'" + text
	}
	return Text(value)
}

func csvCell(value driver.Value) string {
	// A carriage return alone would let the rest of the text overwrite a terminal's line.
	parts := strings.Split(inert(value), "\r\n")
	for i, part := range parts {
		parts[i] = safetext.Block(part)
	}
	return strings.Join(parts, "\r\n")
}

func tsvCell(value driver.Value) string { return safetext.Line(inert(value)) }

func markdownCell(value driver.Value) string { return safetext.Markdown(Text(value)) }
