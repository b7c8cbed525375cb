package walk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/container"
)

// directory lists each real directory once, under its own name if the scope has it.
func (w *Walker) directory(within, name string, link bool) error {
	if link && fspath.Real(name) != name { // where a volume is mounted, it has no other name
		name = fspath.Real(name)
		if target, inside := fspath.Within(w.Dir, name); inside && w.reaches(target) {
			return w.alias(within, target, name, "a link to a folder that is read under its own name")
		}
	}
	if name != OnDisk(w.Dir, within) {
		if first, visited := w.visited[name]; visited {
			return w.alias(within, first, name, "a link to a folder that was read already")
		}
		w.visited[name] = within
	}
	return w.list(within, name)
}

// brokenLink takes a link that leads nowhere for a folder, as it may have been one.
func (w *Walker) brokenLink(within, name string, statErr error) error {
	switch {
	case container.IsEditorLock(path.Base(within)):
		return w.skip(within, "an editor's lock")
	case !w.Settings.mayIncludeBelow(within):
		return w.skip(within, notIncluded)
	}
	err := errors.Unwrap(statErr)
	if target, readErr := os.Readlink(name); readErr == nil {
		err = fmt.Errorf("a broken link to %s: %w", target, err)
	}
	return w.Visit(Entry{Path: within, Err: err, IsDir: true})
}

// reaches reports whether the walk comes to a directory of the root by itself.
func (w *Walker) reaches(dir string) bool {
	top := w.Settings.Top
	if !fspath.Covers(top, dir) {
		return false
	}
	for around := range fspath.Upward(dir) {
		if around == top {
			break
		}
		if path.Base(around) == ".git" || w.Settings.Excludes(around) {
			return false
		}
	}
	return true
}

// alias deals with a second name of the folder that is read as target.
func (w *Walker) alias(within, target, realDir, reason string) error {
	isLoop := fspath.Covers(target, within)
	if err := w.skip(within, reason); err != nil || isLoop {
		return err
	}
	if w.Link != nil {
		w.Link(within, target)
	}
	if len(w.Settings.Include.Globs)+len(w.Settings.Exclude.Globs) == 0 {
		return nil
	}
	// The patterns may let a file in by this name, and keep it out by the other.
	return fs.WalkDir(os.DirFS(realDir), ".", func(rest string, entry fs.DirEntry, _ error) error {
		here := path.Join(within, rest)
		switch {
		case entry == nil:
			return nil // its own name has the error
		case entry.IsDir() && (entry.Name() == ".git" || w.Settings.Excludes(here)):
			return fs.SkipDir
		case !w.Settings.Admits(here) || w.Settings.Admits(path.Join(target, rest)):
			return nil
		}
		name := filepath.Join(realDir, rest)
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			return nil
		}
		return w.entry(here, name, entry)
	})
}
