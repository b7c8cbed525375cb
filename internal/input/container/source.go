package container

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

// sourceCode is program text whose arrays or strings hold modules, or any format that does.
type sourceCode struct{}

func (sourceCode) name() string { return "source" }

func (sourceCode) matches(e *entry) bool {
	if literals.LanguageOf(e.name) != literals.Unknown {
		return true
	}
	return e.isText() && (namedAsModule(e.name) || literals.SpellsMagic(e.text()))
}

func (s sourceCode) read(f *finder, e *entry) error {
	unnamed := 0
	text := textfile.NewReader(e.reader())
	bounds := literals.Bounds{Shortest: smolv.HeaderBytes + 8, Longest: f.ModuleSize + headBytes}
	for literal, err := range literals.All(text, literals.LanguageOf(e.name), bounds) {
		if err != nil || f.halted() != nil {
			return cmp.Or(err, f.halted())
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
		array := f.child(e, s, name)
		array.incidental = true
		array.setContent(inMemory(literal.Data))
		if literal.TooLong {
			f.fail(array, f.tooLarge())
		} else if err := read(array); err != nil {
			f.fail(array, err)
		}
	}
	return f.halted()
}

// readerOf returns nil for a literal that shows no sign of a module, as most do.
func (sourceCode) readerOf(f *finder, literal literals.Literal) func(*entry) error {
	data := literal.Data
	if module := soleModule(data); module != nil {
		return func(e *entry) error {
			f.found(e, module, nil)
			return nil
		}
	}
	probe := &entry{head: data[:min(len(data), headBytes)], size: -1}
	switch formatOf(probe).(type) {
	case nil, rawModule, sourceCode, unknownWrapper:
	default:
		return func(e *entry) error {
			f.examine(e)
			return nil
		}
	}
	s, err := newSearch(inMemory(data))
	switch {
	case err != nil:
		return func(*entry) error { return err }
	case len(s.places) > 0:
		return func(e *entry) error { return s.read(f, e) }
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
	case allZeros(rest): // some tools end the array with zeros
		return module
	case bytes.Contains(rest, data[:4]):
		return nil
	}
	return bytes.Clone(data)
}
