package flow

import (
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// The ranges of the results of operations, from those of their operands.

// operand returns the range of one component of operand i, counted among the instruction's arguments.
func (r *ranger) operand(in *spv.Instruction, i int, component []int64) Range {
	if i >= in.Arguments().Len() {
		return unbounded().loosened()
	}
	id := in.Arguments().At(i).ID()
	t := r.ValueType(id)
	if !t.IsVector() {
		return r.of(Value{ID: id}, t)
	}
	if len(component) != 1 {
		return unbounded().loosened()
	}
	return r.of(Value{ID: id, Path: component}, t.Element)
}

func (r *ranger) ofOperation(in *spv.Instruction, component []int64) Range {
	operand := func(i int) Range { return r.operand(in, i, component) }
	both := func(combine func(a, b Range) Range) Range {
		first := operand(0)
		if r.isRough && first.isUnbounded() {
			return first
		}
		return combine(first, operand(1))
	}
	switch in.Opcode {
	case spv.OpIAdd, spv.OpFAdd:
		return both(Range.plus)
	case spv.OpISub, spv.OpFSub:
		return both(func(a, b Range) Range { return a.plus(b.negated()) })
	case spv.OpSNegate, spv.OpFNegate:
		return operand(0).negated()
	case spv.OpIMul, spv.OpFMul, spv.OpVectorTimesScalar:
		if r.isSquare(in, component) {
			return operand(0).squared(in)
		}
		return both(Range.times)
	case spv.OpDot:
		return r.ofDot(in)
	case spv.OpFDiv:
		return both(Range.over)
	case spv.OpUDiv, spv.OpSDiv:
		return operand(0).over(operand(1)).mapped(math.Trunc)
	case spv.OpShiftLeftLogical:
		return operand(0).times(operand(1).mapped(math.Exp2))
	case spv.OpShiftRightLogical, spv.OpShiftRightArithmetic:
		return operand(0).shiftedRight(operand(1))
	case spv.OpUMod, spv.OpSMod, spv.OpSRem:
		return operand(0).modulo(operand(1), in)
	case spv.OpBitwiseAnd:
		return operand(0).masked(operand(1))
	case spv.OpConvertFToS, spv.OpConvertFToU:
		return operand(0).mapped(math.Trunc)
	case spv.OpConvertSToF, spv.OpConvertUToF, spv.OpFConvert, spv.OpSConvert, spv.OpUConvert:
		return operand(0)
	case spv.OpBitcast:
		from, to := r.ValueType(reflect.FirstOperand(in)), r.ValueType(in.Result)
		if from.Component().Opcode == spv.OpTypeInt && to.Component().Opcode == spv.OpTypeInt && from.Length == to.Length {
			return operand(0)
		}
	case spv.OpSelect:
		return r.ofSelection(in, operand(1), operand(2))
	case spv.OpExtInst:
		if ext, _ := in.ExtInst(); ext.Set == "GLSL.std.450" {
			const setAndNumber = 2
			return r.ofGLSL(ext.String(), in, func(i int) Range { return operand(setAndNumber + i) })
		}
	}
	return r.opaque(in)
}

// opaque is the range of a result of which only the sources are known.
func (r *ranger) opaque(in *spv.Instruction) Range {
	result := unbounded()
	result.sources = r.sourcesOf(in.Result)
	return result
}

func (r *ranger) ofSelection(in *spv.Instruction, arms ...Range) Range {
	tested := r.sourcesOf(spv.As[spv.InstSelect](in).Condition)
	for i, arm := range arms {
		if arm.sharesSource(tested) {
			arms[i] = arm.loosened()
		}
	}
	result := union(arms)
	result.sources = slices.Concat(result.sources, tested)
	return result
}

// isSquare reports whether a product has one float for both factors.
func (r *ranger) isSquare(in *spv.Instruction, component []int64) bool {
	left, right := reflect.BinaryOperands(in)
	return in.Opcode == spv.OpFMul && r.Trace(Value{ID: left, Path: component}).Same(r.Trace(Value{ID: right, Path: component}))
}

// StartsRange reports whether the instruction can bound a float that nothing else does.
func StartsRange(in *spv.Instruction) bool {
	switch reflect.GLSLName(in) {
	case "Sin", "Cos", "Fract", "FClamp", "NClamp", "FMin", "NMin", "FMax", "NMax", "FAbs", "Step", "SmoothStep", "Normalize":
		return true
	}
	return false
}

func (r *ranger) ofGLSL(name string, in *spv.Instruction, operand func(int) Range) Range {
	from := func(result, x Range) Range {
		result.sources = x.sources
		if !math.IsInf(x.High.Value-x.Low.Value, 0) || !r.comesFromOutside(x) {
			return result.loosened() // the operand may cover only a part of the period
		}
		return result
	}
	switch name {
	case "FMin", "NMin", "SMin", "UMin":
		return operand(0).atMost(operand(1), in)
	case "FMax", "NMax", "SMax", "UMax":
		return operand(0).atLeast(operand(1), in)
	case "FClamp", "NClamp", "SClamp", "UClamp":
		return operand(0).atLeast(operand(1), in).atMost(operand(2), in)
	case "FAbs", "SAbs":
		return operand(0).absolute(in)
	case "Floor":
		return operand(0).mapped(math.Floor)
	case "Ceil":
		return operand(0).mapped(math.Ceil)
	case "Trunc":
		return operand(0).mapped(math.Trunc)
	case "Round", "RoundEven":
		return operand(0).mapped(math.RoundToEven)
	case "Fract":
		return from(spanning(0, float64(math.Nextafter32(1, 0)), in), operand(0))
	case "Sin", "Cos":
		return from(spanning(-1, 1, in), operand(0))
	case "Step":
		edge := operand(0)
		return operand(1).stepped(edge, edge, in)
	case "SmoothStep":
		return operand(2).stepped(operand(0), operand(1), in)
	case "Fma":
		return operand(0).times(operand(1)).plus(operand(2))
	case "Exp":
		return operand(0).growing(math.Exp)
	case "Exp2":
		return operand(0).growing(math.Exp2)
	case "Pow":
		return operand(0).raised(operand(1))
	case "Sqrt":
		return operand(0).raised(exactly(0.5))
	case "Length", "Distance":
		result := r.opaque(in)
		result.Low = End{}
		return result
	case "FMix":
		result := r.opaque(in)
		if ends := union([]Range{operand(0), operand(1)}); !math.IsInf(ends.High.Value-ends.Low.Value, 0) {
			return result.loosened() // it is most likely meant to stay between them
		}
		return result
	case "Normalize", "FSign", "Tanh", "Asin", "Acos", "Atan", "Atan2":
		return r.opaque(in).loosened()
	}
	result := unbounded()
	result.sources = operand(0).sources
	return result
}

// joined returns the range between two ends that were computed from a and b.
func joined(low, high End, a, b Range) Range {
	result := Range{Low: low, High: high, TakesInput: a.TakesInput || b.TakesInput, sources: slices.Concat(a.sources, b.sources)}
	if a.sharesSource(b.sources) {
		return result.loosened()
	}
	return result
}

// combined is an end that takes both of two others.
func combined(value float64, a, b End) End {
	if a.By == nil {
		a.By = b.By
	}
	return End{value, a.Reached && b.Reached, a.By}
}

// mapped applies a function that never falls.
func (r Range) mapped(f func(float64) float64) Range {
	r.Low.Value, r.High.Value = f(r.Low.Value), f(r.High.Value)
	return r
}

func (r Range) negated() Range {
	r.Low, r.High = r.High, r.Low
	return r.mapped(func(x float64) float64 { return 0 - x })
}

func (r Range) plus(other Range) Range {
	low := combined(r.Low.Value+other.Low.Value, r.Low, other.Low)
	high := combined(r.High.Value+other.High.Value, r.High, other.High)
	return joined(low, high, r, other)
}

func (r Range) times(other Range) Range {
	corners := make([]Range, 0, 4)
	for _, a := range []End{r.Low, r.High} {
		for _, b := range []End{other.Low, other.High} {
			corner := combined(0, a, b)
			if a.Value != 0 && b.Value != 0 {
				corner.Value = a.Value * b.Value
			}
			corners = append(corners, Range{Low: corner, High: corner})
		}
	}
	all := union(corners)
	return joined(all.Low, all.High, r, other)
}

// over divides by a constant, and knows nothing of any other quotient.
func (r Range) over(divisor Range) Range {
	by := divisor.Low.Value
	if !divisor.IsConstant() || by == 0 {
		all := unbounded()
		return joined(all.Low, all.High, r, divisor)
	}
	if by < 0 {
		r, by = r.negated(), -by
	}
	return r.mapped(func(x float64) float64 { return x / by })
}

// shiftedRight takes a shift of an unbounded word for the cutting of a bit field, which may never be full.
func (r Range) shiftedRight(bits Range) Range {
	result := r.over(bits.mapped(math.Exp2)).mapped(math.Floor)
	if r.Low.Value < 0 {
		result.Low.Value, result.High.Value = math.Inf(-1), math.Inf(1)
	}
	if math.IsInf(result.High.Value, 0) {
		return result.loosened()
	}
	return result
}

func (r Range) masked(other Range) Range {
	high := math.Inf(1)
	for _, operand := range []Range{r, other} {
		if operand.Low.Value >= 0 {
			high = min(high, operand.High.Value)
		}
	}
	if r.Low.Value < 0 && other.Low.Value < 0 {
		return joined(End{Value: math.Inf(-1)}, End{Value: high}, r, other)
	}
	return joined(End{}, End{Value: high}, r, other)
}

// modulo reaches its greatest remainder only from a value that nothing bounds or scales.
func (r Range) modulo(divisor Range, in *spv.Instruction) Range {
	most := divisor.High.Value - 1
	switch {
	case divisor.Low.Value <= 0:
		return joined(End{Value: math.Inf(-1)}, End{Value: math.Inf(1)}, r, divisor)
	case r.Low.Value >= 0 && r.High.Value < divisor.Low.Value:
		return r
	}
	isFree := math.IsInf(r.High.Value, 1) && r.High.Reached && divisor.IsConstant()
	low := End{0, isFree, in}
	if in.Opcode == spv.OpSRem && r.Low.Value < 0 {
		low = End{Value: -most}
	}
	return joined(low, End{most, isFree, in}, r, divisor)
}

func (r Range) atMost(limit Range, by *spv.Instruction) Range {
	if r.IsConstant() {
		r, limit = limit, r
	}
	low, high := r.Low, r.High
	if limit.Low.Value < low.Value {
		low = limit.Low
	}
	if limit.High.Value < high.Value {
		high = End{limit.High.Value, limit.High.Reached && high.Reached, by}
	} else {
		high.Reached = high.Reached && limit.IsConstant() // another limit may be there to keep it lower
	}
	return joined(low, high, r, limit)
}

func (r Range) atLeast(limit Range, by *spv.Instruction) Range {
	return r.negated().atMost(limit.negated(), by).negated()
}

func (r Range) absolute(by *spv.Instruction) Range {
	switch {
	case r.Low.Value >= 0:
		return r
	case r.High.Value <= 0:
		return r.negated()
	}
	result := union([]Range{r, r.negated()})
	result.Low = End{0, r.Low.Reached && r.High.Reached, by}
	result.TakesInput, result.sources = r.TakesInput, r.sources
	return result
}

func (r Range) squared(by *spv.Instruction) Range {
	return r.absolute(by).mapped(func(x float64) float64 { return x * x })
}

// growing applies an exponential, which never gets to 0.
func (r Range) growing(f func(float64) float64) Range {
	r.Low.Reached = r.Low.Reached && !math.IsInf(r.Low.Value, 0)
	return r.mapped(f)
}

// raised leaves out a negative base, for which there is no result.
func (r Range) raised(exponent Range) Range {
	if !exponent.IsConstant() || exponent.Low.Value <= 0 {
		return joined(End{}, End{Value: math.Inf(1), Reached: math.IsInf(r.High.Value, 1) && r.High.Reached}, r, exponent)
	}
	r.Low.Reached, r.High.Reached = r.Low.Reached && r.Low.Value >= 0, r.High.Reached && r.High.Value >= 0
	return r.mapped(func(x float64) float64 { return math.Pow(max(x, 0), exponent.Low.Value) })
}

// stepped is the range of a step from 0 to 1 between two edges.
func (r Range) stepped(start, end Range, by *spv.Instruction) Range {
	low := End{0, r.Low.Reached && r.Low.Value <= start.Low.Value && r.Low.Value < end.High.Value, by}
	high := End{1, r.High.Reached && r.High.Value >= end.High.Value, by}
	return joined(low, high, r, union([]Range{start, end}))
}
