package spvparse

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// ErrNotModule is the answer of [ReadEmbedded] to a magic number that starts no module.
var ErrNotModule = errors.New("not a SPIR-V module")

// ReadEmbedded returns the module that r starts with, when other data may follow and nothing gives
// its length. It ends after the last function and what may legally trail it.
// A module that breaks off is returned as far as it goes, for [Parse] to say what is wrong.
func ReadEmbedded(r io.Reader) ([]byte, error) {
	s := embeddedScanner{in: bufio.NewReaderSize(r, 512)}
	if !s.take(headerWords) {
		return nil, s.stray()
	}
	if s.order = ByteOrder(s.data); s.order == nil || !Version(s.order.Uint32(s.data[4*versionWord:])).wellFormed() {
		return nil, ErrNotModule
	}
	for s.next() {
	}
	switch {
	case !s.hasMemoryModel:
		return nil, s.stray()
	case !s.hasBody && s.understood > 0: // with no function to end on, it ends where sense does
		return s.data[:s.understood], s.err
	}
	return s.data, s.err
}

type embeddedScanner struct {
	in    *bufio.Reader
	order binary.ByteOrder
	data  []byte
	err   error

	hasMemoryModel, hasBody, open bool
	understood                    int // bytes before the first unknown opcode
}

func (s *embeddedScanner) stray() error {
	if s.err != nil {
		return s.err
	}
	return ErrNotModule
}

func (s *embeddedScanner) note(err error) bool {
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		s.err = err
	}
	return err == nil
}

func (s *embeddedScanner) take(words int) bool {
	grown := slices.Grow(s.data, 4*words)[:len(s.data)+4*words]
	if _, err := io.ReadFull(s.in, grown[len(s.data):]); !s.note(err) {
		return false
	}
	s.data = grown
	return true
}

func (s *embeddedScanner) next() bool {
	peeked, err := s.in.Peek(4)
	if !s.note(err) {
		return false
	}
	first := s.order.Uint32(peeked)
	op, count := Opcode(first), wordCount(first)
	if count == 0 || first == Magic || !s.fits(op, count) {
		return false
	}
	if op.Spec() == nil && s.understood == 0 {
		s.understood = len(s.data)
	}
	if !s.take(count) {
		return false
	}
	switch op {
	case OpMemoryModel:
		s.hasMemoryModel = true
	case OpFunction, OpGraphARM:
		s.hasBody, s.open = true, true
	case OpFunctionEnd, OpGraphEndARM:
		s.open = false
	}
	return true
}

// fits reports whether the module's layout has room for this instruction here.
func (s *embeddedScanner) fits(op Opcode, count int) bool {
	switch {
	case !s.hasMemoryModel:
		return op.Class() == ClassModeSetting || op.Class() == ClassExtension
	case s.open || !s.hasBody:
		return true
	case op == OpExtInst || op == OpExtInstWithForwardRefsKHR || op == OpGraphEntryPointARM:
		const longest = 256 // what follows a module could pass for a long one by chance
		return count >= len(op.Spec().Operands) && count <= longest
	case op == OpFunction || op == OpGraphARM || op == OpLine || op == OpNoLine:
		return count == 1+len(op.Spec().Operands)
	}
	return false
}
