package container

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
)

// godotCache is a file of Godot 4's shader_cache: the variants of one shader.
type godotCache struct{}

const (
	cacheMagic               = "GDSC"
	oldestCache, newestCache = 2, 4
)

func (godotCache) name() string { return "godot-cache" }

// matches leaves out compiled GDScript, which has the same magic number and other versions.
func (godotCache) matches(e *entry) bool {
	if !e.startsWithWord(cacheMagic) {
		return false
	}
	c := newCursor(inMemory(e.head), binary.LittleEndian)
	c.skip(4)
	version := c.u32()
	c.seek(0)
	isScript := version >= 10 && version <= 13 || version >= 100 // of Godot 2 and 3; of Godot 4
	return !isScript || startsWithVariant(c)
}

// startsWithVariant looks at the first variant that is not disabled.
func startsWithVariant(c *cursor) bool {
	c.skip(8)
	for count := c.u32(); count > 0 && c.err == nil; count-- {
		if c.u32() != 0 {
			magic := string(c.bytes(4))
			return magic == "GVBD" || magic == "GSBD" || magic == "GRSC"
		}
	}
	return false
}

func (godotCache) marks() []string { return []string{cacheMagic} }

func (godotCache) locate(c *cursor) (span, bool) {
	where := span{start: c.at}
	return where, startsWithVariant(c)
}

func (g godotCache) read(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		c := newCursor(file, binary.LittleEndian)
		c.skip(4)
		version, count := c.u32(), c.u32()
		if c.err == nil && (version < oldestCache || version > newestCache) {
			return unknownVersion("a Godot shader cache", version, "2 to 4")
		}
		for i := uint32(0); i < count && c.err == nil && f.halted() == nil; i++ {
			size := c.length()
			if size > 0 {
				variant := c.part(size)
				g.readVariant(f, e, fmt.Sprint("variant", i), variant, c.err != nil)
			}
			if c.err != nil {
				return fmt.Errorf("variant %d: %w", i, c.err)
			}
		}
		if e.embedded != nil {
			e.embedded.used = c.at
		} else if !allZeros(c.peek(headBytes)) && f.halted() == nil {
			c.failf("more follows its last variant, at byte %d", c.at)
		}
		return cmp.Or(f.halted(), c.err)
	})
}

// readVariant leaves it to the cache to report a variant that is cut off.
func (g godotCache) readVariant(f *finder, e *entry, name string, c *cursor, cutOff bool) {
	if strings.Contains(e.name, ".d3d12.") && hasPrefix(c.peek(4), "GSBD") {
		return // Direct3D had Vulkan's magic number, with a layout of its own
	}
	stages, err := godotVariant(c)
	for _, stage := range stages {
		if f.halted() != nil {
			return
		}
		data, err := stage.module(f)
		f.found(f.child(e, g, name+"/"+stage.name()), data, err)
	}
	if err != nil && !cutOff {
		f.fail(f.child(e, g, name), describe(g, err))
	}
}
