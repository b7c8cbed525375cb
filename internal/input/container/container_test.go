package container

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/spvparse"
)

var (
	vertex   = spvtest.Shader("Vertex")
	fragment = spvtest.Shader("Fragment", spvtest.Use("uv", "Input", "vec2<f32>", "Location 10"))
	both     = spvtest.Files{"a.spv": vertex, "dir/b.bin": fragment}
	defaults = Options{Limits: DefaultLimits}
)

// contents describes what Read finds in a file: each module by its name in this test, or its hash.
func contents(t testing.TB, path string, options Options) (list []string) {
	require.NoError(t, Read(path, options, func(f Found) error {
		what := fmt.Sprintf("%x", sha256.Sum256(f.Data))
		switch _, err := spvparse.Parse(f.Data); {
		case f.Err != nil:
			what = "error: " + f.Err.Error()
		case f.Skipped != "":
			what = "skipped"
		case f.SameAs != "":
			what = "same as " + f.SameAs
		case err != nil:
			what = "error: " + Diagnose(f.Data, err).Error()
		case bytes.Equal(f.Data, vertex):
			what = "vertex"
		case bytes.Equal(f.Data, fragment):
			what = "fragment"
		case bytes.Equal(f.Data, packtest.Tiny(0)):
			what = "first"
		case bytes.Equal(f.Data, packtest.Tiny(1)):
			what = "second"
		}
		list = append(list, strings.TrimSpace(f.Member+" "+what))
		return nil
	}))
	return list
}

func found(t testing.TB, name string, data []byte, options Options) []string {
	return contents(t, filepath.Join(spvtest.Files{name: data}.Write(t, t.TempDir()), name), options)
}

func TestEveryForm(t *testing.T) {
	inArchive := []string{"!/a.spv vertex", "!/dir/b.bin fragment"}
	inFossilize := []string{"!/0000000000000000 vertex", "!/0000000000000001 fragment"}
	second := fmt.Sprintf("!/%#x fragment", 5+len(vertex)+7)
	deepInside := slices.Concat(make([]byte, unpack.HeadBytes), vertex, make([]byte, unpack.HeadBytes))
	for name, c := range map[string]struct {
		data []byte
		want []string
	}{
		"no extension": {vertex, []string{"vertex"}},
		"a.pk3":        {packtest.Zip(both), inArchive},
		"windows.zip":  {packtest.Zip(spvtest.Files{`dir\a.spv`: vertex, "t.png": []byte("\x89PNG")}), []string{"!/dir/a.spv vertex", "!/t.png skipped"}},
		"a.tar":        {packtest.Tar(both), inArchive},
		"a.tar.gz":     {packtest.Gzip(packtest.Tar(both)), inArchive},
		"a.tar.zst":    {packtest.Zstd(packtest.Tar(both)), inArchive},
		"a.spv.gz":     {packtest.Gzip(vertex), []string{"!/a.spv vertex"}},
		"links.tar":    {packtest.Tar(both, &tar.Header{Name: "dir/c.spv", Typeflag: tar.TypeSymlink, Linkname: "../a.spv"}), append(inArchive[:2:2], "!/dir/c.spv same as !/a.spv")},
		"a.foz":        {packtest.Fossilize(false, vertex, fragment), inFossilize},
		"b.foz":        {packtest.Fossilize(true, vertex, fragment), inFossilize},
		"killed.foz":   {bytes.TrimSuffix(packtest.Fossilize(false, vertex, fragment), []byte{4}), inFossilize[:1]},
		"a.so":         {packtest.Library(vertex, fragment, nil), []string{"!/0x5 vertex", second}},
		"a.dll":        {slices.Concat([]byte("MZ"), vertex, fragment), []string{"!/0x2 vertex", fmt.Sprintf("!/%#x fragment", 2+len(vertex))}},
		"a.dylib":      {slices.Concat([]byte("\xcf\xfa\xed\xfe"), make([]byte, 256<<10-6), vertex), []string{"!/0x3fffe vertex"}},
		"stray.so":     {packtest.Library(vertex[:4], vertex[:20], nil), []string{"skipped"}},
		"a.apk":        {packtest.Zip(spvtest.Files{"lib/a.so": packtest.Library(vertex)}), []string{"!/lib/a.so!/0x5 vertex"}},
		"a.pak":        {deepInside, []string{"skipped"}},
		"a.rs":         {fmt.Appendf(nil, "pub const VERT: [u32; 9] = [%s];\nstatic FRAG: &[u8] = &[%s];", packtest.Listed(vertex, 4, "%#x_u32, "), packtest.Listed(fragment, 1, "%d,\n")), []string{"!/VERT vertex", "!/FRAG fragment"}},
		"a.go":         {fmt.Appendf(nil, "package a\n\nvar vert = []uint32{\n%s}\n", packtest.Listed(vertex, 4, "%d, // 1\n")), []string{"!/vert vertex"}},
		"a.py":         {fmt.Appendf(nil, "import os\nVERT = bytes([%s])\n", packtest.Listed(vertex, 1, "%#02x, # it's 2\n")), []string{"!/VERT vertex"}},
		"a.cpp":        {fmt.Appendf(nil, "\ufeffconst std::vector<uint32_t> vert = {\r\n%s};", packtest.Listed(vertex, 4, "0X%08XUL, /* 3 */\r\n")), []string{"!/vert vertex"}},
		"a.inc":        {[]byte(packtest.Listed(vertex, 4, "%#08x,")), []string{"!/array1 vertex"}},
		"magic.h":      {[]byte("const uint32_t magic = 0x07230203; int both[] = {0x07230203, 0x03022307};"), []string{"skipped"}},
	} {
		assert.Equal(t, c.want, found(t, name, c.data, defaults), name)
	}
	assert.Equal(t, []string{"!/0x1000 vertex"}, found(t, "a.pak", deepInside, Options{ScanAll: true, Limits: DefaultLimits}))
}

func TestNearMissesNameTheirCause(t *testing.T) {
	for cause, data := range map[string][]byte{
		"is empty":      nil,
		"only 2 bytes":  vertex[:2],
		"cut off":       vertex[:len(vertex)-4],
		"Git LFS":       []byte("version https://git-lfs.github.com/spec/v1\noid sha256:00\n"),
		"shader source": []byte("#version 450\nvoid main() {}\n"),
		"assembly text": []byte("OpCapability Shader\n"),
		"is DXBC":       []byte("DXBC\x00\x01SHEX"),
		"is DXIL":       []byte("DXBC\x00\x01DXIL"),
		"line-ending":   bytes.ReplaceAll(fragment, []byte("\n"), []byte("\r\n")),
		"89 50 4e 47":   []byte("\x89PNG\x00"),
	} {
		assert.Regexp(t, "^error: .*"+cause, strings.Join(found(t, "a.spv", data, defaults), "\n"))
	}
}

func TestADamagedArchiveKeepsWhatCameBefore(t *testing.T) {
	whole, foz, zipFile := packtest.Tar(both), packtest.Fossilize(false, vertex, fragment), packtest.Zip(both)
	foz[len(foz)-1]++
	flipped := slices.Clone(zipFile)
	flipped[bytes.Index(flipped, []byte("b.bin"))+40]++
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"inside.tar":  {whole[:3*tarBlock+20], `^!/a.spv vertex\n!/dir/b.bin error: unexpected EOF\nerror: damaged tar`},
		"between.tar": {whole[:2*tarBlock], `^!/a.spv vertex\nerror: damaged tar file: cut off`},
		"cut.tar.gz":  {packtest.Gzip(whole)[:len(packtest.Gzip(whole))-12], `^!/a.spv vertex\n(.*\n)?error: damaged`},
		"cut.tar.zst": {slices.Concat(packtest.Zstd(whole[:2*tarBlock]), packtest.Zstd(whole[2*tarBlock:])[:20]), `^!/a.spv vertex\nerror: damaged`},
		"cut.zip":     {zipFile[:len(zipFile)-30], `^error: damaged zip`},
		"bad.zip":     {flipped, `^!/a.spv vertex\n!/dir/b.bin error: `},
		"bad.foz":     {foz, `^!/0+ vertex\n!/0+1 error: .*checksum$`},
		"text.zip":    {[]byte("<html>"), `^error: named like an archive`},
		"cut.so":      {packtest.Library(vertex, fragment[:len(fragment)-4]), `^!/0x5 vertex\n!/0x\w+ error: .*cut off`},
	} {
		assert.Regexp(t, c.want, strings.Join(found(t, name, c.data, defaults), "\n"), name)
	}
}

func TestLimits(t *testing.T) {
	size := int64(len(vertex))
	nested := packtest.Zip(spvtest.Files{"b.zip": packtest.Zip(spvtest.Files{"a.spv": vertex})})
	for _, c := range []struct {
		data     []byte
		at, past Limits
		flag     string
	}{
		{vertex, Limits{ModuleSize: size, Nesting: 1, Expanded: 1}, Limits{ModuleSize: size - 1, Nesting: 1, Expanded: 1}, "--max-module-size"},
		{packtest.Gzip(vertex), Limits{ModuleSize: size, Nesting: 1, Expanded: size}, Limits{ModuleSize: size - 1, Nesting: 1, Expanded: size}, "--max-module-size"},
		{packtest.Library(vertex), Limits{ModuleSize: size, Nesting: 1, Expanded: 1}, Limits{ModuleSize: size - 1, Nesting: 1, Expanded: 1}, "--max-module-size"},
		{packtest.Gzip(vertex), Limits{ModuleSize: size, Nesting: 1, Expanded: size}, Limits{ModuleSize: size, Nesting: 1, Expanded: size - 1}, "--max-expanded-size"},
		{nested, Limits{ModuleSize: size, Nesting: 2, Expanded: 1 << 20}, Limits{ModuleSize: size, Nesting: 1, Expanded: 1 << 20}, "--max-nesting"},
	} {
		assert.Regexp(t, "vertex$", strings.Join(found(t, "a", c.data, Options{Limits: c.at}), "\n"))
		assert.Regexp(t, "error: .*"+c.flag, strings.Join(found(t, "a", c.data, Options{Limits: c.past}), "\n"))
	}
}

type countedReader struct{ bytes int }

func (c *countedReader) Read(p []byte) (int, error) {
	c.bytes += len(p)
	return len(p), nil
}

func TestAnAssetCostsOneSmallRead(t *testing.T) {
	var endless countedReader
	f := unpack.NewFinder(defaults, func(found Found) error { assert.Equal(t, NoModule, found.Skipped); return nil })
	f.Examine(&unpack.Entry{Name: "rock.ktx2", Rest: &endless, Size: -1})
	assert.Equal(t, unpack.HeadBytes, endless.bytes)
}
