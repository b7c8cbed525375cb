package lint

import (
	"fmt"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
)

var undefinedMath = &Rule{
	Rule: finding.Rule{
		Name:     "undefined-math",
		Family:   finding.LintRules,
		Severity: finding.Error,
		Summary:  "An operation is given operands for which its result is undefined.",
		Help: `These have no defined result, in any component: ` + "`smoothstep`" + ` whose edges do not rise, ` + "`clamp`" + ` whose
minimum is above its maximum, ` + "`pow`" + ` of a negative number or of zero to a power that is not positive, a shift by the
width of its operand or more, a bit field that does not fit in its operand, and an integer division or remainder by zero.

The rule follows constants through variables, arguments and loop counters. An optimiser may fold a bad shift or
remainder and leave no trace, so lint unoptimised code if you can. It is a warning if the operand has the bad value
only on some paths, and for falling edges, which most GPUs take as a falling step.`,
	},
	Example: Example{
		Stage: "frag",
		Bad: `#version 450
layout(location = 0) in float radius;
layout(location = 0) out float coverage;

void main() {
    coverage = smoothstep(1.0, 0.9, radius);
}
`,
		Good: `#version 450
layout(location = 0) in float radius;
layout(location = 0) out float coverage;

void main() {
    coverage = 1.0 - smoothstep(0.9, 1.0, radius);
}
`,
	},
	check: checkMath,
}

func checkMath(p *pass) error {
	faults, err := p.faults(symbolic.EdgesOutOfOrder, symbolic.BoundsOutOfOrder, symbolic.NegativeBase,
		symbolic.ZeroBase, symbolic.LongShift, symbolic.ZeroDivisor, symbolic.LongBitField)
	for _, f := range faults {
		p.report(p.mathFinding(f))
	}
	return err
}

func (p *pass) mathFinding(f *symbolic.Fault) diagnostic {
	found := p.constantFinding(f)
	var first, second string
	if len(f.Operands) > 0 {
		first, second = formatNumber(f.Operands[0]), formatNumber(f.Operands[len(f.Operands)-1])
	}
	switch f.Kind {
	case symbolic.EdgesOutOfOrder:
		found.subject, found.message = "smoothstep", "smoothstep is undefined, as its first edge is not below its second"
		if first != "" {
			found.message += fmt.Sprintf(" (%s and %s)", first, second)
		}
		found.advice = "for a falling step, swap the edges and subtract the result from 1; for a hard one, use step"
		found.unsure = found.unsure || first == "" || first != second
	case symbolic.BoundsOutOfOrder:
		found.subject, found.advice = "clamp", "pass the value, then the minimum, then the maximum"
		found.message = fmt.Sprintf("clamp is undefined, as its minimum (%s) is above its maximum (%s)", first, second)
	case symbolic.NegativeBase:
		found.subject, found.advice = "pow", "raise the absolute value and restore the sign, or multiply"
		found.message = fmt.Sprintf("pow is undefined for a negative base (%s)", first)
	case symbolic.ZeroBase:
		found.subject, found.advice = "pow", "keep the base above 0"
		found.message = fmt.Sprintf("pow is undefined for a base of 0 and an exponent that is not positive (%s)", second)
	case symbolic.LongShift:
		found.subject, found.advice = "shift", "widen the value before the shift, or keep the amount below its width"
		found.message = fmt.Sprintf("a shift of a %s-bit value by %s is undefined", second, first)
	case symbolic.LongBitField:
		found.subject, found.advice = "bit field", "keep the offset and the number of bits from 0, and their sum at "+second+" or less"
		found.message = fmt.Sprintf("a field of %s bits at offset %s is outside a %s-bit value", formatNumber(f.Operands[1]), first, second)
	default:
		found.subject, found.advice = "division", "test the divisor first, or keep it at 1 or more"
		found.message = "an integer division or remainder by 0 is undefined"
	}
	return found
}
