package smolv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/spvdb/spvdb/spvparse"
)

// encoding is how the encoder writes an opcode's operands. It does not always follow the grammar.
type encoding struct {
	since              uint8 // the first version that knows the opcode
	hasType, hasResult bool
	relativeIDs        int  // operands stored as their distance from the last result
	varints            bool // of the remaining operands; else they are raw words
}

// compactShuffle is an OpVectorShuffle whose components fit one byte, under a number that SPIR-V leaves free.
const compactShuffle spvparse.Opcode = 13

// swapped gives common opcodes the numbers that fit in four bits.
var swapped = func() map[spvparse.Opcode]spvparse.Opcode {
	both := map[spvparse.Opcode]spvparse.Opcode{}
	for small, common := range map[spvparse.Opcode]spvparse.Opcode{
		0: spvparse.OpDecorate, 1: spvparse.OpLoad, 2: spvparse.OpStore, 3: spvparse.OpAccessChain,
		4: spvparse.OpVectorShuffle, 7: spvparse.OpMemberDecorate, 8: spvparse.OpLabel, 9: spvparse.OpVariable,
		10: spvparse.OpFMul, 11: spvparse.OpFAdd, 14: spvparse.OpTypePointer, 15: spvparse.OpFNegate,
	} {
		both[small], both[common] = common, small
	}
	return both
}()

// impliedWords is what the stored length leaves out.
func impliedWords(op spvparse.Opcode) uint32 {
	switch op {
	case spvparse.OpVectorShuffle, compactShuffle:
		return 5
	case spvparse.OpLoad, spvparse.OpAccessChain:
		return 4
	case spvparse.OpDecorate:
		return 3
	}
	return 1
}

// alwaysSigned holds for the opcodes whose relative ids had a sign from the start.
func alwaysSigned(op spvparse.Opcode) bool {
	switch op {
	case spvparse.OpControlBarrier, spvparse.OpMemoryBarrier, spvparse.OpLoopMerge, spvparse.OpSelectionMerge,
		spvparse.OpBranch, spvparse.OpBranchConditional, spvparse.OpMemoryNamedBarrier:
		return true
	}
	return false
}

// decoder remembers its first failure, and reads zeros from then on.
type decoder struct {
	header
	early bool // the dialect of 2016
	in    []byte
	out   []byte
	err   error
	sense *sense // nil when there is only one dialect

	lastResult, lastTarget uint32
}

func decode(stream []byte, h header, early, whole bool) *decoder {
	d := &decoder{header: h, early: early, in: stream[HeaderBytes:]}
	d.out = make([]byte, 0, min(int64(h.size), 4*int64(len(stream))))
	if h.version == 0 {
		d.sense = newSense(h.bound)
	}
	d.emit(spvparse.Magic, h.spirv, h.generator, h.bound, h.schema)
	for int64(len(d.out)) < int64(h.size) {
		start := len(stream) - len(d.in)
		d.instruction()
		if d.err != nil {
			d.err = fmt.Errorf("the instruction at byte %d: %w", start, d.err)
			return d
		}
	}
	if whole && len(bytes.TrimLeft(d.in, "\x00")) > 0 {
		d.err = fmt.Errorf("more follows the module, at byte %d", len(stream)-len(d.in))
	}
	return d
}

func (d *decoder) module() ([]byte, error) {
	if d.err != nil {
		return nil, d.err
	}
	return d.out, nil
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err, d.in = err, nil
	}
}

func (d *decoder) emit(words ...uint32) {
	for _, word := range words {
		d.out = binary.LittleEndian.AppendUint32(d.out, word)
	}
}

func (d *decoder) take(size int) []byte {
	if len(d.in) < size {
		d.fail(errCutOff)
		return make([]byte, size)
	}
	taken := d.in[:size]
	d.in = d.in[size:]
	return taken
}

func (d *decoder) varint() uint32 {
	value, size := binary.Uvarint(d.in)
	switch {
	case size == 0:
		d.fail(errCutOff)
	case size < 0 || size > binary.MaxVarintLen32:
		d.fail(errors.New("a number is too long"))
	default:
		d.in = d.in[size:]
	}
	return uint32(value)
}

func (d *decoder) delta(signed bool) uint32 {
	value := d.varint()
	if signed {
		return value>>1 ^ -(value & 1)
	}
	return value
}

// begin emits an instruction's first word, and returns where the instruction ends.
func (d *decoder) begin(op spvparse.Opcode, words uint64) (end int) {
	if words > math.MaxUint16 || uint64(len(d.out))+4*words > uint64(d.size) {
		d.fail(errors.New("it runs past the module's stated size"))
		return len(d.out)
	}
	end = len(d.out) + 4*int(words)
	d.emit(uint32(words)<<16 | uint32(op))
	return end
}

func (d *decoder) instruction() {
	x := d.varint()
	stored := spvparse.Opcode(x&0xf | x>>4&0xfff0)
	if other, ok := swapped[stored]; ok {
		stored = other
	}
	words := (x>>4&0xf | x>>20<<4) + impliedWords(stored)
	op := stored
	if stored == compactShuffle {
		op = spvparse.OpVectorShuffle
	}
	var how encoding
	if int(op) < len(encodings) && encodings[op].since <= d.version {
		how = encodings[op]
	}
	end := d.begin(op, uint64(words))
	d.leadingIDs(op, how)
	if op == spvparse.OpMemberDecorate && !d.early {
		d.memberDecorations(end)
		return
	}
	for i := 0; i < how.relativeIDs && len(d.out) < end; i++ {
		id := d.lastResult - d.delta(!d.early || alwaysSigned(op))
		d.emit(id)
		d.sense.operand(op, i, id)
	}
	if stored == compactShuffle && words <= impliedWords(stored)+4 {
		for components := d.take(1)[0]; len(d.out) < end; components <<= 2 {
			d.emit(uint32(components >> 6))
		}
	}
	for len(d.out) < end && d.err == nil {
		if how.varints {
			d.emit(d.varint())
		} else {
			d.out = append(d.out, d.take(4)...)
		}
	}
	if len(d.out) > end {
		d.fail(errors.New("it has more operands than words"))
	}
}

func (d *decoder) leadingIDs(op spvparse.Opcode, how encoding) {
	var resultType uint32
	if how.hasType {
		resultType = d.varint()
		d.emit(resultType)
	}
	if how.hasResult {
		d.lastResult += d.delta(true)
		d.emit(d.lastResult)
		d.sense.result(op, resultType, d.lastResult)
	}
	if op == spvparse.OpDecorate || op == spvparse.OpMemberDecorate {
		d.lastTarget += d.delta(!d.early)
		d.emit(d.lastTarget)
		d.sense.target(d.lastTarget)
	}
}

// memberDecorations reads a run of them on one struct. The first has been begun, and ends at end.
func (d *decoder) memberDecorations(end int) {
	const fixedWords = 4
	count := int(d.take(1)[0])
	if count == 0 {
		d.fail(errors.New("a run of decorations is empty"))
	}
	var member, offset uint32
	for i := 0; i < count && d.err == nil; i++ {
		member += d.varint()
		decoration := spvparse.Decoration(d.varint())
		extra := d.extraWords(decoration)
		if i > 0 {
			end = d.begin(spvparse.OpMemberDecorate, fixedWords+uint64(extra))
			d.emit(d.lastTarget)
		}
		d.emit(member, uint32(decoration))
		if int64(end-len(d.out)) != 4*int64(extra) {
			d.fail(errors.New("a member's decoration does not have its stated length"))
			return
		}
		for range extra {
			value := d.varint()
			if decoration == spvparse.DecorationOffset {
				offset += value
				value = offset
			}
			d.emit(value)
		}
	}
}

func (d *decoder) extraWords(decoration spvparse.Decoration) uint32 {
	if words, isImplied := impliedExtraWords(decoration); isImplied {
		return words
	}
	return d.varint()
}

func impliedExtraWords(decoration spvparse.Decoration) (words uint32, isImplied bool) {
	switch {
	case decoration == spvparse.DecorationRelaxedPrecision,
		decoration >= spvparse.DecorationBlock && decoration <= spvparse.DecorationColMajor:
		return 0, true
	case decoration >= spvparse.DecorationStream && decoration <= spvparse.DecorationXfbStride:
		return 1, true
	}
	return 0, false
}
