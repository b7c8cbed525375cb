package unity

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// Bundle is an asset bundle, or a player's data.unity3d: files, called nodes, within a run of compressed blocks.
type Bundle struct{}

const (
	bundleMagic                = "UnityFS\x00"
	oldestBundle, newestBundle = 6, 8
)

// The flags of a bundle. Those of a block have its method too.
const (
	methodBits    = 0x3f
	tableLast     = 0x80
	paddedBlocks  = 0x200
	encryptedBits = 0x400 | 0x1000
)

const (
	methodNone = iota
	methodLZMA
	methodLZ4
	methodLZ4HC
	methodLZHAM
)

const serializedNode = 4 // a node's flag

type bundleHeader struct {
	format                 uint32
	engine                 release
	size                   uint64
	tableStored, tableFull uint64
	flags                  uint32
}

type block struct {
	stored *io.SectionReader
	size   int64
	method uint32
}

type node struct {
	offset, size uint64
	flags        uint32
	name         string
}

type bundleTable struct {
	blocks []block
	nodes  []node
	isFull bool // the blocks take all the room that there is
}

func (Bundle) Name() string { return "unity-bundle" }

func (Bundle) Matches(e *unpack.Entry) bool {
	const playerAt, player = 12, "5.x.x\x00" // as good as the magic number, should that be damaged
	return e.StartsWith(bundleMagic, "UnityWeb\x00", "UnityRaw\x00", "UnityArchive\x00") ||
		len(e.Head) > playerAt && e.Head[playerAt-2] == 0 && unpack.HasPrefix(e.Head[playerAt:], player)
}

func readBundleHeader(c *unpack.Cursor) (h bundleHeader) {
	c.Skip(uint64(len(bundleMagic)))
	h.format = c.U32()
	c.CString()
	h.engine, _ = parseRelease([]byte(c.CString()))
	h.size, h.tableStored, h.tableFull, h.flags = c.U64(), c.Length(), c.Length(), c.U32()
	return h
}

// isEncrypted knows that Unity China took the flag of padding first.
func (h bundleHeader) isEncrypted() bool {
	firstToPad := map[int]release{2021: {2021, 3, 2}, 2022: {2022, 1, 1}}
	isOld := h.engine.isKnown() && h.engine.before(cmp.Or(firstToPad[h.engine[0]], release{2020, 3, 34}))
	return h.flags&encryptedBits != 0 || h.flags&paddedBlocks != 0 && isOld
}

func (b Bundle) Read(f *unpack.Finder, e *unpack.Entry) error {
	if e.StartsWith("UnityWeb", "UnityRaw", "UnityArchive") {
		return unpack.Unreadablef("this is a Unity bundle of the old kind %s, which spvdb does not open; build it again with Unity 5.6 or later",
			headCursor(e).CString())
	}
	return unpack.WithSparseAccess(e, func(file *io.SectionReader) error {
		c := unpack.NewCursor(file, binary.BigEndian)
		h := readBundleHeader(c)
		switch {
		case c.Err != nil:
			return c.Err
		case h.format < oldestBundle || h.format > newestBundle:
			return unpack.UnknownVersion("a Unity bundle", h.format, "6 to 8")
		case h.isEncrypted():
			return unpack.Unreadablef("this Unity bundle is encrypted, so it cannot be checked; check a build without encryption")
		case h.size > uint64(file.Size()):
			return cutOff(file.Size(), h.size)
		}
		c.End = max(c.At, int64(h.size))
		table, err := h.findTable(f, c)
		if err != nil {
			return fmt.Errorf("its table: %w", err)
		}
		return b.readNodes(f, e, table)
	})
}

// findTable tries both ways for format 6, as nothing says whether a file of that format is padded.
func (h bundleHeader) findTable(f *unpack.Finder, c *unpack.Cursor) (bundleTable, error) {
	padded := *c
	align(&padded, 16)
	table, err := h.readTable(f, &padded)
	if h.format > oldestBundle || err == nil && table.isFull {
		return table, err
	}
	if unpadded, unpaddedErr := h.readTable(f, c); unpaddedErr == nil || err != nil {
		return unpadded, unpaddedErr
	}
	return table, nil
}

// readTable takes a cursor that stands after the header.
func (h bundleHeader) readTable(f *unpack.Finder, c *unpack.Cursor) (t bundleTable, err error) {
	at := c
	if h.flags&tableLast != 0 && c.Has(h.tableStored) {
		at = new(*c)
		c.End -= int64(h.tableStored)
		at.At = c.End
	}
	stored := block{at.Section(h.tableStored), int64(h.tableFull), h.flags & methodBits}
	if at.Err != nil {
		return t, at.Err
	}
	if err := f.CheckPiece(h.tableFull); err != nil {
		return t, err
	}
	content, err := stored.open(f, 0)
	if err != nil {
		return t, err
	}
	if h.flags&paddedBlocks != 0 {
		align(c, 16)
	}
	table := unpack.NewCursor(io.NewSectionReader(content, 0, stored.size), binary.BigEndian)
	table.Skip(16) // a hash
	table.Repeat(table.Length(), func() {
		size, storedSize, flags := table.Length(), table.Length(), uint32(table.U16())
		t.blocks = append(t.blocks, block{c.Section(storedSize), int64(size), flags & methodBits})
		if len(t.blocks) > mostRecords {
			table.Failf("it lists more than %d blocks", mostRecords)
		}
	})
	table.Repeat(table.Length(), func() {
		t.nodes = append(t.nodes, node{table.U64(), table.U64(), table.U32(), table.CString()})
		if len(t.nodes) > mostRecords {
			table.Failf("it lists more than %d files", mostRecords)
		}
	})
	if !unpack.AllZeros(table.Peek(16)) {
		table.Failf("more follows its last file, at byte %d", table.At)
	}
	t.isFull = c.Left() == 0
	return t, cmp.Or(table.Err, c.Err)
}

// mostRecords bounds the memory of a table. As many blocks hold 128 GiB.
const mostRecords = 1 << 20

func (b block) open(f *unpack.Finder, index int) (io.ReaderAt, error) {
	switch b.method {
	case methodNone:
		if b.stored.Size() != b.size {
			return nil, fmt.Errorf("block %d is not compressed, and has two sizes", index)
		}
		return b.stored, nil
	case methodLZ4, methodLZ4HC:
		return f.OpenBlock(index, b.stored, b.size, unpack.LZ4Block)
	case methodLZMA: // one block may be the whole bundle
		stream, err := unpack.LZMAOfSize(uint64(b.size))(io.NewSectionReader(b.stored, 0, b.stored.Size()))
		if err != nil {
			return nil, err
		}
		return unpack.Forward(f.Expanding(stream), b.size), nil
	case methodLZHAM:
		return nil, unpack.Unreadablef("this Unity bundle is compressed by LZHAM, which spvdb does not open; build it with LZ4 or LZMA")
	}
	return nil, unpack.Unreadablef("this Unity bundle uses compression %d, which spvdb does not know; build it with LZ4 or LZMA", b.method)
}

func (b Bundle) readNodes(f *unpack.Finder, parent *unpack.Entry, t bundleTable) error {
	sizes := make([]int64, len(t.blocks))
	for i, block := range t.blocks {
		sizes[i] = block.size
	}
	content := unpack.Join(sizes, func(i int) (io.ReaderAt, error) { return t.blocks[i].open(f, i) })
	slices.SortStableFunc(t.nodes, func(a, b node) int { return cmp.Compare(a.offset, b.offset) })
	var end uint64
	for _, n := range t.nodes {
		if f.Halted() != nil {
			break
		}
		e := f.Child(parent, b, unpack.PathOf(n.name))
		c := unpack.NewCursor(content, binary.BigEndian)
		c.Seek(n.offset)
		file := c.Section(n.size)
		if n.size > 0 && n.offset < end {
			c.Failf("it overlaps the file before it")
		}
		switch {
		case c.Err != nil:
			f.Fail(e, unpack.Describe(b, c.Err))
			continue
		case n.flags&serializedNode != 0:
			e.SetContent(file)
			f.ExamineAs(SerializedFile{}, e)
		case isMedia(n.name):
			f.Emit(e, unpack.Found{Skipped: unpack.NoModule})
		default:
			e.SetStream(file, file.Size()) // so that no reader steps back
			f.Examine(e)
		}
		end = max(end, n.offset+n.size)
	}
	return f.Halted()
}
