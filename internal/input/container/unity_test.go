package container

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var unity6 = packtest.Unity6

func litShader(u packtest.Unity) packtest.UnityObject {
	return u.Shader("Custom/Lit",
		packtest.UnityStages([]string{"SHADOWS", "FOG"}, vertex, fragment),
		packtest.UnityStages([]string{"STRIPPED"}),
		packtest.UnityStages([]string{"FOG", "SHADOWS"}, vertex))
}

// litRows is what litShader gives within a container.
func litRows(within string) []string {
	return []string{
		within + `!/Custom/Lit/0\+FOG\+SHADOWS/vertex vertex`,
		within + `!/Custom/Lit/0\+FOG\+SHADOWS/fragment fragment`,
		within + `!/Custom/Lit/1\+FOG\+SHADOWS/vertex vertex`,
	}
}

// holdsAmong is holds for a file with others beside it.
func holdsAmong(t *testing.T, files spvtest.Files, name string, want ...string) {
	t.Helper()
	got := contents(t, filepath.Join(files.Write(t, t.TempDir()), name), defaults)
	assert.Regexp(t, "^"+strings.Join(want, "\n")+"$", strings.Join(got, "\n"), name)
}

func replaced(data []byte, old, with string) []byte {
	return patched(data, bytes.Index(data, []byte(old)), with)
}

func TestEveryLayoutOfUnity(t *testing.T) {
	for _, u := range packtest.UnityReleases {
		file := u.File(litShader(u), u.Shader("For/OpenGL"), u.StrippedShader("For/Servers"), u.ComputeShader("Blur", packtest.Tiny(0), packtest.Tiny(1)))
		holds(t, u.Release, file, append(litRows(""), "!/Blur/0/compute first", "!/Blur/1/compute second")...)
		holds(t, u.Release, u.File(u.Shader("For/OpenGL")), "skipped")
		holds(t, u.Release, cut(file, 1), "error: .* cut off: it has .*")
	}
}

func TestUnitysVariantsCarryTheirKeywordsAndStages(t *testing.T) {
	control := spvtest.Shader("TessellationControl")
	file := unity6.File(unity6.Shader("A/../B!/Lit", packtest.UnityStages([]string{"FOG"}, vertex, fragment, nil, control)))
	var got []string
	filename := filepath.Join(spvtest.Files{"level0": file}.Write(t, t.TempDir()), "level0")
	require.NoError(t, Read(filename, Options{Records: true, Limits: DefaultLimits}, func(f Found) error {
		if f.Record != nil {
			got = append(got, fmt.Sprint(f.Member, " ", f.Hash, f.Record.Stages))
		} else {
			got = append(got, fmt.Sprint(f.Member, " ", f.Variant.Source, " ", f.Variant.Defines.JSON()))
		}
		return nil
	}))
	assert.Equal(t, []string{
		`!/B_/Lit/0+FOG/vertex A/../B!/Lit {"FOG":"1"}`,
		`!/B_/Lit/0+FOG/fragment A/../B!/Lit {"FOG":"1"}`,
		`!/B_/Lit/0+FOG/tess_control A/../B!/Lit {"FOG":"1"}`,
		`!/B_/Lit/0+FOG B_/Lit/0+FOG[{Vertex vertex main} {Fragment fragment main} {TessellationControl tess_control main}]`,
	}, got)
}

func TestUnitysShadersThatCannotBeRead(t *testing.T) {
	plain := unity6.Shader("Plain", packtest.UnityStages(nil, vertex))
	file := unity6.File(plain)
	holds(t, "twice", unity6.File(plain, plain), "!/Plain/0/vertex vertex", "!/Plain#2/0/vertex vertex")
	holds(t, "nameless", unity6.File(unity6.Shader("\x01", packtest.UnityStages(nil, vertex))), `!/\w+/0/vertex vertex`)
	holds(t, "newer", patched(file, 11, "\x17"), "error: this is a serialized file of Unity of version 23, .*")
	holds(t, "editor", replaced(file, "f1\x00\x0d\x00\x00\x00", "f1\x00\xfe\xff\xff\xff"), "skipped")
	holds(t, "no table", unity6.File(packtest.UnityObject{Class: 48, Content: vertex}, plain),
		"!/object2 error: no table of programs .*", "!/Plain/0/vertex vertex")
	holds(t, "two tables", unity6.File(packtest.UnityObject{Class: 48, Content: slices.Repeat(plain.Content, 2)}),
		"!/object2 error: damaged unity file: more than one place .*")
	broken := packtest.UnityVariant{Streams: map[int][]byte{0: packtest.SMOLV(vertex), 1: cut(packtest.SMOLV(fragment), 3)}}
	holds(t, "stream", unity6.File(unity6.Shader("A", broken)), "!/A/0/vertex vertex", "!/A/0/fragment error: SMOL-V: .*")

	future := unity6
	future.Layout = 1
	holds(t, "other entries", future.File(future.Shader("A", packtest.UnityStages([]string{"FOG"}, vertex))),
		"!/A error: .*no variant leads to the code.*")
	compute := unity6.File(unity6.ComputeShader("Blur", vertex))
	holds(t, "kernel", patched(compute, bytes.Index(compute, vertex)-2, "\x01"), "!/Blur error: .*no length that fits")
}

func TestUnityBundles(t *testing.T) {
	files := spvtest.Files{"CAB-1": unity6.File(litShader(unity6)), "CAB-1.resS": vertex, "a.spv": fragment}
	want := append(litRows("!/CAB-1"), "!/CAB-1.resS skipped", "!/a.spv fragment")
	for _, b := range []packtest.UnityBundle{
		{Format: 6, Release: "2018.4.2f1", Flags: 0x40},
		{Format: 6, Release: "2019.4.20f1", Flags: 0x43, Method: 1},
		{Format: 6, Release: "2019.4.20f1", Flags: 0x40, Padded: true},
		{Format: 6, Release: "2019.4.20f1", Flags: 0xc3, Method: 2, Padded: true},
		{Format: 7, Release: "2020.3.10f1c1", Flags: 0xc1, Method: 1, BlockSize: 500},
		{Format: 7, Release: "2020.3.34f1", Flags: 0x242, Method: 2, BlockSize: 100},
		{Format: 8, Release: "0.0.0", Flags: 0x2c3, Method: 3},
		packtest.PlayerBundle,
	} {
		holds(t, fmt.Sprint(b), b.Of(files), want...)
		holds(t, fmt.Sprint(b), cut(b.Of(files), 1), "error: .* cut off: it has .*")
	}
	for cause, b := range map[string]packtest.UnityBundle{
		"is encrypted":           {Format: 8, Release: "2022.3.1f1c1", Flags: 0x1240},
		"is encrypted,":          {Format: 7, Release: "2021.3.1f1c1", Flags: 0x240},
		"bundle is encrypted":    {Format: 8, Release: "2021.3.9f1c1", Flags: 0x440},
		"LZHAM.*build it with":   {Format: 7, Release: "2020.1.0f1", Flags: 0x44},
		"of version 9, and spvd": {Format: 9, Release: "7000.0.0f1", Flags: 0x40},
	} {
		holds(t, "a.bundle", b.Of(files), "error: .*"+cause+".*")
	}
	holds(t, "a.bundle", []byte("UnityWeb\x00\x00\x00\x00\x03"), "error: .*old kind UnityWeb.*")
	holds(t, "a.data", []byte("UnityWebData1.0\x00"), "skipped")
	holds(t, "a.unity3d", []byte("\x13\x37\x00 scrambled"), "error: named like an archive.*")
}

type countedFile struct {
	io.ReaderAt
	bytes int
}

func (c *countedFile) ReadAt(p []byte, offset int64) (int, error) {
	c.bytes += len(p)
	return c.ReaderAt.ReadAt(p, offset)
}

func TestUnitysMediaIsNotRead(t *testing.T) {
	media := make([]byte, 10<<20)
	level := unity6.File(packtest.UnityObject{Class: 28, Content: media}, litShader(unity6))
	stored := packtest.UnityBundle{Format: 8, Release: unity6.Release}.Of(spvtest.Files{"a.resS": media, "level0": level})
	for name, data := range map[string][]byte{
		"level0":  level,
		"stored":  stored,
		"lz4":     packtest.PlayerBundle.Of(spvtest.Files{"a.resS": media, "level0": level}),
		"in.apk":  packtest.ZipBy(0, "data.unity3d", stored, stored),
		"deflate": packtest.Zip(spvtest.Files{"level0": unity6.File(litShader(unity6), packtest.UnityObject{Class: 28, Content: media})}),
	} {
		modules := 0
		limits := Limits{ModuleSize: 1 << 20, Nesting: 8, Expanded: 1 << 20}
		f := unpack.NewFinder(Options{Limits: limits}, func(found Found) error {
			modules += min(len(found.Data), 1)
			return found.Err
		})
		file, e := &countedFile{ReaderAt: bytes.NewReader(data)}, &unpack.Entry{Name: name}
		e.SetContent(io.NewSectionReader(file, 0, int64(len(data))))
		f.Examine(e)
		require.NoError(t, f.Halted(), name)
		assert.Equal(t, 3, modules, name)
		assert.Less(t, file.bytes, 1<<20, name)
	}
}

func without(files spvtest.Files, name string) spvtest.Files {
	files = maps.Clone(files)
	delete(files, name)
	return files
}

func TestUnitysPieces(t *testing.T) {
	pieces := packtest.UnityPieces("a.assets", unity6.File(litShader(unity6)), 80)
	require.Greater(t, len(pieces), 11)
	last := fmt.Sprint("a.assets.split", len(pieces)-1)
	holdsAmong(t, pieces, "a.assets.split0", litRows("")...)
	holdsAmong(t, pieces, "a.assets.split10", "skipped")
	for _, missing := range []string{"a.assets.split4", last} {
		holdsAmong(t, without(pieces, missing), "a.assets.split0", "error: the piece "+missing+" is missing.*")
	}
	holdsAmong(t, without(pieces, "a.assets.split0"), "a.assets.split1", "error: the piece a.assets.split0 is missing.*")
	holdsAmong(t, without(pieces, "a.assets.split0"), "a.assets.split2", "skipped")

	skipped := slices.Repeat([]string{`!/a.assets.split\d+ skipped`}, len(pieces)-1)
	for name, archive := range map[string][]byte{
		"a.aab": packtest.Zip(pieces), "a.tgz": packtest.Gzip(packtest.Tar(pieces)), "a.7z": packtest.SevenZip(copied, pieces),
	} {
		holds(t, name, archive, append(litRows("!/a.assets.split0"), skipped...)...)
	}
	apart := spvtest.Files{"a.assets.split0": pieces["a.assets.split0"], "other/a.assets.split1": pieces["a.assets.split1"]}
	holds(t, "a.apk", packtest.Zip(apart), ".* error: the piece a.assets.split1 is missing.*", ".* error: the piece a.assets.split0 is missing.*")
	holds(t, "a.assets.split0.gz", packtest.Gzip(pieces["a.assets.split0"]), "!/a.assets.split0 error: .*unpack it first")
	holds(t, "a.assets.resS.split3", vertex, "skipped")
	holds(t, "train.split1", []byte("1,2,3\n"), "skipped")

	bundle := packtest.PlayerBundle.Of(spvtest.Files{"level0": unity6.File(litShader(unity6))})
	holdsAmong(t, packtest.UnityPieces("data.unity3d", bundle, 200), "data.unity3d.split0", litRows("!/level0")...)
}
