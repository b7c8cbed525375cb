package container

import (
	"compress/gzip"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zstd"
)

type gzipStream struct{}

func (gzipStream) name() string { return "gzip" }

func (gzipStream) matches(e *entry) bool { return e.startsWith("\x1f\x8b\x08") }

func (g gzipStream) read(f *finder, e *entry) error {
	content, err := gzip.NewReader(e.reader())
	if err != nil {
		return err
	}
	return f.decompressed(e, g, content)
}

type zstdStream struct{}

func (zstdStream) name() string { return "zstd" }

// matches also takes the skippable frame that pzstd starts with.
func (zstdStream) matches(e *entry) bool { return e.startsWith("\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18") }

func (z zstdStream) read(f *finder, e *entry) error {
	const largestWindow = 128 << 20 // as the zstd tool allows by default
	content, err := zstd.NewReader(e.reader(), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
	if err != nil {
		return err
	}
	defer content.Close()
	return f.decompressed(e, z, content)
}

// decompressed examines the one file in a compressed stream.
func (f *finder) decompressed(parent *entry, holder format, content io.Reader) error {
	e := f.child(parent, holder, strings.TrimSuffix(parent.name, path.Ext(parent.name)))
	e.rest = expanding{content, f}
	// A decompressor repeats its error, so a tar archive meets it again after its first members.
	if err := e.readHead(); (tarArchive{}).matches(e) { // people think of a .tar.gz as one archive
		e.member, e.container = parent.member, parent.container
	} else if err != nil {
		return err
	}
	f.examine(e)
	return nil
}
