package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// target is a path that was named, without its links.
type target struct {
	dir  string // the directory itself, or that of the file
	name string
}

// resolve checks every path before anything is changed, and leaves out those that others cover.
func resolve(paths []string) (targets []target, err error) {
	for _, given := range paths {
		isDir, err := checkReadable(given)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s does not exist; nothing was dropped (spvdb forget drops a path on purpose)", given)
		case err != nil:
			return nil, err
		case isDir:
			dir := fspath.Real(given)
			targets = append(targets, target{dir, dir})
		default:
			parent, base := filepath.Split(given)
			dir := fspath.Real(cmp.Or(parent, "."))
			targets = append(targets, target{dir, filepath.Join(dir, base)})
		}
	}
	slices.SortFunc(targets, func(a, b target) int { return cmp.Or(cmp.Compare(len(a.dir), len(b.dir)), cmp.Compare(a.name, b.name)) })
	named := map[string]bool{}
	return slices.DeleteFunc(targets, func(t target) bool {
		for name := t.name; !named[name]; name = filepath.Dir(name) {
			if name == filepath.Dir(name) {
				named[t.name] = true
				return false
			}
		}
		return true
	}), nil
}

func checkReadable(name string) (isDir bool, err error) {
	info, err := os.Stat(name)
	if err != nil || !info.IsDir() {
		return false, err
	}
	dir, err := os.Open(name)
	if err != nil {
		return true, err
	}
	defer dir.Close()
	if _, err := dir.ReadDir(1); !errors.Is(err, io.EOF) {
		return true, err
	}
	return true, nil
}

// scope is a named path within its root.
type scope struct {
	root     store.Root
	path     string
	settings walk.Settings
	deleted  walk.Known
	changes  changeList
}

type run struct {
	Options
	writer   *store.Writer
	database string
	scopes   []*scope
	toRead   int // files
	summary  Summary
}

// plan marks every scope as unfinished, durably, and then lists what has changed in them.
func (r *run) plan(ctx context.Context, targets []target) error {
	roots, remembered := map[string]store.Root{}, map[int64]map[string]store.Scope{}
	for _, t := range targets { // outermost first, so no root is taken in after it was handed out
		root, err := claimOnce(r.writer, roots, r.Label, t.dir)
		if err != nil {
			return err
		}
		roots[t.dir] = root
	}
	for _, t := range targets {
		s := &scope{root: roots[t.dir]}
		s.path, _ = fspath.Within(s.root.Dir, t.name)
		if remembered[s.root.ID] == nil {
			scopes, err := r.writer.Scopes(s.root)
			if err != nil {
				return err
			}
			remembered[s.root.ID] = map[string]store.Scope{}
			for _, earlier := range scopes {
				remembered[s.root.ID][earlier.Path] = earlier
			}
		}
		if err := r.begin(s, remembered[s.root.ID]); err != nil {
			return err
		}
	}
	if err := r.writer.Commit(); err != nil {
		return err
	}
	for _, s := range r.scopes {
		if err := r.list(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func claimOnce(w *store.Writer, claimed map[string]store.Root, label, dir string) (store.Root, error) {
	if root, ok := claimed[dir]; ok {
		return root, nil
	}
	return w.ClaimRoot(label, dir, "")
}

// begin settles a scope's settings: the options, over those of the nearest scope around it.
func (r *run) begin(s *scope, remembered map[string]store.Scope) (err error) {
	s.settings.Base = s.path
	for around := s.path; ; around = strings.TrimPrefix(path.Dir("/"+around), "/") {
		if earlier, ok := remembered[around]; ok {
			if s.settings, err = walk.SettingsOf(earlier); err != nil {
				return err
			}
			break
		} else if around == "" {
			break
		}
	}
	if r.Include != nil {
		s.settings.Include, s.settings.Base = r.Include, s.path
	}
	if r.Exclude != nil {
		s.settings.Exclude, s.settings.Base = r.Exclude, s.path
	}
	if r.ScanAll != nil {
		s.settings.ScanAll = *r.ScanAll
	}
	s.settings.Limits = r.Limits.container()
	r.scopes = append(r.scopes, s)
	if err := r.writer.DropScopes(s.root, s.path); err != nil {
		return err
	}
	return r.writer.PutScope(s.settings.Scope(s.root, s.path, true))
}

func (r *run) list(ctx context.Context, s *scope) (err error) {
	if s.deleted, err = walk.Load(r.writer.Locations, s.root, s.path); err != nil {
		return err
	}
	w := walk.Walker{
		Root: s.root, Path: s.path, Settings: s.settings, Database: r.database,
		Skip: func(within, reason string) { r.skip(s, within, container.Skip(reason)) },
		Visit: func(e walk.Entry) error {
			switch old, known := s.deleted.Take(e); {
			case r.Rehash || e.Stamp == 0 || e.Stamp != old.Stamp:
				s.changes.add(e, old, known)
				r.toRead++
			case old.Digest == 0:
				r.skip(s, e.Path, container.SkipByName(e.Path))
			default:
				r.summary.Unchanged++
			}
			return nil
		},
	}
	err = w.Run(ctx)
	s.deleted = maps.Collect(maps.All(s.deleted)) // a map keeps the room of what was taken from it
	return err
}

func (s *scope) display(within string) string { return path.Join(s.root.Name, within) }

func (r *run) skip(s *scope, within string, reason container.Skip) {
	r.summary.Skipped++
	switch {
	case reason == container.ShaderSource:
		r.summary.ShaderSources++
	case reason == container.Unopened && r.Events.Notice != nil:
		r.Events.Notice(fmt.Sprintf("%s was skipped: it is %s", s.display(within), reason))
	}
	if r.Events.Skipped != nil {
		r.Events.Skipped(s.display(within), string(reason))
	}
}

// finish drops what was deleted and marks the scopes as finished, in one commit.
func (r *run) finish() error {
	for _, s := range r.scopes {
		for within, input := range s.deleted {
			if input.Digest != 0 {
				r.summary.Removed++
			}
			if err := r.writer.DropInput(s.root, within, input); err != nil {
				return err
			}
		}
		if err := r.writer.PutScope(s.settings.Scope(s.root, s.path, false)); err != nil {
			return err
		}
	}
	return r.writer.Finish()
}
