package container

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"

	"github.com/bodgit/sevenzip"
)

// sevenZip is a .7z archive, alone or after the program that extracts it.
type sevenZip struct{}

const sevenZipMagic = "7z\xbc\xaf\x27\x1c"

func (sevenZip) name() string { return "7z" }

func (sevenZip) matches(e *entry) bool { return e.startsWith(sevenZipMagic) }

func (sevenZip) marks() []string { return []string{sevenZipMagic} }

func (sevenZip) locate(c *cursor) (span, bool) {
	where := span{start: c.at, archive: true}
	start, ok := readSevenZipStart(c)
	c.skip(start.offset)
	c.skip(start.size)
	if c.err == nil {
		where.end = c.at
	}
	return where, ok
}

func (z sevenZip) read(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		empty, err := vetSevenZip(f, file)
		if err != nil || empty {
			return err
		}
		return z.readMembers(f, e, file)
	})
}

func (z sevenZip) readMembers(f *finder, e *entry, file *io.SectionReader) (err error) {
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
		links.addMember(memberName(member.Name))
	}
	defer links.report(f)
	for _, member := range archive.File {
		if f.halted() != nil {
			break
		}
		if member.Mode().IsDir() {
			continue
		}
		name := memberName(member.Name)
		if err := z.readMember(f, f.child(e, z, name), member, links, lastOfStream[member.Stream] != member); err != nil {
			return fmt.Errorf("from %s on: %w", name, err)
		}
	}
	return f.halted()
}

// readMember returns an error that the members after it in a solid stream would meet too.
func (sevenZip) readMember(f *finder, e *entry, member *sevenzip.File, links *archiveLinks, othersFollow bool) error {
	stored, err := member.Open()
	if err != nil {
		return err
	}
	defer stored.Close()
	size := int64(member.UncompressedSize)
	sum := binary.BigEndian.AppendUint32(nil, member.CRC32)
	content := expanding{&sticky{Reader: &verified{&exactly{stored, size}, crc32.NewIEEE(), sum}}, f}
	before := f.results
	if member.Mode()&fs.ModeSymlink != 0 {
		links.addStoredLink(f, e, memberName(member.Name), content)
	} else {
		e.setStream(content, size)
		f.examine(e)
	}
	if !othersFollow {
		return nil
	}
	_, err = io.Copy(io.Discard, content) // the library would expand it unseen, to reach the next
	if errors.Is(err, errChecksum) && f.results > before {
		return nil // it has been reported, and the stream goes on
	}
	return err
}
