package store

import (
	"encoding/binary"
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

// compress returns a module's stored form: its little-endian words as LEB128 numbers, in one zstd
// frame with a checksum. Most words are small, so this is both smaller and quicker than zstd alone.
func compress(module []byte) []byte {
	const headroom = 32
	numbers := make([]byte, 0, len(module)/2+len(module)/8)
	for ; len(module) >= 4; module = module[4:] {
		numbers = binary.AppendUvarint(numbers, uint64(binary.LittleEndian.Uint32(module)))
	}
	return encoder().EncodeAll(numbers, make([]byte, 0, len(numbers)+headroom))
}

func decompress(moduleID int64, stored []byte) ([]byte, error) {
	numbers, err := decoder().DecodeAll(stored, nil)
	module := make([]byte, 0, 3*len(numbers))
	for err == nil && len(numbers) > 0 {
		word, n := binary.Uvarint(numbers)
		if n <= 0 {
			err = io.ErrUnexpectedEOF
		}
		module, numbers = binary.LittleEndian.AppendUint32(module, uint32(word)), numbers[max(n, 0):]
	}
	if err != nil {
		return nil, fmt.Errorf("the stored bytes of module %d are damaged: %w", moduleID, err)
	}
	return module, nil
}

// content returns a module's original bytes.
func (c *conn) content(moduleID int64) ([]byte, error) {
	stored, err := get[[]byte](c, `SELECT packed FROM _content WHERE module_id = ?`, moduleID)
	if err != nil {
		return nil, fmt.Errorf("module %d: %w", moduleID, err)
	}
	return decompress(moduleID, stored)
}
