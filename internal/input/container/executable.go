package container

import (
	"bytes"
	"io"
	"sync"
)

// executable is any file in which modules, or the formats that hold them, lie at some byte offset.
type executable struct{}

func (executable) name() string { return "binary" }

func (executable) matches(e *entry) bool {
	const godotResource = "RSRC"
	return e.startsWith("\x7fELF", "MZ", "!<arch>\n", "\x00asm") ||
		e.startsWith("\xfe\xed\xfa\xce", "\xfe\xed\xfa\xcf", "\xce\xfa\xed\xfe", "\xcf\xfa\xed\xfe") || // Mach-O
		e.startsWith("\xca\xfe\xba\xbe", "\xca\xfe\xba\xbf") || // several of those in one
		e.startsWith(godotResource) && bytes.Contains(e.head, []byte("RDShader"))
}

func (executable) read(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		s, err := newSearch(file)
		if err != nil {
			return err
		}
		return s.read(f, e)
	})
}

// appendedArchive is a file of no known form, such as a launcher script, with signs of an archive further in.
type appendedArchive struct{}

var tails = sync.Pool{New: func() any { return new([headBytes]byte) }}

func (appendedArchive) name() string { return executable{}.name() }

func startsAZip(e *entry) bool { return bytes.Contains(e.head, []byte(zipMember)) && !e.isText() }

func (appendedArchive) matches(e *entry) bool {
	switch {
	case startsAZip(e):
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
	return bytes.Contains(tail[:n], []byte(zipEnd+"\x00")) || bytes.HasSuffix(tail[:n], []byte(packMagic)) && !e.isText()
}

func (appendedArchive) read(f *finder, e *entry) error {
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
