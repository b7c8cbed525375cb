package engine

import (
	"fmt"
	"io"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// godotStage is one module of a variant in Godot's shader cache, as it is stored.
type godotStage struct {
	stage       uint32
	stored      *io.SectionReader
	zstd, smolv bool
}

func (s godotStage) name() string {
	names := []string{"vertex", "fragment", "tess_control", "tess_evaluation", "compute"}
	if s.stage < uint32(len(names)) {
		return names[s.stage]
	}
	return fmt.Sprint("stage", s.stage)
}

func (s godotStage) module(f *unpack.Finder) ([]byte, error) {
	var content io.Reader = s.stored
	if s.zstd {
		frame, err := unpack.OpenZstd(content)
		if err != nil {
			return nil, err
		}
		defer frame.Close()
		content = f.Expanding(frame)
	}
	if s.smolv {
		return f.DecodeSMOLV(content, true)
	}
	return io.ReadAll(io.LimitReader(content, f.ModuleSize+1))
}

// godotSummary gives the size of a variant's summary, and the offsets of the counts in it.
type godotSummary struct{ size, constants, sets, stages, nameLength int }

var (
	summaryOf40 = godotSummary{48, 8, 28, 40, 44}
	summaryOf42 = godotSummary{56, 12, 32, 44, 48}
	summaryOf45 = godotSummary{56, 12, 36, 48, 52}
	summaryOf46 = godotSummary{64, 12, 40, 52, 56}
)

// skipReflection passes over the summary and what it counts, and returns the number of stages.
func (s godotSummary) skipReflection(c *unpack.Cursor) uint64 {
	const uniformBytes, constantBytes = 20, 16
	summary := c.Bytes(s.size)
	count := func(offset int) uint64 { return uint64(c.Order.Uint32(summary[offset:])) }
	c.Skip(count(s.nameLength) + unpack.Padding(count(s.nameLength), 4))
	c.Repeat(count(s.sets), func() { c.Skip(c.Length() * uniformBytes) })
	c.Skip(count(s.constants) * constantBytes)
	return count(s.stages)
}

// godotVariant returns the stages before any damage, and none for another API than Vulkan.
func godotVariant(c *unpack.Cursor) ([]godotStage, error) {
	magic, version := string(c.Bytes(4)), c.U32()
	switch {
	case c.Err != nil || magic == "GMSL":
		return nil, c.Err
	case magic == "GRSC":
		return godotContainer(c, version)
	case magic != "GVBD" && magic != "GSBD":
		return nil, unpack.Unreadablef("this is a Godot shader of the kind %q, which spvdb does not know", magic)
	case version < 3 || version > 5:
		return nil, unpack.UnknownVersion("a Godot shader binary", version, "3 to 5")
	}
	summary := summaryOf42
	if version == 3 {
		summary = summaryOf40
	}
	if size := c.U32(); size != uint32(summary.size) {
		c.Failf("its summary has %d bytes, and not %d", size, summary.size)
	}
	if version == 5 {
		c.Skip(4)
	}
	return godotStages(c, summary.skipReflection(c), func() (godotStage, uint64) {
		stage, smolvSize, zstdSize := c.U32(), c.Length(), c.Length()
		if zstdSize == 0 {
			return godotStage{stage: stage, smolv: true}, smolvSize
		}
		return godotStage{stage: stage, smolv: true, zstd: true}, zstdSize
	})
}

// godotContainer reads the layout of Godot 4.5 on. Its summary grew with no change of version,
// so the one that fits is the one.
func godotContainer(c *unpack.Cursor, version uint32) (stages []godotStage, err error) {
	api, apiVersion, count := string(c.Bytes(4)), c.U32(), c.Length()
	switch {
	case c.Err != nil || api == "D3DC" || api == "BBBB":
		return nil, c.Err
	case version != 2:
		return nil, unpack.UnknownVersion("a Godot shader container", version, "2")
	case api != "SPVC":
		return nil, nil
	case apiVersion != 1:
		return nil, unpack.UnknownVersion("Godot's SPIR-V layout", apiVersion, "1")
	}
	err = fmt.Errorf("what follows byte %d fits the layout of neither Godot 4.5 nor 4.6", c.At)
	for _, summary := range []godotSummary{summaryOf45, summaryOf46} {
		attempt := *c
		if summary.skipReflection(&attempt) != count {
			continue
		}
		attempt.Skip(4 * count)
		found, walkErr := godotStages(&attempt, count, func() (godotStage, uint64) { return godotShader(&attempt) })
		if walkErr == nil {
			return found, nil
		}
		if len(found) > len(stages) {
			stages, err = found, walkErr
		}
	}
	return stages, err
}

func godotShader(c *unpack.Cursor) (godotStage, uint64) {
	const zstdFlag, smolvFlag = 0x1, 0x10000
	stage, size, flags := c.U32(), c.Length(), c.U32()
	c.Skip(4) // its size after zstd
	return godotStage{stage: stage, zstd: flags&zstdFlag != 0, smolv: flags&smolvFlag != 0}, size
}

// godotStages reads to the variant's end. header reads what precedes a stage, and gives its stored size.
func godotStages(c *unpack.Cursor, count uint64, header func() (godotStage, uint64)) (stages []godotStage, err error) {
	const mostStages = 64
	if count > mostStages {
		c.Failf("it counts %d stages before byte %d", count, c.At)
	}
	c.Repeat(count, func() {
		stage, size := header()
		stage.stored = c.Section(size)
		if c.Err == nil {
			stages = append(stages, stage)
		}
		c.Skip(unpack.Padding(size, 4))
	})
	if c.Left() > 0 {
		c.Failf("more follows its last stage, at byte %d", c.At)
	}
	return stages, c.Err
}
