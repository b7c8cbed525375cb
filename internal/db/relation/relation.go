// Package relation is the vocabulary in which each relation is defined once: a name, documented
// columns, and the way from an analysed module, or from any other item, to rows.
package relation

import (
	"context"
	"database/sql/driver"
	"slices"

	"github.com/spvdb/spvdb/internal/db/sqlite"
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
	Builtin            // a view of base tables, which migrations make, or of other relations
	Spanning           // derived from more than one module or from base tables, and kept current by Refresh
	Supplied           // in no database: a command gives it to its own connection
)

// Relation is one table as users see it.
type Relation struct {
	Name    string
	Doc     string // what one row is
	Example string // a query
	Storage Storage
	// Key lists the columns that, after any leading module_id, identify a row. None of them is ever NULL.
	Key []string
	// Packed stores the rows in a compact table behind a view. Its key may hold a column that is NULL.
	Packed bool
	// Indexes lists further ways in.
	Indexes []Index
	// Typical is the number of rows that a module has, for the query planner.
	Typical int
	Columns []Column // without module_id
	// Bulky relations have about a row for each instruction, and are exported only on request.
	Bulky bool
	// Measured relations have no rows until spvdb measure has run.
	Measured bool
	// From is the subquery that a built-in or spanning relation shows, if that is not just its own table.
	From string
	// Fields are the columns of a [Table]'s own table.
	Fields []Column
	// Refresh, which may be nil, brings a spanning relation's table in step at the end of each write.
	Refresh func(ctx context.Context, conn *sqlite.Conn, jobs int) error

	derive func(*analysis.Unit) (Rows, error)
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

// BaseName returns the name of the table behind a built-in or spanning relation.
func (r *Relation) BaseName() string { return "_" + r.Name }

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

// Rows derives a module's rows, with every column ready to be read. A static relation is given nil.
func (r *Relation) Rows(u *analysis.Unit) (Rows, error) { return r.Select(u, EveryColumn) }

// Select is [Relation.Rows] for a reader of some columns: it runs no analysis that only the others need.
func (r *Relation) Select(u *analysis.Unit, columns ColumnSet) (Rows, error) {
	rows, err := r.derive(u)
	if err != nil {
		return Rows{}, err
	}
	return rows, rows.Need(columns)
}

// Rows is one module's rows. A cell is computed when it is asked for.
type Rows struct {
	Len   int
	cells cellSource
}

type cellSource interface {
	at(row, column int) Cell
	read(column, firstRow int, cells []Cell)
	need(ColumnSet) error
}

// At returns a cell of a column that was selected or needed.
func (r Rows) At(row, column int) Cell { return r.cells.at(row, column) }

// Cell is [Rows.At] for the SQL driver.
func (r Rows) Cell(row, column int) driver.Value { return r.At(row, column).Value() }

// Read fills cells from such a column, starting at a row. It is quicker than [Rows.At] for many.
func (r Rows) Read(column, firstRow int, cells []Cell) { r.cells.read(column, firstRow, cells) }

// Need makes more columns ready to be read.
func (r Rows) Need(columns ColumnSet) error { return r.cells.need(columns) }
