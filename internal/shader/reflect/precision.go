package reflect

import (
	"fmt"
	"slices"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Precision is how many bits a number is held or computed in. It is zero for what holds no numbers.
type Precision struct {
	spv.NumberType
	Relaxed bool // it has 32 bits, of which a device may use as few as 16
}

// PrecisionOf returns the precision of the numbers in a value of type t, or in the texels of an image.
func PrecisionOf(t *Type, decorations Decorations) Precision {
	for t.Element != nil && t.Opcode != spv.OpTypePointer {
		t = t.Element
	}
	return Precision{t.Number, t.Number.Width == 32 && decorations.Has(spv.DecorationRelaxedPrecision)}
}

// PrecisionOfResult returns the precision of an instruction's result, or of what a variable or parameter points to.
func (m *Module) PrecisionOfResult(id spv.ID) Precision {
	t := m.ValueType(id)
	if def := m.Def(id); def != nil && t.Opcode == spv.OpTypePointer && t.Element != nil {
		switch def.Opcode {
		case spv.OpVariable, spv.OpUntypedVariableKHR, spv.OpFunctionParameter, spv.OpFunction:
			t = t.Element
		}
	}
	return PrecisionOf(t, m.annotationsOf(whole(id)).decorations)
}

// String gives highp, mediump, a width such as 16-bit or the name of an encoding, and "" where there are no numbers.
func (p Precision) String() string {
	switch {
	case p.Width == 0:
		return ""
	case p.Encoding != nil:
		return p.Encoding.String()
	case p.Width != 32:
		return fmt.Sprint(p.Width, "-bit")
	case p.Relaxed:
		return "mediump"
	}
	return "highp"
}

// IsHighp reports whether the numbers have 32 bits on every device.
func (p Precision) IsHighp() bool { return p.Width == 32 && !p.Relaxed }

// MayBeHalf reports whether some device holds the numbers as IEEE 754 floats of 16 bits.
func (p Precision) MayBeHalf() bool {
	return p.Float && p.Encoding == nil && (p.Relaxed || p.Width == 16)
}

// IsAllHighp reports whether every number in the module has 32 bits on every device.
func (m *Module) IsAllHighp() bool {
	return !m.Decorations.Has(spv.DecorationRelaxedPrecision) &&
		!slices.ContainsFunc(m.Types, func(t *Type) bool { return t.Number.Width != 0 && t.Number.Width != 32 })
}
