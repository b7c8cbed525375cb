package container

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

// largestWindow bounds the history that a stream can make its decompressor keep. It is what 7-Zip's
// strongest preset uses.
const largestWindow = 256 << 20

var errWindow = unreadablef("it was compressed with a dictionary of more than %d MiB; unpack it first", largestWindow>>20)

// codec opens a compressed stream.
type codec func(io.Reader) (io.ReadCloser, error)

func openGzip(r io.Reader) (io.ReadCloser, error) {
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
	if err := skipZeros(r.in); err != nil {
		return n, err
	}
	return n, r.Reset(r.in)
}

// skipZeros returns [io.EOF] if nothing else follows.
func skipZeros(in *bufio.Reader) error {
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

func openZlib(r io.Reader) (io.ReadCloser, error) {
	content, err := zlib.NewReader(r)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return content, err
}

func openBzip2(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }

func openLZ4(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(lz4.NewReader(r)), nil }

func openXZ(r io.Reader) (io.ReadCloser, error) {
	content, err := xz.NewReader(r, largestWindow)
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
		return errWindow
	case errors.Is(err, xz.ErrOptions), errors.Is(err, xz.ErrUnsupportedCheck):
		return unreadablef("it uses a part of xz that spvdb does not support, such as the ARM64 or RISC-V filter; unpack it first")
	case errors.Is(err, xz.ErrBuf):
		return io.ErrUnexpectedEOF
	}
	return err
}

// A cache or capture has a zstd frame for each module, and a decoder is costly to make.
var zstdDecoders sync.Pool

type zstdReader struct{ decoder *zstd.Decoder }

func openZstd(r io.Reader) (_ io.ReadCloser, err error) {
	decoder, reused := zstdDecoders.Get().(*zstd.Decoder)
	if !reused {
		decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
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
		err = errWindow
	case errors.Is(err, zstd.ErrUnknownDictionary):
		err = unreadablef("it was compressed with a zstd dictionary that is not in it; unpack it first")
	}
	return n, err
}

func (r zstdReader) Close() error {
	defer zstdDecoders.Put(r.decoder)
	return r.decoder.Reset(nil)
}

const lzmaPropertyBytes = 5

func openLZMA(r io.Reader) (io.ReadCloser, error) {
	content, err := lzma.ReaderConfig{DictCap: largestWindow}.NewReader(bufio.NewReader(r))
	if _, tooLarge := errors.AsType[*lzma.ErrDictSize](err); tooLarge {
		return nil, errWindow
	}
	return io.NopCloser(content), err
}

// openRawLZMA is for archives, which keep a stream's properties and size apart from it.
func openRawLZMA(r io.Reader, properties []byte, size uint64) (io.ReadCloser, error) {
	header := binary.LittleEndian.AppendUint64(bytes.Clone(properties), size)
	return openLZMA(io.MultiReader(bytes.NewReader(header), r))
}
