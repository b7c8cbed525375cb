package update

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// target is a path that was named, without its links.
type target struct {
	dir  string // the directory itself, or that of the file
	name string

	links     []ledger.Link // the other absolute names by which it, or something in it, was given
	onlyNamed bool          // nothing in it was given by its own name
	special   []string      // the pipes, sockets and devices in it that were given
	given     []givenPath   // itself, and what was named in it
}

// givenPath is one of the paths of a run.
type givenPath struct {
	spelling string
	name     string // without its links
	isDir    bool
}

// resolve checks every path before anything is changed, and leaves out those that others cover.
// Outer ones come first.
func (o Options) resolve(paths []string) ([]*target, error) {
	if o.Stdin != "" {
		here := fspath.Real(".")
		return []*target{{dir: here, name: filepath.Join(here, provenance.Stdin)}}, nil
	}
	var targets []*target
	for _, given := range paths {
		t, err := resolveOne(given)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, o.missing(given)
		}
		if err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	slices.SortFunc(targets, func(a, b *target) int {
		return cmp.Or(cmp.Compare(len(a.dir), len(b.dir)), cmp.Compare(a.name, b.name))
	})
	kept := map[string]*target{}
	return slices.DeleteFunc(targets, func(t *target) bool {
		for name := range fspath.Ancestry(t.name) {
			if outer := kept[name]; outer != nil {
				outer.links = append(outer.links, t.links...)
				outer.given = append(outer.given, t.given...)
				outer.special = append(outer.special, t.special...)
				outer.onlyNamed = outer.onlyNamed && t.onlyNamed
				return true
			}
		}
		kept[t.name] = t
		return false
	}), nil
}

func (o Options) missing(given string) error {
	err := fmt.Errorf("%s does not exist", given)
	if target, linkErr := os.Readlink(filepath.Clean(given)); linkErr == nil {
		err = fmt.Errorf("%s is a link to %s, which does not exist", given, target)
	}
	if o.isTemporary() {
		return err
	}
	return fmt.Errorf("%w; nothing was dropped (spvdb forget drops a path on purpose)", err)
}

func resolveOne(given string) (*target, error) {
	info, err := os.Stat(given)
	if err != nil {
		return nil, err
	}
	t := &target{}
	if info.IsDir() {
		if err := checkListable(given); err != nil {
			return nil, err
		}
		t.dir = fspath.Real(given)
		t.name = t.dir
	} else {
		parent, base := filepath.Split(given)
		t.dir = fspath.Real(cmp.Or(parent, "."))
		t.name = filepath.Join(t.dir, base)
	}
	t.given = []givenPath{{given, t.name, info.IsDir()}}
	if !info.IsDir() && !fspath.IsFile(info.Mode()) {
		t.special = []string{t.name}
		return t, nil
	}
	for _, name := range fspath.Spellings(given, t.name) {
		t.links = append(t.links, ledger.Link{Name: name, Target: t.name})
	}
	t.onlyNamed = len(t.links) > 0
	return t, nil
}

func checkListable(name string) error {
	dir, err := os.Open(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	if _, err := dir.ReadDir(1); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
