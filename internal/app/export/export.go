// Package export writes a database as Parquet files, which exports from other machines can join.
package export

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/schema"
)

// Options adjusts [Parquet].
type Options struct {
	Relations []string // nil for all
	Progress  func(done, total int)
	Notify    func(string)
}

// Summary is what was written.
type Summary struct{ Relations, Rows int }

func choose(names []string) (chosen []*relation.Relation, err error) {
	var known []string
	for _, r := range schema.Catalog().Relations {
		if r.Hidden() {
			continue
		}
		if known = append(known, r.Name); names == nil || slices.Contains(names, r.Name) {
			chosen = append(chosen, r)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no relation %q%s", name, suggest.Hint(name, known))
		}
	}
	return chosen, nil
}

// Parquet writes each relation to dir/<relation>/<name>.parquet. The name is the database's own,
// so exporting again replaces its files and leaves those of other databases. The grammar's
// relations have one name everywhere, so that a dataset holds them once.
func Parquet(ctx context.Context, db *store.Reader, dir string, options Options) (summary Summary, err error) {
	relations, err := choose(options.Relations)
	if err != nil {
		return summary, err
	}
	if err := db.RequireComplete(); err != nil {
		return summary, err
	}
	var identity string
	if err := db.SQL().GetContext(ctx, &identity, `SELECT id FROM _identity`); err != nil {
		return summary, err
	}
	var all, derived []*table
	defer func() {
		for _, t := range all {
			t.discard()
		}
	}()
	for _, r := range relations {
		name := identity
		if r.Storage == relation.Static {
			name = "grammar"
		}
		t, err := createTable(r, filepath.Join(dir, r.Name, name+".parquet"))
		if err != nil {
			return summary, err
		}
		if all = append(all, t); r.PerModule() {
			derived = append(derived, t)
		} else if err := copyStored(db, t); err != nil {
			return summary, err
		}
	}
	if err := deriveAll(ctx, db, derived, options.Progress); err != nil {
		return summary, err
	}
	for _, t := range all { // finished before any is moved into place, so that a full disk leaves the last export whole
		err = errors.Join(err, t.finish())
		summary.Relations, summary.Rows = summary.Relations+1, summary.Rows+t.rows
	}
	for i := 0; i < len(all) && err == nil; i++ {
		err = all[i].publish()
	}
	if others, _ := os.ReadDir(filepath.Dir(all[0].path)); len(others) > 1 && err == nil {
		options.Notify(fmt.Sprintf("%s also holds exports of other databases, which read as one dataset with this one", dir))
	}
	return summary, err
}

// copyStored copies a relation that is not derived from modules.
func copyStored(db *store.Reader, t *table) error {
	query := "SELECT * FROM " + t.relation.Name
	if t.relation.Name == "files" {
		query = `SELECT label, root, path, container, sha256, error, folder, stem FROM files LEFT JOIN modules USING (module_id)`
	}
	cells, targets := make([]driver.Value, len(t.columns)), make([]any, len(t.columns))
	for i := range targets {
		targets[i] = (*any)(&cells[i])
	}
	return db.Each(query, func(rows *sql.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		return t.write([]parquet.Row{t.appendRow(nil, func(column int) driver.Value { return cells[column] })})
	})
}

type exportedModule struct {
	data []byte
	rows []relation.Rows // for each table
	err  error
}

// deriveAll decodes each module once for every table, which is quicker than reading stored rows.
func deriveAll(ctx context.Context, db *store.Reader, tables []*table, progress func(done, total int)) error {
	var ids []int64
	if err := db.SQL().SelectContext(ctx, &ids, `SELECT module_id FROM modules ORDER BY 1`); err != nil || len(tables) == 0 {
		return err
	}
	produce := func(_ context.Context, emit parallel.Emit[*exportedModule]) error {
		for _, id := range ids {
			data, err := db.Content(id)
			if err == nil {
				err = emit(&exportedModule{data: data}, len(data))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	work := func(e *exportedModule) {
		var m *analysis.Unit
		m, e.err = analysis.Open(e.data)
		for i := 0; i < len(tables) && e.err == nil; i++ {
			var rows relation.Rows
			rows, e.err = tables[i].relation.Rows(m)
			e.rows = append(e.rows, rows)
		}
	}
	done := 0
	return parallel.Run(ctx, 0, produce, work, func(e *exportedModule) error {
		sum := sha256.Sum256(e.data)
		hash := driver.Value(hex.EncodeToString(sum[:]))
		var aside errgroup.Group
		for i := len(e.rows) - 1; i >= 0 && e.err == nil; i-- {
			if t := tables[i]; t.relation.Storage == relation.OnDemand { // operands has more rows than all the others
				aside.Go(func() error { return t.writeModule(hash, e.rows[i]) })
			} else {
				e.err = t.writeModule(hash, e.rows[i])
			}
		}
		done++
		progress(done, len(ids))
		return errors.Join(e.err, aside.Wait())
	})
}
