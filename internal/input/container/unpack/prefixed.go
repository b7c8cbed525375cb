package unpack

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
)

// Prefixed finds the modules in a record whose other fields are not known, by the length before each.
// size gets that word, all that precedes it and all that follows, and returns a length in bytes or 0.
// The error is for what starts like a module and has no length that fits.
func Prefixed(record []byte, size func(length int, before, rest []byte) int) (modules [][]byte, err error) {
	for at := 0; ; {
		next := bytes.Index(record[at:], []byte(ModuleMagic))
		if next < 0 {
			return modules, err
		}
		at += next
		rest, length := record[at:], 0
		if at >= 4 {
			length = size(int(binary.LittleEndian.Uint32(record[at-4:])), record[:at-4], rest)
		}
		if length >= shortestModule && length <= len(rest) && length%4 == 0 {
			modules = append(modules, bytes.Clone(rest[:length]))
			at += length
			continue
		}
		if _, plausible := (RawModule{}).Locate(CursorOver(rest, binary.LittleEndian)); plausible && err == nil {
			err = fmt.Errorf("the module at byte %d has no length that fits", at)
		}
		at++
	}
}

// PathOf makes part of a path from a name that an application chose. It is empty if nothing is left of the name.
func PathOf(name string) string {
	return strings.TrimRight(strings.ReplaceAll(MemberName("/"+name), "!/", "_/"), "!")
}
