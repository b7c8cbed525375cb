package ledger

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

// Origin is what a scope was in the database that it was merged from.
type Origin struct {
	// Name is its root and path there.
	Name escapedPath
	// Remote says that its files were not on the machine that merged it.
	Remote bool `json:",omitempty"`
	// Places are where its sources took such a scope to be, spelled as roots are.
	Places []escapedPath `json:",omitempty"`
}

// FirstName returns what the scope was called in the database that ingested it.
func (s *Scope) FirstName() string { return cmp.Or(string(s.Origin.Name), s.Root.Display(s.Path)) }

// Adopt makes room for a root of another database, and takes in its scopes. It returns the root
// that holds it now, and where in that it lies.
//
// A root whose files are on this machine stays the same folder, whatever that is called from here.
// Any other keeps its name, so that one relative root from many machines stays one root, and its
// former place becomes another name of it.
func (e *Editor) Adopt(source *Ledger, from Root, label string) (to Root, prefix string, err error) {
	isHere, err := source.isOnDisk(from)
	if err != nil {
		return to, "", err
	}
	held, err := e.rootsOf(label)
	if err != nil {
		return to, "", err
	}
	respell := func(name string) string { return name }
	if isHere || slices.ContainsFunc(held, func(root Root) bool { return root.Dir == from.Dir }) {
		respell = func(name string) string { return e.RootName(source.RootDir(name)) }
	}
	name := respell(from.Name)
	dir := e.RootDir(name)
	has := func(within string) bool {
		holds, err := source.Holds(from, within)
		return holds && err == nil // the copying meets the error too
	}
	if to, err = e.claimRoot(label, dir, name, has); err != nil {
		return to, "", err
	}
	prefix, _ = fspath.Within(to.Dir, dir)
	theirs, err := source.Scopes(from)
	if err != nil {
		return to, "", err
	}
	ours, err := e.Scopes(to)
	if err != nil {
		return to, "", err
	}
	for _, s := range theirs.InOrder() {
		moved := s.MovedTo(to, prefix)
		moved.Origin = Origin{Name: escapedPath(s.FirstName()), Remote: !isHere}
		for i, link := range moved.Named {
			moved.Named[i] = Link{respell(link.Name), respell(link.Target)}
		}
		for _, place := range s.Origin.Places {
			moved.addPlace(e.RootName(source.RootDir(string(place))))
		}
		if dir != from.Dir {
			moved.addPlace(e.RootName(from.OnDisk(s.Path)))
		}
		if err := e.PutScope(moved.joinedTo(ours[moved.Path])); err != nil {
			return to, "", err
		}
	}
	return to, prefix, nil
}

func (s *Scope) addPlace(name string) {
	if !slices.Contains(s.Origin.Places, escapedPath(name)) {
		s.Origin.Places = append(s.Origin.Places, escapedPath(name))
	}
}

// joinedTo returns the scope that is to stand where there may be one already. That keeps its settings.
func (s *Scope) joinedTo(held *Scope) *Scope {
	if held == nil {
		return s
	}
	held.reader = min(held.reader, s.reader)
	for _, place := range s.Origin.Places {
		held.addPlace(string(place))
	}
	for _, link := range s.Named {
		if !slices.Contains(held.Named, link) {
			held.Named = append(held.Named, link)
		}
	}
	return held
}

// isOnDisk looks for a file of the root, as a folder such as "." is there on any machine.
func (l *Ledger) isOnDisk(root Root) (bool, error) {
	if _, err := os.Stat(root.Dir); err != nil {
		return false, nil //nolint:nilerr // whatever the cause, it cannot be read from here
	}
	found := errors.New("found")
	err := l.EachInput(root, "", func(within string, input Input) error {
		if input.Digest == 0 {
			return nil
		}
		if _, err := os.Lstat(root.OnDisk(within)); err == nil {
			return found
		}
		return nil
	})
	if errors.Is(err, found) {
		return true, nil
	}
	return false, err
}
