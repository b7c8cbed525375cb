package engine

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// BgfxShader is what bgfx's shaderc writes. The same header wraps the code of every back end.
type BgfxShader struct{}

const oldestBgfx, newestBgfx = 4, 11

var bgfxStages = map[byte]string{'V': "vertex", 'F': "fragment", 'C': "compute"}

func (BgfxShader) Name() string { return "bgfx" }

func (BgfxShader) Matches(e *unpack.Entry) bool {
	return len(e.Head) > 4 && e.StartsWithWord("VSH", "FSH", "CSH")
}

func (b BgfxShader) Read(f *unpack.Finder, e *unpack.Entry) error {
	return unpack.WithRandomAccess(e, func(file *io.SectionReader) error {
		c := unpack.NewCursor(file, binary.LittleEndian)
		magic := c.Bytes(4)
		stage, version := bgfxStages[magic[0]], magic[3]
		if version < oldestBgfx || version > newestBgfx {
			return bgfxStray(file, unpack.UnknownVersion("a bgfx shader", uint32(version), "4 to 11"))
		}
		size := bgfxCodeSize(c, version)
		isModule := unpack.HasPrefix(c.Peek(4), unpack.ModuleMagic)
		code := c.Section(size)
		if c.Err != nil {
			return c.Err
		}
		if !isModule {
			c.Failf("the module is not where the header says, at byte %d", c.At-code.Size())
			return bgfxStray(file, c.Err)
		}
		module := f.OnlyChild(e, b, stage)
		module.SetContent(code)
		f.Module(module)
		return nil
	})
}

// bgfxCodeSize reads the header, up to the code.
func bgfxCodeSize(c *unpack.Cursor, version byte) uint64 {
	hashBytes, uniformBytes := uint64(4), uint64(6)
	if version >= 6 {
		hashBytes = 8
	}
	if version >= 10 {
		uniformBytes = 10
	} else if version >= 8 {
		uniformBytes = 8
	}
	c.Skip(hashBytes)
	c.Repeat(uint64(c.U16()), func() { c.Skip(uint64(c.U8()) + uniformBytes) })
	if version == 4 {
		return uint64(c.U16())
	}
	return c.Length()
}

// bgfxStray returns cause if there is SPIR-V that the header did not lead to. Otherwise the shader
// is for another back end.
func bgfxStray(file *io.SectionReader, cause error) error {
	s, err := unpack.NewSearch(file)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(s.Places, func(p unpack.Place) bool { return p.Holder == unpack.RawModule{} }) {
		return cause
	}
	return nil
}
