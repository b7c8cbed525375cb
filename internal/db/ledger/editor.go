package ledger

import (
	"database/sql/driver"
	"os"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// Editor changes the record, within its writer's transaction.
type Editor struct {
	*Ledger
	inserters  *sqlite.Inserters // the writer's, which flushes and closes them
	adding     map[*rowTable]*sqlite.Inserter
	neighbours map[int64]neighbours // by root
	row        []driver.Value
	records    recordCursor
	lastInput  int64
	orphans    bool
}

// Edit prepares to change the record.
func (l *Ledger) Edit(inserters *sqlite.Inserters) (e *Editor, err error) {
	e = &Editor{Ledger: l, inserters: inserters, adding: map[*rowTable]*sqlite.Inserter{}, neighbours: map[int64]neighbours{}}
	for _, t := range everyTable {
		if e.adding[t], err = inserters.New(l.conn, t.name, len(t.columns())); err != nil {
			return nil, err
		}
	}
	return e, e.findLastInput()
}

func (e *Editor) findLastInput() error {
	for _, t := range contentTables {
		last, err := sqlite.Get[int64](e.conn, `SELECT coalesce(max(input_id), 0) FROM `+t.name)
		if err != nil {
			return err
		}
		e.lastInput = max(e.lastInput, last)
	}
	return nil
}

// IsOrphan is the condition that no file holds the module m.
const IsOrphan = `NOT EXISTS (SELECT 1 FROM _file_rows f WHERE f.module_id = m.module_id)`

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
// takes in the roots below it.
func (e *Editor) ClaimRoot(label, dir string) (Root, error) {
	return e.claimRoot(label, dir, e.RootName(dir), func(within string) bool {
		_, err := os.Lstat(walk.OnDisk(dir, within))
		return err == nil
	})
}

// claimRoot takes the spelling of a new root, and what tells whether it is going to hold a path.
func (e *Editor) claimRoot(label, dir, name string, has func(within string) bool) (Root, error) {
	if err := e.inserters.Flush(); err != nil {
		return Root{}, err
	}
	all, err := e.everyRoot()
	if err != nil {
		return Root{}, err
	}
	roots := labelled(label, slices.Clone(all))
	claimed := Root{Label: label, Dir: dir, Name: name}
	for _, root := range roots {
		if _, holds := fspath.Within(root.Dir, claimed.Dir); holds {
			claimed = root
		}
	}
	if claimed.ID == 0 {
		if err := e.addRoot(&claimed, all, has); err != nil {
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
	return labelled(label, roots), err
}

func labelled(label string, roots []Root) []Root {
	return slices.DeleteFunc(roots, func(root Root) bool { return root.Label != label })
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
	if err := e.copyRows(outer, inner, prefix); err != nil {
		return err
	}
	_, err = e.Forget(inner, "")
	return err
}

// copyRows gives outer a copy of inner's rows, with inputs of new ids.
func (e *Editor) copyRows(outer, inner Root, prefix string) error {
	first, err := sqlite.Get[int64](e.conn, `SELECT coalesce(min(nullif(input_id, 0)), 0) FROM _input_rows WHERE `+inputsOf, inner.ID)
	if err != nil {
		return err
	}
	args := []driver.Value{
		inner.ID, outer.ID, e.lastInput + 1 - first, safetext.Valid(prefix), safetext.Valid(outer.Name),
		blob(prefix), outer.series(), inner.salt() ^ outer.salt(),
	}
	replaced := map[string]string{
		"first_root": `?2`, "last_root": `?2`, "input_id": `iif(input_id, input_id + ?3, 0)`, "path": `?4 || path`, "root": `?5`,
		"series": `?7`, "stamp": `iif(stamp, (stamp | ?8) & ~(stamp & ?8), 0)`,
	}
	// Only a database that was moved has a file under both roots. The outer one's row stays.
	moving := inputsOf + ` AND NOT EXISTS (SELECT 1 FROM _input_rows o
		WHERE o.series = ?7 AND o.path = CAST(?6 || _input_rows.path AS BLOB) AND ?2 BETWEEN o.first_root AND o.last_root)`
	for _, t := range contentTables {
		if err := e.conn.Exec(t.copying(replaced, heldBy+` AND `+foundIn(moving)), args...); err != nil {
			return err
		}
	}
	replaced["path"] = `CAST(?6 || path AS BLOB)`
	if err := e.conn.Exec(inputRows.copying(replaced, moving), args...); err != nil {
		return err
	}
	return e.findLastInput()
}

// foundIn is the condition on the rows of some inputs.
func foundIn(inputs string) string {
	return `input_id IN (SELECT input_id FROM _input_rows WHERE ` + inputs + `)`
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
	return e.conn.Exec(`DELETE FROM _scopes WHERE `+scopesUnder, underArgs(root, dir)...)
}

// Forget drops all that is at or below dir and returns how many rows of files that was.
func (e *Editor) Forget(root Root, dir string) (int, error) {
	if err := e.inserters.Flush(); err != nil {
		return 0, err
	}
	if err := e.DropScopes(root, dir); err != nil {
		return 0, err
	}
	isGoing, err := sqlite.Get[bool](e.conn, `SELECT NOT EXISTS (SELECT 1 FROM _scopes WHERE root_id = ?)`, root.ID)
	if err != nil {
		return 0, err
	}
	if isGoing {
		dir = ""
	}
	args := underArgs(root, dir)
	files, err := sqlite.Get[int](e.conn, `SELECT count(*) FROM _file_rows WHERE `+heldBy+` AND `+foundIn(inputsUnder), args...)
	if err != nil {
		return 0, err
	}
	e.orphans = true
	for _, t := range contentTables {
		if err := e.release(t, root, isGoing, foundIn(inputsUnder), args...); err != nil {
			return 0, err
		}
	}
	if err := e.release(inputRows, root, isGoing, ofSeries+` AND `+below, args...); err != nil || !isGoing {
		return files, err
	}
	return files, e.dropRoot(root)
}

// BeginInput returns an id for the rows of an input that has no record. It is the one that
// the root before has for that path, if any, so that the two can share rows.
func (e *Editor) BeginInput(root Root, path string) (id int64, err error) {
	n, err := e.neighboursOf(root)
	if err == nil && n.Before != 0 {
		err = e.readInputs(root, ` AND path = ?2`, func(_ string, earlier Input) { id = earlier.ID }, n.Before, blob(path))
	}
	e.records = recordCursor{follows: id != 0}
	if id == 0 {
		e.lastInput++
		id = e.lastInput
	}
	return id, err
}

// AddInput records an input that has no record.
func (e *Editor) AddInput(root Root, path string, input Input) error {
	return e.hold(inputRows, root, root.series(), blob(path), input.ID, input.Digest, input.Skipped, root.salted(input.Stamp))
}

// UpdateInput replaces all but the id of an input.
func (e *Editor) UpdateInput(root Root, path string, input Input) error {
	if err := e.adding[inputRows].Flush(); err != nil {
		return err
	}
	if err := e.releaseInput(root, path); err != nil {
		return err
	}
	return e.AddInput(root, path, input)
}

func (e *Editor) releaseInput(root Root, path string) error {
	return e.release(inputRows, root, false, ofSeries+` AND path = ?2`, root.ID, blob(path))
}

// DropInput removes an input's record and its rows.
func (e *Editor) DropInput(root Root, path string, input Input) error {
	if err := e.releaseInput(root, path); err != nil || input.ID == 0 {
		return err
	}
	e.orphans = true
	for _, t := range contentTables {
		if err := e.release(t, root, false, `input_id = ?2`, root.ID, input.ID); err != nil {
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
	return e.hold(fileRows, root, inputID, text(f.Path), moduleID, text(f.Container), text(f.Error), text(root.Label), text(root.Name))
}

// Demote turns a module into an error of its files, which the next ingest reads again.
func Demote(conn *sqlite.Conn, moduleID int64, cause error) error {
	err := conn.Exec(`UPDATE _input_rows SET stamp = 0 WHERE input_id IN (SELECT input_id FROM _file_rows WHERE module_id = ?)`, moduleID)
	if err != nil {
		return err
	}
	return conn.Exec(`UPDATE _file_rows SET module_id = NULL, error = ? WHERE module_id = ?`, cause.Error(), moduleID)
}
