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

func recordOf(columns []string, values []driver.Value) record {
	row := record{}
	for i, column := range columns {
		row[column] = values[i]
	}
	return row
}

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
// has the features and limits that the code asks for, and "precision" what is not highp. A relation of the code
// that cannot be had is null, and "analysis_errors" says why.
func JSON(w io.Writer, path string, m *analysis.Unit, compiled Figures) error {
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
	reflected, err := m.Reflection()
	if err != nil {
		return err
	}
	if document["precision"], err = render.Marshal(precisionsOf(reflected), ""); err != nil {
		return err
	}
	for _, r := range shown() {
		if document[r.Name], err = jsonRows(r, m); err != nil {
			return err
		}
	}
	for _, r := range measured {
		if document[r.Name], err = compiled.jsonRows(r); err != nil {
			return err
		}
	}
	document["module"] = document["modules"]
	delete(document, "modules")
	failures := map[string]string{}
	for _, name := range codeRelations {
		if document[name], err = jsonRows(tables.Catalog.Find(name), m); err != nil {
			failures[name] = err.Error()
		}
	}
	if document["analysis_errors"], err = render.Marshal(failures, ""); err != nil {
		return err
	}
	return render.JSON(w, document)
}

// jsonRows returns an array of objects, or the one row of modules. With an error it returns nil, which is written as null.
func jsonRows(r *relation.Relation, m *analysis.Unit) (json.RawMessage, error) {
	objects := []json.RawMessage{}
	err := eachRow(r, m, func(columns []string, values []driver.Value) {
		objects = append(objects, render.Object(columns, values))
	})
	if err != nil {
		return nil, err
	}
	if r.Name == "modules" {
		return objects[0], nil
	}
	return render.Marshal(objects, "")
}
