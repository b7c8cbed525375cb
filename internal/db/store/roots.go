package store

import (
	"database/sql/driver"
	"path"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/relation"
)

// ClaimRoot returns the root that holds dir: the outermost one there is, or dir itself, which then
// takes in the roots below it. name spells a new root; empty means relative to this database.
func (w *Writer) ClaimRoot(label, dir, name string) (Root, error) {
	if err := w.flush(); err != nil {
		return Root{}, err
	}
	roots, err := w.Roots()
	if err != nil {
		return Root{}, err
	}
	claimed := Root{Label: label, Dir: dir, Name: name}
	for _, root := range roots {
		if _, holds := fspath.Within(root.Dir, claimed.Dir); holds && root.Label == label {
			claimed = root
		}
	}
	if claimed.ID == 0 {
		if claimed.Name == "" {
			claimed.Name = w.RootName(dir)
		}
		claimed.ID, err = get[int64](w.conn, `INSERT INTO _roots (label, root) VALUES (?, ?) RETURNING root_id`, relation.TextValue(label), blob(claimed.Name))
	}
	for _, root := range roots {
		if prefix, inside := fspath.Within(claimed.Dir, root.Dir); err == nil && inside && root.Label == label && root.ID != claimed.ID {
			err = w.absorb(claimed, root, prefix)
		}
	}
	return claimed, err
}

// absorb moves everything of inner into outer, where it lies at prefix.
func (w *Writer) absorb(outer, inner Root, prefix string) error {
	scopes, err := w.Scopes(inner)
	if err != nil {
		return err
	}
	for _, scope := range scopes {
		scope.Root, scope.Path = outer, path.Join(prefix, scope.Path)
		if err := w.PutScope(scope); err != nil {
			return err
		}
	}
	if prefix != "" {
		prefix += "/"
	}
	// Only a database that was moved has a file under both roots. The outer one's row stays.
	args := []driver.Value{outer.ID, inner.ID, blob(prefix), safetext.Valid(outer.Name), safetext.Valid(prefix)}
	const moved = `CAST(?3 || i.path AS BLOB)`
	for _, statement := range []string{
		`UPDATE _files SET root = ?4, path = ?5 || path WHERE input_id IN (SELECT input_id FROM _inputs WHERE root_id = ?2)`,
		`UPDATE OR IGNORE _inputs AS i SET root_id = ?1, path = ` + moved + ` WHERE root_id = ?2`,
	} {
		if err := w.exec(statement, args...); err != nil {
			return err
		}
	}
	_, err = w.Forget(inner, "")
	return err
}

// PutScope records a scope.
func (w *Writer) PutScope(s Scope) error {
	if s.Unfinished {
		// An earlier run may have stopped after it dropped a file and before it dropped the module.
		stopped, err := get[bool](w.conn, `SELECT NOT complete FROM meta`)
		if err != nil {
			return err
		}
		w.orphans = w.orphans || stopped
		if err := w.exec(`UPDATE meta SET complete = 0`); err != nil {
			return err
		}
	}
	return w.exec(`INSERT OR REPLACE INTO _scopes VALUES (?, ?, ?, ?)`, s.Root.ID, blob(s.Path), s.Settings, s.Unfinished)
}

// AddScope records a finished scope, unless there is one at its path.
func (w *Writer) AddScope(s Scope) error {
	return w.exec(`INSERT OR IGNORE INTO _scopes VALUES (?, ?, ?, 0)`, s.Root.ID, blob(s.Path), s.Settings)
}

// DropScopes forgets the scopes at or below dir, and nothing that they hold.
func (w *Writer) DropScopes(root Root, dir string) error {
	return w.exec(`DELETE FROM _scopes WHERE `+under, underArgs(root, dir)...)
}

// Forget drops all that is at or below dir and returns how many rows of files that was.
func (w *Writer) Forget(root Root, dir string) (int, error) {
	const ofInputs = ` FROM _files WHERE input_id IN (SELECT input_id FROM _inputs WHERE ` + under + `)`
	args := underArgs(root, dir)
	files, err := get[int](w.conn, `SELECT count(*)`+ofInputs, args...)
	for _, statement := range []string{
		`DELETE` + ofInputs, `DELETE FROM _inputs WHERE ` + under, `DELETE FROM _scopes WHERE ` + under,
		`DELETE FROM _roots WHERE root_id = ?1 AND NOT EXISTS (SELECT 1 FROM _scopes WHERE root_id = ?1)`,
	} {
		if err == nil {
			err = w.exec(statement, args...)
		}
	}
	w.orphans = true
	return files, err
}

// NewInputID returns an id for the rows of one input.
func (w *Writer) NewInputID() int64 {
	w.lastInput++
	return w.lastInput
}

// AddInput records an input that has no record.
func (w *Writer) AddInput(root Root, path string, input Input) error {
	return explain(w.path, w.inputs.add(root.ID, blob(path), input.ID, input.Stamp, input.Digest))
}

// UpdateInput replaces the stamp and digest of an input.
func (w *Writer) UpdateInput(root Root, path string, input Input) error {
	if err := w.inputs.flush(); err != nil {
		return explain(w.path, err)
	}
	return w.exec(`UPDATE _inputs SET stamp = ?, digest = ? WHERE root_id = ? AND path = ?`, input.Stamp, input.Digest, root.ID, blob(path))
}

// DropInput removes an input's record and its rows.
func (w *Writer) DropInput(root Root, path string, input Input) error {
	if err := w.exec(`DELETE FROM _inputs WHERE root_id = ? AND path = ?`, root.ID, blob(path)); err != nil || input.ID == 0 {
		return err
	}
	w.orphans = true
	return w.exec(`DELETE FROM _files WHERE input_id = ?`, input.ID)
}

// AddFile adds a row to the files relation.
func (w *Writer) AddFile(root Root, inputID int64, f File) error {
	var moduleID driver.Value
	if f.ModuleID != 0 {
		moduleID = f.ModuleID
	}
	text := relation.TextValue
	return explain(w.path, w.files.add(inputID, text(root.Label), text(root.Name), text(f.Path), text(f.Container), moduleID, text(f.Error)))
}
