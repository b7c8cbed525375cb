// Package smolv decodes SMOL-V, an encoding of SPIR-V that compresses well.
package smolv

import (
	"encoding/binary"
	"errors"
	"fmt"
)

//go:generate go run ../../tools/gen/smolv -table $SPVDB_SHARED/formats/smolv-ops.tsv

// A stream starts with a header, which starts with the magic number.
const (
	Magic       = "LOMS"
	HeaderBytes = 24
)

const (
	newestVersion     = 1
	moduleHeaderBytes = 20
)

// VersionError is the version of a stream that is newer than this package.
type VersionError uint8

func (v VersionError) Error() string { return fmt.Sprintf("version %d is not known", uint8(v)) }

type header struct {
	version                               uint8
	spirv, generator, bound, schema, size uint32
}

func parseHeader(stream []byte) (h header, err error) {
	if len(stream) < HeaderBytes {
		return h, fmt.Errorf("cut off: only %d bytes", len(stream))
	}
	if string(stream[:len(Magic)]) != Magic {
		return h, fmt.Errorf("it starts with % x, not the magic number", stream[:len(Magic)])
	}
	for i, field := range []*uint32{&h.spirv, &h.generator, &h.bound, &h.schema, &h.size} {
		*field = binary.LittleEndian.Uint32(stream[len(Magic)+4*i:])
	}
	h.version, h.spirv = uint8(h.spirv>>24), h.spirv&0xffffff
	if h.version > newestVersion {
		return h, VersionError(h.version)
	}
	if h.size < moduleHeaderBytes || h.size%4 != 0 {
		return h, fmt.Errorf("no module has %d bytes", h.size)
	}
	return h, nil
}

// DecodedSize returns the size of the module, as the header states it.
func DecodedSize(stream []byte) (int64, error) {
	h, err := parseHeader(stream)
	return int64(h.size), err
}

// Plausible tells a header, also of a version to come, from a stray magic number.
func Plausible(stream []byte) bool {
	h, _ := parseHeader(stream)
	const foreseen, spirv1 = 15, 0x010000
	return h.version <= foreseen && h.spirv&0xfff0ff == spirv1 && h.bound > 0 && h.schema == 0 &&
		h.size > moduleHeaderBytes && h.size%4 == 0
}

// Decode returns the module that stream starts with. With whole, only zeros may follow it.
func Decode(stream []byte, whole bool) ([]byte, error) {
	h, err := parseHeader(stream)
	if err != nil {
		return nil, err
	}
	usual := decode(stream, h, false, whole)
	if h.version > 0 {
		return usual.module()
	}
	// Version 0 has two dialects, and nothing names the one in use. Many streams come to the right
	// length both ways, with wrong ids in one.
	early := decode(stream, h, true, whole)
	switch {
	case early.err != nil:
		return usual.module()
	case usual.err != nil || early.sense.betterThan(usual.sense):
		return early.module()
	}
	return usual.module()
}

var errCutOff = errors.New("cut off")
