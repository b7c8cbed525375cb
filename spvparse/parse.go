package spvparse

import (
	"encoding/binary"
	"fmt"
	"math"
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
	m, err := readHeader(data)
	if err != nil {
		return nil, err
	}
	count, err := countInstructions(m.words)
	if err != nil {
		return nil, err
	}
	m.Instructions = make([]Instruction, count)
	m.spans = make([]span, 0, len(m.words)-headerWords-count)
	m.denseDefs = make([]int32, min(uint64(m.Bound), uint64(len(m.words))))
	d := decoder{module: m}
	for position, offset := 0, headerWords; position < count; position++ {
		in := &m.Instructions[position]
		*in = Instruction{Opcode: Opcode(m.words[offset]), position: int32(position), offset: int32(offset), firstSpan: int32(len(m.spans)), module: m}
		if err := d.decode(in); err != nil {
			return nil, err
		}
		offset += len(d.words)
	}
	if err := checkWhole(m); err != nil {
		return nil, err
	}
	return m, nil
}

func readHeader(data []byte) (*Module, *Error) {
	order := ByteOrder(data)
	switch {
	case order == nil:
		return nil, errorAt(magicWord, "no SPIR-V magic number")
	case len(data) < 4*headerWords:
		return nil, errorAt(len(data)/4, "cut off inside the header")
	case len(data)%4 != 0:
		return nil, errorAt(len(data)/4, "cut off or padded: %d bytes is not a whole number of words", len(data))
	case len(data)/4 > math.MaxInt32:
		return nil, errorAt(math.MaxInt32, "too large to decode")
	}
	m := &Module{words: make([]uint32, len(data)/4)}
	m.BigEndian = order == binary.BigEndian
	for i := range m.words {
		if m.BigEndian {
			m.words[i] = binary.BigEndian.Uint32(data[4*i:])
		} else {
			m.words[i] = binary.LittleEndian.Uint32(data[4*i:])
		}
	}
	m.Version = Version(m.words[versionWord])
	m.Generator, m.GeneratorVersion = Generator(m.words[generatorWord]>>16), uint16(m.words[generatorWord])
	m.Bound, m.Schema = m.words[boundWord], m.words[schemaWord]
	if !m.Version.wellFormed() {
		return nil, errorAt(versionWord, "%#08x is not a SPIR-V version", uint32(m.Version))
	}
	return m, nil
}

func (v Version) wellFormed() bool { return v&0xff0000ff == 0 && v>>16 != 0 }

func countInstructions(words []uint32) (count int, err *Error) {
	for offset := headerWords; offset < len(words); count++ {
		n, op := wordCount(words[offset]), Opcode(words[offset])
		switch {
		case n == 0:
			return 0, errorAt(offset, "instruction %d has a word count of 0", count)
		case n > len(words)-offset:
			return 0, errorAt(offset, "cut off: instruction %d (%v) needs %d words and %d remain", count, op, n, len(words)-offset)
		}
		offset += n
	}
	return count, nil
}
