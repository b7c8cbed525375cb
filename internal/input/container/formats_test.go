package container

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/spvparse"
)

// copied is the 7z coder that does nothing.
const copied = "\x01\x00"

// Facts of the formats, stated apart from their readers.
const (
	tarBlock, fozEntryBytes, szStartBytes = 512, 56, 32
	sevenZipMagic, szAES                  = "7z\xbc\xaf\x27\x1c", "\x06\xf1\x07\x01"
	fozMagic, filamentVersionTag          = "\x81FOSSILIZEDB\x00\x00\x00", "SREV_TAM"
	createShaderModule                    = 0x1103b
	oldestBgfx, newestBgfx                = 4, 11
	oldestQSB, newestQSB                  = 4, 9
	rccZlib, rccZstd                      = 1, 4
	packRelative                          = 2

	packFileEncrypted, packFileRemoved, packFileDelta = 1, 2, 4
)

// holds matches what is found in a file, a line for each, against a pattern for each.
func holds(t *testing.T, name string, data []byte, want ...string) {
	t.Helper()
	got := strings.Join(found(t, name, data, defaults), "\n")
	assert.Regexp(t, "^"+strings.Join(want, "\n")+"$", got, name)
}

func cut(data []byte, by int) []byte { return data[:len(data)-by] }

// patched returns a copy with other bytes at an offset.
func patched(data []byte, at int, with string) []byte {
	data = slices.Clone(data)
	copy(data[at:], with)
	return data
}

func zipOfLZMA(module []byte) []byte {
	stream := packtest.LZMA(module)
	return packtest.ZipBy(14, "a.spv", module, slices.Concat([]byte("\x09\x14\x05\x00"), stream[:5], stream[13:]))
}

func TestSMOLV(t *testing.T) {
	stream := packtest.TinySMOLV(0)
	holds(t, "a.spv", stream, "!/module first")
	holds(t, "a.so", packtest.Library(stream, []byte("LOMS"), stream), "!/0x5 first", `!/0x\w+ first`)
	holds(t, "cut", cut(stream, 1), "error: damaged smol-v file: .*byte 30: cut off")
	holds(t, "two", slices.Concat(stream, stream), "error: .*more follows the module, at byte 34")
	holds(t, "newer", patched(stream, 7, "\x02"), "error: this is SMOL-V of version 2, and spvdb reads 0 and 1")
	holds(t, "huge", patched(stream, 20, "\xfc\xff\xff\xff"), "error: .*--max-module-size.*")
	holds(t, "a.txt", []byte("LOMS is how it starts"), "skipped")
}

func TestGodotCaches(t *testing.T) {
	want := []string{"!/variant1/vertex first", "!/variant1/fragment second"}
	for name, variant := range map[string][]byte{
		"preview": packtest.GodotBinary("GVBD", 3), "4.0": packtest.GodotBinary("GSBD", 3),
		"4.2": packtest.GodotBinary("GSBD", 4), "4.4": packtest.GodotBinary("GSBD", 5),
		"4.5": packtest.GodotContainer("SPVC", 56), "4.6": packtest.GodotContainer("SPVC", 64),
	} {
		cache := packtest.GodotCache(3, nil, variant)
		holds(t, name, cache, want...)
		holds(t, name, cut(cache, 8), want[0], "error: damaged godot-cache file: variant 1: .* past the end")
		holds(t, name, packtest.Library(cache), "!/0x5"+want[0], "!/0x5"+want[1])
	}
	good := packtest.GodotBinary("GSBD", 4)
	holds(t, "one bad", packtest.GodotCache(3, cut(good, 90), good), "!/variant0 error: damaged .*", want[0], want[1])
	holds(t, "newer file", packtest.GodotCache(5, good), "error: .* cache of version 5, .*")
	holds(t, "all new", packtest.GodotCache(5, packtest.GodotBinary("GNEW", 1)), "error: .* cache of version 5, .*")
	holds(t, "newer variant", packtest.GodotCache(4, packtest.GodotBinary("GSBD", 6)), "!/variant0 error: .* version 6, .*")
	holds(t, "other summary", packtest.GodotCache(4, packtest.GodotContainer("SPVC", 72)), "!/variant0 error: .*neither.*")
	holds(t, "d3d12.cache", packtest.GodotCache(4, packtest.GodotContainer("D3DC", 64)), "skipped")
	holds(t, "metal.cache", packtest.GodotCache(3, packtest.GodotBinary("GMSL", 1)), "skipped")
	for _, version := range []int{13, 100} {
		holds(t, "script.gdc", packtest.GodotCache(version, []byte("tokens")), "skipped")
	}
}

func TestGodotPacks(t *testing.T) {
	want := []string{"!/a.spv vertex", "!/dir/b.bin fragment"}
	program := packtest.Library([]byte("GDPC"), nil)
	for _, pack := range []packtest.GodotPack{{Version: 2}, {Version: 2, Flags: packRelative}, {Version: 3}, {Version: 4}} {
		pack.Files = both
		holds(t, "a.pck", pack.After(nil), want...)
		holds(t, "game", pack.After(program), want...)
		holds(t, "signed", append(pack.After(program), "a signature"...), want...)
		holds(t, "after a script", pack.After(bytes.Repeat([]byte("#!\x00"), 2000)), want...)
	}
	pack := packtest.GodotPack{Version: 2, Files: both}
	whole := pack.After(nil)
	holds(t, "cut", cut(whole, 4), want[0], "!/dir/b.bin error: .*", "error: damaged godot-pack file: cut off at dir/b.bin")
	holds(t, "flipped", patched(whole, len(whole)-40, "!"), want[0], "!/dir/b.bin error: it fails its checksum")
	holds(t, "newer", patched(whole, 4, "\x05"), "error: this is a Godot pack of version 5, .*")
	holds(t, "godot 3", patched(whole, 4, "\x01"), "skipped")
	holds(t, "sparse", patched(whole, 20, "\x04"), "skipped")
	holds(t, "encrypted", patched(whole, 20, "\x01"), "error: this is an encrypted Godot pack.*")
	holds(t, "no header", patched(pack.After(program), len(program), "XXXX"),
		`!/0x\w+ vertex`, `!/0x\w+ fragment`, "error: .*where no pack starts")
	for flag, cause := range map[int]string{packFileEncrypted: "encrypted", packFileDelta: "a delta"} {
		pack.FileFlags = map[string]int{"a.spv": flag}
		holds(t, cause, pack.After(nil), "!/a.spv error: "+cause+".*", want[1])
	}
	pack.FileFlags = map[string]int{"a.spv": packFileRemoved}
	holds(t, "patch", pack.After(nil), want[1])
	holds(t, "sounds.pck", []byte("AKPK\x00\x00"), "skipped")
}

func TestQtShaders(t *testing.T) {
	for version := oldestQSB; version <= newestQSB; version++ {
		holds(t, fmt.Sprint(version), packtest.QSB(version, vertex, fragment), "!/standard vertex", "!/batchable fragment")
	}
	short := packtest.QtCompress(cut(packtest.QSBInflated(9, vertex, fragment), 40))
	holds(t, "short", short, "!/standard vertex", `error: damaged qsb file: once inflated, .* at byte \d+ run past the end`)
	holds(t, "cut.qsb", cut(packtest.QSB(9, vertex), 5), "!/standard vertex", "error: damaged qsb file: unexpected EOF")
	holds(t, "glsl.spv", packtest.QSB(9), "error: not SPIR-V.*")
	holds(t, "glsl.qsb", packtest.QSB(9), "skipped")
	holds(t, "newer", packtest.QSB(10, vertex), "error: this is a Qt shader of version 10, .*")
	holds(t, "older.qsb", packtest.QSB(3, vertex), "error: this is a Qt shader of version 3, .*")
	holds(t, "settings", packtest.QtCompress([]byte("no shader at all")), "skipped")
}

func TestQtResources(t *testing.T) {
	qsb := packtest.QSB(9, fragment)
	files := spvtest.Files{"a.spv": vertex, "b.txt": []byte("notes"), "é.qsb": qsb}
	for i, flags := range []int{0, rccZlib, rccZstd} {
		rcc := packtest.RCC(i+1, flags, files)
		holds(t, "a.rcc", rcc, "!/shaders/a.spv vertex", "!/shaders/b.txt skipped", "!/shaders/é.qsb!/standard fragment")
		holds(t, "cut.rcc", rcc[:binary.BigEndian.Uint32(rcc[8:])],
			`!/0x\w+ vertex`, `!/0x\w+!/standard fragment`, "error: damaged rcc file: its tree: .*")
		library := packtest.Library(packtest.QtResource(flags, vertex), packtest.QtResource(flags, files["b.txt"]),
			packtest.QtResource(flags, qsb), nil)
		holds(t, "a.so", library, `!/0x\w+ vertex`, `!/0x\w+!/standard fragment`)
	}
	rcc := packtest.RCC(1, 0, both)
	loop := patched(rcc, int(binary.BigEndian.Uint32(rcc[8:]))+14+10, "\x00\x00\x00\x00")
	holds(t, "loop.rcc", loop, `!/0x\w+ vertex`, `!/0x\w+ fragment`, "error: .*node 0 is reached twice.*")
	holds(t, "newer.rcc", patched(rcc, 7, "\x04"), "error: .* version 4, .*")
	holds(t, "embedded.so", packtest.Library(qsb), "!/0x5!/standard fragment")
	holds(t, "bad.so", packtest.Library(patched(qsb, len(qsb)-2, "xx")), "!/0x5 error: damaged qsb .*")
}

func TestCaptures(t *testing.T) {
	const updateBuffer, createGraphicsPipelines, createShaders = 0x11075, 0x11041, 0x112c7
	want := []string{
		"!/vkCreateShaderModule.2 vertex",
		"!/vkCreateGraphicsPipelines.3 vertex", "!/vkCreateGraphicsPipelines.3#2 fragment",
		"!/vkCreateShadersEXT.5 fragment",
	}
	for c := range packtest.Capture(4) {
		whole := slices.Concat(c.Start(), c.Block(3, slices.Repeat(vertex, 400)), c.Call(updateBuffer, 1, vertex),
			packtest.Capture(0).Call(createShaderModule, 4, vertex), c.Call(createGraphicsPipelines, 4, vertex, fragment),
			c.Call(createGraphicsPipelines, 4), c.Call(createShaders, 1, fragment))
		holds(t, "a.gfxr", whole, want...)
		holds(t, "a.gfxr.zst", packtest.Zstd(whole), "!/a.gfxr"+strings.Join(want, "\n!/a.gfxr"))
		holds(t, "cut", cut(whole, 9), want[0], want[1], want[2], `error: .*cut off in block 5, which starts at byte \d+`)
		holds(t, "cut", whole[:9000], "error: .*cut off in block 0, which starts at byte 24")
		holds(t, "glsl", append(c.Start(), c.Call(createShaderModule, 4, []byte("void"))...),
			"!/vkCreateShaderModule.0 error: .*no SPIR-V")
	}
	holds(t, "brotli", packtest.Capture(4).Start(), "error: .*compression 4.*")
	holds(t, "newer", patched(packtest.Capture(0).Start(), 4, "\x01"), "error: .* version 1, .*")
	holds(t, "README", []byte("GFXReconstruct is a tool"), "skipped")
}

func TestBgfx(t *testing.T) {
	for version := oldestBgfx; version <= newestBgfx; version++ {
		shader := packtest.Bgfx(version, vertex)
		holds(t, fmt.Sprint(version), shader, "!/vertex vertex")
		header := "static const uint8_t vs_spv[] =\n{\n" + packtest.Listed(shader, 1, "%#02x, // }/*0x1\n") + "};"
		holds(t, "vs.bin.h", []byte(header), "!/vs_spv vertex")
		holds(t, "glsl", packtest.Bgfx(version, []byte("void main() {}")), "skipped")
	}
	holds(t, "cut", cut(packtest.Bgfx(11, vertex), 20), "error: damaged bgfx file: .* at byte 32 run past the end")
	holds(t, "newer", packtest.Bgfx(12, vertex), "error: this is a bgfx shader of version 12, .*")
	holds(t, "newer glsl", packtest.Bgfx(12, []byte("void main() {}")), "skipped")
}

func TestFilament(t *testing.T) {
	want := []string{"!/shader0 first", "!/shader1 second"}
	for _, pad := range []bool{true, false} {
		material := packtest.Filament(pad, packtest.TinySMOLV(0), packtest.TinySMOLV(1))
		holds(t, "a.filamat", material, want...)
		holds(t, "joined.bin", slices.Concat(material, material), want[0], want[1], "!/shader0#2 first", "!/shader1#2 second")
		holds(t, "a.so", packtest.Library(material, []byte(filamentVersionTag), nil), "!/0x5"+want[0], "!/0x5"+want[1])
		holds(t, "cut", cut(material, 25), want[0], "error: damaged filament file: shader 1: .*")
	}
	holds(t, "opengl.filamat", packtest.Filament(true)[:31], "skipped")
}

func TestCompressorsAreKnownByContent(t *testing.T) {
	for name, compress := range map[string]func([]byte) []byte{
		"xz": packtest.XZ, "lz4": packtest.LZ4, "a.lzma": packtest.LZMA,
	} {
		archive := compress(packtest.Tar(both))
		holds(t, name, archive, "!/a.spv vertex", "!/dir/b.bin fragment")
		for by := 1; by < 24; by++ {
			holds(t, name, cut(archive, by), "(.*\n)*error: damaged .*")
		}
	}
	halves := packtest.Tar(both)
	for _, compress := range []func([]byte) []byte{packtest.XZ, packtest.LZ4} {
		holds(t, "joined", append(compress(halves[:1024]), compress(halves[1024:])...), "!/a.spv vertex", "!/dir/b.bin fragment")
	}
	holds(t, "a.pak", packtest.Bzip2OfTiny(), "!/a first")
	holds(t, "a.txt", []byte("BZh9 is how it starts"), "skipped")
}

func TestZipMethods(t *testing.T) {
	holds(t, "bzip2", packtest.ZipBy(12, "a.spv", packtest.Tiny(0), packtest.Bzip2OfTiny()), "!/a.spv first")
	holds(t, "lzma", zipOfLZMA(vertex), "!/a.spv vertex")
	holds(t, "zstd", packtest.ZipBy(93, "a.spv", vertex, packtest.Zstd(vertex)), "!/a.spv vertex")
	holds(t, "xz", packtest.ZipBy(95, "a.spv", vertex, packtest.XZ(vertex)), "!/a.spv vertex")
	holds(t, "ppmd", packtest.ZipBy(98, "a.spv", vertex, vertex), "!/a.spv error: .*unsupported compression.*")
}

func TestAnArchiveAmongOtherBytes(t *testing.T) {
	const a, b = "!/a.spv vertex", "!/b.spv fragment"
	stored, deflated := packtest.ZipBy(0, "a.spv", vertex, vertex), packtest.Zip(spvtest.Files{"b.spv": fragment})
	script, filler := []byte("#!/bin/sh\n"), bytes.Repeat([]byte("#"), 100_000)
	for name, prefix := range map[string][]byte{
		"script": script, "long script": slices.Concat(script, filler), "program": packtest.Library(),
	} {
		holds(t, name, slices.Concat(prefix, stored), a)
		holds(t, name, packtest.Zip(spvtest.Files{"in": slices.Concat(prefix, deflated)}), "!/in"+b)
	}
	holds(t, "middle.zip", slices.Concat(filler, stored, filler), a)
	holds(t, "filler after", slices.Concat(stored, filler), a)
	holds(t, "two", slices.Concat(stored, deflated), a, b)
	holds(t, "module after", slices.Concat(deflated, vertex), b, `!/0x\w+ vertex`)
	holds(t, "module before", packtest.Library(vertex, deflated), "!/0x5 vertex", b)
	holds(t, "tar.gz after", slices.Concat(deflated, packtest.Gzip(packtest.Tar(spvtest.Files{"a.spv": vertex}))), b, `!/0x\w+`+a)
	holds(t, "first cut", slices.Concat(cut(deflated, 30), stored), a, "error: damaged zip file: .*lost its directory")
	holds(t, "cut after a script", slices.Concat(script, cut(deflated, 30)), "error: damaged zip .*lost its directory")
	two := packtest.Zip(spvtest.Files{"a.spv": vertex, "b.spv": fragment})
	const oneDirectoryEntry = "\x33"
	holds(t, "wrong directory size", patched(two, len(two)-10, oneDirectoryEntry), a, b)
	holds(t, "second cut", slices.Concat(stored, cut(deflated, 30)), a, `!/0x\w+ error: damaged zip .*`)
	holds(t, "after an empty one", slices.Concat(packtest.Zip(nil), vertex), "!/0x16 vertex")
	holds(t, "large.zip", filler, "error: named like an archive.*")
	tarFile := packtest.Tar(spvtest.Files{"a.spv": vertex})
	holds(t, "two.tar", slices.Concat(tarFile, tarFile), a, "!/0x800"+a)
}

func TestSevenZip(t *testing.T) {
	want := []string{"!/a.spv vertex", "!/dir/b.bin fragment"}
	archive := packtest.SevenZip(copied, both)
	holds(t, "any name", archive, want...)
	holds(t, "setup.exe", packtest.Library([]byte(sevenZipMagic), archive, nil), want...)
	holds(t, "flipped", patched(archive, 80, "!"), "!/a.spv error: it fails its checksum", want[1])
	holds(t, "cut", cut(archive, 1), "error: damaged 7z file: cut off before its directory")
	holds(t, "empty.7z", packtest.SevenZipOf(nil, nil), "skipped")
	holds(t, "aes", packtest.SevenZip("\x04"+szAES, both), "error: encrypted.*")
	holds(t, "4 GiB dictionary", packtest.SevenZip("\x21\x21\x01\x28", both), "error: .*dictionary of more than 256 MiB.*")
	holds(t, "4 billion files", packtest.SevenZipOf(nil, []byte("\x01\x05\xf0\xff\xff\xff\xff\x00\x00")), "error: .*counts.*")
}

func TestWhatCannotBeOpenedIsNamed(t *testing.T) {
	for _, kind := range unopenedKinds {
		holds(t, "a.dat", []byte(kind.magic+"\x00\x01"), "error: this is "+strings.Split(kind.what, " (")[0]+".*")
	}
	rar := spvtest.Files{"a.spv": vertex, "b": []byte("Rar!\x1a\x07\x01\x00")}
	holds(t, "a.zip", packtest.Zip(rar), "!/a.spv vertex", "!/b error: this is a RAR archive.*")
	for _, start := range []string{"", fozMagic[:7], fozMagic + "\x06"} {
		holds(t, "killed.foz", []byte(start), "skipped")
	}
}

func TestSourceLiterals(t *testing.T) {
	words := func(layout string) string { return packtest.Listed(vertex, 4, layout) }
	each := func(layout string) string { return packtest.Listed(vertex, 1, layout) }
	var signed strings.Builder
	for _, b := range vertex {
		fmt.Fprintf(&signed, "%d,", int8(b))
	}
	for name, text := range map[string]string{
		"cast.h":       "const char code[] = {" + each("(unsigned char)%#x, ") + "};",
		"static.h":     "std::array<uint8_t, 9> code{" + each("static_cast<std::uint8_t>(%d),\n") + "};",
		"byte.h":       "const std::byte code[] = {" + strings.TrimSuffix(each("std::byte{%#x},"), ",") + "};",
		"macro.h":      "namespace a { const uint32_t code[] = {" + words("UINT32_C(%#x),") + "}; }",
		"characters.h": "const char code[] = {" + each(`'\x%x',`) + "};",
		"signed.h":     "const int8_t code[] = {" + signed.String() + "};",
		"halves.h":     "const uint16_t code[] = {" + packtest.Listed(vertex, 2, "%#x,") + "};",
		"longs.h":      "const uint64_t code[] = {" + packtest.Listed(vertex, 8, "%#xull,") + "};",
		"define.h":     "#  define code \\\r\n{" + words("%#x, \\\r\n") + "}\n#define SIZE 4\n",
		"bare.h":       "#define code " + strings.TrimSuffix(words("%#x,"), ",") + "\n#define SIZE 4\n",
		"quote.h":      `const char quote = '"'; [[maybe_unused]] const uint32_t code[] = {` + words("%#x,") + "};",
		"directive.h":  "const uint32_t code[] = {\n" + words("%#x,\n#line 3\n") + "};",
		"attribute.rs": "#[rustfmt::skip] pub const code: &'static [u8] = &[" + each("%d as u8,") + "];",
		"Code.cs":      "var code = new byte[] {" + each("unchecked((byte)0x%02X), ") + "};",
		"string.c":     "const char code[] =\n" + each("\"\\x%x\"\n") + ";",
		"octal.c":      `const char *code = "` + each(`\%o`) + `";`,
		"string.rs":    `const code: &[u8] = b"` + each("\\x%02x\\\n    ") + `";`,
		"string.go":    fmt.Sprintf("var code = %q +\n\t%q\n", vertex[:50], vertex[50:]),
		"bytes.py":     "code = (\n" + each("  b'\\x%02x'  # it's\n") + ")\n",
		"hex.py":       `code = bytes.fromhex("` + each("%02x") + `")`,
		"base64.js":    `const code = "` + base64.StdEncoding.EncodeToString(vertex) + `";`,
	} {
		want := "!/code vertex"
		if name == "hex.py" || name == "Code.cs" {
			want = `!/\w+ vertex`
		}
		holds(t, name, []byte(text), want)
	}
	array := func(data []byte) []byte { return []byte("char code[] = {" + packtest.Listed(data, 1, "%d,") + "};") }
	holds(t, "two.h", array(slices.Concat(vertex, fragment)), "!/code!/0x0 vertex", `!/code!/0x\w+ fragment`)
	holds(t, "header.h", array(slices.Concat([]byte("head"), vertex, []byte("tail"))), "!/code vertex")
	holds(t, "cut.h", array(cut(vertex, 6)), "!/code error: .*")
	holds(t, "smolv.h", array(packtest.TinySMOLV(0)), "!/code first")
	holds(t, "qrc.cpp", array(packtest.QtResource(0, packtest.QSB(9, vertex))), "!/code!/0x4!/standard vertex")
	holds(t, "icon.h", array(packtest.Gzip(make([]byte, 9000))), "skipped")
	holds(t, "table.h", fmt.Appendf(nil, "Code all[] = {{9, {%s}}, {9, {%[1]s}}};", words("%#x,")), `!/\w+ vertex`, `!/\w+ vertex`)
}

func TestEveryFormatKeepsToTheLimits(t *testing.T) {
	for name, data := range packtest.Samples() {
		within := func(limits Limits) string {
			return strings.Join(found(t, name, data, Options{Limits: limits}), "\n")
		}
		assert.NotContains(t, within(DefaultLimits), "error", name)
		assert.Contains(t, within(Limits{ModuleSize: 44, Nesting: 8, Expanded: 1 << 20}), "--max-module-size", name)
		assert.Contains(t, within(Limits{ModuleSize: 1 << 20, Nesting: 0, Expanded: 1 << 20}), "--max-nesting", name)
		if !strings.HasPrefix(name, "vs_a.bin") { // they hold it uncompressed
			assert.Contains(t, within(Limits{ModuleSize: 1 << 20, Nesting: 8, Expanded: 44}), "--max-expanded-size", name)
		}
	}
}

// A cut may fall where nothing that matters follows, but it never loses a module unseen.
func TestNoCutPassesInSilence(t *testing.T) {
	read := func(name string, data []byte) (modules, errors int) {
		f := unpack.NewFinder(defaults, func(found Found) error {
			if _, err := spvparse.Parse(found.Data); err == nil {
				modules++
			} else if found.Skipped == "" {
				errors++
			}
			return nil
		})
		e := &unpack.Entry{Name: name}
		e.SetContent(unpack.InMemory(data))
		f.Examine(e)
		return modules, errors
	}
	for name, data := range packtest.Samples() {
		if unpack.HasExtension(name, ".exe", ".so", ".h") { // nothing promises that they hold anything
			continue
		}
		all, _ := read(name, data)
		const firstPromise = 36
		for size := min(firstPromise, len(data)-8); size < len(data); size++ {
			modules, errors := read(name, data[:size])
			assert.True(t, modules == all || errors > 0, "%s cut to %d bytes", name, size)
		}
	}
}
