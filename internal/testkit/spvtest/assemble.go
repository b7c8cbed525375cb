// Package spvtest makes SPIR-V modules for tests, and finds the corpora and tools that some need.
package spvtest

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	spv "github.com/spvdb/spvdb/spvparse"
)

var token = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^\s;]+|[;\n]`)

type statement struct {
	result string
	opcode spv.Opcode
	rest   []string
}

type assembler struct {
	ids      map[string]uint32
	declared map[string]bool
	numbers  map[string]spv.NumberType // of number types, and of the values that have one
	sets     map[string]string
	sections [sectionCount][]uint32
	version  uint32
}

// Assemble turns assembly into a module, and panics at a mistake. So that a test shows only what
// it is about:
//
//   - a semicolon ends a statement, and each goes to its section wherever it is written;
//   - %vec4<f32>, %ptr<Uniform,T>, %array<u32,4>, %i32(-1) and their like declare themselves;
//   - %_ is a new id, and variables, structs, functions and specialization constants are named
//     after their ids;
//   - "Version 1.3" sets the version, and !7 is a raw word.
func Assemble(text string) []byte {
	a := &assembler{ids: map[string]uint32{}, declared: map[string]bool{}, numbers: map[string]spv.NumberType{}, sets: map[string]string{}, version: 0x10000}
	sections := arrange(a.parse(text))
	// Declarations go first, so that a shorthand is declared just before what needs it.
	for _, section := range slices.Concat([]int{imports, declarations, code}, []int{capabilities, extensions, memoryModel, entryPoints, modes, sources, names, annotations}) {
		for _, s := range sections[section] {
			a.emit(section, s)
		}
	}
	return Bytes(slices.Concat([]uint32{spv.Magic, a.version, 0, uint32(len(a.ids) + 1), 0}, slices.Concat(a.sections[:]...)), binary.LittleEndian)
}

// Bytes lays words out in a byte order.
func Bytes(words []uint32, order binary.AppendByteOrder) (data []byte) {
	for _, word := range words {
		data = order.AppendUint32(data, word)
	}
	return data
}

var opcodes = func() map[string]spv.Opcode {
	byName := map[string]spv.Opcode{}
	for op := range spv.Opcodes() {
		byName[op.String()] = op
	}
	return byName
}()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func opcode(name string) spv.Opcode {
	if op, known := opcodes[name]; known {
		return op
	}
	return spv.Opcode(must(strconv.ParseUint(name, 10, 16)))
}

func (a *assembler) parse(text string) (list []statement) {
	var words []string
	for _, word := range append(token.FindAllString(text, -1), ";") {
		switch {
		case word != ";" && word != "\n":
			words = append(words, word)
			continue
		case len(words) == 0:
		case words[0] == "Version":
			a.version = uint32(words[1][0]-'0')<<16 | uint32(words[1][2]-'0')<<8
		case len(words) > 2 && words[1] == "=":
			list, a.declared[words[0]] = append(list, statement{words[0], opcode(words[2]), words[3:]}), true
		default:
			list = append(list, statement{"", opcode(words[0]), words[1:]})
		}
		words = nil
	}
	return list
}

func (a *assembler) id(name string) uint32 {
	if name == "%_" {
		name = fmt.Sprint("%_", len(a.ids))
	}
	if a.ids[name] == 0 {
		a.ids[name] = uint32(len(a.ids) + 1)
	}
	if !a.declared[name] {
		if text := expand(name[1:]); text != "" {
			a.emit(declarations, a.parse(name + " = " + text)[0])
		}
	}
	return a.ids[name]
}

func (a *assembler) emit(section int, s statement) {
	words, rest := []uint32{0}, s.rest
	var expected []spv.OperandSpec
	if spec := s.opcode.Spec(); spec != nil {
		expected = spec.Operands
	}
	for len(rest) > 0 || len(expected) > 0 && expected[0].Kind == spv.KindIdResult {
		kind := spv.KindUnknown
		if len(expected) > 0 {
			if kind = expected[0].Kind; expected[0].Quantifier != spv.Repeated {
				expected = expected[1:]
			}
		}
		var more []spv.OperandSpec
		switch parts := kind.Spec().Parts; {
		case kind == spv.KindIdResult:
			words = append(words, a.id(s.result))
		case kind == spv.KindPairLiteralIntegerIdRef: // as wide as the selector
			more = []spv.OperandSpec{{Kind: spv.KindLiteralContextDependentNumber}, {Kind: spv.KindIdRef}}
		case parts != nil:
			more = []spv.OperandSpec{{Kind: parts[0]}, {Kind: parts[1]}}
		default:
			var encoded []uint32
			encoded, more = a.operand(s, kind, rest[0])
			words, rest = append(words, encoded...), rest[1:]
		}
		expected = slices.Concat(more, expected)
	}
	a.remember(s)
	words[0] = uint32(len(words))<<16 | uint32(s.opcode)
	a.sections[section] = append(a.sections[section], words...)
}

func (a *assembler) remember(s statement) {
	switch {
	case s.opcode == spv.OpExtInstImport:
		a.sets[s.result] = must(strconv.Unquote(s.rest[0]))
	case s.opcode == spv.OpTypeInt || s.opcode == spv.OpTypeFloat:
		a.numbers[s.result] = spv.NumberType{Width: uint32(must(strconv.Atoi(s.rest[0]))), Float: s.opcode == spv.OpTypeFloat}
	case s.result != "" && len(s.rest) > 0:
		a.numbers[s.result] = a.numbers[s.rest[0]]
	}
}

// operand returns the words of one operand, and the operands that its value calls for.
func (a *assembler) operand(s statement, kind spv.Kind, text string) (words []uint32, more []spv.OperandSpec) {
	switch {
	case text[0] == '%':
		return []uint32{a.id(text)}, nil
	case text[0] == '"':
		for chunk := range slices.Chunk([]byte(must(strconv.Unquote(text))+"\x00"), 4) {
			words = append(words, binary.LittleEndian.Uint32(append(chunk, 0, 0, 0)))
		}
		return words, nil
	case kind == spv.KindLiteralContextDependentNumber && text[0] != '!':
		return number(a.numbers[s.rest[0]], text), nil
	case text[0] == '!' || text[0] >= '0' && text[0] <= '9' && kind.Lookup(text) == nil:
		return []uint32{uint32(must(strconv.ParseUint(strings.TrimPrefix(text, "!"), 0, 32)))}, nil
	case kind == spv.KindLiteralSpecConstantOpInteger:
		op := opcode("Op" + text)
		return []uint32{uint32(op)}, op.Spec().Operands[2:]
	case kind == spv.KindLiteralExtInstInteger:
		for set := range spv.ExtSets() {
			if i := slices.IndexFunc(set.Instructions, func(in spv.InstructionSpec) bool { return in.Name == text }); i >= 0 && set.Name == a.sets[s.rest[1]] {
				return []uint32{set.Instructions[i].Number}, set.Instructions[i].Operands
			}
		}
	}
	words = []uint32{0}
	for name := range strings.SplitSeq(text, "|") {
		e := kind.Lookup(name)
		if e == nil {
			panic(fmt.Sprintf("%v: %s is no %v", s.opcode, name, kind))
		}
		words[0], more = words[0]|e.Value, append(more, e.Parameters...)
	}
	return words, more
}

// number takes a float in decimal, or as its bits in hex.
func number(t spv.NumberType, text string) []uint32 {
	var bits uint64
	switch isDecimalFloat := t.Float && !strings.HasPrefix(text, "0x"); {
	case isDecimalFloat && t.Width == 64:
		bits = math.Float64bits(must(strconv.ParseFloat(text, 64)))
	case isDecimalFloat:
		bits = uint64(math.Float32bits(float32(must(strconv.ParseFloat(text, 32)))))
	case text[0] == '-':
		bits = uint64(must(strconv.ParseInt(text, 0, 64)))
	default:
		bits = must(strconv.ParseUint(text, 0, 64))
	}
	return []uint32{uint32(bits), uint32(bits >> 32)}[:(t.Width+31)/32]
}
