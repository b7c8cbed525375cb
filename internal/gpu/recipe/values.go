package recipe

import (
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// partner is a generated stage. It makes up values that no compiler can know or prove equal, and
// folds the values that it reads into one, so that none can be left out.
type partner struct {
	*builder
	seed    id // a u32 that differs between invocations
	sum     id // of all that was read, and the seed
	scalars uint32
}

// mostScalars bounds what a module can make a partner take.
const mostScalars = 8192

// newPartner seeds a stage from a built-in input: a scalar, or a vector of that many components.
func newPartner(b *builder, from spv.BuiltIn, scalar id, components uint32) *partner {
	holds := scalar
	if components > 1 {
		holds = b.vector(scalar, components)
	}
	seed := b.op(spv.OpLoad, holds, b.builtIn(spv.StorageClassInput, from, holds))
	if components > 1 {
		seed = b.op(spv.OpCompositeExtract, scalar, seed, 0)
	}
	seed = b.cast(seed, scalar, b.u32())
	return &partner{builder: b, seed: seed, sum: seed}
}

func (b *builder) cast(value, from, to id) id {
	if from == to {
		return value
	}
	return b.op(spv.OpBitcast, to, value)
}

// parts returns the types in a composite.
func (p *partner) parts(t *reflect.Type) (types []*reflect.Type) {
	for _, f := range t.Fields {
		types = append(types, f.Type)
	}
	for i := int64(0); i < min(t.Length.V, mostScalars+1); i++ {
		types = append(types, t.Element)
	}
	return types
}

func (p *partner) spend() bool {
	if p.scalars++; p.scalars > mostScalars {
		p.fail("its interface holds over %d values", mostScalars)
	}
	return p.err == nil
}

// unknown returns a new u32.
func (p *partner) unknown() id {
	const golden = 0x9e3779b9
	p.spend()
	return p.op(spv.OpIMul, p.u32(), p.seed, p.constant(p.scalars*golden|1))
}

func (p *partner) unknownVector(scalar id, components int) id {
	var values []id
	for range components {
		values = append(values, p.cast(p.unknown(), p.u32(), scalar))
	}
	return p.op(spv.OpCompositeConstruct, p.vector(scalar, uint32(components)), values...)
}

// invent returns a value of type t.
func (p *partner) invent(t *reflect.Type) id {
	typ := p.copyType(t)
	switch {
	case t.Opcode == spv.OpTypeBool:
		return p.op(spv.OpULessThan, typ, p.unknown(), p.seed)
	case t.Opcode == spv.OpTypePointer:
		return p.unknownVector(p.u32(), 2)
	case t.IsNumber() && t.Number.Width == 64:
		return p.op(spv.OpBitcast, typ, p.unknownVector(p.u32(), 2))
	case t.IsNumber() && t.Number.Width < 32:
		narrow := p.number(spv.NumberType{Width: t.Number.Width})
		return p.cast(p.op(spv.OpUConvert, narrow, p.unknown()), narrow, typ)
	case t.IsNumber():
		return p.cast(p.unknown(), p.u32(), typ)
	}
	var values []id
	for _, part := range p.parts(t) {
		if p.spend() {
			values = append(values, p.invent(part))
		}
	}
	return p.op(spv.OpCompositeConstruct, typ, values...)
}

// absorb makes the sum depend on every bit of a value of type t.
func (p *partner) absorb(value id, t *reflect.Type) {
	typ := p.copyType(t)
	switch {
	case t.Opcode == spv.OpTypeBool:
		p.mix(p.op(spv.OpSelect, p.u32(), value, p.constant(1), p.constant(0)))
	case t.Opcode == spv.OpTypePointer, t.IsNumber() && t.Number.Width == 64:
		halves := p.cast(value, typ, p.vector(p.u32(), 2))
		p.mix(p.op(spv.OpCompositeExtract, p.u32(), halves, 0))
		p.mix(p.op(spv.OpCompositeExtract, p.u32(), halves, 1))
	case t.IsNumber() && t.Number.Width < 32:
		narrow := p.number(spv.NumberType{Width: t.Number.Width})
		p.mix(p.op(spv.OpUConvert, p.u32(), p.cast(value, typ, narrow)))
	case t.IsNumber():
		p.mix(p.cast(value, typ, p.u32()))
	default:
		for i, part := range p.parts(t) {
			if p.spend() {
				p.absorb(p.op(spv.OpCompositeExtract, p.copyType(part), value, id(i)), part)
			}
		}
	}
}

// mix alternates two operations. With one, equal values could cancel, or be combined in the stage before.
func (p *partner) mix(value id) {
	p.sum = p.op(spv.OpIAdd, p.u32(), p.op(spv.OpBitwiseXor, p.u32(), p.sum, p.seed), value)
}

// storeSum writes the sum to every component of a vec4.
func (p *partner) storeSum(pointer id) {
	sum := p.cast(p.sum, p.u32(), p.f32())
	p.body.add(spv.OpStore, pointer, p.op(spv.OpCompositeConstruct, p.vector(p.f32(), 4), sum, sum, sum, sum))
}
