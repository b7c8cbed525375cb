package schema

import (
	"context"
	"database/sql"

	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
)

// DB is an open database in which every relation can be read, stored or not.
// It is one connection, and not safe for concurrent use.
type DB struct{ reader *store.Reader }

// OpenOptions adjusts [Open].
type OpenOptions struct {
	// Writable lets SQL change the database. Without it, no statement can change or create a file.
	Writable bool
}

// Open opens an existing database, and upgrades it if an older spvdb wrote it. It refuses another
// program's database and a newer format, and leaves them untouched.
func Open(ctx context.Context, path string, options OpenOptions) (*DB, error) {
	reader, err := store.OpenReader(ctx, path, tables.Catalog, store.ReadOptions{Writable: options.Writable})
	if err != nil {
		return nil, err
	}
	return &DB{reader}, nil
}

// Query runs one statement and hands its rows to read.
func (db *DB) Query(ctx context.Context, statement string, args []sql.NamedArg, read func(*sql.Rows) error) error {
	return db.reader.Query(ctx, statement, args, read)
}

// Complete reports whether every ingest into the database has finished.
func (db *DB) Complete() (bool, error) { return db.reader.Complete() }

// Content returns the original bytes of a module.
func (db *DB) Content(moduleID int64) ([]byte, error) { return db.reader.Content(moduleID) }

// Close closes the database.
func (db *DB) Close() error { return db.reader.Close() }
