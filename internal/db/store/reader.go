package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// ReadOptions says how to open a database for SQL.
type ReadOptions struct {
	Writable  bool
	Temporary bool         // it was written as a temporary database
	Notify    func(string) // told of an upgrade before it starts
}

// Reader answers SQL over every relation, stored or not.
type Reader struct {
	*conn
	Locations
	Lean bool

	catalog  *Catalog
	onDemand *onDemand
	writable bool
	mirrors  []string // the user's views, which have TEMP twins
	scratch  string   // a folder to remove on closing
}

// OpenReader opens an existing database, upgrading it first if it is of an older format or grammar.
func OpenReader(ctx context.Context, path string, catalog *Catalog, options ReadOptions) (*Reader, error) {
	r := &Reader{catalog: catalog, onDemand: &onDemand{catalog: catalog}, writable: options.Writable}
	d := &sqlite.Driver{}
	if err := d.RegisterModule(onDemandModule, r.onDemand); err != nil {
		return nil, err
	}
	mode := "ro"
	if options.Writable {
		mode = "rw"
	}
	c, s, err := openExisting(ctx, path, mode, catalog, d)
	if err != nil {
		return nil, err
	}
	r.conn, r.Locations, r.Lean = c, newLocations(c, options.Temporary), s.lean
	r.onDemand.raw, r.onDemand.lean = c.raw, s.lean
	switch {
	case s.empty:
		err = fmt.Errorf("%s is empty: its first ingest is unfinished; run spvdb ingest", path)
	case s.outdated:
		return r.upgrade(ctx, options)
	default:
		err = r.setUp()
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// upgrade rebuilds the database where it is or, when that is read-only, in a copy.
func (r *Reader) upgrade(ctx context.Context, options ReadOptions) (upgraded *Reader, err error) {
	rebuild := func(path string) error {
		w, err := OpenWriter(ctx, path, r.catalog, WriteOptions{Wait: DefaultWait, Notify: options.Notify})
		if err != nil {
			return err
		}
		return w.Close()
	}
	if err := r.Close(); err != nil {
		return nil, err
	}
	err = rebuild(r.path)
	if err == nil {
		return OpenReader(ctx, r.path, r.catalog, options)
	}
	if _, cannotCreate := errors.AsType[*os.PathError](err); options.Writable || !cannotCreate && primaryCode(err) != sqlite3.SQLITE_READONLY {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "spvdb-")
	if err != nil {
		return nil, err
	}
	duplicate := filepath.Join(scratch, filepath.Base(r.path))
	if err = copyDatabase(ctx, r.path, duplicate); err == nil {
		upgraded, err = OpenReader(ctx, duplicate, r.catalog, options)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(scratch))
	}
	upgraded.scratch, upgraded.home, upgraded.path = scratch, r.home, r.path
	return upgraded, nil
}

func copyDatabase(ctx context.Context, from, to string) error {
	c, err := connect(ctx, from, "ro", DefaultWait, &sqlite.Driver{})
	if err != nil {
		return err
	}
	return errors.Join(c.exec("VACUUM INTO ?", to), c.close())
}

func (r *Reader) setUp() error {
	for _, rel := range r.catalog.Relations {
		if rel.PerModule() && !rel.Stored(r.Lean) || isFronted(rel) {
			if err := r.exec(fmt.Sprintf("CREATE VIRTUAL TABLE temp.%s USING %s", rel.Name, onDemandModule)); err != nil {
				return err
			}
		}
	}
	if err := r.mirrorViews(); err != nil || r.writable {
		return err
	}
	return r.guard()
}

// mirrorViews gives each of the user's views a TEMP twin, since a stored view cannot see the
// relations that are decoded on demand. A twin that the user has dropped takes its original along.
func (r *Reader) mirrorViews() error {
	twins, err := list[string](r.conn, `SELECT name FROM sqlite_temp_schema WHERE type = 'view'`)
	if err != nil {
		return err
	}
	for _, name := range r.mirrors {
		schema := "main."
		if slices.Contains(twins, name) {
			schema = "temp."
		}
		if err := r.exec("DROP VIEW IF EXISTS " + schema + quote(name)); err != nil {
			return err
		}
	}
	objects, err := r.objects()
	own := r.catalog.ownNames(r.Lean)
	r.mirrors = nil
	for _, object := range objects {
		if err == nil && object.Type == "view" && !slices.Contains(own, object.Name) {
			r.mirrors = append(r.mirrors, object.Name)
			err = r.exec("CREATE TEMP VIEW IF NOT EXISTS" + strings.TrimPrefix(object.SQL, "CREATE VIEW"))
		}
	}
	if err == nil && r.writable {
		err = r.exec("PRAGMA legacy_alter_table = 1") // else such a view makes every rename fail
	}
	return err
}

// SQL returns the connection, for spvdb's own queries.
func (r *Reader) SQL() *sqlx.Conn { return r.Conn }

// Path returns the database's path as it was given.
func (r *Reader) Path() string { return r.path }

// Query runs one statement from a user and hands its rows to read.
func (r *Reader) Query(ctx context.Context, statement string, args []sql.NamedArg, read func(*sql.Rows) error) error {
	named := make([]any, len(args))
	for i, arg := range args {
		named[i] = arg
	}
	r.onDemand.ctx, r.onDemand.failure = ctx, nil
	err := func() error {
		rows, err := r.QueryContext(ctx, statement, named...)
		if err != nil {
			return err
		}
		defer rows.Close()
		if err := read(rows); err != nil {
			return err
		}
		return rows.Err()
	}()
	r.onDemand.ctx = nil
	switch code := primaryCode(err); {
	case err == nil && r.writable:
		return r.mirrorViews()
	case err != nil && r.onDemand.failure != nil:
		return explain(r.path, r.onDemand.failure)
	case !r.writable && (code == sqlite3.SQLITE_AUTH || code == sqlite3.SQLITE_READONLY):
		return ErrReadOnly
	case code == sqlite3.SQLITE_ERROR || code == sqlite3.SQLITE_CONSTRAINT:
		return err
	}
	return explain(r.path, err)
}

// Snapshot makes every later read see one state of the database, and reports whether every
// ingest had finished in it.
func (r *Reader) Snapshot() (complete bool, err error) {
	if err := r.exec("BEGIN"); err != nil {
		return false, err
	}
	return r.Complete()
}

// Complete reports whether every ingest has finished.
func (r *Reader) Complete() (bool, error) { return get[bool](r.conn, `SELECT complete FROM meta`) }

// RequireComplete is [Reader.Snapshot] for work that must not use a partial corpus.
func (r *Reader) RequireComplete() error {
	complete, err := r.Snapshot()
	if err == nil && !complete {
		return fmt.Errorf("%s: an ingest is unfinished, so files may be missing; run spvdb ingest again", r.path)
	}
	return err
}

// Unfinished is the warning for a database that is not complete.
const Unfinished = "an ingest is running or was left unfinished, so files may be missing"

// RequireCommitted is an error if the user's SQL left a transaction open, which closing would undo.
func (r *Reader) RequireCommitted() error {
	if r.exec("ROLLBACK") == nil {
		return errors.New("a transaction was left open, so its changes were undone; end it with COMMIT")
	}
	return nil
}

// Content returns a module's original bytes.
func (r *Reader) Content(moduleID int64) ([]byte, error) { return r.content(moduleID) }

// EachHash visits every module.
func (r *Reader) EachHash(visit func(moduleID int64, hash analysis.Hash) error) error {
	return r.eachHash(visit)
}

// Each streams the rows of one of spvdb's own queries.
func (r *Reader) Each(query string, visit func(*sql.Rows) error) error { return r.each(query, visit) }

// RemoveOnClose makes Close delete dir, which holds a temporary database.
func (r *Reader) RemoveOnClose(dir string) { r.scratch = dir }

// Close closes the database.
func (r *Reader) Close() error {
	err := errors.Join(r.onDemand.close(), r.close())
	if r.scratch != "" {
		err = errors.Join(err, os.RemoveAll(r.scratch))
	}
	return err
}
