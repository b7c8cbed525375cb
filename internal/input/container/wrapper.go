package container

import (
	"bytes"
	"io"
	"slices"
	"sync"
)

// unknownWrapper is a file of no known form, with signs of a known one near either end: a module after an
// engine's own header, or an archive after a launcher script.
type unknownWrapper struct{}

var tails = sync.Pool{New: func() any { return new([headBytes]byte) }}

func (unknownWrapper) name() string { return executable{}.name() }

func startsAZip(e *entry) bool { return bytes.Contains(e.head, []byte(zipMember)) && !e.isText() }

func (unknownWrapper) matches(e *entry) bool {
	switch {
	case e.startsWith("SQLite format 3\x00", "PAR1"): // a database or export, with pieces of the modules that it describes
		return false
	case startsAZip(e), hidesKnownForm(e):
		return true
	case len(e.head) < headBytes || e.size == headBytes:
		return bytes.HasSuffix(e.head, []byte(packMagic))
	case namedAsZip(e.name):
		return !e.startsWith(appleDouble)
	case e.random == nil: // its end cannot be had cheaply
		return e.startsWith("#!") && !(sourceCode{}).matches(e)
	}
	tail := tails.Get().(*[headBytes]byte)
	defer tails.Put(tail)
	n, _ := e.random.ReadAt(tail[:], e.size-headBytes) // a file that has shrunk gets a new stamp
	end := tail[:n]
	switch {
	case bytes.Contains(end, []byte(zipEnd+"\x00")), holdsModuleMagic(end):
		return true
	case e.startsWith("#!"): // an installer, with its payload after the script
		return bytes.IndexByte(end, 0) >= 0
	}
	return bytes.HasSuffix(end, []byte(packMagic)) && !e.isText()
}

func (unknownWrapper) read(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		s, err := newSearch(file)
		switch {
		case err != nil:
			return err
		case len(s.places) > 0:
			return s.read(f, e)
		case e.startsWith("#!") && startsAZip(e):
			return describe(zipArchive{}, errNoDirectory)
		case ShouldHoldModules(e.name) && !namedAsModule(e.name):
			return errMisnamed
		}
		return nil
	})
}

// hidesKnownForm searches the head of a binary.
func hidesKnownForm(e *entry) bool {
	if e.sample {
		return holdsModuleMagic(e.head)
	}
	if e.isText() || e.startsWith("\x89PNG\r\n") { // common, and its zlib stream is only pixels
		return false
	}
	const shortHeader = 64
	if len(e.head) == headBytes && bytes.Contains(e.head[:shortHeader], []byte(zstdMagic)) {
		return true // its first block may end past the head
	}
	s := search{file: inMemory(e.head)}
	s.locateIn(e.head, 0)
	return slices.ContainsFunc(s.places, func(p place) bool { return p.holder != qtResource{} }) // too weak a sign
}

func holdsModuleMagic(data []byte) bool {
	return slices.ContainsFunc(rawModule{}.marks(), func(magic string) bool { return bytes.Contains(data, []byte(magic)) })
}
