package unpack

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
)

// Cursor reads the fields of a binary format. It remembers its first failure and gives zeros from
// then on, so a parser checks err once for each record. No length can take it past its end.
type Cursor struct {
	File    *io.SectionReader
	Order   binary.ByteOrder
	At, End int64
	Err     error

	window   []byte // is never written to, so cursors can share one
	windowAt int64
}

func NewCursor(file *io.SectionReader, order binary.ByteOrder) *Cursor {
	return &Cursor{File: file, Order: order, End: file.Size()}
}

// CursorOver reads bytes that are in memory. It hands out any number of them without a copy.
func CursorOver(data []byte, order binary.ByteOrder) *Cursor {
	return &Cursor{File: InMemory(data), Order: order, End: int64(len(data)), window: data}
}

func (c *Cursor) Left() int64 { return c.End - c.At }

func (c *Cursor) Failf(layout string, args ...any) {
	if c.Err == nil {
		c.Err = fmt.Errorf(layout, args...)
	}
}

// Has fails unless size bytes remain.
func (c *Cursor) Has(size uint64) bool {
	if c.Err == nil && size > uint64(c.Left()) {
		c.Failf("the %d bytes at byte %d run past the end", size, c.At)
	}
	return c.Err == nil
}

// Peek returns up to size bytes, which must be few.
func (c *Cursor) Peek(size int) []byte {
	if c.Err != nil {
		return nil
	}
	size = int(min(int64(size), c.Left()))
	if c.At < c.windowAt || c.At+int64(size) > c.windowAt+int64(len(c.window)) {
		const windowBytes = 1024
		window := make([]byte, max(size, windowBytes))
		n, err := c.File.ReadAt(window, c.At)
		if n < size {
			c.Err = Unexpected(err)
			return nil
		}
		c.window, c.windowAt = window[:n], c.At
	}
	return c.window[c.At-c.windowAt:][:size]
}

// Bytes returns exactly size bytes, which must be few.
func (c *Cursor) Bytes(size int) []byte {
	if c.Has(uint64(size)) {
		if data := c.Peek(size); c.Err == nil {
			c.At += int64(size)
			return data
		}
	}
	return make([]byte, size)
}

func (c *Cursor) U8() uint8   { return c.Bytes(1)[0] }
func (c *Cursor) U16() uint16 { return c.Order.Uint16(c.Bytes(2)) }
func (c *Cursor) U32() uint32 { return c.Order.Uint32(c.Bytes(4)) }
func (c *Cursor) U64() uint64 { return c.Order.Uint64(c.Bytes(8)) }

// Length reads 32 bits, widened so that sums and small multiples cannot wrap.
func (c *Cursor) Length() uint64 { return uint64(c.U32()) }

// longestName bounds a path or part of one.
const longestName = 4096

// CString reads a name that ends in a zero byte.
func (c *Cursor) CString() string {
	for _, most := range []int{64, longestName} { // most are short, and in the window
		if text, _, ends := bytes.Cut(c.Peek(most), []byte{0}); ends {
			c.At += int64(len(text) + 1)
			return string(text)
		}
	}
	c.Failf("the name at byte %d has no end", c.At)
	return ""
}

// Name reads a name of a known size.
func (c *Cursor) Name(size uint64) []byte {
	if size > longestName {
		c.Failf("the name at byte %d is %d bytes long", c.At, size)
		return nil
	}
	return c.Bytes(int(size))
}

func (c *Cursor) Skip(size uint64) {
	if c.Has(size) {
		c.At += int64(size)
	}
}

func (c *Cursor) Seek(position uint64) {
	if position > uint64(c.End) {
		c.Failf("byte %d lies past the end", position)
	} else {
		c.At = int64(position)
	}
}

// Section passes over size bytes, and returns them unread.
func (c *Cursor) Section(size uint64) *io.SectionReader {
	start := c.At
	c.Skip(size)
	return io.NewSectionReader(c.File, start, c.At-start)
}

// Part passes over size bytes, and returns a cursor for as many of them as there are.
func (c *Cursor) Part(size uint64) *Cursor {
	part := *c
	part.End = c.At + int64(min(size, uint64(c.Left())))
	c.Skip(size)
	return &part
}

// Repeat calls read, which must move on, count times or until a failure.
func (c *Cursor) Repeat(count uint64, read func()) {
	for ; count > 0 && c.Err == nil; count-- {
		read()
	}
}

// Padding is what rounds size up to a multiple.
func Padding(size, multiple uint64) uint64 { return (multiple - size%multiple) % multiple }
