package relation

import "github.com/spvdb/spvdb/spvparse"

// Type is what a column holds.
type Type string

// The types.
const (
	Integer Type = "integer"
	Real    Type = "real" // only in a user's table
	Boolean Type = "boolean"
	String  Type = "text"
	Name    Type = "name"   // text that compares without regard to case
	Opcode  Type = "opcode" // a Name, stored as its number
	Array   Type = "json"
	Mixed   Type = "mixed" // an integer, a real or text
	Bytes   Type = "blob"
)

// Column is a documented column.
type Column struct {
	Name string
	Type Type
	Doc  string
	// SQL computes the column from the others of the stored row t, so that it takes no room.
	SQL string
	// OnlyWhere is a condition on the opcode, without which the column is NULL.
	OnlyWhere string
	// Lazy columns run an analysis of their own when they are read.
	Lazy bool
}

// Present returns one of the column's cells as users see it.
func (c *Column) Present(cell Cell) Cell {
	if cell.kind == IntegerKind && c.Type == Opcode {
		return StringCell(spvparse.Opcode(cell.bits).String())
	}
	return cell
}

// PresentAll is [Column.Present] for many cells, in place.
func (c *Column) PresentAll(cells []Cell) {
	for i := 0; i < len(cells) && c.Type == Opcode; i++ {
		cells[i] = c.Present(cells[i])
	}
}

// ColumnSet has a bit for each of a relation's Columns, so none for module_id.
type ColumnSet uint64

// EveryColumn is all the columns of any relation.
const EveryColumn = ^ColumnSet(0)

// Has reports whether the set holds the column with this index.
func (s ColumnSet) Has(column int) bool { return s>>column&1 != 0 }
