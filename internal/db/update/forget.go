package update

import (
	"context"
	"errors"
	"fmt"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/load"
)

// Forget drops these roots or paths of the selected builds, whether or not they still exist, and returns how many rows of
// files that was. Of the options, it uses Wait and Events.
// A path that the database does not hold is an error, and then nothing is dropped.
func Forget(ctx context.Context, database string, build ledger.Selection, paths []string, options Options) (dropped int, err error) {
	w, err := Options{Wait: options.Wait, Events: options.Events}.open(ctx, database, false)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	if build, err = w.Resolve(build); err != nil {
		return 0, err
	}
	roots, err := w.Only(build).Roots()
	if err != nil {
		return 0, err
	}
	type place struct {
		root ledger.Root
		path string
	}
	var places []place
	for _, given := range paths {
		before := len(places)
		for _, root := range roots {
			within, held, err := locate(w, root, given)
			if err != nil {
				return 0, err
			} else if held {
				places = append(places, place{root, within})
			}
		}
		if len(places) == before {
			return 0, fmt.Errorf("%s holds nothing at %s (spvdb stats lists its roots)", database, given)
		}
	}
	for _, p := range places {
		n, err := w.Forget(p.root, p.path)
		if err != nil {
			return 0, err
		}
		dropped += n
	}
	return dropped, w.Finish()
}

// ForgetFigures drops what was measured on CHIP, with any driver, or on the one that CHIP:DRIVER names.
func ForgetFigures(ctx context.Context, database, name string, options Options) (gone []figures.Target, err error) {
	w, err := Options{Wait: options.Wait, Events: options.Events}.open(ctx, database, false)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	if gone, err = w.Figures().Named(name); err != nil {
		return nil, err
	}
	for _, target := range gone {
		if err := w.Figures().DropTarget(target); err != nil {
			return nil, err
		}
	}
	if err := w.Finish(); err != nil {
		return nil, err
	}
	return gone, nil
}

// locate finds what of a root lies at a path. A link is meant as itself before its target is.
func locate(w *load.Writer, root ledger.Root, given string) (within string, held bool, err error) {
	if _, covered := fspath.Within(fspath.Real(given), root.Dir); covered || given == root.Name {
		return "", true, nil
	}
	resolved := fspath.Real(given)
	for _, name := range append(fspath.Spellings(given, resolved), resolved) {
		within, inside := fspath.Within(root.Dir, name)
		if !inside {
			continue
		}
		if held, err := w.Holds(root, within); held || err != nil {
			return within, held, err
		}
	}
	return "", false, nil
}
