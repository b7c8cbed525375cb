// Package corpus gives SQL access to shaders on disk that no database holds.
package corpus

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/store"
)

// Open ingests paths into a temporary lean database, which closing removes.
func Open(ctx context.Context, paths []string, options ingest.Options) (*store.Reader, ingest.Summary, error) {
	return OpenFor(ctx, paths, options, load.Use{})
}

// OpenFor is [Open] for a command that needs fewer relations, or that inspects each module as it is read.
func OpenFor(ctx context.Context, paths []string, options ingest.Options, use load.Use) (db *store.Reader, summary ingest.Summary, err error) {
	dir, err := os.MkdirTemp("", "spvdb-")
	if err != nil {
		return nil, summary, err
	}
	database := filepath.Join(dir, "spv.db")
	options.Lean = new(true)
	use.Purpose = max(use.Purpose, load.Temporary)
	summary, err = ingest.Run(load.WithUse(ctx, use), database, paths, options)
	if err == nil {
		db, err = store.OpenReader(ctx, database, catalog.Current(), store.ReadOptions{Temporary: true})
	}
	if err != nil {
		return nil, summary, errors.Join(err, os.RemoveAll(dir))
	}
	db.RemoveOnClose(dir)
	return db, summary, nil
}
