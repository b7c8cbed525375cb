// Package walk lists the files of a scope, each with a stamp that tells whether it has changed.
package walk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/bundle"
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
	Dir      string // the root, with no links in it
	Path     string // of the scope, within the root
	Settings Settings
	Ignore   []string // real names of files that are never opened: closing a database would drop SQLite's locks
	Named    []string // files in the scope that were asked for by name, and so are never passed over for their kind

	Visit func(Entry) error         // in order of name
	Prune func(path string) bool    // leaves out what another scope covers; may be nil
	Skip  func(path, reason string) // may be nil
	Link  func(path, target string) // told of a second name of a folder; may be nil

	ctx     context.Context
	ignored []fs.FileInfo
	project *bundle.Project
	visited map[string]string // the paths of directories that were reached through links, by their real names
}

// OnDisk returns the file name of a path within the root dir.
func OnDisk(dir, within string) string { return filepath.Join(dir, filepath.FromSlash(within)) }

// Run walks the scope. It is an error if the scope itself is missing or cannot be listed.
func (w *Walker) Run(ctx context.Context) error {
	w.ctx, w.visited = ctx, map[string]string{OnDisk(w.Dir, w.Path): w.Path}
	for _, name := range w.Ignore {
		if info, err := os.Stat(name); err == nil {
			w.ignored = append(w.ignored, info)
		}
	}
	name := cmp.Or(w.Settings.Stdin, OnDisk(w.Dir, w.Path))
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return w.file(w.Path, name, info)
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

const notIncluded = "not included"

func (w *Walker) entry(within, name string, entry fs.DirEntry) error {
	if w.Settings.Excludes(within) {
		return w.skip(within, string(container.Excluded))
	}
	if slices.Contains(w.Ignore, name) {
		return nil
	}
	info, err := os.Stat(name)
	link := fspath.MayBeLink(entry.Type())
	switch {
	case err == nil && info.IsDir():
		return w.directory(within, name, link)
	case err != nil && link:
		return w.brokenLink(within, name, err)
	case !w.Settings.includes(within) && !entry.IsDir():
		return w.skip(within, notIncluded)
	case err == nil:
		return w.file(within, name, info)
	}
	return w.Visit(Entry{Path: within, Err: errors.Unwrap(err), IsDir: entry.IsDir()})
}

var errSpecial = errors.New("this is a pipe, socket or device, and spvdb reads only files; save it to a file first")

func (w *Walker) file(within, name string, info fs.FileInfo) error {
	special := !fspath.IsFile(info.Mode())
	switch {
	case special && (within == w.Path || slices.Contains(w.Named, OnDisk(w.Dir, within))):
		return w.Visit(Entry{Path: within, Err: errSpecial})
	case special:
		return w.skip(within, "a pipe, socket or device")
	case slices.ContainsFunc(w.ignored, func(side fs.FileInfo) bool { return os.SameFile(side, info) }):
		return nil
	}
	if err := w.outdated(within); err != nil {
		return w.Visit(Entry{Path: within, Err: err})
	}
	return w.Visit(Entry{Path: within, Stamp: stamp(name, info, w.Settings)})
}

func (w *Walker) list(within, name string) error {
	entries, err := os.ReadDir(name)
	if err != nil {
		return w.Visit(Entry{Path: within, IsDir: true, Err: fmt.Errorf("cannot list the folder: %w", errors.Unwrap(err))})
	}
	return w.entries(within, name, entries)
}

// Read reports what a walked entry of the root dir holds.
func Read(dir string, e Entry, s Settings, deliver func(container.Found) error) error {
	if e.Err != nil {
		return deliver(container.Found{Err: e.Err})
	}
	s.Records = true
	left := map[string]bool{} // members, for the links that may point to them
	return container.Read(cmp.Or(s.Stdin, OnDisk(dir, e.Path)), s.Options, func(found container.Found) error {
		if left[found.SameAs] || s.excludesMember(e.Path, found) {
			left[found.Member] = true
			found = container.Found{Member: found.Member, Container: found.Container, Skipped: container.Excluded}
		}
		return deliver(s.withDefines(dir, e.Path, found))
	})
}
