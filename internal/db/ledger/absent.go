package ledger

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// checkAbsent tells a root that was deleted from one that is on another machine, or that the
// database was moved away from: only the first has a neighbour that is still there.
func (s *snapshot) checkAbsent(all []*snapshot, current witnesses) error {
	if s.cameFromElsewhere() {
		return nil
	}
	for _, other := range all {
		if !other.present || other.cameFromElsewhere() || !s.isNeighbour(other.root) || current.supersede(s, other.root) {
			continue
		}
		if matters, err := s.holdsModules(s.root, ""); err != nil || !matters {
			return err
		}
		return &StaleError{
			Cause:  fmt.Sprintf("%s is gone since the ingest, while %s is still there", s.root.Name, other.root.Name),
			Remedy: "drop it with spvdb forget and ingest what took its place",
		}
	}
	return nil
}

func (s *snapshot) cameFromElsewhere() bool {
	return slices.ContainsFunc(s.scopes.InOrder(), func(scope *Scope) bool { return scope.Origin.Remote })
}

// isNeighbour reports whether a root of the same build would have been left behind along with this one.
func (s *snapshot) isNeighbour(other Root) bool {
	if other.Label != s.root.Label {
		return false
	}
	if !isAbsolute(s.root.Name) {
		return !isAbsolute(other.Name) // both travel with the database
	}
	for around := range fspath.Ancestry(filepath.Dir(s.root.Dir)) {
		if _, shared := fspath.Within(around, other.Dir); shared {
			isTop := around == filepath.Dir(around)
			return around == filepath.Dir(s.root.Dir) || isAbsolute(other.Name) && !isTop
		}
	}
	return false
}

// supersede reports whether a later build has read the neighbour, and so has done without the root that is gone.
func (all witnesses) supersede(gone *snapshot, neighbour Root) bool {
	return slices.ContainsFunc(all, func(w *snapshot) bool {
		_, holds := fspath.Within(w.root.Dir, neighbour.Dir)
		return holds && w.ordinal > gone.ordinal
	})
}

// notCompared is the notice for roots that are not there.
func notCompared(absent []*snapshot) string {
	const listed = 3
	var dirs []string
	oldest := walk.ReaderVersion
	for _, s := range absent {
		if !slices.Contains(dirs, s.root.Dir) {
			dirs = append(dirs, s.root.Dir)
		}
		for _, scope := range s.scopes {
			oldest = min(oldest, scope.reader)
		}
	}
	notice := "the database was not compared with its files, as there is no " + render.Few(dirs, listed)
	if oldest < walk.ReaderVersion {
		notice += "; the release that read them knew fewer formats, and may have skipped modules"
	}
	return notice
}
