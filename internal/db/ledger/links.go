package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

// Repointed reports whether a named link now leads somewhere else. One that is gone does not.
func (l *Ledger) Repointed(link Link) bool {
	return leadsElsewhere(l.RootDir(link.Name), l.RootDir(link.Target))
}

func leadsElsewhere(name, target string) bool {
	if _, err := os.Stat(name); err == nil {
		return fspath.Real(name) != fspath.Real(target)
	}
	// The link may be a folder on the way, and its new target lack this file.
	parent := filepath.Dir(name)
	throughLink := fspath.Real(parent) != parent && filepath.Base(name) == filepath.Base(target)
	return throughLink && leadsElsewhere(parent, filepath.Dir(target))
}

// Superseded is what [Editor.Supersede] did.
type Superseded struct {
	Files   int               // rows that were dropped
	Scopes  map[string]*Scope // that were dropped, by the absolute names that had led to them
	Notices []string
}

// Supersede deals with the links of a label that now lead somewhere else, ahead of an ingest of
// these absolute names. What was wanted only for the sake of such a name is dropped. The rest stays, with a notice.
func (e *Editor) Supersede(label string, names map[string]bool) (Superseded, error) {
	done := Superseded{Scopes: map[string]*Scope{}}
	roots, err := e.rootsOf(label)
	if err != nil {
		return done, err
	}
	isGiven := func(link Link) bool { return fspath.AnyCovers(names, e.RootDir(link.Name)) }
	for _, root := range roots {
		scopes, err := e.Scopes(root)
		if err != nil {
			return done, err
		}
		if err := e.supersedeIn(scopes.InOrder(), isGiven, &done); err != nil {
			return done, err
		}
	}
	return done, nil
}

func (e *Editor) supersedeIn(scopes []*Scope, isGiven func(Link) bool, done *Superseded) error {
	var affected, wanted []*Scope
	unwanted := map[*Scope]bool{}
	for _, s := range scopes {
		repointed := slices.DeleteFunc(slices.Clone(s.Named), func(link Link) bool { return !e.Repointed(link) })
		if len(repointed) > 0 {
			affected = append(affected, s)
		}
		unwanted[s] = s.OnlyNamed && len(repointed) == len(s.Named) && slices.ContainsFunc(repointed, isGiven)
		if !unwanted[s] {
			wanted = append(wanted, s)
		}
	}
	told := false
	for _, s := range affected {
		if unwanted[s] && !slices.ContainsFunc(wanted, s.overlaps) {
			if err := e.dropSuperseded(s, done); err != nil {
				return err
			}
			continue
		}
		if !told {
			link := s.Named[slices.IndexFunc(s.Named, e.Repointed)]
			const notice = "%s no longer leads to %s, whose files are kept; spvdb forget drops them"
			done.Notices = append(done.Notices, fmt.Sprintf(notice, link.Name, link.Target))
			told = true
		}
		s.Named = slices.DeleteFunc(s.Named, func(link Link) bool { return isGiven(link) && e.Repointed(link) })
		if err := e.PutScope(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scope) overlaps(other *Scope) bool {
	return fspath.Covers(s.Path, other.Path) || fspath.Covers(other.Path, s.Path)
}

func (e *Editor) dropSuperseded(s *Scope, done *Superseded) error {
	files, err := e.Forget(s.Root, s.Path)
	done.Files += files
	for _, link := range s.Named {
		if e.RootDir(link.Target) == s.Root.OnDisk(s.Path) {
			done.Scopes[e.RootDir(link.Name)] = s
		}
	}
	return err
}
