package ledger

import (
	"fmt"
	"os"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

// HoldsModules reports whether a path in a scope gave any module, pipeline or error, under its own
// name or through a link to a folder.
func (l *Ledger) HoldsModules(s *Scope, within string) (bool, error) {
	places := []string{within}
	for _, link := range s.Met {
		if fspath.Covers(within, link.Name) {
			places = append(places, link.Target)
		}
	}
	for _, place := range places {
		if holds, err := l.holdsModules(s.Root, place); holds || err != nil {
			return holds, err
		}
	}
	return false, nil
}

// CheckFolders returns an error if a folder that was named to an ingest is there, and gave nothing.
func (l *Ledger) CheckFolders() error {
	roots, err := l.Roots()
	if err != nil {
		return err
	}
	for _, root := range roots {
		scopes, err := l.Scopes(root)
		if err != nil {
			return err
		}
		for _, s := range scopes.InOrder() {
			if info, err := os.Stat(root.OnDisk(s.Path)); err != nil || !info.IsDir() {
				continue
			}
			holds, err := l.HoldsModules(s, s.Path)
			if err != nil {
				return err
			}
			if !holds {
				return fmt.Errorf("nothing to check in %s: no SPIR-V modules were found; "+
					"ingest it once it is built, or drop it with spvdb forget", root.Display(s.Path))
			}
		}
	}
	return nil
}
