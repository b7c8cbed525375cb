package link_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// The rules that have a VUID are tried in package audit, which also shows them to the validation layer.

func named(t *testing.T, stages ...*link.Stage) *link.Pipeline {
	t.Helper()
	p, err := link.Assemble("", stages)
	require.NoError(t, err)
	return p
}

func TestUnwrittenInputs(t *testing.T) {
	const vector, array = "vec2<f32>", "array<f32,2>"
	part := func(class, index string) string {
		return fmt.Sprintf("%%p = OpAccessChain %%ptr<%s,f32> %%v %%%s\n", class, index)
	}
	writes := func(typ, index string) string {
		return varying("Output", "v", typ, 0) + part("Output", index) + "OpStore %p %f32(1)"
	}
	reads := func(typ, index string) string {
		return varying("Input", "v", typ, 0) + "%i = OpIAdd %u32 %u32(0) %u32(0)\n" + part("Input", index) + "%_ = OpLoad %f32 %p"
	}
	position := spvtest.Declare("v", "Output", "f32", "BuiltIn PointSize")
	for name, c := range map[string]struct {
		outputs, inputs string
		want            []string
	}{
		"never written":       {out(vector, 0), reads(vector, "u32(0)"), list("warning")},
		"never read":          {out(vector, 0), in(vector, 0), nil},
		"the same component":  {writes(vector, "u32(1)"), reads(vector, "u32(1)"), nil},
		"another component":   {writes(vector, "u32(0)"), reads(vector, "u32(1)"), list("warning")},
		"another element":     {writes(array, "u32(0)"), reads(array, "u32(1)"), list("warning")},
		"any element":         {writes(array, "u32(0)"), reads(array, "i"), nil},
		"any element of none": {out(array, 0), reads(array, "i"), list("warning")},
	} {
		assert.Equal(t, c.want, faults(graphics(stage(t, link.Vertex, c.outputs), stage(t, link.Fragment, c.inputs))), name)
	}
	geometry := stage(t, link.Geometry, spvtest.Use("v", "Input", "array<f32,3>", "BuiltIn PointSize"))
	assert.Equal(t, list("warning"), faults(graphics(stage(t, link.Vertex, position), geometry)))
	assert.Empty(t, faults(graphics(stage(t, link.Vertex, position, "OpStore %v %f32(1)"), geometry)))
}

func TestPassthroughInputsAreOutputs(t *testing.T) {
	vertex := stage(t, link.Vertex, varying("Output", "v", "f32", 0), "OpStore %v %f32(1)")
	fragment := stage(t, link.Fragment, spvtest.Use("v", "Input", "f32", "Location 0"))
	assert.Empty(t, faults(graphics(vertex, stage(t, link.Geometry, in("array<f32,3>", 0, "PassthroughNV")), fragment)))
	assert.Equal(t, list("warning"),
		faults(graphics(stage(t, link.Vertex, out("f32", 0)), stage(t, link.Geometry, in("array<f32,3>", 0, "PassthroughNV")), fragment)))
	assert.Equal(t, list("error 08743"), faults(graphics(vertex, stage(t, link.Geometry, in("array<f32,3>", 0)), fragment)))
}

func TestLibrariesInterpolateAlike(t *testing.T) {
	vertex := stage(t, link.Vertex, out("f32", 0))
	smooth, flat := stage(t, link.Fragment, in("f32", 0)), stage(t, link.Fragment, in("f32", 0, "Flat"))
	linking := func(libraries ...*link.Pipeline) *link.Pipeline {
		return &link.Pipeline{Kind: link.Graphics, Libraries: libraries}
	}
	assert.Empty(t, faults(linking(graphics(vertex), graphics(smooth))))
	assert.Empty(t, faults(linking(graphics(vertex, flat))))
	assert.Equal(t, list("warning 04889 unless graphicsPipelineLibraryIndependentInterpolationDecoration"),
		faults(linking(graphics(vertex), graphics(flat))))
}

func TestNamedTessellation(t *testing.T) {
	vertex, fragment := stage(t, link.Vertex), stage(t, link.Fragment)
	control := stage(t, link.TessellationControl, patchModes, "OpExecutionMode %main SpacingEqual")
	evaluation := stage(t, link.TessellationEvaluation)
	assert.Empty(t, faults(named(t, control, evaluation)))
	assert.Equal(t, list("warning 00729"), faults(named(t, vertex, control)))
	assert.Equal(t, list("error 00729"), faults(named(t, vertex, control, fragment)))
	assert.Equal(t, list("warning 00730"), faults(named(t, evaluation, fragment)))
	assert.Equal(t, list("error 00730"), faults(named(t, vertex, evaluation, fragment)))
	odd := stage(t, link.TessellationEvaluation, "OpExecutionMode %main SpacingFractionalOdd")
	assert.Equal(t, list("warning"), faults(named(t, control, odd)))
}

func TestRayDataHoldsTheSameScalars(t *testing.T) {
	wrapped := spvtest.Struct("S", "xy vec2<f32>", "z f32")
	holding := func(bit link.Stages, class, typ string) *link.Stage {
		return stage(t, bit, wrapped, spvtest.Use("v", class+"KHR", typ))
	}
	for typ, want := range map[string][]string{"vec3<f32>": nil, "S": nil, "vec4<f32>": list("warning"), "vec3<u32>": list("warning")} {
		generation := holding(link.RayGeneration, "RayPayload", "vec3<f32>")
		assert.Equal(t, want, faults(named(t, generation, holding(link.Miss, "IncomingRayPayload", typ))), typ)
		caller := holding(link.RayGeneration, "CallableData", "vec3<f32>")
		assert.Equal(t, want, faults(named(t, caller, holding(link.Callable, "IncomingCallableData", typ))), typ)

		intersection, hit := holding(link.Intersection, "HitAttribute", "vec3<f32>"), holding(link.ClosestHit, "HitAttribute", typ)
		assert.Equal(t, want, faults(named(t, intersection, hit)), typ)
		const none = 1<<32 - 1
		library := &link.Pipeline{Kind: link.RayTracing, IsLibrary: true, Stages: []*link.Stage{intersection, hit}}
		library.Groups = []link.Group{{link.ProceduralGroup, none, 1, none, 0}}
		assert.Equal(t, want, faults(library), typ)
		library.Stages = []*link.Stage{holding(link.AnyHit, "IncomingRayPayload", "S"), holding(link.ClosestHit, "IncomingRayPayload", typ)}
		library.Groups = []link.Group{{link.TrianglesGroup, none, 1, 0, none}}
		assert.Equal(t, want, faults(library), typ)
	}
	assert.Empty(t, faults(named(t, holding(link.ClosestHit, "HitAttribute", "vec2<f32>"))))
	assert.Empty(t, faults(named(t, holding(link.RayGeneration, "RayPayload", "f32"),
		holding(link.ClosestHit, "RayPayload", "u32"), holding(link.Miss, "IncomingRayPayload", "u32"))), "a shadow ray")
}

func TestRayLibrariesShareTheirBounds(t *testing.T) {
	p := &link.Pipeline{Kind: link.RayTracing, State: link.State{RayRecursionDepth: 1, PayloadSize: 16}}
	p.Libraries = []*link.Pipeline{{State: p.State}}
	assert.Empty(t, faults(p))
	p.RayRecursionDepth, p.PayloadSize = 2, 32
	assert.Equal(t, list("error 03591", "error 03593"), faults(p))
}

func TestEachStageOfAPerStageSetHasItsOwnBinding(t *testing.T) {
	p := graphics(stage(t, link.Fragment, resource("s", "UniformConstant", "sampler", 0, 0)))
	for kind, want := range map[link.DescriptorType][]string{link.Sampler: nil, link.StorageImage: list("error 07990")} {
		p.Layout = layoutOf(link.Binding{Type: link.UniformBuffer, Count: 1, Stages: link.Vertex}, link.Binding{Type: kind, Count: 1, Stages: link.Fragment})
		p.Layout.Sets[0].PerStage = true
		assert.Equal(t, want, faults(p))
	}
}

func TestSetsAreAllForDescriptorBuffersOrNone(t *testing.T) {
	for inBuffer, want := range map[bool][]string{true: nil, false: list("error 08008")} {
		p := graphics()
		p.Layout = &link.Layout{Sets: []*link.Set{{0, &link.SetLayout{InBuffer: true}}, {1, &link.SetLayout{InBuffer: inBuffer}}}}
		assert.Equal(t, want, faults(p))
	}
}
