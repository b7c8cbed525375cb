package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// StaleError names a difference between a root on disk and the database.
type StaleError struct{ Path, Change string }

func (e *StaleError) Error() string {
	return fmt.Sprintf("%s was %s since the ingest", e.Path, e.Change)
}

// snapshot is what one label knows of one root.
type snapshot struct {
	*Ledger
	root    Root
	scopes  Scopes
	present bool
	notice  string
}

// CheckFresh returns a [*StaleError] if the disk holds other modules than the database does, or
// if a link that led to them now leads elsewhere. A file that was only touched, or that holds no
// module, changes nothing. An older snapshot is not stale where a current one has taken in the
// difference. The notices say what could not be compared.
func (l *Ledger) CheckFresh(ctx context.Context) (notices []string, err error) {
	snapshots, err := l.snapshots()
	if err != nil {
		return nil, err
	}
	var current witnesses
	var differing []*snapshot
	var absent []string
	for _, s := range snapshots {
		err := s.compare(ctx, nil)
		_, differs := errors.AsType[*StaleError](err)
		switch {
		case differs && len(snapshots) > 1:
			differing = append(differing, s)
		case err != nil:
			return nil, err
		case s.present:
			current = append(current, s)
		case !slices.Contains(absent, s.root.Dir):
			absent = append(absent, s.root.Dir)
		}
		if s.notice != "" {
			notices = append(notices, s.notice)
		}
	}
	for _, s := range differing {
		if err := s.compare(ctx, current); err != nil {
			return nil, err
		}
	}
	if len(absent) > 0 {
		const listed = 3
		notices = append(notices, "the database was not compared with its files, as there is no "+render.Few(absent, listed))
	}
	return notices, nil
}

func (l *Ledger) snapshots() (all []*snapshot, err error) {
	roots, err := l.Roots()
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		scopes, err := l.Scopes(root)
		if err != nil {
			return nil, err
		}
		_, err = os.Stat(root.Dir)
		all = append(all, &snapshot{Ledger: l, root: root, scopes: scopes, present: !errors.Is(err, fs.ErrNotExist)})
	}
	return all, nil
}

// compare returns the first difference that no witness has taken in.
func (s *snapshot) compare(ctx context.Context, current witnesses) error {
	scopes := s.scopes.InOrder()
	for _, scope := range scopes {
		for _, link := range scope.Named {
			if s.Repointed(link) && !current.readLike(scope, fspath.Real(s.RootDir(link.Name))) {
				return &StaleError{link.Name, "pointed away from " + link.Target}
			}
		}
	}
	if !s.present {
		return nil
	}
	known, err := s.Known(s.root, "")
	if err != nil {
		return err
	}
	for _, scope := range scopes {
		if err := s.compareScope(ctx, scope, known, current); err != nil {
			return err
		}
	}
	for _, within := range slices.Sorted(maps.Keys(known)) {
		if known[within].Digest != 0 && len(current.admitting(s.root.OnDisk(within))) == 0 {
			return &StaleError{s.root.Display(within), "deleted"}
		}
	}
	return nil
}

func (s *snapshot) compareScope(ctx context.Context, scope *Scope, known Known, current witnesses) error {
	var met []Link
	w := s.Walker(scope)
	w.Prune = func(within string) bool { return s.scopes[within] != nil }
	w.Link = func(name, target string) { met = append(met, Link{name, target}) }
	w.Visit = func(e walk.Entry) error {
		input, _ := known.Take(e)
		return s.compareFile(scope, e, input, current)
	}
	if err := w.Run(ctx); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Equal(met, scope.Met) {
		return nil
	}
	if err := s.compareLinks(scope, met, scope.Met, "linked to ", current); err != nil {
		return err
	}
	return s.compareLinks(scope, scope.Met, met, "unlinked from ", current)
}

func (s *snapshot) compareFile(scope *Scope, e walk.Entry, input Input, current witnesses) error {
	if e.Stamp != 0 && e.Stamp == input.Stamp {
		return nil
	}
	others, err := current.inputs(s.root.OnDisk(e.Path))
	if err != nil || e.Stamp != 0 && slices.ContainsFunc(others, func(other Input) bool { return other.Stamp == e.Stamp }) {
		return err
	}
	var digest walk.Digest
	err = walk.Read(s.root.Dir, e, scope.Settings, func(found container.Found) error {
		if found.Record != nil {
			digest.AddRecord(found)
		} else if found.Skipped == "" {
			digest.Add(found, sha256.Sum256(found.Data))
		}
		return nil
	})
	isCurrent := func(candidate Input) bool { return candidate.Digest == digest.Sum() }
	switch {
	case err != nil || isCurrent(input) || slices.ContainsFunc(others, isCurrent):
		return err
	case scope.predatesLinks && input.Digest == digest.SumWithoutRecords():
		s.notice = fmt.Sprintf("the pipelines of %s are not in the database; run spvdb ingest again", s.root.Display(e.Path))
		return nil
	case input.Digest == 0:
		return &StaleError{s.root.Display(e.Path), "added"}
	}
	return &StaleError{s.root.Display(e.Path), "changed"}
}

// compareLinks looks for a link to modules that is among these and not among those. It gives the
// modules another path, by which a policy may hold them to other rules.
func (s *snapshot) compareLinks(scope *Scope, these, those []Link, change string, current witnesses) error {
	const holdsModules = `SELECT EXISTS (SELECT 1 FROM _inputs WHERE digest <> 0 AND ` + under + `)`
	for _, link := range these {
		if slices.Contains(those, link) || len(current.covering(s.root.OnDisk(link.Name))) > 0 {
			continue
		}
		matters, err := sqlite.Get[bool](s.conn, holdsModules, underArgs(s.root, link.Target)...)
		name, target := s.root.Display(link.Name), s.root.Display(link.Target)
		switch {
		case err != nil:
			return err
		case matters && scope.predatesLinks:
			s.notice = fmt.Sprintf("the database does not record that %s leads to %s; run spvdb ingest again", name, target)
		case matters:
			return &StaleError{name, change + target}
		}
	}
	return nil
}
