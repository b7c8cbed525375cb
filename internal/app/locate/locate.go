// Package locate finds one module by its path in a database, its hash, or a file on disk.
package locate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Module is a module's bytes, and the path that it is known by.
type Module struct {
	Path string
	Data []byte
}

// UnreadableError is a file that was found, and that holds no readable module.
type UnreadableError struct {
	Path string
	Err  error
}

func (e *UnreadableError) Error() string { return e.Path + ": " + e.Err.Error() }

// Finder looks for modules.
type Finder struct {
	DB     corpus.Corpus // with no reader when there is none
	NoDB   error         // why there is none
	Notify func(string)
	// Stdin runs use on a copy of standard input. If it is set, - stands for that.
	Stdin func(use func(file string) error) error
}

var hashPrefix = pattern.Lazy(`^[0-9a-fA-F]{4,64}$`)

// Find tries x as a file on disk, a path in the database, a hash prefix, the end of a path, and a source or archive.
// A path in the database is refused if its file has changed since. A selected build has no files on disk.
func (f Finder) Find(ctx context.Context, x string) (Module, error) {
	if x == "-" && f.Stdin != nil {
		return f.fromStdin()
	}
	slashed := filepath.ToSlash(x)
	rows, err := f.rows(byPath, slashed)
	if err != nil {
		return Module{}, err
	}
	if f.DB.Reader == nil || !f.DB.Build().Known {
		onDisk, exists, err := fromDisk(x, "")
		if exists && err == nil {
			return f.asKnown(x, onDisk, rows), nil
		}
		if exists && rows == nil {
			var listErr error
			if rows, listErr = f.variantsOf(x); listErr != nil {
				return Module{}, listErr
			}
		}
		// The ingest may have read the same file with other limits or patterns.
		if exists && !slices.ContainsFunc(rows, func(r row) bool { return f.isAt(r, x) || f.isBuiltFrom(r, x) }) {
			return onDisk, err
		}
	}
	switch {
	case rows != nil:
		return f.current(ctx, x, rows)
	case f.DB.Reader == nil:
		return Module{}, fmt.Errorf("%s is not a file, and there is %w", x, f.NoDB)
	case hashPrefix().MatchString(x):
		if rows, err = f.rows(byHash, x); err != nil {
			return Module{}, err
		} else if rows != nil {
			return f.stored(x, rows) // a hash means those bytes, wherever they are now
		}
	}
	for _, condition := range []string{byEnd, byHolder} {
		if rows, err = f.rows(condition, "/"+strings.TrimPrefix(slashed, "./")); err != nil {
			return Module{}, err
		} else if rows != nil {
			return f.current(ctx, x, rows)
		}
	}
	if f.DB.Build().Known {
		return Module{}, fmt.Errorf("%s is not a path or hash prefix in %s", x, f.DB.Name())
	}
	return Module{}, fmt.Errorf("%s is not a path or hash prefix in %s, nor a file on disk", x, f.DB.Path())
}

// asKnown gives a file on disk the path that the database has for it.
func (f Finder) asKnown(x string, onDisk Module, rows []row) Module {
	hash := fmt.Sprintf("%x", sha256.Sum256(onDisk.Data))
	if i := slices.IndexFunc(rows, func(r row) bool { return r.sha256 == hash }); i >= 0 {
		onDisk.Path = rows[i].Path
	} else if rows != nil {
		f.Notify(fmt.Sprintf("%s on disk is used, and differs from %s in the database", x, rows[0].name()))
	}
	return onDisk
}

func several(x string, names []string) error {
	const listed = 6
	return fmt.Errorf("%s matches several modules: %s", x, render.Few(names, listed))
}

func (f Finder) fromStdin() (m Module, err error) {
	err = f.Stdin(func(file string) error {
		m, _, err = fromDisk(provenance.Stdin, file)
		return err
	})
	return m, err
}

// fromDisk reads a file, or with "!/" something inside one. With standIn, that file is read in its place.
func fromDisk(x, standIn string) (m Module, exists bool, err error) {
	name := x
	for info, err := os.Stat(cmp.Or(standIn, name)); err != nil || !fspath.IsFile(info.Mode()); info, err = os.Stat(name) {
		inside := strings.LastIndex(name, "!/")
		if inside < 0 {
			return m, false, nil
		}
		name = name[:inside]
	}
	var first container.Found
	var names []string
	err = container.Read(cmp.Or(standIn, name), container.Options{ScanAll: true, Limits: container.DefaultLimits}, func(found container.Found) error {
		if path := name + found.Member; found.Skipped == "" && found.SameAs == "" && (path == x || strings.HasPrefix(path, x+"!/")) {
			if names = append(names, path); len(names) == 1 {
				first = found
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return m, true, err
	case len(names) == 0:
		return m, true, fmt.Errorf("%s holds no SPIR-V module", x)
	case len(names) > 1:
		return m, true, several(x, names)
	case first.Err != nil:
		return m, true, &UnreadableError{names[0], first.Err}
	}
	return Module{filepath.ToSlash(names[0]), first.Data}, true, nil
}
