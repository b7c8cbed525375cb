package container

import (
	"bytes"
	"encoding/binary"
	"io"
	"path"
	"strings"

	"github.com/ulikunitz/xz/lzma"
)

// compressor is a format that holds one file, as a stream.
type compressor struct {
	label  string
	starts func(*entry) bool
	open   codec
}

const (
	gzipMagic = "\x1f\x8b\x08"
	zstdMagic = "\x28\xb5\x2f\xfd"
	lz4Magic  = "\x04\x22\x4d\x18"
)

func startingWith(magics ...string) func(*entry) bool {
	return func(e *entry) bool { return e.startsWith(magics...) }
}

var (
	gzipStream  = &compressor{"gzip", startingWith(gzipMagic), openGzip}
	zstdStream  = &compressor{"zstd", startsAsZstd, openZstd}
	xzStream    = &compressor{"xz", startingWith("\xfd7zXZ\x00"), openXZ}
	lz4Stream   = &compressor{"lz4", startsAsLZ4, openLZ4}
	bzip2Stream = &compressor{"bzip2", startsAsBzip2, openBzip2}
)

func startsAsBzip2(e *entry) bool {
	const block, end = "1AY&SY", "\x17rE8P\x90"
	return e.startsWith("BZh") && len(e.head) > 4 && (hasPrefix(e.head[4:], block) || hasPrefix(e.head[4:], end))
}

// isSkippable knows the 16 frames of notes that zstd and LZ4 share.
func isSkippable(frame []byte) bool {
	return len(frame) >= 8 && frame[0]&0xf0 == 0x50 && hasPrefix(frame[1:], "\x2a\x4d\x18")
}

func startsAsZstd(e *entry) bool {
	return e.startsWith(zstdMagic) || isSkippable(e.head) && !startsAsLZ4(e)
}

func startsAsLZ4(e *entry) bool {
	const legacyMagic = "\x02\x21\x4c\x18"
	frame := e.head
	for isSkippable(frame) {
		size := 8 + uint64(binary.LittleEndian.Uint32(frame[4:]))
		if size >= uint64(len(frame)) {
			return e.hasExtension(".lz4")
		}
		frame = frame[size:]
	}
	return hasPrefix(frame, lz4Magic) || hasPrefix(frame, legacyMagic)
}

// lzmaStream is a .lzma file.
type lzmaStream struct{}

func (lzmaStream) name() string { return "lzma" }

func (l lzmaStream) read(f *finder, e *entry) error { return readCompressed(f, e, l, openLZMA) }

// matches goes by the name or by a trial, as the format has no magic number.
func (lzmaStream) matches(e *entry) bool {
	const propertyCodes = 9 * 5 * 5
	// The range coder's first byte is always zero.
	if e.sample || len(e.head) <= lzma.HeaderLen || e.head[0] >= propertyCodes || e.head[lzma.HeaderLen] != 0 {
		return false
	}
	if e.hasExtension(".lzma", ".tlz") {
		return true
	}
	if !lzma.ValidHeader(e.head[:lzma.HeaderLen]) {
		return false
	}
	trial := bytes.Clone(e.head)
	binary.LittleEndian.PutUint32(trial[1:], lzma.MinDictCap) // the start needs no more
	sample, _ := expandStart(openLZMA, bytes.NewReader(trial))
	return showsKnownForm(sample)
}

func (c *compressor) name() string { return c.label }

func (c *compressor) matches(e *entry) bool { return c.starts(e) }

func (c *compressor) read(f *finder, e *entry) error { return readCompressed(f, e, c, c.open) }

func readCompressed(f *finder, parent *entry, holder format, open codec) error {
	content, err := open(parent.reader())
	if err != nil {
		return err
	}
	defer content.Close()
	e := f.child(parent, holder, strings.TrimSuffix(parent.name, path.Ext(parent.name)))
	e.setStream(expanding{&sticky{Reader: content}, f}, -1)
	err = e.readHead()
	if (tarArchive{}).matches(e) || (damagedTar{}).matches(e) { // people think of a .tar.gz as one archive
		e.member, e.container = parent.member, parent.container
	} else if err != nil {
		return err
	}
	f.examine(e)
	return nil
}

// sticky repeats its error, so that a tar archive meets it again after its first members.
type sticky struct {
	io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(p)
	}
	return n, s.err
}
