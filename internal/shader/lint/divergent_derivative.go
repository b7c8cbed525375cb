package lint

import (
	"strings"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

var divergentDerivative = &Rule{
	Rule: finding.Rule{
		Name:     "divergent-derivative",
		Family:   finding.LintRules,
		Severity: finding.Warning,
		Summary:  "A derivative, or a sample that needs one, where only part of a quad may be running.",
		Help: "Derivatives, and samples that pick their own level of detail, compare the four invocations of a quad. " +
			"They are undefined unless all four are there: not under a branch or in a loop that depends on a per-pixel value, " +
			"and not after a `return` or a terminating `discard` that does. The usual symptom is sparkling along edges, on some GPUs only.\n\n" +
			"Conditions on uniforms, push constants and flat inputs are fine, and so is `OpDemoteToHelperInvocation`. " +
			"The rule gives warnings, because a texture with one level and one filter hides the fault.",
	},
	Example: Example{
		Stage: "frag",
		Bad: `#version 450
layout(binding = 0) uniform sampler2D detail;
layout(location = 0) in vec3 uvAndFade;
layout(location = 0) out vec4 color;
void main() {
    color = vec4(1.0);
    if (uvAndFade.z > 0.0) {
        color = texture(detail, uvAndFade.xy);
    }
}
`,
		Good: `#version 450
layout(binding = 0) uniform sampler2D detail;
layout(location = 0) in vec3 uvAndFade;
layout(location = 0) out vec4 color;
void main() {
    color = vec4(1.0);
    vec2 dx = dFdx(uvAndFade.xy), dy = dFdy(uvAndFade.xy);
    if (uvAndFade.z > 0.0) {
        color = textureGrad(detail, uvAndFade.xy, dx, dy);
    }
}
`,
	},
	check: func(p *pass) error {
		for _, e := range p.EntryPoints {
			if !canBranch(e) || !holdsInstruction(e, needsQuad) {
				continue
			}
			if err := p.checkDerivatives(e); err != nil {
				return err
			}
		}
		return nil
	},
}

func needsQuad(in *spv.Instruction) bool {
	switch in.Opcode.Class() {
	case spv.ClassDerivative:
		return true
	case spv.ClassImage:
		return in.Opcode == spv.OpImageQueryLod || strings.HasSuffix(in.Opcode.String(), "ImplicitLod")
	}
	return false
}

func (p *pass) checkDerivatives(e *reflect.EntryPoint) error {
	g, d, err := p.diverge(e, flow.Quad)
	if err != nil {
		return err
	}
	for in := range liveCode(d.Tree) {
		if !needsQuad(in) || !d.Splits(in) {
			continue
		}
		f := diagnostic{entry: e, at: in}
		what, instead := "a derivative is taken", "take it"
		if in.Opcode.Class() == spv.ClassImage {
			texture := "a texture"
			if v := resourceOf(g, reflect.FirstOperand(in)); v != nil && v.Name != "" {
				texture, f.subject = v.Name, v.Name
			}
			what, instead = texture+" is sampled with an implicit level of detail", "give an explicit level or gradients, or sample"
			if in.Opcode == spv.OpImageQueryLod {
				what, instead = "the level of detail of "+texture+" is queried", "query it"
			}
		}
		f.message = what + " where part of the quad may not be running"
		f.advice = instead + [...]string{
			byBranch:  " before the branch",
			byLoop:    " before the loop",
			byReturn:  " before the return",
			byDiscard: " before the discard; or demote to a helper invocation instead of discarding",
		}[explainCause(&f, g, d.WhySplit(f.at))]
		p.report(f)
	}
	return nil
}
