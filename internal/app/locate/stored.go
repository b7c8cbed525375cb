package locate

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// row is a row of files.
type row struct {
	provenance.File
	moduleID        int64
	sha256, failure string
}

func (r row) name() string { return strings.TrimPrefix(r.Label+":", ":") + r.Root + "/" + r.Path }

// The conditions that find rows by what a user typed.
const (
	byPath = `path = ?1 OR root || '/' || path = ?1 OR label || ':' || root || '/' || path = ?1 OR label || ':' || path = ?1`
	byHash = `module_id IN (SELECT module_id FROM modules WHERE sha256 >= ?1 AND sha256 < ?1 || 'g')`
	byEnd  = `substr(root || '/' || path, -length(?1)) = ?1`
	// byHolder finds the variants of a source, and the members of an archive.
	byHolder = `instr('/' || path, ?1 || '!/')`
)

func (f Finder) rows(condition, argument string) (rows []row, err error) {
	if f.DB.Reader == nil {
		return nil, nil
	}
	var next row
	listing := corpus.Listing{
		With: "modules", Columns: `coalesce(sha256, ''), coalesce(error, '')`, Into: []any{&next.sha256, &next.failure},
		Where: condition, Args: []driver.Value{argument},
	}
	err = f.DB.EachFile(listing, func(file provenance.File, moduleID int64) error {
		next.File, next.moduleID = file, moduleID
		rows = append(rows, next)
		return nil
	})
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.name(), b.name()) })
	return rows, err
}

func (f Finder) isAt(r row, name string) bool {
	return fspath.Real(filepath.Join(f.DB.RootDir(r.Root), r.Path)) == fspath.Real(name)
}

// isBuiltFrom reports whether spvdb build made the row from the source that name starts with.
func (f Finder) isBuiltFrom(r row, name string) bool {
	built := filepath.Join(f.DB.RootDir(r.Root), r.Path)
	project, isBuilt := bundle.ProjectOf(built)
	source, _ := bundle.SourceOf(filepath.ToSlash(built[len(project):]))
	source, _, _ = strings.Cut(source, "!/")
	name, _, _ = strings.Cut(name, "!/")
	return isBuilt && fspath.Real(filepath.Join(project, source)) == fspath.Real(name)
}

// variantsOf returns the rows that spvdb build made from a source on disk, if there are any.
func (f Finder) variantsOf(source string) (variants []row, err error) {
	held, err := f.rows(byHolder, "/"+filepath.Base(source))
	for _, r := range held {
		if f.isBuiltFrom(r, source) {
			variants = append(variants, r)
		}
	}
	return variants, err
}

// current is [Finder.stored] for rows that were found by a path, which must still lead to the same bytes.
func (f Finder) current(ctx context.Context, x string, rows []row) (Module, error) {
	if err := oneModule(x, rows); err != nil {
		return Module{}, err
	}
	files := make([]provenance.File, len(rows))
	for i, r := range rows {
		files[i] = r.File
	}
	byLabel := f.DB.Build().Known || rows[0].Label != "" && strings.HasPrefix(x, rows[0].Label+":")
	if err := f.DB.RequireFreshFiles(ctx, files, byLabel); err != nil {
		return Module{}, err
	}
	return f.stored(x, rows)
}

func (f Finder) stored(x string, rows []row) (Module, error) {
	if err := oneModule(x, rows); err != nil {
		return Module{}, err
	}
	if rows[0].moduleID == 0 {
		return Module{}, &UnreadableError{rows[0].name(), errors.New(rows[0].failure)}
	}
	data, err := f.DB.Content(rows[0].moduleID)
	return Module{rows[0].Path, data}, err
}

func oneModule(x string, rows []row) error {
	if !slices.ContainsFunc(rows, func(r row) bool { return r.moduleID != rows[0].moduleID }) {
		return nil
	}
	names := make([]string, len(rows))
	for i, r := range rows {
		names[i] = fmt.Sprintf("%s (%.12s)", r.name(), r.sha256+r.failure)
	}
	return several(x, names)
}

// All visits the module of every file in the database, under its label and path.
func (f Finder) All(ctx context.Context, visit func(Module) error) error {
	if f.DB.Reader == nil {
		return f.NoDB
	}
	if err := f.DB.RequireFresh(ctx); err != nil {
		return err
	}
	var rows []row
	roots := map[string]bool{}
	err := f.DB.EachFile(corpus.Listing{}, func(file provenance.File, moduleID int64) error {
		roots[file.Root] = true
		if moduleID != 0 {
			rows = append(rows, row{File: file, moduleID: moduleID})
		}
		return nil
	})
	for i := 0; i < len(rows) && err == nil; i++ {
		m := Module{Path: rows[i].Path}
		if len(roots) > 1 {
			m.Path = rows[i].Root + "/" + m.Path
		}
		if rows[i].Label != "" {
			m.Path = rows[i].Label + "/" + m.Path
		}
		if m.Data, err = f.DB.Content(rows[i].moduleID); err == nil {
			err = errors.Join(ctx.Err(), visit(m))
		}
	}
	return err
}
