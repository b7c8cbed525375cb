package lint

import (
	"cmp"
	"fmt"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
	spv "github.com/spvdb/spvdb/spvparse"
)

var outOfBounds = &Rule{
	Rule: finding.Rule{
		Name:     "out-of-bounds",
		Family:   finding.LintRules,
		Severity: finding.Error,
		Summary:  "An index is outside its array, vector or matrix.",
		Help: `An index below zero, or at or past the size, gives an undefined value or overwrites something else. Robust
buffer access limits the harm only for buffers, and only to the bound range.

Compilers reject a literal, so the rule follows constants through variables, arguments and loop counters. It also
tries each local id. It is quiet about an index that comes from outside the shader, and about one that is also compared with
such a value. It is a warning if the index has the bad value only on some paths, or if it takes some input to reach the
end of a clamp, minimum or modulus that is too wide.

Where the length is a specialization constant with no given value, it finds only what is wrong for every value, such as
a loop that goes on to the length itself.`,
	},
	Example: Example{
		Stage: "frag",
		Bad: `#version 450
layout(binding = 0) uniform Ramp { vec4 stops[5]; } ramp;
layout(location = 0) in float t;
layout(location = 0) out vec4 color;

void main() {
    color = ramp.stops[0];
    for (int i = 0; i < 5; i++)
        color = mix(color, ramp.stops[i + 1], step(i, t));
}
`,
		Good: `#version 450
layout(binding = 0) uniform Ramp { vec4 stops[5]; } ramp;
layout(location = 0) in float t;
layout(location = 0) out vec4 color;

void main() {
    color = ramp.stops[0];
    for (int i = 0; i < 4; i++)
        color = mix(color, ramp.stops[i + 1], step(i, t));
}
`,
	},
	check: checkBounds,
}

func checkBounds(p *pass) error {
	faults, err := p.faults(symbolic.OutOfBounds)
	if err != nil {
		return err
	}
	for _, f := range faults {
		found, how := p.outsideFinding(f.At, f.Indexed, f.Operands[0], f.Indexed.Length.V), p.constantFinding(f)
		found.entry, found.cause, found.because, found.unsure = f.Entry, how.cause, how.because, how.unsure
		if f.Counted {
			found.message += ", in a later round of the loop"
			found.advice = "end the loop sooner, or guard the access"
		}
		p.report(found)
	}
	for _, e := range p.EntryPoints {
		if err := p.checkIndexRanges(e); err != nil {
			return err
		}
		if err := p.checkOpenLengths(e); err != nil {
			return err
		}
		if err := p.checkLocalIndexes(e); err != nil {
			return err
		}
	}
	return nil
}

// outsideFinding starts the finding of an index that is outside a value of some type and length.
func (p *pass) outsideFinding(at *spv.Instruction, indexed *reflect.Type, index float64, length int64) diagnostic {
	kind, parts := "an array", "element"
	switch indexed.Opcode {
	case spv.OpTypeVector:
		kind, parts = "a vector", "component"
	case spv.OpTypeMatrix:
		kind, parts = "a matrix", "column"
	}
	if length != 1 {
		parts += "s"
	}
	found := diagnostic{at: at}
	p.nameSubject(&found, at.Result, indexed)
	found.message = fmt.Sprintf("index %s is outside %s, which has %d %s", formatNumber(index), cmp.Or(found.subject, kind), length, parts)
	found.advice = fmt.Sprintf("keep the index from 0 to %d", length-1)
	return found
}
