package container

import (
	"archive/tar"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func allocatedSoFar() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// checkAnyBytes holds for every file, however broken.
func checkAnyBytes(t *testing.T, name string, data []byte) {
	limits := Limits{ModuleSize: 1 << 20, Nesting: 4, Expanded: 4 << 20}
	members, records := map[string]int{}, 0
	f := unpack.NewFinder(Options{Records: true, Limits: limits}, func(found Found) error {
		if found.Record == nil {
			members[found.Member]++
		} else {
			records++
		}
		if found.Data != nil {
			require.LessOrEqual(t, int64(len(found.Data)), limits.ModuleSize)
		}
		if found.Data != nil || found.Err != nil {
			require.Equal(t, 1, members[found.Member], "two rows have the path %q", found.Member)
		}
		return nil
	})
	e := &unpack.Entry{Name: name}
	e.SetContent(unpack.InMemory(data))
	before := allocatedSoFar()
	f.Examine(e)
	require.Less(t, allocatedSoFar()-before, uint64(4*unpack.LargestWindow)+1000*uint64(len(data)))
	require.Positive(t, len(members)+records, "a file must be accounted for")
}

// fuzz lets wrap add what no mutation would keep right, such as compression or a checksum.
func fuzz(f *testing.F, name string, wrap func([]byte) []byte, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkAnyBytes(t, name, data)
		if wrap != nil {
			checkAnyBytes(t, name, wrap(data))
		}
	})
}

var tiny = spvtest.Files{"a.spv": packtest.Tiny(0), "b.smolv": packtest.TinySMOLV(1)}

func FuzzFossilize(f *testing.F) {
	fuzz(f, "a.foz", nil, packtest.Fossilize(false, vertex, fragment), packtest.Fossilize(true, vertex))
}

func FuzzExecutable(f *testing.F) {
	qsb := packtest.QSB(9, packtest.Tiny(0))
	fuzz(f, "a.so", nil,
		packtest.Library(vertex, fragment, vertex[:30]),
		packtest.Library(packtest.QtResource(0, qsb), packtest.QtResource(1, qsb), packtest.QtResource(4, vertex)),
		packtest.Library(packtest.Filament(true, packtest.TinySMOLV(0)), packtest.TinySMOLV(1), packtest.Zip(tiny)),
		packtest.Library(packtest.GodotCache(3, packtest.GodotBinary("GSBD", 4)), packtest.SevenZip(copied, tiny)))
}

func FuzzUnknownWrapper(f *testing.F) {
	header, module := []byte(ownHeader), packtest.Tiny(0)
	fuzz(f, "a", packtest.Zlib,
		slices.Concat(header, packtest.Zstd(module), packtest.Gzip(packtest.Tar(tiny)), module),
		slices.Concat(packtest.Zlib(module), header, packtest.Zlib(packtest.Zip(tiny))),
		packtest.Tar(tiny, &tar.Header{Name: "c", Typeflag: tar.TypeSymlink, Linkname: "./a.spv"}),
		[]byte(`{"version":6,"shaderModules":{"0000000000000001":{"codeSize":4,"code":"AwIjBw=="}}}`))
}

func FuzzSource(f *testing.F) {
	module := packtest.Tiny(0)
	fuzz(f, "a.h", nil,
		[]byte("#  define A {"+packtest.Listed(module, 4, `%#xu, /* "x" */`)+"};"),
		[]byte("[[a]] char b[] = {"+packtest.Listed(packtest.Bgfx(11, module), 1, "(char)%d,\n")+"'\\x01'};"),
		[]byte(`c = b"`+packtest.Listed(module, 1, `\x%02x`)+`" + "\0\n\u00e9"`))
}

func FuzzArchives(f *testing.F) {
	zipFile, tarFile := packtest.Zip(tiny), packtest.Tar(tiny)
	fuzz(f, "a.lzma", nil, zipFile, slices.Concat([]byte("#!\n"), zipFile, zipFile, vertex), tarFile,
		packtest.Gzip(tarFile), packtest.Zstd(zipFile), packtest.XZ(tarFile), packtest.LZ4(tarFile),
		packtest.LZMA(vertex), packtest.Bzip2OfTiny(), zipOfLZMA(vertex))
}

func FuzzSevenZip(f *testing.F) {
	archive := packtest.SevenZip(copied, tiny)
	streams := slices.Concat(tiny["a.spv"], tiny["b.smolv"])
	withChecksums := func(header []byte) []byte { return packtest.SevenZipOf(streams, header) }
	encoded := []byte("\x17\x06\x00\x01\x09\x20\x00\x07\x0b\x01\x00\x01\x23\x03\x01\x01\x05\x5d\x00\x10\x00\x00\x0c\x40\x00\x00")
	fuzz(f, "a.7z", withChecksums, archive, archive[szStartBytes+len(streams):], encoded)
}

func FuzzGodotCache(f *testing.F) {
	fuzz(f, "a.cache", nil,
		packtest.GodotCache(2, packtest.GodotBinary("GVBD", 3), nil, packtest.GodotBinary("GSBD", 5)),
		packtest.GodotCache(4, packtest.GodotContainer("SPVC", 56), packtest.GodotContainer("SPVC", 64)))
}

func FuzzGodotPack(f *testing.F) {
	fuzz(f, "a.pck", nil,
		packtest.GodotPack{Version: 2, Files: tiny}.After(nil),
		packtest.GodotPack{Version: 3, Files: tiny}.After(packtest.Library()))
}

func FuzzQSB(f *testing.F) {
	module := packtest.Tiny(0)
	fuzz(f, "a.qsb", packtest.QtCompress,
		packtest.QSB(6, module), packtest.QSBInflated(4, module), packtest.QSBInflated(9, module, module))
}

func FuzzRCC(f *testing.F) {
	fuzz(f, "a.rcc", nil, packtest.RCC(1, 0, tiny), packtest.RCC(2, rccZlib, tiny), packtest.RCC(3, rccZstd, tiny))
}

func FuzzCapture(f *testing.F) {
	var seeds [][]byte
	for c := range packtest.Capture(4) {
		module := packtest.Tiny(0)
		seeds = append(seeds, slices.Concat(c.Start(), c.Block(3, module), c.Call(createShaderModule, 4, module, module)))
	}
	fuzz(f, "a.gfxr", nil, seeds...)
}

func FuzzBgfx(f *testing.F) {
	fuzz(f, "a.bin", nil, packtest.Bgfx(4, packtest.Tiny(0)), packtest.Bgfx(11, packtest.Tiny(0)))
}

func FuzzFilament(f *testing.F) {
	stream := packtest.TinySMOLV(0)
	fuzz(f, "a.filamat", nil, packtest.Filament(true, stream, stream), packtest.Filament(false, stream))
}

func FuzzUnityBundle(f *testing.F) {
	files := spvtest.Files{"level0": unity6.File(litShader(unity6)), "a.spv": packtest.Tiny(0)}
	fuzz(f, "a.bundle", nil, packtest.PlayerBundle.Of(files),
		packtest.UnityBundle{Format: 6, Release: "2018.4.2f1", BlockSize: 400}.Of(files),
		packtest.UnityBundle{Format: 7, Release: "2020.3.40f1", Flags: 0x2c0, Method: 1}.Of(files))
}

func FuzzUnityFile(f *testing.F) {
	var seeds [][]byte
	for _, u := range packtest.UnityReleases {
		seeds = append(seeds, u.File(litShader(u), u.StrippedShader("A"), u.ComputeShader("B", packtest.Tiny(0))))
	}
	inPieces := func(file []byte) []byte { return packtest.Tar(packtest.UnityPieces("a", file, 1+len(file)/3)) }
	fuzz(f, "a.assets", inPieces, seeds...)
}

func FuzzUnityEntries(f *testing.F) {
	flat := packtest.UnityReleases[1]
	inShader := func(segment []byte) []byte { return flat.File(flat.ShaderOf("A", [][]byte{segment})) }
	fuzz(f, "a.assets", inShader, flat.Segments(packtest.UnityStages([]string{"FOG"}, vertex, fragment), packtest.UnityStages(nil))...)
}

func FuzzRenderDoc(f *testing.F) {
	chunks := renderDocChunks()
	inCapture := func(frame []byte) []byte { return packtest.RenderDoc(0).Of(frame) }
	fuzz(f, "a.rdc", inCapture, slices.Concat(chunks...), packtest.RenderDoc(2).Of(chunks...), packtest.RenderDoc(4).Of(chunks...))
}

func FuzzVCS(f *testing.F) {
	fuzz(f, vcsName, nil, classicVCS(), packtest.VCS(70, packtest.VCSBlock(nil, vertex), packtest.VCSBlock(packtest.ZstdDictionary(1), vertex)))
}

func FuzzVPK(f *testing.F) {
	files := packageOfShaders(2)
	withArchive := func(directory []byte) []byte {
		return packtest.Tar(spvtest.Files{"pak_dir.vpk": directory, "pak_000.vpk": files["pak_000.vpk"]})
	}
	fuzz(f, "a.vpk", withArchive, files["pak_dir.vpk"], packageOfShaders(1)["pak_dir.vpk"])
}

func FuzzUnrealLibrary(f *testing.F) {
	fuzz(f, libraryName, nil, unreal4.Of(vertex, fragment), packtest.UnrealLibrary{HashBytes: 8, Unit: 1}.Of(vertex),
		packtest.UnrealLibrary{HashBytes: 20, Unit: 1, Compress: packtest.Zlib}.Of(vertex))
}

func FuzzUnrealPak(f *testing.F) {
	var seeds [][]byte
	for _, p := range paks {
		seeds = append(seeds, p.Of(spvtest.Files{libraryName: unreal4.Of(vertex), "a.spv": packtest.Tiny(0)}))
	}
	fuzz(f, "a.pak", nil, seeds...)
}
