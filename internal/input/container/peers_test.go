package container

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func hashesIn(t *testing.T, path string) (hashes []string) {
	for _, line := range contents(t, path, defaults) {
		if words := strings.Fields(line); words[len(words)-1] != "skipped" {
			hashes = append(hashes, words[len(words)-1])
		}
	}
	return hashes
}

func TestWhatRealToolsPackComesBackTheSame(t *testing.T) {
	dir := spvtest.Files{
		"a.frag": spvtest.Read(t, spvtest.Repo("testdata/shaders/src/tonemap.frag")),
		"main.c": []byte("#include <stdint.h>\n#include \"vn.h\"\nint main(int n, char **v) { return code[n] == 0x07230203; }\n"),
	}.Write(t, t.TempDir())
	runLine(t, dir, "glslang -V a.frag -o a.spv")
	runLine(t, dir, "glslc a.frag -o c.spv")
	for _, c := range [][3]string{
		{"glslang -V a.frag --vn code -o vn.h", "vn.h", "a.spv"},
		{"glslang -V a.frag -x -o x.txt", "x.txt", "a.spv"},
		{"glslc a.frag -mfmt=c -o c.inc", "c.inc", "c.spv"},
		{"glslc a.frag -mfmt=num -o num.spv", "num.spv", "c.spv"},
		{"xxd -i a.spv xxd.h", "xxd.h", "a.spv"},
		{"cc main.c -o game", "game", "a.spv"},
		{"cc -O2 -shared -fPIC main.c -o libgame.so", "libgame.so", "a.spv"},
		{"zip game.apk libgame.so a.frag", "game.apk", "a.spv"},
		{"zip -0 stored.zip a.spv", "stored.zip", "a.spv"},
		{"tar cf a.tar a.spv", "a.tar", "a.spv"},
		{"tar czf nested.tgz game.apk", "nested.tgz", "a.spv"},
		{"gzip -k a.spv", "a.spv.gz", "a.spv"},
		{"zstd -19 a.tar", "a.tar.zst", "a.spv"},
	} {
		runLine(t, dir, c[0])
		assert.Equal(t, []string{hashOfFile(t, dir, c[2])}, hashesIn(t, filepath.Join(dir, c[1])), c[0])
	}
}

func TestExecutablesOfEachPlatform(t *testing.T) {
	dir := spvtest.Files{
		"go.mod": []byte("module game\ngo 1.26\n"), "a.spv": vertex,
		"main.go": []byte("package main\nimport _ \"embed\"\n//go:embed a.spv\nvar code string\nfunc main() { print(code) }\n"),
	}.Write(t, t.TempDir())
	for _, system := range []string{"linux", "windows", "darwin"} {
		t.Setenv("GOOS", system)
		spvtest.Run(t, dir, "go", "build", "-o", system)
		assert.Equal(t, []string{"vertex"}, hashesIn(t, filepath.Join(dir, system)), system)
	}
}

func TestArchivesFromFossilizeItself(t *testing.T) {
	list, err := os.ReadFile(spvtest.Shared(t, "foz/modules.sha256"))
	require.NoError(t, err)
	var want []string
	for line := range strings.Lines(string(list)) {
		want = append(want, strings.Fields(line)[0])
	}
	for _, name := range []string{"plain", "compressed"} {
		assert.ElementsMatch(t, want, hashesIn(t, spvtest.Shared(t, "foz/"+name+".foz")), name)
	}
}

func TestSamplesOfEveryEngineFormat(t *testing.T) {
	dir := spvtest.Shared(t, "formats/public")
	want := map[string][]string{}
	for _, row := range spvtest.Table(t, filepath.Join(dir, "expected.tsv")) {
		cells := strings.Split(row, "|")
		want[cells[0]] = append(want[cells[0]], cells[2])
	}
	samples, err := fs.Glob(os.DirFS(dir), "*/*")
	require.NoError(t, err)
	require.Greater(t, len(samples), len(want))
	for _, name := range samples {
		path := filepath.Join(dir, name)
		assert.Equal(t, want[name], hashesIn(t, path), name)

		// The same again as a stream, and as a source array.
		data := spvtest.Read(t, path)
		wrapped := spvtest.Files{"a.tar.gz": packtest.Gzip(packtest.Tar(spvtest.Files{name: data}))}
		if !strings.HasSuffix(name, ".h") {
			wrapped["a.h"] = []byte("const unsigned char data[] = {" + packtest.Listed(data, 1, "%d,") + "};")
		}
		scratch := wrapped.Write(t, t.TempDir())
		for outer := range wrapped {
			assert.Equal(t, want[name], hashesIn(t, filepath.Join(scratch, outer)), "%s in %s", name, outer)
		}
	}
}

// runLine runs a peer with arguments that hold no spaces.
func runLine(t *testing.T, dir, command string) {
	words := strings.Fields(command)
	spvtest.Run(t, dir, words[0], words[1:]...)
}

func hashOfFile(t *testing.T, dir, name string) string {
	return fmt.Sprintf("%x", sha256.Sum256(spvtest.Read(t, filepath.Join(dir, name))))
}

func TestArchivesFromRealTools(t *testing.T) {
	// 7-Zip filters what it takes for x86 code.
	program := packtest.Library(bytes.Repeat([]byte("\xe8\x01\x02\x00\x00"), 999), fragment, nil)
	dir := spvtest.Files{"a.spv": vertex, "b.so": program, "empty": nil}.Write(t, t.TempDir())
	runLine(t, dir, "tar cf a.tar a.spv b.so empty")
	for archive, command := range map[string]string{
		"a.tar.xz":    "xz -k --x86 --lzma2 a.tar",
		"a.tar.lzma":  "xz -k --format=lzma a.tar",
		"a.tar.bz2":   "bzip2 -k a.tar",
		"a.lz4":       "lz4 -BD a.tar a.lz4",
		"legacy.lz4":  "lz4 -l a.tar legacy.lz4",
		"a.7z":        "7z a a.7z a.spv b.so empty",
		"apart.7z":    "7z a -ms=off -mhc=off apart.7z a.spv b.so empty",
		"filtered.7z": "7z a -mf=BCJ2 filtered.7z a.spv b.so",
		"ppmd.7z":     "7z a -m0=PPMd ppmd.7z a.spv b.so",
		"lzma.zip":    "7z a -mm=LZMA lzma.zip a.spv b.so",
		"no-end.zip":  "7z a -mm=LZMA:eos=off no-end.zip a.spv b.so",
		"bzip2.zip":   "7z a -mm=BZip2 bzip2.zip a.spv b.so",
		"zip64.zip":   "zip -fz zip64.zip a.spv b.so",
	} {
		runLine(t, dir, command)
		assert.Equal(t, []string{"vertex", "fragment"}, hashesIn(t, filepath.Join(dir, archive)), command)
	}
	for archive, command := range map[string]string{
		"secret.7z": "7z a -pword secret.7z a.spv", "hidden.7z": "7z a -pword -mhe hidden.7z a.spv",
		"secret.zip": "zip -P word secret.zip a.spv",
	} {
		runLine(t, dir, command)
		holds(t, archive, spvtest.Read(t, filepath.Join(dir, archive)), ".*error: encrypted.*")
	}
	launcher := append([]byte("#!/bin/sh\n"), spvtest.Read(t, filepath.Join(dir, "zip64.zip"))...)
	adjusted := append([]byte("#!/bin/sh\n"), packtest.Zip(spvtest.Files{"a.spv": vertex, "b.spv": fragment})...)
	spvtest.Files{"zip64.run": launcher, "adjusted.run": adjusted}.Write(t, dir)
	runLine(t, dir, "zip -A adjusted.run")
	for _, name := range []string{"zip64.run", "adjusted.run"} {
		assert.Equal(t, []string{"vertex", "fragment"}, hashesIn(t, filepath.Join(dir, name)), name)
	}
}

func TestShadersFromQtsOwnTool(t *testing.T) {
	dir := spvtest.Files{
		"a.vert": []byte(`#version 440
			layout(location = 0) in vec4 position;
			layout(location = 0) out vec2 uv[2];
			struct Light { vec4 colour[2]; mat4 view; };
			layout(std140, binding = 0) uniform Frame { mat4 matrix; Light lights[3]; };
			layout(binding = 1) uniform sampler2D heights;
			void main() { uv[1] = lights[1].colour[0].xy; gl_Position = matrix * position + texture(heights, uv[1]); }`),
		"a.comp": []byte(`#version 440
			layout(local_size_x = 8) in;
			layout(std430, binding = 0) buffer Data { vec4 values[]; };
			layout(binding = 1, rgba8) writeonly uniform image2D picture;
			void main() { imageStore(picture, ivec2(gl_GlobalInvocationID), values[0]); }`),
	}.Write(t, t.TempDir())
	for _, command := range []string{
		"qsb -b --glsl 440 --hlsl 50 --msl 12 -o vert.qsb a.vert",
		"qsb -x spirv,100 -o standard.spv vert.qsb",
		"qsb -b -x spirv,100 -o batchable.spv vert.qsb",
		"qsb --glsl 440 -o comp.qsb a.comp",
		"qsb -x spirv,100 -o comp.spv comp.qsb",
	} {
		runLine(t, dir, command)
	}
	assert.ElementsMatch(t,
		[]string{"!/standard " + hashOfFile(t, dir, "standard.spv"), "!/batchable " + hashOfFile(t, dir, "batchable.spv")},
		contents(t, filepath.Join(dir, "vert.qsb"), defaults))
	assert.Equal(t, []string{hashOfFile(t, dir, "comp.spv")}, hashesIn(t, filepath.Join(dir, "comp.qsb")))

	runLine(t, dir, "qsb -e spirv,100 comp.qsb")
	assert.Equal(t, []string{"skipped"}, contents(t, filepath.Join(dir, "comp.qsb"), defaults))
}
