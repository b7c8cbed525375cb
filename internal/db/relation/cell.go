package relation

import (
	"database/sql/driver"
	"fmt"
	"math"
	"sync"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/safetext"
)

// Kind is which of SQLite's five kinds of value a cell holds.
type Kind uint8

// The kinds.
const (
	NullKind Kind = iota
	IntegerKind
	RealKind
	TextKind
	BlobKind
)

// Cell is one value of a row. Unlike a [driver.Value], it takes no allocation. The zero Cell is NULL.
type Cell struct {
	text string
	bits int64
	kind Kind
}

// IntCell returns n as a cell.
func IntCell(n int64) Cell { return Cell{bits: n, kind: IntegerKind} }

// RealCell returns f as a cell.
func RealCell(f float64) Cell { return Cell{bits: int64(math.Float64bits(f)), kind: RealKind} }

// StringCell returns text that is known to be valid UTF-8 as a cell, even if it is empty.
func StringCell(s string) Cell { return Cell{text: s, kind: TextKind} }

// TextCell returns s as valid UTF-8, or NULL when it is empty.
func TextCell(s string) Cell {
	if s == "" {
		return Cell{}
	}
	return StringCell(safetext.Valid(s))
}

// BlobCell returns a copy of data as a cell.
func BlobCell(data []byte) Cell { return Cell{text: string(data), kind: BlobKind} }

// BoolCell returns b as 0, 1 or NULL.
func BoolCell(b maybe.Value[bool]) Cell {
	switch {
	case !b.Known:
		return Cell{}
	case b.V:
		return IntCell(1)
	}
	return IntCell(0)
}

// CellOf returns a value that SQLite gave as a cell.
func CellOf(value driver.Value) Cell {
	switch v := value.(type) {
	case nil:
		return Cell{}
	case int64:
		return IntCell(v)
	case float64:
		return RealCell(v)
	case string:
		return StringCell(v)
	case []byte:
		return BlobCell(v)
	}
	panic(fmt.Sprintf("relation: SQLite has no value of type %T", value))
}

// Kind returns what the cell holds.
func (c Cell) Kind() Kind { return c.kind }

// Int returns the number in an integer cell, and 0 for NULL.
func (c Cell) Int() int64 { return c.bits }

// Real returns the number in a real cell.
func (c Cell) Real() float64 { return math.Float64frombits(uint64(c.bits)) }

// Text returns the bytes of a text or blob cell.
func (c Cell) Text() string { return c.text }

// smallInts spares an allocation for most integers that are handed to the driver.
var smallInts = sync.OnceValue(func() *[boxedInts]driver.Value {
	var boxed [boxedInts]driver.Value
	for i := range boxed {
		boxed[i] = int64(i)
	}
	return &boxed
})

// Go itself boxes the integers below freeInts without an allocation.
const freeInts, boxedInts = 1 << 8, 1 << 12

// Value returns the cell for the SQL driver.
func (c Cell) Value() driver.Value {
	switch c.kind {
	case IntegerKind:
		if c.bits >= freeInts && c.bits < boxedInts {
			return smallInts()[c.bits]
		}
		return c.bits
	case RealKind:
		return c.Real()
	case TextKind:
		return c.text
	case BlobKind:
		return []byte(c.text)
	}
	return nil
}

// TextValue is [TextCell] for the SQL driver.
func TextValue(s string) driver.Value { return TextCell(s).Value() }
