package ledger

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

// witnesses are the snapshots that match the disk. They speak only for the files that they read.
type witnesses []*snapshot

// sighting is a file or folder as a witness has it.
type sighting struct {
	*Ledger
	scope  *Scope
	within string
}

// covering finds a file name in the witnesses whose scopes hold it.
func (all witnesses) covering(name string) (found []sighting) {
	for _, s := range all {
		within, inside := fspath.Within(s.root.Dir, name)
		if !inside {
			continue
		}
		scope := s.scopes.Nearest(within)
		if scope != nil && !scope.Settings.Excludes(within) {
			found = append(found, sighting{s.Ledger, scope, within})
		}
	}
	return found
}

// admitting finds a file in the witnesses whose patterns let it in too.
func (all witnesses) admitting(name string) []sighting {
	return slices.DeleteFunc(all.covering(name), func(s sighting) bool {
		return s.within != s.scope.Path && !s.scope.Settings.Admits(s.within)
	})
}

// inputs returns the witnesses' records of a file.
func (all witnesses) inputs(name string) (inputs []Input, err error) {
	for _, s := range all.admitting(name) {
		err := s.readInputs(s.scope.Root, ` AND path = ?2`, func(_ string, found Input) { inputs = append(inputs, found) },
			s.scope.Root.ID, blob(s.within))
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// readLike reports whether a witness has read a file or folder, and left out no more than this scope would.
func (all witnesses) readLike(scope *Scope, name string) bool {
	noStricter := func(theirs, ours []string) bool { return len(theirs) == 0 || slices.Equal(theirs, ours) }
	return slices.ContainsFunc(all.covering(name), func(s sighting) bool {
		theirs, ours := s.scope.Settings, scope.Settings
		return noStricter(theirs.Include.Globs, ours.Include.Globs) && noStricter(theirs.Exclude.Globs, ours.Exclude.Globs)
	})
}
