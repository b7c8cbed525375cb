package archive

import (
	"bytes"
	"encoding/binary"
	"path"
	"strings"

	"github.com/ulikunitz/xz/lzma"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// Compressor is a format that holds one file, as a stream.
type Compressor struct {
	label  string
	starts func(*unpack.Entry) bool
	open   unpack.Codec
}

func startingWith(magics ...string) func(*unpack.Entry) bool {
	return func(e *unpack.Entry) bool { return e.StartsWith(magics...) }
}

var (
	GzipStream  = &Compressor{"gzip", startingWith(unpack.GzipMagic), unpack.OpenGzip}
	ZstdStream  = &Compressor{"zstd", startsAsZstd, unpack.OpenZstd}
	XZStream    = &Compressor{"xz", startingWith("\xfd7zXZ\x00"), unpack.OpenXZ}
	LZ4Stream   = &Compressor{"lz4", startsAsLZ4, unpack.OpenLZ4}
	Bzip2Stream = &Compressor{"bzip2", startsAsBzip2, unpack.OpenBzip2}
)

func startsAsBzip2(e *unpack.Entry) bool {
	const block, end = "1AY&SY", "\x17rE8P\x90"
	return e.StartsWith("BZh") && len(e.Head) > 4 && (unpack.HasPrefix(e.Head[4:], block) || unpack.HasPrefix(e.Head[4:], end))
}

// isSkippable knows the 16 frames of notes that zstd and LZ4 share.
func isSkippable(frame []byte) bool {
	return len(frame) >= 8 && frame[0]&0xf0 == 0x50 && unpack.HasPrefix(frame[1:], "\x2a\x4d\x18")
}

func startsAsZstd(e *unpack.Entry) bool {
	return e.StartsWith(unpack.ZstdMagic) || isSkippable(e.Head) && !startsAsLZ4(e)
}

func startsAsLZ4(e *unpack.Entry) bool {
	const legacyMagic = "\x02\x21\x4c\x18"
	frame := e.Head
	for isSkippable(frame) {
		size := 8 + uint64(binary.LittleEndian.Uint32(frame[4:]))
		if size >= uint64(len(frame)) {
			return e.HasExtension(".lz4")
		}
		frame = frame[size:]
	}
	return unpack.HasPrefix(frame, unpack.Lz4Magic) || unpack.HasPrefix(frame, legacyMagic)
}

// LZMAStream is a .lzma file.
type LZMAStream struct{}

func (LZMAStream) Name() string { return "lzma" }

func (l LZMAStream) Read(f *unpack.Finder, e *unpack.Entry) error {
	return readCompressed(f, e, l, unpack.OpenLZMA)
}

// Matches goes by the name or by a trial, as the format has no magic number.
func (LZMAStream) Matches(e *unpack.Entry) bool {
	const propertyCodes = 9 * 5 * 5
	// The range coder's first byte is always zero.
	if e.Sample || len(e.Head) <= lzma.HeaderLen || e.Head[0] >= propertyCodes || e.Head[lzma.HeaderLen] != 0 {
		return false
	}
	if e.HasExtension(".lzma", ".tlz") {
		return true
	}
	if !lzma.ValidHeader(e.Head[:lzma.HeaderLen]) {
		return false
	}
	trial := bytes.Clone(e.Head)
	binary.LittleEndian.PutUint32(trial[1:], lzma.MinDictCap) // the start needs no more
	sample, _ := expandStart(unpack.OpenLZMA, bytes.NewReader(trial))
	return showsKnownForm(sample)
}

func (c *Compressor) Name() string { return c.label }

func (c *Compressor) Matches(e *unpack.Entry) bool { return c.starts(e) }

func (c *Compressor) Read(f *unpack.Finder, e *unpack.Entry) error {
	return readCompressed(f, e, c, c.open)
}

func readCompressed(f *unpack.Finder, parent *unpack.Entry, holder unpack.Format, open unpack.Codec) error {
	content, err := open(parent.Reader())
	if err != nil {
		return err
	}
	defer content.Close()
	e := f.Child(parent, holder, strings.TrimSuffix(parent.Name, path.Ext(parent.Name)))
	e.SetStream(f.Expanding(unpack.Sticky(content)), -1)
	err = e.ReadHead()
	if (Tar{}).Matches(e) || (DamagedTar{}).Matches(e) { // people think of a .tar.gz as one archive
		e.Member, e.Container = parent.Member, parent.Container
	} else if err != nil {
		return err
	}
	f.Examine(e)
	return nil
}
