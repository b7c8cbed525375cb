package archive

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/spvdb/spvdb/internal/input/container/capture"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// Zip also covers .apk, .aab, .jar and .pk3.
type Zip struct{}

const (
	ZipMember    = "PK\x03\x04"
	zipDirectory = "PK\x01\x02"
	ZipEnd       = "PK\x05\x06"
	zipEndBytes  = 22
	zipEncrypted = 1 // a member's flag
)

var ErrNoDirectory = errors.New("its first archive has lost its directory")

func (Zip) Name() string { return "zip" }

func (Zip) Matches(e *unpack.Entry) bool { return e.StartsWith(ZipMember, ZipEnd, "PK\x07\x08") }

func (Zip) Marks() []string { return []string{ZipEnd} }

func (Zip) Locate(c *unpack.Cursor) (unpack.Span, bool) {
	extent, ok := readZipEnd(c)
	return extent.Span, ok
}

// zipExtent is where a zip lies among other bytes.
type zipExtent struct {
	unpack.Span
	base int64 // what its offsets count from
}

// readZipEnd follows the end record, at which c stands, to the first member.
func readZipEnd(c *unpack.Cursor) (extent zipExtent, ok bool) {
	directoryEnd := uint64(c.At)
	c.Skip(12)
	size, offset := c.Length(), c.Length()
	comment := int64(c.U16())
	extent.Archive, extent.End = true, min(c.At+comment, c.End)

	const zip64End, zip64EndBytes = "PK\x06\x06", 56 + 20 // with its locator
	if directoryEnd >= zip64EndBytes {
		c.Seek(directoryEnd - zip64EndBytes)
		if string(c.Bytes(4)) == zip64End {
			c.Skip(36)
			size, offset = c.U64(), c.U64()
			directoryEnd -= zip64EndBytes
		}
	}
	if size > directoryEnd || offset > directoryEnd-size {
		return extent, false
	}
	base := directoryEnd - size - offset
	c.Seek(directoryEnd - size)
	hasDirectory := string(c.Bytes(4)) == zipDirectory
	c.Skip(38)
	first := c.Length()
	if first >= offset { // it is in a zip64 field
		first = 0
	}
	if !hasDirectory || c.Err != nil {
		return extent, false
	}
	if !zipMemberAt(c, base+first) && zipMemberAt(c, first) { // some writers misstate the directory's size
		base = 0
	}
	extent.base, extent.Start = int64(base), int64(base+first)
	return extent, true
}

func zipMemberAt(c *unpack.Cursor, position uint64) bool {
	c.Seek(position)
	return unpack.HasPrefix(c.Peek(len(ZipMember)), ZipMember)
}

// lastZip finds the zip whose end record is the last before end.
func lastZip(file *io.SectionReader, end int64) (zipExtent, bool) {
	c := unpack.NewCursor(io.NewSectionReader(file, 0, end), binary.LittleEndian)
	c.At = max(0, end-zipEndBytes-math.MaxUint16)
	tail := c.Peek(int(c.Left()))
	for {
		at := bytes.LastIndex(tail, []byte(ZipEnd))
		if at < 0 {
			return zipExtent{}, false
		}
		probe := *c
		probe.At += int64(at)
		if extent, ok := readZipEnd(&probe); ok {
			return extent, true
		}
		tail = tail[:at]
	}
}

func (z Zip) Read(f *unpack.Finder, e *unpack.Entry) error {
	if e.Embedded != nil {
		extent, _ := lastZip(e.Embedded.Host, e.Embedded.End)
		return z.readMembers(f, e, io.NewSectionReader(e.Embedded.Host, extent.base, extent.End-extent.base))
	}
	return unpack.WithRandomAccess(e, func(file *io.SectionReader) error {
		if extent, ok := lastZip(file, file.Size()); ok && extent.Start == 0 && extent.End == file.Size() {
			return z.readMembers(f, e, file)
		}
		return z.readAmongOtherBytes(f, e, file)
	})
}

func (z Zip) readAmongOtherBytes(f *unpack.Finder, e *unpack.Entry, file *io.SectionReader) error {
	s, err := unpack.NewSearch(file)
	if err != nil {
		return err
	}
	first := slices.IndexFunc(s.Places, func(p unpack.Place) bool { return p.Holder == z })
	if first < 0 {
		err := z.readMembers(f, e, file) // the library says what is wrong, or knows the archive to be empty
		if err != nil || !e.StartsWith(ZipEnd) {
			return err
		}
		return s.Read(f, e)
	}
	p := s.Places[first]
	if extent, _ := lastZip(file, p.End); extent.base == 0 {
		// Its directory need not list its first member first.
		s.Places = slices.Insert(slices.Delete(s.Places, first, first+1), 0, unpack.Place{Span: unpack.Span{End: p.End, Archive: true}, Holder: z})
	} else if e.StartsWith(ZipMember) {
		err = ErrNoDirectory
	}
	return cmp.Or(s.Read(f, e), err)
}

func (z Zip) readMembers(f *unpack.Finder, e *unpack.Entry, file *io.SectionReader) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are never used as paths on disk
		return err
	}
	var member *zip.File
	const methodBzip2, methodLZMA, methodXZ = 12, 14, 95
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zipMethod(unpack.OpenZstd))
	archive.RegisterDecompressor(zstd.ZipMethodPKWare, zipMethod(unpack.OpenZstd))
	archive.RegisterDecompressor(methodXZ, zipMethod(unpack.OpenXZ))
	archive.RegisterDecompressor(methodBzip2, zipMethod(unpack.OpenBzip2))
	archive.RegisterDecompressor(methodLZMA, zipMethod(func(r io.Reader) (io.ReadCloser, error) {
		return openZipLZMA(r, member.UncompressedSize64)
	}))
	links, fossilized := newArchiveLinks(), capture.NewFozArchive(f, e)
	defer links.report(f)
	var members unpack.Members
	defer members.Finish(f)
	for _, member = range archive.File {
		if f.Halted() != nil {
			break
		}
		name := unpack.MemberName(member.Name)
		links.addMember(name)
		if key, ok := capture.ParseFozKey([]byte(name)); ok && member.Flags&zipEncrypted == 0 {
			fossilized.ReadZipMember(key, member)
		} else if !member.Mode().IsDir() {
			z.readMember(f, f.Child(e, z, name), file, member, links, &members)
		}
	}
	return f.Halted()
}

func zipMethod(open unpack.Codec) zip.Decompressor {
	return func(stored io.Reader) io.ReadCloser {
		content, err := open(stored)
		if err != nil {
			return io.NopCloser(unpack.Failing(err))
		}
		return content
	}
}

func openZipLZMA(stored io.Reader, size uint64) (io.ReadCloser, error) {
	const versionAndLength = 4
	in := bufio.NewReader(stored)
	header := make([]byte, versionAndLength+unpack.LZMAPropertyBytes)
	if _, err := io.ReadFull(in, header); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	return unpack.OpenRawLZMA(in, header[versionAndLength:], size)
}

func (Zip) readMember(f *unpack.Finder, e *unpack.Entry, file *io.SectionReader, member *zip.File, links *archiveLinks, members *unpack.Members) {
	if member.Flags&zipEncrypted != 0 {
		f.Fail(e, unpack.ErrEncrypted)
		return
	}
	content, err := member.Open()
	if err != nil {
		f.Fail(e, err)
		return
	}
	defer content.Close()
	if member.Mode()&fs.ModeSymlink != 0 {
		links.addStoredLink(f, e, unpack.MemberName(member.Name), content)
		return
	}
	e.SetStream(f.Expanding(content), int64(member.UncompressedSize64))
	if member.Method == zip.Store && e.Size > unpack.HeadBytes {
		if start, err := member.DataOffset(); err == nil && e.Size <= file.Size()-start {
			e.Stored = io.NewSectionReader(file, start, e.Size)
		}
	}
	members.Examine(f, e, unpack.MemberName(member.Name))
}
