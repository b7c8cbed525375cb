// Package store opens a database for SQL over every relation, whether it is stored or decoded on demand.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/content"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/db/virtual"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// ReadOptions says how to open a database for SQL.
type ReadOptions struct {
	Writable  bool
	Temporary bool // it was written as a temporary database
	// Build narrows every relation, and the modules, pipelines and roots. It may be @latest or @previous.
	Build Selection
	// OnlyFor, unless empty, is all the SQL that will read a decoded relation. Making a table for
	// each of the others would take longer than a point query does.
	OnlyFor string
	// Notify is told of an upgrade before it starts, and of a relation whose name the user has taken.
	Notify func(string)
}

// Reader is an open database.
type Reader struct {
	*ledger.Ledger
	Lean bool

	conn    *sqlite.Conn
	catalog *catalog.Catalog
	layout  *catalog.Layout
	options ReadOptions
	source  virtual.Source
	names   namespace
	scratch string // a folder to remove on closing
}

// OpenReader opens an existing database, upgrading it first if it is of an older format or grammar.
func OpenReader(ctx context.Context, path string, c *catalog.Catalog, options ReadOptions) (*Reader, error) {
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	r := &Reader{catalog: c, options: options, names: namespace{onlyFor: strings.ToLower(options.OnlyFor)}}
	if err := r.open(ctx, path); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Reader) open(ctx context.Context, path string) error {
	s, err := r.connect(ctx, path)
	switch {
	case err != nil:
		return err
	case s.Empty:
		return fmt.Errorf("%s is empty: its first ingest is unfinished; run spvdb ingest", path)
	case s.Outdated:
		if err := r.upgrade(ctx, path); err != nil {
			return err
		}
	}
	r.Ledger = ledger.New(r.conn, ledger.Home(path, r.options.Temporary))
	if err := r.selectBuild(); err != nil {
		return err
	}
	if err := r.arrange(); err != nil || r.options.Writable {
		return err
	}
	return r.conn.Guard()
}

func (r *Reader) connect(ctx context.Context, file string) (s catalog.State, err error) {
	options := sqlite.Options{Mode: sqlite.ReadOnly, Modules: r.source.Modules()}
	if r.options.Writable {
		options.Mode = sqlite.ReadWrite
	}
	r.conn, s, err = r.catalog.OpenExisting(ctx, file, options)
	return s, err
}

// upgrade rebuilds the database where it is or, when that is read-only, in a copy.
func (r *Reader) upgrade(ctx context.Context, path string) error {
	err := r.conn.Close()
	r.conn = nil
	if err != nil {
		return err
	}
	file := path
	err = r.rebuild(ctx, file)
	_, cannotCreate := errors.AsType[*os.PathError](err)
	if !r.options.Writable && (cannotCreate || sqlite.IsReadOnly(err)) {
		if file, err = r.copyToScratch(ctx, path); err == nil {
			err = r.rebuild(ctx, file)
		}
	}
	if err != nil {
		return err
	}
	if _, err := r.connect(ctx, file); err != nil {
		return err
	}
	r.conn.Path = path
	return nil
}

func (r *Reader) rebuild(ctx context.Context, file string) error {
	w, err := load.Open(ctx, file, r.catalog, load.Options{Wait: sqlite.DefaultWait, Notify: r.options.Notify})
	if err != nil {
		return err
	}
	return w.Close()
}

func (r *Reader) copyToScratch(ctx context.Context, path string) (duplicate string, err error) {
	if r.scratch, err = os.MkdirTemp("", "spvdb-"); err != nil {
		return "", err
	}
	original, err := sqlite.Open(ctx, path, sqlite.Options{Mode: sqlite.ReadOnly, Wait: sqlite.DefaultWait})
	if err != nil {
		return "", err
	}
	duplicate = filepath.Join(r.scratch, filepath.Base(path))
	return duplicate, errors.Join(original.Exec("VACUUM INTO ?", duplicate), original.Close())
}

// Notify passes a remark about the database to whoever opened it.
func (r *Reader) Notify(message string) { r.options.Notify(message) }

// Path returns the database's path as it was given.
func (r *Reader) Path() string { return r.conn.Path }

// Snapshot makes every later read see one state of the database, and reports whether every
// ingest had finished in it.
func (r *Reader) Snapshot() (complete bool, err error) {
	if err := r.conn.Exec("BEGIN"); err != nil {
		return false, err
	}
	if err := r.arrange(); err != nil {
		return false, err
	}
	return r.Complete()
}

// RequireComplete is [Reader.Snapshot] for work that must not use a partial corpus.
func (r *Reader) RequireComplete() error {
	complete, err := r.Snapshot()
	if err == nil && !complete {
		return fmt.Errorf("%s: an ingest is unfinished, so files may be missing; run spvdb ingest again", r.Path())
	}
	return err
}

// Unfinished is the warning for a database that is not complete.
const Unfinished = "an ingest is running or was left unfinished, so files may be missing"

// RequireCommitted is an error if the user's SQL left a transaction open, which closing would undo.
func (r *Reader) RequireCommitted() error {
	if r.conn.Exec("ROLLBACK") == nil {
		return errors.New("a transaction was left open, so its changes were undone; end it with COMMIT")
	}
	return nil
}

func (r *Reader) shelf() content.Shelf {
	return content.NewShelf(r.conn.Values, r.layout.Modules()).Where(r.names.build.modules())
}

// Build returns the label that the reader is narrowed to.
func (r *Reader) Build() Selection { return r.options.Build }

// Modules returns every module for a scan, in order of id.
func (r *Reader) Modules() scan.Pages[int64] { return r.shelf().All() }

// ModulesOf returns these modules for a scan, in this order.
func (r *Reader) ModulesOf(ids []int64) scan.Pages[int64] {
	return content.NewShelf(r.conn.Values, content.Table).Of(ids)
}

// Content returns a module's original bytes.
func (r *Reader) Content(moduleID int64) ([]byte, error) {
	item, err := content.NewShelf(r.conn.Values, content.Table).Item(moduleID)
	if err != nil {
		return nil, err
	}
	return item.Load()
}

// EachHash visits every module, of any build.
func (r *Reader) EachHash(visit func(moduleID int64, hash analysis.Hash) error) error {
	return content.EachHash(r.conn, r.layout.Modules(), visit)
}

// Decodes returns how many times SQL has had a module decoded. Any goroutine may ask.
func (r *Reader) Decodes() int64 { return r.source.Decodes() }

// Each streams the rows of one of spvdb's own queries.
func (r *Reader) Each(query string, visit func(*sql.Rows) error, args ...driver.Value) error {
	return r.conn.Each(r.names.displaced.Apply(query), visit, args...)
}

// RemoveOnClose makes Close delete dir, which holds a temporary database.
func (r *Reader) RemoveOnClose(dir string) { r.scratch = dir }

// Close closes the database.
func (r *Reader) Close() (err error) {
	if r.conn != nil {
		err = r.conn.Close()
	}
	if r.scratch != "" {
		err = errors.Join(err, os.RemoveAll(r.scratch))
	}
	return err
}
