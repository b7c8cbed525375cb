package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/ulikunitz/xz/lzma"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// The 7z library allocates what a header's counts and dictionary sizes ask for, before it checks
// anything. So the header is walked here first.

// The ids of a 7z header's parts.
const (
	szEnd           = 0x00
	szHeader        = 0x01
	szMainStreams   = 0x04
	szFiles         = 0x05
	szPackInfo      = 0x06
	szUnpackInfo    = 0x07
	szSubstreams    = 0x08
	szSizes         = 0x09
	szChecksums     = 0x0a
	szFolders       = 0x0b
	szUnpackedSizes = 0x0c
	szStreamCounts  = 0x0d
	szEncodedHeader = 0x17
)

// The ids of the methods that need care.
const (
	szCopy  = "\x00"
	szLZMA  = "\x03\x01\x01"
	szLZMA2 = "\x21"
	szPPMd  = "\x03\x04\x01"
	szAES   = "\x06\xf1\x07\x01"
)

const (
	szStartBytes    = 32
	szLargestHeader = 256 << 20
)

// sevenZipStart says where the header lies.
type sevenZipStart struct {
	offset, size uint64
	crc          uint32
}

func readSevenZipStart(c *unpack.Cursor) (start sevenZipStart, ok bool) {
	c.Skip(8) // the magic number and version
	want := c.U32()
	got := crc32.ChecksumIEEE(c.Peek(20))
	start = sevenZipStart{c.U64(), c.U64(), c.U32()}
	return start, c.Err == nil && got == want
}

type sevenZipCoder struct {
	method     string
	properties []byte
}

// window is the memory that it asks for.
func (c sevenZipCoder) window() uint64 {
	switch {
	case (c.method == szLZMA || c.method == szPPMd) && len(c.properties) >= unpack.LZMAPropertyBytes:
		return uint64(binary.LittleEndian.Uint32(c.properties[1:]))
	case c.method == szLZMA2 && len(c.properties) > 0:
		size := min(c.properties[0], 40)
		return uint64(2|size&1) << (size/2 + 11)
	}
	return 0
}

// sevenZipHeader walks a header. It keeps enough of the last stream to unpack an encoded one.
type sevenZipHeader struct {
	*unpack.Cursor
	packOffset, unpackedSize uint64
	coder                    sevenZipCoder
	coders                   int
	checksummed              []bool // by folder
}

func vetSevenZip(f *unpack.Finder, file *io.SectionReader) (empty bool, err error) {
	c := unpack.NewCursor(file, binary.LittleEndian)
	start, ok := readSevenZipStart(c)
	if !ok {
		return false, errors.New("its first 32 bytes fail their checksum")
	}
	c.Skip(start.offset)
	stored := c.Section(start.size)
	if c.Err != nil {
		return false, errors.New("cut off before its directory")
	}
	data, err := io.ReadAll(io.LimitReader(stored, szLargestHeader))
	if err != nil || len(data) == 0 {
		return true, err
	}
	if crc32.ChecksumIEEE(data) != start.crc {
		return false, errors.New("its directory fails its checksum")
	}
	h := &sevenZipHeader{Cursor: unpack.NewCursor(unpack.InMemory(data), binary.LittleEndian)}
	if h.take(szEncodedHeader) {
		h.streams()
		data, err = h.unpack(f, file)
		if err != nil {
			return false, err
		}
		h = &sevenZipHeader{Cursor: unpack.NewCursor(unpack.InMemory(data), binary.LittleEndian)}
	}
	h.expect(szHeader)
	if h.take(szMainStreams) {
		h.streams()
	}
	if !h.take(szEnd) {
		h.expect(szFiles)
		h.count()
	}
	return false, h.Err
}

func (h *sevenZipHeader) unpack(f *unpack.Finder, file *io.SectionReader) ([]byte, error) {
	if h.coders != 1 || h.unpackedSize > szLargestHeader || h.packOffset > uint64(file.Size()) {
		h.Failf("its directory is packed in a way that makes no sense")
	}
	if h.Err != nil {
		return nil, h.Err
	}
	var content io.Reader = io.NewSectionReader(file, szStartBytes+int64(h.packOffset), file.Size())
	var err error
	switch h.coder.method {
	case szCopy:
	case szLZMA:
		content, err = unpack.OpenRawLZMA(content, h.coder.properties, h.unpackedSize)
	case szLZMA2:
		window := max(min(h.coder.window(), h.unpackedSize), lzma.MinDictCap)
		content, err = lzma.Reader2Config{DictCap: int(window)}.NewReader2(content)
	default:
		err = unpack.Unreadablef("this 7z archive packs its directory by method %x, which spvdb does not know", h.coder.method)
	}
	if err != nil {
		return nil, err
	}
	return io.ReadAll(f.Expanding(io.LimitReader(content, int64(h.unpackedSize))))
}

func (h *sevenZipHeader) take(id byte) bool {
	return bytes.Equal(h.Peek(1), []byte{id}) && h.U8() == id
}

func (h *sevenZipHeader) expect(id byte) {
	if !h.take(id) {
		h.Failf("its directory makes no sense at byte %d", h.At)
	}
}

// number has as many more bytes as its first has leading ones.
func (h *sevenZipHeader) number() uint64 {
	first := h.U8()
	more := bits.LeadingZeros8(^first)
	value := uint64(first&(0x7f>>more)) << (8 * more)
	for i, b := range h.Bytes(more) {
		value |= uint64(b) << (8 * i)
	}
	return value
}

// count is a number of things that each take room in the header.
func (h *sevenZipHeader) count() uint64 {
	const most = 4 << 20
	count := h.number()
	if count > min(uint64(h.End), most) {
		h.Failf("its directory counts %d things before byte %d", count, h.At)
		return 0
	}
	return count
}

func (h *sevenZipHeader) skipNumbers(count uint64) { h.Repeat(count, func() { h.number() }) }

// checksums returns which of count streams have one.
func (h *sevenZipHeader) checksums(count uint64) []bool {
	defined := make([]bool, count)
	if !h.take(szChecksums) {
		return defined
	}
	all := h.U8() != 0
	var flags byte
	var present uint64
	for i := range defined {
		if !all && i%8 == 0 {
			flags = h.U8()
		}
		defined[i] = all || flags&(0x80>>(i%8)) != 0
		if defined[i] {
			present++
		}
	}
	h.Skip(4 * present)
	return defined
}

func (h *sevenZipHeader) streams() {
	if h.take(szPackInfo) {
		h.packOffset = h.number()
		count := h.count()
		if h.take(szSizes) {
			h.skipNumbers(count)
		}
		h.checksums(count)
		h.expect(szEnd)
	}
	if h.take(szUnpackInfo) {
		h.expect(szFolders)
		folders, outputs := h.count(), uint64(0)
		h.expect(0) // they are not stored elsewhere
		h.Repeat(folders, func() { outputs += h.folder() })
		h.expect(szUnpackedSizes)
		h.Repeat(outputs, func() { h.unpackedSize = h.number() })
		h.checksummed = h.checksums(folders)
		h.expect(szEnd)
	}
	if h.take(szSubstreams) {
		h.substreams()
	}
	h.expect(szEnd)
}

// folder reads one chain of coders, and returns how many outputs they have.
func (h *sevenZipHeader) folder() (outputs uint64) {
	const idLength, severalStreams, hasProperties, mostStreams = 0x0f, 0x10, 0x20, 64
	var inputs, window uint64
	h.Repeat(h.count(), func() {
		flags := h.U8()
		h.coder = sevenZipCoder{method: string(h.Bytes(int(flags & idLength)))}
		h.coders++
		if flags&severalStreams != 0 {
			inputs, outputs = inputs+h.count(), outputs+h.count()
		} else {
			inputs, outputs = inputs+1, outputs+1
		}
		if flags&hasProperties != 0 {
			h.coder.properties = h.Name(h.number())
		}
		window += h.coder.window()
		switch {
		case h.Err != nil:
		case h.coder.method == szAES:
			h.Err = unpack.ErrEncrypted
		case h.coder.window() > unpack.LargestWindow || window > 2*unpack.LargestWindow:
			h.Err = unpack.ErrWindow
		}
	})
	if outputs == 0 || inputs < outputs || inputs > mostStreams {
		h.Failf("the coders before byte %d do not connect", h.At)
		return 0
	}
	h.skipNumbers(2 * (outputs - 1))
	if packed := inputs - (outputs - 1); packed > 1 {
		h.skipNumbers(packed)
	}
	return outputs
}

func (h *sevenZipHeader) substreams() {
	counted := h.take(szStreamCounts)
	var total, sizes, unchecked uint64
	for _, checksummed := range h.checksummed {
		count := uint64(1)
		if counted {
			count = h.count()
		}
		total += count
		sizes += max(count, 1) - 1
		if count != 1 || !checksummed {
			unchecked += count
		}
	}
	if total > uint64(h.End) {
		h.Failf("its directory counts %d streams before byte %d", total, h.At)
		return
	}
	if h.take(szSizes) {
		h.skipNumbers(sizes)
	}
	h.checksums(unchecked)
	h.expect(szEnd)
}
