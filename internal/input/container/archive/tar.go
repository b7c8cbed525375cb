package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"strconv"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/spvparse"
)

type Tar struct{}

const (
	tarBlock       = 512
	tarMagicOffset = 257
)

func (Tar) Name() string { return unpack.TarName }

// Matches checks the first header's checksum, as V7 archives and GNU's labels have no magic number.
func (Tar) Matches(e *unpack.Entry) bool {
	const fieldStart, fieldEnd = 148, 156
	if len(e.Head) < tarBlock || e.Head[fieldEnd-1]&^' ' != 0 {
		return false
	}
	digits := bytes.Trim(e.Head[fieldStart:fieldEnd], " \x00")
	if len(digits) == 0 {
		return false
	}
	stated, err := strconv.ParseUint(string(digits), 8, 32)
	if err != nil {
		return false
	}
	sum := uint64(fieldEnd-fieldStart) * ' '
	for i, b := range e.Head[:tarBlock] {
		if i < fieldStart || i >= fieldEnd {
			sum += uint64(b)
		}
	}
	return sum == stated
}

// DamagedTar has the name or the magic number, and an unusual checksum or none.
type DamagedTar struct{ Tar }

func (DamagedTar) Matches(e *unpack.Entry) bool {
	return len(e.Head) >= tarBlock && (unpack.HasPrefix(e.Head[tarMagicOffset:], "ustar") || e.HasExtension(".tar"))
}

func (t Tar) Read(f *unpack.Finder, e *unpack.Entry) error {
	source := &unpack.Counting{Reader: e.Reader()}
	if e.Random != nil {
		source.Reader = io.NewSectionReader(e.Random, 0, e.Size)
	}
	archive, links := tar.NewReader(source), newArchiveLinks()
	defer links.report(f)
	var members unpack.Members
	defer members.Finish(f)
	for dataEnd := int64(0); f.Halted() == nil; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			if source.Position < dataEnd+tarBlock { // the library takes a cut between two members for the end
				return errors.New("cut off before its end marker")
			}
			return t.readRemainder(f, e, source)
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		dataEnd = source.Position
		if header.Typeflag == tar.TypeReg && header.PAXRecords["GNU.sparse.major"] == "" {
			dataEnd += header.Size
		}
		t.readMember(f, e, header, archive, links, &members)
	}
	return f.Halted()
}

// readRemainder reads past the end marker. A compressor checks its checksum at the very end, and
// another archive may have been appended.
func (t Tar) readRemainder(f *unpack.Finder, parent *unpack.Entry, source *unpack.Counting) error {
	in := bufio.NewReader(source)
	if err := unpack.SkipZeros(in); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	e := f.Child(parent, t, unpack.OffsetName(source.Position-int64(in.Buffered())))
	e.Incidental = true
	e.SetStream(in, -1)
	f.Examine(e)
	_, err := io.Copy(io.Discard, in)
	return err
}

// The kinds of member that GNU tar adds.
const (
	tarFolderListing = 'D'
	tarContinued     = 'M'
	tarLabel         = 'V'
)

var errContinued = unpack.Unreadablef("this is the rest of a file that starts in another volume; unpack the volumes first")

func (t Tar) readMember(f *unpack.Finder, parent *unpack.Entry, header *tar.Header, content io.Reader, links *archiveLinks, members *unpack.Members) {
	name := unpack.MemberName(header.Name)
	switch header.Typeflag {
	case tar.TypeXGlobalHeader:
		if continued := header.PAXRecords["GNU.volume.filename"]; continued != "" {
			f.Fail(f.Child(parent, t, unpack.MemberName(continued)), errContinued)
		}
	case tarContinued:
		f.Fail(f.Child(parent, t, name), errContinued)
	case tar.TypeDir, tar.TypeChar, tar.TypeBlock, tar.TypeFifo, tarFolderListing, tarLabel:
		links.addMember(name)
	case tar.TypeSymlink:
		links.addLink(f.Child(parent, t, name), name, path.Dir(name), header.Linkname)
	case tar.TypeLink:
		if unpack.MemberName(header.Linkname) != name { // tar writes a file that is named twice as a link to itself
			links.addLink(f.Child(parent, t, name), name, "", header.Linkname)
		}
	default: // POSIX has any unknown kind read as a file
		links.addMember(name)
		e := f.Child(parent, t, name)
		e.SetStream(content, header.Size)
		if header.Typeflag != tar.TypeReg || len(header.PAXRecords) > 0 {
			e.Rest = f.Expanding(content) // a sparse member can be far larger than the archive
		}
		members.Examine(f, e, name)
		if spvparse.ByteOrder(e.Head) != nil {
			links.modules[name] = e.Member
		}
	}
}
