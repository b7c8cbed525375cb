// Package csvfile reads CSV as spreadsheets save it: with a byte-order mark or in UTF-16, with
// commas, semicolons or tabs, and with a title above the header.
package csvfile

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/textfile"
)

// File is the rows that are not blank.
type File struct {
	Path string
	Rows []Row
	// DecimalComma says that commas do not part the cells, so that one in a number may be its decimal mark.
	DecimalComma bool
}

// Row is cells with no space around them, and the line that they start on.
type Row struct {
	Line  int
	Cells []string
}

// Read reads a whole file.
func Read(path string) (*File, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(data, []byte("\n")) { // Excel's "CSV (Macintosh)"
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	reader := csv.NewReader(bytes.NewReader(data))
	reader.Comma = separatorOf(data)
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = reader.Comma != '\t'
	f := &File{Path: path, DecimalComma: reader.Comma != ','}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return f, nil
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, f.ErrorAt(Row{Line: syntax.StartLine}, syntax.Err)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if line, _ := reader.FieldPos(0); width(cells) > 0 {
			f.Rows = append(f.Rows, Row{line, cells})
		}
	}
}

// inCell is text that parts no cells: what is quoted, and what may be a decimal comma.
var inCell = pattern.Lazy(`"[^"]*"|\d,\d`)

// separatorOf returns the one that the most lines have, since a title or a cell may hold another.
func separatorOf(data []byte) rune {
	const sample = 64 << 10
	data = inCell().ReplaceAll(data[:min(len(data), sample)], nil)
	best, most := ',', 0
	for _, separator := range "\t;," {
		lines := 0
		for line := range bytes.Lines(data) {
			if bytes.ContainsRune(line, separator) {
				lines++
			}
		}
		if lines > most {
			best, most = separator, lines
		}
	}
	return best
}

// width counts the cells up to the last that has text.
func width(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// ErrorAt names the file and the row's line.
func (f *File) ErrorAt(row Row, err error) error {
	return fmt.Errorf("%s: line %d: %w", f.Path, row.Line, err)
}

// Table returns the header and the rows below it, each with one cell for each name in the header.
// The header is the first row that isHeader accepts, and with nil the first that is no title.
func (f *File) Table(isHeader func(Row) bool) (header Row, rows []Row, err error) {
	var start int
	if isHeader != nil {
		start = slices.IndexFunc(f.Rows, isHeader)
	} else {
		start = max(0, slices.IndexFunc(f.Rows, func(r Row) bool { return width(r.Cells) > 1 }))
	}
	if start < 0 || len(f.Rows) == 0 {
		return Row{}, nil, fmt.Errorf("%s: %w", f.Path, ErrNoHeader)
	}
	columns := width(f.Rows[start].Cells)
	rows = slices.Clone(f.Rows[start:])
	for i, row := range rows {
		if err := checkRow(row.Cells, columns); err != nil {
			return Row{}, nil, f.ErrorAt(row, err)
		}
		rows[i].Cells = row.Cells[:columns]
	}
	if err := checkHeader(rows[0].Cells); err != nil {
		return Row{}, nil, f.ErrorAt(rows[0], err)
	}
	return rows[0], rows[1:], nil
}

// ErrNoHeader is for a file that is empty, or has no row that was accepted as its header.
var ErrNoHeader = errors.New("it has no header")

func checkRow(cells []string, columns int) error {
	if len(cells) < columns || width(cells) > columns {
		return fmt.Errorf("the header has %d columns, and this row has %d", columns, len(cells))
	}
	if slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }) {
		return errors.New("it is not UTF-8; save the file as CSV UTF-8")
	}
	return nil
}

func checkHeader(names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		if name != "" && seen[name] {
			return fmt.Errorf("two columns are named %s", name)
		}
		seen[name] = true
	}
	return nil
}
