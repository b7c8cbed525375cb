// Package listing picks and orders files, for whoever has no SQL to write.
package listing

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Request is a page of a listing.
type Request struct {
	Filter
	// Sort is empty or "path", or else one of [StoredOrders] or a metric, of which the greatest comes first.
	Sort          string
	Offset, Limit int // a Limit of 0 is none
}

// StoredOrders are the columns of modules to sort by. They need no module decoded.
var StoredOrders = []string{"module_size", "instruction_count"}

// Row is a file. What it says of the module is unknown if there is an Error.
type Row struct {
	provenance.File
	ModuleID         int64
	Stages           []string
	ModuleSize       maybe.Int
	InstructionCount maybe.Int
	Figure           maybe.Int // of the metric sorted by, for the worst entry point
	Error            string
}

// Page is some rows of those that fit.
type Page struct {
	Rows   []Row
	Total  int
	Metric string // that Figure is of; may be empty
}

// Read returns the page. Only sorting by a metric decodes modules: those that fit the filter.
func (r Request) Read(ctx context.Context, db corpus.Corpus) (page Page, err error) {
	if r.Sort == "size" {
		r.Sort = "module_size"
	}
	var sortedBy metric.Set
	if r.Sort != "" && r.Sort != "path" && !slices.Contains(StoredOrders, r.Sort) {
		m, err := metric.Named(r.Sort)
		if err != nil {
			return page, err
		}
		sortedBy, page.Metric = metric.Set{m}, m.Name
	}
	where, err := r.condition()
	if err := cmp.Or(err, r.checkGlobs()); err != nil {
		return page, err
	}
	if sortedBy == nil && r.isAllInSQL() && r.Limit > 0 {
		err = r.readInSQL(db, where, &page)
	} else {
		err = r.readAll(ctx, db, where, sortedBy, &page)
	}
	if err != nil {
		return page, err
	}
	return page, addStages(db, page.Rows)
}

func (r Request) readInSQL(db corpus.Corpus, where condition, page *Page) error {
	count := func(rows *sql.Rows) error { return rows.Scan(&page.Total) }
	if err := db.Each("SELECT count(*) FROM files f WHERE "+where.String(), count, where.args...); err != nil {
		return err
	}
	return r.each(db, where, r.Limit, r.Offset, func(row Row) { page.Rows = append(page.Rows, row) })
}

func (r Request) readAll(ctx context.Context, db corpus.Corpus, where condition, sortedBy metric.Set, page *Page) error {
	var rows []Row
	var ids []int64
	err := r.each(db, where, -1, 0, func(row Row) {
		if r.fits(row.File) {
			rows, ids = append(rows, row), append(ids, row.ModuleID)
		}
	})
	if err == nil && sortedBy != nil {
		var modules map[int64]metric.Module
		modules, err = sortedBy.Read(ctx, db, ids)
		for i := range rows {
			rows[i].Figure = modules[rows[i].ModuleID].Worst(0)
		}
		slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(rank(b.Figure), rank(a.Figure)) })
	}
	page.Total, page.Rows = len(rows), rows[min(r.Offset, len(rows)):]
	if r.Limit > 0 {
		page.Rows = page.Rows[:min(r.Limit, len(page.Rows))]
	}
	return err
}

// rank puts an unknown figure below every known one.
func rank(figure maybe.Int) int64 {
	if !figure.Known {
		return -1
	}
	return figure.V
}

// each picks and orders the files first, so that a page reads only its own modules.
func (r Request) each(db corpus.Corpus, where condition, limit, offset int, visit func(Row)) error {
	key, order := "0", "label, root, path"
	if slices.Contains(StoredOrders, r.Sort) {
		key, order = "(SELECT "+r.Sort+" FROM modules m WHERE m.module_id = f.module_id)", "sort_key DESC, "+order
	}
	query := fmt.Sprintf(`SELECT coalesce(label, ''), root, path, coalesce(p.module_id, 0), coalesce(error, ''),
		(SELECT module_size FROM modules m WHERE m.module_id = p.module_id), (SELECT instruction_count FROM modules m WHERE m.module_id = p.module_id)
		FROM (SELECT label, root, path, module_id, error, %s AS sort_key FROM files f WHERE %s ORDER BY %s LIMIT ? OFFSET ?) p ORDER BY %[3]s`,
		key, where.String(), order)
	return db.Each(query, func(rows *sql.Rows) error {
		var row Row
		var size, count sql.Null[int64]
		err := rows.Scan(&row.Label, &row.Root, &row.Path, &row.ModuleID, &row.Error, &size, &count)
		row.ModuleSize, row.InstructionCount = maybe.If(size.V, size.Valid), maybe.If(count.V, count.Valid)
		visit(row)
		return err
	}, slices.Concat(where.args, []driver.Value{int64(limit), int64(offset)})...)
}

func addStages(db corpus.Corpus, rows []Row) error {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = fmt.Sprint(row.ModuleID)
	}
	stages := map[int64][]string{}
	const query = "SELECT module_id, stage FROM entry_points WHERE module_id IN (SELECT value FROM json_each(?)) AND stage NOTNULL ORDER BY 1, entry_id"
	err := db.Each(query, func(rows *sql.Rows) error {
		var id int64
		var stage string
		err := rows.Scan(&id, &stage)
		if !slices.Contains(stages[id], stage) {
			stages[id] = append(stages[id], stage)
		}
		return err
	}, "["+strings.Join(ids, ",")+"]")
	for i := range rows {
		rows[i].Stages = stages[rows[i].ModuleID]
	}
	return err
}

// Unjudged counts the files that hold no module to ask, if the filter asks something of modules.
func (f Filter) Unjudged(db corpus.Corpus) (count int, err error) {
	if len(f.Stages)+len(f.Capabilities)+len(f.Bindings) == 0 {
		return 0, nil
	}
	err = db.Each("SELECT count(*) FROM files WHERE module_id IS NULL", func(rows *sql.Rows) error { return rows.Scan(&count) })
	return count, err
}
