package symbolic

import (
	"math"
	"math/bits"

	"github.com/spvdb/spvdb/internal/shader/constant"
)

// form says what a value's bits are.
type form uint8

const (
	absent    form = iota
	concrete       // an integer's bits, or those of a float64; 0 is also a composite of zeros
	truth          // a cond
	symbol         // a hash of how it was computed, so that computing it again gives the same
	chosen         // an index into choices
	composite      // where its parts start, and how many they are
	tracked        // an index into pointers
	address        // as symbol, for a pointer to memory that the run does not keep
)

type flags uint8

const (
	doubtful     flags = 1 << iota // the run lost what it could have known of it
	counted                        // it comes from a constant that changes as a loop goes round
	taintedParts                   // a part of it is tainted

	inherited = doubtful | counted
)

// value is what the run knows of a value of any type. A composite is split into parts only
// once they differ, so that most vector arithmetic takes one step.
type value struct {
	bits uint64
	// unset is where nothing was ever written to it. Copying such a value is no fault, and using it is.
	unset cond
	// origin is the position of the read of an unset value, the variable of an address, or what computed a symbol.
	origin int32
	faults int32 // an index into pending: why it is undefined
	form   form
	flags  flags
}

// choice is a value that depends on the path, and is a constant on some.
type choice struct {
	when            cond
	then, otherwise value
	size            int // the weight of its conditions
}

const (
	mostChoiceSize = 12
	mostParts      = 256 // of an array whose elements are kept apart
)

func (v value) tainted() bool { return v.unset != never || v.faults != 0 || v.flags&taintedParts != 0 }

// bare returns a value that is no composite without its taint.
func (v value) bare() value {
	if v.unset != never {
		v.origin = 0
	}
	v.unset, v.faults = never, 0
	return v
}

func (v value) taintedAs(other value) value {
	if other.unset != never {
		v.unset, v.origin = other.unset, other.origin
	}
	v.faults = other.faults
	return v
}

func (v value) float() float64 { return math.Float64frombits(v.bits) }

func floatValue(f float64) value { return value{form: concrete, bits: math.Float64bits(f)} }

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1342543de82ef95)
	return high ^ low
}

// input returns a value that is like no other, and can be anything.
func (m *machine) input() value {
	m.symbols++
	return value{form: symbol, bits: mix(2, m.symbols)}
}

// doubt returns a value that is like no other, of which the run cannot tell what it can be.
func (m *machine) doubt() value {
	v := m.input()
	v.flags = doubtful
	return v
}

// derive folds an operand into the symbol that is being computed from it.
func (m *machine) derive(result *value, operand value) {
	result.flags |= operand.flags & inherited
	if operand.form != composite || operand.length() > 4 {
		result.bits = mix(result.bits+uint64(operand.form), operand.bits)
		return
	}
	m.spend(1)
	for _, part := range m.partsOf(operand) {
		m.derive(result, part)
	}
}

func (v value) length() int { return int(uint32(v.bits)) }

func (m *machine) partsOf(v value) []value { return m.parts[v.bits>>32:][:v.length()] }

// allocate returns a composite whose parts are still to be set.
func (m *machine) allocate(length int) value {
	m.spend(1 + length/2)
	start := len(m.parts)
	m.parts = append(m.parts, make([]value, length)...)
	return value{form: composite, bits: uint64(start)<<32 | uint64(length)}
}

func (m *machine) setPart(whole *value, i int, part value) {
	m.partsOf(*whole)[i] = part
	if part.tainted() {
		whole.flags |= taintedParts
	}
}

func (m *machine) part(whole value, i int) value {
	part := whole
	switch {
	case whole.form == composite && i < whole.length():
		part = m.partsOf(whole)[i]
		part.faults = m.unite(part.faults, whole.faults)
	case whole.form == composite:
		return m.doubt()
	case whole.form == chosen:
		c := m.choices[whole.bits]
		return m.merge(c.when, m.part(c.then, i), m.part(c.otherwise, i)).taintedAs(whole)
	case whole.form != concrete:
		part.form, part.bits = symbol, mix(whole.bits, uint64(i))
	}
	return part
}

// mapParts returns a composite of what change makes of each of the parts.
func (m *machine) mapParts(whole value, length int, change func(i int, part value) value) value {
	result := m.allocate(length)
	for i := range length {
		m.setPart(&result, i, change(i, m.part(whole, i)))
	}
	return result
}

// mapTainted changes each tainted value within v that has no parts.
func (m *machine) mapTainted(v value, change func(value) value) value {
	switch {
	case !v.tainted():
		return v
	case v.form != composite:
		return change(v)
	}
	return m.mapParts(v, v.length(), func(_ int, part value) value { return m.mapTainted(part, change) })
}

// merge returns the value that is a where the condition holds, and b elsewhere.
func (m *machine) merge(when cond, a, b value) value {
	switch {
	case a == b || when == always || b.form == absent:
		return a
	case when == never || a.form == absent:
		return b
	case a.form == composite:
		return m.mapParts(a, a.length(), func(i int, part value) value { return m.merge(when, part, m.part(b, i)) })
	case b.form == composite:
		return m.mapParts(b, b.length(), func(i int, part value) value { return m.merge(when, m.part(a, i), part) })
	}
	m.spend(1)
	var result value
	switch {
	case a.unset == always:
		result = b.bare()
	case b.unset == always:
		result = a.bare()
	default:
		result = m.mergeBare(when, a.bare(), b.bare())
	}
	result.faults = m.unite(m.gateFaults(a.faults, when), m.gateFaultsUnless(b.faults, when))
	if m.coarse && a.unset != b.unset {
		return result
	}
	result.unset = m.ite(when, a.unset, b.unset)
	if a.unset != never {
		result.origin = a.origin
	} else if b.unset != never {
		result.origin = b.origin
	}
	return result
}

func (m *machine) mergeBare(when cond, a, b value) value {
	if a.form == b.form && a.bits == b.bits {
		a.flags |= b.flags
		return a
	}
	if m.coarse {
		return m.doubt()
	}
	if a.form == truth || b.form == truth {
		return m.truthValue(m.ite(when, m.truthOf(a), m.truthOf(b)))
	}
	result := value{form: symbol, bits: mix(3, uint64(when))}
	m.derive(&result, a)
	m.derive(&result, b)
	size := int(m.nodes[when].weight) + m.sizeOf(a) + m.sizeOf(b)
	switch {
	case a.known() || b.known():
		if size > mostChoiceSize || m.isCrowded() {
			result.flags |= doubtful
			break
		}
		m.choices = append(m.choices, choice{when, a, b, size})
		result.form, result.bits = chosen, uint64(len(m.choices)-1)
	case m.nodes[when].doubtful:
		result.flags |= doubtful
	}
	return result
}

// known reports whether v is a constant on some path.
func (v value) known() bool { return v.form == concrete || v.form == chosen }

func (m *machine) sizeOf(v value) int {
	if v.form == chosen {
		return m.choices[v.bits].size
	}
	return 0
}

// where returns the condition under which a test holds, trying each arm of a and b.
func (m *machine) where(a, b value, test func(a, b value) cond) cond {
	switch {
	case a.form == chosen:
		c := m.choices[a.bits]
		return m.ite(c.when, m.where(c.then, b, test), m.where(c.otherwise, b, test))
	case b.form == chosen:
		c := m.choices[b.bits]
		return m.ite(c.when, m.where(a, c.then, test), m.where(a, c.otherwise, test))
	}
	m.spend(1)
	return test(a, b)
}

func (m *machine) truthValue(c cond) value {
	if m.coarse && c > always || m.isHeavy(c) {
		return m.doubt()
	}
	return value{form: truth, bits: uint64(c)}
}

// truthOf returns the condition under which a Boolean is true.
func (m *machine) truthOf(v value) cond {
	return m.where(v, value{}, func(v, _ value) cond {
		switch v.form {
		case truth:
			return cond(v.bits)
		case concrete:
			return condOf(v.bits != 0)
		}
		return m.ask(test{v.bits, constant.Equal, 1}, span{high: 1, integer: true}, v.flags)
	})
}

// ask returns the condition that a test of an unknown holds. One that depends on a loop's counter is
// doubtful: i < count may well be what keeps i in range.
func (m *machine) ask(t test, s span, of flags) cond {
	if m.coarse {
		t.subject, of = m.input().bits, doubtful
	}
	return m.atom(atom{test: t, span: s, doubtful: of&inherited != 0, position: int32(m.current.Position())})
}
