package unreal

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// region is a part of the index.
type region struct {
	offset, size uint64
	sum          []byte
}

func readRegion(c *unpack.Cursor) region { return region{c.U64(), c.U64(), c.Bytes(sumBytes)} }

// visitor takes a member's path, and the means to its record. Only the offset and flags of that are sure to be set.
type visitor func(name string, locate func() (record, error))

// openRegion leaves a wrong checksum in damage, as the rest may still be of use.
func (r *pakReader) openRegion(part region, damage *error) *unpack.Cursor {
	c := unpack.NewCursor(r.file, binary.LittleEndian)
	c.Seek(part.offset)
	content := c.Section(part.size)
	_, err := io.Copy(io.Discard, unpack.Verified(content, sha1.New(), part.sum))
	*damage = cmp.Or(*damage, c.Err, err)
	return unpack.NewCursor(content, binary.LittleEndian)
}

func readString(c *unpack.Cursor) string {
	length := int64(int32(c.U32()))
	if length >= 0 {
		return string(bytes.TrimRight(c.Name(uint64(length)), "\x00"))
	}
	decoder := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	text, _ := decoder.Bytes(c.Name(uint64(-2 * length))) // bad units become replacement characters
	return string(bytes.TrimRight(text, "\x00"))
}

var errNoNames = unpack.Unreadablef("this Unreal pak has no names in its index, so its shaders cannot be found; " +
	"check the cooked .ushaderbytecode files")

func (r *pakReader) eachMember(visit visitor) error {
	var damage error
	c := r.openRegion(r.index, &damage)
	mount, count := strings.ReplaceAll(readString(c), "../", ""), c.Length()
	visitMounted := func(name string, locate func() (record, error)) {
		if r.Halted() == nil {
			visit(unpack.MemberName("/"+mount+"/"+name), locate)
		}
	}
	var err error
	if r.version < withDirectory {
		c.Repeat(count, func() {
			name, listed := readString(c), r.readRecord(c)
			if c.Err == nil {
				visitMounted(name, func() (record, error) { return listed, nil })
			}
		})
	} else if count > 0 {
		err = r.readDirectory(c, &damage, visitMounted)
	}
	if err = cmp.Or(damage, c.Err, err); err != nil && !errors.Is(err, errNoNames) {
		return fmt.Errorf("its index: %w", err)
	}
	return err
}

// readDirectory is for an index whose records are packed, and whose names are apart from them.
func (r *pakReader) readDirectory(index *unpack.Cursor, damage *error, visit visitor) error {
	index.Skip(8) // the seed of its hashes
	if index.U32() != 0 {
		readRegion(index) // the members, by the hashes of their paths
	}
	if index.U32() == 0 {
		return errNoNames
	}
	c := r.openRegion(readRegion(index), damage)
	packed := index.Section(index.Length())
	var plain []record
	index.Repeat(index.Length(), func() {
		listed := r.readRecord(index)
		plain = append(plain, record{offset: listed.offset, flags: listed.flags})
	})
	c.Repeat(c.Length(), func() {
		folder := readString(c)
		c.Repeat(c.Length(), func() {
			name, position := readString(c), int32(c.U32())
			if c.Err == nil {
				visit(folder+"/"+name, func() (record, error) { return locate(position, packed, plain) })
			}
		})
	})
	return c.Err
}

func locate(position int32, packed *io.SectionReader, plain []record) (r record, err error) {
	const blockSizeBits, narrowOffset = 0x3f, 1 << 31
	switch {
	case position == math.MinInt32, position == math.MaxInt32:
		return record{flags: recordDeleted}, nil
	case position < 0 && int(^position) < len(plain):
		return plain[^position], nil
	case position < 0:
		return r, errors.New("the index has no record of it")
	}
	c := unpack.NewCursor(packed, binary.LittleEndian)
	c.Seek(uint64(position))
	bits := c.U32()
	if bits&blockSizeBits == blockSizeBits {
		c.Skip(4)
	}
	if bits&narrowOffset != 0 {
		r.offset = c.Length()
	} else {
		r.offset = c.U64()
	}
	return r, c.Err
}
