// Package walk lists the files of a scope and tells which differ from what a database knows.
package walk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/container"
)

// Entry is a file, or something that could not be looked at.
type Entry struct {
	Path  string // within the root
	Stamp int64
	Err   error
	IsDir bool // only with Err
}

// Walker lists one scope.
type Walker struct {
	Root     store.Root
	Path     string // of the scope, within the root
	Settings Settings
	Database string                    // is never opened: closing it would drop SQLite's locks
	Prune    func(path string) bool    // leaves out what another scope covers; may be nil
	Visit    func(Entry) error         // in order of name
	Skip     func(path, reason string) // may be nil

	ctx       context.Context
	sideFiles []string
	sideInfos []fs.FileInfo
	visited   map[string]bool // real paths of the directories outside the root
}

// OnDisk returns the file name of a path within the root.
func OnDisk(root store.Root, within string) string {
	return filepath.Join(root.Dir, filepath.FromSlash(within))
}

// Run walks the scope. It is an error if the scope itself is missing or cannot be listed.
func (w *Walker) Run(ctx context.Context) error {
	w.ctx, w.visited, w.sideFiles = ctx, map[string]bool{}, store.SideFiles(fspath.Real(w.Database))
	for _, name := range w.sideFiles {
		if info, err := os.Stat(name); err == nil {
			w.sideInfos = append(w.sideInfos, info)
		}
	}
	name := OnDisk(w.Root, w.Path)
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return w.file(w.Path, info)
	}
	entries, err := os.ReadDir(name)
	if err != nil {
		return err
	}
	return w.entries(w.Path, name, entries)
}

func (w *Walker) skip(path, reason string) error {
	if w.Skip != nil {
		w.Skip(path, reason)
	}
	return nil
}

func (w *Walker) entries(dir, realDir string, entries []fs.DirEntry) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	for _, entry := range entries {
		within := path.Join(dir, entry.Name())
		if entry.Name() == ".git" || w.Prune != nil && w.Prune(within) {
			continue
		}
		if err := w.entry(within, filepath.Join(realDir, entry.Name()), entry); err != nil {
			return err
		}
	}
	return nil
}

func (w *Walker) entry(within, name string, entry fs.DirEntry) error {
	if w.Settings.excludes(within) {
		return w.skip(within, "excluded")
	}
	if slices.Contains(w.sideFiles, name) {
		return nil
	}
	info, err := os.Stat(name)
	link := entry.Type()&fs.ModeSymlink != 0
	switch {
	case err == nil && info.IsDir():
		return w.directory(within, name, link)
	case !w.Settings.includes(within) && !entry.IsDir():
		return w.skip(within, "not included")
	case err == nil:
		return w.file(within, info)
	case link && !errors.Is(err, fs.ErrPermission) && !container.ShouldHoldModules(name):
		return w.skip(within, "a broken link")
	case link:
		return w.Visit(Entry{Path: within, Err: fmt.Errorf("a broken link: %w", errors.Unwrap(err))})
	}
	return w.Visit(Entry{Path: within, Err: errors.Unwrap(err), IsDir: entry.IsDir()})
}

func (w *Walker) file(within string, info fs.FileInfo) error {
	switch {
	case !info.Mode().IsRegular():
		return w.skip(within, "a pipe, socket or device")
	case slices.ContainsFunc(w.sideInfos, func(side fs.FileInfo) bool { return os.SameFile(side, info) }):
		return nil
	}
	return w.Visit(Entry{Path: within, Stamp: stamp(info, w.Settings)})
}

// directory lists each real directory once, under its own name if the scope has it.
func (w *Walker) directory(within, name string, link bool) error {
	if link {
		name = fspath.Real(name)
		if target, inside := fspath.Within(w.Root.Dir, name); inside && w.reaches(target) {
			return w.skip(within, "a link to a folder that is read under its own name")
		}
	}
	if name != OnDisk(w.Root, within) {
		if w.visited[name] || name == OnDisk(w.Root, w.Path) {
			return w.skip(within, "a link to a folder that was read already")
		}
		w.visited[name] = true
	}
	entries, err := os.ReadDir(name)
	if err != nil {
		return w.Visit(Entry{Path: within, IsDir: true, Err: fmt.Errorf("cannot list the folder: %w", errors.Unwrap(err))})
	}
	return w.entries(within, name, entries)
}

// reaches reports whether the walk comes to a directory of the root by itself.
func (w *Walker) reaches(dir string) bool {
	if !fspath.Covers(w.Settings.Base, dir) {
		return false
	}
	for ; dir != w.Settings.Base && dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == ".git" || w.Settings.excludes(dir) {
			return false
		}
	}
	return true
}
