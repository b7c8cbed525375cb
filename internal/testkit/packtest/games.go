package packtest

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"hash/crc32"
	"math/bits"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// RenderDoc is the compression of a capture: 0 for none, 2 LZ4 and 4 zstd.
type RenderDoc int

// Start is what precedes the frame's data. Driver 8 is Vulkan.
func (r RenderDoc) Start(driver, stored, size int) []byte {
	header := little(zeros(16), uint16(1), uint16(1), 3, "jpg", uint64(7), driver, "\x04Api\x00", zeros(16))
	return little("RDOC\x00\x00\x00\x00", 0x102, 16+len(header), header,
		0, 1, uint64(stored), uint64(size), uint64(1), int(r), 6, "frame\x00")
}

// Pieces compresses a part of a frame. Its LZ4 is not chained.
func (r RenderDoc) Pieces(frame []byte, size int) (stored []byte) {
	if r == 0 {
		return frame
	}
	compress := LZ4Block
	if r == 4 {
		compress = Zstd
	}
	for piece := range slices.Chunk(frame, size) {
		packed := compress(piece)
		stored = append(append(stored, little(len(packed))...), packed...)
	}
	return stored
}

// Of is a capture of Vulkan with these chunks.
func (r RenderDoc) Of(chunks ...[]byte) []byte {
	frame := slices.Concat(chunks...)
	stored := r.Pieces(frame, 200)
	return little(r.Start(8, len(stored), len(frame)), stored, "a later section")
}

func paddedTo64(data []byte) []byte { return little(data, zeros(-len(data)&63)) }

func chunkHeader(first, size int) []byte {
	header := little(first)
	if first&0x10000 != 0 {
		header = little(header, 2, zeros(16))
	}
	header = little(header, zeros(8*bits.OnesCount(uint(first&0xe0000))), size)
	if first&0x100000 != 0 {
		header = little(header, 0)
	}
	return header
}

// RenderDocChunk has an id with any flags. An array of bytes, if it is not nil, lies between before and after.
func RenderDocChunk(first int, before, array, after []byte) []byte {
	headerBytes := len(chunkHeader(first, 0))
	body := before
	if array != nil {
		body = little(body, uint64(len(array)), uint64(len(array)))
		body = little(body, zeros(-(headerBytes+len(body))&63), array)
	}
	return paddedTo64(little(chunkHeader(first, len(body)+len(after)), body, after))
}

// RenderDocModule is vkCreateShaderModule. chain stands for what pNext leads to.
func RenderDocModule(flags, id int, chain, module []byte) []byte {
	return RenderDocChunk(1019|flags, little(uint64(1), 16, len(chain) > 0, chain, 0), module, little(false, uint64(id)))
}

// RenderDocName names an object.
func RenderDocName(chunk, id int, name string) []byte {
	return RenderDocChunk(chunk, little(uint64(id), len(name), name), nil, nil)
}

// ZstdDictionary returns a dictionary with this id.
func ZstdDictionary(id uint32) []byte {
	a, b := spvtest.Shader("Vertex"), spvtest.Compute()
	return must(zstd.BuildDict(zstd.BuildDictOptions{
		ID: id, History: a, Contents: [][]byte{b, spvtest.Shader("Fragment"), spvtest.RayShader()}, Offsets: [3]int{1, 4, 8},
	}))
}

// VCSBlock holds modules. With no dictionary it is compressed by LZMA.
func VCSBlock(dictionary []byte, modules ...[]byte) []byte {
	content := []byte("odd")
	for _, module := range modules {
		content = little(content, 4, len(module), module, "trailer")
	}
	if dictionary == nil {
		stored := RawLZMA(content)
		return little(len(stored)+12, "LZMA", len(content), len(stored)-5, stored)
	}
	stored := must(zstd.NewWriter(nil, zstd.WithEncoderDict(dictionary), zstd.WithEncoderConcurrency(1))).EncodeAll(content, nil)
	return little(-3, len(content), len(stored), stored)
}

// VCS is a Source 2 shader, whose combinations have the ids 0, 5, 10 and so on. From version 70 it is a resource.
func VCS(version int, blocks ...[]byte) []byte {
	if version >= 70 {
		return little(32, uint16(12), uint16(version), 8, 0, "DATA", zeros(12), slices.Concat(blocks...))
	}
	data := little("vcs2", version, zeros(36), 14, zeros(28), len(blocks))
	if blocks == nil {
		return data
	}
	at := len(data) + 12*len(blocks) + 4
	var offsets []byte
	for i, block := range blocks {
		data, offsets, at = little(data, uint64(5*i)), little(offsets, at), at+len(block)
	}
	return little(data, offsets, at, slices.Concat(blocks...))
}

// VPK returns NAME_dir.vpk and its numbered archives. A member's first 5 bytes are in the tree. The rest of
// the first follows the tree, and each other has an archive of its own.
func VPK(version int, name string, files spvtest.Files) spvtest.Files {
	const preloaded = 5
	all := spvtest.Files{}
	var tree, inline []byte
	for i, member := range names(files) {
		content, archive := files[member], i-1
		if i == 0 {
			archive, inline = 0x7fff, content[preloaded:]
		} else {
			all[fmt.Sprintf("%s_%03d.vpk", name, archive)] = content[preloaded:]
		}
		stem, extension, _ := strings.Cut(path.Base(member), ".")
		folder := strings.Replace(path.Dir(member), ".", " ", 1)
		tree = little(tree, extension, "\x00", folder, "\x00", stem, "\x00", crc32.ChecksumIEEE(content),
			uint16(preloaded), uint16(archive), 0, len(content)-preloaded, uint16(0xffff), content[:preloaded], "\x00\x00")
	}
	all[name+"_dir.vpk"] = little(0x55aa1234, version, len(tree)+1, zeros(16*(version-1)), tree, "\x00", inline)
	return all
}

// UnrealLibrary describes a .ushaderbytecode.
type UnrealLibrary struct {
	HashBytes int
	Unit      int                 // of a module's length: 4 or 1
	Compress  func([]byte) []byte // nil for none
}

// Of gives shader i a hash of the byte i+1, and the stage of a vertex shader if i is 0, or else a fragment shader.
func (l UnrealLibrary) Of(modules ...[]byte) []byte {
	var hashes, entries, code []byte
	for i, module := range modules {
		shader := little("a header", zeros(41), len(module)/l.Unit, module, "tail")
		stored := shader
		if l.Compress != nil {
			stored = l.Compress(shader)
		}
		hashes = little(hashes, bytes.Repeat([]byte{byte(i + 1)}, l.HashBytes))
		entries, code = little(entries, uint64(len(code)), len(stored), len(shader), uint8(3*min(i, 1))), append(code, stored...)
	}
	return little(2, 1, zeros(l.HashBytes), len(modules), hashes, 1, zeros(16), len(modules), entries, 1, zeros(16), 1, 0, code)
}

// UnrealPak describes a .pak.
type UnrealPak struct {
	Version  int
	Is422    bool   // version 8 as it first was
	Method   string // empty for none
	Compress func([]byte) []byte
	Flags    int  // of each member
	Unpacked bool // from version 10, the records are plain
	Wide     bool // names are UTF-16
}

func (p UnrealPak) text(s string) []byte {
	if p.Wide {
		units := utf16.Encode([]rune(s + "\x00"))
		return little(-len(units), units)
	}
	return little(len(s)+1, s, "\x00")
}

// member returns a record without its offset, and the data.
func (p UnrealPak) member(at int, content []byte) (record, data []byte) {
	const blockSize = 150
	var blocks [][]byte
	method := little(0)
	if data = content; p.Method != "" {
		for block := range slices.Chunk(content, blockSize) {
			blocks = append(blocks, p.Compress(block))
		}
		method, data = little(1), slices.Concat(blocks...)
	}
	if p.Is422 {
		method = method[:1]
	}
	record = little(uint64(len(data)), uint64(len(content)), method, zeros(8*(2-min(p.Version, 2))), sha1.Sum(data))
	if blocks != nil {
		record = little(record, len(blocks))
		start := 8 + len(record) + 16*len(blocks) + 5
		if p.Version < 5 {
			start += at
		}
		for _, block := range blocks {
			record, start = little(record, uint64(start), uint64(start+len(block))), start+len(block)
		}
	}
	if p.Version >= 3 {
		record = little(record, uint8(p.Flags), blockSize)
	}
	return record, data
}

// Of mounts the files at Game/.
func (p UnrealPak) Of(files spvtest.Files) []byte {
	var pak, listed, packed, plain []byte
	directory := little(1, p.text("/"), len(files))
	for i, name := range names(files) {
		record, data := p.member(len(pak), files[name])
		listed = little(listed, p.text(name), uint64(len(pak)), record)
		if p.Unpacked {
			directory, plain = little(directory, p.text(name), -i-1), little(plain, uint64(len(pak)), record)
		} else {
			directory, packed = little(directory, p.text(name), len(packed)), little(packed, uint32(1<<31|0x3f), 150, len(pak), 0)
		}
		pak = little(pak, uint64(0), record, data)
	}
	region := func(content []byte) []byte {
		pak = append(pak, content...)
		return little(uint64(len(pak)-len(content)), uint64(len(content)), sha1.Sum(content))
	}
	if p.Version >= 10 {
		unpacked := 0
		if p.Unpacked {
			unpacked = len(files)
		}
		listed = little(uint64(0), 1, region(zeros(8)), 1, region(directory), len(packed), packed, unpacked, plain)
	}
	footer := little(zeros(17), 0x5a6f12e1, p.Version, region(little(p.text("../../../Game/"), len(files), listed)))
	if p.Version == 9 {
		footer = little(footer, false)
	}
	if p.Version >= 8 {
		footer = little(footer, p.Method, zeros(4*32-len(p.Method)))
	}
	if p.Version >= 8 && !p.Is422 {
		footer = little(footer, zeros(32))
	}
	return little(pak, footer)
}
