package spvparse

import (
	"math"
	"math/big"
	"strconv"
)

// NumberType is an integer or floating-point type.
type NumberType struct {
	Width    uint32
	Signed   bool
	Float    bool
	Encoding *FPEncoding // nil for integers and IEEE 754 floats
}

// NumberType describes the type that id defines, if it is a scalar number type.
func (m *Module) NumberType(id ID) (NumberType, bool) {
	def := m.Def(id)
	switch {
	case def == nil:
	case def.Opcode == OpTypeInt:
		t := As[InstTypeInt](def)
		return NumberType{Width: t.Width, Signed: t.Signedness != 0}, true
	case def.Opcode == OpTypeFloat:
		t := As[InstTypeFloat](def)
		return NumberType{Width: t.Width, Float: true, Encoding: t.FloatingPointEncoding}, true
	}
	return NumberType{}, false
}

// Number is a numeric literal with its type.
type Number struct {
	NumberType
	Words []uint32 // lowest first
}

// Bits returns the literal's low 64 bits, cut to its width.
func (n Number) Bits() uint64 {
	var bits uint64
	for i, word := range n.Words[:min(len(n.Words), 2)] {
		bits |= uint64(word) << (32 * i)
	}
	if n.Width < 64 {
		bits &= 1<<n.Width - 1
	}
	return bits
}

// Int64 returns an integer literal's value, if an int64 holds it.
func (n Number) Int64() (int64, bool) {
	switch {
	case n.Float || n.Width == 0:
		return 0, false
	case n.Width > 64:
		value := n.bigInt()
		return value.Int64(), value.IsInt64()
	case n.Signed:
		return int64(n.Bits()<<(64-n.Width)) >> (64 - n.Width), true
	}
	return int64(n.Bits()), n.Bits() <= math.MaxInt64
}

func (n Number) bigInt() *big.Int {
	bytes := make([]byte, 0, 4*len(n.Words))
	for i := len(n.Words) - 1; i >= 0; i-- {
		bytes = append(bytes, byte(n.Words[i]>>24), byte(n.Words[i]>>16), byte(n.Words[i]>>8), byte(n.Words[i]))
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(n.Width))
	value := new(big.Int).SetBytes(bytes)
	value.Mod(value, modulus)
	if n.Signed && n.Width > 0 && value.Bit(int(n.Width)-1) == 1 {
		value.Sub(value, modulus)
	}
	return value
}

// floatLayout is a sign bit, a biased exponent and a mantissa.
type floatLayout struct {
	exponent, mantissa uint32
	top                topExponent
}

// topExponent says what the highest exponent encodes.
type topExponent uint8

const (
	infinityAndNaN topExponent = iota
	lastValueIsNaN
	onlyNumbers
)

// layout holds facts from the encodings' specifications; the grammar has only their names.
func (t NumberType) layout() (layout floatLayout, ok bool) {
	if t.Encoding == nil {
		switch t.Width {
		case 16:
			layout = floatLayout{5, 10, infinityAndNaN}
		case 32:
			layout = floatLayout{8, 23, infinityAndNaN}
		case 64:
			layout = floatLayout{11, 52, infinityAndNaN}
		}
	} else {
		switch *t.Encoding {
		case FPEncodingBFloat16KHR:
			layout = floatLayout{8, 7, infinityAndNaN}
		case FPEncodingFloat8E4M3EXT:
			layout = floatLayout{4, 3, lastValueIsNaN}
		case FPEncodingFloat8E5M2EXT:
			layout = floatLayout{5, 2, infinityAndNaN}
		case FPEncodingFloat6E2M3EXT:
			layout = floatLayout{2, 3, onlyNumbers}
		case FPEncodingFloat6E3M2EXT:
			layout = floatLayout{3, 2, onlyNumbers}
		case FPEncodingFloat4E2M1EXT:
			layout = floatLayout{2, 1, onlyNumbers}
		}
	}
	return layout, t.Float && layout.exponent > 0 && 1+layout.exponent+layout.mantissa == t.Width
}

// floatParts is a float taken apart; exponent is still biased.
type floatParts struct {
	negative           bool
	exponent, mantissa uint64
	bias               int
	top                bool // the exponent is the highest
}

func (l floatLayout) split(bits uint64) floatParts {
	exponent := bits >> l.mantissa & (1<<l.exponent - 1)
	return floatParts{
		negative: bits>>(l.exponent+l.mantissa) != 0,
		exponent: exponent,
		mantissa: bits & (1<<l.mantissa - 1),
		bias:     1<<(l.exponent-1) - 1,
		top:      exponent == 1<<l.exponent-1,
	}
}

// Float64 returns a floating-point literal's exact value, if its encoding is known.
func (n Number) Float64() (float64, bool) {
	layout, ok := n.layout()
	if !ok {
		return 0, false
	}
	p := layout.split(n.Bits())
	var value float64
	switch {
	case p.top && layout.top == infinityAndNaN && p.mantissa == 0:
		value = math.Inf(1)
	case p.top && (layout.top == infinityAndNaN || layout.top == lastValueIsNaN && p.mantissa == 1<<layout.mantissa-1):
		value = math.NaN()
	case p.exponent == 0:
		value = math.Ldexp(float64(p.mantissa), 1-p.bias-int(layout.mantissa))
	default:
		value = math.Ldexp(float64(p.mantissa|1<<layout.mantissa), int(p.exponent)-p.bias-int(layout.mantissa))
	}
	if p.negative {
		value = math.Copysign(value, -1)
	}
	return value, true
}

// String returns the value in decimal: a 32-bit float in its shortest form, anything else exactly.
// A float of an unknown encoding is its bit pattern in hex.
func (n Number) String() string {
	if value, ok := n.Int64(); ok {
		return strconv.FormatInt(value, 10)
	}
	if !n.Float {
		return n.bigInt().String()
	}
	value, ok := n.Float64()
	switch {
	case !ok:
		return "0x" + n.bigInt().Text(16)
	case n.Width == 32:
		return strconv.FormatFloat(value, 'g', -1, 32)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}
