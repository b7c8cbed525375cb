package spvparse

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// The words of the header, in order.
const (
	magicWord = iota
	versionWord
	generatorWord
	boundWord
	schemaWord
	headerWords
)

// Error says where and why a module is malformed.
type Error struct {
	Offset int // in words from the start of the module
	Cause  string
}

func (e *Error) Error() string { return fmt.Sprintf("word %d: %s", e.Offset, e.Cause) }

func errorAt(offset int, format string, args ...any) *Error {
	return &Error{offset, fmt.Sprintf(format, args...)}
}

// ByteOrder returns the byte order in which data starts with the magic number, or nil if it does not.
func ByteOrder(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 4:
		return nil
	case binary.LittleEndian.Uint32(data) == Magic:
		return binary.LittleEndian
	case binary.BigEndian.Uint32(data) == Magic:
		return binary.BigEndian
	}
	return nil
}

// Parse decodes a module. It keeps no reference to data. The error is an [*Error].
func Parse(data []byte) (*Module, error) {
	m := &Module{}
	if err := m.Reparse(data); err != nil {
		return nil, err
	}
	return m, nil
}

// Reparse is [Parse] into the memory of m, which may be a zero Module. Whatever was taken from m
// before is no longer valid, strings aside. After an error, m is fit only to be parsed into again.
func (m *Module) Reparse(data []byte) error {
	*m = Module{Instructions: m.Instructions, words: m.words, spans: m.spans, denseDefs: m.denseDefs}
	m.plain = sharedPlainTable()
	if err := m.readHeader(data); err != nil {
		return err
	}
	count, spans, err := countInstructions(m.words, m.plain)
	if err != nil {
		return err
	}
	m.Instructions = zeroed(m.Instructions, count)
	m.spans = slices.Grow(m.spans[:0], spans)
	m.denseDefs = zeroed(m.denseDefs, int(min(uint64(m.Bound), uint64(len(m.words)))))
	if err := m.decodeAll(); err != nil {
		return err
	}
	if err := checkWhole(m); err != nil {
		return err
	}
	return nil
}

// zeroed returns n zero elements, in the memory of old if they fit.
func zeroed[T any](old []T, n int) []T {
	if n > cap(old) {
		return make([]T, n)
	}
	clear(old[:n])
	return old[:n]
}

func (m *Module) decodeAll() *Error {
	d := decoder{module: m}
	for position, offset := 0, headerWords; position < len(m.Instructions); position++ {
		in := &m.Instructions[position]
		words := m.words[offset:][:wordCount(m.words[offset])]
		in.Opcode, in.position, in.offset, in.module = Opcode(words[0]), int32(position), int32(offset), m
		offset += len(words)
		if m.decodePlain(in, words[1:]) {
			continue
		}
		if err := d.decode(in); err != nil {
			return err
		}
	}
	return nil
}

func (m *Module) readHeader(data []byte) *Error {
	order := ByteOrder(data)
	switch {
	case order == nil:
		return errorAt(magicWord, "no SPIR-V magic number")
	case len(data) < 4*headerWords:
		return errorAt(len(data)/4, "cut off inside the header")
	case len(data)%4 != 0:
		return errorAt(len(data)/4, "cut off or padded: %d bytes is not a whole number of words", len(data))
	case len(data)/4 > math.MaxInt32:
		return errorAt(math.MaxInt32, "too large to decode")
	}
	m.words = zeroed(m.words, len(data)/4)
	m.BigEndian = order == binary.BigEndian
	for i, words := 0, m.words; i < len(words) && len(data) >= 4; i, data = i+1, data[4:] {
		words[i] = binary.LittleEndian.Uint32(data)
	}
	if m.BigEndian {
		for i, word := range m.words {
			m.words[i] = bits.ReverseBytes32(word)
		}
	}
	m.Version = Version(m.words[versionWord])
	m.Generator, m.GeneratorVersion = Generator(m.words[generatorWord]>>16), uint16(m.words[generatorWord])
	m.Bound, m.Schema = m.words[boundWord], m.words[schemaWord]
	if !m.Version.wellFormed() {
		return errorAt(versionWord, "%#08x is not a SPIR-V version", uint32(m.Version))
	}
	return nil
}

func (v Version) wellFormed() bool { return v&0xff0000ff == 0 && v>>16 != 0 }

// countInstructions also estimates how many spans of their own the instructions need.
func countInstructions(words []uint32, plain *plainTable) (count, spans int, err *Error) {
	const usualOperands = 8 // a longer instruction is mostly text
	for offset := headerWords; offset < len(words); count++ {
		n, op := wordCount(words[offset]), Opcode(words[offset])
		switch remaining := len(words) - offset; {
		case n == 0:
			return 0, 0, errorAt(offset, "instruction %d has a word count of 0", count)
		case n > remaining:
			return 0, 0, errorAt(offset, "cut off: instruction %d (%v) needs %d words and %d remain", count, op, n, remaining)
		case plain.formFor(op, n-1) == nil:
			spans += min(n-1, usualOperands)
		}
		offset += n
	}
	return count, spans, nil
}
