// Package virtual is the virtual tables through which SQL reads the relations that are decoded on demand.
package virtual

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/content"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// Source decodes stored modules for the relations that have no table. It reads through the
// connection that is running the query, so it sees the same snapshot.
type Source struct {
	conn    *sqlite.Conn
	layout  *catalog.Layout
	shelf   content.Shelf
	ctx     context.Context // of the running statement
	failure error
	recent  []*decoded // most recently used first
	decodes atomic.Int64
}

// Attach names the database, before any table is created and whenever its layout has changed.
func (o *Source) Attach(conn *sqlite.Conn, layout *catalog.Layout) {
	o.conn, o.layout = conn, layout
	o.shelf = content.NewShelf(conn.NestedValues, layout.Modules())
	o.reset(context.Background())
}

// During runs one statement, which ctx can cancel. If a table failed, it returns that error, whose
// message SQLite drops. Nothing decoded outlives the statement, as the next may see other modules.
func (o *Source) During(ctx context.Context, run func() error) error {
	o.reset(ctx)
	defer o.reset(context.Background())
	err := run()
	if err != nil && o.failure != nil {
		return o.conn.Explain(o.failure)
	}
	return err
}

func (o *Source) reset(ctx context.Context) { o.ctx, o.failure, o.recent = ctx, nil, nil }

// Decodes returns how many times a module has been decoded. Any goroutine may ask.
func (o *Source) Decodes() int64 { return o.decodes.Load() }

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
func (o *Source) note(err error) {
	if err != nil {
		o.failure = err
	}
}

// load returns the first module with an id from low to high, or nil.
func (o *Source) load(low, high int64) (*decoded, error) {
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

func (o *Source) find(low, high int64) (*decoded, error) {
	if o.ctx.Err() != nil {
		return nil, o.ctx.Err()
	}
	if i := slices.IndexFunc(o.recent, func(d *decoded) bool { return d.id == low }); i >= 0 {
		return o.recent[i], nil
	}
	page, err := o.shelf.Page(low, high, 1)
	if err != nil || len(page) == 0 {
		return nil, err
	}
	id := page[0].Key
	data, err := page[0].Load()
	if err != nil {
		return nil, err
	}
	module, err := analysis.Open(data)
	if err != nil {
		return nil, fmt.Errorf("stored module %d: %w", id, err)
	}
	o.decodes.Add(1)
	return &decoded{id, module, map[*relation.Relation]*decodedRows{}}, nil
}
