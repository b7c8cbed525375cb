package lint

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/source"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
	spv "github.com/spvdb/spvdb/spvparse"
)

var unwrittenOutput = &Rule{
	Rule: finding.Rule{
		Name:     "unwritten-output",
		Family:   finding.LintRules,
		Severity: finding.Warning,
		Summary:  "An output, or a component of one, is left unwritten.",
		Help: `An output that is not written when the shader returns, or when a geometry shader emits a vertex, is undefined
for the next stage or the attachment. That is harmless only while nothing reads it, which one module does not show:
` + "`spvdb link`" + ` checks a stage against the next.

Paths that discard do not count. A built-in counts once the shader writes it on any path, so an unused ` + "`PointSize`" + `
is no finding, and a ` + "`FragDepth`" + ` that is written on one arm is. Tessellation control and mesh shaders are not
checked, as their invocations write each other's outputs.`,
	},
	Example: Example{
		Stage: "frag",
		Bad: `#version 450
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 glow;

void main() {
    color = tint;
    if (tint.a > 0.9)
        glow = tint;
}
`,
		Good: `#version 450
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 glow;

void main() {
    color = tint;
    glow = tint.a > 0.9 ? tint : vec4(0.0);
}
`,
	},
	check: checkUnwrittenOutputs,
}

func checkUnwrittenOutputs(p *pass) error {
	results, err := p.analyses.SymbolicRun()
	if err != nil {
		return err
	}
	for _, o := range results.Outputs {
		if missing := missingParts(o); len(missing) > 0 {
			p.report(p.unwrittenFinding(o, missing))
		}
	}
	return nil
}

func decorationsOf(o *symbolic.Output) reflect.Decorations {
	if o.Member == nil {
		return o.Variable.Decorations
	}
	return slices.Concat(o.Member.Decorations, o.Variable.Decorations)
}

func isWritten(part symbolic.OutputPart) bool { return part.Written }

// missingParts returns the indices of the parts whose lack of a value matters.
func missingParts(o *symbolic.Output) []int {
	decorations := decorationsOf(o)
	builtIn := decorations.BuiltIn()
	isPosition := builtIn.Known && builtIn.V == spv.BuiltInPosition
	used := slices.ContainsFunc(o.Parts, isWritten)
	// These are taken from one vertex of a primitive.
	perPrimitive := builtIn.Known && !isPosition || decorations.Has(spv.DecorationFlat)
	if used && perPrimitive && o.Entry.Is(spv.ExecutionModelGeometry) {
		return nil
	}
	var missing []int
	for i, part := range o.Parts {
		if part.Exit != nil && (!builtIn.Known || part.Written || isPosition && used) {
			missing = append(missing, i)
		}
	}
	return missing
}

func (p *pass) unwrittenFinding(o *symbolic.Output, missing []int) diagnostic {
	name := outputName(o)
	found := diagnostic{entry: o.Entry, at: p.Def(o.Variable.ID), place: p.outputPlace(o), subject: name}
	what := "output " + name + partNames(o, missing)
	sometimes := slices.IndexFunc(missing, func(i int) bool { return o.Parts[i].Written })
	part := o.Parts[missing[max(sometimes, 0)]]
	if !found.place.Known() {
		found.place = p.places.At(part.Exit.Position())
	}
	if sometimes < 0 {
		found.message, found.advice = what+" is never written", "write it, or leave it out of the declaration"
		return found
	}
	found.message, found.advice = what+" is not written on every path", "write a default before the first branch"
	found.cause, found.because = part.Exit, "this return is reached without writing it"
	if part.Exit.Opcode == spv.OpEmitVertex {
		found.message, found.advice = what+" is not written for every vertex", "write it again after each EmitVertex"
		found.because = "this vertex is emitted without it"
	}
	if part.Condition != nil {
		found.cause, found.because = part.Condition, "it is written on only one side of this test"
	}
	return found
}

func outputName(o *symbolic.Output) string {
	name := reflect.OutputSourceName(o.Variable.Name)
	if o.Member != nil && o.Member.Name != "" {
		return strings.TrimPrefix(name+"."+o.Member.Name, ".")
	}
	decorations := decorationsOf(o)
	if builtIn := decorations.BuiltIn(); builtIn.Known {
		return builtIn.String()
	}
	if location := decorations.Int(spv.DecorationLocation); location.Known {
		name = cmp.Or(name, "at location "+location.String())
	}
	name = cmp.Or(name, o.Variable.ID.String())
	if o.Member != nil {
		name += " (member " + strconv.Itoa(o.MemberIndex) + ")"
	}
	return name
}

// partNames returns a swizzle or a list of indices, or "" for all parts.
func partNames(o *symbolic.Output, parts []int) string {
	const components, mostListed = "xyzw", 8
	if len(parts) == len(o.Parts) {
		return ""
	}
	isVector := o.Type.IsVector() && len(o.Parts) <= len(components)
	var names []string
	for _, i := range parts[:min(len(parts), mostListed)] {
		if isVector {
			names = append(names, components[i:i+1])
		} else {
			names = append(names, strconv.Itoa(i))
		}
	}
	if isVector {
		return "." + strings.Join(names, "")
	}
	if len(parts) > mostListed {
		names = append(names, "…")
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func (p *pass) outputPlace(o *symbolic.Output) source.Place {
	if o.Member != nil {
		if member := p.places.MemberDeclaration(o.Variable.TypeName(), o.Member.Name); member.Known() {
			return member
		}
	}
	return p.places.Declaration(o.Variable.ID)
}
