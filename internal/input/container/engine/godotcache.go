package engine

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// GodotCache is a file of Godot 4's shader_cache: the variants of one shader.
type GodotCache struct{}

const (
	cacheMagic               = "GDSC"
	oldestCache, newestCache = 2, 4
)

func (GodotCache) Name() string { return "godot-cache" }

// Matches leaves out compiled GDScript, which has the same magic number and other versions.
func (GodotCache) Matches(e *unpack.Entry) bool {
	if !e.StartsWithWord(cacheMagic) {
		return false
	}
	c := unpack.NewCursor(unpack.InMemory(e.Head), binary.LittleEndian)
	c.Skip(4)
	version := c.U32()
	c.Seek(0)
	isScript := version >= 10 && version <= 13 || version >= 100 // of Godot 2 and 3; of Godot 4
	return !isScript || startsWithVariant(c)
}

// startsWithVariant looks at the first variant that is not disabled.
func startsWithVariant(c *unpack.Cursor) bool {
	c.Skip(8)
	for count := c.U32(); count > 0 && c.Err == nil; count-- {
		if c.U32() != 0 {
			magic := string(c.Bytes(4))
			return magic == "GVBD" || magic == "GSBD" || magic == "GRSC"
		}
	}
	return false
}

func (GodotCache) Marks() []string { return []string{cacheMagic} }

func (GodotCache) Locate(c *unpack.Cursor) (unpack.Span, bool) {
	where := unpack.Span{Start: c.At}
	return where, startsWithVariant(c)
}

func (g GodotCache) Read(f *unpack.Finder, e *unpack.Entry) error {
	return unpack.WithRandomAccess(e, func(file *io.SectionReader) error {
		c := unpack.NewCursor(file, binary.LittleEndian)
		c.Skip(4)
		version, count := c.U32(), c.U32()
		if c.Err == nil && (version < oldestCache || version > newestCache) {
			return unpack.UnknownVersion("a Godot shader cache", version, "2 to 4")
		}
		for i := uint32(0); i < count && c.Err == nil && f.Halted() == nil; i++ {
			size := c.Length()
			if size > 0 {
				variant := c.Part(size)
				g.readVariant(f, e, fmt.Sprint("variant", i), variant, c.Err != nil)
			}
			if c.Err != nil {
				return fmt.Errorf("variant %d: %w", i, c.Err)
			}
		}
		if e.Embedded != nil {
			e.Embedded.Used = c.At
		} else if !unpack.AllZeros(c.Peek(unpack.HeadBytes)) && f.Halted() == nil {
			c.Failf("more follows its last variant, at byte %d", c.At)
		}
		return cmp.Or(f.Halted(), c.Err)
	})
}

// readVariant leaves it to the cache to report a variant that is cut off.
func (g GodotCache) readVariant(f *unpack.Finder, e *unpack.Entry, name string, c *unpack.Cursor, cutOff bool) {
	if strings.Contains(e.Name, ".d3d12.") && unpack.HasPrefix(c.Peek(4), "GSBD") {
		return // Direct3D had Vulkan's magic number, with a layout of its own
	}
	stages, err := godotVariant(c)
	for _, stage := range stages {
		if f.Halted() != nil {
			return
		}
		data, err := stage.module(f)
		f.Found(f.Child(e, g, name+"/"+stage.name()), data, err)
	}
	if err != nil && !cutOff {
		f.Fail(f.Child(e, g, name), unpack.Describe(g, err))
	}
}
