// Package source2 reads the shaders of Valve's Source 2: .vcs files, and the .vpk packages that hold them.
package source2

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// Package is a VPK: a tree of files, whose bytes follow it or lie in numbered archives beside it.
type Package struct{}

const (
	vpkMagic        = "\x34\x12\xaa\x55"
	directorySuffix = "_dir.vpk"
	afterTree       = 0x7fff // in place of an archive's number
)

var numberedName = pattern.Lazy(`^(.+)_\d{3,5}\.vpk$`)

// directoryOf is empty unless the name is that of a numbered archive.
func directoryOf(name string) string {
	if !strings.HasSuffix(name, ".vpk") {
		return ""
	}
	if match := numberedName().FindStringSubmatch(name); match != nil {
		return match[1] + directorySuffix
	}
	return ""
}

type vpkMember struct {
	path         string
	crc          uint32
	preload      []byte
	archive      uint16
	offset, size uint64
}

func (Package) Name() string { return "vpk" }

func (Package) IsPart(name string) bool {
	return strings.HasSuffix(name, directorySuffix) || directoryOf(name) != ""
}

func (Package) Companions(name string, folder unpack.Folder) []string {
	if directory := directoryOf(name); directory != "" {
		return []string{directory}
	}
	return slices.DeleteFunc(folder.Names(), func(other string) bool { return directoryOf(other) != name })
}

// Matches takes a numbered archive by its name. It has no header, and may start like anything.
func (Package) Matches(e *unpack.Entry) bool {
	return e.StartsWith(vpkMagic) || directoryOf(e.Name) != ""
}

func (p Package) Read(f *unpack.Finder, e *unpack.Entry) error {
	directory := directoryOf(e.Name)
	if directory != "" && e.Folder != nil {
		if _, err := e.Folder.Open(directory); err == nil {
			return nil
		}
	}
	if !e.StartsWith(vpkMagic) {
		return unpack.Unreadablef("this is a numbered archive of a VPK, and its %s is missing; put them in one folder", directory)
	}
	return unpack.WithSparseAccess(e, func(file *io.SectionReader) error { return p.read(f, e, file) })
}

func (p Package) read(f *unpack.Finder, e *unpack.Entry, file *io.SectionReader) error {
	c := unpack.NewCursor(file, binary.LittleEndian)
	c.Skip(uint64(len(vpkMagic)))
	version, treeBytes := c.U32(), c.Length()
	if c.Err == nil && version != 1 && version != 2 {
		return unpack.UnknownVersion("a VPK", version, "1 and 2")
	}
	if version == 2 {
		c.Skip(16) // the sizes of its sections
	}
	tree := c.Part(treeBytes)
	r := &packageReader{Finder: f, entry: e, archives: map[uint16]*io.SectionReader{afterTree: c.Section(uint64(c.Left()))}}
	eachName := func(visit func(string)) {
		for name := tree.CString(); name != "" && f.Halted() == nil; name = tree.CString() {
			visit(strings.TrimSpace(name)) // a space stands for none
		}
	}
	eachName(func(extension string) {
		eachName(func(folder string) {
			eachName(func(name string) {
				m := readMember(tree)
				m.path = unpack.MemberName(folder + "/" + strings.TrimSuffix(name+"."+extension, "."))
				if tree.Err == nil {
					r.examine(m)
				}
			})
		})
	})
	if !unpack.AllZeros(tree.Peek(unpack.HeadBytes)) && f.Halted() == nil {
		tree.Failf("more follows its last file, at byte %d", tree.At)
	}
	if err := cmp.Or(c.Err, tree.Err); err != nil {
		return fmt.Errorf("its tree: %w", err)
	}
	return f.Halted()
}

func readMember(c *unpack.Cursor) (m vpkMember) {
	const terminator = 0xffff
	m.crc = c.U32()
	preloaded := int(c.U16())
	m.archive, m.offset, m.size = c.U16(), c.Length(), c.Length()
	if c.U16() != terminator {
		c.Failf("the file before byte %d does not end as it should", c.At)
	}
	m.preload = c.Bytes(preloaded)
	return m
}

type packageReader struct {
	*unpack.Finder
	entry    *unpack.Entry
	archives map[uint16]*io.SectionReader // nil for one that has been reported
}

// examine goes by the name, as nearly all of a package is media.
func (r *packageReader) examine(m vpkMember) {
	e := r.Child(r.entry, Package{}, m.path)
	if !mayHoldSPIRV(e.Name) && !r.WantsByName(e.Name) {
		r.Emit(e, unpack.Found{Skipped: unpack.SkipByName(e.Name)})
		return
	}
	rest := unpack.InMemory(nil)
	if m.size > 0 {
		archive := r.open(m.archive)
		if archive == nil {
			return
		}
		if m.offset+m.size > uint64(archive.Size()) {
			r.Fail(e, unpack.Unreadablef("%s is cut off before the end of this file; copy it again", r.nameOf(m.archive)))
			return
		}
		rest = io.NewSectionReader(archive, int64(m.offset), int64(m.size))
	}
	content := io.MultiReader(bytes.NewReader(m.preload), rest)
	content = unpack.Verified(content, crc32.NewIEEE(), binary.BigEndian.AppendUint32(nil, m.crc))
	e.SetStream(r.Expanding(content), int64(len(m.preload))+rest.Size())
	if len(m.preload) == 0 {
		e.Stored = rest
	}
	r.Examine(e)
}

func (r *packageReader) nameOf(archive uint16) string {
	if archive == afterTree {
		return r.entry.Name
	}
	return fmt.Sprintf("%s_%03d.vpk", strings.TrimSuffix(strings.TrimSuffix(r.entry.Name, directorySuffix), ".vpk"), archive)
}

// open reports an archive that cannot be had once, and returns nil.
func (r *packageReader) open(number uint16) *io.SectionReader {
	archive, tried := r.archives[number]
	if tried {
		return archive
	}
	name, err := r.nameOf(number), unpack.ErrNoFolder
	if r.entry.Folder != nil {
		archive, err = r.entry.Folder.Open(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = unpack.Unreadablef("the archive %s is missing, with the shaders in it; put it beside %s", name, r.entry.Name)
	}
	if err != nil {
		r.Fail(r.Child(r.entry, Package{}, name), err)
	}
	r.archives[number] = archive
	return archive
}
