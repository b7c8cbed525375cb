package reflect

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Footprint is the room that a type takes where the module gives no offsets.
type Footprint struct {
	Packed    maybe.Int // bytes with no padding: the least a driver can use
	Padded    maybe.Int // bytes under std430: the most a driver may use
	Alignment int64     // under std430
	Locations maybe.Int // as a stage input or output
}

const (
	boolBytes     = 4
	locationBytes = 16
)

// measure fills in a type's sizes from those of its parts, so shared parts are measured once.
func (m *Module) measure(t *Type) {
	scalar := func(bytes int64) Footprint {
		return Footprint{maybe.Of(bytes), maybe.Of(bytes), bytes, maybe.Number(1)}
	}
	switch {
	case t.IsNumber():
		t.Footprint = scalar((int64(t.Number.Width) + 7) / 8)
	case t.Opcode == spv.OpTypeBool:
		t.Footprint = scalar(boolBytes)
	case isPointer(t.Opcode):
		if bytes := m.pointerBytes(t); bytes > 0 {
			t.Footprint = scalar(bytes)
		}
	case t.IsVector():
		bytes := maybe.Mul(t.Element.Packed, t.Length)
		locations := maybe.If(max(1, maybe.RoundUp(bytes, locationBytes).V/locationBytes), bytes.Known)
		t.Footprint = Footprint{bytes, bytes, VectorAlignment(t.Element.Alignment, t.Length.V), locations}
	case t.Opcode == spv.OpTypeMatrix || t.Opcode == spv.OpTypeArray:
		e := t.Element
		t.Footprint = Footprint{maybe.Mul(e.Packed, t.Length), maybe.Mul(maybe.RoundUp(e.Padded, e.Alignment), t.Length), e.Alignment, maybe.Mul(e.Locations, t.Length)}
	case t.Opcode == spv.OpTypeStruct:
		t.measureStruct()
	}
}

// VectorAlignment returns the base alignment of a vector: three components align as four.
func VectorAlignment(component, components int64) int64 {
	if components > 2 {
		components = 4
	}
	return component * components
}

func (m *Module) pointerBytes(t *Type) int64 {
	switch {
	case t.StorageClass.V == spv.StorageClassPhysicalStorageBuffer || m.AddressingModel == spv.AddressingModelPhysical64:
		return 8
	case m.AddressingModel == spv.AddressingModelPhysical32:
		return 4
	}
	return 0 // a logical pointer has no size
}

func (t *Type) measureStruct() {
	zero := maybe.Number(0)
	t.Footprint, t.structSize = Footprint{zero, zero, 1, zero}, zero
	for i := range t.Fields {
		f := &t.Fields[i]
		t.Packed = maybe.Add(t.Packed, f.Type.Packed)
		t.Padded = maybe.Add(maybe.RoundUp(t.Padded, f.Type.Alignment), f.Type.Padded)
		t.Alignment = max(t.Alignment, f.Type.Alignment)
		t.Locations = maybe.Add(t.Locations, f.Type.Locations)
		t.structSize = maybe.Max(t.structSize, f.End())
	}
	t.Padded = maybe.RoundUp(t.Padded, t.Alignment)
}

// Size returns the bytes that t takes under the module's explicit layout. A struct's size is the
// end of its furthest member, unrounded. A matrix has a size only as a [Field], which holds its stride.
func (t *Type) Size() maybe.Int {
	switch t.Opcode {
	case spv.OpTypeStruct:
		return t.structSize
	case spv.OpTypeArray:
		return maybe.Mul(t.ArrayStride, t.Length)
	case spv.OpTypeMatrix:
		return maybe.Int{}
	}
	return t.Packed
}

// Size returns the bytes that the member takes. It is unknown for a runtime array.
func (f *Field) Size() maybe.Int { return f.SizeOf(f.Type) }

// SizeOf returns the size of t, the member's type or an element of it.
func (f *Field) SizeOf(t *Type) maybe.Int {
	switch {
	case t.Opcode != spv.OpTypeMatrix:
		return t.Size()
	case f.RowMajor:
		return maybe.Mul(f.MatrixStride, t.Element.Length)
	}
	return maybe.Mul(f.MatrixStride, t.Length)
}

// End returns the offset at which the member ends. A runtime array ends where it starts.
func (f *Field) End() maybe.Int {
	if f.Type.Opcode == spv.OpTypeRuntimeArray {
		return f.Offset
	}
	return maybe.Add(f.Offset, f.Size())
}
