// Package export writes a database as Parquet files, which exports from other machines can join.
package export

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/render"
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
	if dir == "" {
		return Summary{}, errors.New("the name of the folder is empty")
	}
	if err := db.RequireComplete(); err != nil {
		return Summary{}, err
	}
	e := &exporter{folder: fspath.Real(dir)}
	defer e.discard()
	if err := e.claim(ctx, db); err != nil {
		return Summary{}, err
	}
	if err := e.create(slices.Concat(relations, e.leftBehind(relations, options.Notify))); err != nil {
		return Summary{}, err
	}
	if err := fill(ctx, db, e.tables, options.Progress); err != nil {
		return Summary{}, err
	}
	summary, err := e.publish()
	if err != nil {
		return Summary{}, err
	}
	if slices.ContainsFunc(e.tables, hasCompany) {
		options.Notify(fmt.Sprintf("%s also holds exports of other databases, which read as one dataset with this one", dir))
	}
	return summary, nil
}

// exporter is one export under way.
type exporter struct {
	folder string
	source source
	slot   *slot
	tables []*table
}

func (e *exporter) claim(ctx context.Context, db *store.Reader) (err error) {
	if e.source, err = sourceOf(ctx, db); err != nil {
		return err
	}
	if e.slot, err = e.source.slotIn(e.folder); err != nil {
		return err
	}
	if len(e.slot.files) > 0 && e.slot.origin.Build == "" && e.source.Build != "" {
		return fmt.Errorf("%s holds every build of this database, which one build would replace; export it to another folder", e.folder)
	}
	return nil
}

// leftBehind returns the relations that are not asked for, and whose files would keep an earlier state.
func (e *exporter) leftBehind(asked []*relation.Relation, notify func(string)) (others []*relation.Relation) {
	const few = 3
	stale := e.slot.stale(e.source.origin)
	var names []string
	for _, r := range tables.Catalog.Relations {
		if slices.Contains(stale, r.Name) && !slices.Contains(asked, r) {
			others, names = append(others, r), append(names, r.Name)
		}
	}
	if len(others) > 0 {
		notify("the folder has an earlier state of " + render.Few(names, few) + ", so those are exported too")
	}
	return others
}

func (e *exporter) path(relation, name string) string {
	return filepath.Join(e.folder, relation, name+extension)
}

func (e *exporter) create(relations []*relation.Relation) error {
	written := e.source.origin
	if e.source.isCopyOf(e.slot.origin) { // an unchanged copy does not take over the original's files
		written.Database = e.slot.origin.Database
	}
	note, err := written.note()
	if err != nil {
		return err
	}
	for _, r := range relations {
		name := e.slot.name
		if r.Storage == relation.Static {
			name = "grammar"
		}
		t, err := createTable(r, e.path(r.Name, name))
		if err != nil {
			return err
		}
		if r.Storage != relation.Static {
			t.file.SetNote(originKey, note)
		}
		e.tables = append(e.tables, t)
	}
	return nil
}

// publish finishes every file before it moves any into place, so that a full disk leaves the last
// export whole. The earlier state goes first, so that not even a crash leaves two.
func (e *exporter) publish() (Summary, error) {
	summary := Summary{Relations: len(e.tables)}
	for _, t := range e.tables {
		rows, err := t.finish()
		if err != nil {
			return Summary{}, err
		}
		summary.Rows += rows
	}
	now, err := e.source.slotIn(e.folder)
	if err != nil {
		return Summary{}, err
	}
	if now.name != e.slot.name {
		return Summary{}, errors.New("a copy of this database was exported into the folder meanwhile; export again")
	}
	for _, relation := range now.stale(e.source.origin) {
		if err := os.Remove(e.path(relation, now.name)); err != nil {
			return Summary{}, err
		}
	}
	for _, t := range e.tables {
		if err := t.out.Commit(); err != nil {
			return Summary{}, err
		}
	}
	return summary, nil
}

func (e *exporter) discard() {
	for _, t := range e.tables {
		t.out.Discard()
	}
}

func hasCompany(t *table) bool {
	files, _ := fs.Glob(os.DirFS(filepath.Dir(t.path)), "*"+extension)
	return len(files) > 1
}
