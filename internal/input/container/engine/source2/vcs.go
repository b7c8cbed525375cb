package source2

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"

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
