package corpus

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/canon"
)

// FilesOf returns the files that hold a module, sorted.
func (c Corpus) FilesOf(moduleID int64) (files []provenance.File, err error) {
	listing := Listing{Where: "module_id = ?", Args: []driver.Value{moduleID}, Sorted: true}
	err = c.EachFile(listing, func(f provenance.File, _ int64) error {
		files = append(files, f)
		return nil
	})
	return files, err
}

// CanonicalExceptions returns the canonical hash, in hex, of each module whose code_hash may not be that too.
func (c Corpus) CanonicalExceptions(ctx context.Context) (map[int64]string, error) {
	var ids []int64
	err := c.Each(`SELECT module_id, ext_set FROM imports WHERE ext_set LIKE 'NonSemantic.%' ORDER BY 1`, func(rows *sql.Rows) error {
		var id int64
		var set string
		err := rows.Scan(&id, &set)
		if canon.OnlyInCodeHash(set) {
			ids = append(ids, id)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	hashes := map[int64]string{}
	work := func(u *analysis.Unit) (analysis.Hash, error) { return canon.Hash(u.Module), nil }
	for result, err := range (scan.Scan[int64, analysis.Hash]{Work: work, Release: true}).All(ctx, c.ModulesOf(slices.Compact(ids))) {
		if err != nil {
			return nil, err
		}
		if result.Err != nil {
			return nil, fmt.Errorf("module %d: %w", result.Key, result.Err)
		}
		hashes[result.Key] = hex.EncodeToString(result.Value[:])
	}
	return hashes, nil
}

// CanonicalHashes returns that of every module, in hex. It decodes only the exceptions.
func (c Corpus) CanonicalHashes(ctx context.Context) (map[int64]string, error) {
	hashes, err := c.CanonicalExceptions(ctx)
	if err != nil {
		return nil, err
	}
	return hashes, c.Each(`SELECT module_id, code_hash FROM modules`, func(rows *sql.Rows) error {
		var id int64
		var codeHash string
		err := rows.Scan(&id, &codeHash)
		hashes[id] = cmp.Or(hashes[id], codeHash)
		return err
	})
}
