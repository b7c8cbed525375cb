// Package unity reads the shaders in what Unity builds: bundles, serialized files and their pieces.
package unity

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

const container = unpack.UnityName

// release is a version of the engine. It is zero where a build has stripped it.
type release [3]int

var releaseText = pattern.Lazy(`^(\d{1,4})\.(\d{1,3})\.(\d{1,4})[abcfpx]\d`)

func parseRelease(text []byte) (r release, ok bool) {
	match := releaseText().FindSubmatch(text)
	if match == nil {
		return r, unpack.HasPrefix(text, "0.0.0")
	}
	for i := range r {
		r[i], _ = strconv.Atoi(string(match[i+1])) // the pattern has checked it
	}
	return r, true
}

func (r release) isKnown() bool { return r[0] > 0 }

func (r release) before(other release) bool { return slices.Compare(r[:], other[:]) < 0 }

// headCursor is for headers, which are all big-endian.
func headCursor(e *unpack.Entry) *unpack.Cursor { return unpack.CursorOver(e.Head, binary.BigEndian) }

func align(c *unpack.Cursor, multiple uint64) { c.Skip(unpack.Padding(uint64(c.At), multiple)) }

// byteArray reads a string or an array of bytes inside an object, over which c must be [unpack.CursorOver].
func byteArray(c *unpack.Cursor) []byte {
	size := c.Length()
	if !c.Has(size) {
		return nil
	}
	data := c.Bytes(int(size))
	c.Skip(min(unpack.Padding(size, 4), uint64(c.Left())))
	return data
}

func cutOff(size int64, stated uint64) error {
	return unpack.Unreadablef("this file of Unity's is cut off: it has %d of its %d bytes; copy or build it again", size, stated)
}
