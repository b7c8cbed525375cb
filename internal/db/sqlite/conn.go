// Package sqlite is what spvdb needs of SQLite and its driver, with no knowledge of shaders:
// pinned connections, errors in the user's terms, bulk inserts, a writers' lock and a read-only guard.
package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/jmoiron/sqlx"
	modernc "modernc.org/sqlite"
	"modernc.org/sqlite/vtab"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

// DefaultWait is how long to wait for another process's lock.
const DefaultWait = 10 * time.Second

// Mode is how a file is opened.
type Mode string

// The modes, as SQLite names them.
const (
	ReadOnly  Mode = "ro"
	ReadWrite Mode = "rw"
	Create    Mode = "rwc"
)

// Options adjusts [Open].
type Options struct {
	Mode    Mode
	Wait    time.Duration
	Modules map[string]vtab.Module // virtual table modules, for this connection alone
}

// Conn is one pinned connection. A pool would swap in a fresh one after a cancelled query,
// without the TEMP objects and the guard.
type Conn struct {
	SQL  *sqlx.Conn
	Path string // as the user gave it

	pool    *sqlx.DB
	raw     driver.Conn
	nested  map[string]driver.Stmt
	trusted bool // the guard lets everything through
}

// connector keeps the driver's connection, which database/sql would only lend.
type connector struct {
	driver *modernc.Driver
	dsn    string
	last   driver.Conn
}

func (c *connector) Driver() driver.Driver { return c.driver }

func (c *connector) Connect(context.Context) (conn driver.Conn, err error) {
	c.last, err = c.driver.Open(c.dsn)
	return c.last, err
}

func newDriver() *modernc.Driver {
	d := &modernc.Driver{}
	d.MustRegisterDeterministicScalarFunction("regexp", 2, matchRegexp)
	registerPercentiles(d)
	return d
}

var sharedDriver = sync.OnceValue(newDriver)

// driverWith returns a driver of its own for modules, since a module belongs to a driver.
func driverWith(modules map[string]vtab.Module) (*modernc.Driver, error) {
	if len(modules) == 0 {
		return sharedDriver(), nil
	}
	d := newDriver()
	for name, module := range modules {
		if err := d.RegisterModule(name, module); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// Open is the one place where a database is opened.
func Open(ctx context.Context, path string, options Options) (*Conn, error) {
	d, err := driverWith(options.Modules)
	if err != nil {
		return nil, err
	}
	query := url.Values{
		"mode":    {string(options.Mode)},
		"_dqs":    {"0"},
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", options.Wait.Milliseconds())},
	}
	file := filepath.ToSlash(fspath.Real(path))
	dsn := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(file, "/"), RawQuery: query.Encode()}
	source := &connector{driver: d, dsn: dsn.String()}
	pool := sqlx.NewDb(sql.OpenDB(source), "sqlite")
	pinned, err := pool.Connx(ctx)
	if err != nil {
		return nil, errors.Join(Explain(path, err), pool.Close())
	}
	c := &Conn{SQL: pinned, Path: path, pool: pool, raw: source.last, nested: map[string]driver.Stmt{}}
	c.offerInLists(options.Modules)
	return c, nil
}

// Close closes the connection.
func (c *Conn) Close() error {
	for _, statement := range c.nested {
		_ = statement.Close() // reports its last error again
	}
	clear(c.nested)
	return errors.Join(c.SQL.Close(), c.pool.Close())
}

// Exec runs a statement. It and its siblings take no context: cancelling a write would end its
// transaction, and the callers stop between statements instead.
func (c *Conn) Exec(query string, args ...driver.Value) error {
	_, err := c.SQL.ExecContext(context.Background(), query, spread(args)...)
	return c.Explain(err)
}

// ExecAll runs statements until one fails.
func (c *Conn) ExecAll(statements ...string) error {
	for _, statement := range statements {
		if err := c.Exec(statement); err != nil {
			return err
		}
	}
	return nil
}

// Get returns the first row of a query.
func Get[T any](c *Conn, query string, args ...driver.Value) (value T, err error) {
	err = c.SQL.GetContext(context.Background(), &value, query, spread(args)...)
	return value, c.Explain(err)
}

// List returns every row of a query.
func List[T any](c *Conn, query string, args ...driver.Value) (values []T, err error) {
	err = c.SQL.SelectContext(context.Background(), &values, query, spread(args)...)
	return values, c.Explain(err)
}

// Each streams a query's rows to visit.
func (c *Conn) Each(query string, visit func(*sql.Rows) error, args ...driver.Value) error {
	rows, err := c.SQL.QueryContext(context.Background(), query, spread(args)...)
	if err != nil {
		return c.Explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return c.Explain(rows.Err())
}

func spread(values []driver.Value) []any {
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = v
	}
	return args
}

// ValueReader streams a query's rows to visit, until that returns false. visit may keep the
// values and not the slice, and runs no SQL.
type ValueReader func(query string, visit func(row []driver.Value) bool, args ...driver.Value) error

// Values is a [ValueReader] for a query that is run many times.
func (c *Conn) Values(query string, visit func(row []driver.Value) bool, args ...driver.Value) error {
	return c.SQL.Raw(func(any) error { return c.NestedValues(query, visit, args...) })
}

// NestedValues is [Conn.Values] for a virtual table, whose caller holds the connection already.
func (c *Conn) NestedValues(query string, visit func(row []driver.Value) bool, args ...driver.Value) error {
	statement, err := c.prepared(query)
	if err != nil {
		return c.Explain(err)
	}
	rows, err := QueryPrepared(statement, args)
	if err != nil {
		return c.Explain(err)
	}
	defer rows.Close()
	row := make([]driver.Value, len(rows.Columns()))
	for {
		err := rows.Next(row)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || !visit(row) {
			return c.Explain(err)
		}
	}
}

// PrepareNested prepares a statement for a virtual table, whose caller holds the connection already.
func (c *Conn) PrepareNested(query string) (driver.Stmt, error) { return c.raw.Prepare(query) }

// QueryPrepared runs a statement of the driver.
func QueryPrepared(statement driver.Stmt, args []driver.Value) (driver.Rows, error) {
	return statement.(driver.StmtQueryContext).QueryContext(context.Background(), numbered(args))
}

func numbered(args []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return named
}

// Quote makes any name an identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// SideFiles returns the real names of the database and of every file that may come and go beside it.
func (c *Conn) SideFiles() []string {
	path := fspath.Real(c.Path)
	return []string{path, path + "-wal", path + "-shm", path + "-journal", path + lockSuffix}
}
