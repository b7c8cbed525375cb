package unpack

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/input/literals"
	"github.com/spvdb/spvdb/internal/input/smolv"
	"github.com/spvdb/spvdb/spvparse"
)

// SourceCode is program text whose arrays or strings hold modules, or any format that does.
type SourceCode struct{}

func (SourceCode) Name() string { return "source" }

func (SourceCode) Matches(e *Entry) bool {
	if literals.LanguageOf(e.Name) != literals.Unknown {
		return true
	}
	return e.IsText() && (NamedAsModule(e.Name) || literals.SpellsMagic(e.Text()))
}

func (s SourceCode) Read(f *Finder, e *Entry) error {
	unnamed := 0
	text := textfile.NewReader(e.Reader())
	bounds := literals.Bounds{Shortest: smolv.HeaderBytes + 8, Longest: f.ModuleSize + HeadBytes}
	for literal, err := range literals.All(text, literals.LanguageOf(e.Name), bounds) {
		if err != nil || f.Halted() != nil {
			return cmp.Or(err, f.Halted())
		}
		read := s.readerOf(f, literal)
		if read == nil {
			continue
		}
		name := literal.Name
		if name == "" {
			unnamed++
			name = fmt.Sprint("array", unnamed)
		}
		array := f.Child(e, s, name)
		array.Incidental = true
		array.SetContent(InMemory(literal.Data))
		if literal.TooLong {
			f.Fail(array, f.TooLarge())
		} else if err := read(array); err != nil {
			f.Fail(array, err)
		}
	}
	return f.Halted()
}

// readerOf returns nil for a literal that shows no sign of a module, as most do.
func (SourceCode) readerOf(f *Finder, literal literals.Literal) func(*Entry) error {
	data := literal.Data
	if module := soleModule(data); module != nil {
		return func(e *Entry) error {
			f.Found(e, module, nil)
			return nil
		}
	}
	probe := &Entry{Head: data[:min(len(data), HeadBytes)], Size: -1}
	switch holder := FormatOf(probe); holder.(type) {
	case nil, RawModule, SourceCode:
	default:
		if !isSearched(holder) || holder == (Executable{}) {
			return func(e *Entry) error {
				f.Examine(e)
				return nil
			}
		}
	}
	s, err := NewSearch(InMemory(data))
	switch {
	case err != nil:
		return func(*Entry) error { return err }
	case len(s.Places) > 0:
		return func(e *Entry) error { return s.Read(f, e) }
	}
	return nil
}

// soleModule returns a copy of the module, whole or broken, that data starts with, unless another follows.
func soleModule(data []byte) []byte {
	if spvparse.ByteOrder(data) == nil || len(data) < shortestModule {
		return nil
	}
	module, err := spvparse.ReadEmbedded(bytes.NewReader(data))
	switch rest := data[len(module):]; {
	case errors.Is(err, spvparse.ErrNotModule):
	case AllZeros(rest): // some tools end the array with zeros
		return module
	case bytes.Contains(rest, data[:4]):
		return nil
	}
	return bytes.Clone(data)
}
