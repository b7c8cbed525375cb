package packtest

import (
	"crypto/md5"
	"slices"
	"unicode/utf16"

	"github.com/spvdb/spvdb/internal/input/smolv"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/spvparse"
)

// Tiny is a library module with no code. generator tells one from another.
func Tiny(generator int) []byte {
	return little(0x07230203, 0x10000, generator, 1, 0, 2<<16|17, 1, 2<<16|17, 5, 3<<16|14, 0, 1)
}

// TinySMOLV decodes to Tiny(generator).
func TinySMOLV(generator int) []byte {
	const capability, memoryModel = "\x91\x02", "\xa0\x04"
	return little("LOMS", 0x01010000, generator, 1, 0, len(Tiny(0)),
		capability, "\x01", capability, "\x05", memoryModel, "\x00\x01")
}

// SMOLV encodes a module.
func SMOLV(module []byte) []byte { return smolv.Encode(must(spvparse.Parse(module))) }

// GodotCache holds the variants. An empty one is disabled.
func GodotCache(version int, variants ...[]byte) []byte {
	data := little("GDSC", version, len(variants))
	for _, variant := range variants {
		data = little(data, len(variant), variant)
	}
	return data
}

// godotReflection is a summary with its counts at the given offsets, and what they count.
func godotReflection(size, constants, sets, stages, nameLength int) []byte {
	const name = "Blit:0"
	summary := slices.Repeat([]byte{0xcd}, size)
	for offset, count := range map[int]int{constants: 1, sets: 2, stages: 2, nameLength: len(name)} {
		copy(summary[offset:], little(count))
	}
	return little(summary, padded([]byte(name)), 0, 1, zeros(20), zeros(16))
}

// GodotBinary is a variant of Godot 4.0 to 4.4, with Tiny(0) and, compressed, Tiny(1).
func GodotBinary(magic string, version int) []byte {
	var start []byte
	switch version {
	case 3:
		start = little(48, godotReflection(48, 8, 28, 40, 44))
	case 4:
		start = little(56, godotReflection(56, 12, 32, 44, 48))
	default:
		start = little(56, 0, godotReflection(56, 12, 32, 44, 48))
	}
	plain, frame := TinySMOLV(0), Zstd(TinySMOLV(1))
	return little(magic, version, start, 0, len(plain), 0, padded(plain), 1, len(plain), len(frame), padded(frame))
}

// GodotContainer is a variant of Godot 4.5 on, with Tiny(0) as it is and, compressed, Tiny(1).
func GodotContainer(api string, summaryBytes int) []byte {
	reflection := godotReflection(summaryBytes, 12, summaryBytes/2+8, summaryBytes/2+20, summaryBytes/2+24)
	plain, frame := Tiny(0), Zstd(TinySMOLV(1))
	return little("GRSC", 2, api, 1, 2, reflection, 0, 1,
		0, len(plain), 0, 0, plain, 1, len(frame), 0x10001, len(TinySMOLV(1)), padded(frame))
}

// GodotPack describes a .pck.
type GodotPack struct {
	Version, Flags int
	Files          spvtest.Files
	FileFlags      map[string]int
}

// After returns the pack, appended to a program if there is one.
func (p GodotPack) After(program []byte) []byte {
	const headerBytes, relative = 96, 2
	directory, content := little(len(p.Files)), []byte{}
	for _, name := range names(p.Files) {
		path, data := padded([]byte("res://"+name)), p.Files[name]
		directory = little(directory, len(path), path, uint64(len(content)), uint64(len(data)), md5.Sum(data), p.FileFlags[name])
		content = append(content, data...)
	}
	pack := little("GDPC", p.Version, 4, 5, 1, p.Flags)
	if p.Version == 2 {
		base := headerBytes + len(directory)
		if p.Flags&relative == 0 {
			base += len(program)
		}
		pack = little(pack, uint64(base), zeros(64), directory, content)
	} else {
		pack = little(pack, uint64(headerBytes), uint64(headerBytes+len(content)), zeros(56), content, directory)
	}
	if program == nil {
		return pack
	}
	return little(program, pack, uint64(len(pack)), "GDPC")
}

// QtCompress is Qt's qCompress.
func QtCompress(content []byte) []byte { return big(len(content), Zlib(content)) }

// QSBInflated is the inside of a .qsb: every kind of reflection record, GLSL, and the modules as variants.
func QSBInflated(version int, modules ...[]byte) []byte {
	since := func(first int, values ...any) []byte {
		if version < first {
			return nil
		}
		return big(values...)
	}
	name, dimensions := big(3, "abc"), big(1, 4)
	leaf := big(name, zeros(12), dimensions, zeros(9), 0)
	members := big(1, name, zeros(12), dimensions, zeros(9), 1, leaf)
	resources := big(1, name, zeros(24), since(5, dimensions), since(7, "\x00"))
	variables := big(resources, since(9, members))
	builtIns := big(1, 0, since(9, 0, dimensions))
	block := big(1, name, -1, zeros(12), members)
	data := big(version, 0, variables, variables, block, 1, name, 0, members, block, since(8, zeros(8)),
		resources, resources, zeros(12), since(6, resources, resources), since(7, zeros(16), builtIns, builtIns))
	data = big(data, len(modules)+1, 1, 440, 0, 0, name, name)
	for variant, module := range modules {
		data = big(data, 0, 100, 0, variant, len(module), module, name)
	}
	return big(data, 0, since(6, 0), since(7, 0))
}

// QSB is a whole .qsb.
func QSB(version int, modules ...[]byte) []byte { return QtCompress(QSBInflated(version, modules...)) }

// QtResource is a file as rcc stores it, in a .rcc or an executable. flags is 0, 1 for zlib or 4 for zstd.
func QtResource(flags int, content []byte) []byte {
	switch flags {
	case 1:
		content = QtCompress(content)
	case 4:
		content = Zstd(content)
	}
	return big(len(content), content)
}

// RCC holds the files in a folder named shaders.
func RCC(version, flags int, files spvtest.Files) []byte {
	var data, listed, tree []byte
	node := func(name string, flags, count, target int) {
		tree = big(tree, len(listed), uint16(flags), count, target, zeros(8*min(version-1, 1)))
		units := utf16.Encode([]rune(name))
		listed = big(listed, uint16(len(units)), 0, units)
	}
	node("", 2, 1, 1)
	node("shaders", 2, len(files), 2)
	for _, name := range names(files) {
		node(name, flags, 0, len(data))
		data = append(data, QtResource(flags, files[name])...)
	}
	const start = 24
	return big("qres", version, start+len(data)+len(listed), start, start+len(data), flags, data, listed, tree)
}

// Capture is a GFXReconstruct capture. It is the compression: 0 for none, 1 LZ4, 2 zlib and 3 zstd.
type Capture int

// Start is what precedes the blocks.
func (c Capture) Start() []byte { return little("GFXR", 0, 0, 1, 1, int(c)) }

// Block is a block of any type.
func (Capture) Block(kind int, content []byte) []byte {
	return little(uint64(len(content)), kind, content)
}

// Call is a block whose parameters hold the modules. Their pointers count elements of unit bytes.
func (c Capture) Call(id, unit int, modules ...[]byte) []byte {
	parameters := little(uint64(1), 0xe2, uint64(0xbeef), 16, 0x23, 0)
	for _, module := range modules {
		parameters = little(parameters, uint64(len(module)), 0xc4, uint64(0xf00d), uint64(len(module)/unit), module, zeros(28))
	}
	var stored []byte
	switch c {
	case 0:
		return c.Block(4, little(id, uint64(1), parameters))
	case 1:
		stored = LZ4Block(parameters)
	case 2:
		stored = Zlib(parameters)
	default:
		stored = Zstd(parameters)
	}
	return c.Block(0x80000004, little(id, uint64(1), uint64(len(parameters)), stored))
}

// Bgfx is a vertex shader with one uniform.
func Bgfx(version int, code []byte) []byte {
	data := little("VSH", uint8(version), 0)
	if version >= 6 {
		data = little(data, 0)
	}
	data = little(data, uint16(1), "\x03u_a", zeros(6+2*min(max(0, version-6)/2, 2)))
	if version == 4 {
		return little(data, uint16(len(code)), code, "\x00")
	}
	return little(data, len(code), code, "\x00\x02", uint16(1), uint16(16), uint16(64))
}

// Filament is a material with a dictionary of SMOL-V streams.
func Filament(pad bool, streams ...[]byte) []byte {
	start := little("SREV_TAM", 4, 70, "EMAN_TAM", 3, "ab\x00", "RIPS_CID")
	dictionary := little(1, len(streams))
	for _, stream := range streams {
		if pad {
			dictionary = little(dictionary, zeros(-(len(start)+4+len(dictionary))&7))
		}
		dictionary = little(dictionary, uint64(len(stream)), stream)
	}
	return little(start, len(dictionary), dictionary, "RIPS_TAM", 8, zeros(8))
}

// Samples has a file of each engine's format, and of each archive that needs a library of its own.
func Samples() spvtest.Files {
	a, b := spvtest.Shader("Vertex"), spvtest.Shader("Fragment")
	cache := GodotCache(4, nil, GodotContainer("SPVC", 64))
	const lz4Capture = Capture(1)
	assets := Unity6.File(Unity6.Shader("Unlit/Color", UnityStages([]string{"FOG"}, a, b)), Unity6.ComputeShader("Blur", spvtest.Compute()))
	vcs := VCS(64, VCSBlock(nil, a), VCSBlock(nil, b))
	library := UnrealLibrary{HashBytes: 20, Unit: 4, Compress: LZ4Block}.Of(a, b)
	return spvtest.Files{
		"a.smolv":    TinySMOLV(0),
		"a.cache":    cache,
		"game.exe":   GodotPack{Version: 3, Files: spvtest.Files{"shader_cache/a.cache": cache}}.After([]byte("MZ\x00")),
		"a.qsb":      QSB(9, a, b),
		"a.rcc":      RCC(3, 4, spvtest.Files{"a.qsb": QSB(6, a)}),
		"libqt.so":   Library(QtResource(1, QSB(8, b))),
		"a.gfxr":     little(lz4Capture.Start(), lz4Capture.Call(0x11041, 4, a, b)),
		"vs_a.bin":   Bgfx(11, a),
		"vs_a.bin.h": []byte("const uint8_t vs_a_spv[] = {" + Listed(Bgfx(11, a), 1, "%#x, ") + "};"),
		"a.filamat":  Filament(true, TinySMOLV(0), TinySMOLV(1)),
		"a.7z":       SevenZip("\x01\x00", spvtest.Files{"a.spv": a}),
		"a.tar.xz":   XZ(Tar(spvtest.Files{"a.spv": a})),
		"a.spv.z":    Zlib(a),
		"a.spv.lzma": LZMA(a),
		"a.spv.lz4":  LZ4(a),
		"a.spv.bz2":  Bzip2OfTiny(),

		"a.assets":           assets,
		"data.unity3d":       PlayerBundle.Of(spvtest.Files{"level0": assets}),
		"a.rdc":              RenderDoc(2).Of(RenderDocModule(0, 7, nil, a), RenderDocModule(0, 8, nil, b), RenderDocName(1105, 8, "sky")),
		"a_vulkan_50_vs.vcs": vcs,
		"a_dir.vpk":          VPK(2, "a", spvtest.Files{"a_vulkan_50_vs.vcs": vcs})["a_dir.vpk"],
		"a.ushaderbytecode":  library,
		"a.pak":              UnrealPak{Version: 11, Method: "Zlib", Compress: Zlib}.Of(spvtest.Files{"a.ushaderbytecode": library}),
	}
}
