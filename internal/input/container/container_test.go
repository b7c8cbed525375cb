package container

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/base/setting"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/spvparse"
)

var (
	vertex   = spvtest.Shader("Vertex")
	fragment = spvtest.Shader("Fragment", spvtest.Use("uv", "Input", "vec2<f32>", "Location 10"))
	both     = spvtest.Files{"a.spv": vertex, "dir/b.bin": fragment}
	defaults = Options{Limits: DefaultLimits}
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func fill(w io.Writer, data []byte) {
	_, err := w.Write(data)
	check(err)
}

func zipped(files spvtest.Files) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := w.Create(name)
		check(err)
		fill(member, files[name])
	}
	check(w.Close())
	return data.Bytes()
}

func tarred(files spvtest.Files, links ...*tar.Header) []byte {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		check(w.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))}))
		fill(w, files[name])
	}
	for _, link := range links {
		check(w.WriteHeader(link))
	}
	check(w.Close())
	return data.Bytes()
}

func compressed[W io.WriteCloser](open func(io.Writer) W, content []byte) []byte {
	var data bytes.Buffer
	w := open(&data)
	fill(w, content)
	check(w.Close())
	return data.Bytes()
}

func gzipped(content []byte) []byte { return compressed(gzip.NewWriter, content) }

func zstandard(content []byte) []byte { return zstd.EncodeTo(nil, content) }

func fossilized(format uint32, modules ...[]byte) []byte {
	data := []byte(fozMagic + "\x06")
	for i, module := range modules {
		var varints []byte
		for word := range slices.Chunk(module, 4) {
			varints = binary.AppendUvarint(varints, uint64(binary.LittleEndian.Uint32(word)))
		}
		payload := fmt.Appendf(nil, `{"shaderModules":{"%016x":{"varintOffset":0,"varintSize":%d,"codeSize":%d}}}`+"\x00%s", i, len(varints), len(module), varints)
		stored := payload
		if format == fozCompressed {
			stored = compressed(zlib.NewWriter, payload)
		}
		sizes := spvtest.Bytes([]uint32{uint32(len(stored)), format, crc32.ChecksumIEEE(stored), uint32(len(payload))}, binary.LittleEndian)
		data = slices.Concat(data, fmt.Appendf(nil, "%024x%016x", shaderModule, i), sizes, stored)
	}
	return data
}

func library(parts ...[]byte) []byte {
	return append([]byte("\x7fELF."), bytes.Join(parts, []byte("text\x00\x00\x00"))...)
}

func listed(module []byte, size int, layout string) string {
	var numbers []string
	for chunk := range slices.Chunk(module, size) {
		numbers = append(numbers, fmt.Sprintf(layout, binary.LittleEndian.Uint32(append(chunk, 0, 0, 0))))
	}
	return strings.Join(numbers, "")
}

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
	for name, c := range map[string]struct {
		data []byte
		want []string
	}{
		"no extension": {vertex, []string{"vertex"}},
		"a.pk3":        {zipped(both), inArchive},
		"windows.zip":  {zipped(spvtest.Files{`dir\a.spv`: vertex, "t.png": []byte("\x89PNG")}), []string{"!/dir/a.spv vertex", "!/t.png skipped"}},
		"a.tar":        {tarred(both), inArchive},
		"a.tar.gz":     {gzipped(tarred(both)), inArchive},
		"a.tar.zst":    {zstandard(tarred(both)), inArchive},
		"a.spv.gz":     {gzipped(vertex), []string{"!/a.spv vertex"}},
		"links.tar":    {tarred(both, &tar.Header{Name: "dir/c.spv", Typeflag: tar.TypeSymlink, Linkname: "../a.spv"}), append(inArchive[:2:2], "!/dir/c.spv same as !/a.spv")},
		"a.foz":        {fossilized(fozStored, vertex, fragment), inFossilize},
		"b.foz":        {fossilized(fozCompressed, vertex, fragment), inFossilize},
		"killed.foz":   {bytes.TrimSuffix(fossilized(fozStored, vertex, fragment), []byte{4}), inFossilize[:1]},
		"a.so":         {library(vertex, fragment, nil), []string{"!/0x5 vertex", second}},
		"a.dll":        {slices.Concat([]byte("MZ"), vertex, fragment), []string{"!/0x2 vertex", fmt.Sprintf("!/%#x fragment", 2+len(vertex))}},
		"a.dylib":      {slices.Concat([]byte("\xcf\xfa\xed\xfe"), make([]byte, 256<<10-6), vertex), []string{"!/0x3fffe vertex"}},
		"stray.so":     {library(vertex[:4], vertex[:20], nil), []string{"skipped"}},
		"a.apk":        {zipped(spvtest.Files{"lib/a.so": library(vertex)}), []string{"!/lib/a.so!/0x5 vertex"}},
		"a.pak":        {append([]byte("PAK\x00"), vertex...), []string{"skipped"}},
		"a.rs":         {fmt.Appendf(nil, "pub const VERT: [u32; 9] = [%s];\nstatic FRAG: &[u8] = &[%s];", listed(vertex, 4, "%#x_u32, "), listed(fragment, 1, "%d,\n")), []string{"!/VERT vertex", "!/FRAG fragment"}},
		"a.go":         {fmt.Appendf(nil, "package a\n\nvar vert = []uint32{\n%s}\n", listed(vertex, 4, "%d, // 1\n")), []string{"!/vert vertex"}},
		"a.py":         {fmt.Appendf(nil, "import os\nVERT = bytes([%s])\n", listed(vertex, 1, "%#02x, # it's 2\n")), []string{"!/VERT vertex"}},
		"a.cpp":        {fmt.Appendf(nil, "\ufeffconst std::vector<uint32_t> vert = {\r\n%s};", listed(vertex, 4, "0X%08XUL, /* 3 */\r\n")), []string{"!/vert vertex"}},
		"a.inc":        {[]byte(listed(vertex, 4, "%#08x,")), []string{"!/array1 vertex"}},
		"magic.h":      {[]byte("const uint32_t magic = 0x07230203; int both[] = {0x07230203, 0x03022307};"), []string{"skipped"}},
	} {
		assert.Equal(t, c.want, found(t, name, c.data, defaults), name)
	}
	assert.Equal(t, []string{"!/0x4 vertex"}, found(t, "a.pak", append([]byte("PAK\x00"), vertex...), Options{ScanAll: true, Limits: DefaultLimits}))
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
	whole, foz, zipFile := tarred(both), fossilized(fozStored, vertex, fragment), zipped(both)
	foz[len(foz)-1]++
	flipped := slices.Clone(zipFile)
	flipped[bytes.Index(flipped, []byte("b.bin"))+40]++
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"inside.tar":  {whole[:3*tarBlock+20], `^!/a.spv vertex\n!/dir/b.bin error: unexpected EOF\nerror: damaged tar`},
		"between.tar": {whole[:2*tarBlock], `^!/a.spv vertex\nerror: damaged tar file: cut off`},
		"cut.tar.gz":  {gzipped(whole)[:len(gzipped(whole))-12], `^!/a.spv vertex\n(.*\n)?error: damaged`},
		"cut.tar.zst": {slices.Concat(zstandard(whole[:2*tarBlock]), zstandard(whole[2*tarBlock:])[:20]), `^!/a.spv vertex\nerror: damaged`},
		"cut.zip":     {zipFile[:len(zipFile)-30], `^error: damaged zip`},
		"bad.zip":     {flipped, `^!/a.spv vertex\n!/dir/b.bin error: `},
		"bad.foz":     {foz, `^!/0+ vertex\n!/0+1 error: .*checksum$`},
		"text.zip":    {[]byte("<html>"), `^error: named like an archive`},
		"cut.so":      {library(vertex, fragment[:len(fragment)-4]), `^!/0x5 vertex\n!/0x\w+ error: .*cut off`},
	} {
		assert.Regexp(t, c.want, strings.Join(found(t, name, c.data, defaults), "\n"), name)
	}
}

func TestLimits(t *testing.T) {
	size := int64(len(vertex))
	nested := zipped(spvtest.Files{"b.zip": zipped(spvtest.Files{"a.spv": vertex})})
	for _, c := range []struct {
		data     []byte
		at, past Limits
		flag     string
	}{
		{vertex, Limits{size, 1, 1}, Limits{size - 1, 1, 1}, setting.ModuleSize},
		{gzipped(vertex), Limits{size, 1, size}, Limits{size - 1, 1, size}, setting.ModuleSize},
		{library(vertex), Limits{size, 1, 1}, Limits{size - 1, 1, 1}, setting.ModuleSize},
		{gzipped(vertex), Limits{size, 1, size}, Limits{size, 1, size - 1}, setting.ExpandedSize},
		{nested, Limits{size, 2, 1 << 20}, Limits{size, 1, 1 << 20}, setting.Nesting},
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
	f := finder{Options: defaults, deliver: func(found Found) error { assert.Equal(t, NoModule, found.Skipped); return nil }}
	f.examine(&entry{name: "rock.ktx2", rest: &endless, size: -1})
	assert.Equal(t, headBytes, endless.bytes)
}

func fuzz(f *testing.F, name string, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	limits := Limits{ModuleSize: 1 << 20, Nesting: 4, Expanded: 4 << 20}
	f.Fuzz(func(t *testing.T, data []byte) {
		members := map[string]int{}
		finder := finder{Options: Options{Limits: limits}, deliver: func(found Found) error {
			if members[found.Member]++; found.Data != nil {
				require.LessOrEqual(t, int64(len(found.Data)), limits.ModuleSize)
				require.Equal(t, 1, members[found.Member], "two modules have one path")
			}
			return nil
		}}
		content := bytes.NewReader(data)
		finder.examine(&entry{name: name, rest: content, random: content, size: content.Size()})
		require.NotEmpty(t, members, "a file must be accounted for")
	})
}

func FuzzFossilize(f *testing.F) {
	fuzz(f, "a.foz", fossilized(fozStored, vertex, fragment), fossilized(fozCompressed, vertex))
}

func FuzzExecutable(f *testing.F) { fuzz(f, "a.so", library(vertex, fragment, vertex[:30])) }

func FuzzSource(f *testing.F) {
	fuzz(f, "a.h", []byte("int a[] = {"+listed(vertex, 4, "%#xu, /* \"x\" */")+"};"), []byte(listed(vertex, 1, "%d,\n")))
}

func FuzzArchives(f *testing.F) {
	fuzz(f, "a.zip", zipped(both), zipped(both)[:200], tarred(both), gzipped(tarred(both)), zstandard(zipped(both)))
}
