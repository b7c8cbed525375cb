// Package ledger records where a database's modules came from: the roots, the paths that were
// ingested in them, the files seen there and the links that led to them. It also tells whether
// all that still matches the disk.
package ledger

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// Root is an ingested directory under one label. Roots of one label never nest.
type Root struct {
	ID    int64
	Label string
	Name  string // as stored: relative to the database when it lies below it
	Dir   string // absolute
}

// OnDisk returns the file name of a path within the root.
func (r Root) OnDisk(within string) string { return walk.OnDisk(r.Dir, within) }

// Display returns a path within the root as messages show it.
func (r Root) Display(within string) string { return path.Join(r.Name, within) }

// Input is a file on disk that ingest has looked at, whether or not it held a module.
type Input struct {
	ID int64 // shared by its rows in files; 0 when it has none
	// Stamp stands for its size and times. It is 0 when those cannot be trusted.
	Stamp int64
	// Digest stands for the modules and errors found in it. It is 0 when there were none.
	Digest int64
	// Skipped counts what holds no module: itself, or members of it.
	Skipped int64

	rootID int64 // that it was read from
}

// File is a row of the files relation, within its root.
type File struct {
	Path      string
	Container string
	ModuleID  int64
	Error     string
}

// Ledger reads the record.
type Ledger struct {
	conn *sqlite.Conn
	home string
	only Selection
}

// Selection is the label of one build, which is empty for the files that have none. Unknown, it is every build.
type Selection = maybe.Value[string]

// Home returns the directory that a database's roots are relative to.
func Home(database string, temporary bool) string {
	if temporary {
		return fspath.Real(".")
	}
	return filepath.Dir(fspath.Real(database))
}

// New returns the ledger of a database.
func New(conn *sqlite.Conn, home string) *Ledger { return &Ledger{conn: conn, home: home} }

// Only returns the ledger of the selected builds.
func (l *Ledger) Only(build Selection) *Ledger { return &Ledger{l.conn, l.home, build} }

func (l *Ledger) selects(root Root) bool {
	return !l.only.Known || safetext.Valid(l.only.V) == root.Label
}

// isAbsolute takes in a root from another kind of machine, which must not be taken for one here.
func isAbsolute(name string) bool {
	return path.IsAbs(name) || filepath.IsAbs(name) || len(name) > 2 && name[1:3] == ":/"
}

// RootDir returns the directory that a root's stored name stands for.
func (l *Ledger) RootDir(name string) string {
	if isAbsolute(name) {
		return filepath.FromSlash(name)
	}
	return filepath.Join(l.home, name)
}

// RootName reverses [Ledger.RootDir].
func (l *Ledger) RootName(dir string) string {
	if relative, ok := fspath.Within(l.home, dir); ok {
		return path.Clean(relative)
	}
	return filepath.ToSlash(dir)
}

// Roots lists the roots.
func (l *Ledger) Roots() ([]Root, error) {
	roots, err := l.everyRoot()
	return slices.DeleteFunc(roots, func(root Root) bool { return !l.selects(root) }), err
}

func (l *Ledger) everyRoot() ([]Root, error) {
	roots, err := sqlite.List[Root](l.conn, `SELECT root_id AS id, coalesce(label, '') AS label, root AS name FROM _roots ORDER BY 2, 3`)
	for i := range roots {
		roots[i].Dir = l.RootDir(roots[i].Name)
	}
	return roots, err
}

// blob makes an empty path an empty blob, not NULL.
func blob(s string) []byte { return append([]byte{}, s...) }

// Conditions for the arguments of [underArgs]. In below, the range is for the index, and the rest
// leaves out siblings such as "dir.bak".
const (
	below       = `path >= ?2 AND path < ?4 AND (path = ?2 OR path >= ?3)`
	scopesUnder = `root_id = ?1 AND ` + below
)

var (
	ofSeries    = fmt.Sprint(`series = ?1 >> `, catalog.SeriesBits)
	inputsOf    = ofSeries + ` AND ` + heldBy
	inputsUnder = inputsOf + ` AND ` + below
)

func underArgs(root Root, dir string) []driver.Value {
	if dir == "" {
		return []driver.Value{root.ID, blob(""), blob(""), bytes.Repeat([]byte{0xff}, 1024)}
	}
	return []driver.Value{root.ID, blob(dir), blob(dir + "/"), blob(dir + string('/'+1))}
}

var selectInputs = `SELECT path, input_id, stamp, digest, skipped FROM _input_rows WHERE ` + inputsOf

// readInputs visits the inputs that a continuation of selectInputs finds. visit runs no SQL.
func (l *Ledger) readInputs(root Root, rest string, visit func(path string, input Input), args ...driver.Value) error {
	// In one go, since a check's other reader would otherwise take the connection between each two rows.
	return l.conn.Values(selectInputs+rest, func(row []driver.Value) bool {
		input := Input{rootID: root.ID}
		path, _ := row[0].([]byte)
		input.ID, _ = row[1].(int64)
		stamp, _ := row[2].(int64)
		input.Stamp = root.salted(stamp)
		input.Digest, _ = row[3].(int64)
		input.Skipped, _ = row[4].(int64)
		visit(string(path), input)
		return true
	}, args...)
}

type storedInput struct {
	Path string
	Input
}

// listInputs is [Ledger.readInputs] for a few. The arguments follow the root's id.
func (l *Ledger) listInputs(root Root, rest string, args ...driver.Value) (inputs []storedInput, err error) {
	err = l.readInputs(root, rest, func(path string, input Input) { inputs = append(inputs, storedInput{path, input}) },
		append([]driver.Value{root.ID}, args...)...)
	return inputs, err
}

// EachInput visits the inputs at or below dir.
func (l *Ledger) EachInput(root Root, dir string, visit func(path string, input Input) error) error {
	var path string
	input := Input{rootID: root.ID}
	return l.conn.Each(selectInputs+` AND `+below, func(rows *sql.Rows) error {
		if err := rows.Scan(&path, &input.ID, &input.Stamp, &input.Digest, &input.Skipped); err != nil {
			return err
		}
		input.Stamp = root.salted(input.Stamp)
		return visit(path, input)
	}, underArgs(root, dir)...)
}

// Known is what a database knows of the files in a scope, by path.
type Known map[string]Input

// Known reads the inputs at or below dir.
func (l *Ledger) Known(root Root, dir string) (Known, error) {
	known := Known{}
	err := l.readInputs(root, ` AND `+below, func(path string, input Input) { known[path] = input }, underArgs(root, dir)...)
	return known, err
}

// Take removes a walked entry from what is known, so that what remains has been deleted. What lies
// in a folder that cannot be listed has not.
func (k Known) Take(e walk.Entry) (input Input, known bool) {
	input, known = k[e.Path]
	delete(k, e.Path)
	if e.IsDir {
		maps.DeleteFunc(k, func(path string, _ Input) bool { return fspath.Covers(e.Path, path) })
	}
	return input, known
}

// Holds reports whether anything is recorded at or below dir.
func (l *Ledger) Holds(root Root, dir string) (bool, error) {
	query := `SELECT EXISTS (SELECT 1 FROM _input_rows WHERE ` + inputsUnder + `) OR EXISTS (SELECT 1 FROM _scopes WHERE ` + scopesUnder + `)`
	return sqlite.Get[bool](l.conn, query, underArgs(root, dir)...)
}

func (l *Ledger) holdsModules(root Root, dir string) (bool, error) {
	return sqlite.Get[bool](l.conn, `SELECT EXISTS (SELECT 1 FROM _input_rows WHERE digest <> 0 AND `+inputsUnder+`)`, underArgs(root, dir)...)
}

// Files lists the rows of one input.
func (l *Ledger) Files(input Input) (files []File, err error) {
	const query = `SELECT path, coalesce(container, ''), coalesce(module_id, 0), coalesce(error, '') FROM _file_rows WHERE ` + OfInput + ` ORDER BY path`
	err = l.conn.Values(query, func(row []driver.Value) bool { // which stays prepared, as a merge asks for every input
		files = append(files, File{Path: row[0].(string), Container: row[1].(string), ModuleID: row[2].(int64), Error: row[3].(string)})
		return true
	}, input.rootID, input.ID)
	return files, err
}

// CountReadable counts the rows of files that hold a module, in every build.
func (l *Ledger) CountReadable() (int, error) {
	shared, err := catalog.IsShared(l.conn)
	if err != nil {
		return 0, err
	}
	if !shared {
		return sqlite.Get[int](l.conn, `SELECT count(module_id) FROM _file_rows`)
	}
	return sqlite.Get[int](l.conn, `SELECT coalesce(sum(n * (SELECT count(*) FROM _roots WHERE root_id BETWEEN first_root AND last_root)), 0)
		FROM (SELECT first_root, last_root, count(module_id) AS n FROM _file_rows GROUP BY 1, 2)`)
}

// Skipped counts the files, and members of archives, that were read and hold no SPIR-V.
func (l *Ledger) Skipped() (int, error) {
	const query = `SELECT coalesce(sum(skipped), 0) FROM _input_rows CROSS JOIN _roots ON root_id BETWEEN first_root AND last_root WHERE skipped`
	if !l.only.Known {
		return sqlite.Get[int](l.conn, query)
	}
	return sqlite.Get[int](l.conn, query+` AND label IS ?`, relation.TextValue(l.only.V))
}

// Complete reports whether every ingest has finished.
func (l *Ledger) Complete() (bool, error) {
	return sqlite.Get[bool](l.conn, `SELECT complete FROM main.meta`)
}
