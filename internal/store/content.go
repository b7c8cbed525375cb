package store

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Options that the library accepts cannot make these fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(runtime.GOMAXPROCS(0)))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0))
		return d
	})
)

// compress returns a module's stored form: one zstd frame, with its checksum.
func compress(module []byte) []byte {
	return encoder().EncodeAll(module, make([]byte, 0, len(module)/2))
}

func decompress(moduleID int64, stored []byte) ([]byte, error) {
	module, err := decoder().DecodeAll(stored, nil)
	if err != nil {
		return nil, fmt.Errorf("the stored bytes of module %d are damaged: %w", moduleID, err)
	}
	return module, nil
}

// content returns a module's original bytes.
func (c *conn) content(moduleID int64) ([]byte, error) {
	stored, err := get[[]byte](c, `SELECT zstd FROM _content WHERE module_id = ?`, moduleID)
	if err != nil {
		return nil, fmt.Errorf("module %d: %w", moduleID, err)
	}
	return decompress(moduleID, stored)
}
