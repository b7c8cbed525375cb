package unpack

import (
	"bytes"
	"io"
)

// Executable is any file in which modules, or the formats that hold them, lie at some byte offset.
type Executable struct{}

func (Executable) Name() string { return "binary" }

// isSearched reports whether a format is read as an executable is: by a search for others.
func isSearched(holder Format) bool { return holder.Name() == Executable{}.Name() }

func (Executable) Matches(e *Entry) bool {
	const godotResource = "RSRC"
	return e.StartsWith("\x7fELF", "MZ", "!<arch>\n", "\x00asm") ||
		e.StartsWith("\xfe\xed\xfa\xce", "\xfe\xed\xfa\xcf", "\xce\xfa\xed\xfe", "\xcf\xfa\xed\xfe") || // Mach-O
		e.StartsWith("\xca\xfe\xba\xbe", "\xca\xfe\xba\xbf") || // several of those in one
		e.StartsWith(godotResource) && bytes.Contains(e.Head, []byte("RDShader"))
}

func (Executable) Read(f *Finder, e *Entry) error {
	return WithRandomAccess(e, func(file *io.SectionReader) error {
		s, err := NewSearch(file)
		if err != nil {
			return err
		}
		return s.Read(f, e)
	})
}
