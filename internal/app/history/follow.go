package history

import (
	"database/sql/driver"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// version is a file as one build has it.
type version struct {
	provenance.File
	moduleID                  int64
	sha256, codeHash, failure string
}

func (v version) whole() string { return v.Root + "/" + v.Path }

func versionsWhere(db corpus.Corpus, condition string, args ...driver.Value) (found []version, err error) {
	var next version
	listing := corpus.Listing{
		With: "modules", Columns: `coalesce(sha256, ''), coalesce(code_hash, ''), coalesce(error, '')`,
		Into:  []any{&next.sha256, &next.codeHash, &next.failure},
		Where: condition, Args: args,
	}
	err = db.EachFile(listing, func(f provenance.File, moduleID int64) error {
		next.File, next.moduleID = f, moduleID
		found = append(found, next)
		return nil
	})
	return found, err
}

// follow finds the file that x names in each build that has it, by label. A file is known by its path, as
// each build may lie in a folder of its own. Only where a build has the path twice does the root count.
func follow(db corpus.Corpus, x string) (map[string]version, error) {
	named, err := versionsNamed(db, x)
	if err != nil {
		return nil, err
	}
	if paths := distinct(named, func(v version) string { return v.Path }); len(paths) > 1 {
		return nil, several(x, paths)
	}
	namesakes, err := versionsWhere(db, `path = ?`, named[0].Path)
	if err != nil {
		return nil, err
	}
	for _, candidates := range [][]version{namesakes, named} {
		byLabel := map[string]version{}
		for _, v := range candidates {
			byLabel[v.Label] = v
		}
		if len(byLabel) == len(candidates) {
			return byLabel, nil
		}
	}
	return nil, several(x, distinct(named, version.whole))
}

// versionsNamed tries x as a path, a file on disk, the end of a path, a hash prefix, and a source or archive.
// It returns some or an error.
func versionsNamed(db corpus.Corpus, x string) ([]version, error) {
	end := "/" + strings.TrimPrefix(filepath.ToSlash(x), "./")
	onDisk := fspath.Real(x)
	// The conditions are on the path alone, which is tested once for all the builds that share a row.
	const endsAlike = `substr(?1, -length(path) - 1) = '/' || path OR substr(?2, -length(path) - 1) = '/' || path
		OR substr(path, -length(?1)) = ?1`
	candidates, err := versionsWhere(db, endsAlike, end, filepath.ToSlash(onDisk))
	if err != nil {
		return nil, err
	}
	for _, matches := range []func(version) bool{
		func(v version) bool { return "/"+v.Path == end },
		func(v version) bool { return filepath.Join(db.RootDir(v.Root), v.Path) == onDisk },
		func(v version) bool { return strings.HasSuffix("/"+v.whole(), end) },
	} {
		if named := slices.DeleteFunc(slices.Clone(candidates), func(v version) bool { return !matches(v) }); len(named) > 0 {
			return named, nil
		}
	}
	const shortestHash = 4
	const byHash = `module_id IN (SELECT module_id FROM modules WHERE sha256 >= ?1 AND sha256 < ?1 || 'g')`
	if len(x) >= shortestHash {
		if named, err := versionsWhere(db, byHash, strings.ToLower(x)); err != nil || named != nil {
			return named, err
		}
	}
	if held, err := versionsWhere(db, `instr('/' || path, ? || '!/')`, end); err != nil || held != nil {
		return held, err
	}
	return nil, fmt.Errorf("%s is not a path or hash prefix in any build of %s", x, db.Path())
}

func distinct(versions []version, name func(version) string) []string {
	names := map[string]bool{}
	for _, v := range versions {
		names[name(v)] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func several(x string, names []string) error {
	const listed = 6
	return fmt.Errorf("%s matches several files: %s", x, render.Few(names, listed))
}
