package engine

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/internal/input/smolv"
)

// FilamentMaterial is a package from Filament's matc: a series of chunks, whose tags read backwards.
type FilamentMaterial struct{}

const (
	filamentVersionTag    = "SREV_TAM"
	filamentDictionaryTag = "RIPS_CID"
	filamentTagBytes      = 8
)

func (FilamentMaterial) Name() string { return "filament" }

func (FilamentMaterial) Matches(e *unpack.Entry) bool { return e.StartsWithWord(filamentVersionTag) }

func (FilamentMaterial) Marks() []string { return []string{filamentVersionTag} }

// Locate ends the material where the chunks stop, or the next material starts.
func (FilamentMaterial) Locate(c *unpack.Cursor) (unpack.Span, bool) {
	where := unpack.Span{Start: c.At}
	c.Skip(filamentTagBytes)
	if c.U32() != 4 {
		return where, false
	}
	c.Skip(4)
	for where.End = c.At; ; where.End = c.At {
		tag := string(c.Bytes(filamentTagBytes))
		if tag == filamentVersionTag || strings.Trim(tag, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ ") != "" {
			return where, true
		}
		c.Skip(c.Length())
		if c.Err != nil {
			if tag == filamentDictionaryTag {
				where.End = c.End // for read to report
			}
			return where, true
		}
	}
}

func (m FilamentMaterial) Read(f *unpack.Finder, e *unpack.Entry) error {
	return unpack.WithRandomAccess(e, func(file *io.SectionReader) error {
		c := unpack.NewCursor(file, binary.LittleEndian)
		start := c.At
		for c.Left() > 0 && c.Err == nil && f.Halted() == nil {
			if rest := c.Peek(filamentTagBytes); len(rest) < filamentTagBytes && unpack.AllZeros(rest) {
				break // an array's terminator
			}
			if unpack.HasPrefix(c.Peek(filamentTagBytes), filamentVersionTag) {
				start = c.At // Filament's resgen joins materials into one file
			}
			tag := string(c.Bytes(filamentTagBytes))
			chunk := c.Part(c.Length())
			if tag != filamentDictionaryTag {
				continue
			}
			if err := m.readDictionary(f, e, chunk, start); err != nil {
				return err
			}
		}
		return cmp.Or(f.Halted(), c.Err)
	})
}

func (m FilamentMaterial) readDictionary(f *unpack.Finder, e *unpack.Entry, c *unpack.Cursor, start int64) error {
	const smolvScheme, lengthBytes = 1, 8
	scheme, count := c.U32(), c.U32()
	if c.Err == nil && scheme != smolvScheme {
		return unpack.Unreadablef("this Filament material compresses its shaders by scheme %d, and spvdb reads 1", scheme)
	}
	for i := uint32(0); i < count && f.Halted() == nil; i++ {
		ahead := c.Peek(lengthBytes + len(smolv.Magic))
		if !strings.HasSuffix(string(ahead), smolv.Magic) { // older writers put no padding
			c.Skip(unpack.Padding(uint64(c.At-start), 8))
		}
		stream := c.Section(c.U64())
		if c.Err != nil {
			return fmt.Errorf("shader %d: %w", i, c.Err)
		}
		data, err := f.DecodeSMOLV(stream, true)
		f.Found(f.Child(e, m, fmt.Sprint("shader", i)), data, err)
	}
	if c.Left() >= lengthBytes+smolv.HeaderBytes && f.Halted() == nil {
		c.Failf("the shaders from byte %d on are not in its count", c.At)
	}
	return c.Err
}
