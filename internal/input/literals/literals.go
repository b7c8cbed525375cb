// Package literals finds the binary data that program text spells out, as lists of numbers or as strings.
package literals

import (
	"io"
	"iter"
	"path"
	"strings"
)

// Language says how comments and strings are written.
type Language int

// Unknown is read much as C is.
const (
	Unknown Language = iota
	C
	Go
	Rust
	Python
)

// LanguageOf tells by a file's name.
func LanguageOf(name string) Language {
	switch strings.ToLower(path.Ext(name)) {
	case ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".c", ".cc", ".cpp", ".cxx", ".m", ".mm":
		return C
	case ".go":
		return Go
	case ".rs":
		return Rust
	case ".py":
		return Python
	}
	return Unknown
}

// Literal is the data of one array or string.
type Literal struct {
	Name    string // of its declaration; may be empty
	Data    []byte // little-endian; lasts until the next literal
	TooLong bool   // Data is only its start
}

// Bounds is in bytes of data.
type Bounds struct{ Shortest, Longest int64 }

// All yields each list of numbers, and each string that is not plain text.
func All(text io.Reader, language Language, bounds Bounds) iter.Seq2[Literal, error] {
	return func(yield func(Literal, error) bool) {
		s := scanner{lexer: newLexer(text, language, bounds.Longest), bounds: bounds, yield: yield}
		for !s.stopped {
			t := s.lexer.next()
			s.seeInString(t)
			s.seeInList(t)
			s.names.see(t)
			if t.kind == end {
				break
			}
		}
		if s.lexer.err != nil && !s.stopped {
			yield(Literal{}, s.lexer.err)
		}
	}
}

type scanner struct {
	lexer   *lexer
	bounds  Bounds
	yield   func(Literal, error) bool
	stopped bool

	names  namer
	list   list
	joined joinedString
}

func (s *scanner) emit(name, data []byte) {
	size := int64(len(data))
	if size < s.bounds.Shortest || s.stopped {
		return
	}
	s.stopped = !s.yield(Literal{Name: string(name), Data: data, TooLong: size > s.bounds.Longest}, nil)
	s.names.used(name)
}
