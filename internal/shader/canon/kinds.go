package canon

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"

	"github.com/zeebo/blake3"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Kind is a hash by which some tool knows a module. It has one of the two functions.
type Kind struct {
	Name    string
	Size    int // in bytes
	OfBytes func(module []byte) []byte
	OfCode  func(*spv.Module) [sha256.Size]byte
}

// The kinds of hash.
var (
	SHA256 = &Kind{Name: "sha256", Size: sha256.Size, OfBytes: func(module []byte) []byte {
		sum := sha256.Sum256(module)
		return sum[:]
	}}
	SHA1 = &Kind{Name: "sha1", Size: sha1.Size, OfBytes: func(module []byte) []byte {
		sum := sha1.Sum(module)
		return sum[:]
	}}
	BLAKE3 = &Kind{Name: "blake3", Size: 32, OfBytes: func(module []byte) []byte {
		sum := blake3.Sum256(module)
		return sum[:]
	}}
	Fossilize = &Kind{Name: "fossilize", Size: 8, OfBytes: fossilizeHash}
	Code      = &Kind{Name: "code", Size: sha256.Size, OfCode: CodeHash}
	Canonical = &Kind{Name: "canonical", Size: sha256.Size, OfCode: Hash}
)

// Kinds lists them all.
var Kinds = []*Kind{SHA256, SHA1, BLAKE3, Fossilize, Code, Canonical}

// Of returns the hash of a module, given as bytes and parsed.
func (k *Kind) Of(data []byte, m *spv.Module) []byte {
	if k.OfBytes != nil {
		return k.OfBytes(data)
	}
	sum := k.OfCode(m)
	return sum[:]
}

// fossilizeHash is FNV-1 over the words, and then the flags of the module's creation, which are 0.
// It takes a word at each step, so it is not that of hash/fnv.
func fossilizeHash(module []byte) []byte {
	const offsetBasis, prime = 0xcbf29ce484222325, 0x100000001b3
	hash := uint64(offsetBasis)
	for ; len(module) >= 4; module = module[4:] {
		hash = hash*prime ^ uint64(binary.LittleEndian.Uint32(module))
	}
	return binary.BigEndian.AppendUint64(nil, hash*prime)
}
