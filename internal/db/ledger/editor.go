package ledger

import (
	"database/sql/driver"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// Editor changes the record, within its writer's transaction.
type Editor struct {
	*Ledger
	inserters     *sqlite.Inserters // the writer's, which flushes and closes them
	inputs, files *sqlite.Inserter
	variants      *sqlite.Inserter
	records       *sqlite.Inserter
	lastInput     int64
	orphans       bool
}

// inputTables hold what was found in the inputs, by input_id. Their rows go when their input does.
var inputTables = []string{"_files", "_records", "_variants"}

// Edit prepares to change the record.
func (l *Ledger) Edit(inserters *sqlite.Inserters) (e *Editor, err error) {
	e = &Editor{Ledger: l, inserters: inserters}
	for _, table := range inputTables {
		last, err := sqlite.Get[int64](l.conn, `SELECT coalesce(max(input_id), 0) FROM `+table)
		if err != nil {
			return nil, err
		}
		e.lastInput = max(e.lastInput, last)
	}
	if e.inputs, err = inserters.New(l.conn, "_inputs", 6); err != nil {
		return nil, err
	}
	if e.variants, err = inserters.New(l.conn, "_variants", 4); err != nil {
		return nil, err
	}
	if e.records, err = inserters.New(l.conn, "_records", 6); err != nil {
		return nil, err
	}
	e.files, err = inserters.New(l.conn, "_files", 7)
	return e, err
}

// IsOrphan is the condition that no file holds the module m.
const IsOrphan = `NOT EXISTS (SELECT 1 FROM _files f WHERE f.module_id = m.module_id)`

// MayHaveOrphans reports whether a row of files has gone, whose module may have no other.
func (e *Editor) MayHaveOrphans() bool { return e.orphans }

// Settle records whether every ingest has finished. The orphans must have been dropped.
func (e *Editor) Settle() error {
	e.orphans = false
	if err := e.dropEmptyBuilds(); err != nil {
		return err
	}
	return e.conn.Exec(`UPDATE meta SET complete = NOT EXISTS (SELECT 1 FROM _scopes WHERE unfinished)`)
}

// ClaimRoot returns the root that holds dir: the outermost one there is, or dir itself, which then
// takes in the roots below it. name spells a new root; empty means relative to this database.
func (e *Editor) ClaimRoot(label, dir, name string) (Root, error) {
	if err := e.inserters.Flush(); err != nil {
		return Root{}, err
	}
	roots, err := e.rootsOf(label)
	if err != nil {
		return Root{}, err
	}
	claimed := Root{Label: label, Dir: dir, Name: name}
	for _, root := range roots {
		if _, holds := fspath.Within(root.Dir, claimed.Dir); holds {
			claimed = root
		}
	}
	if claimed.ID == 0 {
		if claimed.Name == "" {
			claimed.Name = e.RootName(dir)
		}
		const insert = `INSERT INTO _roots (label, root) VALUES (?, ?) RETURNING root_id`
		claimed.ID, err = sqlite.Get[int64](e.conn, insert, relation.TextValue(label), blob(claimed.Name))
		if err != nil {
			return Root{}, err
		}
	}
	for _, root := range roots {
		prefix, inside := fspath.Within(claimed.Dir, root.Dir)
		if !inside || root.ID == claimed.ID {
			continue
		}
		if err := e.absorb(claimed, root, prefix); err != nil {
			return Root{}, err
		}
	}
	return claimed, nil
}

func (l *Ledger) rootsOf(label string) ([]Root, error) {
	roots, err := l.Roots()
	return slices.DeleteFunc(roots, func(root Root) bool { return root.Label != label }), err
}

// absorb moves everything of inner into outer, where it lies at prefix.
func (e *Editor) absorb(outer, inner Root, prefix string) error {
	scopes, err := e.Scopes(inner)
	if err != nil {
		return err
	}
	for _, scope := range scopes.InOrder() {
		if err := e.PutScope(scope.MovedTo(outer, prefix)); err != nil {
			return err
		}
	}
	if prefix != "" {
		prefix += "/"
	}
	// Only a database that was moved has a file under both roots. The outer one's row stays.
	args := []driver.Value{outer.ID, inner.ID, blob(prefix), safetext.Valid(outer.Name), safetext.Valid(prefix)}
	err = e.execEach(args,
		`UPDATE _files SET root = ?4, path = ?5 || path WHERE input_id IN (SELECT input_id FROM _inputs WHERE root_id = ?2)`,
		`UPDATE _variants SET path = ?5 || path WHERE input_id IN (SELECT input_id FROM _inputs WHERE root_id = ?2)`,
		`UPDATE OR IGNORE _inputs AS i SET root_id = ?1, path = CAST(?3 || i.path AS BLOB) WHERE root_id = ?2`)
	if err != nil {
		return err
	}
	_, err = e.Forget(inner, "")
	return err
}

func (e *Editor) execEach(args []driver.Value, statements ...string) error {
	for _, statement := range statements {
		if err := e.conn.Exec(statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// PutScope records a scope.
func (e *Editor) PutScope(s *Scope) error {
	if s.Unfinished {
		// An earlier run may have stopped after it dropped a file and before it dropped the module.
		complete, err := e.Complete()
		if err != nil {
			return err
		}
		e.orphans = e.orphans || !complete
		if err := e.conn.Exec(`UPDATE meta SET complete = 0`); err != nil {
			return err
		}
	}
	return e.conn.Exec(`INSERT OR REPLACE INTO _scopes VALUES (?, ?, ?, ?)`, s.Root.ID, blob(s.Path), s.encode(), s.Unfinished)
}

// DropScopes forgets the scopes at or below dir, and nothing that they hold.
func (e *Editor) DropScopes(root Root, dir string) error {
	return e.conn.Exec(`DELETE FROM _scopes WHERE `+under, underArgs(root, dir)...)
}

// Forget drops all that is at or below dir and returns how many rows of files that was.
func (e *Editor) Forget(root Root, dir string) (int, error) {
	const ofInputs = ` WHERE input_id IN (SELECT input_id FROM _inputs WHERE ` + under + `)`
	args := underArgs(root, dir)
	files, err := sqlite.Get[int](e.conn, `SELECT count(*) FROM _files`+ofInputs, args...)
	if err != nil {
		return 0, err
	}
	var statements []string
	for _, table := range inputTables {
		statements = append(statements, `DELETE FROM `+table+ofInputs)
	}
	statements = append(statements,
		`DELETE FROM _inputs WHERE `+under,
		`DELETE FROM _scopes WHERE `+under,
		`DELETE FROM _roots WHERE root_id = ?1 AND NOT EXISTS (SELECT 1 FROM _scopes WHERE root_id = ?1)`)
	e.orphans = true
	return files, e.execEach(args, statements...)
}

// NewInputID returns an id for the rows of one input.
func (e *Editor) NewInputID() int64 {
	e.lastInput++
	return e.lastInput
}

// AddInput records an input that has no record.
func (e *Editor) AddInput(root Root, path string, input Input) error {
	return e.inputs.Add(root.ID, blob(path), input.ID, input.Stamp, input.Digest, input.Skipped)
}

// UpdateInput replaces all but the id of an input.
func (e *Editor) UpdateInput(root Root, path string, input Input) error {
	if err := e.inputs.Flush(); err != nil {
		return err
	}
	return e.conn.Exec(`UPDATE _inputs SET stamp = ?, digest = ?, skipped = ? WHERE root_id = ? AND path = ?`,
		input.Stamp, input.Digest, input.Skipped, root.ID, blob(path))
}

// DropInput removes an input's record and its rows.
func (e *Editor) DropInput(root Root, path string, input Input) error {
	err := e.conn.Exec(`DELETE FROM _inputs WHERE root_id = ? AND path = ?`, root.ID, blob(path))
	if err != nil || input.ID == 0 {
		return err
	}
	e.orphans = true
	for _, table := range inputTables {
		if err := e.conn.Exec(`DELETE FROM `+table+` WHERE input_id = ?`, input.ID); err != nil {
			return err
		}
	}
	return nil
}

// AddFile adds a row to the files relation.
func (e *Editor) AddFile(root Root, inputID int64, f File) error {
	var moduleID driver.Value
	if f.ModuleID != 0 {
		moduleID = f.ModuleID
	}
	text := relation.TextValue
	return e.files.Add(inputID, text(root.Label), text(root.Name), text(f.Path), text(f.Container), moduleID, text(f.Error))
}

// Demote turns a module into an error of its files, which the next ingest reads again.
func Demote(conn *sqlite.Conn, moduleID int64, cause error) error {
	err := conn.Exec(`UPDATE _inputs SET stamp = 0 WHERE input_id IN (SELECT input_id FROM _files WHERE module_id = ?)`, moduleID)
	if err != nil {
		return err
	}
	return conn.Exec(`UPDATE _files SET module_id = NULL, error = ? WHERE module_id = ?`, cause.Error(), moduleID)
}
