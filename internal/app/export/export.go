// Package export writes a database as Parquet files, which exports from other machines can join.
package export

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
)

// All stands for every relation in [Options.Relations].
const All = "all"

// Options adjusts [Parquet].
type Options struct {
	Relations []string // nil for all but the bulky ones
	Progress  func(done, total int)
	Notify    func(string)
}

// Summary is what was written.
type Summary struct{ Relations, Rows int }

func choose(names []string) ([]*relation.Relation, error) {
	var chosen []*relation.Relation
	known := []string{All}
	for _, r := range tables.Catalog.Relations {
		if r.Hidden() {
			continue
		}
		known = append(known, r.Name)
		if names == nil && !r.Bulky || slices.Contains(names, r.Name) || slices.Contains(names, All) {
			chosen = append(chosen, r)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no relation %q%s", name, suggest.Hint(name, known))
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("the list of relations to export is empty")
	}
	return chosen, nil
}

// Parquet writes each relation to dir/<relation>/<name>.parquet. The name is the database's own,
// so exporting again replaces its files and leaves those of other databases. The grammar's
// relations have one name everywhere, so that a dataset holds them once.
func Parquet(ctx context.Context, db *store.Reader, dir string, options Options) (Summary, error) {
	relations, err := choose(options.Relations)
	if err != nil {
		return Summary{}, err
	}
	if err := db.RequireComplete(); err != nil {
		return Summary{}, err
	}
	var identity string
	if err := db.SQL().GetContext(ctx, &identity, `SELECT id FROM _identity`); err != nil {
		return Summary{}, err
	}

	folder := fspath.Real(dir)
	var tables []*table
	defer func() {
		for _, t := range tables {
			t.discard()
		}
	}()
	for _, r := range relations {
		name := identity
		if r.Storage == relation.Static {
			name = "grammar"
		}
		t, err := createTable(r, filepath.Join(folder, r.Name, name+".parquet"))
		if err != nil {
			return Summary{}, err
		}
		tables = append(tables, t)
	}
	if err := fill(ctx, db, tables, options.Progress); err != nil {
		return Summary{}, err
	}
	summary, err := publish(tables)
	if err != nil {
		return Summary{}, err
	}
	if slices.ContainsFunc(tables, hasCompany) {
		options.Notify(fmt.Sprintf("%s also holds exports of other databases, which read as one dataset with this one", dir))
	}
	return summary, nil
}

// publish finishes every file before it moves any into place, so that a full disk leaves the last
// export whole.
func publish(tables []*table) (Summary, error) {
	summary := Summary{Relations: len(tables)}
	for _, t := range tables {
		rows, err := t.finish()
		if err != nil {
			return Summary{}, err
		}
		summary.Rows += rows
	}
	for _, t := range tables {
		if err := t.publish(); err != nil {
			return Summary{}, err
		}
	}
	return summary, nil
}

func hasCompany(t *table) bool {
	files, _ := os.ReadDir(filepath.Dir(t.path))
	return len(files) > 1
}
