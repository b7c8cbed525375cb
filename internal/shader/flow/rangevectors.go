package flow

import (
	"math"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// The range of the dot product of two unit vectors.

// roundedOne is how far rounding can take that product: a few units in the last place.
const roundedOne = 1 + 0x1p-21

func (r *ranger) ofDot(in *spv.Instruction) Range {
	left, right := reflect.BinaryOperands(in)
	if r.Origin(left).Same(r.Origin(right)) {
		result := r.opaque(in)
		result.Low = End{}
		return result
	}
	a, b := r.direction(left), r.direction(right)
	if !a.isUnit || !b.isUnit {
		return r.opaque(in)
	}
	result := spanning(-roundedOne, roundedOne, in)
	result.sources = r.sourcesOf(in.Result)
	if !a.isFree && !b.isFree {
		return result.loosened()
	}
	// Vectors that are made from each other, as a half vector is, may never be opposed.
	result.Low.Reached = !Range{sources: r.sourcesOf(left)}.sharesSource(r.sourcesOf(right))
	return result
}

type direction struct {
	isUnit bool
	isFree bool // it can point any way
}

func (r *ranger) direction(vector spv.ID) direction {
	r.fuel--
	v := r.OriginAcrossCalls(vector)
	def := r.Def(v.ID)
	if def == nil || len(v.Path) > 0 || r.fuel <= 0 {
		return direction{}
	}
	const setAndNumber = 2
	argument := func(i int) spv.ID { return def.Arguments().At(setAndNumber + i).ID() }
	switch name := reflect.GLSLName(def); {
	case def.Opcode == spv.OpFNegate:
		return r.direction(reflect.FirstOperand(def))
	case def.Opcode == spv.OpConstantComposite:
		return direction{isUnit: r.isUnitConstant(v.ID)}
	case name == "Normalize":
		return direction{isUnit: true, isFree: r.isFreeVector(argument(0))}
	case name == "Reflect":
		incident, normal := r.direction(argument(0)), r.direction(argument(1))
		return direction{incident.isUnit && normal.isUnit, incident.isFree || normal.isFree}
	}
	return direction{}
}

func (r *ranger) isUnitConstant(vector spv.ID) bool {
	sum := 0.0
	for _, element := range r.Constant(vector).Elements {
		x, _ := r.Literal(Value{ID: element})
		sum += x * x
	}
	return math.Abs(math.Sqrt(sum)-1) < roundedOne-1
}

func (r *ranger) isFreeVector(vector spv.ID) bool {
	for component := range r.Components(vector) {
		x := r.of(component, r.ValueType(vector).Component())
		if !x.isUnbounded() || !r.comesFromOutside(x) {
			return false
		}
	}
	return true
}

// comesFromOutside reports whether an input, a uniform or a texel has a part in a value.
func (r *ranger) comesFromOutside(x Range) bool {
	for _, source := range x.sources {
		if v := r.Place(source.ID).Variable; v != nil && v.Global != nil && !v.Followed {
			return true
		}
	}
	return r.isRough
}
