package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// Object is a table, view, index or trigger in the file.
type Object struct {
	Type, Name, SQL string
	Parent          string // the table of an index or trigger; else its own name
	// Derived says that spvdb made it, and can make it again. One that the user has altered or
	// replaced since is theirs.
	Derived bool
}

// IsSpvdbs reports whether the object is derived, a base table or SQLite's own.
func (o Object) IsSpvdbs() bool {
	return o.Derived || o.Name == metaTable || strings.HasPrefix(o.Name, "_") || strings.HasPrefix(o.Name, "sqlite_")
}

// Objects lists what the file holds.
func Objects(conn *sqlite.Conn) ([]Object, error) { return objectsWhere(conn, "true") }

// UnderivedTables lists the base tables, and the user's tables and views.
func UnderivedTables(conn *sqlite.Conn) ([]Object, error) {
	return objectsWhere(conn, "s.type IN ('table', 'view') AND d.name IS NULL")
}

func objectsWhere(conn *sqlite.Conn, condition string) ([]Object, error) {
	return sqlite.List[Object](conn, `SELECT s.type, s.name, s.sql, s.tbl_name AS parent, d.name IS NOT NULL AS derived
		FROM main.sqlite_schema s LEFT JOIN main._derived d ON d.name = s.name AND d.sql = s.sql
		WHERE s.sql IS NOT NULL AND `+condition+` ORDER BY s.rowid`)
}

// DropDerived drops what spvdb derived, and nothing else. It returns the user's indexes and
// triggers that went with the tables.
func DropDerived(conn *sqlite.Conn) (attached []Object, err error) {
	objects, err := Objects(conn)
	if err != nil {
		return nil, err
	}
	dropped := Names{}
	var statements []string
	for _, object := range objects {
		if object.Derived {
			dropped.Add(object.Name)
			statements = append(statements, "DROP "+object.Type+" IF EXISTS "+sqlite.Quote(object.Name))
		}
	}
	attached = slices.DeleteFunc(objects, func(o Object) bool { return o.Derived || !dropped.Has(o.Parent) })
	return attached, conn.ExecAll(append(statements, `DELETE FROM _derived`)...)
}

// Reattach makes again what [DropDerived] returned.
func Reattach(conn *sqlite.Conn, attached []Object) error {
	for _, object := range attached {
		if err := conn.Exec(object.SQL); err != nil {
			return fmt.Errorf("your %s %s does not fit the rebuilt database; drop it first: %w", object.Type, object.Name, err)
		}
	}
	return nil
}

// derivation is one derived object.
type derivation struct {
	name     string
	create   string
	relation string // that users reach by this name, if any
}

// derive makes objects, and records them as spvdb's.
func derive(conn *sqlite.Conn, derivations []derivation) error {
	const record = `INSERT OR REPLACE INTO _derived
		SELECT name, sql, nullif(?, '') FROM sqlite_schema WHERE name = ? AND type <> 'trigger'`
	for _, d := range derivations {
		if err := conn.Exec(d.create); err != nil {
			return err
		}
		if err := conn.Exec(record, d.relation, d.name); err != nil {
			return err
		}
	}
	return nil
}
