package packtest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/pierrec/lz4/v4"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// LZ4Block has no frame.
func LZ4Block(content []byte) []byte {
	stored := zeros(lz4.CompressBlockBound(len(content)))
	return stored[:must(lz4.CompressBlock(content, stored, nil))]
}

// RawLZMA is the properties and then the data, with no size between them.
func RawLZMA(content []byte) []byte {
	stream := LZMA(content)
	return slices.Concat(stream[:5], stream[13:])
}

// Unity builds files as one release of the engine does.
type Unity struct {
	Release   string
	Format    int  // of serialized files
	Layout    int  // of a shader's entries
	Trees     bool // the files have type trees
	Flat      bool // a platform has one block, and no segments
	Lists     int  // of pairs after a shader's name
	FiveSlots bool
}

// UnityReleases has a release for each layout that differs.
var UnityReleases = []Unity{
	{Release: "2017.4.40f1", Format: 17, Layout: 201708220, Flat: true, Lists: 1, Trees: true, FiveSlots: true},
	{Release: "2019.2.21f1", Format: 19, Layout: 201806140, Flat: true, Lists: 1, Trees: true, FiveSlots: true},
	{Release: "2019.4.30f1", Format: 21, Layout: 201806140, Lists: 1, Trees: true},
	{Release: "2020.3.45f1", Format: 22, Layout: 201806140, Lists: 1},
	{Release: "2021.1.28f1", Format: 22, Layout: 201806140, Lists: 2},
	{Release: "0.0.0", Format: 22, Layout: 201806140, Lists: 1},
	{Release: "0.0.0", Format: 22, Layout: 202012090, Lists: 2, Trees: true},
	Unity6,
}

// Unity6 is as a player has it.
var Unity6 = Unity{Release: "6000.0.23f1", Format: 22, Layout: 202012090, Lists: 2}

// UnityObject is an object of a serialized file.
type UnityObject struct {
	Class   int
	Content []byte
}

// UnityVariant has a stream of SMOL-V for each slot that it uses.
type UnityVariant struct {
	Keywords []string
	Streams  map[int][]byte
}

func unityBytes[T string | []byte](content T) []byte {
	return little(len(content), padded([]byte(content)))
}

func (u Unity) entry(v UnityVariant) []byte {
	var keywords []byte
	for _, keyword := range v.Keywords {
		keywords = append(keywords, unityBytes(keyword)...)
	}
	keywords = little(len(v.Keywords), keywords)
	if u.Layout == 201806140 {
		keywords = little(0, keywords) // they are all local
	}
	slots := 6
	if u.FiveSlots {
		slots = 5
	}
	var code, streams []byte
	for slot := range slots {
		code = little(code, 4+8*slots+len(streams), len(v.Streams[slot]))
		streams = append(streams, v.Streams[slot]...)
	}
	if code = little(0, code, streams); len(streams) == 0 {
		code = nil
	}
	return little(u.Layout, 25, zeros(16), keywords, unityBytes(code), 0, 0)
}

// Segments gives each variant a segment of its own, if the release has them, after an entry of parameters.
func (u Unity) Segments(variants ...UnityVariant) [][]byte {
	entries := [][]byte{little(u.Layout, 25, unityBytes("UnityPerDraw"), 1, 2)}
	for _, v := range variants {
		entries = append(entries, u.entry(v))
	}
	table := little(len(entries))
	if u.Flat {
		at := 4 + 8*len(entries)
		for _, entry := range entries {
			table, at = little(table, at, len(entry)), at+len(entry)
		}
		return [][]byte{little(table, slices.Concat(entries...))}
	}
	table = little(table, 4+12*len(entries), len(entries[0]), 0)
	for i := 1; i < len(entries); i++ {
		table = little(table, 0, len(entries[i]), i)
	}
	entries[0] = little(table, entries[0])
	return entries
}

// Shader has code for OpenGL ES and, if it has variants, for Vulkan.
func (u Unity) Shader(name string, variants ...UnityVariant) UnityObject {
	if variants == nil {
		return u.ShaderOf(name, nil)
	}
	return u.ShaderOf(name, u.Segments(variants...))
}

// ShaderOf takes Vulkan's segments before they are compressed.
func (u Unity) ShaderOf(name string, vulkan [][]byte) UnityObject {
	platforms := [][][]byte{{little(0, "#version 300 es")}}
	ids := little(9)
	if vulkan != nil {
		platforms, ids = append(platforms, vulkan), little(ids, 18)
	}
	var blob []byte
	offsets, stored, sizes := little(len(platforms)), little(len(platforms)), little(len(platforms))
	for _, segments := range platforms {
		if !u.Flat {
			offsets, stored, sizes = little(offsets, len(segments)), little(stored, len(segments)), little(sizes, len(segments))
		}
		for _, segment := range segments {
			block := LZ4Block(segment)
			offsets, stored, sizes = little(offsets, len(blob)), little(stored, len(block)), little(sizes, len(segment))
			blob = append(blob, block...)
		}
	}
	return UnityObject{48, little(u.description(name), len(platforms), ids, offsets, stored, sizes, unityBytes(blob), 0, 0, 0)}
}

// StrippedShader has no platform.
func (u Unity) StrippedShader(name string) UnityObject {
	return UnityObject{48, little(u.description(name), zeros(4*8))}
}

func (u Unity) description(name string) []byte {
	tags := little(1, unityBytes("RenderType"), unityBytes("Opaque"))
	return little(unityBytes(""), 1, 1, 1, tags, 100, unityBytes(name), unityBytes("StandardShaderGUI"), unityBytes(""), zeros(4*u.Lists), 0)
}

// ComputeShader has the modules as its kernels.
func (Unity) ComputeShader(name string, modules ...[]byte) UnityObject {
	content := little(unityBytes(name), 1, 21, 0, len(modules))
	for _, module := range modules {
		content = little(content, unityBytes("Main"), unityBytes(module), 3, 8, 8, 1)
	}
	return UnityObject{72, content}
}

// File is a serialized file. It has a script before the objects.
func (u Unity) File(objects ...UnityObject) []byte {
	objects = append([]UnityObject{{114, []byte("script")}}, objects...)
	start, nodeBytes := 48, 32
	if u.Format < 22 {
		start = 20
	}
	if u.Format < 19 {
		nodeBytes = 24
	}
	const android = 13
	metadata, data := little(u.Release, "\x00", android, u.Trees, len(objects)), []byte{}
	for _, o := range objects {
		metadata = little(metadata, o.Class, "\x00\xff\xff", zeros(16))
		if o.Class == 114 {
			metadata = little(metadata, zeros(16))
		}
		if u.Trees {
			metadata = little(metadata, 1, 5, zeros(nodeBytes), "Base\x00")
		}
		if u.Trees && u.Format >= 21 {
			metadata = little(metadata, 1, 0)
		}
	}
	metadata = little(metadata, len(objects))
	for i, o := range objects {
		data = padded(data)
		metadata = little(padded(metadata), uint64(i+1), len(data))
		if u.Format >= 22 {
			metadata = little(metadata, 0)
		}
		metadata, data = little(metadata, len(o.Content), i), append(data, o.Content...)
	}
	metadata = little(metadata, zeros(12))
	dataAt := start + len(metadata)
	if u.Format < 22 {
		return big(len(metadata), dataAt+len(data), u.Format, dataAt, 0, metadata, data)
	}
	return big(0, 0, u.Format, 0, 0, len(metadata), uint64(dataAt+len(data)), uint64(dataAt), zeros(8), metadata, data)
}

// UnityPieces cuts a file as an Android build does.
func UnityPieces(name string, content []byte, size int) spvtest.Files {
	pieces := spvtest.Files{}
	for piece := range slices.Chunk(content, size) {
		pieces[fmt.Sprint(name, ".split", len(pieces))] = piece
	}
	return pieces
}

// UnityBundle describes a bundle.
type UnityBundle struct {
	Format    int
	Release   string
	Flags     int // with the method of the table
	Method    int // of the blocks: 0 none, 1 LZMA, 2 LZ4
	BlockSize int // 128 KiB unless it is set
	Padded    bool
}

// UnityBlock is a block as it is stored.
type UnityBlock struct{ Size, Stored int }

// UnityNode is a file in a bundle.
type UnityNode struct {
	Name string
	Size int
}

func unityCompress(method int, content []byte) []byte {
	switch method {
	case 1:
		return RawLZMA(content)
	case 2, 3:
		return LZ4Block(content)
	}
	return content
}

// Of returns the bundle of some files. Those with no extension, or with .assets, are marked as serialized.
func (b UnityBundle) Of(files spvtest.Files) []byte {
	var content, stored []byte
	var nodes []UnityNode
	var blocks []UnityBlock
	for _, name := range names(files) {
		nodes, content = append(nodes, UnityNode{name, len(files[name])}), append(content, files[name]...)
	}
	for block := range slices.Chunk(content, cmp.Or(b.BlockSize, 128<<10)) {
		packed := unityCompress(b.Method, block)
		blocks, stored = append(blocks, UnityBlock{len(block), len(packed)}), append(stored, packed...)
	}
	before, after := b.Around(blocks, nodes)
	return slices.Concat(before, stored, after)
}

// Around returns what comes before and after the blocks.
func (b UnityBundle) Around(blocks []UnityBlock, nodes []UnityNode) (before, after []byte) {
	table, size, offset := big(zeros(16), len(blocks)), 0, 0
	for _, block := range blocks {
		table, size = append(table, big(block.Size, block.Stored, uint16(b.Method))...), size+block.Stored
	}
	table = big(table, len(nodes))
	for _, node := range nodes {
		flags := 4
		if _, extension, _ := bytes.Cut([]byte(node.Name), []byte(".")); len(extension) > 0 && string(extension) != "assets" {
			flags = 0
		}
		table, offset = big(table, uint64(offset), uint64(node.Size), flags, node.Name, "\x00"), offset+node.Size
	}
	stored := unityCompress(b.Flags&0x3f, table)
	before = big("UnityFS\x00", b.Format, "5.x.x\x00", b.Release, "\x00")
	sizeAt := len(before)
	before = big(before, uint64(0), len(stored), len(table), b.Flags)
	if b.Format >= 7 || b.Padded {
		before = big(before, zeros(-len(before)&15))
	}
	if b.Flags&0x80 != 0 {
		after = stored
	} else {
		before = big(before, stored)
	}
	if b.Flags&0x200 != 0 {
		before = big(before, zeros(-len(before)&15))
	}
	binary.BigEndian.PutUint64(before[sizeAt:], uint64(len(before)+size+len(after)))
	return before, after
}

// PlayerBundle is as the data.unity3d of Unity 6.
var PlayerBundle = UnityBundle{Format: 8, Release: Unity6.Release, Flags: 0x243, Method: 3}

// UnityStages returns a variant of modules, each in the slot of its place. A nil one leaves its slot empty.
func UnityStages(keywords []string, modules ...[]byte) UnityVariant {
	v := UnityVariant{Keywords: keywords, Streams: map[int][]byte{}}
	for slot, module := range modules {
		if module != nil {
			v.Streams[slot] = SMOLV(module)
		}
	}
	return v
}
