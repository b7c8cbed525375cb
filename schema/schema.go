// Package schema describes the relations of a spvdb database, and opens databases for SQL.
package schema

import (
	"slices"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/tables"
)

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
	for _, r := range slices.DeleteFunc(slices.Clone(tables.Catalog.Relations), (*relation.Relation).Hidden) {
		described := Relation{Name: r.Name, Description: r.Doc, Example: r.Example, Storage: "always stored"}
		switch r.Storage {
		case relation.UnlessLean:
			described.Storage = "stored, or decoded on demand when lean"
		case relation.OnDemand:
			described.Storage = "always decoded on demand"
		}
		for _, c := range r.AllColumns() {
			if c.Type == relation.Opcode {
				c.Type = relation.Name
			}
			described.Columns = append(described.Columns, Column{c.Name, string(c.Type), c.Doc})
		}
		list = append(list, described)
	}
	return list
}
