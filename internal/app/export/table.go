package export

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spvdb/spvdb/internal/app/outfile"
	"github.com/spvdb/spvdb/internal/base/columnar"
	"github.com/spvdb/spvdb/internal/db/relation"
)

var parquetKind = outfile.Kind{Name: "a Parquet file", Extensions: []string{extension}, Recognizes: outfile.StartsWith(columnar.Magic)}

// table is one relation's Parquet file being written.
type table struct {
	relation *relation.Relation
	path     string
	out      *outfile.File
	file     *columnar.File
	columns  []column // one for each of the relation's AllColumns
}

type column struct {
	encoding
	to []*columnar.Column
}

func createTable(r *relation.Relation, path string) (*table, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	out, err := outfile.Target{Path: path, Kind: parquetKind}.Create()
	if err != nil {
		return nil, err
	}
	t := &table{relation: r, path: path, out: out}
	var fields []columnar.Field
	for _, c := range r.AllColumns() {
		e := encodingOf(r, c)
		t.columns = append(t.columns, column{encoding: e})
		fields = append(fields, e.fields...)
	}
	t.file = columnar.NewFile(out, r.Name, fields)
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
	return int(written), errors.Join(err, t.out.Finish())
}
