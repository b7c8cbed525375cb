package container

import (
	"archive/tar"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/spvdb/spvdb/spvparse"
)

type tarArchive struct{}

const (
	tarBlock       = 512
	tarMagicOffset = 257
)

func (tarArchive) name() string { return "tar" }

func (tarArchive) matches(e *entry) bool {
	return len(e.head) >= tarBlock && (strings.HasPrefix(string(e.head[tarMagicOffset:tarBlock]), "ustar") || e.hasExtension(".tar"))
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
			_, err = io.Copy(io.Discard, source) // a compressor checks its checksum at the very end
			return err
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if dataEnd = source.position; header.Typeflag == tar.TypeReg && header.PAXRecords["GNU.sparse.major"] == "" {
			dataEnd += header.Size
		}
		t.readMember(f, e, header, archive, modules)
	}
	return f.halted()
}

// readMember notes in modules the members that are modules, for the links that may follow.
func (t tarArchive) readMember(f *finder, parent *entry, header *tar.Header, content io.Reader, modules map[string]string) {
	name := memberName(header.Name)
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		e := f.child(parent, t, name)
		if e.rest, e.size = content, header.Size; header.Typeflag != tar.TypeReg || len(header.PAXRecords) > 0 {
			e.rest = expanding{content, f} // a sparse member can be far larger than the archive
		}
		if f.examine(e); spvparse.ByteOrder(e.head) != nil {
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
