package update

import (
	"context"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/defines"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// scope is a named path within its root, and what has to be done in it.
type scope struct {
	*ledger.Scope
	target  *target
	deleted ledger.Known
	changes changeList
}

type run struct {
	Options
	writer  *load.Writer
	scopes  []*scope
	toRead  int // files
	summary Summary
	rule    *defines.Rule // if one was given
}

// plan marks every scope as unfinished, durably, and then lists what has changed in them.
func (r *run) plan(ctx context.Context, targets []*target) error {
	if len(targets) == 0 {
		return nil
	}
	if err := r.claimBuild(); err != nil {
		return err
	}
	superseded, err := r.supersede(targets)
	if err != nil {
		return err
	}
	if err := r.claim(targets); err != nil {
		return err
	}
	remembered, err := r.recall()
	if err != nil {
		return err
	}
	for _, s := range r.scopes {
		s.Settings = r.settingsOf(s, remembered[s.Root.ID], superseded)
		if err := r.writer.DropScopes(s.Root, s.Path); err != nil {
			return err
		}
		if err := r.writer.PutScope(s.Scope); err != nil {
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

// supersede drops what the named paths led to, if they lead somewhere else now.
func (r *run) supersede(targets []*target) (map[string]*ledger.Scope, error) {
	names := map[string]bool{}
	for _, t := range targets {
		names[t.name] = true
		for _, link := range t.links {
			names[link.Name] = true
		}
	}
	done, err := r.writer.Supersede(r.Label, names)
	r.summary.Removed += done.Files
	for _, notice := range done.Notices {
		r.notice(notice)
	}
	return done.Scopes, err
}

// claim finds each target's root. Outer ones come first, so no root is taken in after it was handed out.
func (r *run) claim(targets []*target) (err error) {
	roots := map[string]ledger.Root{}
	for _, t := range targets {
		root, claimed := roots[t.dir]
		if !claimed {
			if root, err = r.writer.ClaimRoot(r.Label, t.dir); err != nil {
				return err
			}
			roots[t.dir] = root
		}
		within, _ := fspath.Within(root.Dir, t.name)
		s := &scope{Scope: &ledger.Scope{Root: root, Path: within, Unfinished: true, OnlyNamed: t.onlyNamed}, target: t}
		for _, link := range t.links {
			s.addName(ledger.Link{Name: r.writer.RootName(link.Name), Target: r.writer.RootName(link.Target)})
		}
		r.scopes = append(r.scopes, s)
	}
	return nil
}

func (s *scope) addName(link ledger.Link) {
	if !slices.Contains(s.Named, link) {
		s.Named = append(s.Named, link)
	}
}

// recall reads the earlier scopes of each root. The names of those that are replaced pass to what replaces them.
func (r *run) recall() (map[int64]ledger.Scopes, error) {
	replacing := map[ledger.Root]map[string]*scope{}
	for _, s := range r.scopes {
		if replacing[s.Root] == nil {
			replacing[s.Root] = map[string]*scope{}
		}
		replacing[s.Root][s.Path] = s
	}
	remembered := map[int64]ledger.Scopes{}
	for root, byPath := range replacing {
		scopes, err := r.writer.Scopes(root)
		if err != nil {
			return nil, err
		}
		remembered[root.ID] = scopes
		for _, earlier := range scopes.InOrder() {
			for around := range fspath.Upward(earlier.Path) {
				if s := byPath[around]; s != nil {
					r.inheritNames(s, earlier)
				}
			}
		}
	}
	return remembered, nil
}

func (r *run) inheritNames(s *scope, earlier *ledger.Scope) {
	s.OnlyNamed = s.OnlyNamed && earlier.OnlyNamed
	for _, link := range earlier.Named {
		if !r.writer.Repointed(link) {
			s.addName(link)
		}
	}
}

// settingsOf returns the options, over the settings of the nearest scope around s, or else of the
// one that its name led to before.
func (r *run) settingsOf(s *scope, remembered ledger.Scopes, superseded map[string]*ledger.Scope) walk.Settings {
	var settings walk.Settings
	for _, link := range slices.Concat(s.target.links, []ledger.Link{{Name: s.target.name, Target: s.target.name}}) {
		if before := superseded[link.Name]; before != nil && link.Target == s.target.name {
			settings = before.Settings
		}
	}
	settings.Top, settings.Include.Base, settings.Exclude.Base = s.Path, s.Path, s.Path
	if around := remembered.Nearest(s.Path); around != nil {
		settings = around.Settings
	}
	if r.Include != nil {
		settings.Include, settings.Top = walk.Patterns{Globs: r.Include, Base: s.Path}, s.Path
	}
	if r.Exclude != nil {
		settings.Exclude, settings.Top = walk.Patterns{Globs: r.Exclude, Base: s.Path}, s.Path
	}
	if r.Dictionaries != nil {
		settings.Dictionaries = r.Dictionaries
	}
	if r.ScanAll != nil {
		settings.ScanAll = *r.ScanAll
	}
	if r.DefinesFrom != nil {
		settings.Defines = r.givenRule(s)
	}
	settings.Stdin = r.Stdin
	settings.Limits = r.Limits.container()
	return settings
}

func (r *run) list(ctx context.Context, s *scope) (err error) {
	if s.deleted, err = r.writer.Known(s.Root, s.Path); err != nil {
		return err
	}
	w := r.writer.Walker(s.Scope)
	w.Named = s.target.special
	w.Skip = func(within, reason string) { r.skip(s, within, container.Skip(reason)) }
	w.Link = func(name, target string) { s.Met = append(s.Met, ledger.Link{Name: name, Target: target}) }
	w.Visit = func(e walk.Entry) error {
		old, known := s.deleted.Take(e)
		switch {
		case r.Rehash || e.Stamp == 0 || e.Stamp != old.Stamp:
			s.changes.add(e, old, known)
			r.toRead++
		case old.Digest == 0:
			r.skip(s, e.Path, container.SkipByName(e.Path))
		default:
			r.summary.Unchanged++
		}
		return nil
	}
	err = w.Run(ctx)
	s.deleted = maps.Collect(maps.All(s.deleted)) // a map keeps the room of what was taken from it
	return err
}

func (r *run) notice(message string) {
	if r.Events.Notice != nil {
		r.Events.Notice(message)
	}
}

func (r *run) skip(s *scope, within string, reason container.Skip) {
	r.summary.Skipped++
	if reason == container.ShaderSource {
		r.summary.ShaderSources++
	}
	if r.Events.Skipped != nil {
		r.Events.Skipped(s.Root.Display(within), string(reason))
	}
}

// finish drops what was deleted and marks the scopes as finished, in one commit.
func (r *run) finish() error {
	for _, s := range r.scopes {
		for within, input := range s.deleted {
			if input.Digest != 0 {
				r.summary.Removed++
			}
			if err := r.writer.DropInput(s.Root, within, input); err != nil {
				return err
			}
		}
		s.Unfinished = false
		if err := r.writer.PutScope(s.Scope); err != nil {
			return err
		}
	}
	return r.writer.Finish()
}
