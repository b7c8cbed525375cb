package container

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// cursor reads the fields of a binary format. It remembers its first failure and gives zeros from
// then on, so a parser checks err once for each record. No length can take it past its end.
type cursor struct {
	file    *io.SectionReader
	order   binary.ByteOrder
	at, end int64
	err     error

	window   []byte // is never written to, so cursors can share one
	windowAt int64
}

func newCursor(file *io.SectionReader, order binary.ByteOrder) *cursor {
	return &cursor{file: file, order: order, end: file.Size()}
}

func (c *cursor) left() int64 { return c.end - c.at }

func (c *cursor) failf(layout string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(layout, args...)
	}
}

// has fails unless size bytes remain.
func (c *cursor) has(size uint64) bool {
	if c.err == nil && size > uint64(c.left()) {
		c.failf("the %d bytes at byte %d run past the end", size, c.at)
	}
	return c.err == nil
}

// peek returns up to size bytes, which must be few.
func (c *cursor) peek(size int) []byte {
	if c.err != nil {
		return nil
	}
	size = int(min(int64(size), c.left()))
	if c.at < c.windowAt || c.at+int64(size) > c.windowAt+int64(len(c.window)) {
		const windowBytes = 1024
		window := make([]byte, max(size, windowBytes))
		n, err := c.file.ReadAt(window, c.at)
		if n < size {
			if errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
			c.err = err
			return nil
		}
		c.window, c.windowAt = window[:n], c.at
	}
	return c.window[c.at-c.windowAt:][:size]
}

// bytes returns exactly size bytes, which must be few.
func (c *cursor) bytes(size int) []byte {
	if c.has(uint64(size)) {
		if data := c.peek(size); c.err == nil {
			c.at += int64(size)
			return data
		}
	}
	return make([]byte, size)
}

func (c *cursor) u8() uint8   { return c.bytes(1)[0] }
func (c *cursor) u16() uint16 { return c.order.Uint16(c.bytes(2)) }
func (c *cursor) u32() uint32 { return c.order.Uint32(c.bytes(4)) }
func (c *cursor) u64() uint64 { return c.order.Uint64(c.bytes(8)) }

// length reads 32 bits, widened so that sums and small multiples cannot wrap.
func (c *cursor) length() uint64 { return uint64(c.u32()) }

// name reads a path or part of one.
func (c *cursor) name(size uint64) []byte {
	const longest = 4096
	if size > longest {
		c.failf("the name at byte %d is %d bytes long", c.at, size)
		return nil
	}
	return c.bytes(int(size))
}

func (c *cursor) skip(size uint64) {
	if c.has(size) {
		c.at += int64(size)
	}
}

func (c *cursor) seek(position uint64) {
	if position > uint64(c.end) {
		c.failf("byte %d lies past the end", position)
	} else {
		c.at = int64(position)
	}
}

// section passes over size bytes, and returns them unread.
func (c *cursor) section(size uint64) *io.SectionReader {
	start := c.at
	c.skip(size)
	return io.NewSectionReader(c.file, start, c.at-start)
}

// part passes over size bytes, and returns a cursor for as many of them as there are.
func (c *cursor) part(size uint64) *cursor {
	part := *c
	part.end = c.at + int64(min(size, uint64(c.left())))
	c.skip(size)
	return &part
}

// repeat calls read, which must move on, count times or until a failure.
func (c *cursor) repeat(count uint64, read func()) {
	for ; count > 0 && c.err == nil; count-- {
		read()
	}
}

// padding is what rounds size up to a multiple.
func padding(size, multiple uint64) uint64 { return (multiple - size%multiple) % multiple }
