package ledger

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

// Aliases knows every path by which the files were reached, beyond the one that each is stored under.
type Aliases struct {
	ledger *Ledger
	names  map[place][]string // the links that lead to each place
}

// place is an absolute path with forward slashes, under a label.
type place struct{ label, path string }

// Aliases reads the links that were named to ingest, or that it met.
func (l *Ledger) Aliases() (*Aliases, error) {
	a := &Aliases{l, map[place][]string{}}
	roots, err := l.Roots()
	if err != nil {
		return nil, err
	}
	for _, root := range roots {
		scopes, err := l.Scopes(root)
		if err != nil {
			return nil, err
		}
		for _, s := range scopes.InOrder() {
			for _, link := range s.Named {
				a.add(root.Label, l.RootDir(link.Name), l.RootDir(link.Target))
			}
			for _, place := range s.Origin.Places {
				a.add(root.Label, l.RootDir(string(place)), root.OnDisk(s.Path))
			}
			for _, link := range s.Met {
				a.add(root.Label, root.OnDisk(link.Name), root.OnDisk(link.Target))
			}
		}
	}
	return a, nil
}

func (a *Aliases) add(label, name, target string) {
	to := place{label, filepath.ToSlash(target)}
	a.names[to] = append(a.names[to], filepath.ToSlash(name))
}

// mostAliases is reached only by folders that all link to one another, whose paths have no end in sight.
const mostAliases = 1024

// Of returns the other paths of a row of files: absolute, with forward slashes, and shortest chains of links first.
func (a *Aliases) Of(label, root, path string) (others []string) {
	if len(a.names) == 0 {
		return nil
	}
	type route struct {
		path    string
		through []string // no route takes a link twice
	}
	// Not joined: ".." in an archive must not climb out of it.
	own := strings.TrimSuffix(filepath.ToSlash(a.ledger.RootDir(root)), "/") + "/" + path
	routes := []route{{path: own}}
	for i := 0; i < len(routes) && len(others) < mostAliases; i++ {
		from := routes[i]
		for around := range fspath.Upward(from.path) {
			target := strings.TrimSuffix(around, "!") // an archive counts as a folder
			for _, name := range a.names[place{label, target}] {
				other := name + from.path[len(target):]
				if other == own || slices.Contains(from.through, name) || slices.Contains(others, other) {
					continue
				}
				others = append(others, other)
				routes = append(routes, route{other, append(slices.Clone(from.through), name)})
			}
		}
	}
	return others
}
