package load

import (
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// AddUserTable makes a table that is the user's from then on, and commits. Of the definition it uses
// the name and the columns.
func (w *Writer) AddUserTable(definition *relation.Relation, rows [][]driver.Value, replace bool) error {
	objects, err := catalog.Objects(w.conn)
	if err != nil {
		return err
	}
	name := sqlite.Quote(definition.Name)
	var attached []catalog.Object
	for _, o := range objects {
		switch isNamesake := strings.EqualFold(o.Name, definition.Name) && o.Type != "trigger"; {
		case isNamesake && (o.Derived || o.Type != "table"):
			return fmt.Errorf("%s has a %s named %s; give the table another name", w.conn.Path, o.Type, o.Name)
		case isNamesake && !replace:
			return fmt.Errorf("%s has a table %s already; --replace replaces it", w.conn.Path, o.Name)
		case !isNamesake && strings.EqualFold(o.Parent, definition.Name):
			attached = append(attached, o)
		}
	}
	if err := w.conn.ExecAll("DROP TABLE IF EXISTS "+name, "CREATE TABLE "+name+" ("+catalog.QuotedDeclarations(definition.Columns)+")"); err != nil {
		return err
	}
	if err := sqlite.Fill(w.conn, name, len(definition.Columns), slices.Values(rows)); err != nil {
		return err
	}
	if err := catalog.Reattach(w.conn, attached); err != nil {
		return err
	}
	return w.Commit()
}
