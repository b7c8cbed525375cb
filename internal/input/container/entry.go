package container

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// headBytes is the one small read that tells a file's form.
const headBytes = 4096

// entry is a file, or something inside one.
type entry struct {
	name      string // its base name
	member    string
	container string
	hash      string             // in a Fossilize archive
	variant   provenance.Variant // what it was compiled from; its children inherit that
	depth     int
	// incidental is for data that nobody put there as a file, which does not count as skipped.
	incidental bool
	// sample is for the start of a stream that was expanded on a guess. No further guess is built on it.
	sample bool

	head   []byte
	rest   io.Reader   // what follows head
	random io.ReaderAt // nil for a stream
	size   int64       // -1 when it is not known

	embedded *embedding // nil unless a search found it
}

func (e *entry) setContent(content *io.SectionReader) {
	e.head, e.rest, e.random, e.size = nil, content, content, content.Size()
}

func (e *entry) setStream(content io.Reader, size int64) {
	e.head, e.rest, e.random, e.size = nil, content, nil, size
}

func inMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func (e *entry) readHead() error {
	want := int64(headBytes)
	if e.random != nil {
		want = min(want, e.size)
	}
	head := bytes.NewBuffer(make([]byte, 0, want+bytes.MinRead))
	_, err := head.ReadFrom(io.LimitReader(e.rest, want))
	e.head = head.Bytes()
	return err
}

func (e *entry) reader() io.Reader { return io.MultiReader(bytes.NewReader(e.head), e.rest) }

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}

func (e *entry) startsWith(magics ...string) bool {
	for _, magic := range magics {
		if hasPrefix(e.head, magic) {
			return true
		}
	}
	return false
}

// startsWithWord is for a magic number of letters, with which a text could start too.
func (e *entry) startsWithWord(magics ...string) bool {
	return e.startsWith(magics...) && !e.isText()
}

func (e *entry) hasExtension(extensions ...string) bool { return hasExtension(e.name, extensions...) }

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// text returns the head as UTF-8, or nil if it is not text.
func (e *entry) text() []byte {
	text := e.head
	if len(text) > 0 && text[0] >= 0xfe { // decoding copies, and only a byte-order mark calls for it
		text, _ = io.ReadAll(textfile.NewReader(bytes.NewReader(text))) // the head may end inside a character
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil
	}
	return text
}

func (e *entry) isText() bool { return len(e.text()) > 0 }

// memberName makes an archive's path read the same whichever tool wrote it.
func memberName(name string) string {
	return strings.TrimPrefix(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/")
}
