package container

import (
	"io"
	"path"
	"strings"
)

// compressor is a format that holds one file, as a stream.
type compressor struct {
	label  string
	starts func(*entry) bool
	open   codec
}

const zstdMagic = "\x28\xb5\x2f\xfd"

func startingWith(magics ...string) func(*entry) bool {
	return func(e *entry) bool { return e.startsWith(magics...) }
}

var (
	gzipStream = &compressor{"gzip", startingWith("\x1f\x8b\x08"), openGzip}
	// pzstd starts with a skippable frame.
	zstdStream = &compressor{"zstd", startingWith(zstdMagic, "\x50\x2a\x4d\x18"), openZstd}
	xzStream   = &compressor{"xz", startingWith("\xfd7zXZ\x00"), openXZ}
	// The second is the legacy frame.
	lz4Stream   = &compressor{"lz4", startingWith("\x04\x22\x4d\x18", "\x02\x21\x4c\x18"), openLZ4}
	bzip2Stream = &compressor{"bzip2", startsAsBzip2, openBzip2}
	lzmaStream  = &compressor{"lzma", startsAsLZMA, openLZMA}
)

func startsAsBzip2(e *entry) bool {
	const block, end = "1AY&SY", "\x17rE8P\x90"
	return e.startsWith("BZh") && len(e.head) > 4 && (hasPrefix(e.head[4:], block) || hasPrefix(e.head[4:], end))
}

// startsAsLZMA needs the name too, as the format has no magic number.
func startsAsLZMA(e *entry) bool {
	return e.startsWith("\x5d\x00\x00") && e.hasExtension(".lzma", ".tlz")
}

func (c *compressor) name() string { return c.label }

func (c *compressor) matches(e *entry) bool { return c.starts(e) }

func (c *compressor) read(f *finder, parent *entry) error {
	content, err := c.open(parent.reader())
	if err != nil {
		return err
	}
	defer content.Close()
	e := f.child(parent, c, strings.TrimSuffix(parent.name, path.Ext(parent.name)))
	e.setStream(expanding{&sticky{Reader: content}, f}, -1)
	err = e.readHead()
	if (tarArchive{}).matches(e) { // people think of a .tar.gz as one archive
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
