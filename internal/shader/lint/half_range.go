package lint

import (
	"fmt"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

var halfRange = &Rule{
	Rule: finding.Rule{
		Name:     "half-range",
		Family:   finding.LintRules,
		Severity: finding.Warning,
		Summary:  "Arithmetic that may run in 16 bits has a number that 16 bits cannot hold.",
		Help: "A phone may run `mediump` (`RelaxedPrecision`) arithmetic in 16 bits, where the largest number is 65504 and one below " +
			"2^-14 may be zero. Desktop GPUs ignore the decoration, so the fault shows only on phones, or with a 16-bit type.\n\n" +
			"The rule finds a constant operand or a known range past 65504, and an epsilon that is too small to keep a divisor, " +
			"or the operand of `log` or `inversesqrt`, from zero. In GLSL the operands decide an operation's precision, " +
			"so a `highp` variable for the result does not help.\n\n" +
			"It is quiet about a large constant that is only compared or starts a running minimum or maximum, " +
			"about values with no known range, and about loss of precision alone.",
	},
	Example: Example{
		Stage: "frag",
		Bad: `#version 310 es
precision mediump float;
layout(location = 0) in vec3 toLight;
layout(location = 0) out float falloff;

void main() {
    falloff = 1.0 / max(dot(toLight, toLight), 1.0e-6);
}
`,
		Good: `#version 310 es
precision mediump float;
layout(location = 0) in vec3 toLight;
layout(location = 0) out float falloff;

void main() {
    falloff = 1.0 / max(dot(toLight, toLight), 1.0e-4);
}
`,
	},
	check: checkHalfRanges,
}

const (
	largestHalf  = 65504
	smallestHalf = 0x1p-14 // that is normal
)

// halfCheck is the rule at work on one entry point.
type halfCheck struct {
	*pass
	memory *flow.Memory
	entry  *reflect.EntryPoint
}

func (p *pass) mayRunInHalf(in *spv.Instruction) bool {
	return flow.WorkOf(in) == flow.Arithmetic && p.PrecisionOfResult(in.Result).MayBeHalf()
}

func checkHalfRanges(p *pass) error {
	if p.IsAllHighp() {
		return nil
	}
	// Without such constants or a power, no range gets that far.
	hasLarge := slices.ContainsFunc(p.Constants, func(c *reflect.Constant) bool {
		x := floatOf(c)
		return x*x > largestHalf || x != 0 && x*x*largestHalf < 1
	})
	hasHalfType := slices.ContainsFunc(p.Types, func(t *reflect.Type) bool { return t.Number.Float && t.Number.Width == 16 })
	for _, e := range p.EntryPoints {
		mayOverflow := hasLarge || holdsInstruction(e, isPower)
		if !mayOverflow && !hasHalfType || !holdsInstruction(e, p.mayRunInHalf) {
			continue
		}
		m, err := p.analyses.Memory()
		if err != nil {
			return err
		}
		c, hasRanges := halfCheck{p, m, e}, mayOverflow && holdsInstruction(e, flow.StartsRange)
		for in := range liveCode(m.CallTree(e)) {
			c.checkGuard(in)
			if p.mayRunInHalf(in) && !onlyCompares(in) && !c.checkConstants(in) && hasRanges {
				c.checkResult(in)
			}
		}
	}
	return nil
}

func floatOf(c *reflect.Constant) float64 {
	if n, known := c.Number(); known && n.Float {
		x, _ := n.Float64()
		return x
	}
	return 0
}

func isPower(in *spv.Instruction) bool {
	name := reflect.GLSLName(in)
	return name == "Exp" || name == "Exp2" || name == "Pow"
}

// onlyCompares reports whether an infinite operand would serve as well as a large one.
func onlyCompares(in *spv.Instruction) bool {
	switch reflect.GLSLName(in) {
	case "FMin", "NMin", "FMax", "NMax", "FClamp", "NClamp", "Step", "FSign":
		return true
	}
	return in.Opcode == spv.OpSelect || in.Opcode == spv.OpFNegate || in.Opcode == spv.OpBitcast
}

func overflows(x float64) bool { return math.Abs(x) > largestHalf && !math.IsInf(x, 0) }

// constantIn returns a component of an operand that is a float constant of some kind.
func (c halfCheck) constantIn(operand spv.ID, wanted func(float64) bool) (float64, bool) {
	if !c.ValueType(operand).Component().Number.Float {
		return 0, false
	}
	for component := range c.memory.Components(operand) {
		if x, isConstant := c.memory.Literal(c.memory.TraceAcrossCalls(component)); isConstant && wanted(x) {
			return x, true
		}
	}
	return 0, false
}

func (c halfCheck) start(in *spv.Instruction, subject string) diagnostic {
	found := diagnostic{entry: c.entry, at: in, subject: subject}
	found.advice = "make one operand highp, and keep the result in a highp variable"
	if !c.PrecisionOfResult(in.Result).Relaxed {
		found.advice = "compute this in 32 bits"
	}
	return found
}

// checkConstants reports whether it made a finding.
func (c halfCheck) checkConstants(in *spv.Instruction) bool {
	for _, operand := range reflect.Inputs(in) {
		if x, has := c.constantIn(operand, overflows); has {
			found := c.start(in, "overflow")
			found.message = fmt.Sprintf("the constant %s is past 65504, and this %v operation may take it as infinite", formatNumber(x), c.PrecisionOfResult(in.Result))
			c.report(found)
			return true
		}
	}
	return false
}

func (c halfCheck) overflowOf(id spv.ID, user *spv.Instruction) (flow.End, bool) {
	for component := range c.memory.Components(id) {
		if r := c.memory.RoughRange(component, c.entry); !overflows(r.Low.Value) && !overflows(r.High.Value) {
			continue
		}
		r := c.memory.RangeAt(component, user, c.entry)
		for _, end := range []flow.End{r.High, r.Low} {
			if end.Reached && overflows(end.Value) {
				return end, true
			}
		}
	}
	return flow.End{}, false
}

// checkResult reports only the operation that first leaves the range.
func (c halfCheck) checkResult(in *spv.Instruction) {
	end, has := c.overflowOf(in.Result, in)
	if !has || in.Opcode != spv.OpFConvert && slices.ContainsFunc(reflect.Inputs(in), func(operand spv.ID) bool {
		_, has := c.overflowOf(operand, in)
		return has
	}) {
		return
	}
	found := c.start(in, "overflow")
	found.message = fmt.Sprintf("this %v result can be %.6g, which is past 65504 and may become infinite", c.PrecisionOfResult(in.Result), end.Value)
	found.cause, found.because = end.By, "its range starts here"
	c.report(found)
}

// checkGuard looks for a lost epsilon behind an operand that must not be zero.
func (c halfCheck) checkGuard(user *spv.Instruction) {
	var operand spv.ID
	var role string
	switch name := reflect.GLSLName(user); {
	case user.Opcode == spv.OpFDiv:
		_, operand = reflect.BinaryOperands(user)
		role = "a divisor"
	case name == "Log" || name == "Log2" || name == "InverseSqrt":
		operand, role = reflect.Inputs(user)[0], "the operand of "+domains[name].function
	default:
		return
	}
	for component := range c.memory.Components(operand) {
		const deepest = 4
		guard, epsilon := c.lostEpsilon(component, deepest)
		if guard == nil {
			continue
		}
		found := c.start(guard, "epsilon")
		found.message = fmt.Sprintf("%s is below 2^-14, so this %v operation may take it as 0, and not keep %s from 0",
			formatNumber(epsilon), c.PrecisionOfResult(guard.Result), role)
		if epsilon == 0 {
			found.message = "this constant is 0 once it is rounded to 16 bits, so it does not keep " + role + " from 0"
		}
		found.advice = "use 1e-4 or more, or " + found.advice
		if !c.onOneLine(guard, user) {
			found.cause, found.because = user, "it is used here"
		}
		c.report(found)
		return
	}
}

// lostEpsilon returns the sum or maximum that is all that keeps a scalar from zero, if its constant is too small for that.
func (c halfCheck) lostEpsilon(v flow.Value, depth int) (guard *spv.Instruction, epsilon float64) {
	v = c.memory.TraceAcrossCalls(v)
	def := c.Def(v.ID)
	if def == nil || depth == 0 {
		return nil, 0
	}
	name := reflect.GLSLName(def)
	switch {
	case name == "Sqrt" || def.Opcode == spv.OpFConvert || def.Opcode == spv.OpFMul || def.Opcode == spv.OpVectorTimesScalar:
		for _, factor := range reflect.Inputs(def) {
			if guard, epsilon = c.lostEpsilon(c.partOf(factor, v), depth-1); guard != nil {
				break
			}
		}
		return guard, epsilon
	case def.Opcode != spv.OpFAdd && name != "FMax" && name != "NMax" && name != "FClamp" && name != "NClamp", !c.mayRunInHalf(def):
		return nil, 0
	}
	operands := reflect.Inputs(def)
	for i, operand := range operands[:2] {
		x, isConstant := c.memory.Literal(c.memory.TraceAcrossCalls(c.partOf(operand, v)))
		isRoundedAway := def.Opcode == spv.OpFAdd && c.Constant(operand) != nil && c.PrecisionOfResult(operand).Width == 16
		if !isConstant || x >= smallestHalf || x < 0 || x == 0 && !isRoundedAway {
			continue
		}
		if other := c.memory.RangeAt(c.partOf(operands[1-i], v), def, c.entry); other.Low.Value < smallestHalf {
			return def, x
		}
	}
	return nil, 0
}

// partOf returns the component of an operand that goes into one component of a result.
func (c halfCheck) partOf(operand spv.ID, result flow.Value) flow.Value {
	if !c.ValueType(operand).IsVector() {
		return flow.Value{ID: operand}
	}
	return flow.Value{ID: operand, Path: result.Path}
}
