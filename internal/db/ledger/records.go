package ledger

import (
	"database/sql"

	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/input/recorded"
)

// Record is a pipeline or layout that an input holds.
type Record struct {
	Member string // its archive within the input; empty when that is the input itself
	recorded.Record
}

// RecordColumns are those of _records that [Record.Targets] scans.
const RecordColumns = "member, tag, hash, library, body"

// Targets returns where to scan [RecordColumns].
func (r *Record) Targets() []any { return []any{&r.Member, &r.Tag, &r.Hash, &r.Library, &r.Body} }

// AddRecord stores a record.
func (e *Editor) AddRecord(inputID int64, r Record) error {
	var library int64
	if r.Library {
		library = 1
	}
	return e.records.Add(inputID, safetext.Valid(r.Member), int64(r.Tag), r.Hash, library, string(r.Body))
}

// EachRecord visits the records of one input, in the order in which it has them.
func (l *Ledger) EachRecord(inputID int64, visit func(Record) error) error {
	return l.conn.Each(`SELECT `+RecordColumns+` FROM _records WHERE input_id = ? ORDER BY rowid`, func(rows *sql.Rows) error {
		var r Record
		if err := rows.Scan(r.Targets()...); err != nil {
			return err
		}
		return visit(r)
	}, inputID)
}
