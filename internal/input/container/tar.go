package container

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"strconv"

	"github.com/spvdb/spvdb/spvparse"
)

type tarArchive struct{}

const (
	tarBlock       = 512
	tarMagicOffset = 257
)

func (tarArchive) name() string { return "tar" }

// matches checks the first header's checksum, as V7 archives and GNU's labels have no magic number.
func (tarArchive) matches(e *entry) bool {
	const fieldStart, fieldEnd = 148, 156
	if len(e.head) < tarBlock || e.head[fieldEnd-1]&^' ' != 0 {
		return false
	}
	digits := bytes.Trim(e.head[fieldStart:fieldEnd], " \x00")
	if len(digits) == 0 {
		return false
	}
	stated, err := strconv.ParseUint(string(digits), 8, 32)
	if err != nil {
		return false
	}
	sum := uint64(fieldEnd-fieldStart) * ' '
	for i, b := range e.head[:tarBlock] {
		if i < fieldStart || i >= fieldEnd {
			sum += uint64(b)
		}
	}
	return sum == stated
}

// damagedTar has the name or the magic number, and an unusual checksum or none.
type damagedTar struct{ tarArchive }

func (damagedTar) matches(e *entry) bool {
	return len(e.head) >= tarBlock && (hasPrefix(e.head[tarMagicOffset:], "ustar") || e.hasExtension(".tar"))
}

// counting tracks the position in a stream. It seeks only on a real file, which skips large assets.
type counting struct {
	io.Reader
	position int64
}

func (c *counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.position += int64(n)
	return n, err
}

func (c *counting) Seek(offset int64, whence int) (position int64, err error) {
	file, ok := c.Reader.(io.Seeker)
	if !ok {
		return 0, errors.ErrUnsupported
	}
	c.position, err = file.Seek(offset, whence)
	return c.position, err
}

func (t tarArchive) read(f *finder, e *entry) error {
	source := &counting{Reader: e.reader()}
	if e.random != nil {
		source.Reader = io.NewSectionReader(e.random, 0, e.size)
	}
	archive, links := tar.NewReader(source), newArchiveLinks()
	defer links.report(f)
	for dataEnd := int64(0); f.halted() == nil; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			if source.position < dataEnd+tarBlock { // the library takes a cut between two members for the end
				return errors.New("cut off before its end marker")
			}
			return t.readRemainder(f, e, source)
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		dataEnd = source.position
		if header.Typeflag == tar.TypeReg && header.PAXRecords["GNU.sparse.major"] == "" {
			dataEnd += header.Size
		}
		t.readMember(f, e, header, archive, links)
	}
	return f.halted()
}

// readRemainder reads past the end marker. A compressor checks its checksum at the very end, and
// another archive may have been appended.
func (t tarArchive) readRemainder(f *finder, parent *entry, source *counting) error {
	in := bufio.NewReader(source)
	if err := skipZeros(in); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	e := f.child(parent, t, offsetName(source.position-int64(in.Buffered())))
	e.incidental = true
	e.setStream(in, -1)
	f.examine(e)
	_, err := io.Copy(io.Discard, in)
	return err
}

// The kinds of member that GNU tar adds.
const (
	tarFolderListing = 'D'
	tarContinued     = 'M'
	tarLabel         = 'V'
)

var errContinued = unreadablef("this is the rest of a file that starts in another volume; unpack the volumes first")

func (t tarArchive) readMember(f *finder, parent *entry, header *tar.Header, content io.Reader, links *archiveLinks) {
	name := memberName(header.Name)
	switch header.Typeflag {
	case tar.TypeXGlobalHeader:
		if continued := header.PAXRecords["GNU.volume.filename"]; continued != "" {
			f.fail(f.child(parent, t, memberName(continued)), errContinued)
		}
	case tarContinued:
		f.fail(f.child(parent, t, name), errContinued)
	case tar.TypeDir, tar.TypeChar, tar.TypeBlock, tar.TypeFifo, tarFolderListing, tarLabel:
		links.addMember(name)
	case tar.TypeSymlink:
		links.addLink(f.child(parent, t, name), name, path.Dir(name), header.Linkname)
	case tar.TypeLink:
		if memberName(header.Linkname) != name { // tar writes a file that is named twice as a link to itself
			links.addLink(f.child(parent, t, name), name, "", header.Linkname)
		}
	default: // POSIX has any unknown kind read as a file
		links.addMember(name)
		e := f.child(parent, t, name)
		e.setStream(content, header.Size)
		if header.Typeflag != tar.TypeReg || len(header.PAXRecords) > 0 {
			e.rest = expanding{content, f} // a sparse member can be far larger than the archive
		}
		f.examine(e)
		if spvparse.ByteOrder(e.head) != nil {
			links.modules[name] = e.member
		}
	}
}
