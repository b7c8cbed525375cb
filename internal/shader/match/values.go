package match

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

func parseNumber(word string) (number, bool) {
	if whole, ok := new(big.Int).SetString(word, 0); ok {
		value, _ := whole.Float64()
		return number{value, whole.String()}, true
	}
	value, err := strconv.ParseFloat(word, 64)
	return number{value, strconv.FormatFloat(value, 'f', -1, 64)}, err == nil
}

// equals takes a float as a compiler would have rounded it to that width.
func (n number) equals(other spv.Number) bool {
	if !other.Float {
		return other.String() == n.digits
	}
	value, known := other.Float64()
	switch {
	case other.Width == 32:
		return known && value == float64(float32(n.value))
	case other.Width == 16 && other.Encoding == nil:
		const significand = 1 << 11
		fraction, exponent := math.Frexp(n.value)
		// glslang cuts the digits off, and others round them.
		return value == math.Ldexp(math.RoundToEven(fraction*significand)/significand, exponent) ||
			value == math.Ldexp(math.Trunc(fraction*significand)/significand, exponent)
	}
	return known && value == n.value
}

// everyScalar reports whether a constant that cannot be specialized has only scalars that pass the test.
// An OpConstantNull stands for all of its own.
func (m *matcher) everyScalar(id spv.ID, test func(*reflect.Constant) bool) bool {
	c := m.module.Constant(id)
	if c == nil || c.IsSpec || !m.spend() {
		return false
	}
	if c.Elements == nil {
		return test(c)
	}
	return !slices.ContainsFunc(c.Elements, func(part spv.ID) bool { return !m.everyScalar(part, test) })
}

func (m *matcher) isNumber(id spv.ID, n number) bool {
	return m.everyScalar(id, func(c *reflect.Constant) bool {
		if value, known := c.Number(); known {
			return n.equals(value)
		}
		return n.value == 0 && m.module.Def(c.ID).Opcode == spv.OpConstantNull && c.Type.Component().IsNumber()
	})
}

func (m *matcher) isTruth(id spv.ID, wanted bool) bool {
	return m.everyScalar(id, func(c *reflect.Constant) bool { return c.Bool().Known && c.Bool().V == wanted })
}

// has reports whether a word of the kind is this value or, for a mask, has this bit.
func (e enumerant) has(word uint32) bool {
	return word == e.value || e.kind.Spec().Shape == spv.ShapeMask && word&e.value != 0
}

func (m *matcher) sameOperand(a, b spv.Operand) bool {
	if a.Kind().IsID() && b.Kind().IsID() {
		return m.sameValue(a.ID(), b.ID())
	}
	return a.Kind() == b.Kind() && slices.Equal(a.Words(), b.Words())
}

// sameValue is value numbering on demand: unoptimised code loads and computes one value many times.
func (m *matcher) sameValue(a, b spv.ID) bool {
	if a == b {
		return true
	}
	if m.Direct || m.module.TypeOf(a) != m.module.TypeOf(b) || !m.spend() || m.memory() == nil {
		return false
	}
	first, second := m.memory().Origin(a), m.memory().Origin(b)
	if first.Same(second) {
		return true
	}
	if first.Version != nil || second.Version != nil || !slices.Equal(first.Path, second.Path) {
		return false
	}
	return m.sameResult(m.module.Def(first.ID), m.module.Def(second.ID))
}

func (m *matcher) sameResult(a, b *spv.Instruction) bool {
	if a == nil || b == nil || a.Opcode != b.Opcode || a.Type != b.Type || !m.isPure(a) || !m.isPure(b) {
		return false
	}
	first, second := a.Arguments(), b.Arguments()
	same := first.Len() == second.Len()
	for i := 0; same && i < first.Len(); i++ {
		same = m.sameOperand(first.At(i), second.At(i))
	}
	return same
}

// isPure reports whether the result rests on the operands alone.
func (m *matcher) isPure(in *spv.Instruction) bool {
	switch in.Opcode.Class() {
	case spv.ClassArithmetic, spv.ClassBit, spv.ClassRelationalAndLogical, spv.ClassConversion, spv.ClassComposite:
		return true
	case spv.ClassConstantCreation:
		c := m.module.Constant(in.Result)
		return c != nil && !c.IsSpec
	case spv.ClassExtension:
		ext, _ := in.ExtInst()
		return ext.Set == "GLSL.std.450"
	}
	if in.Opcode != spv.OpLoad {
		return reflect.IsAccessChain(in.Opcode)
	}
	v := m.memory().Place(reflect.FirstOperand(in)).Variable
	if v == nil || v.Global == nil {
		return false
	}
	return v.Class == spv.StorageClassInput || v.Class == spv.StorageClassPushConstant || v.Global.Binding != nil && v.Global.Binding.ReadOnly
}
