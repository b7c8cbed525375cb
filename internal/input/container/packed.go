package container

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
)

// packedStream is a zlib, gzip or zstd stream among other bytes, as an engine's own packer leaves it.
// No directory tells of it, so it counts only if its start expands to a known form.
type packedStream struct{}

// sampleBytes is as much of a stream as it takes to tell any form.
const sampleBytes = 1024

var zlibMarks = []string{"\x78\x01", "\x78\x5e", "\x78\x9c", "\x78\xda"}

func (packedStream) name() string { return "compressed" }

func (packedStream) matches(*entry) bool { return false }

func (packedStream) marks() []string { return append([]string{gzipMagic, zstdMagic}, zlibMarks...) }

func (packedStream) locate(c *cursor) (span, bool) {
	where, start := span{start: c.at}, c.peek(sampleBytes)
	var sample []byte
	switch {
	case hasPrefix(start, gzipMagic):
		sample, _ = expandStart(openGzip, bytes.NewReader(start))
	case hasPrefix(start, zstdMagic): // it yields nothing before the end of its first block
		sample, _ = expandStart(openZstd, io.NewSectionReader(c.file, c.at, c.left()))
		where.end = zstdFrameEnd(c)
	default:
		sample, _ = inflateStart(start, sampleBytes)
	}
	return where, showsKnownForm(sample)
}

func expandStart(open codec, stored io.Reader) ([]byte, error) {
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
	switch formatOf(&entry{head: sample, size: -1, sample: true}).(type) {
	case nil, sourceCode:
		return false
	}
	return true
}

// zstdFrameEnd follows the blocks of the frame at c, as the decoder would go on into what lies after it.
// It returns 0 for a frame that is cut off.
func zstdFrameEnd(c *cursor) int64 {
	const runOfOneByte, checksumBytes = 1, 4
	var header zstd.Header
	if header.Decode(c.peek(zstd.HeaderMaxSize)) != nil {
		return 0
	}
	c.skip(uint64(header.HeaderSize))
	for last := false; !last && c.err == nil; {
		block := uint64(c.u16()) | uint64(c.u8())<<16
		kind, size := block>>1&3, block>>3
		last = block&1 != 0
		if kind == runOfOneByte {
			size = 1
		}
		c.skip(size)
	}
	if header.HasCheckSum {
		c.skip(checksumBytes)
	}
	if c.err != nil {
		return 0
	}
	return c.at
}

func (p packedStream) read(f *finder, e *entry) error {
	inner := *e
	inner.embedded = nil
	used, err := p.readOne(f, e.reader(), &inner)
	e.embedded.used = used
	return err
}

// readOne gives inner the content of the stream that stored starts with, and returns the stream's length.
func (packedStream) readOne(f *finder, stored io.Reader, inner *entry) (used int64, err error) {
	source := &counting{Reader: stored}
	in := bufio.NewReader(source)
	open := openZlib
	switch start, _ := in.Peek(len(zstdMagic)); { // a stream that is shorter fails to open
	case hasPrefix(start, zstdMagic):
		open = openZstd
	case hasPrefix(start, gzipMagic):
		open = openGzipMember
	}
	content, err := open(in)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	inner.setStream(expanding{&sticky{Reader: content}, f}, -1)
	failures := f.failures
	f.examine(inner)
	_, err = io.Copy(io.Discard, inner.rest)
	if f.failures > failures {
		err = nil // whoever needed the rest has reported it
	}
	return source.position - int64(in.Buffered()), err
}

func openGzipMember(r io.Reader) (io.ReadCloser, error) {
	member, err := gzip.NewReader(r)
	if err == nil {
		member.Multistream(false)
	}
	return member, err
}

// zlibStream is a file that starts with a bare zlib stream. More may follow it.
type zlibStream struct{}

func (zlibStream) name() string { return "zlib" }

// matches has to inflate, as one pair of bytes in 2,000 passes for a header.
func (zlibStream) matches(e *entry) bool {
	const deflate, checkDivisor, enough = 8, 31, 64 << 10
	if e.sample || len(e.head) < 2 || e.head[0]&0x8f != deflate || (int(e.head[0])<<8|int(e.head[1]))%checkDivisor != 0 {
		return false
	}
	start, err := inflateStart(e.head, enough)
	goesOn := errors.Is(err, io.ErrUnexpectedEOF) && len(e.head) == headBytes && !e.isText()
	return err == nil || goesOn || showsKnownForm(start) || e.hasExtension(".z", ".zz", ".zlib")
}

func (z zlibStream) read(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		inner := f.child(e, z, strings.TrimSuffix(e.name, path.Ext(e.name)))
		used, err := packedStream{}.readOne(f, file, inner)
		if err != nil || used == file.Size() {
			return err
		}
		s, err := newSearch(file)
		if err != nil {
			return err
		}
		s.places = slices.DeleteFunc(s.places, func(p place) bool { return p.start < used })
		return s.read(f, e)
	})
}
