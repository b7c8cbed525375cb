// Package schema describes the relations of a spvdb database, and opens databases for SQL.
package schema

import "github.com/spvdb/spvdb/internal/db/tables"

// FormatVersion rises whenever a release stores anything differently: a table, a column, a
// corrected value or an audit rule. Opening an older database derives its rows again.
const FormatVersion = tables.FormatVersion

// Relation describes a table that SQL can read.
type Relation struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Storage     string   `json:"storage"`
	Columns     []Column `json:"columns"`
	Example     string   `json:"example"`
}

// Column describes a column of a [Relation].
type Column struct {
	Name string `json:"name"`
	// Type is integer, boolean, text, name (text that compares without regard to case), json or mixed.
	Type        string `json:"type"`
	Description string `json:"description"`
}

// Relations describes every relation.
func Relations() []Relation {
	var list []Relation
	for _, d := range tables.Catalog.Descriptions() {
		described := Relation{Name: d.Name, Description: d.Description, Storage: d.Storage, Example: d.Example}
		for _, c := range d.Columns {
			described.Columns = append(described.Columns, Column(c))
		}
		list = append(list, described)
	}
	return list
}
