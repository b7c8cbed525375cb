package lint

import (
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
	spv "github.com/spvdb/spvdb/spvparse"
)

var outputCount = &Rule{
	Rule: finding.Rule{
		Name:     "output-count",
		Family:   finding.LintRules,
		Severity: finding.Error,
		Summary:  "A mesh or geometry shader gets its number of outputs wrong.",
		Help: "A mesh shader must call `SetMeshOutputsEXT` once, before it writes any output, with counts no greater than `max_vertices` " +
			"and `max_primitives`. The whole workgroup must make the call together, as it must a barrier. " +
			"A geometry shader must emit no more than `max_vertices`.\n\n" +
			"It is a warning if the fault is only on some paths, or if it takes an input to get a count that high. " +
			"The rule is quiet about a count with no known range, and about a loop whose bound comes from outside the shader.",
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
			if err := p.checkOutputCount(e); err != nil {
				return err
			}
		}
		return nil
	},
}

func (p *pass) checkOutputCount(e *reflect.EntryPoint) error {
	if e.Is(spv.ExecutionModelGeometry) {
		return p.checkCountedPaths(e, symbolic.TooManyVertices)
	}
	if !e.Is(spv.ExecutionModelMeshEXT) {
		return nil
	}
	isSplit := false
	err := p.splitFindings(e, setsCount, func(f diagnostic, _ parting) {
		f.message = "part of the workgroup may not reach this call of SetMeshOutputsEXT"
		f.advice = "have every invocation make the call, with the same counts"
		p.report(f)
		isSplit = true
	})
	if err == nil && !isSplit { // or those that miss the call would be reported again, for what they write
		err = p.checkCountedPaths(e, symbolic.WrittenBeforeCount, symbolic.CountSetAgain)
	}
	if err != nil {
		return err
	}
	return p.checkMeshCounts(e)
}
