package which

import (
	"context"
	"database/sql"
	"encoding/hex"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/canon"
)

// hit is one hash of one module.
type hit struct {
	moduleID   int64
	kind, hash string
}

// search gathers the hashes that start with a prefix.
type search struct {
	db     corpus.Corpus
	prefix Prefix
	hits   []hit
}

const (
	bySHA256   = `SELECT module_id, sha256 FROM modules WHERE sha256 >= ?1 AND sha256 < ?1 || 'g'`
	byCodeHash = `SELECT module_id, code_hash FROM modules WHERE code_hash >= ?1 AND code_hash < ?1 || 'g'`
	// An archive's own key differs from the computed one if the module was created with flags.
	byArchiveKey = `SELECT DISTINCT module_id, lower(substr(path, -16)) FROM files
		WHERE container = 'fossilize' AND module_id IS NOT NULL AND substr(path, -16) LIKE ?1 || '%'`
)

// stored looks at the hashes that the database holds.
func (s *search) stored(ctx context.Context) error {
	if err := s.column(canon.SHA256, bySHA256); err != nil {
		return err
	}
	if err := s.column(canon.Code, byCodeHash); err != nil {
		return err
	}
	if err := s.canonical(ctx); err != nil || !s.prefix.fits(canon.Fossilize) {
		return err
	}
	return s.column(canon.Fossilize, byArchiveKey)
}

func (s *search) column(kind *canon.Kind, query string) error {
	return s.db.Each(query, func(rows *sql.Rows) error {
		found := hit{kind: kind.Name}
		err := rows.Scan(&found.moduleID, &found.hash)
		s.hits = append(s.hits, found)
		return err
	}, string(s.prefix))
}

// canonical goes by the code hashes that were found, as most modules' two are equal.
func (s *search) canonical(ctx context.Context) error {
	exceptions, err := s.db.CanonicalExceptions(ctx)
	for _, found := range s.hits {
		if found.kind == canon.Code.Name && exceptions[found.moduleID] == "" {
			s.hits = append(s.hits, hit{found.moduleID, canon.Canonical.Name, found.hash})
		}
	}
	for moduleID, hash := range exceptions {
		if s.prefix.starts(hash) {
			s.hits = append(s.hits, hit{moduleID, canon.Canonical.Name, hash})
		}
	}
	return err
}

// computed hashes every module's bytes, in the kinds that the prefix can be. It parses none.
func (s *search) computed(ctx context.Context) error {
	kinds := slices.DeleteFunc(slices.Clone(canon.Kinds), func(kind *canon.Kind) bool {
		return kind.OfBytes == nil || kind == canon.SHA256 || !s.prefix.fits(kind)
	})
	type job struct {
		scan.Item[int64]
		hits []hit
		err  error
	}
	pages := s.db.Modules()
	produce := func(_ context.Context, emit parallel.Emit[*job]) error {
		for {
			page, err := pages()
			if err != nil || len(page) == 0 {
				return err
			}
			for _, item := range page {
				if err := emit(&job{Item: item}, item.Size); err != nil {
					return err
				}
			}
		}
	}
	work := func(j *job) { j.hits, j.err = s.hitsOf(j.Item, kinds) }
	return parallel.Run(ctx, 0, produce, work, func(j *job) error {
		s.hits = append(s.hits, j.hits...)
		return j.err
	})
}

func (s *search) hitsOf(module scan.Item[int64], kinds []*canon.Kind) (hits []hit, err error) {
	data, err := module.Load()
	if err != nil {
		return nil, err
	}
	for _, kind := range kinds {
		if hash := kind.OfBytes(data); s.prefix.startsBytes(hash) {
			hits = append(hits, hit{module.Key, kind.Name, hex.EncodeToString(hash)})
		}
	}
	return hits, nil
}
