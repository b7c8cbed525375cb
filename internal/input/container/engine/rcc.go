package engine

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"path"
	"slices"

	"golang.org/x/text/encoding/unicode"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// QtResourceFile is a .rcc: a tree of files.
type QtResourceFile struct{}

const (
	rccZlib      = 1
	rccDirectory = 2
	rccZstd      = 4
)

type rccFile struct {
	path   string
	flags  uint16
	offset uint64
}

type rccTree struct {
	*unpack.Cursor
	nodes, data, names uint64 // where each starts
	nodeBytes          uint64
	visited            map[uint64]bool
	files              []rccFile
}

func (QtResourceFile) Name() string { return "rcc" }

func (QtResourceFile) Matches(e *unpack.Entry) bool { return e.StartsWith("qres\x00") }

func (q QtResourceFile) Read(f *unpack.Finder, e *unpack.Entry) error {
	return unpack.WithRandomAccess(e, func(file *io.SectionReader) error {
		tree := rccTree{Cursor: unpack.NewCursor(file, binary.BigEndian), nodeBytes: 22, visited: map[uint64]bool{}}
		tree.Skip(4)
		version := tree.U32()
		tree.nodes, tree.data, tree.names = tree.Length(), tree.Length(), tree.Length()
		if tree.Err == nil && (version < 1 || version > 3) {
			return unpack.UnknownVersion("a Qt resource file", version, "1 to 3")
		}
		if version == 1 {
			tree.nodeBytes = 14
		}
		tree.visit(0, "")
		if tree.Err != nil && len(tree.files) == 0 {
			// The tree comes last, so a cut takes it first. The data can be found without it.
			e.Random, e.Size = file, file.Size()
			return cmp.Or(unpack.Executable{}.Read(f, e), fmt.Errorf("its tree: %w", tree.Err))
		}
		slices.SortStableFunc(tree.files, func(a, b rccFile) int { return cmp.Compare(a.offset, b.offset) })
		for i := 0; i < len(tree.files) && f.Halted() == nil; i++ {
			member := f.Child(e, q, unpack.MemberName(tree.files[i].path))
			if err := q.readFile(f, member, file, tree.files[i]); err != nil {
				f.Fail(member, err)
			}
		}
		if tree.Err != nil {
			return fmt.Errorf("its tree: %w", tree.Err)
		}
		return f.Halted()
	})
}

func (t *rccTree) visit(index uint64, parent string) {
	const longestPath = 4096
	if t.visited[index] || len(parent) > longestPath {
		t.Failf("node %d is reached twice, or lies too deep", index)
		return
	}
	t.visited[index] = true
	t.Seek(t.nodes + index*t.nodeBytes)
	nameOffset, flags, count, target := t.Length(), t.U16(), t.Length(), t.Length()
	name := ""
	if index > 0 {
		name = parent + "/" + t.nameAt(nameOffset)
	}
	switch {
	case t.Err != nil:
	case flags&rccDirectory == 0:
		t.files = append(t.files, rccFile{path.Clean(name), flags, t.data + target})
	default:
		for i := uint64(0); i < count && t.Err == nil; i++ {
			t.visit(target+i, name)
		}
	}
}

func (t *rccTree) nameAt(offset uint64) string {
	t.Seek(t.names + offset)
	units := uint64(t.U16())
	t.Skip(4) // its hash
	decoder := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	name, _ := decoder.Bytes(t.Name(2 * units)) // bad units become replacement characters
	return string(name)
}

func (QtResourceFile) readFile(f *unpack.Finder, e *unpack.Entry, file *io.SectionReader, member rccFile) error {
	c := unpack.NewCursor(file, binary.BigEndian)
	c.Seek(member.offset)
	stored := c.Section(c.Length())
	if c.Err != nil {
		return c.Err
	}
	content, err := io.NopCloser(stored), error(nil)
	switch {
	case stored.Size() == 0:
	case member.flags&rccZlib != 0:
		content, err = openQtZlib(stored)
	case member.flags&rccZstd != 0:
		content, err = unpack.OpenZstd(stored)
	}
	if err != nil {
		return err
	}
	defer content.Close()
	e.SetStream(f.Expanding(content), -1)
	f.Examine(e)
	return nil
}
