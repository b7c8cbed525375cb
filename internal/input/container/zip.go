package container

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
)

// zipArchive also covers .apk, .aab, .jar and .pk3.
type zipArchive struct{}

const (
	zipMember    = "PK\x03\x04"
	zipDirectory = "PK\x01\x02"
	zipEnd       = "PK\x05\x06"
	zipEndBytes  = 22
	zipEncrypted = 1 // a member's flag
)

var errNoDirectory = errors.New("its first archive has lost its directory")

func namedAsZip(name string) bool { return hasExtension(name, ".zip", ".apk", ".aab", ".jar", ".pk3") }

func (zipArchive) name() string { return "zip" }

func (zipArchive) matches(e *entry) bool { return e.startsWith(zipMember, zipEnd, "PK\x07\x08") }

func (zipArchive) marks() []string { return []string{zipEnd} }

func (zipArchive) locate(c *cursor) (span, bool) {
	extent, ok := readZipEnd(c)
	return extent.span, ok
}

// zipExtent is where a zip lies among other bytes.
type zipExtent struct {
	span
	base int64 // what its offsets count from
}

// readZipEnd follows the end record, at which c stands, to the first member.
func readZipEnd(c *cursor) (extent zipExtent, ok bool) {
	directoryEnd := uint64(c.at)
	c.skip(12)
	size, offset := c.length(), c.length()
	comment := int64(c.u16())
	extent.archive, extent.end = true, min(c.at+comment, c.end)

	const zip64End, zip64EndBytes = "PK\x06\x06", 56 + 20 // with its locator
	if directoryEnd >= zip64EndBytes {
		c.seek(directoryEnd - zip64EndBytes)
		if string(c.bytes(4)) == zip64End {
			c.skip(36)
			size, offset = c.u64(), c.u64()
			directoryEnd -= zip64EndBytes
		}
	}
	if size > directoryEnd || offset > directoryEnd-size {
		return extent, false
	}
	base := directoryEnd - size - offset
	c.seek(directoryEnd - size)
	hasDirectory := string(c.bytes(4)) == zipDirectory
	c.skip(38)
	first := c.length()
	if first >= offset { // it is in a zip64 field
		first = 0
	}
	if !hasDirectory || c.err != nil {
		return extent, false
	}
	if !zipMemberAt(c, base+first) && zipMemberAt(c, first) { // some writers misstate the directory's size
		base = 0
	}
	extent.base, extent.start = int64(base), int64(base+first)
	return extent, true
}

func zipMemberAt(c *cursor, position uint64) bool {
	c.seek(position)
	return hasPrefix(c.peek(len(zipMember)), zipMember)
}

// lastZip finds the zip whose end record is the last before end.
func lastZip(file *io.SectionReader, end int64) (zipExtent, bool) {
	c := newCursor(io.NewSectionReader(file, 0, end), binary.LittleEndian)
	c.at = max(0, end-zipEndBytes-math.MaxUint16)
	tail := c.peek(int(c.left()))
	for {
		at := bytes.LastIndex(tail, []byte(zipEnd))
		if at < 0 {
			return zipExtent{}, false
		}
		probe := *c
		probe.at += int64(at)
		if extent, ok := readZipEnd(&probe); ok {
			return extent, true
		}
		tail = tail[:at]
	}
}

func (z zipArchive) read(f *finder, e *entry) error {
	if e.embedded != nil {
		extent, _ := lastZip(e.embedded.host, e.embedded.end)
		return z.readMembers(f, e, io.NewSectionReader(e.embedded.host, extent.base, extent.end-extent.base))
	}
	return withRandomAccess(e, func(file *io.SectionReader) error {
		if extent, ok := lastZip(file, file.Size()); ok && extent.start == 0 && extent.end == file.Size() {
			return z.readMembers(f, e, file)
		}
		return z.readAmongOtherBytes(f, e, file)
	})
}

func (z zipArchive) readAmongOtherBytes(f *finder, e *entry, file *io.SectionReader) error {
	s, err := newSearch(file)
	if err != nil {
		return err
	}
	first := slices.IndexFunc(s.places, func(p place) bool { return p.holder == z })
	if first < 0 {
		err := z.readMembers(f, e, file) // the library says what is wrong, or knows the archive to be empty
		if err != nil || !e.startsWith(zipEnd) {
			return err
		}
		return s.read(f, e)
	}
	p := s.places[first]
	if extent, _ := lastZip(file, p.end); extent.base == 0 {
		// Its directory need not list its first member first.
		s.places = slices.Insert(slices.Delete(s.places, first, first+1), 0, place{span{0, p.end, true}, z})
	} else if e.startsWith(zipMember) {
		err = errNoDirectory
	}
	return cmp.Or(s.read(f, e), err)
}

func (z zipArchive) readMembers(f *finder, e *entry, file *io.SectionReader) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are never used as paths on disk
		return err
	}
	var member *zip.File
	const methodBzip2, methodLZMA, methodXZ = 12, 14, 95
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zipMethod(openZstd))
	archive.RegisterDecompressor(zstd.ZipMethodPKWare, zipMethod(openZstd))
	archive.RegisterDecompressor(methodXZ, zipMethod(openXZ))
	archive.RegisterDecompressor(methodBzip2, zipMethod(openBzip2))
	archive.RegisterDecompressor(methodLZMA, zipMethod(func(r io.Reader) (io.ReadCloser, error) {
		return openZipLZMA(r, member.UncompressedSize64)
	}))
	links, fossilized := newArchiveLinks(), newFozArchive(f, e)
	defer links.report(f)
	for _, member = range archive.File {
		if f.halted() != nil {
			break
		}
		name := memberName(member.Name)
		links.addMember(name)
		if key, ok := parseFozKey([]byte(name)); ok && member.Flags&zipEncrypted == 0 {
			fossilized.readZipMember(key, member)
		} else if !member.Mode().IsDir() {
			z.readMember(f, f.child(e, z, name), member, links)
		}
	}
	return f.halted()
}

func zipMethod(open codec) zip.Decompressor {
	return func(stored io.Reader) io.ReadCloser {
		content, err := open(stored)
		if err != nil {
			return io.NopCloser(&sticky{err: err})
		}
		return content
	}
}

func openZipLZMA(stored io.Reader, size uint64) (io.ReadCloser, error) {
	const versionAndLength = 4
	in := bufio.NewReader(stored)
	header := make([]byte, versionAndLength+lzmaPropertyBytes)
	if _, err := io.ReadFull(in, header); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	return openRawLZMA(in, header[versionAndLength:], size)
}

func (zipArchive) readMember(f *finder, e *entry, member *zip.File, links *archiveLinks) {
	if member.Flags&zipEncrypted != 0 {
		f.fail(e, errEncrypted)
		return
	}
	content, err := member.Open()
	if err != nil {
		f.fail(e, err)
		return
	}
	defer content.Close()
	if member.Mode()&fs.ModeSymlink != 0 {
		links.addStoredLink(f, e, memberName(member.Name), content)
		return
	}
	e.setStream(expanding{content, f}, int64(member.UncompressedSize64))
	f.examine(e)
}
