package ledger

import (
	"database/sql"
	"database/sql/driver"
	"slices"

	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/input/recorded"
)

// Record is a pipeline or layout that an input holds.
type Record struct {
	Member string // its archive within the input; empty when that is the input itself
	recorded.Record
}

// RecordColumns are those of _record_rows that [Record.Targets] scans.
const RecordColumns = "member, tag, hash, library, body"

// Targets returns where to scan [RecordColumns].
func (r *Record) Targets() []any { return []any{&r.Member, &r.Tag, &r.Hash, &r.Library, &r.Body} }

// recordCursor places the records of the input in hand. Their places rise in the order of the archive, with gaps,
// so that a build which puts records between others can share those.
type recordCursor struct {
	follows bool // the root before has the input too
	place   int64
	misses  int64 // records in a row that were not shared
}

// extendRecord is [rowTable.extend] for a record that lies a little way after the place ?2.
const extendRecord = `UPDATE _record_rows SET last_root = ?3 WHERE rowid = (
		SELECT id FROM (SELECT rowid AS id, tag, hash FROM _record_rows WHERE input_id = ?1 AND place > ?2 AND last_root = ?4 ORDER BY place LIMIT 64)
		WHERE tag = ?6 AND hash = ?7)
	AND member = ?5 AND library = ?8 AND body = ?9 RETURNING place`

// AddRecord stores the next record of the input that was begun last.
func (e *Editor) AddRecord(root Root, inputID int64, r Record) error {
	var library int64
	if r.Library {
		library = 1
	}
	c := &e.records
	row := []driver.Value{inputID, c.place, root.ID, root.ID, safetext.Valid(r.Member), int64(r.Tag), r.Hash, library, string(r.Body)}
	step := int64(catalog.RecordSpacing)
	if c.follows {
		if extended, err := e.extendRecord(root, slices.Clone(row)); extended || err != nil {
			return err
		}
		c.misses++
		step = c.misses
	}
	c.place += step
	row[1] = c.place
	return e.adding[recordRows].Add(row...)
}

func (e *Editor) extendRecord(root Root, row []driver.Value) (extended bool, err error) {
	n, err := e.neighboursOf(root)
	if err != nil {
		return false, err
	}
	row[3] = n.Before
	err = e.conn.Values(extendRecord, func(found []driver.Value) bool {
		e.records.place, extended = found[0].(int64)
		e.records.misses = 0
		return true
	}, row...)
	return extended, err
}

// EachRecord visits the records of one input, in the order in which it has them.
func (l *Ledger) EachRecord(input Input, visit func(Record) error) error {
	return l.conn.Each(`SELECT `+RecordColumns+` FROM _record_rows WHERE `+OfInput+` ORDER BY place`, func(rows *sql.Rows) error {
		var r Record
		if err := rows.Scan(r.Targets()...); err != nil {
			return err
		}
		return visit(r)
	}, input.rootID, input.ID)
}
