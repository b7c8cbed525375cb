package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// onDemand decodes stored modules for the relations that have no table. It reads through the
// connection that is running the query, so it sees the same snapshot.
type onDemand struct {
	catalog *Catalog
	lean    bool
	raw     driver.Conn
	ctx     context.Context // of the running query, if it can be cancelled
	failure error
	first   driver.Stmt
	recent  []*decoded // most recently used first
}

// A join comes back to the same few modules row after row.
const (
	recentModules = 16
	recentBytes   = 4 << 20
)

type decoded struct {
	id     int64
	module *analysis.Unit
	tables map[*relation.Relation]*decodedRows
}

type decodedRows struct {
	relation.Rows
	indexes map[int]map[int64][]int
}

func (d *decoded) rows(r *relation.Relation) (*decodedRows, error) {
	if d.tables[r] == nil {
		rows, err := r.Rows(d.module)
		if err != nil {
			return nil, fmt.Errorf("module %d: %w", d.id, err)
		}
		d.tables[r] = &decodedRows{rows, map[int]map[int64][]int{}}
	}
	return d.tables[r], nil
}

// matching returns the rows in which an integer column has this value.
func (d *decodedRows) matching(column int, value int64) []int {
	if d.indexes[column] == nil {
		index := map[int64][]int{}
		for row := range d.Len {
			if cell, ok := d.Cell(row, column).(int64); ok {
				index[cell] = append(index[cell], row)
			}
		}
		d.indexes[column] = index
	}
	return d.indexes[column][value]
}

// note keeps a cursor's error, whose message SQLite drops.
func (o *onDemand) note(err error) {
	if err != nil {
		o.failure = err
	}
}

// load returns the first module with an id from low to high, or nil.
func (o *onDemand) load(low, high int64) (*decoded, error) {
	d, err := o.find(low, high)
	if err != nil || d == nil {
		o.note(err)
		return nil, err
	}
	if len(o.recent) == 0 || o.recent[0] != d {
		o.recent = slices.Insert(slices.DeleteFunc(o.recent, func(other *decoded) bool { return other == d }), 0, d)
	}
	bytes := 0
	for i, kept := range o.recent {
		if bytes += len(kept.module.Bytes); i >= recentModules || i >= 2 && bytes > recentBytes {
			o.recent = slices.Delete(o.recent, i, len(o.recent))
			break
		}
	}
	return d, nil
}

func (o *onDemand) find(low, high int64) (*decoded, error) {
	if o.ctx != nil && o.ctx.Err() != nil {
		return nil, o.ctx.Err()
	}
	if i := slices.IndexFunc(o.recent, func(d *decoded) bool { return d.id == low }); i >= 0 {
		return o.recent[i], nil
	}
	id, stored, err := o.fetch(low, high)
	if err != nil || stored == nil {
		return nil, err
	}
	data, err := decompress(id, stored)
	if err != nil {
		return nil, err
	}
	module, err := analysis.Open(data)
	if err != nil {
		return nil, fmt.Errorf("stored module %d: %w", id, err)
	}
	return &decoded{id, module, map[*relation.Relation]*decodedRows{}}, nil
}

func (o *onDemand) fetch(low, high int64) (id int64, stored []byte, err error) {
	if o.first == nil {
		o.first, err = o.raw.Prepare(`SELECT module_id, packed FROM main.modules CROSS JOIN main._content USING (module_id)
			WHERE module_id BETWEEN ? AND ? ORDER BY module_id LIMIT 1`)
		if err != nil {
			return 0, nil, err
		}
	}
	rows, err := o.first.(driver.StmtQueryContext).QueryContext(context.Background(), []driver.NamedValue{{Ordinal: 1, Value: low}, {Ordinal: 2, Value: high}})
	if err != nil {
		return 0, nil, err
	}
	defer rows.Close()
	row := make([]driver.Value, 2)
	if err := rows.Next(row); errors.Is(err, io.EOF) {
		return 0, nil, nil
	} else if err != nil {
		return 0, nil, err
	}
	id, _ = row[0].(int64)
	if stored, _ = row[1].([]byte); stored == nil {
		return 0, nil, fmt.Errorf("the stored bytes of module %d are missing", id)
	}
	return id, stored, nil
}

func (o *onDemand) close() error {
	if o.first == nil {
		return nil
	}
	return o.first.Close()
}
