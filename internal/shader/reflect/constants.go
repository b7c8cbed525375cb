package reflect

import (
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Constant is a declared constant. Specialization constants hold their defaults, or the values that were given.
type Constant struct {
	ID            spv.ID
	Type          *Type
	Name          string
	IsSpec        bool
	SpecID        maybe.Int
	SpecDependent bool     // it has a SpecId and was given no value, or is computed from such a constant
	Elements      []spv.ID // of a composite; nil for anything else

	literal []uint32 // kept for numbers too wide for value
	value   value
}

// value is a scalar's bits or a composite's parts.
type value struct {
	known bool
	bits  uint64
	parts []value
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

func declaresConstant(in *spv.Instruction) bool {
	name := in.Opcode.String()
	return in.Type != 0 && (strings.HasPrefix(name, "OpConstant") || strings.HasPrefix(name, "OpSpecConstant"))
}

func (m *Module) declareConstant(in *spv.Instruction) {
	c := &Constant{ID: in.Result, Type: m.typeRef(in.Type), Name: m.annotationsOf(whole(in.Result)).name}
	if c.IsSpec = strings.HasPrefix(in.Opcode.String(), "OpSpec"); c.IsSpec {
		c.SpecID = m.annotationsOf(whole(c.ID)).decorations.Int(spv.DecorationSpecId)
		_, given := m.given[uint32(c.SpecID.V)]
		c.SpecDependent = c.SpecID.Known && !given
		for op := range in.Arguments().All() {
			if from := m.constants.get(op.ID()); op.Kind().IsID() && from != nil && from.SpecDependent {
				c.SpecDependent = true
			}
		}
	}
	switch d := in.Typed().(type) {
	case spv.InstConstantTrue, spv.InstSpecConstantTrue:
		c.value = boolValue(true)
	case spv.InstConstantFalse, spv.InstSpecConstantFalse:
		c.value = boolValue(false)
	case spv.InstConstantNull:
		c.value = value{known: true, uniform: true}
	case spv.InstConstant:
		c.setLiteral(d.Value)
	case spv.InstSpecConstant:
		c.setLiteral(d.Value)
	case spv.InstConstantComposite:
		m.setElements(c, d.Constituents, false)
	case spv.InstSpecConstantComposite:
		m.setElements(c, d.Constituents, false)
	case spv.InstConstantCompositeReplicateEXT:
		m.setElements(c, []spv.ID{d.Value}, true)
	case spv.InstSpecConstantCompositeReplicateEXT:
		m.setElements(c, []spv.ID{d.Value}, true)
	case spv.InstSpecConstantOp:
		c.value = m.evaluate(d.Operation, c.Type, d.Arguments)
	}
	m.Constants = append(m.Constants, c)
	m.constants.set(c.ID, c)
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
