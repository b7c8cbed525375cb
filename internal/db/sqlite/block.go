package sqlite

import (
	"database/sql/driver"
	"fmt"
	"math"
	"slices"
)

type cellKind uint8

const (
	nullCell cellKind = iota
	integerCell
	realCell
	textCell
	blobCell
)

// cell is a value with no pointer in it. For text and blobs, bits is the length.
type cell struct {
	bits int64
	kind cellKind
}

// Block is cells, row after row, with the bytes of their text and blobs in the same order.
// The collector need not scan it, and another core reads it front to back.
type Block struct {
	cells []cell
	bytes []byte
}

// Len returns the number of cells.
func (b *Block) Len() int { return len(b.cells) }

// Reset empties the block and keeps its memory.
func (b *Block) Reset() { b.cells, b.bytes = b.cells[:0], b.bytes[:0] }

// Grow makes room for n more cells.
func (b *Block) Grow(n int) { b.cells = slices.Grow(b.cells, n) }

// Clone returns a copy with no room to spare.
func (b *Block) Clone() Block { return Block{slices.Clone(b.cells), slices.Clone(b.bytes)} }

// Append adds a cell.
func (b *Block) Append(value driver.Value) {
	switch v := value.(type) {
	case nil:
		b.AppendNull()
	case int64:
		b.AppendInt(v)
	case string:
		b.AppendText(v)
	case float64:
		b.cells = append(b.cells, cell{int64(math.Float64bits(v)), realCell})
	case []byte:
		b.cells = append(b.cells, cell{int64(len(v)), blobCell})
		b.bytes = append(b.bytes, v...)
	default:
		panic(fmt.Sprintf("sqlite: a cell holds a %T", value))
	}
}

// AppendNull adds NULL.
func (b *Block) AppendNull() { b.cells = append(b.cells, cell{}) }

// AppendInt adds an integer.
func (b *Block) AppendInt(n int64) { b.cells = append(b.cells, cell{n, integerCell}) }

// AppendText adds a cell of text.
func (b *Block) AppendText(text string) {
	b.cells = append(b.cells, cell{int64(len(text)), textCell})
	b.bytes = append(b.bytes, text...)
}

func (b *Block) appendBlock(more Block) {
	b.cells = append(b.cells, more.cells...)
	b.bytes = append(b.bytes, more.bytes...)
}

// End returns where the block ends now.
func (b *Block) End() Mark { return Mark{len(b.cells), len(b.bytes)} }

// Mark is a place between two cells of a block.
type Mark struct{ cells, bytes int }

// Between returns the cells from one mark to a later one, without reading them.
func (b *Block) Between(from, to Mark) Block {
	return Block{b.cells[from.cells:to.cells], b.bytes[from.bytes:to.bytes]}
}

// Take removes the first n cells and returns them.
func (b *Block) Take(n int) Block {
	length := int64(0)
	for _, c := range b.cells[:n] {
		if c.kind >= textCell {
			length += c.bits
		}
	}
	first := Block{b.cells[:n], b.bytes[:length]}
	b.cells, b.bytes = b.cells[n:], b.bytes[length:]
	return first
}

// values returns the cells as the driver takes them.
func (b Block) values() []driver.Value {
	values := make([]driver.Value, len(b.cells))
	for i := range values {
		one := b.Take(1)
		switch c := one.cells[0]; c.kind {
		case integerCell:
			values[i] = c.bits
		case realCell:
			values[i] = math.Float64frombits(uint64(c.bits))
		case textCell:
			values[i] = string(one.bytes)
		case blobCell:
			values[i] = append([]byte{}, one.bytes...) // nil would be NULL
		}
	}
	return values
}
