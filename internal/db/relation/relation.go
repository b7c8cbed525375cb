// Package relation is the vocabulary in which package schema defines each relation once: a name,
// documented columns, and a function from an analysed module to rows.
package relation

import (
	"database/sql/driver"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// Storage says when a relation's rows are in the database file.
type Storage int

// The kinds of storage.
const (
	Always     Storage = iota
	UnlessLean         // decoded on demand in a lean database
	OnDemand           // never stored
	Static             // the same in every database, with no module_id
	Builtin            // kept by the store itself
)

// Relation is one table as users see it.
type Relation struct {
	Name    string
	Doc     string // what one row is
	Example string // a query
	Storage Storage
	// Key lists the columns that, after module_id, identify a row. None of them is ever NULL.
	Key []string
	// Packed stores the rows in a compact table behind a view. Its key may hold a column that is NULL.
	Packed bool
	// Indexes lists further ways in.
	Indexes []Index
	// Typical is the number of rows that a module has, for the query planner.
	Typical int
	Columns []Column // without module_id
	// Rows derives a module's rows. A static relation is given nil.
	Rows func(*analysis.Unit) (Rows, error)
}

// Index is a secondary index.
type Index struct {
	Columns []string
	// Matches is how many rows share each prefix of Columns, for the query planner.
	Matches []int
	// Scattered keys come in no order, so each commit would write most of the index again.
	// A first ingest or a rebuild makes such an index at its end.
	Scattered bool
}

// PerModule reports whether the rows are derived from modules.
func (r *Relation) PerModule() bool { return r.Storage < Static }

// Stored reports whether the rows are derived into a database of this mode.
func (r *Relation) Stored(lean bool) bool {
	return r.Storage == Always || r.Storage == Static || r.Storage == UnlessLean && !lean
}

// Hidden reports whether the relation is for spvdb's own use.
func (r *Relation) Hidden() bool { return r.Name[0] == '_' }

// ModuleID is the column that leads every relation that is derived from modules.
var ModuleID = Column{Name: "module_id", Type: Integer, Doc: "The module, within this database."}

// AllColumns returns the columns as users see them.
func (r *Relation) AllColumns() []Column {
	if r.PerModule() {
		return slices.Concat([]Column{ModuleID}, r.Columns)
	}
	return r.Columns
}

// Rows is one module's rows. A cell is computed when it is asked for.
type Rows struct {
	Len  int
	Cell func(row, column int) driver.Value
}
