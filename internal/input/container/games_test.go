package container

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func renderDocChunks() [][]byte {
	const contents, unmap, pipelines, shaderObjects, everyFigure, long = 3, 1004, 1022, 1200, 0xf0000, 0x100000
	return [][]byte{
		packtest.RenderDocModule(everyFigure, 7, nil, vertex),
		packtest.RenderDocChunk(contents|long, nil, vertex, nil),
		packtest.RenderDocChunk(unmap, nil, vertex, nil),
		packtest.RenderDocModule(long, 8, bytes.Repeat([]byte{1}, 77), fragment),
		packtest.RenderDocModule(0, 9, nil, packtest.Tiny(0)),
		packtest.RenderDocChunk(pipelines, []byte("decoy"), vertex[:24], nil),
		packtest.RenderDocChunk(shaderObjects, []byte("flags"), fragment, []byte("\x04\x00\x00\x00main")),
		packtest.RenderDocName(1105, 8, "first name"),
		packtest.RenderDocName(1105, 8, `shaders\sky.frag`),
		packtest.RenderDocName(1092, 9, "marked"),
		packtest.RenderDocName(1105, 10, "a buffer"),
	}
}

func TestRenderDoc(t *testing.T) {
	want := []string{"!/vkCreateShaderModule.7 vertex", "!/shaders/sky.frag fragment", "!/marked first", "!/chunk6 fragment"}
	for _, r := range []packtest.RenderDoc{0, 2, 4} {
		whole := r.Of(renderDocChunks()...)
		holds(t, "a.rdc", whole, want...)
		holds(t, "a.gz", packtest.Gzip(whole), "!/a"+strings.Join(want, "\n!/a"))
		holds(t, "cut", whole[:len(whole)/2], want[0], `(.*\n)*error: damaged renderdoc file: cut off in chunk \d+`)
		holds(t, "glsl", r.Of(packtest.RenderDocModule(0, 1, nil, []byte("void"))), "!/chunk0 error: .*no SPIR-V")
	}
	const openGLES = 9
	holds(t, "gles.rdc", packtest.RenderDoc(2).Start(openGLES, 1, 1), "skipped")
	holds(t, "newer", patched(packtest.RenderDoc(0).Of(), 8, "\x03"), "error: .* of version 0x103, .*")

	// A size whose low byte is zero reads the same a byte later.
	round := slices.Concat(packtest.Tiny(0), bytes.Repeat([]byte("\x00\x00\x01\x00"), (0x400-len(packtest.Tiny(0)))/4))
	assert.Equal(t, found(t, "a.spv", round, defaults)[0],
		strings.TrimPrefix(found(t, "a.rdc", packtest.RenderDoc(0).Of(packtest.RenderDocModule(0, 1, nil, round)), defaults)[0], "!/vkCreateShaderModule.1 "))
}

func TestRenderDocsPiecesOfLZ4AreChained(t *testing.T) {
	chunk := packtest.RenderDocModule(0, 1, nil, vertex)
	const literals = 5
	length := len(chunk) - literals - 4 - 15
	// One match that copies the piece before, and the literals that must end a block.
	again := slices.Concat([]byte{0x0f, byte(len(chunk)), byte(len(chunk) >> 8)}, bytes.Repeat([]byte{255}, length/255),
		[]byte{byte(length % 255), literals << 4}, chunk[len(chunk)-literals:])
	const r = packtest.RenderDoc(2)
	stored := slices.Concat(r.Pieces(chunk, 100), []byte{byte(len(again)), 0, 0, 0}, again)
	holds(t, "a.rdc", append(r.Start(8, len(stored), 2*len(chunk)), stored...),
		"!/vkCreateShaderModule.1 vertex", "!/vkCreateShaderModule.1#2 vertex")
}

const vcsName = "sky_vulkan_50_ps.vcs"

func classicVCS() []byte {
	return packtest.VCS(64, packtest.VCSBlock(nil, vertex, fragment), packtest.VCSBlock(nil, fragment))
}

func TestSource2Shaders(t *testing.T) {
	want := []string{"!/combo0/0 vertex", "!/combo0/1 fragment", "!/combo5/0 fragment"}
	for _, name := range []string{vcsName, "sky_android_vulkan_40_rtx.vcs", "any name"} {
		holds(t, name, classicVCS(), want...)
		holds(t, name, packtest.VCS(64), "skipped")
		holds(t, name, append(cut(classicVCS(), 20), 0, 0, 0, 0), "error: damaged vcs file: it has no index.*")
	}
	for _, name := range []string{"sky_pc_50_ps.vcs", "sky_mobile_gles_31_vs.vcs", "sky_vulkan_50_features.vcs", "sky_vulkan_50_psrs.vcs"} {
		holds(t, name, classicVCS(), "skipped")
	}
	holds(t, vcsName, packtest.VCS(72), "error: this is a Source 2 shader of version 72, .*")
	holds(t, vcsName, patched(classicVCS(), 0, "x"), "error: damaged vcs file: it starts like neither.*")
	holds(t, vcsName, nil, "error: damaged vcs file: .*")
	holds(t, "meeting.vcs", []byte("BEGIN:VCALENDAR\n"), "skipped")
}

func TestSource2ShadersThatNeedADictionary(t *testing.T) {
	right, other := packtest.ZstdDictionary(0x2bc2fa87), packtest.ZstdDictionary(0x255df362)
	dir := spvtest.Files{"right": right, "other": other, "text": []byte("no dictionary")}.Write(t, t.TempDir())
	blocks := [][]byte{packtest.VCSBlock(right, vertex), packtest.VCSBlock(right, fragment)}
	for version, want := range map[int]string{69: "!/combo0/0 vertex\n!/combo5/0 fragment", 70: "!/block0/0 vertex\n!/block1/0 fragment"} {
		with := func(names ...string) string {
			options := defaults
			for _, name := range names {
				options.Dictionaries = append(options.Dictionaries, filepath.Join(dir, name))
			}
			return strings.Join(found(t, "any name", packtest.VCS(version, blocks...), options), "\n")
		}
		assert.Equal(t, want, with("other", "right"))
		assert.Regexp(t, "^error: .*dictionary 0x2BC2FA87.*--vcs-dictionary$", with())
		assert.Regexp(t, "^error: .*dictionary 0x2BC2FA87.*--vcs-dictionary$", with("other"))
		assert.Regexp(t, "^error: .*text is not a zstd dictionary.*$", with("text"))
		assert.Regexp(t, "^error: .*gone: .*$", with("gone"))
	}
}

func packageOfShaders(version int) spvtest.Files {
	shader := packtest.VCS(64, packtest.VCSBlock(nil, vertex))
	return packtest.VPK(version, "pak", spvtest.Files{
		"a_vulkan_50_vs.vcs": shader, "s/b_vulkan_50_vs.vcs": shader, "s/c_pc_50_vs.vcs": shader, "t/rock.vtex_c": vertex,
	})
}

func TestSource2Packages(t *testing.T) {
	want := []string{
		"!/a_vulkan_50_vs.vcs!/combo0/0 vertex", "!/s/b_vulkan_50_vs.vcs!/combo0/0 vertex",
		"!/s/c_pc_50_vs.vcs skipped", "!/t/rock.vtex_c skipped",
	}
	for _, version := range []int{1, 2} {
		holdsAmong(t, packageOfShaders(version), "pak_dir.vpk", want...)
	}
	files := packageOfShaders(2)
	holdsAmong(t, files, "pak_000.vpk", "skipped")
	holdsAmong(t, without(files, "pak_002.vpk"), "pak_dir.vpk", want...)
	holdsAmong(t, without(files, "pak_000.vpk"), "pak_dir.vpk", want[0], "!/pak_000.vpk error: the archive pak_000.vpk is missing.*", want[2], want[3])
	holdsAmong(t, without(files, "pak_dir.vpk"), "pak_000.vpk", "error: .* its pak_dir.vpk is missing.*")
	holds(t, "a.tar", packtest.Tar(files), `(!/pak_00\d.vpk skipped\n){3}!/pak_dir.vpk`+strings.Join(want, "\n!/pak_dir.vpk"))
	holds(t, "a.vpk", patched(files["pak_dir.vpk"], 4, "\x03"), "error: this is a VPK of version 3, .*")

	whole := files["pak_000.vpk"]
	files["pak_000.vpk"] = cut(whole, 1)
	holdsAmong(t, files, "pak_dir.vpk", want[0], "!/s/b.* error: pak_000.vpk is cut off.*", want[2], want[3])
	files["pak_000.vpk"] = patched(whole, 10, "!")
	holdsAmong(t, files, "pak_dir.vpk", want[0], "!/s/b.* error: .*checksum", want[2], want[3])
}

const libraryName = "ShaderArchive-Game-SF_VULKAN_SM5.ushaderbytecode"

var (
	unreal4     = packtest.UnrealLibrary{HashBytes: 20, Unit: 4, Compress: packtest.LZ4Block}
	libraryRows = []string{"!/(01)+/vertex vertex", "!/(02)+/fragment fragment"}
)

func oodle(content []byte) []byte { return append([]byte{0x8c, 0x0a}, content[:20]...) }

func TestUnrealLibraries(t *testing.T) {
	for _, l := range []packtest.UnrealLibrary{
		unreal4, {HashBytes: 20, Unit: 1}, {HashBytes: 20, Unit: 1, Compress: packtest.Zlib}, {HashBytes: 8, Unit: 1, Compress: packtest.Zstd},
	} {
		holds(t, libraryName, l.Of(vertex, fragment), libraryRows...)
		holds(t, "any name", l.Of(vertex, fragment), libraryRows...)
		holds(t, libraryName, cut(l.Of(vertex, fragment), 1), "error: damaged unreal-library file: .*cut off")
	}
	byOodle, direct3D := packtest.UnrealLibrary{HashBytes: 20, Unit: 1, Compress: oodle}.Of(vertex, fragment), []byte("DXBC and so on")
	holds(t, libraryName, byOodle, "error: .* 2 shaders .* Oodle.*r.Shaders.CompressionFormat=1.*")
	holds(t, "ShaderArchive-Game-PCD3D_SM6-PCD3D_SM6.ushaderbytecode", byOodle, "skipped")
	holds(t, "a.ushaderbytecode", unreal4.Of(direct3D), "skipped")
	holds(t, "a.ushaderbytecode", unreal4.Of(vertex, direct3D), libraryRows[0], "error: .*no SPIR-V is found in 1 shader")
	holds(t, libraryName, unreal4.Of(direct3D), "error: .*no SPIR-V is found in 1 shader")
	holds(t, libraryName, patched(unreal4.Of(vertex), 0, "\x01"), "error: .*version 1: .*IoStore.*")
	holds(t, libraryName, patched(unreal4.Of(vertex), 0, "\x03"), "error: .*of version 3, .*")
	holds(t, "global.utoc", []byte("-==--==--==--==-\x03\x00\x00\x00"), "error: .*IoStore.*bUseIoStore=False.*")
}

var paks = []packtest.UnrealPak{
	{Version: 1},
	{Version: 2},
	{Version: 3, Method: "Zlib", Compress: packtest.Zlib},
	{Version: 7, Method: "Zlib", Compress: packtest.Zlib, Wide: true},
	{Version: 8, Is422: true, Method: "Gzip", Compress: packtest.Gzip},
	{Version: 8, Method: "LZ4", Compress: packtest.LZ4Block},
	{Version: 9, Method: "Zstd", Compress: packtest.Zstd},
	{Version: 10, Unpacked: true, Wide: true},
	{Version: 11, Method: "Zlib", Compress: packtest.Zlib},
}

func TestUnrealPaks(t *testing.T) {
	files := spvtest.Files{"A.uasset": vertex, libraryName: unreal4.Of(vertex, fragment)}
	rows := func(within string) []string {
		library := within + "!/Game/" + libraryName
		return []string{within + "!/Game/A.uasset skipped", library + libraryRows[0], library + libraryRows[1]}
	}
	for _, p := range paks {
		pak := p.Of(files)
		holds(t, fmt.Sprint("version ", p.Version), pak, rows("")...)
		holds(t, "a.obb", packtest.Zip(spvtest.Files{"a.pak": pak}), rows("!/a.pak")...)
		holds(t, "a.pak", cut(pak, 1), "error: damaged unreal-pak file: it has no footer.*")
	}
	asset, pak := rows("")[0], packtest.UnrealPak{Version: 11}.Of(files)
	holds(t, "a.pak", packtest.UnrealPak{Version: 11, Method: "Oodle", Compress: slices.Clone[[]byte]}.Of(files),
		asset, ".*ushaderbytecode error: compressed by Oodle.*")
	holds(t, "a.pak", packtest.UnrealPak{Version: 11, Flags: 1}.Of(files), asset, ".*ushaderbytecode error: encrypted.*")
	holds(t, "a.pak", patched(pak, len(pak)-205, "\x01"), "error: this Unreal pak is encrypted.*")
	holds(t, "a.pak", patched(pak, len(pak)-200, "\x0c"), "error: this is an Unreal pak of version 12, .*")
	holds(t, "a.pak", replaced(pak, "A.uasset", "B"), "(.*\n)*error: damaged unreal-pak file: its index: .*checksum")
	holds(t, "a.pak", pak[:12], "error: .*no footer.*")
	holds(t, "resources.pak", []byte("\x05\x00\x00\x00\x01\x00\x00\x00"), "skipped")

	const cache = "GlobalShaderCache-SF_VULKAN_SM5.bin"
	files[cache] = []byte("maps")
	holds(t, "a.pak", packtest.UnrealPak{Version: 11}.Of(files), append(rows(""), "!/Game/"+cache+" skipped")...)
	holds(t, "a.pak", packtest.UnrealPak{Version: 11}.Of(without(files, libraryName)), asset, ".*bin error: .*bShareMaterialShaderCode=True.*")
}
