package reflect

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Constant is a declared constant. Specialization constants hold their defaults, or the values that were given.
type Constant struct {
	ID            spv.ID
	IsSpec        bool
	SpecDependent bool // it has a SpecId and was given no value, or is computed from such a constant
	Type          *Type
	Name          string
	SpecID        maybe.Int
	Elements      []spv.ID // of a composite; nil for anything else

	literal []uint32 // kept for numbers too wide for value
	value   value
}

// value is a scalar's bits or a composite's parts.
type value struct {
	bits  uint64
	parts []value
	known bool
	// uniform marks a composite whose parts are all parts[0]; with no parts, it is zero throughout.
	uniform bool
}

func scalarValue(bits uint64) value { return value{known: true, bits: bits} }

func boolValue(b bool) value {
	if b {
		return scalarValue(1)
	}
	return scalarValue(0)
}

func (v value) at(i uint32) value {
	switch {
	case v.uniform && len(v.parts) == 0:
		return v
	case v.uniform:
		return v.parts[0]
	case uint64(i) < uint64(len(v.parts)):
		return v.parts[i]
	}
	return value{}
}

func (v value) number(t spv.NumberType) spv.Number {
	return spv.Number{NumberType: t, Words: []uint32{uint32(v.bits), uint32(v.bits >> 32)}}
}

// Number returns a scalar number's value, if it is known.
func (c *Constant) Number() (spv.Number, bool) {
	switch {
	case c == nil || !c.Type.IsNumber():
		return spv.Number{}, false
	case c.literal != nil:
		return spv.Number{NumberType: c.Type.Number, Words: c.literal}, true
	}
	return c.value.number(c.Type.Number), c.value.known
}

// Bool returns a Boolean's value, if it is known.
func (c *Constant) Bool() maybe.Value[bool] {
	return maybe.If(c.value.bits != 0, c.Type.Opcode == spv.OpTypeBool && c.value.known)
}

// Count returns the value of an integer that is not negative. c may be nil.
func (c *Constant) Count() maybe.Int {
	n, known := c.Number()
	count, fits := n.Int64()
	return maybe.If(count, known && fits && count >= 0)
}

// Ints returns each integer in a scalar, a vector or an array of vectors, read as signed or not.
// It returns nil unless all are known and there are few of them. c may be nil.
func (c *Constant) Ints(signed bool) []int64 {
	const most = 64
	if c == nil {
		return nil
	}
	var ints []int64
	var collect func(value, *Type) bool
	collect = func(v value, t *Type) bool {
		if t.Opcode == spv.OpTypeInt {
			n, fits := v.number(spv.NumberType{Width: t.Number.Width, Signed: signed}).Int64()
			ints = append(ints, n)
			return v.known && fits && len(ints) <= most
		}
		ok := (t.IsVector() || t.IsArray()) && t.Length.V > 0
		for i := int64(0); ok && i < t.Length.V; i++ {
			ok = collect(v.at(uint32(i)), t.Element)
		}
		return ok
	}
	if !collect(c.value, c.Type) {
		return nil
	}
	return ints
}

func (m *Module) declareConstant(in *spv.Instruction) {
	c, slot := m.constants.reserve()
	own := m.annotationsOf(whole(in.Result))
	c.ID, c.Type, c.Name = in.Result, m.typeRef(in.Type), own.name
	c.IsSpec = roleOf(in.Opcode) == roleSpecConstant
	if c.IsSpec {
		c.SpecID = own.decorations.Int(spv.DecorationSpecId)
		_, given := m.given[uint32(c.SpecID.V)]
		c.SpecDependent = c.SpecID.Known && !given || m.usesSpecDependent(in)
	}
	m.readValue(c, in)
	m.Constants = append(m.Constants, c)
	m.constants.bind(in.Result, slot)
}

func (m *Module) usesSpecDependent(in *spv.Instruction) bool {
	for op := range in.Arguments().All() {
		if from := m.constants.get(op.ID()); op.Kind().IsID() && from != nil && from.SpecDependent {
			return true
		}
	}
	return false
}

func (m *Module) readValue(c *Constant, in *spv.Instruction) {
	switch in.Opcode {
	case spv.OpConstantTrue, spv.OpSpecConstantTrue:
		c.value = boolValue(true)
	case spv.OpConstantFalse, spv.OpSpecConstantFalse:
		c.value = boolValue(false)
	case spv.OpConstantNull:
		c.value = value{known: true, uniform: true}
	case spv.OpConstant:
		c.setLiteral(spv.As[spv.InstConstant](in).Value)
	case spv.OpSpecConstant:
		c.setLiteral(spv.As[spv.InstSpecConstant](in).Value)
	case spv.OpConstantComposite:
		m.setElements(c, spv.As[spv.InstConstantComposite](in).Constituents, false)
	case spv.OpSpecConstantComposite:
		m.setElements(c, spv.As[spv.InstSpecConstantComposite](in).Constituents, false)
	case spv.OpConstantCompositeReplicateEXT:
		m.setElements(c, []spv.ID{spv.As[spv.InstConstantCompositeReplicateEXT](in).Value}, true)
	case spv.OpSpecConstantCompositeReplicateEXT:
		m.setElements(c, []spv.ID{spv.As[spv.InstSpecConstantCompositeReplicateEXT](in).Value}, true)
	case spv.OpSpecConstantOp:
		d := spv.As[spv.InstSpecConstantOp](in)
		c.value = m.evaluate(d.Operation, c.Type, d.Arguments)
	}
}

func (c *Constant) setLiteral(n spv.Number) {
	c.literal = n.Words
	c.value = value{known: n.Words != nil && n.Width <= 64, bits: n.Bits()}
}

func (m *Module) setElements(c *Constant, ids []spv.ID, uniform bool) {
	c.Elements = ids
	c.value = value{parts: make([]value, len(ids)), uniform: uniform}
	for i, id := range ids {
		c.value.parts[i] = m.valueOf(id)
	}
}

func (m *Module) valueOf(id spv.ID) value {
	if c := m.constants.get(id); c != nil {
		return c.value
	}
	return value{}
}
