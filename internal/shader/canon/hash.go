// Package canon says when two modules are the same shader, and how alike they are when they are not.
package canon

import (
	"crypto/sha256"
	"encoding/binary"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Hash returns the canonical hash. It is equal for modules that differ only in ids, in debug and
// non-semantic instructions, in the order of declarations and decorations, or in unused types,
// constants and local variables.
func Hash(m *spv.Module) [sha256.Size]byte { return hashWithout(m, isDebugOrNonSemanticSet) }

// CodeHash is [Hash], but that it keeps the non-semantic instructions that do not describe the
// source, such as a printf. The two are equal for a module that imports no such set.
func CodeHash(m *spv.Module) [sha256.Size]byte { return hashWithout(m, isDebugSet) }

func hashWithout(m *spv.Module, ignoresSet func(name string) bool) [sha256.Size]byte {
	if hasRawWords(m) {
		return sha256.Sum256(appendWords(nil, m.Words()...))
	}
	w := writers.Get().(*writer)
	defer writers.Put(w)
	return sha256.Sum256(w.normalForm(m, ignoresSet))
}

// appendWords uses LEB128, which leaves less than half as much to hash.
func appendWords(data []byte, words ...uint32) []byte {
	for _, word := range words {
		data = binary.AppendUvarint(data, uint64(word))
	}
	return data
}

// hasRawWords reports whether some word's meaning is unknown. Ids cannot then be told from numbers.
func hasRawWords(m *spv.Module) bool {
	if !m.HasUnknown {
		return false
	}
	for i := range m.Instructions {
		in := &m.Instructions[i]
		operands := in.Operands()
		if in.Opcode.Spec() == nil || operands.Len() > 0 && operands.At(operands.Len()-1).Kind() == spv.KindUnknown {
			return true
		}
	}
	return false
}

// OnlyInCodeHash reports whether an import of this set can make [Hash] differ from [CodeHash].
func OnlyInCodeHash(set string) bool { return spv.IsNonSemantic(set) && !isDebugSet(set) }
