// Package corpus is the shaders that a command is about: a database, one build of it, or paths on disk.
package corpus

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/db/update"
)

// Corpus is what every reading command takes. Its relations, modules, pipelines and roots are
// those of the selected build alone, so no SQL on it needs a condition of its own.
type Corpus struct {
	*store.Reader
	Fresh bool // it has to match the files on disk
}

// Stored names a corpus in a database.
type Stored struct {
	store.ReadOptions
	AllowStale bool
}

// Open opens the database at a path.
func (s Stored) Open(ctx context.Context, database string) (Corpus, error) {
	db, err := store.OpenReader(ctx, database, tables.Catalog, s.ReadOptions)
	return Corpus{Reader: db, Fresh: !s.AllowStale}, err
}

// Name tells a person which database, and which build of it, was read.
func (c Corpus) Name() string {
	if build := c.Build(); build.Known {
		return fmt.Sprintf("the build %q of %s", build.V, c.Path())
	}
	return c.Path()
}

// OpenBuild opens the same database again, narrowed to one build.
func (c Corpus) OpenBuild(ctx context.Context, label string) (Corpus, error) {
	return Stored{ReadOptions: store.ReadOptions{Build: maybe.Of(label)}}.Open(ctx, c.Path())
}

// OfPaths ingests paths into a temporary lean database, which closing removes.
func OfPaths(ctx context.Context, paths []string, options update.Options) (c Corpus, summary update.Summary, err error) {
	dir, err := os.MkdirTemp("", "spvdb-")
	if err != nil {
		return c, summary, err
	}
	database := filepath.Join(dir, "spv.db")
	options.Lean = new(true)
	options.Use.Purpose = max(options.Use.Purpose, load.Temporary)
	summary, err = update.Run(ctx, database, paths, options)
	if err == nil {
		c.Reader, err = store.OpenReader(ctx, database, tables.Catalog, store.ReadOptions{Temporary: true})
	}
	if err != nil {
		return c, summary, errors.Join(err, os.RemoveAll(dir))
	}
	c.RemoveOnClose(dir)
	return c, summary, nil
}
