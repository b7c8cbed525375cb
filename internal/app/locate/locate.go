// Package locate finds one module by its path in a database, its hash, or a file on disk.
package locate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/container"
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
	DB     *store.Reader // nil when there is none
	NoDB   error         // why there is none
	Notify func(string)
}

type row struct {
	Name, Path, Error, SHA256 string
	ModuleID                  int64
}

const selectRows = `SELECT coalesce(label || ':', '') || root || '/' || path AS name, path, coalesce(error, '') AS error,
	coalesce(module_id, 0) AS moduleid, coalesce(sha256, '') AS sha256 FROM files LEFT JOIN modules USING (module_id) WHERE `

var hashPrefix = pattern.Lazy(`^[0-9a-fA-F]{4,64}$`)

// Find tries x as a path in the database, a file on disk, a hash prefix, and the end of a path.
func (f Finder) Find(ctx context.Context, x string) (Module, error) {
	slashed := filepath.ToSlash(x)
	m, found, err := f.inDatabase(ctx, x, `path = ?1 OR root || '/' || path = ?1 OR label || ':' || root || '/' || path = ?1 OR label || ':' || path = ?1`, slashed)
	onDisk, exists, diskErr := fromDisk(x)
	switch {
	case found && err == nil && exists && !bytes.Equal(m.Data, onDisk.Data):
		f.Notify(fmt.Sprintf("%s on disk differs from the one in the database, which is used; ./%[1]s names the file", x))
		return m, nil
	case found || err != nil:
		return m, err
	case exists:
		return onDisk, diskErr
	case f.DB == nil:
		return m, fmt.Errorf("%s is not a file, and there is %w", x, f.NoDB)
	case hashPrefix().MatchString(x):
		if m, found, err = f.inDatabase(ctx, x, `module_id IN (SELECT module_id FROM modules WHERE sha256 >= ?1 AND sha256 < ?1 || 'g')`, x); found || err != nil {
			return m, err
		}
	}
	if m, found, err = f.inDatabase(ctx, x, `substr(root || '/' || path, -length(?1)) = ?1`, "/"+strings.TrimPrefix(slashed, "./")); found || err != nil {
		return m, err
	}
	return m, fmt.Errorf("%s is not a path or hash prefix in %s, nor a file on disk", x, f.DB.Path())
}

func (f Finder) inDatabase(ctx context.Context, x, condition, argument string) (m Module, found bool, err error) {
	var rows []row
	if f.DB == nil {
		return m, false, nil
	}
	if err := f.DB.SQL().SelectContext(ctx, &rows, selectRows+condition+" ORDER BY 1", argument); err != nil || rows == nil {
		return m, false, err
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.ModuleID != rows[0].ModuleID }) {
		names := make([]string, len(rows))
		for i, r := range rows {
			names[i] = fmt.Sprintf("%s (%.12s)", r.Name, r.SHA256+r.Error)
		}
		return m, true, several(x, names)
	}
	if rows[0].ModuleID == 0 {
		return m, true, &UnreadableError{rows[0].Name, errors.New(rows[0].Error)}
	}
	data, err := f.DB.Content(rows[0].ModuleID)
	return Module{rows[0].Path, data}, true, err
}

func several(x string, names []string) error {
	const listed = 6
	return fmt.Errorf("%s matches several modules: %s", x, render.Few(names, listed))
}

// fromDisk reads a file, or with "!/" something inside one.
func fromDisk(x string) (m Module, exists bool, err error) {
	name := x
	for info, err := os.Stat(name); err != nil || !fspath.IsFile(info.Mode()); info, err = os.Stat(name) {
		inside := strings.LastIndex(name, "!/")
		if inside < 0 {
			return m, false, nil
		}
		name = name[:inside]
	}
	var first container.Found
	var names []string
	err = container.Read(name, container.Options{ScanAll: true, Limits: container.DefaultLimits}, func(found container.Found) error {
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

// All visits the module of every file in the database, under its label and path.
func (f Finder) All(ctx context.Context, visit func(Module) error) error {
	if f.DB == nil {
		return f.NoDB
	}
	var rows []row
	err := f.DB.SQL().SelectContext(ctx, &rows, `SELECT module_id AS moduleid, coalesce(label || '/', '') ||
		CASE WHEN (SELECT count(DISTINCT root) FROM files) > 1 THEN root || '/' ELSE '' END || path AS path FROM files WHERE module_id IS NOT NULL`)
	for i := 0; i < len(rows) && err == nil; i++ {
		m := Module{Path: rows[i].Path}
		if m.Data, err = f.DB.Content(rows[i].ModuleID); err == nil {
			err = errors.Join(ctx.Err(), visit(m))
		}
	}
	return err
}
