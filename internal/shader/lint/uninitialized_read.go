package lint

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
	spv "github.com/spvdb/spvdb/spvparse"
)

var uninitializedRead = &Rule{
	Rule: finding.Rule{
		Name:     "uninitialized-read",
		Family:   finding.LintRules,
		Severity: finding.Error,
		Summary:  "A variable is used before anything is written to it.",
		Help: `A local or private variable holds no defined value until it is written, and nothing is copied into an
` + "`out`" + ` parameter. Some drivers give zero, so the shader may look right on the GPU that it was written on.

Components, elements and members are followed apart, through calls and counted loops. Copying an unwritten value is
no fault: the finding is where it is first computed with, and only if the result has an effect. In optimised code the
variable is gone, and the finding is the use of an ` + "`OpUndef`" + `.

It is a warning if only some paths leave the variable unwritten, as the application may never take them, and if only
a part of a value that is stored to memory is unwritten.`,
	},
	Example: Example{
		Stage: "frag",
		Bad: `#version 450
layout(push_constant) uniform Light { vec4 tint; int kind; } light;
layout(location = 0) in float range;
layout(location = 0) out vec4 color;

void main() {
    float falloff;
    if (light.kind == 1)
        falloff = 1.0 / (1.0 + range);
    color = light.tint * falloff;
}
`,
		Good: `#version 450
layout(push_constant) uniform Light { vec4 tint; int kind; } light;
layout(location = 0) in float range;
layout(location = 0) out vec4 color;

void main() {
    float falloff = 1.0;
    if (light.kind == 1)
        falloff = 1.0 / (1.0 + range);
    color = light.tint * falloff;
}
`,
	},
	check: checkUninitializedReads,
}

// checkUninitializedReads reports each variable once, as one write mends all its uses.
func checkUninitializedReads(p *pass) error {
	faults, err := p.faults(symbolic.Uninitialized)
	slices.SortStableFunc(faults, func(a, b *symbolic.Fault) int { return cmp.Compare(a.At.Position(), b.At.Position()) })
	type variable struct {
		entry *reflect.EntryPoint
		id    spv.ID
	}
	seen := map[variable]bool{}
	for _, f := range faults {
		key := variable{f.Entry, f.Source.Result}
		if f.Source.Opcode == spv.OpLoad {
			key.id = p.Root(spv.As[spv.InstLoad](f.Source).Pointer)
		}
		// An optimiser makes one OpUndef of all variables of a type. Their lines, if known, tell them apart.
		if seen[key] && (f.Source.Opcode != spv.OpUndef || !p.places.At(f.At.Position()).Known()) {
			continue
		}
		seen[key] = true
		p.report(p.uninitializedFinding(f, key.id))
	}
	return err
}

func (p *pass) uninitializedFinding(f *symbolic.Fault, variable spv.ID) diagnostic {
	found := diagnostic{entry: f.Entry, at: f.At, unsure: f.Partial || f.Condition != nil}
	what := "a variable"
	if f.Source.Opcode == spv.OpLoad {
		p.nameSubject(&found, spv.As[spv.InstLoad](f.Source).Pointer, nil)
		what = cmp.Or(found.subject, "variable "+variable.String())
	}
	if f.Partial {
		what = "a part of " + what
	}
	found.message = what + " is used before it is written"
	found.advice = p.adviceForUnset(f, variable)
	switch {
	case f.Condition != nil:
		found.message = what + " may be used before it is written"
		found.cause, found.because = f.Condition, "it is written on only one side of this test"
	case f.Source.Opcode == spv.OpLoad && p.onOtherLine(f.Source, f.At):
		found.cause, found.because = f.Source, "it is read here"
	}
	return found
}

func (p *pass) onOtherLine(a, b *spv.Instruction) bool {
	return p.places.At(a.Position()).WholeLine() != p.places.At(b.Position()).WholeLine()
}
