package unity

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/smolv"
	"github.com/spvdb/spvdb/spvparse"
)

// The layouts of an entry, which are dates.
const (
	withFourFigures   = 201608170
	withLocalKeywords = 201806140
	withOneListAgain  = 202012090
)

const spirvKind = 25

// slotNames is for a stream that does not decode, and so cannot tell its stage.
var slotNames = []string{"vertex", "fragment", "stage2", "stage3", "geometry", "stage5"}

// location is where an entry lies. An entry is a variant of one pass, or a list of parameters.
type location struct{ offset, size, segment uint64 }

type variant struct {
	keywords []string
	streams  [][]byte // of SMOL-V, by slot; nil for one that is not used
}

func (s *shader) readGraphics(object []byte) error {
	p, err := findPrograms(object, s.order)
	if err != nil || len(p.vulkan) == 0 {
		return err
	}
	s.setName(nameBefore(object[:p.at], s.order, s.engine))
	var locations []location
	var failure error
	passes := map[string]int{}
	for i, segment := range p.vulkan {
		data, err := unpack.LZ4Block(s.Finder, segment.stored, segment.size)
		if err == nil && i == 0 {
			locations, err = readLocations(unpack.CursorOver(data, s.order), p)
		}
		if err != nil && i == 0 {
			return fmt.Errorf("segment 0: %w", err)
		}
		count, _ := slices.BinarySearchFunc(locations, uint64(i+1), func(l location, segment uint64) int { return cmp.Compare(l.segment, segment) })
		if err == nil {
			err = s.readSegment(data, locations[:count], passes)
		}
		if err != nil && failure == nil {
			failure = fmt.Errorf("segment %d: %w", i, err)
		}
		locations = locations[count:]
		if s.Halted() != nil {
			break
		}
	}
	return failure
}

// readLocations returns them in the order of their segments.
func readLocations(c *unpack.Cursor, p programs) (locations []location, err error) {
	c.Repeat(c.Length(), func() {
		l := location{offset: c.Length(), size: c.Length()}
		if p.isSegmented {
			l.segment = c.Length()
		}
		if l.segment >= uint64(len(p.vulkan)) {
			c.Failf("entry %d is in a segment that is not there", len(locations))
		}
		locations = append(locations, l)
	})
	slices.SortStableFunc(locations, func(a, b location) int { return cmp.Compare(a.segment, b.segment) })
	return locations, c.Err
}

// readSegment passes over an entry that is no program, as those of parameters have no mark of their own.
// So it checks afterwards that no code was passed over with them.
func (s *shader) readSegment(data []byte, locations []location, passes map[string]int) error {
	read := map[*byte]bool{}
	for _, l := range locations {
		if l.offset+l.size > uint64(len(data)) {
			return fmt.Errorf("the entry at byte %d runs past the end", l.offset)
		}
		v := parseVariant(unpack.CursorOver(data[l.offset:][:l.size], s.order))
		for _, stream := range v.streams {
			if stream != nil {
				read[&stream[0]] = true
			}
		}
		if err := s.Halted(); err != nil {
			return err
		}
		if v.streams != nil {
			s.report(v, passes)
		}
	}
	for rest := data; ; rest = rest[1:] {
		next := bytes.Index(rest, []byte(smolv.Magic))
		if next < 0 {
			return nil
		}
		rest = rest[next:]
		if !read[&rest[0]] && smolv.Plausible(rest) {
			return unpack.Unreadablef("no variant leads to the code at byte %d: the shader is damaged, or from a Unity that spvdb does not know",
				len(data)-len(rest))
		}
	}
}

// parseVariant returns no streams for an entry that is no program, or that has no code.
func parseVariant(c *unpack.Cursor) (v variant) {
	const mostKeywords = 1024
	layout, kind := c.U32(), c.U32()
	if kind != spirvKind {
		return variant{}
	}
	c.Skip(12)
	if layout >= withFourFigures {
		c.Skip(4)
	}
	readKeywords := func() {
		c.Repeat(c.Length(), func() {
			keyword := byteArray(c)
			if !isName(keyword) || len(v.keywords) == mostKeywords {
				c.Failf("these are no keywords")
				return
			}
			v.keywords = append(v.keywords, string(keyword))
		})
	}
	readKeywords()
	if layout >= withLocalKeywords && layout < withOneListAgain {
		readKeywords()
	}
	slices.Sort(v.keywords)
	v.keywords = slices.Compact(v.keywords)
	v.streams = parseStreams(byteArray(c), c.Order)
	return v
}

// parseStreams stops at the first stream, as the number of slots differs between releases.
func parseStreams(code []byte, order binary.ByteOrder) (streams [][]byte) {
	c := unpack.CursorOver(code, order)
	c.Skip(4) // flags
	first, anyCode := uint64(len(code)), false
	for range slotNames {
		if uint64(c.At)+8 > first {
			break
		}
		offset, size := c.Length(), c.Length()
		var stream []byte
		if size > 0 {
			if offset+size > uint64(len(code)) {
				return nil
			}
			stream, first = code[offset:][:size], min(first, offset)
			anyCode = anyCode || size >= smolv.HeaderBytes
		}
		streams = append(streams, stream)
	}
	if !anyCode {
		return nil
	}
	return streams
}

// report numbers a variant among those with the same keywords, which are passes. Unlike its place in
// the shader, that number lasts when other variants come and go.
func (s *shader) report(v variant, passes map[string]int) {
	var suffix strings.Builder
	defines := provenance.Defines{}
	for _, keyword := range v.keywords {
		suffix.WriteString("+" + strings.ReplaceAll(keyword, "/", "_"))
		defines[keyword] = "1"
	}
	name := strings.TrimRight(fmt.Sprint(passes[suffix.String()], suffix.String()), "!")
	passes[suffix.String()]++
	if s.Charge(int64(len(name))) != nil {
		return
	}
	pipeline, isWhole := &unpack.Record{Tag: unpack.GraphicsPipeline}, true
	for slot, stream := range v.streams {
		if stream == nil {
			continue
		}
		module, err := s.DecodeSMOLV(bytes.NewReader(stream), true)
		stage, known := stageOf(module)
		stageName := slotNames[slot]
		if known {
			stageName = stageNames[stage.Model]
		}
		e := s.child(name + "/" + stageName)
		e.Variant.Defines = defines
		s.Found(e, module, err)
		stage.Module = path.Base(e.Member)
		pipeline.Stages, isWhole = append(pipeline.Stages, stage), isWhole && known
	}
	if isWhole && s.Records {
		s.Emit(s.child(name), unpack.Found{Hash: s.path + "/" + name, Record: pipeline})
	}
}

var stageNames = map[spvparse.ExecutionModel]string{
	spvparse.ExecutionModelVertex:                 "vertex",
	spvparse.ExecutionModelTessellationControl:    "tess_control",
	spvparse.ExecutionModelTessellationEvaluation: "tess_evaluation",
	spvparse.ExecutionModelGeometry:               "geometry",
	spvparse.ExecutionModelFragment:               "fragment",
}

// stageOf asks the module, as nothing says which slots tessellation takes.
func stageOf(module []byte) (stage unpack.Stage, known bool) {
	parsed, err := spvparse.Parse(module)
	if err != nil {
		return stage, false // whoever takes the module reports it
	}
	for i := range parsed.Instructions {
		if in := &parsed.Instructions[i]; in.Opcode == spvparse.OpEntryPoint {
			entry := spvparse.As[spvparse.InstEntryPoint](in)
			stage.Model, stage.Entry = entry.ExecutionModel, entry.Name
			return stage, stageNames[stage.Model] != ""
		}
	}
	return stage, false
}
