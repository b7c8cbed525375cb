package constant

import (
	"math"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Order is a set of the ways in which two numbers can compare.
type Order uint8

// The orders.
const (
	Less Order = 1 << iota
	Equal
	Greater
	AnyOrder = Less | Equal | Greater
)

// OrderOf returns how a compares with b.
func OrderOf[T int64 | uint64 | float64](a, b T) Order {
	switch {
	case a < b:
		return Less
	case a > b:
		return Greater
	}
	return Equal
}

// Mirrored returns the orders that hold once the two numbers are swapped.
func (o Order) Mirrored() Order { return o&Equal | o&Less<<2 | o&Greater>>2 }

// Comparison is the orders for which an instruction gives true. NaNs are left out, as nothing folds to one.
type Comparison struct {
	Order  Order
	Signed bool // how it reads integers
}

// ComparisonOf returns what an opcode asks of two numbers of a type, if it is a comparison.
func ComparisonOf(op spv.Opcode, operand Type) (Comparison, bool) {
	switch op {
	case spv.OpIEqual, spv.OpFOrdEqual, spv.OpFUnordEqual:
		return Comparison{Equal, operand.Signed}, true
	case spv.OpINotEqual, spv.OpFOrdNotEqual, spv.OpFUnordNotEqual:
		return Comparison{Less | Greater, operand.Signed}, true
	case spv.OpSLessThan, spv.OpULessThan, spv.OpFOrdLessThan, spv.OpFUnordLessThan:
		return Comparison{Less, op != spv.OpULessThan}, true
	case spv.OpSLessThanEqual, spv.OpULessThanEqual, spv.OpFOrdLessThanEqual, spv.OpFUnordLessThanEqual:
		return Comparison{Less | Equal, op != spv.OpULessThanEqual}, true
	case spv.OpSGreaterThan, spv.OpUGreaterThan, spv.OpFOrdGreaterThan, spv.OpFUnordGreaterThan:
		return Comparison{Greater, op != spv.OpUGreaterThan}, true
	case spv.OpSGreaterThanEqual, spv.OpUGreaterThanEqual, spv.OpFOrdGreaterThanEqual, spv.OpFUnordGreaterThanEqual:
		return Comparison{Greater | Equal, op != spv.OpUGreaterThanEqual}, true
	}
	return Comparison{}, false
}

// Holds reports whether the comparison is true of two constants. Floats are held as [Number] takes them.
func (c Comparison) Holds(a, b uint64, t Type) bool {
	var order Order
	switch {
	case t.Float:
		order = OrderOf(math.Float64frombits(a), math.Float64frombits(b))
	case c.Signed:
		order = OrderOf(SignExtend(a, t.Width), SignExtend(b, t.Width))
	default:
		order = OrderOf(a, b)
	}
	return order&c.Order != 0
}
