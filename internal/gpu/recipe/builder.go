package recipe

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// id is a result id, or any other word of an operand.
type id = uint32

// builder writes a module of one function, which has one block.
type builder struct {
	model        spv.ExecutionModel
	addressing   spv.AddressingModel
	capabilities []spv.Capability
	extensions   []string
	variables    []id

	modes, annotations, declarations, body section
	isTerminated                           bool

	bound    id
	declared map[string]id
	err      error // the first
}

const (
	mainID   id = 1
	mainName    = "main"
	// spirv14 is the first version that mesh and ray tracing stages can have.
	spirv14 = 0x10400
)

type section []uint32

func (s *section) add(op spv.Opcode, operands ...id) {
	*s = append(append(*s, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

func literal(text string) (words []uint32) {
	for chunk := range slices.Chunk([]byte(text+"\x00"), 4) {
		words = append(words, binary.LittleEndian.Uint32(append(chunk, 0, 0, 0)))
	}
	return words
}

func newBuilder(model spv.ExecutionModel, capability spv.Capability, extensions ...string) *builder {
	b := &builder{model: model, bound: mainID + 1, declared: map[string]id{}}
	b.require(capability, extensions...)
	return b
}

func (b *builder) require(capability spv.Capability, extensions ...string) {
	if !slices.Contains(b.capabilities, capability) {
		b.capabilities = append(b.capabilities, capability)
		b.extensions = append(b.extensions, extensions...)
	}
}

func (b *builder) fail(format string, args ...any) {
	if b.err == nil {
		b.err = wire.NotSupported.Because("no partner stage can be made: "+format, args...)
	}
}

func (b *builder) newID() id {
	b.bound++
	return b.bound - 1
}

func (b *builder) mode(mode spv.ExecutionMode, operands ...id) {
	b.modes.add(spv.OpExecutionMode, append([]id{mainID, id(mode)}, operands...)...)
}

func (b *builder) decorate(target id, decoration spv.Decoration, operands ...id) {
	b.annotations.add(spv.OpDecorate, append([]id{target, id(decoration)}, operands...)...)
}

// once declares what key stands for, unless that has been done.
func (b *builder) once(key string, declare func(result id)) id {
	if b.declared[key] == 0 {
		b.declared[key] = b.newID()
		declare(b.declared[key])
	}
	return b.declared[key]
}

func (b *builder) typ(op spv.Opcode, operands ...id) id {
	return b.once(fmt.Sprint(uint32(op), operands), func(result id) { b.declarations.add(op, append([]id{result}, operands...)...) })
}

func (b *builder) u32() id { return b.typ(spv.OpTypeInt, 32, 0) }
func (b *builder) f32() id { return b.typ(spv.OpTypeFloat, 32) }

func (b *builder) vector(component id, length uint32) id {
	return b.typ(spv.OpTypeVector, component, length)
}

func (b *builder) array(element id, length uint32) id {
	return b.typ(spv.OpTypeArray, element, b.constant(length))
}

func (b *builder) pointer(class spv.StorageClass, to id) id {
	return b.typ(spv.OpTypePointer, id(class), to)
}

func (b *builder) constant(value uint32) id {
	return b.once(fmt.Sprint("=", value), func(result id) { b.declarations.add(spv.OpConstant, b.u32(), result, value) })
}

func (b *builder) variable(class spv.StorageClass, holds id) id {
	pointer, result := b.pointer(class, holds), b.newID()
	b.declarations.add(spv.OpVariable, pointer, result, id(class))
	b.variables = append(b.variables, result)
	return result
}

func (b *builder) builtIn(class spv.StorageClass, builtIn spv.BuiltIn, holds id) id {
	variable := b.variable(class, holds)
	b.decorate(variable, spv.DecorationBuiltIn, id(builtIn))
	return variable
}

// op adds an instruction that has a result.
func (b *builder) op(op spv.Opcode, resultType id, operands ...id) id {
	result := b.newID()
	b.body.add(op, append([]id{resultType, result}, operands...)...)
	return result
}

// memberDecorations are those of a struct's members that bear on how stages match.
var memberDecorations = []spv.Decoration{spv.DecorationLocation, spv.DecorationComponent, spv.DecorationPatch, spv.DecorationPerPrimitiveEXT}

// copyType declares a type of another module.
func (b *builder) copyType(t *reflect.Type) id {
	switch {
	case t.IsNumber():
		return b.number(t.Number)
	case t.Opcode == spv.OpTypeBool:
		return b.typ(spv.OpTypeBool)
	case t.Opcode == spv.OpTypeVector, t.Opcode == spv.OpTypeMatrix:
		return b.typ(t.Opcode, b.copyType(t.Element), uint32(t.Length.V))
	case t.Opcode == spv.OpTypeArray && t.Length.V > 0:
		return b.array(b.copyType(t.Element), uint32(t.Length.V))
	case t.Opcode == spv.OpTypeStruct:
		return b.once(fmt.Sprintf("%p", t), func(result id) { b.copyStruct(result, t) })
	case t.Opcode == spv.OpTypePointer: // an address, which matches by its size
		return b.vector(b.u32(), 2)
	}
	b.fail("its interface holds %s", t.Text)
	return b.u32()
}

func (b *builder) copyStruct(result id, t *reflect.Type) {
	operands := []id{result}
	for i, f := range t.Fields {
		operands = append(operands, b.copyType(f.Type))
		for _, d := range f.Decorations {
			if slices.Contains(memberDecorations, d.Kind) {
				b.annotations.add(spv.OpMemberDecorate, append([]id{result, id(i), id(d.Kind)}, arguments(d)...)...)
			}
		}
	}
	b.declarations.add(spv.OpTypeStruct, operands...)
	if t.Block {
		b.decorate(result, spv.DecorationBlock)
	}
}

func arguments(d reflect.Decoration) (words []id) {
	for operand := range d.Arguments.All() {
		words = append(words, operand.Words()...)
	}
	return words
}

func (b *builder) number(n spv.NumberType) id {
	switch {
	case n.Width == 64 && n.Float:
		b.require(spv.CapabilityFloat64)
	case n.Width == 64:
		b.require(spv.CapabilityInt64)
	case n.Width == 16:
		b.require(spv.CapabilityStorageInputOutput16)
		b.require(spv.CapabilityInt16)
		if n.Float {
			b.require(spv.CapabilityFloat16)
		}
	case n.Width == 8:
		b.require(spv.CapabilityInt8)
	}
	switch {
	case n.Float:
		return b.typ(spv.OpTypeFloat, n.Width)
	case n.Signed:
		return b.typ(spv.OpTypeInt, n.Width, 1)
	}
	return b.typ(spv.OpTypeInt, n.Width, 0)
}

// addTo finishes the module, and makes it a stage of the pipeline.
func (b *builder) addTo(p *wire.Pipeline) error {
	void := b.typ(spv.OpTypeVoid)
	signature, label := b.typ(spv.OpTypeFunction, void), b.newID()
	code := section{spv.Magic, spirv14, 0, b.bound, 0}
	for _, c := range b.capabilities {
		code.add(spv.OpCapability, id(c))
	}
	for _, name := range b.extensions {
		code.add(spv.OpExtension, literal(name)...)
	}
	code.add(spv.OpMemoryModel, id(b.addressing), id(spv.MemoryModelGLSL450))
	code.add(spv.OpEntryPoint, slices.Concat([]id{id(b.model), mainID}, literal(mainName), b.variables)...)
	code = slices.Concat(code, b.modes, b.annotations, b.declarations)
	code.add(spv.OpFunction, void, mainID, 0, signature)
	code.add(spv.OpLabel, label)
	code = append(code, b.body...)
	if !b.isTerminated {
		code.add(spv.OpReturn)
	}
	code.add(spv.OpFunctionEnd)
	p.Stages = append(p.Stages, wire.Stage{Bit: uint32(link.StageOf(b.model)), Code: code, Entry: mainName})
	return b.err
}
