package container

import (
	"encoding/binary"
	"io"
	"slices"
)

// bgfxShader is what bgfx's shaderc writes. The same header wraps the code of every back end.
type bgfxShader struct{}

const oldestBgfx, newestBgfx = 4, 11

var bgfxStages = map[byte]string{'V': "vertex", 'F': "fragment", 'C': "compute"}

func (bgfxShader) name() string { return "bgfx" }

func (bgfxShader) matches(e *entry) bool {
	return len(e.head) > 4 && e.startsWithWord("VSH", "FSH", "CSH")
}

func (b bgfxShader) read(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		c := newCursor(file, binary.LittleEndian)
		magic := c.bytes(4)
		stage, version := bgfxStages[magic[0]], magic[3]
		if version < oldestBgfx || version > newestBgfx {
			return bgfxStray(file, unknownVersion("a bgfx shader", uint32(version), "4 to 11"))
		}
		size := bgfxCodeSize(c, version)
		isModule := hasPrefix(c.peek(4), moduleMagic)
		code := c.section(size)
		if c.err != nil {
			return c.err
		}
		if !isModule {
			c.failf("the module is not where the header says, at byte %d", c.at-code.Size())
			return bgfxStray(file, c.err)
		}
		module := f.onlyChild(e, b, stage)
		module.setContent(code)
		f.module(module)
		return nil
	})
}

// bgfxCodeSize reads the header, up to the code.
func bgfxCodeSize(c *cursor, version byte) uint64 {
	hashBytes, uniformBytes := uint64(4), uint64(6)
	if version >= 6 {
		hashBytes = 8
	}
	if version >= 10 {
		uniformBytes = 10
	} else if version >= 8 {
		uniformBytes = 8
	}
	c.skip(hashBytes)
	c.repeat(uint64(c.u16()), func() { c.skip(uint64(c.u8()) + uniformBytes) })
	if version == 4 {
		return uint64(c.u16())
	}
	return c.length()
}

// bgfxStray returns cause if there is SPIR-V that the header did not lead to. Otherwise the shader
// is for another back end.
func bgfxStray(file *io.SectionReader, cause error) error {
	s, err := newSearch(file)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(s.places, func(p place) bool { return p.holder == rawModule{} }) {
		return cause
	}
	return nil
}
