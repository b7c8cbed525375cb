// Package show describes one module, for reading or as JSON.
package show

import (
	"database/sql/driver"
	"encoding/json"
	"io"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// record is a row of a relation, by column.
type record map[string]driver.Value

func eachRow(r *relation.Relation, m *analysis.Unit, visit func(columns []string, values []driver.Value)) error {
	var columns []string
	for _, c := range r.Columns {
		columns = append(columns, c.Name)
	}
	rows, err := r.Rows(m)
	if err != nil {
		return err
	}
	for row := range rows.Len {
		values := make([]driver.Value, len(columns))
		for column := range values {
			values[column] = rows.Cell(row, column)
		}
		visit(columns, values)
	}
	return nil
}

// shown lists the relations that every database stores for a module.
func shown() (relations []*relation.Relation) {
	for _, r := range tables.Catalog.Relations {
		if r.Storage == relation.Always && !r.Hidden() {
			relations = append(relations, r)
		}
	}
	return relations
}

// JSON writes the module's row of modules as "module", and its rows of the other always-stored
// relations under their names, so that the fields are those that the schema documents. "device_needs"
// has the features and limits that the code asks for.
func JSON(w io.Writer, path string, m *analysis.Unit) error {
	document := map[string]json.RawMessage{}
	var err error
	if document["path"], err = render.Marshal(path, ""); err != nil {
		return err
	}
	needed, err := deviceNeeds(m)
	if err != nil {
		return err
	}
	if document["device_needs"], err = render.Marshal(needed, ""); err != nil {
		return err
	}
	for _, r := range shown() {
		objects := []json.RawMessage{}
		err := eachRow(r, m, func(columns []string, values []driver.Value) {
			objects = append(objects, render.Object(columns, values))
		})
		if err != nil {
			return err
		}
		if r.Name == "modules" {
			document["module"] = objects[0]
		} else if document[r.Name], err = render.Marshal(objects, ""); err != nil {
			return err
		}
	}
	return render.JSON(w, document)
}
