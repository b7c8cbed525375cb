package container

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"path"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

// qtResourceFile is a .rcc: a tree of files.
type qtResourceFile struct{}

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
	*cursor
	nodes, data, names uint64 // where each starts
	nodeBytes          uint64
	visited            map[uint64]bool
	files              []rccFile
}

func (qtResourceFile) name() string { return "rcc" }

func (qtResourceFile) matches(e *entry) bool { return e.startsWith("qres\x00") }

func (q qtResourceFile) read(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		tree := rccTree{cursor: newCursor(file, binary.BigEndian), nodeBytes: 22, visited: map[uint64]bool{}}
		tree.skip(4)
		version := tree.u32()
		tree.nodes, tree.data, tree.names = tree.length(), tree.length(), tree.length()
		if tree.err == nil && (version < 1 || version > 3) {
			return unknownVersion("a Qt resource file", version, "1 to 3")
		}
		if version == 1 {
			tree.nodeBytes = 14
		}
		tree.visit(0, "")
		if tree.err != nil && len(tree.files) == 0 {
			// The tree comes last, so a cut takes it first. The data can be found without it.
			e.random, e.size = file, file.Size()
			return cmp.Or(executable{}.read(f, e), fmt.Errorf("its tree: %w", tree.err))
		}
		slices.SortStableFunc(tree.files, func(a, b rccFile) int { return cmp.Compare(a.offset, b.offset) })
		for i := 0; i < len(tree.files) && f.halted() == nil; i++ {
			member := f.child(e, q, memberName(tree.files[i].path))
			if err := q.readFile(f, member, file, tree.files[i]); err != nil {
				f.fail(member, err)
			}
		}
		if tree.err != nil {
			return fmt.Errorf("its tree: %w", tree.err)
		}
		return f.halted()
	})
}

func (t *rccTree) visit(index uint64, parent string) {
	const longestPath = 4096
	if t.visited[index] || len(parent) > longestPath {
		t.failf("node %d is reached twice, or lies too deep", index)
		return
	}
	t.visited[index] = true
	t.seek(t.nodes + index*t.nodeBytes)
	nameOffset, flags, count, target := t.length(), t.u16(), t.length(), t.length()
	name := ""
	if index > 0 {
		name = parent + "/" + t.nameAt(nameOffset)
	}
	switch {
	case t.err != nil:
	case flags&rccDirectory == 0:
		t.files = append(t.files, rccFile{path.Clean(name), flags, t.data + target})
	default:
		for i := uint64(0); i < count && t.err == nil; i++ {
			t.visit(target+i, name)
		}
	}
}

func (t *rccTree) nameAt(offset uint64) string {
	t.seek(t.names + offset)
	units := uint64(t.u16())
	t.skip(4) // its hash
	decoder := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	name, _ := decoder.Bytes(t.name(2 * units)) // bad units become replacement characters
	return string(name)
}

func (qtResourceFile) readFile(f *finder, e *entry, file *io.SectionReader, member rccFile) error {
	c := newCursor(file, binary.BigEndian)
	c.seek(member.offset)
	stored := c.section(c.length())
	if c.err != nil {
		return c.err
	}
	content, err := io.NopCloser(stored), error(nil)
	switch {
	case stored.Size() == 0:
	case member.flags&rccZlib != 0:
		content, err = openQtZlib(stored)
	case member.flags&rccZstd != 0:
		content, err = openZstd(stored)
	}
	if err != nil {
		return err
	}
	defer content.Close()
	e.setStream(expanding{content, f}, -1)
	f.examine(e)
	return nil
}
