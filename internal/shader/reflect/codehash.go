package reflect

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"sync"

	spv "github.com/spvdb/spvdb/spvparse"
)

// CodeHash returns a hash that is equal for modules that differ only in debug instructions,
// generator, byte order and the numbering of ids. Where some word's meaning is unknown, ids cannot
// be told from numbers, so the module is hashed as it is.
func CodeHash(m *spv.Module) [sha256.Size]byte {
	if m.HasUnknown && hasRawWords(m) {
		return sha256.Sum256(appendWords(nil, m.Words()...))
	}
	h := codeHashers.Get().(*codeHasher)
	defer codeHashers.Put(h)
	h.begin(m)
	for i := range m.Instructions {
		if in := &m.Instructions[i]; !isDebug(in) {
			h.add(in)
		}
	}
	return sha256.Sum256(h.data)
}

// appendWords uses LEB128, which leaves less than half as much to hash.
func appendWords(data []byte, words ...uint32) []byte {
	for _, word := range words {
		data = binary.AppendUvarint(data, uint64(word))
	}
	return data
}

func hasRawWords(m *spv.Module) bool {
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if ops := in.Operands(); in.Opcode.Spec() == nil || ops.Len() > 0 && ops.At(ops.Len()-1).Kind() == spv.KindUnknown {
			return true
		}
	}
	return false
}

// CodeInstructions counts the instructions that are not debug ones.
func CodeInstructions(m *spv.Module) (n int) {
	for i := range m.Instructions {
		if !isDebug(&m.Instructions[i]) {
			n++
		}
	}
	return n
}

func isDebug(in *spv.Instruction) bool {
	if class := in.Opcode.Class(); class != spv.ClassExtension {
		return class == spv.ClassDebug
	}
	if in.Opcode == spv.OpExtInstImport {
		return IsDebugInfoSet(in.Typed().(spv.InstExtInstImport).Name)
	}
	ext, ok := in.ExtInst()
	return ok && IsDebugInfoSet(ext.Set)
}

type codeHasher struct {
	module    *spv.Module
	data      []byte
	count     uint32
	numbers   []uint32 // by the position of the definition
	undefined map[spv.ID]uint32
	// decorations finds where in data one was put, by a quick hash of it.
	decorations map[uint64]int
}

var codeHashers = sync.Pool{New: func() any { return new(codeHasher) }}

// begin keeps the buffers of the last module.
func (h *codeHasher) begin(m *spv.Module) {
	h.module, h.count = m, 0
	h.data = appendWords(h.data[:0], uint32(m.Version), m.Schema)
	h.numbers = slices.Grow(h.numbers[:0], len(m.Instructions))[:len(m.Instructions)]
	clear(h.numbers)
	h.undefined = map[spv.ID]uint32{}
	const mostToClear = 256 // clearing takes as long as the map was ever large
	if h.decorations == nil || len(h.decorations) > mostToClear {
		h.decorations = map[uint64]int{}
	}
	clear(h.decorations)
}

func (h *codeHasher) add(in *spv.Instruction) {
	start := len(h.data)
	h.data = appendWords(h.data, uint32(in.Opcode), uint32(len(in.Words())))
	operands := in.Operands()
	for i := range operands.Len() {
		if op := operands.At(i); op.Kind().IsID() {
			h.addID(op.ID())
		} else {
			h.data = appendWords(h.data, op.Words()...)
		}
	}
	if roleOf(in.Opcode) == roleAnnotation {
		h.dropIfRepeated(start)
	}
}

var seed = maphash.MakeSeed()

// dropIfRepeated leaves out a decoration that is given twice, as spirv-opt does.
func (h *codeHasher) dropIfRepeated(start int) {
	key := maphash.Bytes(seed, h.data[start:])
	if earlier, seen := h.decorations[key]; !seen {
		h.decorations[key] = start
	} else if bytes.HasPrefix(h.data[earlier:], h.data[start:]) {
		h.data = h.data[:start]
	}
}

func (h *codeHasher) addID(id spv.ID) {
	def := h.module.Def(id)
	if def == nil {
		if h.undefined[id] == 0 {
			h.count++
			h.undefined[id] = h.count
		}
		h.data = appendWords(h.data, h.undefined[id])
		return
	}
	number := &h.numbers[def.Position()]
	if *number == 0 {
		h.count++
		*number = h.count
		if def.Opcode == spv.OpString { // code that uses a string, such as a printf format, depends on its text
			text := def.Arguments().At(0).Words()
			h.data = appendWords(appendWords(h.data, 0, uint32(len(text))), text...)
		}
	}
	h.data = binary.AppendUvarint(h.data, uint64(*number))
}
