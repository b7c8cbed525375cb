package walk

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/container"
)

// Known is what a database knows of the files in a scope, by path.
type Known map[string]store.Input

// Load reads the inputs at or below dir.
func Load(l store.Locations, root store.Root, dir string) (Known, error) {
	known := Known{}
	return known, l.EachInput(root, dir, func(path string, input store.Input) error {
		known[path] = input
		return nil
	})
}

// Take removes a walked entry from what is known, so that what remains has been deleted. What lies
// in a folder that cannot be listed has not.
func (k Known) Take(e Entry) (input store.Input, known bool) {
	input, known = k[e.Path]
	if delete(k, e.Path); e.IsDir {
		maps.DeleteFunc(k, func(path string, _ store.Input) bool { return fspath.Covers(e.Path, path) })
	}
	return input, known
}

// Read reports what a walked entry holds.
func Read(root store.Root, e Entry, s Settings, deliver func(container.Found) error) error {
	if e.Err != nil {
		return deliver(container.Found{Err: e.Err})
	}
	return container.Read(OnDisk(root, e.Path), s.Options, deliver)
}

// StaleError names a difference between a root on disk and the database.
type StaleError struct{ Path, Change string }

func (e *StaleError) Error() string {
	return fmt.Sprintf("%s was %s since the ingest", e.Path, e.Change)
}

// CheckFresh returns a [*StaleError] if a root that is present holds other modules than the
// database does. A file that was only touched, or that holds no module, changes nothing. Where
// several labels are snapshots of one directory, it is enough that one of them is current.
func CheckFresh(ctx context.Context, db *store.Reader) error {
	roots, err := db.Roots()
	if err != nil {
		return err
	}
	verdicts := map[string]error{}
	for _, root := range roots {
		if verdict, checked := verdicts[root.Dir]; checked && verdict == nil {
			continue
		}
		if _, err := os.Stat(root.Dir); !errors.Is(err, fs.ErrNotExist) {
			verdicts[root.Dir] = checkRoot(ctx, db, root)
		}
	}
	for _, root := range roots {
		if verdicts[root.Dir] != nil {
			return verdicts[root.Dir]
		}
	}
	return nil
}

func checkRoot(ctx context.Context, db *store.Reader, root store.Root) error {
	scopes, err := db.Scopes(root)
	if err != nil {
		return err
	}
	known, err := Load(db.Locations, root, "")
	if err != nil {
		return err
	}
	isScope := map[string]bool{}
	for _, scope := range scopes {
		isScope[scope.Path] = true
	}
	for _, scope := range scopes {
		settings, err := SettingsOf(scope)
		if err != nil {
			return err
		}
		w := Walker{
			Root: root, Path: scope.Path, Settings: settings, Database: db.Path(),
			Prune: func(path string) bool { return isScope[path] },
			Visit: func(e Entry) error { return checkEntry(root, e, settings, known) },
		}
		if err := w.Run(ctx); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	maps.DeleteFunc(known, func(_ string, input store.Input) bool { return input.Digest == 0 })
	if len(known) > 0 {
		return &StaleError{path.Join(root.Name, slices.Min(slices.Collect(maps.Keys(known)))), "deleted"}
	}
	return nil
}

func checkEntry(root store.Root, e Entry, s Settings, known Known) error {
	input, _ := known.Take(e)
	if e.Stamp != 0 && e.Stamp == input.Stamp {
		return nil
	}
	var digest Digest
	err := Read(root, e, s, func(found container.Found) error {
		if found.Skipped == "" {
			digest.Add(found, sha256.Sum256(found.Data))
		}
		return nil
	})
	switch {
	case err != nil || digest.Sum() == input.Digest:
		return err
	case input.Digest == 0:
		return &StaleError{path.Join(root.Name, e.Path), "added"}
	}
	return &StaleError{path.Join(root.Name, e.Path), "changed"}
}
