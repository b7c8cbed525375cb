package render

import (
	"bufio"
	"database/sql/driver"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/spvdb/spvdb/internal/base/safetext"
)

const (
	// A page is held back to measure its columns. Later pages widen them where they must.
	pageRows  = 1000
	pageBytes = 4 << 20
	gap       = "  "
	narrowest = 6
	// widestPadding stops one long cell from padding every row of piped output.
	widestPadding = 120
)

type tableCell struct {
	text   string
	width  int
	number bool
}

type table struct {
	out   *bufio.Writer
	width int

	page    [][]tableCell
	bytes   int
	natural []int // of each column: its widest cell
	least   []int // its widest number, which is never cut
	started bool
}

func (t *table) Begin(columns []string) error {
	*t = table{out: t.out, width: t.width, natural: make([]int, len(columns)), least: make([]int, len(columns))}
	header := make([]driver.Value, len(columns))
	for i, name := range columns {
		header[i] = name
	}
	return t.Row(header)
}

func (t *table) Row(values []driver.Value) error {
	row := make([]tableCell, len(values))
	for i, value := range values {
		c := tableCell{text: safetext.Line(Text(value))}
		switch value.(type) {
		case nil:
			c.text = "NULL"
		case int64, float64:
			c.number, t.least[i] = true, max(t.least[i], len(c.text))
		}
		c.width = uniseg.StringWidth(c.text)
		row[i], t.natural[i], t.bytes = c, max(t.natural[i], c.width), t.bytes+len(c.text)
	}
	if t.page = append(t.page, row); len(t.page) < pageRows && t.bytes < pageBytes {
		return nil
	}
	return t.End()
}

func (t *table) End() error {
	widths := t.fit()
	for _, row := range t.page {
		t.writeRow(row, widths)
		if !t.started {
			rule := make([]tableCell, len(widths))
			for i, width := range widths {
				rule[i] = tableCell{text: strings.Repeat("-", width), width: width}
			}
			t.writeRow(rule, widths)
			t.started = true
		}
	}
	t.page, t.bytes = t.page[:0], 0
	return t.out.Flush()
}

// fit narrows the widest columns of text until the table fits.
func (t *table) fit() []int {
	widths := slices.Clone(t.natural)
	total := len(gap) * (len(widths) - 1)
	for i := range widths {
		if t.width == 0 {
			widths[i] = min(widths[i], widestPadding)
		} else {
			widths[i] = max(min(widths[i], t.width), t.least[i])
		}
		total += widths[i]
	}
	for ; t.width > 0 && total > t.width; total-- {
		widest := -1
		for i, width := range widths {
			if width > max(narrowest, t.least[i]) && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

func (t *table) writeRow(row []tableCell, widths []int) {
	var line strings.Builder
	for i, c := range row {
		if t.width > 0 && c.width > widths[i] {
			c.text = cut(c.text, widths[i])
			c.width = uniseg.StringWidth(c.text)
		}
		padding := strings.Repeat(" ", max(0, widths[i]-c.width))
		if c.number || t.least[i] > 0 && (!t.started || c.text == "NULL") {
			line.WriteString(padding + c.text + gap)
		} else {
			line.WriteString(c.text + padding + gap)
		}
	}
	text := strings.TrimRight(line.String(), " ")
	if t.width > 0 && uniseg.StringWidth(text) > t.width { // too many columns: the last ones go
		text = prefix(text, t.width-1)
		text = text[:max(0, strings.LastIndex(text, " "))] + "…"
	}
	_, _ = t.out.WriteString(text + "\n") // Flush reports the error
}

func prefix(text string, width int) string {
	end := 0
	for clusters := uniseg.NewGraphemes(text); clusters.Next() && clusters.Width() <= width; width -= clusters.Width() {
		_, end = clusters.Positions()
	}
	return text[:end]
}

// cut keeps the end of a path, which tells files apart, and the start of anything else.
func cut(text string, width int) string {
	if strings.Contains(text, "/") && !strings.Contains(text, " ") {
		return "…" + uniseg.ReverseString(prefix(uniseg.ReverseString(text), width-1))
	}
	return prefix(text, width-1) + "…"
}
