package unity

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// SerializedFile is a table of objects, and the objects. It has no magic number, and any name.
type SerializedFile struct{}

// The formats of a serialized file.
const (
	oldestFile, newestFile = 17, 22
	withTypeHashes         = 19
	withTypeDependencies   = 21
	withWideOffsets        = 22
)

// The classes of object.
const (
	classShader        = 48
	classComputeShader = 72
	classScript        = 114
)

const editorTarget = -2

type fileHeader struct {
	format           uint32
	size, dataOffset uint64
	order            binary.ByteOrder
	isPlausible      bool
}

type object struct {
	id           int64
	offset, size uint64
	class        uint32
}

func (SerializedFile) Name() string { return container }

func readFileHeader(c *unpack.Cursor) (h fileHeader) {
	const oldest, foreseen = 9, 255
	metadata := c.Length()
	h.size, h.format, h.dataOffset = c.Length(), c.U32(), c.Length()
	order := c.Bytes(4)
	if h.format >= withWideOffsets {
		metadata, h.size, h.dataOffset = c.Length(), c.U64(), c.U64()
		c.Skip(8)
	}
	h.order = binary.LittleEndian
	if order[0] != 0 {
		h.order = binary.BigEndian
	}
	h.isPlausible = c.Err == nil && h.format >= oldest && h.format <= foreseen && order[0] <= 1 &&
		metadata > 0 && metadata < h.dataOffset && h.dataOffset <= h.size
	return h
}

// Matches takes either of two signs, so that a file that is cut off or damaged is still known.
func (SerializedFile) Matches(e *unpack.Entry) bool {
	const formatAt, narrowBytes, wideBytes, longestRelease = 8, 20, 48, 16
	if len(e.Head) <= narrowBytes || string(e.Head[formatAt:formatAt+3]) != "\x00\x00\x00" {
		return false
	}
	for _, at := range []int{narrowBytes, wideBytes} {
		text := e.Head[min(at, len(e.Head)):min(at+longestRelease, len(e.Head))]
		if _, named := parseRelease(text); named && e.Head[at-1] == 0 && e.Head[formatAt+3] != 0 {
			return true
		}
	}
	h := readFileHeader(headCursor(e))
	return h.isPlausible && h.size == uint64(e.Size)
}

func (s SerializedFile) Read(f *unpack.Finder, e *unpack.Entry) error {
	read := func(file *io.SectionReader) error { return s.read(f, e, file) }
	if e.InPlace() == nil && e.IsLarge() {
		return read(unpack.Forward(e.Reader(), e.Size))
	}
	return unpack.WithSparseAccess(e, read)
}

func (SerializedFile) read(f *unpack.Finder, e *unpack.Entry, file *io.SectionReader) error {
	c := unpack.NewCursor(file, binary.BigEndian)
	h := readFileHeader(c)
	c.Order = h.order
	engine, _ := parseRelease([]byte(c.CString()))
	target := int32(c.U32())
	switch {
	case c.Err != nil:
		return c.Err
	case target == editorTarget:
		return nil
	case h.format < oldestFile || h.format > newestFile:
		return unpack.UnknownVersion("a serialized file of Unity", h.format, "17 to 22")
	case !h.isPlausible:
		return errors.New("its header makes no sense")
	case h.size > uint64(file.Size()):
		return cutOff(file.Size(), h.size)
	}
	c.End = max(c.At, int64(h.dataOffset))
	objects := h.readObjects(c, h.readClasses(c))
	if c.Err != nil {
		return fmt.Errorf("its table of objects: %w", c.Err)
	}
	r := &objectReader{Finder: f, file: e, order: h.order, engine: engine, uses: map[string]int{}}
	return r.readAll(io.NewSectionReader(file, int64(h.dataOffset), int64(h.size-h.dataOffset)), objects)
}

// readClasses returns the class of each type.
func (h fileHeader) readClasses(c *unpack.Cursor) (classes []uint32) {
	const hashBytes = 16
	nodeBytes := uint64(32)
	if h.format < withTypeHashes {
		nodeBytes = 24
	}
	hasTrees := c.U8() != 0
	c.Repeat(c.Length(), func() {
		class := c.U32()
		classes = append(classes, class)
		c.Skip(3 + hashBytes)
		if class == classScript {
			c.Skip(hashBytes)
		}
		if hasTrees {
			nodes, text := c.Length(), c.Length()
			c.Skip(nodes*nodeBytes + text)
		}
		if hasTrees && h.format >= withTypeDependencies {
			c.Skip(4 * c.Length())
		}
		if len(classes) > mostRecords {
			c.Failf("it lists more than %d types", mostRecords)
		}
	})
	return classes
}

// readObjects returns the shaders, in the order in which they are stored.
func (h fileHeader) readObjects(c *unpack.Cursor, classes []uint32) (shaders []object) {
	room := h.size - h.dataOffset
	var end uint64
	c.Repeat(c.Length(), func() {
		align(c, 4)
		o := object{id: int64(c.U64())}
		if h.format >= withWideOffsets {
			o.offset = c.U64()
		} else {
			o.offset = c.Length()
		}
		o.size = c.Length()
		switch kind := c.Length(); {
		case kind >= uint64(len(classes)):
			c.Failf("object %d has no type", o.id)
		case o.offset > room || o.size > room-o.offset:
			c.Failf("object %d runs past the end", o.id)
		case len(shaders) > mostRecords:
			c.Failf("it lists more than %d shaders", mostRecords)
		case classes[kind] == classShader, classes[kind] == classComputeShader:
			o.class = classes[kind]
			shaders = append(shaders, o)
		}
		end = max(end, o.offset+o.size)
	})
	const mostPadding = 4096
	if room > end+mostPadding {
		c.Failf("the bytes from %d on are in no object", h.dataOffset+end)
	}
	slices.SortStableFunc(shaders, func(a, b object) int { return cmp.Compare(a.offset, b.offset) })
	return shaders
}
