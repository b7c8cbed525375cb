// Package corpus gives SQL access to shaders on disk that no database holds.
package corpus

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/schema"
)

// Open ingests paths into a temporary lean database, which closing removes.
func Open(ctx context.Context, paths []string, options ingest.Options) (db *store.Reader, summary ingest.Summary, err error) {
	dir, err := os.MkdirTemp("", "spvdb-")
	if err != nil {
		return nil, summary, err
	}
	database := filepath.Join(dir, "spv.db")
	options.Lean, options.Purpose = new(true), max(options.Purpose, store.Temporary)
	if summary, err = ingest.Run(ctx, database, paths, options); err == nil {
		db, err = store.OpenReader(ctx, database, schema.Catalog(), store.ReadOptions{Temporary: true})
	}
	if err != nil {
		return nil, summary, errors.Join(err, os.RemoveAll(dir))
	}
	db.RemoveOnClose(dir)
	return db, summary, nil
}
