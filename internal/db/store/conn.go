// Package store keeps relations in a SQLite file: it lays out their tables, writes them in
// batches, decodes them on demand, and tracks the files that modules came from.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/spvdb/spvdb/internal/base/setting"
	"github.com/spvdb/spvdb/internal/db/relation"
)

// Catalog is everything that a database of today's format holds.
type Catalog struct {
	Relations      []*relation.Relation
	FormatVersion  int
	GrammarVersion string
}

// DefaultWait is how long to wait for another process's lock.
const DefaultWait = 10 * time.Second

// conn is one pinned connection. A pool would swap in a fresh one after a cancelled query,
// without the TEMP objects and the guard.
type conn struct {
	*sqlx.Conn
	pool *sqlx.DB
	raw  driver.Conn
	path string // as the user gave it
}

// connector gives each database its own driver, so that a virtual table module can belong to it.
type connector struct {
	driver *sqlite.Driver
	dsn    string
	last   driver.Conn
}

func (c *connector) Driver() driver.Driver { return c.driver }

func (c *connector) Connect(context.Context) (conn driver.Conn, err error) {
	c.last, err = c.driver.Open(c.dsn)
	return c.last, err
}

// connect is the one place where a database is opened. mode is SQLite's: ro, rw or rwc.
func connect(ctx context.Context, path, mode string, wait time.Duration, d *sqlite.Driver) (*conn, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	query := url.Values{"mode": {mode}, "_dqs": {"0"}, "_pragma": {fmt.Sprintf("busy_timeout(%d)", wait.Milliseconds())}}
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: query.Encode()}
	source := &connector{driver: d, dsn: dsn.String()}
	pool := sqlx.NewDb(sql.OpenDB(source), "sqlite")
	pinned, err := pool.Connx(ctx)
	if err != nil {
		return nil, errors.Join(explain(path, err), pool.Close())
	}
	return &conn{Conn: pinned, pool: pool, raw: source.last, path: path}, nil
}

func (c *conn) close() error { return errors.Join(c.Close(), c.pool.Close()) }

// exec and its siblings take no context: cancelling a write would end its transaction, and the
// callers stop between statements instead.
func (c *conn) exec(query string, args ...driver.Value) error {
	_, err := c.ExecContext(context.Background(), query, spread(args)...)
	return explain(c.path, err)
}

func (c *conn) execAll(statements ...string) error {
	for _, statement := range statements {
		if err := c.exec(statement); err != nil {
			return err
		}
	}
	return nil
}

func get[T any](c *conn, query string, args ...driver.Value) (value T, err error) {
	err = c.GetContext(context.Background(), &value, query, spread(args)...)
	return value, explain(c.path, err)
}

func list[T any](c *conn, query string, args ...driver.Value) (values []T, err error) {
	err = c.SelectContext(context.Background(), &values, query, spread(args)...)
	return values, explain(c.path, err)
}

// each streams a query's rows to visit.
func (c *conn) each(query string, visit func(*sql.Rows) error, args ...driver.Value) error {
	rows, err := c.QueryContext(context.Background(), query, spread(args)...)
	if err != nil {
		return explain(c.path, err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return explain(c.path, rows.Err())
}

func spread(values []driver.Value) []any {
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = v
	}
	return args
}

type codedError interface {
	error
	Code() int
}

func resultCode(err error) int {
	if e, ok := errors.AsType[codedError](err); ok {
		return e.Code()
	}
	return sqlite3.SQLITE_OK
}

func primaryCode(err error) int { return resultCode(err) & 0xff }

// storeError is a SQLite error in the user's terms.
type storeError struct {
	message string
	cause   error
}

func (e *storeError) Error() string { return e.message }
func (e *storeError) Unwrap() error { return e.cause }

func explain(path string, err error) error {
	var cause string
	switch primaryCode(err) {
	case sqlite3.SQLITE_OK:
		return err
	case sqlite3.SQLITE_BUSY:
		cause = "the database is busy: another process is using it; try again when that has finished"
	case sqlite3.SQLITE_NOTADB:
		cause = "not a spvdb database: it is not a SQLite file"
	case sqlite3.SQLITE_FULL:
		cause = "the disk is full; what was stored is kept, so free some space and run the command again"
	case sqlite3.SQLITE_IOERR:
		cause = fmt.Sprintf("cannot read or write (is the disk full?): %v", err)
	case sqlite3.SQLITE_CORRUPT:
		cause = "the database is damaged; delete it and ingest again"
	default:
		cause = err.Error()
	}
	return &storeError{path + ": " + cause, err}
}

// applicationID is "SPDB".
const applicationID = 0x53504442

// state is what a database says about itself.
type state struct {
	empty    bool // a new file, or one whose first ingest stopped before it made the tables
	outdated bool
	lean     bool
}

// identify refuses another program's database and a newer format, writing nothing.
func (c *conn) identify(catalog *Catalog) (state, error) {
	header, err := get[struct{ ID, Version, Objects int }](c,
		`SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS objects
		 FROM pragma_application_id, pragma_user_version`)
	switch {
	case err != nil:
		return state{}, err
	case header.ID == 0 && header.Version == 0 && header.Objects == 0:
		return state{empty: true}, c.checkEmpty()
	case header.ID != applicationID:
		return state{}, fmt.Errorf("%s: not a spvdb database: it belongs to another program", c.path)
	}
	var meta struct {
		Format  int
		Grammar string
		Lean    bool
	}
	if header.Version <= catalog.FormatVersion {
		if err := c.GetContext(context.Background(), &meta, `SELECT format_version AS format, grammar_version AS grammar, lean FROM meta`); err != nil {
			return state{}, explain(c.path, err)
		}
	}
	if format := max(header.Version, meta.Format); format > catalog.FormatVersion {
		return state{}, fmt.Errorf("%s: format version %d is newer than this spvdb's %d; upgrade spvdb", c.path, format, catalog.FormatVersion)
	}
	return state{lean: meta.Lean, outdated: min(header.Version, meta.Format) < catalog.FormatVersion || meta.Grammar != catalog.GrammarVersion}, nil
}

// checkEmpty catches a file of one byte, which SQLite takes for an empty database.
func (c *conn) checkEmpty() error {
	if info, err := os.Stat(c.path); err == nil && info.Size() == 1 {
		return fmt.Errorf("%s: not a spvdb database: it is not a SQLite file", c.path)
	}
	return nil
}

// openExisting connects to a database that must exist, and identifies it.
func openExisting(ctx context.Context, path, mode string, catalog *Catalog, d *sqlite.Driver) (*conn, state, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, os.ErrNotExist):
		return nil, state{}, fmt.Errorf("no database at %s; make one with spvdb ingest DIR, or name one with %s", path, setting.Database)
	case err != nil:
		return nil, state{}, err
	case !info.Mode().IsRegular():
		return nil, state{}, fmt.Errorf("%s: not a spvdb database: it is not a file", path)
	}
	c, err := connect(ctx, path, mode, DefaultWait, d)
	if err != nil {
		return nil, state{}, err
	}
	s, err := c.identify(catalog)
	if err == nil {
		return c, s, nil
	}
	_ = c.close()
	if resultCode(err) == sqlite3.SQLITE_READONLY_ROLLBACK && mode == "ro" {
		// A writer was killed mid-commit. Any read through a writable connection rolls that back.
		if c, _, err = openExisting(ctx, path, "rw", catalog, &sqlite.Driver{}); err == nil {
			_ = c.close()
			return openExisting(ctx, path, mode, catalog, d)
		}
	}
	return nil, state{}, err
}

// SideFiles returns the database and every file that may come and go beside it.
func SideFiles(path string) []string {
	return []string{path, path + "-wal", path + "-shm", path + "-journal", path + lockSuffix}
}

func isBusy(err error) bool { return primaryCode(err) == sqlite3.SQLITE_BUSY }
