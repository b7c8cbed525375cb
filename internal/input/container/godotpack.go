package container

import (
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// godotPack is a .pck, alone or inside a game's executable.
type godotPack struct{}

const packMagic = "GDPC"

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

func (godotPack) name() string { return "godot-pack" }

func (godotPack) matches(e *entry) bool { return e.startsWithWord(packMagic) }

func (godotPack) marks() []string { return []string{packMagic} }

// locate takes a header wherever it lies, which covers a section named pck and a signature after
// the pack. It follows a trailer too, so that a pack with a damaged header is still reported.
func (godotPack) locate(c *cursor) (span, bool) {
	const trailerBytes, headerBytes = 12, 32
	if c.left() == int64(len(packMagic)) && c.end >= trailerBytes {
		packEnd := uint64(c.end - trailerBytes)
		c.seek(packEnd)
		size := c.u64()
		return span{start: int64(packEnd - size), archive: true}, size >= headerBytes && size <= packEnd
	}
	where := span{start: c.at, archive: true}
	c.skip(4)
	version, major, minor, patch := c.u32(), c.u32(), c.u32(), c.u32()
	const small = 100
	return where, version >= 2 && major >= 3 && max(version, major, minor, patch) < small && c.err == nil
}

func (p godotPack) read(f *finder, e *entry) error {
	if e.embedded == nil {
		return withRandomAccess(e, func(file *io.SectionReader) error {
			_, err := p.readAt(f, e, file, 0)
			return err
		})
	}
	end, err := p.readAt(f, e, e.embedded.host, uint64(e.embedded.start))
	e.embedded.used = int64(end) - e.embedded.start
	return err
}

// readAt returns where the pack ends.
func (p godotPack) readAt(f *finder, e *entry, file *io.SectionReader, start uint64) (end uint64, err error) {
	c := newCursor(file, binary.LittleEndian)
	c.seek(start)
	magic, version := string(c.bytes(4)), c.u32()
	c.skip(12) // the engine's version
	flags, base := c.u32(), c.u64()
	const godot3 = 1
	switch {
	case c.err != nil:
		return start, c.err
	case magic != packMagic:
		return start, fmt.Errorf("its trailer points to byte %d, where no pack starts", start)
	case version <= godot3: // it has no Vulkan
		return start, nil
	case version > 4:
		return start, unknownVersion("a Godot pack", version, "2 to 4")
	case flags&packEncrypted != 0:
		return start, unreadablef("this is an encrypted Godot pack, so it cannot be checked")
	}
	if version > 2 || flags&packRelative != 0 {
		base += start
	}
	if version == 2 {
		c.skip(64)
	} else {
		c.seek(start + c.u64())
	}
	files := readPackDirectory(c, base)
	end = uint64(c.at)
	for _, member := range files {
		if f.halted() != nil {
			break
		}
		elsewhere := flags&packSparse != 0 && member.flags == 0 // it is read as a file of its own
		if elsewhere || member.flags&packFileRemoved != 0 {
			continue
		}
		memberEnd, memberErr := p.readFile(f, f.child(e, p, member.path), file, member)
		end, err = max(end, memberEnd), cmp.Or(err, memberErr)
	}
	if c.err != nil {
		return end, fmt.Errorf("its directory: %w", c.err)
	}
	return end, cmp.Or(f.halted(), err)
}

// readPackDirectory returns the files before any damage, in the order in which they are stored.
func readPackDirectory(c *cursor, base uint64) (files []packFile) {
	c.repeat(c.length(), func() {
		path := strings.TrimRight(string(c.name(c.length())), "\x00")
		file := packFile{path: memberName(strings.TrimPrefix(path, "res://"))}
		file.offset, file.size = base+c.u64(), c.u64()
		file.md5, file.flags = slices.Clone(c.bytes(md5.Size)), c.u32()
		if path == "" {
			c.failf("the file before byte %d has no name", c.at)
		}
		if c.err == nil {
			files = append(files, file)
		}
	})
	slices.SortStableFunc(files, func(a, b packFile) int { return cmp.Compare(a.offset, b.offset) })
	return files
}

// readFile returns where the file ends, and an error if the pack ends first.
func (godotPack) readFile(f *finder, e *entry, pack *io.SectionReader, file packFile) (end uint64, err error) {
	switch {
	case file.flags&packFileEncrypted != 0:
		f.fail(e, errEncrypted)
		return 0, nil
	case file.flags&packFileDelta != 0:
		f.fail(e, errors.New("a delta against another pack, so it cannot be checked"))
		return 0, nil
	}
	start := min(file.offset, uint64(pack.Size()))
	present := min(file.size, uint64(pack.Size())-start)
	var content io.Reader = io.NewSectionReader(pack, int64(start), int64(present))
	if present == file.size {
		content = &verified{content, md5.New(), file.md5}
	} else {
		err = fmt.Errorf("cut off at %s", file.path)
	}
	if present > 0 || err == nil {
		e.setStream(expanding{content, f}, int64(present))
		f.examine(e)
	}
	return start + present, err
}
