package walk

import (
	"strings"

	"github.com/spvdb/spvdb/internal/input/bundle"
)

// outdated returns an error for a file in a build's cache whose sources have changed since, which
// makes it unreadable. So no command takes old modules for those of the sources.
func (w *Walker) outdated(within string) error {
	if !strings.Contains(w.Dir, bundle.CacheDir) && !strings.Contains(within, bundle.CacheDir) {
		return nil
	}
	name := OnDisk(w.Dir, within)
	dir, isCached := bundle.ProjectOf(name)
	if !isCached {
		return nil
	}
	origin, err := bundle.OriginOf(name)
	if err != nil {
		return &bundle.OutdatedError{Cause: "the cached " + within + " is damaged"}
	}
	if w.project == nil || w.project.Dir != dir {
		w.project = &bundle.Project{Dir: dir}
	}
	return w.project.Check(origin)
}
