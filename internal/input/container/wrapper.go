package container

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/spvdb/spvdb/internal/input/container/archive"
	"github.com/spvdb/spvdb/internal/input/container/engine"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// unknownWrapper is a file of no known form, with signs of a known one near either end: a module after an
// engine's own header, or an archive after a launcher script.
type unknownWrapper struct{}

var tails = sync.Pool{New: func() any { return new([unpack.HeadBytes]byte) }}

func (unknownWrapper) Name() string { return unpack.Executable{}.Name() }

func startsAZip(e *unpack.Entry) bool {
	return bytes.Contains(e.Head, []byte(archive.ZipMember)) && !e.IsText()
}

func (unknownWrapper) Matches(e *unpack.Entry) bool {
	switch {
	case e.StartsWith("SQLite format 3\x00", "PAR1"): // a database or export, with pieces of the modules that it describes
		return false
	case startsAZip(e), hidesKnownForm(e):
		return true
	case len(e.Head) < unpack.HeadBytes || e.Size == unpack.HeadBytes:
		return bytes.HasSuffix(e.Head, []byte(engine.PackMagic))
	case unpack.NamedAsZip(e.Name):
		return !e.StartsWith(unpack.AppleDouble)
	case e.Random == nil: // its end cannot be had cheaply
		return e.StartsWith("#!") && !(unpack.SourceCode{}).Matches(e)
	}
	tail := tails.Get().(*[unpack.HeadBytes]byte)
	defer tails.Put(tail)
	n, _ := e.Random.ReadAt(tail[:], e.Size-unpack.HeadBytes) // a file that has shrunk gets a new stamp
	end := tail[:n]
	switch {
	case bytes.Contains(end, []byte(archive.ZipEnd+"\x00")), holdsModuleMagic(end):
		return true
	case e.StartsWith("#!"): // an installer, with its payload after the script
		return bytes.IndexByte(end, 0) >= 0
	}
	return bytes.HasSuffix(end, []byte(engine.PackMagic)) && !e.IsText()
}

func (unknownWrapper) Read(f *unpack.Finder, e *unpack.Entry) error {
	return unpack.WithRandomAccess(e, func(file *io.SectionReader) error {
		s, err := unpack.NewSearch(file)
		switch {
		case err != nil:
			return err
		case len(s.Places) > 0:
			return s.Read(f, e)
		case e.StartsWith("#!") && startsAZip(e):
			return unpack.Describe(archive.Zip{}, archive.ErrNoDirectory)
		case unpack.ShouldHoldModules(e.Name) && !unpack.NamedAsModule(e.Name):
			return unpack.ErrMisnamed
		}
		return nil
	})
}

// hidesKnownForm searches the head of a binary.
func hidesKnownForm(e *unpack.Entry) bool {
	if e.Sample {
		return holdsModuleMagic(e.Head)
	}
	if e.IsText() || e.StartsWith("\x89PNG\r\n") { // common, and its zlib stream is only pixels
		return false
	}
	const shortHeader = 64
	if len(e.Head) == unpack.HeadBytes && bytes.Contains(e.Head[:shortHeader], []byte(unpack.ZstdMagic)) {
		return true // its first block may end past the head
	}
	s := unpack.Search{File: unpack.InMemory(e.Head)}
	s.LocateIn(e.Head, 0)
	return slices.ContainsFunc(s.Places, func(p unpack.Place) bool { return p.Holder != engine.QtResource{} }) // too weak a sign
}

func holdsModuleMagic(data []byte) bool {
	return slices.ContainsFunc(unpack.RawModule{}.Marks(), func(magic string) bool { return bytes.Contains(data, []byte(magic)) })
}
