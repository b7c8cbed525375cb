package check

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Corpus is the shaders that a check is about.
type Corpus struct {
	DB    *store.Reader
	Fresh bool // the database has to match the files
}

// Guarded runs work on one snapshot of a corpus. It refuses an unfinished ingest and, when fresh
// is asked for, a root that has changed since the ingest.
func Guarded(ctx context.Context, db *store.Reader, fresh bool, work func() error) error {
	if err := db.RequireComplete(); err != nil {
		return err
	}
	var group errgroup.Group
	if fresh {
		group.Go(func() error { // mostly waits on the file system
			notices, err := db.CheckFresh(ctx)
			for _, notice := range notices {
				db.Notify(notice)
			}
			if err != nil {
				return err
			}
			return db.CheckFolders()
		})
	}
	workErr := work()
	err := group.Wait()
	if _, stale := errors.AsType[*ledger.StaleError](err); stale {
		return fmt.Errorf("%s is stale: %w; run spvdb ingest again, or pass --allow-stale", db.Path(), err)
	}
	return cmp.Or(err, workErr)
}

// EachFile visits every row of files with its module's stored needs, or else its error.
// It is an error if there is no row.
func EachFile(db *store.Reader, visit func(f provenance.File, moduleID int64, stored []byte, failure string)) error {
	const query = `SELECT label, root, path, coalesce(module_id, 0), needs, error FROM files LEFT JOIN _needs USING (module_id)`
	var label, root, path, stored, failure sql.RawBytes
	var moduleID int64
	var f provenance.File
	count := 0
	err := db.Each(query, func(rows *sql.Rows) error {
		if err := rows.Scan(&label, &root, &path, &moduleID, &stored, &failure); err != nil {
			return err
		}
		f.Path = string(path)
		if f.Root != string(root) || f.Label != string(label) { // else the files share these strings
			f.Label, f.Root = string(label), string(root)
		}
		count++
		visit(f, moduleID, stored, string(failure))
		return nil
	})
	if err == nil && count == 0 {
		return errors.New("nothing to check: no SPIR-V modules were found")
	}
	return err
}
