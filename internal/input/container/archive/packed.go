package archive

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// PackedStream is a zlib, gzip or zstd stream among other bytes, as an engine's own packer leaves it.
// No directory tells of it, so it counts only if its start expands to a known form.
type PackedStream struct{}

// sampleBytes is as much of a stream as it takes to tell any form.
const sampleBytes = 1024

func (PackedStream) Name() string { return "compressed" }

func (PackedStream) Matches(*unpack.Entry) bool { return false }

func (PackedStream) Marks() []string {
	return append([]string{unpack.GzipMagic, unpack.ZstdMagic}, unpack.ZlibMarks...)
}

func (PackedStream) Locate(c *unpack.Cursor) (unpack.Span, bool) {
	where, start := unpack.Span{Start: c.At}, c.Peek(sampleBytes)
	var sample []byte
	switch {
	case unpack.HasPrefix(start, unpack.GzipMagic):
		sample, _ = expandStart(unpack.OpenGzip, bytes.NewReader(start))
	case unpack.HasPrefix(start, unpack.ZstdMagic): // it yields nothing before the end of its first block
		sample, _ = expandStart(unpack.OpenZstd, io.NewSectionReader(c.File, c.At, c.Left()))
		where.End = zstdFrameEnd(c)
	default:
		sample, _ = inflateStart(start, sampleBytes)
	}
	return where, showsKnownForm(sample)
}

func expandStart(open unpack.Codec, stored io.Reader) ([]byte, error) {
	content, err := open(stored)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, sampleBytes))
}

// A large library has thousands of stray zlib marks, and an inflater is costly to make.
var inflaters sync.Pool

func inflateStart(stored []byte, most int64) (_ []byte, err error) {
	content, reused := inflaters.Get().(io.ReadCloser)
	if reused {
		err = content.(zlib.Resetter).Reset(bytes.NewReader(stored), nil)
	} else {
		content, err = zlib.NewReader(bytes.NewReader(stored))
	}
	if err != nil {
		return nil, err
	}
	defer inflaters.Put(content)
	return io.ReadAll(io.LimitReader(content, most))
}

// showsKnownForm judges the start of what a guessed stream expands to.
func showsKnownForm(sample []byte) bool {
	if len(sample) == 0 {
		return false
	}
	switch unpack.FormatOf(&unpack.Entry{Head: sample, Size: -1, Sample: true}).(type) {
	case nil, unpack.SourceCode:
		return false
	}
	return true
}

// zstdFrameEnd follows the blocks of the frame at c, as the decoder would go on into what lies after it.
// It returns 0 for a frame that is cut off.
func zstdFrameEnd(c *unpack.Cursor) int64 {
	const runOfOneByte, checksumBytes = 1, 4
	var header zstd.Header
	if header.Decode(c.Peek(zstd.HeaderMaxSize)) != nil {
		return 0
	}
	c.Skip(uint64(header.HeaderSize))
	for last := false; !last && c.Err == nil; {
		block := uint64(c.U16()) | uint64(c.U8())<<16
		kind, size := block>>1&3, block>>3
		last = block&1 != 0
		if kind == runOfOneByte {
			size = 1
		}
		c.Skip(size)
	}
	if header.HasCheckSum {
		c.Skip(checksumBytes)
	}
	if c.Err != nil {
		return 0
	}
	return c.At
}

func (p PackedStream) Read(f *unpack.Finder, e *unpack.Entry) error {
	inner := *e
	inner.Embedded = nil
	used, err := p.readOne(f, e.Reader(), &inner)
	e.Embedded.Used = used
	return err
}

// readOne gives inner the content of the stream that stored starts with, and returns the stream's length.
func (PackedStream) readOne(f *unpack.Finder, stored io.Reader, inner *unpack.Entry) (used int64, err error) {
	source := &unpack.Counting{Reader: stored}
	in := bufio.NewReader(source)
	open := unpack.OpenZlib
	switch start, _ := in.Peek(len(unpack.ZstdMagic)); { // a stream that is shorter fails to open
	case unpack.HasPrefix(start, unpack.ZstdMagic):
		open = unpack.OpenZstd
	case unpack.HasPrefix(start, unpack.GzipMagic):
		open = openGzipMember
	}
	content, err := open(in)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	inner.SetStream(f.Expanding(unpack.Sticky(content)), -1)
	failures := f.Failures
	f.Examine(inner)
	_, err = io.Copy(io.Discard, inner.Rest)
	if f.Failures > failures {
		err = nil // whoever needed the rest has reported it
	}
	return source.Position - int64(in.Buffered()), err
}

func openGzipMember(r io.Reader) (io.ReadCloser, error) {
	member, err := gzip.NewReader(r)
	if err == nil {
		member.Multistream(false)
	}
	return member, err
}

// ZlibStream is a file that starts with a bare zlib stream. More may follow it.
type ZlibStream struct{}

func (ZlibStream) Name() string { return "zlib" }

// Matches has to inflate, as one pair of bytes in 2,000 passes for a header.
func (ZlibStream) Matches(e *unpack.Entry) bool {
	const deflate, checkDivisor, enough = 8, 31, 64 << 10
	if e.Sample || len(e.Head) < 2 || e.Head[0]&0x8f != deflate || (int(e.Head[0])<<8|int(e.Head[1]))%checkDivisor != 0 {
		return false
	}
	start, err := inflateStart(e.Head, enough)
	goesOn := errors.Is(err, io.ErrUnexpectedEOF) && len(e.Head) == unpack.HeadBytes && !e.IsText()
	return err == nil || goesOn || showsKnownForm(start) || e.HasExtension(".z", ".zz", ".zlib")
}

func (z ZlibStream) Read(f *unpack.Finder, e *unpack.Entry) error {
	return unpack.WithRandomAccess(e, func(file *io.SectionReader) error {
		inner := f.Child(e, z, strings.TrimSuffix(e.Name, path.Ext(e.Name)))
		used, err := PackedStream{}.readOne(f, file, inner)
		if err != nil || used == file.Size() {
			return err
		}
		s, err := unpack.NewSearch(file)
		if err != nil {
			return err
		}
		s.Places = slices.DeleteFunc(s.Places, func(p unpack.Place) bool { return p.Start < used })
		return s.Read(f, e)
	})
}
