package container

import (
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
	run := func(command string) {
		words := strings.Fields(command)
		spvtest.Run(t, dir, words[0], words[1:]...)
	}
	hashOf := func(name string) []string {
		return []string{fmt.Sprintf("%x", sha256.Sum256(spvtest.Read(t, filepath.Join(dir, name))))}
	}
	run("glslang -V a.frag -o a.spv")
	run("glslc a.frag -o c.spv")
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
		run(c[0])
		assert.Equal(t, hashOf(c[2]), hashesIn(t, filepath.Join(dir, c[1])), c[0])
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
