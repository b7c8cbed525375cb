package lint

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/finding"
	spv "github.com/spvdb/spvdb/spvparse"
)

var divergentBarrier = &Rule{
	Rule: finding.Rule{
		Name:     "divergent-barrier",
		Family:   finding.LintRules,
		Severity: finding.Error,
		Summary:  "A workgroup barrier that only part of the workgroup may reach.",
		Help: "Every invocation of a workgroup must reach the same workgroup barrier, on the same turn of any loop. " +
			"One that has returned is not excused. Some GPUs let the others go on, and some hang.\n\n" +
			"Conditions on the workgroup's id, on push constants and on loads from a uniform address are fine. " +
			"A condition that is only uniform in each subgroup is not.\n\n" +
			"An error names two local ids that part, and the inputs that part them. It is a warning if that rests on the " +
			"default of a specialization constant, on what is read from shared memory, or on a result that lint does not compute.",
	},
	Example: Example{
		Stage: "comp",
		Bad: `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float v[]; };
shared float tile[64];
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= v.length()) return;
    tile[gl_LocalInvocationIndex] = v[i];
    barrier();
    v[i] -= tile[0];
}
`,
		Good: `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float v[]; };
shared float tile[64];
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < v.length()) tile[gl_LocalInvocationIndex] = v[i];
    barrier();
    if (i < v.length()) v[i] -= tile[0];
}
`,
	},
	check: func(p *pass) error {
		for _, e := range p.EntryPoints {
			if err := p.splitFindings(e, p.isWorkgroupBarrier, p.reportBarrier); err != nil {
				return err
			}
		}
		return nil
	},
}

func (p *pass) isWorkgroupBarrier(in *spv.Instruction) bool {
	if in.Opcode != spv.OpControlBarrier {
		return false
	}
	return p.Constant(spv.As[spv.InstControlBarrier](in).Execution).Count() == maybe.Number(spv.ScopeWorkgroup)
}

func (p *pass) reportBarrier(f diagnostic, how parting) {
	f.message = "part of the workgroup may not reach this barrier"
	switch how {
	case byBranch:
		f.advice = "move the barrier out of the branch, or branch on a value that the whole workgroup shares"
	case byLoop:
		f.advice = "have every invocation run every turn of the loop, and guard the work inside it"
	case byReturn, byDiscard:
		f.advice = "guard the work with the condition instead of leaving, so that every invocation gets here"
	}
	p.report(f)
}
