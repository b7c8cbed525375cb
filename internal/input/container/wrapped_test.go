package container

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

const ownHeader = "SHDR\x01\x00\x00\x00\x05\x00\x00\x00\x00\x00\x00\x00"

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestModulesBehindAnEnginesOwnHeader(t *testing.T) {
	for name, pack := range map[string]func([]byte) []byte{
		"plain": slices.Clone[[]byte], "zlib": packtest.Zlib, "gzip": packtest.Gzip, "zstd": packtest.Zstd,
	} {
		file := slices.Concat([]byte(ownHeader), pack(vertex), []byte(ownHeader), pack(fragment), noise(9000))
		holds(t, name, file, "!/0x10 vertex", `!/0x\w+ fragment`)
		holds(t, name, packtest.Tar(spvtest.Files{"a": file}), "!/a!/0x10 vertex", `!/a!/0x\w+ fragment`)
		holds(t, name, packtest.Library(pack(vertex), pack(noise(99)), pack(fragment)), "!/0x5 vertex", `!/0x\w+ fragment`)
		holds(t, name, slices.Concat([]byte(ownHeader), pack(noise(9000))), "skipped")
		holds(t, name, slices.Concat([]byte(ownHeader), pack(packtest.Tar(spvtest.Files{"a.spv": vertex, "b": noise(9000)}))),
			`!/0x\w+(!/a.spv)? vertex(\n.* skipped)?`)
	}
	holds(t, "a.spv", slices.Concat([]byte("\x00\x01\x00\x00"), packtest.Zlib(vertex)), `!/0x\w vertex`)
	holds(t, "smolv", slices.Concat([]byte(ownHeader), packtest.TinySMOLV(0)), "!/0x10 first")
	holds(t, "cut", slices.Concat([]byte(ownHeader), cut(vertex, 4)), "!/0x10 error: .*cut off.*")
	holds(t, "cut", slices.Concat([]byte(ownHeader), cut(packtest.Zlib(vertex), 9)), "!/0x10 error: .*")
	holds(t, "at the end", slices.Concat(noise(9000), vertex), "!/0x2328 vertex")
	holds(t, "stray", slices.Concat([]byte(ownHeader), vertex[:4], noise(99)), "skipped")
	holds(t, "other.db", slices.Concat([]byte("SQLite format 3\x00"), packtest.Zstd(vertex)), "skipped")
	installer := slices.Concat([]byte("#!/bin/sh\n"), bytes.Repeat([]byte("#"), 9000), packtest.Gzip(packtest.Tar(both)))
	holds(t, "setup.run", installer, `!/0x\w+!/a.spv vertex`, `!/0x\w+!/dir/b.bin fragment`)
}

func TestBareZlibStreams(t *testing.T) {
	stream := packtest.Zlib(vertex)
	holds(t, "a.spv.z", stream, "!/a.spv vertex")
	holds(t, "small window", patched(stream, 0, "\x18\x95"), "!/small window vertex")
	holds(t, "a", packtest.Zlib(packtest.Tar(spvtest.Files{"a": noise(9000), "b": vertex})), "!/a!/a skipped", "!/a!/b vertex")
	holds(t, "a", slices.Concat(stream, packtest.Zlib(fragment), stream), "!/a vertex", `!/0x\w+ fragment`, `!/0x\w+ vertex`)
	holds(t, "a", slices.Concat(packtest.Zlib(noise(9000)), stream), "!/a skipped", `!/0x\w+ vertex`)
	holds(t, "a", cut(stream, 9), "!/a error: unexpected EOF")
	holds(t, "a", patched(stream, len(stream)-2, "xx"), "!/a error: .*checksum")
	for _, text := range []string{"x^2 + y^2", "HKEY_LOCAL_MACHINE", "80,81,82", strings.Repeat("x = 1\n", 999)} {
		holds(t, "a.txt", []byte(text), "skipped")
	}
}

func TestFramesAndPaddingAroundAStream(t *testing.T) {
	for low := range byte(16) {
		note := append([]byte{0x50 | low}, "\x2a\x4d\x18\x04\x00\x00\x00note"...)
		holds(t, "a", slices.Concat(note, note, packtest.Zstd(vertex), note), "!/a vertex")
		holds(t, "a", slices.Concat(note, packtest.LZ4(vertex)), "!/a vertex")
	}
	whole := packtest.Tar(both)
	padded := slices.Concat(packtest.Gzip(whole[:999]), packtest.Gzip(whole[999:]), make([]byte, 9000))
	holds(t, "a.tgz", padded, "!/a.spv vertex", "!/dir/b.bin fragment")
	holds(t, "no name", packtest.LZMA(vertex), "!/no name vertex")
	holds(t, "a.spv.br", noise(99), "error: this is a Brotli stream.*")
	holds(t, "a.Z", []byte("\x1f\x9d\x8c\x03"), "error: this is a compress .*")
	holds(t, "initrd", []byte("070701\x00"), "error: this is a cpio archive.*")
}

func TestLinksInArchives(t *testing.T) {
	link := func(name, target string) *tar.Header {
		return &tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
	}
	archive := packtest.Tar(spvtest.Files{"dir/a.spv": vertex},
		link("b.spv", "same/a.spv"), link("same", "./dir/"), link("c.spv", "../build/c.spv"), link("loop", "loop"))
	holds(t, "a.tar", archive, "!/dir/a.spv vertex", "!/b.spv same as !/dir/a.spv", "!/same skipped",
		"!/c.spv error: a link to ../build/c.spv, which is not in the archive", "!/loop error: .*")
	holds(t, "a", packtest.Tar(spvtest.Files{"GDSC/a.spv": vertex}), "!/GDSC/a.spv vertex")
}

func TestFossilizesOtherForms(t *testing.T) {
	const key, pipelineKey = "0000000000000000000000040000000000000000", "0000000000000000000000070000000000000002"
	const pipeline = `{"version":6,"computePipelines":{"0000000000000002":{"flags":0}}}`
	stream := packtest.Fossilize(false, vertex)[len(packtest.FossilizeStart):]
	header, module := stream[:fozEntryBytes], append([]byte(`{"version":6,`), stream[fozEntryBytes+1:]...)
	record := packtest.FossilizeEntry(pipelineKey, false, []byte(pipeline))
	state := fmt.Sprintf(`{"version":6,"applicationInfo":{},"physicalDeviceFeatures":{},"samplers":{%s},`+
		`"shaderModules":{"0000000000000000":{"codeSize":%d,"code":%q}},"computePipelines":{"0000000000000002":{}}}`,
		strings.Repeat(" ", 9000), len(vertex), base64.StdEncoding.EncodeToString(vertex))
	for form, files := range map[string]spvtest.Files{
		"folder": {"04.0000000000000000.json": module, "07.0000000000000002.json": []byte(pipeline)},
		"zip":    {"a.zip": packtest.Zip(spvtest.Files{key: module, pipelineKey: []byte(pipeline)})},
		"state":  {"a.json": []byte(state)},
		"edited": {"a.json": []byte("\ufeff" + strings.ReplaceAll(state, `,"`, ",\r\n\t\""))},
		"text": {"a.txt": fmt.Appendf(nil, "%s%s\n%s\n%s\n%s\n",
			packtest.FossilizeStart, header, stream[fozEntryBytes:], record[:fozEntryBytes], pipeline)},
	} {
		var got []string
		dir := files.Write(t, t.TempDir())
		for name := range files {
			require.NoError(t, Read(filepath.Join(dir, name), Options{Records: true, Limits: DefaultLimits}, func(f Found) error {
				if f.Record != nil {
					assert.Contains(t, string(f.Record.Payload), `"computePipelines":{"0000000000000002":{`, form)
					got = append(got, fmt.Sprint(f.Hash, " tag ", f.Record.Tag))
				} else if f.Skipped == "" {
					got = append(got, fmt.Sprint(f.Hash, f.Member, " ", f.Container, " ", bytes.Equal(f.Data, vertex), f.Err))
				}
				return nil
			}))
		}
		assert.ElementsMatch(t, []string{"0000000000000000!/0000000000000000 fossilize true <nil>", "0000000000000002 tag 7"}, got, form)
	}
	holds(t, "04.0000000000000000.json", nil, "error: damaged fossilize file: .*")
	holds(t, "04.0000000000000000.json", cut(module, 1), "!/0+ error: .*within its data")
	holds(t, "renamed", patched(module, len(`{"version":`), "7"), "error: .* version 7, .*")
	holds(t, "a.json", []byte("// a note\n"+state), "error: damaged fossilize file: .*")
	holds(t, "settings.json", []byte(`{"version":6,"shaderModules":{"main":{}}}`), "skipped")
}

func TestEveryOptionOfRealCompressors(t *testing.T) {
	// A hole makes the file sparse, and the calls give the filters something to change.
	program := packtest.Library(bytes.Repeat([]byte("\xe8\x01\x02\x00\x00\xeb\x94"), 999), make([]byte, 99_999), fragment, nil)
	dir := spvtest.Files{"a.spv": vertex, "b.so": program}.Write(t, t.TempDir())
	runLine(t, dir, "tar cf a.tar a.spv b.so")
	made := func(command string) []byte {
		tool, _, _ := strings.Cut(command, " ")
		spvtest.Run(t, dir, tool, "--version")
		spvtest.Run(t, dir, "sh", "-c", command+" <a.tar >out")
		return spvtest.Read(t, filepath.Join(dir, "out"))
	}
	for _, command := range []string{
		"xz -0", "xz -Cnone", "xz -Ccrc32", "xz -Csha256", "xz -T2 --block-size=4KiB", "xz --lzma2=lc=0,lp=4,pb=4",
		"xz --arm --lzma2", "xz --armthumb --lzma2", "xz --powerpc --lzma2", "xz --ia64 --lzma2", "xz --sparc --lzma2",
		"xz --x86=start=4096 --lzma2", "xz --delta=dist=4 --x86 --arm --lzma2",
		"xz -Flzma -0", "xz -Flzma --lzma1=lc=0,lp=2,pb=2", "xz -Flzma --lzma1=dict=5000", "xz -Flzma --lzma1=lc=0,lp=0,pb=0",
		"zstd --fast=9", "zstd --no-check", "zstd --long=28", "zstd --rsyncable", "zstd --format=gzip", "pzstd -q",
		"gzip --rsyncable", "lz4 -BX", "bzip2 -1",
		"tar cf - -H v7 a.spv b.so", "tar czf - -H v7 a.spv b.so", "tar cf - -H oldgnu a.spv b.so", "tar cf - -H ustar a.spv b.so",
		"tar cf - -H posix a.spv b.so", "tar cJf - -V label a.spv b.so", "tar cf - -H posix -V label a.spv b.so",
		"tar cf - -G a.spv b.so", "tar cf - -b1 a.spv b.so a.spv", "tar cf - -S --hole-detection=raw a.spv b.so",
		"tar cf - -S -H posix --sparse-version=0.0 a.spv b.so", "tar cf - -S -H posix --sparse-version=1.0 a.spv b.so",
	} {
		assert.Regexp(t, `^!/a.spv vertex\n!/b.so!/0x\w+ fragment(\n!/a.spv#2 vertex)?$`, strings.Join(found(t, "pack", made(command), defaults), "\n"), command)
	}
	holds(t, "pack", made("xz --arm64 --lzma2"), "error: it uses a part of xz .*ARM64.*")
	holds(t, "pack", made("zstd --long=31"), "error: it was compressed with a dictionary of more than .*")

	for _, format := range []string{"gnu", "posix"} {
		runLine(t, dir, "tar c -M -L 100 -f 1.tar -f 2.tar -H "+format+" b.so")
		holds(t, "2.tar", spvtest.Read(t, filepath.Join(dir, "2.tar")), "(.*\n)?!/b.so error: .*another volume.*(\n.*)*")
	}
	spvtest.Run(t, dir, "sh", "-c", "ln -s a.spv c.spv && ln -s absent d.spv")
	for archive, command := range map[string]string{"l.zip": "zip -y", "l.7z": "7z a -snl"} {
		runLine(t, dir, command+" "+archive+" a.spv c.spv d.spv")
		holds(t, archive, spvtest.Read(t, filepath.Join(dir, archive)), "!/a.spv vertex", "!/c.spv skipped", "!/d.spv error: a link to absent.*")
	}
}
