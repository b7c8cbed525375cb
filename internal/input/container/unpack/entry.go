package unpack

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// HeadBytes is the one small read that tells a file's form.
const HeadBytes = 4096

// Entry is a file, or something inside one.
type Entry struct {
	Name      string // its base name
	Member    string
	Container string
	Hash      string             // in a Fossilize archive
	Variant   provenance.Variant // what it was compiled from; its children inherit that
	depth     int
	// Incidental is for data that nobody put there as a file, which does not count as skipped.
	Incidental bool
	// Sample is for the start of a stream that was expanded on a guess. No further guess is built on it.
	Sample bool

	Head   []byte
	Rest   io.Reader   // what follows head
	Random io.ReaderAt // nil for a stream
	Size   int64       // -1 when it is not known
	// Stored is the bytes of a stream where its archive keeps them uncompressed, or nil.
	Stored *io.SectionReader
	Folder Folder // nil where nothing beside it can be reached

	Embedded *embedding // nil unless a search found it
}

// OpenEntry returns a file that the caller closes. The entry is there even with an error.
func OpenEntry(filename string) (*Entry, *os.File, error) {
	dir, name := filepath.Split(filename)
	e := &Entry{Name: name, Folder: diskFolder(dir)}
	// O_NONBLOCK never waits on a pipe, and takes fewer system calls.
	file, err := os.OpenFile(filename, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return e, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return e, nil, errors.Join(err, file.Close())
	}
	e.Rest = io.LimitReader(file, info.Size()) // spares the read that finds the end
	e.Random, e.Size = file, info.Size()
	return e, file, nil
}

func (e *Entry) SetContent(content *io.SectionReader) {
	e.Head, e.Rest, e.Random, e.Size, e.Stored = nil, content, content, content.Size(), nil
}

func (e *Entry) SetStream(content io.Reader, size int64) {
	e.Head, e.Rest, e.Random, e.Size, e.Stored = nil, content, nil, size, nil
}

func InMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func (e *Entry) ReadHead() error {
	want := int64(HeadBytes)
	if e.Random != nil {
		want = min(want, e.Size)
	}
	head := bytes.NewBuffer(make([]byte, 0, want+bytes.MinRead))
	_, err := head.ReadFrom(io.LimitReader(e.Rest, want))
	e.Head = head.Bytes()
	return err
}

func (e *Entry) Reader() io.Reader { return io.MultiReader(bytes.NewReader(e.Head), e.Rest) }

func HasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}

func (e *Entry) StartsWith(magics ...string) bool {
	for _, magic := range magics {
		if HasPrefix(e.Head, magic) {
			return true
		}
	}
	return false
}

// StartsWithWord is for a magic number of letters, with which a text could start too.
func (e *Entry) StartsWithWord(magics ...string) bool {
	return e.StartsWith(magics...) && !e.IsText()
}

func (e *Entry) HasExtension(extensions ...string) bool { return HasExtension(e.Name, extensions...) }

func HasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// Text returns the head as UTF-8, or nil if it is not text.
func (e *Entry) Text() []byte {
	text := e.Head
	if len(text) > 0 && text[0] >= 0xfe { // decoding copies, and only a byte-order mark calls for it
		text, _ = io.ReadAll(textfile.NewReader(bytes.NewReader(text))) // the head may end inside a character
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil
	}
	return text
}

func (e *Entry) IsText() bool { return len(e.Text()) > 0 }

// MemberName makes an archive's path read the same whichever tool wrote it.
func MemberName(name string) string {
	return strings.TrimPrefix(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/")
}
