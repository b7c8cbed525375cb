package ledger

import (
	"context"
	"os"
	"slices"

	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/input/container"
)

// What a glance may cost, which is little beside opening the database.
const (
	glanceInputs  = 64 // a database of no more files is walked whole
	glanceRoots   = 4  // unless it has more roots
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
	if err != nil {
		return false
	}
	size := info.Size()
	for _, companion := range container.Companions(name) {
		if info, err := os.Stat(companion); err == nil {
			size += info.Size()
		}
	}
	if size > a.bytes {
		return false
	}
	a.files--
	a.bytes -= size
	return true
}

// Glance is [Ledger.CheckFresh] at a small, fixed cost. It may miss a difference.
func (l *Ledger) Glance(ctx context.Context) error {
	roots, err := l.everyRoot()
	if err != nil {
		return err
	}
	if err := l.sortNewestFirst(roots); err != nil {
		return err
	}
	var newest Root
	if i := slices.IndexFunc(roots, l.selects); i >= 0 {
		newest = roots[i]
	}
	type size struct{ Inputs, Scopes int }
	counted, err := sqlite.Get[size](l.conn, `SELECT (SELECT count(*) FROM (SELECT 1 FROM _input_rows LIMIT ?1)) AS inputs,
		(SELECT count(*) FROM (SELECT 1 FROM _scopes WHERE root_id = ?2 LIMIT ?1)) AS scopes`, int64(glanceInputs+1), newest.ID)
	if err != nil || newest.ID == 0 || counted.Scopes > glanceInputs {
		return err
	}
	if counted.Inputs > glanceInputs || len(roots) > glanceRoots {
		return l.glanceAt(ctx, newest)
	}
	all, err := l.snapshots(&allowance{glanceReads, glanceBytes})
	if err != nil {
		return err
	}
	if _, err := l.check(ctx, all); err != nil {
		return err
	}
	return l.CheckPipelinesKept() // an archive is often too large to have been opened
}

// glanceAt reads the other roots only if this one differs, to see whether one of them is current.
func (l *Ledger) glanceAt(ctx context.Context, root Root) error {
	s, err := l.snapshotOf(root, &allowance{glanceReads, glanceBytes})
	if err != nil || !s.present {
		return err
	}
	if err := s.sample(ctx, nil); !isStale(err) {
		return err
	}
	all, err := l.snapshots(nil)
	if err != nil {
		return err
	}
	s.allowance = &allowance{glanceReads, glanceBytes}
	return s.sample(ctx, slices.DeleteFunc(all, func(other *snapshot) bool { return other.root == root }))
}

// sample compares the first and last few files that held modules.
func (s *snapshot) sample(ctx context.Context, others witnesses) error {
	samples, err := s.samplesOf(s.root)
	for i := 0; i < len(samples) && err == nil; i++ {
		err = s.compareInput(ctx, samples[i], others)
	}
	return err
}

func (l *Ledger) samplesOf(root Root) ([]storedInput, error) {
	const held = ` AND digest <> 0 ORDER BY path`
	first, err := l.listInputs(root, held+` LIMIT ?2`, int64(glanceSamples))
	if err != nil {
		return nil, err
	}
	last, err := l.listInputs(root, held+` DESC LIMIT ?2`, int64(glanceSamples))
	return append(first, last...), err
}
