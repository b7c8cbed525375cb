package export

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spvdb/spvdb/internal/base/columnar"
	"github.com/spvdb/spvdb/internal/db/relation"
)

// table is one relation's Parquet file being written.
type table struct {
	relation *relation.Relation
	path     string
	partial  *os.File
	file     *columnar.File
	columns  []column // one for each of the relation's AllColumns
}

type column struct {
	encoding
	to []*columnar.Column
}

func createTable(r *relation.Relation, path string) (*table, error) {
	dir, name := filepath.Split(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	// Readers of a dataset pass over names that start with a dot.
	partial, err := os.Create(filepath.Join(dir, "."+name+".partial"))
	if err != nil {
		return nil, err
	}
	t := &table{relation: r, path: path, partial: partial}
	var fields []columnar.Field
	for _, c := range r.AllColumns() {
		e := encodingOf(r, c)
		t.columns = append(t.columns, column{encoding: e})
		fields = append(fields, e.fields...)
	}
	t.file = columnar.NewFile(partial, r.Name, fields)
	rest := t.file.Columns
	for i, c := range t.columns {
		t.columns[i].to, rest = rest[:len(c.fields)], rest[len(c.fields):]
	}
	return t, nil
}

// addRow takes a cell for each column.
func (t *table) addRow(row []relation.Cell) error {
	for i, c := range t.columns {
		c.add(c.to, row[i:i+1])
	}
	return t.file.EndRows()
}

func (t *table) finish() (rows int, err error) {
	written, err := t.file.Finish()
	return int(written), errors.Join(err, t.partial.Close())
}

func (t *table) publish() error { return os.Rename(t.partial.Name(), t.path) }

// discard removes a file that was not published.
func (t *table) discard() {
	_ = t.partial.Close()
	_ = os.Remove(t.partial.Name())
}
