package store

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"path"
	"path/filepath"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

// Root is an ingested directory under one label. Roots of one label never nest.
type Root struct {
	ID    int64
	Label string
	Name  string // as stored: relative to the database when it lies below it
	Dir   string // absolute
}

// Scope is a path that was given to ingest. A root may hold more than its scopes do: the root of a
// single file is its directory.
type Scope struct {
	Root       Root
	Path       string // within the root, with forward slashes; empty for all of it
	Settings   string // ingest's own
	Unfinished bool
}

// Input is a file on disk that ingest has looked at, whether or not it held a module.
type Input struct {
	ID int64 // shared by its rows in files; 0 when it has none
	// Stamp stands for its size and times. It is 0 when those cannot be trusted.
	Stamp int64
	// Digest stands for the modules and errors found in it. It is 0 when there were none.
	Digest int64
}

// Locations reads where a database's modules came from.
type Locations struct {
	c    *conn
	home string // the directory of the database
}

func newLocations(c *conn, temporary bool) Locations {
	if temporary {
		return Locations{c, fspath.Real(".")}
	}
	return Locations{c, filepath.Dir(fspath.Real(c.path))}
}

// RootDir returns the directory that a root's stored name stands for.
func (l Locations) RootDir(name string) string {
	// A root from another kind of machine is absolute too, and must not be taken for one here.
	if path.IsAbs(name) || filepath.IsAbs(name) || len(name) > 2 && name[1:3] == ":/" {
		return filepath.FromSlash(name)
	}
	return filepath.Join(l.home, name)
}

// RootName reverses [Locations.RootDir].
func (l Locations) RootName(dir string) string {
	if relative, ok := fspath.Within(l.home, dir); ok {
		return path.Clean(relative)
	}
	return filepath.ToSlash(dir)
}

// Roots lists the roots.
func (l Locations) Roots() ([]Root, error) {
	roots, err := list[Root](l.c, `SELECT root_id AS id, coalesce(label, '') AS label, root AS name FROM _roots ORDER BY 2, 3`)
	for i := range roots {
		roots[i].Dir = l.RootDir(roots[i].Name)
	}
	return roots, err
}

// Scopes lists a root's scopes, outer ones first.
func (l Locations) Scopes(root Root) ([]Scope, error) {
	scopes, err := list[Scope](l.c, `SELECT path, settings, unfinished FROM _scopes WHERE root_id = ? ORDER BY path`, root.ID)
	for i := range scopes {
		scopes[i].Root = root
	}
	return scopes, err
}

// blob makes an empty path an empty blob, not NULL.
func blob(s string) []byte { return append([]byte{}, s...) }

// under is a condition on a blob column named path, for the arguments of [underArgs].
// The range is for the index, and the rest leaves out siblings such as "dir.bak".
const under = `root_id = ?1 AND path >= ?2 AND path < ?4 AND (path = ?2 OR path >= ?3)`

func underArgs(root Root, dir string) []driver.Value {
	if dir == "" {
		return []driver.Value{root.ID, blob(""), blob(""), bytes.Repeat([]byte{0xff}, 1024)}
	}
	return []driver.Value{root.ID, blob(dir), blob(dir + "/"), blob(dir + string('/'+1))}
}

// EachInput visits the inputs at or below dir.
func (l Locations) EachInput(root Root, dir string, visit func(path string, input Input) error) error {
	var path string
	var input Input
	return l.c.each(`SELECT path, input_id, stamp, digest FROM _inputs WHERE `+under, func(rows *sql.Rows) error {
		if err := rows.Scan(&path, &input.ID, &input.Stamp, &input.Digest); err != nil {
			return err
		}
		return visit(path, input)
	}, underArgs(root, dir)...)
}

// Holds reports whether anything is recorded at or below dir.
func (l Locations) Holds(root Root, dir string) (bool, error) {
	return get[bool](l.c, `SELECT EXISTS (SELECT 1 FROM _inputs WHERE `+under+`) OR EXISTS (SELECT 1 FROM _scopes WHERE `+under+`)`, underArgs(root, dir)...)
}

// File is a row of the files relation, within its root.
type File struct {
	Path      string
	Container string
	ModuleID  int64
	Error     string
}

// Files lists the rows of one input.
func (l Locations) Files(inputID int64) ([]File, error) {
	return list[File](l.c, `SELECT path, coalesce(container, '') AS container, coalesce(module_id, 0) AS moduleid,
		coalesce(error, '') AS error FROM _files WHERE input_id = ? ORDER BY rowid`, inputID)
}
