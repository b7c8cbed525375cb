package reflect

import (
	"encoding/binary"
	"fmt"
	"slices"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Specialization holds values by SpecId, as a pipeline gives them: little-endian bytes, four for a Boolean.
type Specialization map[uint32][]byte

// SpecConstants returns the constants that have a SpecId. Several may share one.
func (m *Module) SpecConstants() (constants []*Constant) {
	for _, c := range m.Constants {
		if c.SpecID.Known {
			constants = append(constants, c)
		}
	}
	return constants
}

// Label names the constant in a message.
func (c *Constant) Label() string {
	if c.Name == "" {
		return "specialization constant " + c.SpecID.String()
	}
	return fmt.Sprintf("%s (specialization constant %v)", c.Name, c.SpecID)
}

// Specialized returns the module's bytes with these values in place of the defaults. No instruction
// moves. An id that the module lacks is passed over, as Vulkan does.
func (m *Module) Specialized(values Specialization) ([]byte, error) {
	words := slices.Clone(m.Words())
	for _, c := range m.SpecConstants() {
		value, given := values[uint32(c.SpecID.V)]
		if !given {
			continue
		}
		if size := c.Type.Packed; !size.Known || size.V != int64(len(value)) {
			return nil, fmt.Errorf("%s is a %s of %v bytes, and is given %d", c.Label(), c.Type.Text, size, len(value))
		}
		in := m.Def(c.ID)
		switch in.Opcode {
		case spv.OpSpecConstantTrue, spv.OpSpecConstantFalse:
			words[in.Offset()] += uint32(booleanOpcode(value)) - uint32(in.Opcode)
		case spv.OpSpecConstant:
			literal := in.Arguments().At(0)
			writeLiteral(words[literal.Offset():][:len(literal.Words())], value, c.Type.Number.Signed)
		default:
			return nil, fmt.Errorf("%s is an %v, which cannot be given a value", c.Label(), in.Opcode)
		}
	}
	return m.Encode(words), nil
}

func booleanOpcode(value []byte) spv.Opcode {
	if slices.Max(value) == 0 {
		return spv.OpSpecConstantFalse
	}
	return spv.OpSpecConstantTrue
}

// writeLiteral widens value to whole words, with its sign if it has one.
func writeLiteral(words []uint32, value []byte, signed bool) {
	var fill byte
	if signed && int8(value[len(value)-1]) < 0 {
		fill = 0xff
	}
	wide := slices.Repeat([]byte{fill}, 4*len(words))
	copy(wide, value)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(wide[4*i:])
	}
}

// Encode lays out a changed copy of the module's words in the module's own byte order.
func (m *Module) Encode(words []uint32) []byte {
	var order binary.AppendByteOrder = binary.LittleEndian
	if m.BigEndian {
		order = binary.BigEndian
	}
	data := make([]byte, 0, 4*len(words))
	for _, word := range words {
		data = order.AppendUint32(data, word)
	}
	return data
}

// EmptySize is an array length or workgroup size that specialization leaves below 1, which makes
// the module invalid.
type EmptySize struct {
	Position  int         // of the array type or the entry point's function
	Entry     *EntryPoint // nil for an array
	Problem   string
	IsDefault bool
}

// EmptySizes returns the sizes that the specialization constants' present values make invalid.
func (m *Module) EmptySizes() (empty []EmptySize) {
	for _, t := range m.Types {
		if t.Opcode != spv.OpTypeArray || t.Length.V > 0 {
			continue
		}
		in := m.Def(t.ID)
		c := m.Constant(in.Typed().(spv.InstTypeArray).Length)
		length, known := c.Number()
		if _, fits := length.Int64(); known && fits && c.IsSpec {
			problem := fmt.Sprintf("an array of %s has a length of %v", t.Element.Text, length)
			empty = append(empty, EmptySize{Position: in.Position(), Problem: problem, IsDefault: c.SpecDependent})
		}
	}
	for _, e := range m.EntryPoints {
		for axis, size := range e.LocalSize {
			if size.Known && size.V < 1 {
				problem := fmt.Sprintf("the workgroup of %s has a size of %v in %c", e.Name, size, "xyz"[axis])
				empty = append(empty, EmptySize{m.Def(e.Function).Position(), e, problem, e.LocalSizeIsDefault})
			}
		}
	}
	return empty
}
