package container

import (
	"fmt"
	"io"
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

func (s godotStage) module(f *finder) ([]byte, error) {
	var content io.Reader = s.stored
	if s.zstd {
		frame, err := openZstd(content)
		if err != nil {
			return nil, err
		}
		defer frame.Close()
		content = expanding{frame, f}
	}
	if s.smolv {
		return f.decodeSMOLV(content, true)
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
func (s godotSummary) skipReflection(c *cursor) uint64 {
	const uniformBytes, constantBytes = 20, 16
	summary := c.bytes(s.size)
	count := func(offset int) uint64 { return uint64(c.order.Uint32(summary[offset:])) }
	c.skip(count(s.nameLength) + padding(count(s.nameLength), 4))
	c.repeat(count(s.sets), func() { c.skip(c.length() * uniformBytes) })
	c.skip(count(s.constants) * constantBytes)
	return count(s.stages)
}

// godotVariant returns the stages before any damage, and none for another API than Vulkan.
func godotVariant(c *cursor) ([]godotStage, error) {
	magic, version := string(c.bytes(4)), c.u32()
	switch {
	case c.err != nil || magic == "GMSL":
		return nil, c.err
	case magic == "GRSC":
		return godotContainer(c, version)
	case magic != "GVBD" && magic != "GSBD":
		return nil, unreadablef("this is a Godot shader of the kind %q, which spvdb does not know", magic)
	case version < 3 || version > 5:
		return nil, unknownVersion("a Godot shader binary", version, "3 to 5")
	}
	summary := summaryOf42
	if version == 3 {
		summary = summaryOf40
	}
	if size := c.u32(); size != uint32(summary.size) {
		c.failf("its summary has %d bytes, and not %d", size, summary.size)
	}
	if version == 5 {
		c.skip(4)
	}
	return godotStages(c, summary.skipReflection(c), func() (godotStage, uint64) {
		stage, smolvSize, zstdSize := c.u32(), c.length(), c.length()
		if zstdSize == 0 {
			return godotStage{stage: stage, smolv: true}, smolvSize
		}
		return godotStage{stage: stage, smolv: true, zstd: true}, zstdSize
	})
}

// godotContainer reads the layout of Godot 4.5 on. Its summary grew with no change of version,
// so the one that fits is the one.
func godotContainer(c *cursor, version uint32) (stages []godotStage, err error) {
	api, apiVersion, count := string(c.bytes(4)), c.u32(), c.length()
	switch {
	case c.err != nil || api == "D3DC" || api == "BBBB":
		return nil, c.err
	case version != 2:
		return nil, unknownVersion("a Godot shader container", version, "2")
	case api != "SPVC":
		return nil, nil
	case apiVersion != 1:
		return nil, unknownVersion("Godot's SPIR-V layout", apiVersion, "1")
	}
	err = fmt.Errorf("what follows byte %d fits the layout of neither Godot 4.5 nor 4.6", c.at)
	for _, summary := range []godotSummary{summaryOf45, summaryOf46} {
		attempt := *c
		if summary.skipReflection(&attempt) != count {
			continue
		}
		attempt.skip(4 * count)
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

func godotShader(c *cursor) (godotStage, uint64) {
	const zstdFlag, smolvFlag = 0x1, 0x10000
	stage, size, flags := c.u32(), c.length(), c.u32()
	c.skip(4) // its size after zstd
	return godotStage{stage: stage, zstd: flags&zstdFlag != 0, smolv: flags&smolvFlag != 0}, size
}

// godotStages reads to the variant's end. header reads what precedes a stage, and gives its stored size.
func godotStages(c *cursor, count uint64, header func() (godotStage, uint64)) (stages []godotStage, err error) {
	const mostStages = 64
	if count > mostStages {
		c.failf("it counts %d stages before byte %d", count, c.at)
	}
	c.repeat(count, func() {
		stage, size := header()
		stage.stored = c.section(size)
		if c.err == nil {
			stages = append(stages, stage)
		}
		c.skip(padding(size, 4))
	})
	if c.left() > 0 {
		c.failf("more follows its last stage, at byte %d", c.at)
	}
	return stages, c.err
}
