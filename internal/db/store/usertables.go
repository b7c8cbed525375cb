package store

import (
	"strings"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// UserTables describes the tables and views that the user has made.
func (r *Reader) UserTables() (tables []relation.Description, err error) {
	objects, err := catalog.UnderivedTables(r.conn)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		if o.IsSpvdbs() {
			continue
		}
		d := relation.Description{Name: o.Name, Description: "Your own " + o.Type + ".", Storage: "always stored", Example: "SELECT * FROM " + sqlite.Quote(o.Name)}
		d.Columns, err = sqlite.List[relation.ColumnDescription](r.conn, "SELECT name, lower(type) AS type FROM pragma_table_info(?)", o.Name)
		if err != nil { // as for a view of a table that is gone
			d.Description = strings.TrimSuffix(d.Description, ".") + ", which cannot be read: " + err.Error()
		}
		tables = append(tables, d)
	}
	return tables, nil
}
