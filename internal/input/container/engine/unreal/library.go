// Package unreal reads the shader libraries of Unreal Engine, and the paks that hold them.
package unreal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/spvparse"
)

// Library is a .ushaderbytecode: tables, and then each shader compressed alone. It has no magic number.
type Library struct{}

const (
	libraryExtension = ".ushaderbytecode"
	libraryPrefix    = "ShaderArchive-"
	libraryVersion   = 2
	shaderEntryBytes = 17
)

// api is what a file's name says of its shaders.
type api int

const (
	unknownAPI api = iota
	vulkanAPI
	otherAPI
)

var libraryName = pattern.Lazy(`(?i)^ShaderArchive-[^-]+-(.+)\.ushaderbytecode$`)

func apiOf(name string) api {
	match := libraryName().FindStringSubmatch(name)
	switch {
	case match == nil:
		return unknownAPI
	case strings.Contains(strings.ToUpper(match[1]), "VULKAN"):
		return vulkanAPI
	}
	return otherAPI
}

var stageNames = []string{
	0: "vertex", 3: "fragment", 4: "geometry", 5: "compute",
	6: "ray_generation", 7: "miss", 8: "hit_group", 9: "callable",
}

func stageName(stage uint8) string {
	if int(stage) < len(stageNames) && stageNames[stage] != "" {
		return stageNames[stage]
	}
	return fmt.Sprint("stage", stage) // 1 and 2 are tessellation in Unreal 4, and mesh shading in 5
}

// tables holds what is needed of a library's arrays.
type tables struct {
	hashBytes       int
	hashes, entries *unpack.Cursor
	code            *io.SectionReader
}

type shaderEntry struct {
	offset, stored, size uint64
	stage                uint8
}

func readShaderEntry(c *unpack.Cursor) shaderEntry {
	return shaderEntry{c.U64(), c.Length(), c.Length(), c.U8()}
}

func (Library) Name() string { return "unreal-library" }

func (Library) Matches(e *unpack.Entry) bool {
	if e.HasExtension(libraryExtension) {
		return !e.StartsWith(unpack.AppleDouble) && !e.IsText()
	}
	if !e.StartsWith("\x02\x00\x00\x00") || e.Sample {
		return false
	}
	file := e.InPlace()
	if file == nil {
		return strings.HasPrefix(e.Name, libraryPrefix)
	}
	t, err := findTables(file)
	return err == nil && t.code.Size() > 0 || strings.HasPrefix(e.Name, libraryPrefix)
}

// findTables tries both sizes of hash. The right one has the last shader end the file.
func findTables(file *io.SectionReader) (tables, error) {
	t, err := readTables(file, 20)
	if err == nil {
		return t, nil
	}
	if newer, newerErr := readTables(file, 8); newerErr == nil {
		return newer, nil
	}
	return t, err
}

func readTables(file *io.SectionReader, hashBytes int) (tables, error) {
	c := unpack.NewCursor(file, binary.LittleEndian)
	array := func(itemBytes int) *unpack.Cursor { return c.Part(c.Length() * uint64(itemBytes)) }
	t := tables{hashBytes: hashBytes}
	c.Skip(4)        // the version
	array(hashBytes) // of shader maps
	t.hashes = array(hashBytes)
	array(16) // the maps
	t.entries = array(shaderEntryBytes)
	array(16) // what to preload
	array(4)  // the shaders of each map
	t.code = c.Section(uint64(c.Left()))
	if c.Err != nil {
		return t, fmt.Errorf("in its tables, %w, as when it is cut off", c.Err)
	}
	if t.hashes.Left()/int64(hashBytes) != t.entries.Left()/shaderEntryBytes {
		return t, errors.New("it does not have a hash for each shader")
	}
	var end uint64
	for entries := *t.entries; entries.Left() > 0; {
		s := readShaderEntry(&entries)
		if entries.Err != nil {
			return t, entries.Err
		}
		end = max(end, min(s.offset, 1<<62)+s.stored)
	}
	if end != uint64(t.code.Size()) {
		return t, fmt.Errorf("its shaders take %d bytes and %d are there, as when it is cut off", end, t.code.Size())
	}
	return t, nil
}

func (l Library) Read(f *unpack.Finder, e *unpack.Entry) error {
	if apiOf(e.Name) == otherAPI {
		return nil
	}
	c := unpack.CursorOver(e.Head, binary.LittleEndian)
	switch version := c.U32(); {
	case c.Err != nil:
		return c.Err
	case version == 1:
		return unpack.Unreadablef("this Unreal shader library is of version 1: an index of code that is in IoStore, or older than spvdb reads; %s",
			withoutIoStore)
	case version != libraryVersion:
		return unpack.UnknownVersion("an Unreal shader library", version, "2")
	}
	return unpack.WithSparseAccess(e, func(file *io.SectionReader) error {
		t, err := findTables(file)
		if err != nil {
			return err
		}
		return l.readShaders(f, e, t)
	})
}

func (l Library) readShaders(f *unpack.Finder, e *unpack.Entry, t tables) error {
	var withCode, withoutCode, byOodle int
	for t.entries.Left() > 0 && f.Halted() == nil {
		hash, s := t.hashes.Bytes(t.hashBytes), readShaderEntry(t.entries)
		if t.entries.Err != nil {
			return t.entries.Err
		}
		name := fmt.Sprintf("%X/%s", hash, stageName(s.stage))
		modules, err := readShader(f, io.NewSectionReader(t.code, int64(s.offset), int64(s.stored)), int64(s.size))
		for _, module := range modules {
			f.Found(f.Child(e, l, name), module, nil)
		}
		switch {
		case errors.Is(err, errOodle):
			byOodle++
		case err != nil:
			f.Fail(f.Child(e, l, name), unpack.Describe(l, err))
		case modules != nil:
			withCode++
		case s.size > 0:
			withoutCode++
		}
	}
	switch {
	case f.Halted() != nil:
		return f.Halted()
	case byOodle > 0:
		return unpack.Unreadablef("this Unreal library has %s compressed by Oodle, which spvdb does not open; "+
			"cook with r.Shaders.CompressionFormat=1, which is LZ4", render.Count(byOodle, "shader"))
	case withoutCode > 0 && (withCode > 0 || apiOf(e.Name) == vulkanAPI):
		return fmt.Errorf("no SPIR-V is found in %s", render.Count(withoutCode, "shader"))
	}
	return nil
}

var errOodle = errors.New("compressed by Oodle")

// expandShader has to go by the bytes, as a library does not name its method. A block of LZ4 can start
// like any of the others.
func expandShader(f *unpack.Finder, stored []byte, size int64) ([]byte, error) {
	if int64(len(stored)) == size {
		return stored, f.Charge(size)
	}
	if err := f.CheckPiece(uint64(size)); err != nil {
		return nil, err
	}
	data, err := unpack.LZ4Block(f, stored, size)
	switch {
	case err == nil || len(stored) == 0 || f.Halted() != nil:
		return data, err
	case unpack.HasPrefix(stored, unpack.ZstdMagic):
		return unpack.Streamed(unpack.OpenZstd)(f, stored, size)
	case stored[0] == 0x8c, stored[0] == 0xcc:
		return nil, errOodle
	case stored[0]&0x8f == 8: // deflate
		return unpack.Streamed(unpack.OpenZlib)(f, stored, size)
	}
	return nil, err
}

var functionEnd = binary.LittleEndian.AppendUint32(nil, 1<<16|uint32(spvparse.OpFunctionEnd))

// readShader may find several modules, as a hit group has.
func readShader(f *unpack.Finder, stored *io.SectionReader, size int64) ([][]byte, error) {
	data, err := f.Load(stored)
	if err != nil {
		return nil, err
	}
	if data, err = expandShader(f, data, size); err != nil {
		return nil, err
	}
	return unpack.Prefixed(data, func(length int, _, rest []byte) int {
		inWords := 4 * length // as in Unreal 4
		for _, size := range []int{inWords, length} {
			if size > len(rest) || !bytes.HasSuffix(rest[:size], functionEnd) {
				continue
			}
			if size == length || !bytes.Contains(rest[1:size], rest[:8]) { // or it ends with a later module
				return size
			}
		}
		return 0
	})
}
