package ledger

import "encoding/json"

// Inheritable returns the inputs at or below dir of the root before this one in its series, if there is one.
// Their stamps match only if it was the same folder.
func (e *Editor) Inheritable(root Root, dir string) (Known, error) {
	n, err := e.neighboursOf(root)
	if err != nil || n.Before == 0 {
		return nil, err
	}
	root.ID = n.Before
	return e.Known(root, dir)
}

// Inherit gives a root some of the inputs that [Editor.Inheritable] returned, with all their rows. It has none at their paths.
func (e *Editor) Inherit(root Root, dir string, inputIDs []int64) error {
	n, err := e.neighboursOf(root)
	if err != nil || len(inputIDs) == 0 {
		return err
	}
	ids, err := json.Marshal(inputIDs)
	if err != nil {
		return err
	}
	const extend = ` SET last_root = ?1 WHERE last_root = ?5 AND input_id IN (SELECT value FROM json_each(?6))`
	args := append(underArgs(root, dir), n.Before, string(ids))
	for _, t := range contentTables {
		if err := e.conn.Exec(`UPDATE `+t.name+extend, args...); err != nil {
			return err
		}
	}
	return e.conn.Exec(`UPDATE `+inputRows.name+extend+` AND `+ofSeries+` AND `+below, args...)
}
