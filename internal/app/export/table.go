package export

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/store"
)

// Some thirty files are open at once, and each holds one row group in memory.
const (
	rowsPerGroup = 250_000
	rowsPerWrite = 256
	pageBytes    = 64 << 10
	// dictionaryBytes stops a dictionary of values that do not repeat, such as source texts.
	dictionaryBytes = 1 << 20
)

var compression = &zstd.Codec{Level: zstd.SpeedFastest}

// table is one Parquet file being written.
type table struct {
	relation *relation.Relation
	columns  []relation.Column
	// exactText adds value_text, for mixed values that have no bits beside them.
	exactText bool
	path      string
	file      *os.File
	writer    *parquet.GenericWriter[parquet.Row]
	batch     []parquet.Row
	rows      int
}

func createTable(r *relation.Relation, path string) (t *table, err error) {
	t = &table{relation: r, columns: r.AllColumns(), path: path, batch: make([]parquet.Row, rowsPerWrite)}
	has := func(name string) bool {
		return slices.ContainsFunc(t.columns, func(c relation.Column) bool { return c.Name == name })
	}
	t.exactText = t.columns[len(t.columns)-1].Type == relation.Mixed && !has("bits")
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	// Readers of a dataset pass over names that start with a dot.
	if t.file, err = os.Create(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".partial")); err != nil {
		return nil, err
	}
	t.writer = parquet.NewGenericWriter[parquet.Row](t.file, t.schema(), parquet.Compression(compression),
		parquet.MaxRowsPerRowGroup(rowsPerGroup), parquet.PageBufferSize(pageBytes), parquet.DictionaryMaxBytes(dictionaryBytes))
	return t, nil
}

// schema is built from a struct type, the one way to keep the columns in their order.
func (t *table) schema() *parquet.Schema {
	var fields []reflect.StructField
	add := func(name string, typ reflect.Type, options string) {
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", len(fields)), Type: typ, Tag: reflect.StructTag(`parquet:"` + name + ",optional" + options + `"`)})
	}
	for _, c := range t.columns {
		switch {
		case c.Name != relation.ModuleID.Name && (c.Type == relation.Integer || c.Type == relation.Boolean):
			add(c.Name, reflect.TypeFor[int64](), "")
		case c.Type == relation.Mixed:
			add(c.Name, reflect.TypeFor[float64](), "")
		case c.Type == relation.Array:
			add(c.Name, reflect.TypeFor[string](), ",plain")
		default:
			add(c.Name, reflect.TypeFor[string](), ",dict")
		}
	}
	if t.exactText {
		add("value_text", reflect.TypeFor[string](), ",dict")
	}
	return parquet.NewSchema(t.relation.Name, parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface()))
}

func (t *table) appendRow(row parquet.Row, cell func(column int) driver.Value) parquet.Row {
	add := func(value driver.Value) {
		switch v := value.(type) {
		case int64:
			row = append(row, parquet.Int64Value(v).Level(0, 1, len(row)))
		case nil:
			row = append(row, parquet.NullValue().Level(0, 0, len(row)))
		default:
			row = append(row, parquet.ValueOf(v).Level(0, 1, len(row)))
		}
	}
	for i := range t.columns {
		value := cell(i)
		if t.columns[i].Type != relation.Mixed {
			add(value)
			continue
		}
		number, exact := asDouble(value)
		if _, isText := value.(string); isText && t.exactText {
			number = nil // a string operand is no number, whatever it spells
		}
		if add(number); t.exactText && !exact {
			add(render.Text(value))
		} else if t.exactText {
			add(nil)
		}
	}
	return row
}

// asDouble returns a mixed value as a float64 or NULL, and whether that says all of it.
func asDouble(value driver.Value) (number driver.Value, exact bool) {
	const largestExact = 1 << 53
	switch v := value.(type) {
	case int64:
		return float64(v), v >= -largestExact && v <= largestExact
	case string:
		if f, err := strconv.ParseFloat(v, 64); err == nil {
			return f, false
		}
		return nil, false
	}
	return value, true
}

func (t *table) writeModule(hash driver.Value, rows relation.Rows) error {
	for start := 0; start < rows.Len; start += len(t.batch) {
		batch := t.batch[:min(len(t.batch), rows.Len-start)]
		for i := range batch {
			batch[i] = t.appendRow(batch[i][:0], func(column int) driver.Value {
				if column == 0 {
					return hash
				}
				return store.Present(&t.columns[column], rows.Cell(start+i, column-1))
			})
		}
		if err := t.write(batch); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) write(rows []parquet.Row) error {
	n, err := t.writer.WriteRows(rows)
	t.rows += n
	return err
}

func (t *table) finish() error { return errors.Join(t.writer.Close(), t.file.Close()) }

func (t *table) publish() error { return os.Rename(t.file.Name(), t.path) }

// discard removes a file that was not published.
func (t *table) discard() {
	_ = t.file.Close()
	_ = os.Remove(t.file.Name())
}
