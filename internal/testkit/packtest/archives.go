// Package packtest wraps modules in each of the formats that spvdb reads.
package packtest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// fields joins strings, bytes and numbers. An int takes 32 bits.
func fields(order binary.ByteOrder, values []any) (data []byte) {
	for _, value := range values {
		switch v := value.(type) {
		case string:
			data = append(data, v...)
		case int:
			data = must(binary.Append(data, order, uint32(v)))
		default:
			data = must(binary.Append(data, order, v))
		}
	}
	return data
}

func little(values ...any) []byte { return fields(binary.LittleEndian, values) }

func big(values ...any) []byte { return fields(binary.BigEndian, values) }

func zeros(size int) []byte { return make([]byte, size) }

func padded(data []byte) []byte { return slices.Concat(data, zeros(-len(data)&3)) }

func names(files spvtest.Files) []string { return slices.Sorted(maps.Keys(files)) }

func through(content []byte, open func(io.Writer) io.WriteCloser) []byte {
	var data bytes.Buffer
	w := open(&data)
	must(w.Write(content))
	check(w.Close())
	return data.Bytes()
}

// Gzip compresses.
func Gzip(content []byte) []byte {
	return through(content, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

// Zlib compresses.
func Zlib(content []byte) []byte {
	return through(content, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })
}

// Zstd compresses.
func Zstd(content []byte) []byte { return zstd.EncodeTo(nil, content) }

// LZ4 compresses to a frame.
func LZ4(content []byte) []byte {
	return through(content, func(w io.Writer) io.WriteCloser {
		frame := lz4.NewWriter(w)
		check(frame.Apply(lz4.BlockSizeOption(lz4.Block64Kb)))
		return frame
	})
}

const smallDictionary = 1 << 16

// XZ compresses.
func XZ(content []byte) []byte {
	config := xz.WriterConfig{DictCap: smallDictionary}
	return through(content, func(w io.Writer) io.WriteCloser { return must(config.NewWriter(w)) })
}

// LZMA compresses to a .lzma file.
func LZMA(content []byte) []byte {
	config := lzma.WriterConfig{DictCap: smallDictionary}
	return through(content, func(w io.Writer) io.WriteCloser { return must(config.NewWriter(w)) })
}

// Bzip2OfTiny is Tiny(0), compressed by libbzip2. Go has no compressor.
func Bzip2OfTiny() []byte {
	return must(hex.DecodeString("425a6839314159265359d8739b9000001370007a8120000800200031064c4094f4934d0d" +
		"b05e4cbaac4d3616d60d1a8798f3e2ee48a70a121b0e737200"))
}

// Zip deflates the files, in order of name.
func Zip(files spvtest.Files) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, name := range names(files) {
		must(must(w.Create(name)).Write(files[name]))
	}
	check(w.Close())
	return data.Bytes()
}

// ZipBy holds one member, which the caller has compressed by some method.
func ZipBy(method uint16, name string, content, stored []byte) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	member := must(w.CreateRaw(&zip.FileHeader{
		Name: name, Method: method, CRC32: crc32.ChecksumIEEE(content),
		CompressedSize64: uint64(len(stored)), UncompressedSize64: uint64(len(content)),
	}))
	must(member.Write(stored))
	check(w.Close())
	return data.Bytes()
}

// Tar holds the files in order of name, and then the links.
func Tar(files spvtest.Files, links ...*tar.Header) []byte {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for _, name := range names(files) {
		check(w.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))}))
		must(w.Write(files[name]))
	}
	for _, link := range links {
		check(w.WriteHeader(link))
	}
	check(w.Close())
	return data.Bytes()
}

func sevenZipNumber(n int) []byte { return little("\xff", uint64(n)) }

// SevenZip holds the files in one solid stream, which it does not compress. coder describes it
// in the header: "\x01\x00" says that it is a copy.
func SevenZip(coder string, files spvtest.Files) []byte {
	var stream, sizes, sums, listed []byte
	for i, name := range names(files) {
		stream = append(stream, files[name]...)
		if i < len(files)-1 {
			sizes = append(sizes, sevenZipNumber(len(files[name]))...)
		}
		sums = little(sums, crc32.ChecksumIEEE(files[name]))
		listed = little(listed, utf16.Encode([]rune(name+"\x00")))
	}
	size, count := sevenZipNumber(len(stream)), sevenZipNumber(len(files))
	return SevenZipOf(stream, little("\x01\x04",
		"\x06\x00\x01\x09", size, "\x00",
		"\x07\x0b\x01\x00\x01", coder, "\x0c", size, "\x00",
		"\x08\x0d", count, "\x09", sizes, "\x0a\x01", sums, "\x00\x00",
		"\x05", count, "\x11", sevenZipNumber(len(listed)+1), "\x00", listed, "\x00\x00"))
}

// SevenZipOf gives any header its checksums.
func SevenZipOf(streams, header []byte) []byte {
	start := little(uint64(len(streams)), uint64(len(header)), crc32.ChecksumIEEE(header))
	return little("7z\xbc\xaf\x27\x1c\x00\x04", crc32.ChecksumIEEE(start), start, streams, header)
}

// FossilizeStart opens an archive of version 6.
const FossilizeStart = "\x81FOSSILIZEDB\x00\x00\x00\x06"

// FossilizeEntry is one entry, under a key of 40 hex digits.
func FossilizeEntry(key string, compress bool, payload []byte) []byte {
	stored, format := payload, 1
	if compress {
		stored, format = Zlib(payload), 2
	}
	return little(key, len(stored), format, crc32.ChecksumIEEE(stored), len(payload), stored)
}

// Fossilize holds the modules, with their positions for hashes.
func Fossilize(compress bool, modules ...[]byte) []byte {
	const layout = `{"shaderModules":{"%016x":{"varintOffset":0,"varintSize":%d,"codeSize":%d}}}` + "\x00%s"
	data := []byte(FossilizeStart)
	for i, module := range modules {
		var varints []byte
		for word := range slices.Chunk(module, 4) {
			varints = binary.AppendUvarint(varints, uint64(binary.LittleEndian.Uint32(word)))
		}
		payload := fmt.Appendf(nil, layout, i, len(varints), len(module), varints)
		data = append(data, FossilizeEntry(fmt.Sprintf("%024x%016x", 4, i), compress, payload)...)
	}
	return data
}

// Library starts like an executable, with the first part at offset 5 and 7 bytes between parts.
func Library(parts ...[]byte) []byte {
	return append([]byte("\x7fELF."), bytes.Join(parts, []byte("text\x00\x00\x00"))...)
}

// Listed prints data as numbers of size bytes.
func Listed(data []byte, size int, layout string) string {
	var text strings.Builder
	for chunk := range slices.Chunk(data, size) {
		fmt.Fprintf(&text, layout, binary.LittleEndian.Uint64(append(chunk, zeros(7)...)))
	}
	return text.String()
}
