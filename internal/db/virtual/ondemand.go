// Package virtual is the virtual tables through which SQL reads the relations that are decoded on demand.
package virtual

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/content"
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
	words   boxedWords
	decodes atomic.Int64
}

// Attach names the database, before any table is created and whenever its layout has changed.
// Only the modules that meet the condition are decoded, as in [content.Shelf.Where].
func (o *Source) Attach(conn *sqlite.Conn, layout *catalog.Layout, condition string) {
	o.conn, o.layout = conn, layout
	o.shelf = content.NewShelf(conn.NestedValues, layout.Modules()).Where(condition)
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

// note keeps a cursor's error, whose message SQLite drops.
func (o *Source) note(err error) {
	if err != nil {
		o.failure = err
	}
}

// recall returns the module if it was decoded lately, or nil.
func (o *Source) recall(id int64) *decoded {
	for i, d := range o.recent {
		if d.id == id {
			copy(o.recent[1:], o.recent[:i])
			o.recent[0] = d
			return d
		}
	}
	return nil
}

func (o *Source) remember(d *decoded) {
	o.recent = slices.Insert(o.recent, 0, d)
	bytes := 0
	for i, kept := range o.recent {
		bytes += len(kept.unit.Bytes)
		if i >= recentModules || i >= 2 && bytes > recentBytes {
			o.recent = slices.Delete(o.recent, i, len(o.recent))
			return
		}
	}
}

// decode returns the first module with an id from low to high, or nil.
func (o *Source) decode(low, high int64) (*decoded, error) {
	page, err := o.shelf.Page(low, high, 1)
	if err != nil || len(page) == 0 {
		return nil, err
	}
	id := page[0].Key
	if d := o.recall(id); d != nil {
		return d, nil
	}
	data, err := page[0].Load()
	if err != nil {
		return nil, err
	}
	unit, err := analysis.Open(data)
	if err != nil {
		return nil, inModule(id, err)
	}
	o.decodes.Add(1)
	d := &decoded{id: id, unit: unit}
	o.remember(d)
	return d, nil
}
