package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/spvparse"
)

// schemaObject is a row of sqlite_schema.
type schemaObject struct {
	Type, Name, Parent, SQL string
}

func (c *conn) objects() ([]schemaObject, error) {
	return list[schemaObject](c, `SELECT type, name, tbl_name AS parent, sql FROM main.sqlite_schema WHERE sql IS NOT NULL`)
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// createDerived makes every derived table, fills the static ones, and stamps the versions.
func (w *Writer) createDerived() error {
	relations := w.catalog.stored(w.lean)
	statements := append([]string{filesView}, lookupTables...)
	for _, r := range relations {
		statements = append(statements, createStatements(r)...)
	}
	statements = append(statements, fmt.Sprintf("PRAGMA user_version = %d", w.catalog.FormatVersion))
	if err := w.execAll(slices.Concat(statements, statistics(relations))...); err != nil {
		return err
	}
	opcodes := slices.Collect(spvparse.Opcodes())
	err := w.fill("_opcodes", 2, relation.Rows{Len: len(opcodes), Cell: func(row, column int) driver.Value {
		return []driver.Value{int64(opcodes[row]), opcodes[row].String()}[column]
	}})
	for _, r := range relations {
		if err == nil && r.Storage == relation.Static {
			err = w.fill(r.Name, len(r.Columns), r.StaticRows())
		}
	}
	if err != nil {
		return explain(w.path, err)
	}
	return w.exec(`UPDATE meta SET format_version = ?, grammar_version = ?, lean = ?`, int64(w.catalog.FormatVersion), w.catalog.GrammarVersion, w.lean)
}

// createScattered makes the indexes that createDerived left for the end.
func (w *Writer) createScattered() error {
	const sortKiB = 2 << 10 // a sort takes as much memory again as the cache may
	statements := []string{cacheSize(sortKiB)}
	for _, r := range w.catalog.stored(w.lean) {
		for _, index := range r.Indexes {
			if index.Scattered {
				statements = append(statements, createIndex(r, index))
			}
		}
	}
	return w.execAll(append(statements, cacheSize(cacheKiB))...)
}

func (w *Writer) fill(table string, width int, rows relation.Rows) error {
	in, err := newInserter(w.conn, table, width)
	if err != nil {
		return err
	}
	cells := make([]driver.Value, width)
	for row := 0; row < rows.Len && err == nil; row++ {
		for column := range cells {
			cells[column] = rows.Cell(row, column)
		}
		err = in.add(cells...)
	}
	if err == nil {
		err = in.flush()
	}
	return errors.Join(err, in.close())
}

// rebuild derives every row again from the stored bytes, in one transaction. Module ids stay, and
// so does everything that the user made.
func (w *Writer) rebuild(ctx context.Context, shrink bool) error {
	if err := w.begin(); err != nil {
		return err
	}
	attached, err := w.dropDerived()
	if err != nil {
		return err
	}
	if err := w.createDerived(); err != nil {
		return err
	}
	if err := w.prepareInserters(); err != nil {
		return err
	}
	if err := w.deriveAll(ctx); err != nil {
		return err
	}
	if err := w.createScattered(); err != nil {
		return err
	}
	for _, object := range attached {
		if err := w.exec(object.SQL); err != nil {
			return fmt.Errorf("your %s %s does not fit the rebuilt database; drop it first: %w", object.Type, object.Name, err)
		}
	}
	if err := w.exec("COMMIT"); err != nil || !shrink {
		return err
	}
	return w.exec("VACUUM")
}

// dropDerived returns the user's indexes and triggers that went with the tables.
func (w *Writer) dropDerived() (attached []schemaObject, err error) {
	objects, err := w.objects()
	if err != nil {
		return nil, err
	}
	s, err := w.identify(w.catalog)
	if err != nil {
		return nil, err
	}
	own := w.catalog.ownNames(s.lean) // a name that this mode leaves free may be the user's
	for _, object := range objects {
		switch {
		case !slices.Contains(own, object.Parent):
		case !slices.Contains(own, object.Name):
			attached = append(attached, object)
		case object.Type != "index":
			if err := w.exec("DROP " + object.Type + " " + quote(object.Name)); err != nil {
				return nil, err
			}
		}
	}
	return attached, nil
}

type storedModule struct {
	id   int64
	data []byte
	rows *Prepared
	err  error
}

func (w *Writer) deriveAll(ctx context.Context) error {
	var turn sync.Mutex // reading and writing share the connection
	produce := func(_ context.Context, emit parallel.Emit[*storedModule]) error {
		for id := int64(0); ; {
			turn.Lock()
			next, err := get[struct {
				ID     int64
				Packed []byte
			}](w.conn, `SELECT module_id AS id, packed FROM _content WHERE module_id > ? ORDER BY module_id LIMIT 1`, id)
			turn.Unlock()
			if errors.Is(err, sql.ErrNoRows) {
				return nil
			} else if err != nil {
				return err
			}
			m := &storedModule{id: next.ID}
			m.data, m.err = decompress(next.ID, next.Packed)
			if err := emit(m, len(m.data)); err != nil {
				return err
			}
			id = next.ID
		}
	}
	work := func(m *storedModule) {
		var analysed *analysis.Unit
		if m.err == nil {
			if analysed, m.err = analysis.Open(m.data); m.err == nil {
				m.rows, m.err = w.derive(analysed)
			}
		}
	}
	err := parallel.Run(ctx, w.options.Jobs, produce, work, func(m *storedModule) error {
		turn.Lock()
		defer turn.Unlock()
		if malformed, ok := errors.AsType[*spvparse.Error](m.err); ok {
			return w.demote(m.id, malformed)
		} else if m.err != nil {
			return fmt.Errorf("%s: %w", w.path, m.err)
		}
		return w.addRows(m.id, m.rows)
	})
	if err != nil {
		return err
	}
	return w.flush()
}

// demote turns a module into an error of its files. Newer tables can show that words which older
// ones kept raw are malformed. The bytes stay, so that nothing is lost.
func (w *Writer) demote(moduleID int64, cause error) error {
	if err := w.exec(`UPDATE _inputs SET stamp = 0 WHERE input_id IN (SELECT input_id FROM _files WHERE module_id = ?)`, moduleID); err != nil {
		return err
	}
	return w.exec(`UPDATE _files SET module_id = NULL, error = ? WHERE module_id = ?`, cause.Error(), moduleID)
}
