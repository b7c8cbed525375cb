package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// applicationID is "SPDB".
const applicationID = 0x53504442

// State is what a database says about itself.
type State struct {
	Empty    bool // a new file, or one whose first ingest stopped before it made the tables
	Outdated bool
	Lean     bool

	migrated int // the number of the last migration that it has had
}

type header struct {
	ID, Version, Objects int
	Numbered             bool // it records its migrations
}

const selectHeader = `SELECT application_id AS id, user_version AS version,
	(SELECT count(*) FROM main.sqlite_schema) AS objects,
	EXISTS (SELECT 1 FROM main.sqlite_schema WHERE name = '_migrations') AS numbered
	FROM pragma_application_id, pragma_user_version`

type meta struct {
	Format  int
	Grammar string
	Lean    bool
}

// Identify refuses another program's database and a newer format, writing nothing.
func (c *Catalog) Identify(conn *sqlite.Conn) (State, error) {
	h, err := sqlite.Get[header](conn, selectHeader)
	switch {
	case err != nil:
		return State{}, err
	case h == header{}:
		return State{Empty: true}, checkEmpty(conn.Path)
	case h.ID != applicationID:
		return State{}, fmt.Errorf("%s: not a spvdb database: it belongs to another program", conn.Path)
	case h.Version > c.FormatVersion:
		return State{}, c.tooNew(conn, h.Version)
	}
	m, err := sqlite.Get[meta](conn, `SELECT format_version AS format, grammar_version AS grammar, lean FROM main.meta`)
	if err != nil {
		return State{}, err
	}
	if m.Format > c.FormatVersion {
		return State{}, c.tooNew(conn, m.Format)
	}
	s := State{Lean: m.Lean, migrated: 1}
	if h.Numbered {
		s.migrated, err = sqlite.Get[int](conn, `SELECT max(number) FROM main._migrations`)
	}
	s.Outdated = min(h.Version, m.Format) < c.FormatVersion || m.Grammar != c.GrammarVersion || s.migrated < len(migrations)
	return s, err
}

func (c *Catalog) tooNew(conn *sqlite.Conn, format int) error {
	return fmt.Errorf("%s: format version %d is newer than this spvdb's %d; upgrade spvdb", conn.Path, format, c.FormatVersion)
}

// checkEmpty catches a file of one byte, which SQLite takes for an empty database.
func checkEmpty(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() == 1 {
		return fmt.Errorf("%s: not a spvdb database: it is not a SQLite file", path)
	}
	return nil
}

// OpenExisting connects to a database that must exist, and identifies it.
func (c *Catalog) OpenExisting(ctx context.Context, path string, options sqlite.Options) (*sqlite.Conn, State, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, State{}, fmt.Errorf("no database at %s; make one with spvdb ingest DIR, or name one with --db", path)
	case err != nil:
		return nil, State{}, err
	case !fspath.IsFile(info.Mode()):
		return nil, State{}, fmt.Errorf("%s: not a spvdb database: it is not a file", path)
	}
	conn, s, err := c.connect(ctx, path, options)
	if !sqlite.NeedsRollback(err) {
		return conn, s, err
	}
	// A writer was killed mid-commit. Any read through a writable connection rolls that back.
	conn, _, err = c.connect(ctx, path, sqlite.Options{Mode: sqlite.ReadWrite})
	if err != nil {
		return nil, State{}, err
	}
	_ = conn.Close()
	return c.connect(ctx, path, options)
}

func (c *Catalog) connect(ctx context.Context, path string, options sqlite.Options) (*sqlite.Conn, State, error) {
	options.Wait = sqlite.DefaultWait
	conn, err := sqlite.Open(ctx, path, options)
	if err != nil {
		return nil, State{}, err
	}
	s, err := c.Identify(conn)
	if err != nil {
		_ = conn.Close()
		return nil, State{}, err
	}
	return conn, s, nil
}
