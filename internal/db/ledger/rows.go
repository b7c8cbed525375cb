package ledger

import (
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
)

// rowTable is a table whose rows are each held by a run of roots. Its columns are the two of its key,
// first_root, last_root, and then the rest.
type rowTable struct {
	name string
	key  [2]string
	rest []string
	// extend lets the root ?3 hold a row that ends at the root ?4, if it has the other arguments as its columns.
	extend string
}

var (
	inputRows = &rowTable{
		name: "_input_rows", key: [2]string{"series", "path"}, rest: []string{"input_id", "digest", "skipped", "stamp"},
		// A build in which the input had an error must not get a stamp, as it is to read the input again.
		extend: `UPDATE _input_rows AS i SET last_root = ?3, stamp = ?8
			WHERE series = ?1 AND path = ?2 AND last_root = ?4 AND input_id = ?5 AND digest = ?6 AND skipped = ?7
			AND (stamp OR NOT ?8 OR NOT EXISTS (SELECT 1 FROM _file_rows f WHERE f.input_id = ?5 AND error NOTNULL AND f.last_root >= i.first_root))`,
	}
	fileRows = &rowTable{
		name: "_file_rows", key: [2]string{"input_id", "path"}, rest: []string{"module_id", "container", "error", "label", "root"},
		extend: `UPDATE _file_rows SET last_root = ?3 WHERE rowid = (SELECT rowid FROM _file_rows INDEXED BY _file_rows_by_path
			WHERE input_id = ?1 AND path = ?2 AND last_root = ?4 AND module_id IS ?5 AND container IS ?6 AND error IS ?7)`,
	}
	variantRows = &rowTable{
		name: "_variant_rows", key: [2]string{"input_id", "path"}, rest: []string{"source", "defines"},
		extend: `UPDATE _variant_rows SET last_root = ?3 WHERE input_id = ?1 AND path = ?2 AND last_root = ?4 AND source IS ?5 AND defines = ?6`,
	}
	recordRows = &rowTable{name: "_record_rows", key: [2]string{"input_id", "place"}, rest: []string{"member", "tag", "hash", "library", "body"}}

	// contentTables hold what was found in the inputs. Their rows go when their input does.
	contentTables = []*rowTable{fileRows, recordRows, variantRows}
	// everyTable has the inputs last, as the other rows are found through them.
	everyTable = append(slices.Clone(contentTables), inputRows)
)

const (
	// heldBy is the condition that the root ?1 holds a row.
	heldBy = `?1 BETWEEN first_root AND last_root`
	// OfInput is the condition that a row was found in the input ?2, as the root ?1 has it.
	OfInput = heldBy + ` AND input_id = ?2`
)

func (t *rowTable) columns() []string {
	return slices.Concat(t.key[:], []string{"first_root", "last_root"}, t.rest)
}

// copying returns a statement that copies the rows which meet a condition, with some columns replaced.
func (t *rowTable) copying(replaced map[string]string, condition string) string {
	values := t.columns()
	for i, column := range values {
		if value, is := replaced[column]; is {
			values[i] = value
		}
	}
	return fmt.Sprintf(`INSERT INTO %[1]s SELECT %[2]s FROM %[1]s WHERE %[3]s`, t.name, strings.Join(values, ", "), condition)
}

// hold gives a root a row: the one that the root before it has, if that is alike, or else a new one.
func (e *Editor) hold(t *rowTable, root Root, owner int64, path driver.Value, rest ...driver.Value) error {
	n, err := e.neighboursOf(root)
	if err != nil {
		return err
	}
	e.row = append(append(e.row[:0], owner, path, root.ID, n.Before), rest...)
	if n.Before != 0 {
		if extended, err := e.conn.Change(t.extend, e.row...); err != nil || extended > 0 {
			return err
		}
	}
	e.row[3] = e.row[2]
	return e.adding[t].Add(e.row...)
}

// release takes from the root ?1 the rows that meet a condition, and leaves them to the other roots that hold them.
// A root that is about to go need not be cut out of the middle of a run.
func (e *Editor) release(t *rowTable, root Root, isGoing bool, condition string, args ...driver.Value) error {
	n, err := e.neighboursOf(root)
	if err != nil {
		return err
	}
	where := func(run string) string { return condition + " AND " + run }
	statements := []string{`DELETE FROM ` + t.name + ` WHERE ` + where(`first_root = ?1 AND last_root = ?1`)}
	if n.Before != 0 && n.After != 0 && !isGoing {
		const through = `first_root < ?1 AND last_root > ?1`
		statements = append(statements,
			t.copying(map[string]string{"first_root": fmt.Sprint(n.After)}, where(through)),
			fmt.Sprintf(`UPDATE %s SET last_root = %d WHERE %s`, t.name, n.Before, where(through)))
	}
	if n.Before != 0 {
		statements = append(statements, fmt.Sprintf(`UPDATE %s SET last_root = %d WHERE %s`, t.name, n.Before, where(`first_root < ?1 AND last_root = ?1`)))
	}
	if n.After != 0 {
		statements = append(statements, fmt.Sprintf(`UPDATE %s SET first_root = %d WHERE %s`, t.name, n.After, where(`first_root = ?1 AND last_root > ?1`)))
	}
	for _, statement := range statements {
		if _, err := e.conn.Change(statement, args...); err != nil {
			return err
		}
	}
	return nil
}
