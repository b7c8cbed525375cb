package engine

import (
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// GodotPack is a .pck, alone or inside a game's executable.
type GodotPack struct{}

const PackMagic = "GDPC"

// The flags of a pack, and those of its files.
const (
	packEncrypted = 1
	packRelative  = 2
	packSparse    = 4

	packFileEncrypted = 1
	packFileRemoved   = 2
	packFileDelta     = 4
)

type packFile struct {
	path         string
	offset, size uint64
	md5          []byte
	flags        uint32
}

func (GodotPack) Name() string { return "godot-pack" }

func (GodotPack) Matches(e *unpack.Entry) bool { return e.StartsWithWord(PackMagic) }

func (GodotPack) Marks() []string { return []string{PackMagic} }

// Locate takes a header wherever it lies, which covers a section named pck and a signature after
// the pack. It follows a trailer too, so that a pack with a damaged header is still reported.
func (GodotPack) Locate(c *unpack.Cursor) (unpack.Span, bool) {
	const trailerBytes, headerBytes = 12, 32
	if c.Left() == int64(len(PackMagic)) && c.End >= trailerBytes {
		packEnd := uint64(c.End - trailerBytes)
		c.Seek(packEnd)
		size := c.U64()
		return unpack.Span{Start: int64(packEnd - size), Archive: true}, size >= headerBytes && size <= packEnd
	}
	where := unpack.Span{Start: c.At, Archive: true}
	c.Skip(4)
	version, major, minor, patch := c.U32(), c.U32(), c.U32(), c.U32()
	const small = 100
	return where, version >= 2 && major >= 3 && max(version, major, minor, patch) < small && c.Err == nil
}

func (p GodotPack) Read(f *unpack.Finder, e *unpack.Entry) error {
	if e.Embedded == nil {
		return unpack.WithRandomAccess(e, func(file *io.SectionReader) error {
			_, err := p.readAt(f, e, file, 0)
			return err
		})
	}
	end, err := p.readAt(f, e, e.Embedded.Host, uint64(e.Embedded.Start))
	e.Embedded.Used = int64(end) - e.Embedded.Start
	return err
}

// readAt returns where the pack ends.
func (p GodotPack) readAt(f *unpack.Finder, e *unpack.Entry, file *io.SectionReader, start uint64) (end uint64, err error) {
	c := unpack.NewCursor(file, binary.LittleEndian)
	c.Seek(start)
	magic, version := string(c.Bytes(4)), c.U32()
	c.Skip(12) // the engine's version
	flags, base := c.U32(), c.U64()
	const godot3 = 1
	switch {
	case c.Err != nil:
		return start, c.Err
	case magic != PackMagic:
		return start, fmt.Errorf("its trailer points to byte %d, where no pack starts", start)
	case version <= godot3: // it has no Vulkan
		return start, nil
	case version > 4:
		return start, unpack.UnknownVersion("a Godot pack", version, "2 to 4")
	case flags&packEncrypted != 0:
		return start, unpack.Unreadablef("this is an encrypted Godot pack, so it cannot be checked")
	}
	if version > 2 || flags&packRelative != 0 {
		base += start
	}
	if version == 2 {
		c.Skip(64)
	} else {
		c.Seek(start + c.U64())
	}
	files := readPackDirectory(c, base)
	end = uint64(c.At)
	for _, member := range files {
		if f.Halted() != nil {
			break
		}
		elsewhere := flags&packSparse != 0 && member.flags == 0 // it is read as a file of its own
		if elsewhere || member.flags&packFileRemoved != 0 {
			continue
		}
		memberEnd, memberErr := p.readFile(f, f.Child(e, p, member.path), file, member)
		end, err = max(end, memberEnd), cmp.Or(err, memberErr)
	}
	if c.Err != nil {
		return end, fmt.Errorf("its directory: %w", c.Err)
	}
	return end, cmp.Or(f.Halted(), err)
}

// readPackDirectory returns the files before any damage, in the order in which they are stored.
func readPackDirectory(c *unpack.Cursor, base uint64) (files []packFile) {
	c.Repeat(c.Length(), func() {
		path := strings.TrimRight(string(c.Name(c.Length())), "\x00")
		file := packFile{path: unpack.MemberName(strings.TrimPrefix(path, "res://"))}
		file.offset, file.size = base+c.U64(), c.U64()
		file.md5, file.flags = slices.Clone(c.Bytes(md5.Size)), c.U32()
		if path == "" {
			c.Failf("the file before byte %d has no name", c.At)
		}
		if c.Err == nil {
			files = append(files, file)
		}
	})
	slices.SortStableFunc(files, func(a, b packFile) int { return cmp.Compare(a.offset, b.offset) })
	return files
}

// readFile returns where the file ends, and an error if the pack ends first.
func (GodotPack) readFile(f *unpack.Finder, e *unpack.Entry, pack *io.SectionReader, file packFile) (end uint64, err error) {
	switch {
	case file.flags&packFileEncrypted != 0:
		f.Fail(e, unpack.ErrEncrypted)
		return 0, nil
	case file.flags&packFileDelta != 0:
		f.Fail(e, errors.New("a delta against another pack, so it cannot be checked"))
		return 0, nil
	}
	start := min(file.offset, uint64(pack.Size()))
	present := min(file.size, uint64(pack.Size())-start)
	var content io.Reader = io.NewSectionReader(pack, int64(start), int64(present))
	if present == file.size {
		content = unpack.Verified(content, md5.New(), file.md5)
	} else {
		err = fmt.Errorf("cut off at %s", file.path)
	}
	if present > 0 || err == nil {
		e.SetStream(f.Expanding(content), int64(present))
		f.Examine(e)
	}
	return start + present, err
}
