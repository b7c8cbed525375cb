package container

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/input/smolv"
)

// filamentMaterial is a package from Filament's matc: a series of chunks, whose tags read backwards.
type filamentMaterial struct{}

const (
	filamentVersionTag    = "SREV_TAM"
	filamentDictionaryTag = "RIPS_CID"
	filamentTagBytes      = 8
)

func (filamentMaterial) name() string { return "filament" }

func (filamentMaterial) matches(e *entry) bool { return e.startsWithWord(filamentVersionTag) }

func (filamentMaterial) marks() []string { return []string{filamentVersionTag} }

// locate ends the material where the chunks stop, or the next material starts.
func (filamentMaterial) locate(c *cursor) (span, bool) {
	where := span{start: c.at}
	c.skip(filamentTagBytes)
	if c.u32() != 4 {
		return where, false
	}
	c.skip(4)
	for where.end = c.at; ; where.end = c.at {
		tag := string(c.bytes(filamentTagBytes))
		if tag == filamentVersionTag || strings.Trim(tag, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ ") != "" {
			return where, true
		}
		c.skip(c.length())
		if c.err != nil {
			if tag == filamentDictionaryTag {
				where.end = c.end // for read to report
			}
			return where, true
		}
	}
}

func (m filamentMaterial) read(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		c := newCursor(file, binary.LittleEndian)
		start := c.at
		for c.left() > 0 && c.err == nil && f.halted() == nil {
			if rest := c.peek(filamentTagBytes); len(rest) < filamentTagBytes && allZeros(rest) {
				break // an array's terminator
			}
			if hasPrefix(c.peek(filamentTagBytes), filamentVersionTag) {
				start = c.at // Filament's resgen joins materials into one file
			}
			tag := string(c.bytes(filamentTagBytes))
			chunk := c.part(c.length())
			if tag != filamentDictionaryTag {
				continue
			}
			if err := m.readDictionary(f, e, chunk, start); err != nil {
				return err
			}
		}
		return cmp.Or(f.halted(), c.err)
	})
}

func (m filamentMaterial) readDictionary(f *finder, e *entry, c *cursor, start int64) error {
	const smolvScheme, lengthBytes = 1, 8
	scheme, count := c.u32(), c.u32()
	if c.err == nil && scheme != smolvScheme {
		return unreadablef("this Filament material compresses its shaders by scheme %d, and spvdb reads 1", scheme)
	}
	for i := uint32(0); i < count && f.halted() == nil; i++ {
		ahead := c.peek(lengthBytes + len(smolv.Magic))
		if !strings.HasSuffix(string(ahead), smolv.Magic) { // older writers put no padding
			c.skip(padding(uint64(c.at-start), 8))
		}
		stream := c.section(c.u64())
		if c.err != nil {
			return fmt.Errorf("shader %d: %w", i, c.err)
		}
		data, err := f.decodeSMOLV(stream, true)
		f.found(f.child(e, m, fmt.Sprint("shader", i)), data, err)
	}
	if c.left() >= lengthBytes+smolv.HeaderBytes && f.halted() == nil {
		c.failf("the shaders from byte %d on are not in its count", c.at)
	}
	return c.err
}
