package verdict

import (
	"path/filepath"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Roots translates between the names of roots and their folders.
type Roots interface {
	RootDir(name string) string
	RootName(dir string) string
}

// PlainRoots is for files whose root is a folder's path as it stands.
type PlainRoots struct{}

// RootDir implements [Roots].
func (PlainRoots) RootDir(name string) string { return fspath.Real(name) }

// RootName implements [Roots].
func (PlainRoots) RootName(dir string) string { return filepath.ToSlash(dir) }

func relativeTo(dir string, roots Roots) func(*provenance.File) string {
	rebase := fspath.Rebaser(dir, roots.RootDir)
	return func(f *provenance.File) string { return rebase(f.Root, f.Path) }
}
