package container

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"path"

	"github.com/spvdb/spvdb/spvparse"
)

type tarArchive struct{}

const (
	tarBlock       = 512
	tarMagicOffset = 257
)

func (tarArchive) name() string { return "tar" }

func (tarArchive) matches(e *entry) bool {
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
	archive, modules := tar.NewReader(source), map[string]string{}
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
		t.readMember(f, e, header, archive, modules)
	}
	return f.halted()
}

// readRemainder reads past the end marker. A compressor checks its checksum at the very end, and
// another archive may have been appended.
func (t tarArchive) readRemainder(f *finder, parent *entry, source *counting) error {
	in := bufio.NewReader(source)
	for {
		c, err := in.ReadByte()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if c != 0 {
			break
		}
	}
	_ = in.UnreadByte() // cannot fail after a read
	e := f.child(parent, t, offsetName(source.position-int64(in.Buffered())))
	e.incidental = true
	e.setStream(in, -1)
	f.examine(e)
	_, err := io.Copy(io.Discard, in)
	return err
}

// readMember notes in modules the members that are modules, for the links that may follow.
func (t tarArchive) readMember(f *finder, parent *entry, header *tar.Header, content io.Reader, modules map[string]string) {
	name := memberName(header.Name)
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		e := f.child(parent, t, name)
		e.setStream(content, header.Size)
		if header.Typeflag != tar.TypeReg || len(header.PAXRecords) > 0 {
			e.rest = expanding{content, f} // a sparse member can be far larger than the archive
		}
		f.examine(e)
		if spvparse.ByteOrder(e.head) != nil {
			modules[name] = e.member
		}
	case tar.TypeLink, tar.TypeSymlink:
		target := memberName(header.Linkname)
		if header.Typeflag == tar.TypeSymlink {
			target = path.Join(path.Dir(name), header.Linkname)
		}
		link := Found{SameAs: modules[target]}
		if link.SameAs == "" {
			link.Skipped = Link
		}
		f.emit(f.child(parent, t, name), link)
	}
}
