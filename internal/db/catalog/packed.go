package catalog

import (
	"database/sql/driver"
	"fmt"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/spvparse"
)

// A packed relation is stored with opcodes as numbers, JSON arrays without their brackets, a NULL
// id in its key as 0, and no computed columns. Its view undoes that by joining lookup tables and
// exposing their bare columns, which is what lets a plain comparison reach the key:
//
//   - opcode = 'OpKill' finds the number, then through opcode_counts the modules that hold it.
//   - result_id = 7 within a module is one seek for each of the module's opcodes. An index would
//     make it one in all, for a fifth more time and size.
const (
	// OpcodeWayIn is the packed relation through which an opcode leads to the rows of the others.
	OpcodeWayIn = "opcode_counts"
	// NullableKey is the column of a packed key that may be NULL.
	NullableKey = "result_id"
	// CommonIDs is how many ids have a lookup row from the start.
	CommonIDs = 4096
)

var lookupTables = []derivation{
	{name: "_opcodes", create: `CREATE TABLE _opcodes (number INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE NOT NULL UNIQUE)`},
	{name: "_ids", create: `CREATE TABLE _ids (id INTEGER PRIMARY KEY)`},
}

func fillLookups(conn *sqlite.Conn) error {
	const counting = `WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < %d) INSERT INTO _ids SELECT id FROM n`
	if err := conn.Exec(fmt.Sprintf(counting, CommonIDs)); err != nil {
		return err
	}
	return sqlite.Fill(conn, "_opcodes", 2, func(yield func([]driver.Value) bool) {
		for op := range spvparse.Opcodes() {
			if !yield([]driver.Value{int64(op), op.String()}) {
				return
			}
		}
	})
}

func (l *Layout) unpackingView(r *relation.Relation) derivation {
	from := l.Table(r) + " t JOIN _opcodes o ON o.number = t.opcode"
	if r.Name != OpcodeWayIn {
		from += " JOIN _" + OpcodeWayIn + " c ON c.module_id = t.module_id AND c.opcode = t.opcode"
	}
	var values []string
	for _, c := range r.AllColumns() {
		value := "t." + c.Name
		switch {
		case c.SQL != "":
			value = "CAST(" + c.SQL + " AS TEXT) COLLATE NOCASE"
		case c.Type == relation.Opcode:
			value = "o.name"
		case c.Type == relation.Array:
			value = "'[' || " + value + " || ']'"
		case c.Name == NullableKey:
			from += " LEFT JOIN _ids r ON r.id = " + value
			value = "r.id"
		}
		values = append(values, value)
	}
	return l.view(r, values, from)
}
