package container

import (
	"bytes"
	"io"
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
