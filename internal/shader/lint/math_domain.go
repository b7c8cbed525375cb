package lint

import (
	"fmt"
	"math"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

var mathDomain = &Rule{
	Rule: finding.Rule{
		Name:     "math-domain",
		Family:   finding.LintRules,
		Severity: finding.Warning,
		Summary:  "The shader's own arithmetic can take an operand outside a function's domain.",
		Help: "`pow`, `sqrt`, `inversesqrt`, `log` and `log2` are undefined below 0, and `asin` and `acos` outside -1 to 1. " +
			"That holds for `pow` even if the exponent is 2. The usual result is a NaN, which a blur then spreads.\n\n" +
			"Ranges start at `sin`, `cos`, `fract`, `clamp`, `min`, `max`, `abs`, `step`, `smoothstep` and the dot product of two " +
			"normalized vectors, which rounding can take just past 1 or -1. They pass through sums, products, variables and calls.\n\n" +
			"The rule is quiet about an input with no such range, an operand that is tested, two terms that share a source, " +
			"and a result that is not used. It does not know the range of an input, so it takes `sin(uv.x)` to go down to -1. " +
			"It looks into no more than 100 suspect operands of one entry point.",
	},
	Example: Example{
		Stage: "frag",
		Bad: `#version 450
layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 toEye;
layout(location = 0) out float fresnel;

void main() {
    float facing = dot(normalize(normal), normalize(toEye));
    fresnel = pow(1.0 - max(facing, 0.0), 5.0);
}
`,
		Good: `#version 450
layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 toEye;
layout(location = 0) out float fresnel;

void main() {
    float facing = dot(normalize(normal), normalize(toEye));
    fresnel = pow(1.0 - clamp(facing, 0.0, 1.0), 5.0);
}
`,
	},
	check: func(p *pass) error {
		for _, e := range p.EntryPoints {
			if !holdsInstruction(e, hasDomain) || !holdsInstruction(e, flow.StartsRange) {
				continue
			}
			if err := p.checkDomains(e); err != nil {
				return err
			}
		}
		return nil
	},
}

// domain is where a function's first operand must be.
type domain struct {
	function, operand string
	low, high         float64
	advice            string
}

var domains = map[string]domain{
	"Pow":         {"pow", "base", 0, math.Inf(1), "raise max(base, 0.0) or abs(base), or multiply for a small whole exponent"},
	"Sqrt":        {"sqrt", "operand", 0, math.Inf(1), "take the root of max(operand, 0.0)"},
	"InverseSqrt": {"inversesqrt", "operand", 0, math.Inf(1), "keep the operand above 0 with max"},
	"Log":         {"log", "operand", 0, math.Inf(1), "keep the operand above 0 with max"},
	"Log2":        {"log2", "operand", 0, math.Inf(1), "keep the operand above 0 with max"},
	"Asin":        {"asin", "operand", -1, 1, "clamp the operand to -1.0 and 1.0"},
	"Acos":        {"acos", "operand", -1, 1, "clamp the operand to -1.0 and 1.0"},
}

func hasDomain(in *spv.Instruction) bool {
	if in.Opcode != spv.OpExtInst {
		return false
	}
	_, has := domains[reflect.GLSLName(in)]
	return has
}

// mostSuspects keeps the work linear, as each takes several passes over the entry point.
const mostSuspects = 100

func (p *pass) checkDomains(e *reflect.EntryPoint) error {
	m, err := p.analyses.Memory()
	if err != nil {
		return err
	}
	suspects := 0
	for in := range liveCode(m.CallTree(e)) {
		if !hasDomain(in) || suspects == mostSuspects {
			continue
		}
		d := domains[reflect.GLSLName(in)]
		for component := range m.Components(reflect.Inputs(in)[0]) {
			if _, mayBeOutside := d.endOutside(m.RoughRange(component, e)); !mayBeOutside {
				continue
			}
			end, isOutside := d.endOutside(m.RangeAt(component, in, e))
			if !isOutside {
				continue
			}
			suspects++
			isHarmful, err := p.isHarmful(e, in, end.By)
			if err != nil {
				return err
			}
			if isHarmful {
				found := d.finding(e, in, end)
				if p.onOneLine(in, end.By) {
					found.cause = nil
				}
				p.report(found)
			}
			break
		}
	}
	return nil
}

// slack is the error of working out a range from constants that were rounded to 32 bits.
const slack = 1e-5

// endOutside returns an end of the range that is outside the domain. Constants are undefined-math's business.
func (d domain) endOutside(r flow.Range) (flow.End, bool) {
	for _, end := range []flow.End{r.Low, r.High} {
		if !end.Reached || end.By == nil || math.IsInf(end.Value, 0) || r.IsConstant() {
			continue
		}
		if excess := d.excess(end); excess > slack || excess > 0 && end.By.Opcode == spv.OpDot {
			return end, true
		}
	}
	return flow.End{}, false
}

func (d domain) excess(end flow.End) float64 { return max(d.low-end.Value, end.Value-d.high) }

func (d domain) finding(e *reflect.EntryPoint, in *spv.Instruction, end flow.End) diagnostic {
	found := diagnostic{entry: e, at: in, subject: d.function, advice: d.advice, cause: end.By, because: "its range starts here"}
	side := "below " + formatNumber(d.low)
	if end.Value > d.high {
		side = "above " + formatNumber(d.high)
	}
	found.message = fmt.Sprintf("%s is undefined %s, and its %s can be %.4g", d.function, side, d.operand, end.Value)
	if end.By.Opcode == spv.OpDot {
		found.because = "this product of two unit vectors goes from -1 to 1"
	}
	if d.excess(end) <= slack {
		found.message = fmt.Sprintf("%s is undefined %s, and rounding can take its %s just %[2]s", d.function, side, d.operand)
		found.because = "this product of two unit vectors can be just past 1 or -1"
	}
	return found
}

// isHarmful reports whether a result has an effect, and no later test of its range's start can pass it over.
func (p *pass) isHarmful(e *reflect.EntryPoint, in, start *spv.Instruction) (bool, error) {
	g, err := p.analyses.Dependence()
	if err != nil {
		return false, err
	}
	slicer := g.Slicer(e)
	fromStart, fromResult := slicer.From(g.Results(start.Result)), slicer.From(g.Results(in.Result))
	for test := range liveCode(g.CallTree(e)) {
		switch test.Opcode {
		case spv.OpIsNan:
			if fromResult.Has(reflect.FirstOperand(test)) {
				return false, slicer.Err
			}
		case spv.OpSelect, spv.OpBranchConditional:
			isEarlier := test.Position() < in.Position() && p.FunctionAt(test.Position()) == p.FunctionAt(in.Position())
			if condition := reflect.FirstOperand(test); !isEarlier && fromStart.Has(condition) && !fromResult.Has(condition) {
				return false, slicer.Err
			}
		}
	}
	return slicer.Matters(g.Results(in.Result)), slicer.Err
}
