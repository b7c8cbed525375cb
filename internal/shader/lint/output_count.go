package lint

import (
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

var outputCount = &Rule{
	Rule: finding.Rule{
		Name:     "output-count",
		Family:   finding.LintRules,
		Severity: finding.Error,
		Summary:  "A mesh shader sets its number of outputs wrongly.",
		Help:     "The whole workgroup must call `SetMeshOutputsEXT` together, as it must a barrier.",
	},
	Example: Example{
		Stage: "mesh",
		Bad: `#version 460
#extension GL_EXT_mesh_shader : require
layout(local_size_x = 32) in;
layout(points, max_vertices = 32, max_primitives = 32) out;
void main() {
    uint id = gl_LocalInvocationIndex;
    if (id == 0) SetMeshOutputsEXT(32, 32);
    gl_MeshVerticesEXT[id].gl_Position = vec4(id);
    gl_PrimitivePointIndicesEXT[id] = id;
}
`,
		Good: `#version 460
#extension GL_EXT_mesh_shader : require
layout(local_size_x = 32) in;
layout(points, max_vertices = 32, max_primitives = 32) out;
void main() {
    uint id = gl_LocalInvocationIndex;
    SetMeshOutputsEXT(32, 32);
    gl_MeshVerticesEXT[id].gl_Position = vec4(id);
    gl_PrimitivePointIndicesEXT[id] = id;
}
`,
	},
	check: func(p *pass) error {
		for _, e := range p.EntryPoints {
			if err := p.checkCountIsSetTogether(e); err != nil {
				return err
			}
		}
		return nil
	},
}

func (p *pass) checkCountIsSetTogether(e *reflect.EntryPoint) error {
	setsCount := func(in *spv.Instruction) bool { return in.Opcode == spv.OpSetMeshOutputsEXT }
	return p.splitFindings(e, setsCount, func(f diagnostic, _ parting) {
		f.message = "part of the workgroup may not reach this call of SetMeshOutputsEXT"
		f.advice = "have every invocation make the call, with the same counts"
		p.report(f)
	})
}
