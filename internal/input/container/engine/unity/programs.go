package unity

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode"
	"unicode/utf8"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// programs is the part of a Shader object that holds its code. The description before it changes even between
// patch releases, so it is found by its shape: the platforms, three tables, and a blob that they fill exactly.
type programs struct {
	at     int // of the platforms, within the object
	vulkan []segment
	// isSegmented is false before Unity 2019.3, where a platform has one block.
	isSegmented bool
}

type segment struct {
	stored []byte
	size   int64
}

const (
	vulkanPlatform = 18
	mostPlatforms  = 16
	platformIDs    = 64
)

func findPrograms(object []byte, order binary.ByteOrder) (found programs, err error) {
	places := 0
	for at := 0; at+4 <= len(object); at += 4 {
		if !startsPlatforms(object[at:], order) {
			continue
		}
		for _, isSegmented := range []bool{true, false} {
			p := programs{at: at, isSegmented: isSegmented}
			if p.parse(unpack.CursorOver(object[at:], order)) {
				found = p
				places++
			}
		}
	}
	switch {
	case places > 1:
		return found, errors.New("more than one place in the shader looks like its table of programs")
	case places == 0 && !hasNoPlatform(object, order):
		return found, unpack.Unreadablef("no table of programs is found in this shader: it is damaged, or from a Unity that spvdb does not know")
	}
	return found, nil
}

// startsPlatforms wants a count of distinct, small ids, and the same count again.
func startsPlatforms(data []byte, order binary.ByteOrder) bool {
	count := order.Uint32(data)
	if count == 0 || count > mostPlatforms || len(data) < 4*int(count+2) || order.Uint32(data[4*(count+1):]) != count {
		return false
	}
	var seen [platformIDs]bool
	for i := range count {
		id := order.Uint32(data[4*(i+1):])
		if id >= platformIDs || seen[id] {
			return false
		}
		seen[id] = true
	}
	return true
}

func (p *programs) parse(c *unpack.Cursor) bool {
	platforms := make([]uint32, c.U32())
	for i := range platforms {
		platforms[i] = c.U32()
	}
	var offsets, storedSizes, sizes [mostPlatforms][]byte // for each platform, a word for each segment
	for _, table := range []*[mostPlatforms][]byte{&offsets, &storedSizes, &sizes} {
		if int(c.U32()) != len(platforms) {
			return false
		}
		for i := range platforms {
			segments := uint64(1)
			if p.isSegmented {
				segments = c.Length()
			}
			if 4*segments > uint64(c.Left()) {
				return false
			}
			table[i] = c.Bytes(int(4 * segments))
			if len(table[i]) != len(offsets[i]) {
				return false
			}
		}
	}
	blob := byteArray(c)
	if len(blob) == 0 {
		return false
	}
	var filled uint64
	for i, platform := range platforms {
		for at := 0; at < len(offsets[i]); at += 4 {
			offset, stored := uint64(c.Order.Uint32(offsets[i][at:])), uint64(c.Order.Uint32(storedSizes[i][at:]))
			filled += stored
			if max(filled, offset+stored) > uint64(len(blob)) {
				return false
			}
			if platform == vulkanPlatform {
				p.vulkan = append(p.vulkan, segment{blob[offset:][:stored], int64(c.Order.Uint32(sizes[i][at:]))})
			}
		}
	}
	return filled == uint64(len(blob))
}

// hasNoPlatform knows a shader from which a build has stripped all code, as for a server: its name is
// followed by empty tables and an empty blob, near its end.
func hasNoPlatform(object []byte, order binary.ByteOrder) bool {
	const emptyBytes, longestTail = 5 * 4, 1024
	for at := (len(object) - emptyBytes) &^ 3; at >= max(0, len(object)-longestTail); at -= 4 {
		if unpack.AllZeros(object[at:][:emptyBytes]) && nameBefore(object[max(0, at-longestTail):at], order, release{}) != "" {
			return true
		}
	}
	return false
}

// nameBefore returns the shader's name from the end of its description, or nothing.
func nameBefore(description []byte, order binary.ByteOrder, engine release) string {
	const farthest = 16 << 10
	// With one list too few, the editor's name can pass for the shader's.
	lists := []int{2, 1}
	if engine.isKnown() && engine.before(release{2021}) {
		lists = []int{1}
	}
	for _, count := range lists {
		for at := len(description) - 4; at >= max(0, len(description)-farthest); at -= 4 {
			if name := nameAt(description[at:], order, count); name != "" {
				return name
			}
		}
	}
	return ""
}

// nameAt wants the name, the editor, the fallback, lists of pairs of strings, a flag, and no more.
func nameAt(data []byte, order binary.ByteOrder, lists int) string {
	size := uint64(order.Uint32(data))
	if size > uint64(len(data)-4) || !isName(data[4:][:size]) {
		return ""
	}
	c := unpack.CursorOver(data, order)
	name := byteArray(c)
	skipString := func() { byteArray(c) }
	c.Repeat(2, skipString)
	for range lists {
		c.Repeat(2*c.Length(), skipString)
	}
	if flag := c.Bytes(4); flag[0] > 1 || !unpack.AllZeros(flag[1:]) || c.Err != nil || c.Left() > 0 {
		return ""
	}
	return string(name)
}

func isName(text []byte) bool {
	const longest = 1024
	return len(text) > 0 && len(text) <= longest && !bytes.ContainsFunc(text, unicode.IsControl) && utf8.Valid(text)
}
