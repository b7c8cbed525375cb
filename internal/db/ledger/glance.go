package ledger

import (
	"context"
	"os"
	"slices"

	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// What a glance may cost, which is little beside opening the database.
const (
	glanceInputs  = 64 // a database of no more files is walked whole
	glanceSamples = 4  // files from each end of a larger one
	glanceReads   = 8  // files that are opened because their times say nothing
	glanceBytes   = 256 << 10
)

// allowance is how much more a comparison may read. A nil one has no end.
type allowance struct{ files, bytes int64 }

// take reports whether a file may be read.
func (a *allowance) take(name string) bool {
	if a == nil {
		return true
	}
	if a.files == 0 {
		return false
	}
	info, err := os.Stat(name)
	if err != nil || info.Size() > a.bytes {
		return false
	}
	a.files--
	a.bytes -= info.Size()
	return true
}

// Glance is [Ledger.CheckFresh] at a small, fixed cost. A [*StaleError] is sure; nil is not.
func (l *Ledger) Glance(ctx context.Context) error {
	type size struct{ Inputs, Scopes int }
	counted, err := sqlite.Get[size](l.conn, `SELECT (SELECT count(*) FROM (SELECT 1 FROM _inputs LIMIT ?1)) AS inputs,
		(SELECT count(*) FROM (SELECT 1 FROM _scopes LIMIT ?1)) AS scopes`, int64(glanceInputs+1))
	if err != nil || counted.Scopes > glanceInputs {
		return err
	}
	all, err := l.snapshots(&allowance{glanceReads, glanceBytes})
	if err != nil {
		return err
	}
	if counted.Inputs <= glanceInputs {
		_, err := l.check(ctx, all)
		return err
	}
	var newest *snapshot
	for _, s := range all {
		if l.selects(s.root) && (newest == nil || s.root.ID > newest.root.ID) {
			newest = s
		}
	}
	if newest == nil || !newest.present {
		return nil
	}
	others := slices.DeleteFunc(all, func(s *snapshot) bool { return s == newest })
	return newest.sample(ctx, others)
}

// sample compares the first and last few files that held modules.
func (s *snapshot) sample(ctx context.Context, others witnesses) error {
	const held = `SELECT path, input_id AS id, stamp, digest FROM _inputs WHERE root_id = ?1 AND digest <> 0 ORDER BY path`
	samples, err := sqlite.List[storedInput](s.conn,
		`SELECT * FROM (`+held+` LIMIT ?2) UNION ALL SELECT * FROM (`+held+` DESC LIMIT ?2)`, s.root.ID, int64(glanceSamples))
	for i := 0; i < len(samples) && err == nil; i++ {
		err = s.compareInput(ctx, samples[i], others)
	}
	return err
}
