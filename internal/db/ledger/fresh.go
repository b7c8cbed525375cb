package ledger

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// StaleError names a difference between a root on disk and the database.
type StaleError struct {
	Cause  string
	Remedy string // empty when another ingest is all that it takes
}

func (e *StaleError) Error() string { return e.Cause }

func changed(path, change string) *StaleError {
	return &StaleError{Cause: fmt.Sprintf("%s was %s since the ingest", path, change)}
}

func isStale(err error) bool {
	_, stale := errors.AsType[*StaleError](err)
	return stale
}

// snapshot is what one label knows of one root.
type snapshot struct {
	*Ledger
	root    Root
	ordinal int64 // of its build
	scopes  Scopes
	present bool

	allowance   *allowance
	modulesOnly bool // pipelines that were never stored do not matter
}

// CheckFresh returns a [*StaleError] if the disk holds other modules than the database does, or
// if a link that led to them now leads elsewhere. A file that was only touched, or that holds no
// module, changes nothing. An older snapshot is not stale where a current one has taken in the
// difference. The notices say what could not be compared.
func (l *Ledger) CheckFresh(ctx context.Context) (notices []string, err error) {
	all, err := l.snapshots(nil)
	if err != nil {
		return nil, err
	}
	return l.check(ctx, all)
}

func (l *Ledger) check(ctx context.Context, all []*snapshot) (notices []string, err error) {
	var selected, others, absent []*snapshot
	for _, s := range all {
		if !l.selects(s.root) {
			others = append(others, s)
			continue
		}
		selected = append(selected, s)
		if !s.present {
			absent = append(absent, s)
		}
	}
	current, differing, err := sortOut(ctx, selected, len(all) > 1)
	if err != nil || len(differing)+len(absent) == 0 {
		return nil, err
	}
	notices, err = l.excuse(ctx, all, current, differing, absent)
	// The newest build is the likeliest to match the disk, and a history may have hundreds.
	slices.SortStableFunc(others, func(a, b *snapshot) int { return cmp.Compare(b.ordinal, a.ordinal) })
	for ; isStale(err) && len(others) > 0; others = others[1:] {
		more, _, failure := sortOut(ctx, others[:1], true)
		if failure != nil {
			return nil, failure
		}
		if more != nil {
			current = append(current, more...)
			notices, err = l.excuse(ctx, all, current, differing, absent)
		}
	}
	return notices, err
}

// excuse returns the first difference that no witness has taken in.
func (l *Ledger) excuse(ctx context.Context, all []*snapshot, current witnesses, differing, absent []*snapshot) (notices []string, err error) {
	for _, s := range differing {
		if err := s.compare(ctx, current); err != nil {
			return nil, err
		}
		// The build that speaks for it has today's pipelines, which will do unless this one is asked for.
		if err := s.unreadPipelines(); isStale(err) && !l.only.Known {
			notices = append(notices, s.root.Label+":"+err.Error())
		} else if err != nil {
			return nil, err
		}
	}
	for _, s := range absent {
		if err := s.checkAbsent(all, current); err != nil {
			return nil, err
		}
		if err := s.unreadPipelines(); err != nil {
			return nil, err
		}
	}
	if absent != nil {
		notices = append(notices, notCompared(absent))
	}
	return notices, nil
}

// sortOut compares each snapshot with the disk. Unless another may speak for it, a difference is the error.
func sortOut(ctx context.Context, snapshots []*snapshot, mayBeExcused bool) (current witnesses, differing []*snapshot, err error) {
	for _, s := range snapshots {
		switch err := s.compare(ctx, nil); {
		case isStale(err) && mayBeExcused:
			differing = append(differing, s)
		case err != nil:
			return nil, nil, err
		case s.present:
			current = append(current, s)
		}
	}
	return current, differing, nil
}

// snapshots lists those of every build, selected or not.
func (l *Ledger) snapshots(shared *allowance) (all []*snapshot, err error) {
	roots, err := l.everyRoot()
	if err != nil {
		return nil, err
	}
	ordinals, err := l.ordinals()
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		s, err := l.snapshotOf(root, shared)
		if err != nil {
			return nil, err
		}
		s.ordinal = ordinals[root.Label]
		all = append(all, s)
	}
	return all, nil
}

func (l *Ledger) snapshotOf(root Root, shared *allowance) (*snapshot, error) {
	_, err := os.Stat(root.Dir)
	s := &snapshot{Ledger: l, root: root, present: !errors.Is(err, fs.ErrNotExist), allowance: shared}
	s.scopes, err = l.Scopes(root)
	return s, err
}

// compare returns the first difference that no witness has taken in.
func (s *snapshot) compare(ctx context.Context, current witnesses) error {
	scopes := s.scopes.InOrder()
	for _, scope := range scopes {
		if err := s.compareNames(scope, current); err != nil {
			return err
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
			return changed(s.root.Display(within), "deleted")
		}
	}
	return nil
}

func (s *snapshot) compareNames(scope *Scope, current witnesses) error {
	for _, link := range scope.Named {
		if s.Repointed(link) && !current.readLike(scope, fspath.Real(s.RootDir(link.Name))) {
			return changed(link.Name, "pointed away from "+link.Target)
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
	if !s.allowance.take(s.root.OnDisk(e.Path)) {
		return nil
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
	outdated, isOutdated := errors.AsType[*bundle.OutdatedError](e.Err)
	switch {
	case err != nil || isCurrent(input) || slices.ContainsFunc(others, isCurrent):
		return err
	case isOutdated:
		return &StaleError{Cause: outdated.Cause, Remedy: bundle.Remedy}
	case scope.lacksOnlyPipelines(input, &digest) && s.modulesOnly:
		return nil
	case scope.lacksOnlyPipelines(input, &digest):
		return pipelinesUnread(s.root.Display(e.Path))
	case scope.reader < walk.ReaderVersion:
		return &StaleError{Cause: s.root.Display(e.Path) + " has changed since the ingest, or holds more than an earlier release could read"}
	case input.Digest == 0:
		return changed(s.root.Display(e.Path), "added")
	}
	return changed(s.root.Display(e.Path), "changed")
}

// compareLinks looks for a link to modules that is among these and not among those. It gives the
// modules another path, by which a policy may hold them to other rules.
func (s *snapshot) compareLinks(scope *Scope, these, those []Link, change string, current witnesses) error {
	for _, link := range these {
		if slices.Contains(those, link) || len(current.covering(s.root.OnDisk(link.Name))) > 0 {
			continue
		}
		matters, err := s.holdsModules(s.root, link.Target)
		name, target := s.root.Display(link.Name), s.root.Display(link.Target)
		switch {
		case err != nil:
			return err
		case matters && scope.isFormat1():
			return linkUnrecorded(name, target)
		case matters:
			return changed(name, change+target)
		}
	}
	return nil
}
