package unreal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// Pak is Unreal's archive: members, each after a copy of its record, and then an index and a footer.
type Pak struct{}

const pakMagic = "\xe1\x12\x6f\x5a"

// The versions of a pak, by what each brought.
const (
	firstPak            = 1
	withBlocks          = 3
	withIndexEncryption = 4
	withRelativeBlocks  = 5
	withNamedMethods    = 8
	withFrozenIndex     = 9
	withDirectory       = 10
	newestPak           = 11
)

// The flags of a record.
const (
	recordEncrypted = 1
	recordDeleted   = 2
)

const (
	sumBytes        = 20
	footerBytes     = 4 + 4 + 8 + 8 + sumBytes // from the magic number to the names of methods
	methodNameBytes = 32
)

const withoutEncryption = "check a build that is packaged without encryption"

type footer struct {
	version               uint32
	isEncrypted, isFrozen bool
	index                 region
	methods               []string
}

// hasNarrowMethods is true of Unreal 4.22 alone, which has the version of 4.23.
func (p footer) hasNarrowMethods() bool { return p.version == withNamedMethods && len(p.methods) == 4 }

// findFooter tries each length that a footer has had.
func findFooter(file *io.SectionReader) (p footer, ok bool) {
	for _, shape := range []struct{ methods, frozenBytes int64 }{{5, 0}, {5, 1}, {4, 0}, {0, 0}} {
		const flagBytes = 1
		at := file.Size() - footerBytes - shape.frozenBytes - shape.methods*methodNameBytes - flagBytes
		if at < 0 {
			continue
		}
		c := unpack.NewCursor(file, binary.LittleEndian)
		c.Seek(uint64(at))
		flag := c.U8()
		if string(c.Bytes(len(pakMagic))) != pakMagic {
			continue
		}
		p.version, p.index = c.U32(), readRegion(c)
		if (p.version == withFrozenIndex) != (shape.frozenBytes > 0) && p.version <= newestPak {
			continue
		}
		p.isEncrypted = flag != 0 && p.version >= withIndexEncryption
		p.isFrozen = shape.frozenBytes > 0 && c.U8() != 0
		for range shape.methods {
			name, _, _ := bytes.Cut(c.Bytes(methodNameBytes), []byte{0})
			p.methods = append(p.methods, string(name))
		}
		return p, true
	}
	return p, false
}

type record struct {
	offset, stored, size uint64
	method               uint32
	blocks               *unpack.Cursor // of starts and ends
	flags                uint8
	blockSize            uint64
}

func (p footer) readRecord(c *unpack.Cursor) (r record) {
	r.offset, r.stored, r.size = c.U64(), c.U64(), c.U64()
	if p.hasNarrowMethods() {
		r.method = uint32(c.U8())
	} else {
		r.method = c.U32()
	}
	if p.version == firstPak {
		c.Skip(8) // a time
	}
	c.Skip(sumBytes)
	var blocks uint64
	if p.version >= withBlocks && r.method != 0 {
		blocks = c.Length()
	}
	r.blocks = c.Part(16 * blocks)
	if p.version >= withBlocks {
		r.flags, r.blockSize = c.U8(), c.Length()
	}
	return r
}

func (Pak) Name() string { return "unreal-pak" }

const noOffset = "\x00\x00\x00\x00\x00\x00\x00\x00"

// isStub knows a file that was cut off before the sizes in its first record.
func isStub(head []byte) bool {
	return len(head) > 0 && len(head) < footerBytes && unpack.AllZeros(head[:min(len(head), len(noOffset))])
}

// startsWithRecord looks at the copy before the first member, whose offset is 0.
func startsWithRecord(head []byte) bool {
	const mostMethods = 0x3f
	if !unpack.HasPrefix(head, noOffset) {
		return false
	}
	c := unpack.CursorOver(head, binary.LittleEndian)
	c.Skip(8)
	stored, size, method := c.U64(), c.U64(), c.U8()
	return c.Err == nil && stored > 0 && size > 0 && max(stored, size) < 1<<40 && method <= mostMethods && (method != 0 || stored == size)
}

// Matches looks at the end only if the name or the start gives cause to. Other programs name their files .pak too.
func (Pak) Matches(e *unpack.Entry) bool {
	isNamed, hasRecord := e.HasExtension(".pak"), startsWithRecord(e.Head)
	if isNamed == hasRecord || isStub(e.Head) {
		return isNamed
	}
	file := e.InPlace()
	if file == nil {
		return isNamed && e.StartsWith(noOffset)
	}
	_, hasFooter := findFooter(file)
	return hasFooter
}

func (Pak) Read(f *unpack.Finder, e *unpack.Entry) error {
	return unpack.WithSparseAccess(e, func(file *io.SectionReader) error {
		p, ok := findFooter(file)
		switch {
		case !ok && !startsWithRecord(e.Head) && !isStub(e.Head):
			return nil
		case !ok:
			return errors.New("it has no footer, as when it is cut off")
		case p.version < firstPak || p.version > newestPak:
			return unpack.UnknownVersion("an Unreal pak", p.version, "1 to 11")
		case p.isEncrypted:
			return unpack.Unreadablef("this Unreal pak is encrypted, so it cannot be checked; %s", withoutEncryption)
		case p.isFrozen:
			return unpack.Unreadablef("this Unreal pak has a frozen index, which spvdb does not read; unpack it with UnrealPak first")
		}
		r := &pakReader{Finder: f, footer: p, entry: e, file: file}
		err := r.eachMember(r.examine)
		for _, cache := range r.caches {
			if r.hasLibrary || err != nil {
				f.Emit(cache, unpack.Found{Skipped: unpack.NoModule})
			} else {
				f.Fail(cache, errInlineCode)
			}
		}
		return cmp.Or(f.Halted(), err)
	})
}

var errInlineCode = unpack.Unreadablef("this pak has Vulkan's shader cache and no shader library, so the code is among the assets or " +
	"in IoStore, which spvdb does not read; package with bShareMaterialShaderCode=True and bUseIoStore=False")

type pakReader struct {
	*unpack.Finder
	footer
	entry *unpack.Entry
	file  *io.SectionReader

	caches     []*unpack.Entry // of Vulkan's global shaders
	hasLibrary bool
}

// examine goes by the name, as nearly all of a pak is assets.
func (r *pakReader) examine(name string, locate func() (record, error)) {
	e := r.Child(r.entry, Pak{}, name)
	isLibrary := e.HasExtension(libraryExtension) || strings.HasPrefix(e.Name, libraryPrefix)
	switch {
	case strings.HasPrefix(e.Name, "GlobalShaderCache-") && strings.Contains(e.Name, "VULKAN"):
		r.caches = append(r.caches, e)
		return
	case isLibrary && apiOf(e.Name) == otherAPI, !isLibrary && !r.WantsByName(e.Name):
		r.Emit(e, unpack.Found{Skipped: unpack.SkipByName(e.Name)})
		return
	}
	r.hasLibrary = r.hasLibrary || isLibrary
	listed, err := locate()
	if err == nil && listed.flags&recordDeleted != 0 {
		return
	}
	var content *io.SectionReader
	if err == nil {
		content, err = r.open(listed.offset)
	}
	if err != nil {
		r.Fail(e, unpack.Describe(Pak{}, err))
		return
	}
	e.SetContent(content)
	r.Examine(e)
}

// open reads the copy of a member's record, and returns the member that follows it.
func (r *pakReader) open(offset uint64) (*io.SectionReader, error) {
	c := unpack.NewCursor(r.file, binary.LittleEndian)
	c.Seek(offset)
	m := r.readRecord(c)
	switch {
	case c.Err != nil:
		return nil, c.Err
	case m.flags&recordEncrypted != 0:
		return nil, unpack.Unreadablef("encrypted, so it cannot be checked; %s", withoutEncryption)
	case m.method == 0:
		content := c.Section(m.size)
		return content, cmp.Or(c.Err, r.Charge(content.Size()))
	}
	expand, err := r.methodOf(m.method)
	if err != nil {
		return nil, err
	}
	if r.version < withRelativeBlocks {
		offset = 0
	}
	var blocks []*io.SectionReader
	var sizes []int64
	left := m.size
	for m.blocks.Left() > 0 && left > 0 && m.blockSize > 0 && m.blocks.Err == nil && c.Err == nil {
		start, end := m.blocks.U64(), m.blocks.U64()
		c.Seek(offset + start)
		size := min(left, m.blockSize)
		blocks, sizes, left = append(blocks, c.Section(end-start)), append(sizes, int64(size)), left-size
	}
	if left > 0 || m.blocks.Left() > 0 {
		c.Failf("its blocks do not add up to its size")
	}
	open := func(i int) (io.ReaderAt, error) { return r.OpenBlock(i, blocks[i], sizes[i], expand) }
	return unpack.Join(sizes, open), cmp.Or(m.blocks.Err, c.Err)
}

func (p footer) methodOf(number uint32) (unpack.Method, error) {
	name := fmt.Sprint("method ", number)
	if p.version < withNamedMethods {
		const methodBits = 0xf
		name = cmp.Or(map[uint32]string{1: "Zlib", 2: "Gzip", 4: "Oodle"}[number&methodBits], name)
	} else if number <= uint32(len(p.methods)) {
		name = cmp.Or(p.methods[number-1], name)
	}
	switch strings.ToLower(name) {
	case "zlib":
		return unpack.Streamed(unpack.OpenZlib), nil
	case "gzip":
		return unpack.Streamed(unpack.OpenGzip), nil
	case "zstd":
		return unpack.Streamed(unpack.OpenZstd), nil
	case "lz4":
		return unpack.LZ4Block, nil
	}
	return nil, unpack.Unreadablef("compressed by %s, which spvdb does not open; package with Zlib, or unpack it with UnrealPak first", name)
}
