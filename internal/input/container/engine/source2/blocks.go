package source2

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

const lzmaMagic = "LZMA"

// The kinds of block that hold a zstd frame.
const (
	zstdAlone            = -2
	zstdFirstDictionary  = -3
	zstdSecondDictionary = -5
)

type blockReader struct {
	*unpack.Finder
	entry *unpack.Entry
	zstd  *dictionaries
}

func (r *blockReader) close() {
	if r.zstd != nil {
		r.zstd.decoder.Close()
	}
}

// readAll reads the blocks from c to the end. In the resource form, combinations is nil.
func (r *blockReader) readAll(c *unpack.Cursor, combinations []combination) error {
	for i := 0; c.Err == nil && r.Halted() == nil && (i < len(combinations) || combinations == nil && c.Left() > 0); i++ {
		name := fmt.Sprint("block", i)
		if combinations != nil {
			name = fmt.Sprint("combo", combinations[i].id)
			c.Seek(uint64(combinations[i].offset))
		}
		stored, size, expand, err := r.readHeader(c)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := r.readBlock(name, stored, size, expand); err != nil {
			r.Fail(r.Child(r.entry, Shader{}, name), unpack.Describe(Shader{}, err))
		}
	}
	return cmp.Or(r.Halted(), c.Err)
}

// readHeader's error is one that every later block would meet too.
func (r *blockReader) readHeader(c *unpack.Cursor) (stored *io.SectionReader, size int64, open unpack.Codec, err error) {
	kind := int32(c.U32())
	if unpack.HasPrefix(c.Peek(len(lzmaMagic)), lzmaMagic) {
		c.Skip(uint64(len(lzmaMagic)))
		size := c.Length()
		stored = c.Section(c.Length() + unpack.LZMAPropertyBytes)
		return stored, int64(size), unpack.LZMAOfSize(size), c.Err
	}
	size, storedBytes := int64(c.U32()), c.Length()
	var frame zstd.Header
	_ = frame.Decode(c.Peek(zstd.HeaderMaxSize)) // expanding it reports a bad one
	stored = c.Section(storedBytes)
	switch {
	case c.Err != nil:
		return nil, 0, nil, c.Err
	case kind != zstdAlone && kind != zstdFirstDictionary && kind != zstdSecondDictionary:
		return nil, 0, nil, unpack.Unreadablef("this Source 2 shader uses compression %d, which spvdb does not know", kind)
	case frame.DictionaryID == 0:
		return stored, size, unpack.OpenZstd, nil
	}
	if r.zstd == nil {
		if r.zstd, err = loadDictionaries(r.Dictionaries); err != nil {
			return nil, 0, nil, err
		}
	}
	return stored, size, r.zstd.open, r.zstd.require(frame.DictionaryID)
}

func (r *blockReader) readBlock(name string, stored *io.SectionReader, size int64, open unpack.Codec) error {
	data, err := r.Load(stored)
	if err != nil {
		return err
	}
	if data, err = unpack.Streamed(open)(r.Finder, data, size); err != nil {
		return err
	}
	modules, err := unpack.Prefixed(data, func(length int, before, _ []byte) int {
		const oldest, newest = 2, 6 // the version of what describes the module
		if len(before) < 4 {
			return 0
		}
		if version := binary.LittleEndian.Uint32(before[len(before)-4:]); version < oldest || version > newest {
			return 0
		}
		return length
	})
	for i, module := range modules {
		r.Found(r.Child(r.entry, Shader{}, fmt.Sprint(name, "/", i)), module, nil)
	}
	return err
}
