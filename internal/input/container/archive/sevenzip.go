package archive

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"

	"github.com/bodgit/sevenzip"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// SevenZip is a .7z archive, alone or after the program that extracts it.
type SevenZip struct{}

const sevenZipMagic = "7z\xbc\xaf\x27\x1c"

func (SevenZip) Name() string { return "7z" }

func (SevenZip) Matches(e *unpack.Entry) bool { return e.StartsWith(sevenZipMagic) }

func (SevenZip) Marks() []string { return []string{sevenZipMagic} }

func (SevenZip) Locate(c *unpack.Cursor) (unpack.Span, bool) {
	where := unpack.Span{Start: c.At, Archive: true}
	start, ok := readSevenZipStart(c)
	c.Skip(start.offset)
	c.Skip(start.size)
	if c.Err == nil {
		where.End = c.At
	}
	return where, ok
}

func (z SevenZip) Read(f *unpack.Finder, e *unpack.Entry) error {
	return unpack.WithRandomAccess(e, func(file *io.SectionReader) error {
		empty, err := vetSevenZip(f, file)
		if err != nil || empty {
			return err
		}
		return z.readMembers(f, e, file)
	})
}

func (z SevenZip) readMembers(f *unpack.Finder, e *unpack.Entry, file *io.SectionReader) (err error) {
	defer func() { // the library indexes by numbers in the header
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("its header makes no sense: %v", recovered)
		}
	}()
	archive, err := sevenzip.NewReader(file, file.Size())
	if err != nil {
		return err
	}
	lastOfStream := map[int]*sevenzip.File{}
	for _, member := range archive.File {
		if member.UncompressedSize > 0 {
			lastOfStream[member.Stream] = member
		}
	}
	links := newArchiveLinks()
	for _, member := range archive.File {
		links.addMember(unpack.MemberName(member.Name))
	}
	defer links.report(f)
	var members unpack.Members
	defer members.Finish(f)
	for _, member := range archive.File {
		if f.Halted() != nil {
			break
		}
		if member.Mode().IsDir() {
			continue
		}
		name := unpack.MemberName(member.Name)
		if err := z.readMember(f, f.Child(e, z, name), member, links, &members, lastOfStream[member.Stream] != member); err != nil {
			return fmt.Errorf("from %s on: %w", name, err)
		}
	}
	return f.Halted()
}

// readMember returns an error that the members after it in a solid stream would meet too.
func (SevenZip) readMember(f *unpack.Finder, e *unpack.Entry, member *sevenzip.File, links *archiveLinks, members *unpack.Members, othersFollow bool) error {
	stored, err := member.Open()
	if err != nil {
		return err
	}
	defer stored.Close()
	size := int64(member.UncompressedSize)
	sum := binary.BigEndian.AppendUint32(nil, member.CRC32)
	content := f.Expanding(unpack.Sticky(unpack.Verified(unpack.Exactly(stored, size), crc32.NewIEEE(), sum)))
	before := f.Results
	if member.Mode()&fs.ModeSymlink != 0 {
		links.addStoredLink(f, e, unpack.MemberName(member.Name), content)
	} else {
		e.SetStream(content, size)
		members.Examine(f, e, unpack.MemberName(member.Name))
	}
	if !othersFollow {
		return nil
	}
	_, err = io.Copy(io.Discard, content) // the library would expand it unseen, to reach the next
	if errors.Is(err, unpack.ErrChecksum) && f.Results > before {
		return nil // it has been reported, and the stream goes on
	}
	return err
}
