// Package corpus gives SQL access to shaders on disk that no database holds.
package corpus

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/db/update"
)

// Open ingests paths into a temporary lean database, which closing removes.
func Open(ctx context.Context, paths []string, options update.Options) (*store.Reader, update.Summary, error) {
	return OpenFor(ctx, paths, options, load.Use{})
}

// OpenFor is [Open] for a command that needs fewer relations, or that inspects each module as it is read.
func OpenFor(ctx context.Context, paths []string, options update.Options, use load.Use) (db *store.Reader, summary update.Summary, err error) {
	dir, err := os.MkdirTemp("", "spvdb-")
	if err != nil {
		return nil, summary, err
	}
	database := filepath.Join(dir, "spv.db")
	options.Lean = new(true)
	use.Purpose = max(use.Purpose, load.Temporary)
	options.Use = use
	summary, err = update.Run(ctx, database, paths, options)
	if err == nil {
		db, err = store.OpenReader(ctx, database, tables.Catalog, store.ReadOptions{Temporary: true})
	}
	if err != nil {
		return nil, summary, errors.Join(err, os.RemoveAll(dir))
	}
	db.RemoveOnClose(dir)
	return db, summary, nil
}
