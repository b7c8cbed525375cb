package source2

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// Shader is a .vcs: one stage of a shader, with a compressed block for each static combination.
type Shader struct{}

const (
	vcsMagic             = "vcs2"
	oldestVCS, newestVCS = 59, 71
	firstAsResource      = 70
	resourceHeader       = 12
)

var shaderName = pattern.Lazy(`_(vulkan|pc|pcgl|gles)_\d\w_(vs|ps|gs|hs|ds|cs|ms|rtx|features|psrs)(\.|$)`)

// judgeName tells what NAME_PLATFORM_MODEL_STAGE.vcs says. Nothing inside gives the platform.
func judgeName(name string) (hasSPIRV, isKnown bool) {
	match := shaderName().FindStringSubmatch(strings.ToLower(name))
	if match == nil {
		return false, false
	}
	return match[1] == "vulkan" && match[2] != "features" && match[2] != "psrs", true
}

func mayHoldSPIRV(name string) bool {
	if !strings.Contains(name, "_vulkan_") && !unpack.HasExtension(name, ".vcs") {
		return false // spares most names the pattern
	}
	hasSPIRV, isKnown := judgeName(name)
	return hasSPIRV || !isKnown && unpack.HasExtension(name, ".vcs")
}

func (Shader) Name() string { return "vcs" }

// isResource knows the newer form, which has no magic number, by a version that no other resource has.
func isResource(head []byte) bool {
	const foreseen, firstBlock = 255, 8
	if len(head) < 12 || binary.LittleEndian.Uint16(head[4:]) != resourceHeader {
		return false
	}
	version := binary.LittleEndian.Uint16(head[6:])
	return version >= firstAsResource && version <= foreseen && binary.LittleEndian.Uint32(head[8:]) == firstBlock
}

func (Shader) Matches(e *unpack.Entry) bool {
	if e.StartsWithWord(vcsMagic) || isResource(e.Head) {
		return true
	}
	if !e.HasExtension(".vcs") || e.StartsWith(unpack.AppleDouble) || e.IsText() && len(e.Head) > len(vcsMagic) {
		return false
	}
	_, isKnown := judgeName(e.Name)
	return isKnown
}

func (Shader) Read(f *unpack.Finder, e *unpack.Entry) error {
	hasSPIRV, isKnown := judgeName(e.Name)
	if isKnown && !hasSPIRV {
		return nil
	}
	return unpack.WithSparseAccess(e, func(file *io.SectionReader) error {
		c := unpack.NewCursor(file, binary.LittleEndian)
		first, version := c.Length(), c.U32()
		isClassic := e.StartsWith(vcsMagic)
		if !isClassic {
			if version&0xffff != resourceHeader {
				c.Failf("it starts like neither form of shader")
			}
			version >>= 16
		}
		if c.Err == nil && (version < oldestVCS || version > newestVCS) {
			return unpack.UnknownVersion("a Source 2 shader", version, "59 to 71")
		}
		r := &blockReader{Finder: f, entry: e}
		defer r.close()
		if c.Err != nil || !isClassic {
			c.Seek(first)
			return r.readAll(c, nil)
		}
		combinations, err := findIndex(f, c, hasSPIRV)
		if err != nil || combinations == nil {
			return err
		}
		return r.readAll(c, combinations)
	})
}

type combination struct {
	id     int64
	offset uint32
}

// findIndex passes over the tables, which differ by version. The index ends with the file's size, and
// its first offset points just past that.
func findIndex(f *unpack.Finder, c *unpack.Cursor, shouldHaveCode bool) ([]combination, error) {
	const longestTables, idBytes, offsetBytes = 16 << 20, 8, 4
	c.Seek(0)
	start, err := f.Load(c.Section(uint64(min(c.End, longestTables))))
	if err != nil {
		return nil, err
	}
	word := func(at int) int { return int(binary.LittleEndian.Uint32(start[at:])) }
	size := binary.LittleEndian.AppendUint32(nil, uint32(c.End))
	for from := 0; ; {
		next := bytes.Index(start[from:], size)
		if next < 0 {
			return nil, checkEmpty(start, shouldHaveCode)
		}
		end := from + next
		from = end + 1
		for n := 1; n*(idBytes+offsetBytes)+4 <= end; n++ {
			offsets := end - n*offsetBytes
			ids := offsets - n*idBytes
			if offset := word(offsets); offset < end+4 || offset >= word(offsets+offsetBytes) {
				break
			}
			if word(offsets) != end+4 || word(ids-4) != n {
				continue
			}
			combinations := make([]combination, n)
			for i := range combinations {
				combinations[i] = combination{int64(binary.LittleEndian.Uint64(start[ids+i*idBytes:])), uint32(word(offsets + i*offsetBytes))}
			}
			c.Seek(uint64(end + 4))
			return combinations, nil
		}
	}
}

// checkEmpty is for a file with no index, which ends with a count of 0. So may one that is cut off in its
// tables, so one whose name promises code must have no tables either.
func checkEmpty(file []byte, shouldHaveCode bool) error {
	const tablesAt, shortest = 0x30, 0x50
	hasBlock := bytes.Contains(file, []byte(lzmaMagic)) || bytes.Contains(file, []byte(unpack.ZstdMagic))
	if len(file) >= shortest && !hasBlock && (unpack.AllZeros(file[tablesAt:]) || !shouldHaveCode && unpack.AllZeros(file[len(file)-4:])) {
		return nil
	}
	return errors.New("it has no index that ends with its size, as when it is cut off")
}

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
	frameErr := frame.Decode(c.Peek(zstd.HeaderMaxSize))
	stored = c.Section(storedBytes)
	switch {
	case c.Err != nil:
		return nil, 0, nil, c.Err
	case kind != zstdAlone && kind != zstdFirstDictionary && kind != zstdSecondDictionary:
		return nil, 0, nil, unpack.Unreadablef("this Source 2 shader uses compression %d, which spvdb does not know", kind)
	case frameErr != nil || frame.DictionaryID == 0:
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
