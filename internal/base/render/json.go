package render

import (
	"bufio"
	"bytes"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/safetext"
)

// unescapedControls are those that encoding/json leaves as they are, and a terminal may obey.
var unescapedControls = pattern.Lazy(`[\x7f-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// Marshal returns v as JSON that is safe on a terminal, on one line unless indent is given.
func Marshal[T any](v T, indent string) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(v)
	encoded := bytes.TrimSpace(text.Bytes())
	if bytes.ContainsFunc(encoded, func(r rune) bool { return r >= 0x7f }) {
		encoded = unescapedControls().ReplaceAllFunc(encoded, func(c []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(c)[0]) })
	}
	return safetext.LogJSON(encoded), err
}

// JSON writes v as an indented document.
func JSON[T any](w io.Writer, v T) error {
	text, err := Marshal(v, "  ")
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}

func jsonValue(value driver.Value) []byte {
	switch value.(type) {
	case nil:
		return []byte("null")
	case int64, float64:
		return []byte(Text(value))
	}
	text, _ := Marshal(safetext.Valid(Text(value)), "") // a string always encodes
	return text
}

// Object returns a row as a JSON object with its keys in column order.
func Object(columns []string, values []driver.Value) json.RawMessage {
	return object(jsonKeys(columns), values)
}

func jsonKeys(columns []string) (keys [][]byte) {
	for _, name := range columns {
		keys = append(keys, jsonValue(name))
	}
	return keys
}

func object(keys [][]byte, values []driver.Value) []byte {
	text := []byte{'{'}
	for i, value := range values {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(append(text, keys[i]...), ':'), jsonValue(value)...)
	}
	return append(text, '}')
}

type jsonRows struct {
	out   *bufio.Writer
	array bool
	keys  [][]byte
	rows  int
}

func (j *jsonRows) Begin(columns []string) error {
	j.keys, j.rows = jsonKeys(columns), 0
	return nil
}

func (j *jsonRows) Row(values []driver.Value) error {
	layout := "%s\n"
	if j.rows++; j.array {
		if layout = ",\n%s"; j.rows == 1 {
			layout = "[\n%s"
		}
	}
	_, err := fmt.Fprintf(j.out, layout, object(j.keys, values))
	return err
}

func (j *jsonRows) End() error {
	switch {
	case j.array && j.rows == 0:
		fmt.Fprint(j.out, "[]\n")
	case j.array:
		fmt.Fprint(j.out, "\n]\n")
	}
	return j.out.Flush()
}
