// Package render writes rows as a table, CSV, TSV, JSON or Markdown. In every format, text from
// shaders stays text.
package render

import (
	"bufio"
	"database/sql/driver"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// Writer takes results one after another. End flushes.
type Writer interface {
	Begin(columns []string) error
	Row(values []driver.Value) error
	End() error
}

// Formats lists the formats that [New] takes.
var Formats = []string{"table", "csv", "tsv", "json", "jsonl", "markdown"}

// New returns a writer for one of [Formats]. A table is cut to width columns, unless that is 0.
func New(format string, w io.Writer, width int) Writer {
	out := bufio.NewWriterSize(w, 64<<10)
	switch format {
	case "csv":
		quoting := csv.NewWriter(out)
		return &lines{out: out, cell: csvCell, write: func(cells []string) error {
			if len(cells) == 1 && cells[0] == "" { // readers skip an empty line
				_, err := out.WriteString("\"\"\n")
				return err
			}
			return quoting.Write(cells) // which writes straight into out, as that is buffered already
		}}
	case "tsv":
		return &lines{out: out, cell: tsvCell, write: joined(out, "", "\t", "")}
	case "markdown":
		return &lines{out: out, cell: markdownCell, write: joined(out, "| ", " | ", " |"), rule: "---"}
	case "json", "jsonl":
		return &jsonRows{out: out, array: format == "json"}
	}
	return &table{out: out, width: width}
}

// All writes one whole result.
func All(w Writer, columns []string, rows [][]driver.Value) error {
	err := w.Begin(columns)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = w.Row(rows[i])
	}
	if err != nil {
		return err
	}
	return w.End()
}

// Text returns a value as plain text, empty for NULL. It is not yet safe to show.
func Text(value driver.Value) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return realText(v)
	case []byte:
		return "x'" + hex.EncodeToString(v) + "'"
	}
	return fmt.Sprint(value)
}

// realText keeps a real apart from an integer, and spells an infinity so that it reads back.
func realText(f float64) string {
	switch magnitude := math.Abs(f); {
	case math.IsInf(f, 0):
		return strings.Replace(strings.TrimPrefix(fmt.Sprint(f), "+"), "Inf", "1e999", 1)
	case magnitude != 0 && (magnitude < 1e-5 || magnitude >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
