package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz/lzma"
)

// LargestWindow bounds the history that a stream can make its decompressor keep. It is what 7-Zip's
// strongest preset uses.
const LargestWindow = 256 << 20

var ErrWindow = Unreadablef("it was compressed with a dictionary of more than %d MiB; unpack it first", LargestWindow>>20)

// How compressed streams start.
const (
	GzipMagic = "\x1f\x8b\x08"
	ZstdMagic = "\x28\xb5\x2f\xfd"
	Lz4Magic  = "\x04\x22\x4d\x18"
)

// ZlibMarks is the four headers that zlib writes.
var ZlibMarks = []string{"\x78\x01", "\x78\x5e", "\x78\x9c", "\x78\xda"}

// Codec opens a compressed stream.
type Codec func(io.Reader) (io.ReadCloser, error)

func OpenGzip(r io.Reader) (io.ReadCloser, error) {
	in := bufio.NewReader(r)
	member, err := gzip.NewReader(in)
	return gzipReader{member, in}, err
}

// gzipReader joins members as gzip does. It passes over the zeros with which tar fills its last block.
type gzipReader struct {
	*gzip.Reader
	in *bufio.Reader
}

func (r gzipReader) Read(p []byte) (int, error) {
	r.Multistream(false)
	n, err := r.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if err := SkipZeros(r.in); err != nil {
		return n, err
	}
	return n, r.Reset(r.in)
}

// SkipZeros returns [io.EOF] if nothing else follows.
func SkipZeros(in *bufio.Reader) error {
	for {
		c, err := in.ReadByte()
		if err != nil {
			return err
		}
		if c != 0 {
			return in.UnreadByte()
		}
	}
}

func OpenZlib(r io.Reader) (io.ReadCloser, error) {
	content, err := zlib.NewReader(r)
	return content, Unexpected(err)
}

func OpenBzip2(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }

func OpenLZ4(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(lz4.NewReader(r)), nil }

func OpenXZ(r io.Reader) (io.ReadCloser, error) {
	content, err := xz.NewReader(r, LargestWindow)
	return io.NopCloser(xzReader{content}), xzError(err)
}

type xzReader struct{ io.Reader }

func (r xzReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, xzError(err)
}

func xzError(err error) error {
	switch {
	case errors.Is(err, xz.ErrMemlimit):
		return ErrWindow
	case errors.Is(err, xz.ErrOptions), errors.Is(err, xz.ErrUnsupportedCheck):
		return Unreadablef("it uses a part of xz that spvdb does not support, such as the ARM64 or RISC-V filter; unpack it first")
	case errors.Is(err, xz.ErrBuf):
		return io.ErrUnexpectedEOF
	}
	return err
}

// A cache or capture has a zstd frame for each module, and a decoder is costly to make.
var zstdDecoders sync.Pool

type zstdReader struct{ decoder *zstd.Decoder }

func OpenZstd(r io.Reader) (_ io.ReadCloser, err error) {
	decoder, reused := zstdDecoders.Get().(*zstd.Decoder)
	if !reused {
		decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(LargestWindow))
		if err != nil {
			return nil, err
		}
	}
	return zstdReader{decoder}, decoder.Reset(r)
}

func (r zstdReader) Read(p []byte) (int, error) {
	n, err := r.decoder.Read(p)
	switch {
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		err = ErrWindow
	case errors.Is(err, zstd.ErrUnknownDictionary):
		err = Unreadablef("it was compressed with a zstd dictionary that is not in it; unpack it first")
	}
	return n, err
}

func (r zstdReader) Close() error {
	defer zstdDecoders.Put(r.decoder)
	return r.decoder.Reset(nil)
}

const LZMAPropertyBytes = 5

func OpenLZMA(r io.Reader) (io.ReadCloser, error) {
	content, err := lzma.ReaderConfig{DictCap: LargestWindow}.NewReader(bufio.NewReader(r))
	if _, tooLarge := errors.AsType[*lzma.ErrDictSize](err); tooLarge {
		return nil, ErrWindow
	}
	return io.NopCloser(content), err
}

// OpenRawLZMA is for archives, which keep a stream's properties and size apart from it.
func OpenRawLZMA(r io.Reader, properties []byte, size uint64) (io.ReadCloser, error) {
	header := binary.LittleEndian.AppendUint64(bytes.Clone(properties), size)
	return OpenLZMA(io.MultiReader(bytes.NewReader(header), r))
}

// LZMAOfSize opens a stream that starts with its properties, and states no size.
func LZMAOfSize(size uint64) Codec {
	return func(r io.Reader) (io.ReadCloser, error) {
		properties := make([]byte, LZMAPropertyBytes)
		if _, err := io.ReadFull(r, properties); err != nil {
			return nil, Unexpected(err)
		}
		return OpenRawLZMA(r, properties, size)
	}
}
