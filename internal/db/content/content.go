// Package content keeps the bytes of each module, from which every other row derives.
package content

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Options that the library accepts cannot make these fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithNoEntropyCompression(true),
			zstd.WithEncoderConcurrency(runtime.GOMAXPROCS(0)))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
		return d
	})
)

// bytesPerNumberByte is about how much larger a module is than its numbers.
const bytesPerNumberByte = 3

// Pack returns a module's stored form: its little-endian words as LEB128 numbers, in one zstd
// frame with a checksum. Most words are small, so this is both smaller and quicker than zstd alone.
func Pack(module []byte) []byte {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	numbers := s.numbers[:0]
	for ; len(module) >= 4; module = module[4:] {
		numbers = binary.AppendUvarint(numbers, uint64(binary.LittleEndian.Uint32(module)))
	}
	s.numbers, s.result = numbers, encoder().EncodeAll(numbers, s.result[:0])
	return bytes.Clone(s.result)
}

// scratch is the buffers of one packing or unpacking.
type scratch struct{ numbers, result []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// DamagedError is a fault of the database, and not of the module.
type DamagedError struct {
	moduleID int64
	cause    error
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("the stored bytes of module %d are damaged: %v", e.moduleID, e.cause)
}

func unpack(moduleID int64, packed []byte) ([]byte, error) {
	if len(packed) == 0 {
		return nil, &DamagedError{moduleID, errors.New("they are missing")}
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	numbers, err := decoder().DecodeAll(packed, s.numbers[:0])
	if err != nil {
		return nil, &DamagedError{moduleID, err}
	}
	s.numbers = numbers
	module := s.result[:0]
	for len(numbers) > 0 {
		word, n := binary.Uvarint(numbers)
		if n <= 0 {
			return nil, &DamagedError{moduleID, io.ErrUnexpectedEOF}
		}
		module = binary.LittleEndian.AppendUint32(module, uint32(word))
		numbers = numbers[n:]
	}
	s.result = module
	return bytes.Clone(module), nil
}

// unpackedSize estimates a module's size without unpacking it.
func unpackedSize(packed []byte) int {
	const largest = 1 << 28
	var frame zstd.Header
	_ = frame.Decode(packed) // unpack reports the damage
	return bytesPerNumberByte * max(len(packed), int(min(frame.FrameContentSize, largest)))
}
