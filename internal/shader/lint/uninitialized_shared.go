package lint

import (
	"fmt"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

var uninitializedShared = &Rule{
	Rule: finding.Rule{
		Name:     "uninitialized-shared",
		Family:   finding.LintRules,
		Severity: finding.Error,
		Summary:  "Shared memory is read where no invocation can have written it.",
		Help: "Shared memory starts undefined, and often holds what an earlier workgroup left. Elements are followed apart, " +
			"so a fill that stops short counts, and so does an atomic that adds to a counter that was never cleared. " +
			"The finding is the first read that changes what the workgroup writes.\n\n" +
			"The rule is quiet about a variable with an initializer, and about one whose writes depend on an input or on " +
			"specialization. A write with no barrier before the read is a `shared-race`.",
	},
	Example: Example{
		Stage: "comp",
		Bad: `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint alive; float age[]; };
shared uint count;
void main() {
    if (age[gl_GlobalInvocationID.x] < 1.0) atomicAdd(count, 1u);
    barrier();
    if (gl_LocalInvocationIndex == 0) atomicAdd(alive, count);
}
`,
		Good: `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint alive; float age[]; };
shared uint count;
void main() {
    if (gl_LocalInvocationIndex == 0) count = 0u;
    barrier();
    if (age[gl_GlobalInvocationID.x] < 1.0) atomicAdd(count, 1u);
    barrier();
    if (gl_LocalInvocationIndex == 0) atomicAdd(alive, count);
}
`,
	},
	check: func(p *pass) error {
		for _, e := range p.EntryPoints {
			if !usesSharedMemory(e) {
				continue
			}
			if err := p.checkSharedReads(e); err != nil {
				return err
			}
		}
		return nil
	},
}

func (p *pass) checkSharedReads(e *reflect.EntryPoint) error {
	t, err := p.try(e)
	if err != nil {
		return err
	}
	told := map[*reflect.Variable]bool{}
	for _, read := range t.Unwritten {
		if told[read.Variable] {
			continue
		}
		told[read.Variable] = true
		name := read.Variable.Label()
		p.report(diagnostic{
			entry: e, at: read.At, subject: name, unsure: !read.Proven,
			message: name + " is read where no invocation has written it",
			witness: fmt.Sprintf("%s %s %s%s%s", t.invocation(read.Invocation), accessVerb(read.Access), name, read.Part, p.given(read.Witness)),
			advice:  "write all that is read, and then have a barrier",
		})
	}
	return nil
}
