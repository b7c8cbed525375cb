package store

import (
	"database/sql/driver"
	"fmt"
	"math"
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

// block is cells, row after row, with the bytes of their text and blobs in the same order.
// The collector need not scan it, and another core reads it front to back.
type block struct {
	cells []cell
	bytes []byte
}

func (b *block) append(value driver.Value) {
	var c cell
	switch v := value.(type) {
	case nil:
	case int64:
		c = cell{v, integerCell}
	case string:
		b.appendText(v)
		return
	case float64:
		c = cell{int64(math.Float64bits(v)), realCell}
	case []byte:
		c, b.bytes = cell{int64(len(v)), blobCell}, append(b.bytes, v...)
	default:
		panic(fmt.Sprintf("store: a column's getter returned a %T", value))
	}
	b.cells = append(b.cells, c)
}

func (b *block) appendText(text string) {
	b.cells, b.bytes = append(b.cells, cell{int64(len(text)), textCell}), append(b.bytes, text...)
}

// take removes the first n cells and returns them.
func (b *block) take(n int) block {
	length := int64(0)
	for _, c := range b.cells[:n] {
		if c.kind >= textCell {
			length += c.bits
		}
	}
	first := block{b.cells[:n], b.bytes[:length]}
	b.cells, b.bytes = b.cells[n:], b.bytes[length:]
	return first
}
