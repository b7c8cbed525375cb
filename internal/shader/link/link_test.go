package link_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/vulkan"
)

func analysed(t *testing.T, s *link.Stage, module []byte) *link.Stage {
	t.Helper()
	u, err := analysis.Open(module)
	require.NoError(t, err)
	s.Shader, err = link.Analyse(u, s)
	require.NoError(t, err)
	return s
}

func stage(t *testing.T, bit link.Stages, text ...string) *link.Stage {
	t.Helper()
	return analysed(t, &link.Stage{Bit: bit, Module: bit.Words(), Entry: "main"}, spvtest.Shader(bit.String(), text...))
}

// faults gives each finding but those of features and limits as its severity, the end of its VUID, and any feature that excuses it.
func faults(p *link.Pipeline) (list []string) {
	for _, f := range link.Check(p).Findings {
		if f.Rule == "limit" || f.Rule == "feature" {
			continue
		}
		text := strings.TrimSpace(fmt.Sprint(f.Severity, " ", f.VUID[strings.LastIndex(f.VUID, "-")+1:]))
		for _, n := range f.Unless {
			text += " unless " + vulkan.Key(n.Subject).Name()
		}
		list = append(list, text)
	}
	return list
}

func graphics(stages ...*link.Stage) *link.Pipeline {
	return &link.Pipeline{Kind: link.Graphics, Stages: stages}
}

func varying(class, name, typ string, location int, decorations ...string) string {
	return spvtest.Declare(name, class, typ, append(decorations, fmt.Sprint("Location ", location))...)
}

func in(typ string, location int, decorations ...string) string {
	return varying("Input", fmt.Sprint("in", location, "_", len(decorations)), typ, location, decorations...)
}

func out(typ string, location int, decorations ...string) string {
	return varying("Output", fmt.Sprint("out", location, "_", len(decorations)), typ, location, decorations...)
}

func list(items ...string) []string { return items }

func TestInterfaces(t *testing.T) {
	block := spvtest.Block("B", "a vec4<f32>", "b vec2<f32>")
	nested := spvtest.Struct("S", "x f32") + spvtest.Block("N", "s S")
	placed := spvtest.Block("P", "a f32, Location 5", "b f32, Location 2")
	for name, c := range map[string]struct {
		outputs, inputs string
		want            []string
	}{
		"the same":               {out("vec3<f32>", 1), in("vec3<f32>", 1), nil},
		"an unread output":       {out("f32", 0) + out("f32", 1), in("f32", 1, "Flat"), nil},
		"no output":              {out("f32", 0), in("f32", 1), list("error 08743")},
		"a longer input":         {out("vec2<f32>", 0), in("vec3<f32>", 0), list("error 08743")},
		"a longer output":        {out("vec4<f32>", 0), in("vec2<f32>", 0), list("error 06817 unless maintenance4")},
		"longer in an array":     {out("array<vec4<f32>,3>", 0), in("array<vec2<f32>,3>", 0), list("error 06817 unless maintenance4")},
		"float as int":           {out("f32", 0), in("i32", 0), list("error 07754")},
		"another width":          {out("f16", 0), in("f32", 0), list("error 07754")},
		"another sign":           {out("u32", 0), in("i32", 0), list("warning")},
		"a vector as a scalar":   {out("vec2<f32>", 0), in("f32", 0), list("warning")},
		"scalars as a vector":    {out("f32", 0) + out("f32", 0, "Component 1"), in("vec2<f32>", 0), list("warning")},
		"packed":                 {out("f32", 0) + out("vec2<f32>", 0, "Component 2"), in("vec2<f32>", 0, "Component 2"), nil},
		"other components":       {out("vec2<f32>", 0), in("vec2<f32>", 0, "Component 2"), list("error 08743")},
		"a longer array":         {out("array<f32,2>", 0), in("array<f32,4>", 0), list("error 08743")},
		"an array as variables":  {out("array<f32,2>", 0), in("f32", 0) + in("f32", 1), list("warning", "warning")},
		"a shorter array":        {out("array<f32,4>", 0), in("array<f32,2>", 0), list("warning")},
		"a shifted array":        {out("array<f32,2>", 0) + out("array<f32,2>", 2), in("array<f32,2>", 1), list("warning")},
		"a matrix as an array":   {out("mat2x2<f32>", 0), in("array<vec2<f32>,2>", 0), list("warning")},
		"a matrix":               {out("mat3x3<f32>", 2), in("mat3x3<f32>", 2), nil},
		"doubles spill":          {out("vec3<f64>", 0), in("vec3<f64>", 0) + in("f64", 1, "Component 2"), list("error 08743")},
		"blocks":                 {block + out("B", 3), block + in("B", 3), nil},
		"a block against loose":  {block + out("B", 3), in("vec2<f32>", 4), list("warning")},
		"members' own locations": {placed + spvtest.Declare("v", "Output", "P"), placed + spvtest.Declare("v", "Input", "P"), nil},
		"an unfed member":        {out("f32", 5), placed + spvtest.Declare("v", "Input", "P"), list("warning", "error 08743")},
		"arrays of structs":      {block + out("array<B,2>", 0), block + in("B", 2), nil},
		"a nested struct":        {"", nested + in("N", 0), list("warning 08743")},
		"a huge array":           {out("array<f32,4000000000>", 0), in("array<f32,4000000000>", 0), nil},
		"per vertex":             {out("f32", 0), in("array<f32,3>", 0, "PerVertexKHR"), nil},
	} {
		p := graphics(stage(t, link.Fragment, c.inputs), stage(t, link.Vertex, c.outputs))
		assert.Equal(t, c.want, faults(p), name)
	}
}

func TestAFindingNamesBothSides(t *testing.T) {
	p := graphics(stage(t, link.Vertex, out("f32", 2)), stage(t, link.Fragment, in("i32", 2)))
	f := link.Check(p).Findings[0]
	assert.Equal(t, "location 2", f.Subject)
	assert.Equal(t, "the fragment stage (fragment) takes in2_0 (i32), and the vertex stage (vertex) gives out2_0 (f32)", f.Reason)
}

const patchModes = "OpExecutionMode %main Quads; OpExecutionMode %main OutputVertices 3"

func TestStagesInBetween(t *testing.T) {
	vertex, fragment := stage(t, link.Vertex, out("f32", 0)), stage(t, link.Fragment, in("f32", 1))
	control := stage(t, link.TessellationControl, patchModes, in("array<f32,32>", 0), out("array<f32,3>", 0), out("f32", 1, "Patch"))
	evaluation := stage(t, link.TessellationEvaluation, in("array<f32,32>", 0), in("f32", 1, "Patch"), out("f32", 1))
	assert.Empty(t, faults(graphics(vertex, control, evaluation, fragment)))

	unpatched := stage(t, link.TessellationEvaluation, in("array<f32,32>", 1))
	assert.Equal(t, list("warning"), faults(graphics(vertex, control, unpatched)))
	assert.Empty(t, faults(graphics(vertex, &link.Stage{Bit: link.Geometry}, fragment)), "a missing module pairs with nothing")

	discarding := graphics(vertex, fragment)
	discarding.Discards = true
	assert.Empty(t, faults(discarding))

	short := spvtest.Block("V", "p vec4<f32>, BuiltIn Position")
	long := spvtest.Block("V", "p vec4<f32>, BuiltIn Position", "s f32, BuiltIn PointSize")
	geometry := stage(t, link.Geometry, long, spvtest.Declare("v", "Input", "array<V,3>"))
	assert.Empty(t, faults(graphics(stage(t, link.Vertex, long, spvtest.Declare("v", "Output", "V")), geometry)))
	assert.Empty(t, faults(graphics(vertex, geometry)))
	assert.Equal(t, list("error 08746"),
		faults(graphics(stage(t, link.Vertex, short, spvtest.Declare("v", "Output", "V")), geometry)))
}

func TestMeshShaders(t *testing.T) {
	mesh := stage(t, link.Mesh, out("array<f32,64>", 0), out("array<u32,8>", 1, "PerPrimitiveEXT"))
	for inputs, want := range map[string][]string{
		in("f32", 0) + in("u32", 1, "PerPrimitiveEXT"): nil,
		in("u32", 1):                    list("error 08746"),
		in("f32", 0, "PerPrimitiveEXT"): list("error 08746"),
		in("f32", 2):                    list("error 08743"),
	} {
		assert.Equal(t, want, faults(graphics(stage(t, link.Fragment, inputs), mesh, stage(t, link.Task))), inputs)
	}
}

func TestPointsNeedASize(t *testing.T) {
	p := graphics(stage(t, link.Vertex))
	p.Assembly = &link.Assembly{Topology: link.PointList}
	assert.Equal(t, list("error 08773 unless maintenance5"), faults(p))
	p.Stages[0] = stage(t, link.Vertex, spvtest.Declare("s", "Output", "f32", "BuiltIn PointSize"), "OpStore %s %f32(1)")
	assert.Empty(t, faults(p))
}

func TestVertexInput(t *testing.T) {
	const unorm8, uint32x1, sint32x1, float32x4, float64x2, float64x4 = 9, 98, 99, 109, 115, 121
	at := func(location uint32, format vulkan.Format) link.Attribute {
		return link.Attribute{Location: location, Format: format}
	}
	const absent = "error 07904 unless vertexAttributeRobustness"
	for name, c := range map[string]struct {
		input      string
		attributes []link.Attribute
		want       []string
	}{
		"fewer and narrower": {in("vec4<f32>", 0), []link.Attribute{at(0, unorm8), at(1, uint32x1)}, nil},
		"absent":             {in("f32", 1), []link.Attribute{at(0, float32x4)}, list(absent)},
		"a column absent":    {in("mat2x2<f32>", 0), []link.Attribute{at(0, float32x4)}, list(absent)},
		"another sign":       {in("u32", 0), []link.Attribute{at(0, sint32x1)}, list("error 08733")},
		"two locations":      {in("vec4<f64>", 0), []link.Attribute{at(0, float64x4)}, nil},
		"a 64-bit format":    {in("f32", 0), []link.Attribute{at(0, float64x2)}, list("error 08929")},
		"a 64-bit input":     {in("f64", 0), []link.Attribute{at(0, float32x4)}, list("error 08930")},
		"too few doubles":    {in("vec3<f64>", 0), []link.Attribute{at(0, float64x2)}, list("error 09198", absent)},
		"a built-in":         {spvtest.Declare("i", "Input", "i32", "BuiltIn VertexIndex"), nil, nil},
		"a location twice":   {"", []link.Attribute{at(0, unorm8), at(0, unorm8)}, list("error 00617")},
		"no such binding":    {"", []link.Attribute{{Binding: 1, Format: unorm8}}, list("error 00615")},
	} {
		p := graphics(stage(t, link.Vertex, c.input))
		assert.Empty(t, faults(p), "dynamic: "+name)
		p.VertexInput = &link.VertexInput{Attributes: c.attributes, Bindings: []link.VertexBinding{{Stride: 32}}}
		assert.Equal(t, c.want, faults(p), name)
	}
}

func layoutOf(bindings ...link.Binding) *link.Layout {
	return &link.Layout{SetCount: 1, Sets: []*link.Set{{SetLayout: &link.SetLayout{Bindings: bindings}}}}
}

func resource(name, class, typ string, set, binding int) string {
	return spvtest.Use(name, class, typ) + spvtest.At(name, set, binding)
}

func TestLayouts(t *testing.T) {
	block := spvtest.Block("B", "x f32 0")
	uniform, texture := block+resource("u", "Uniform", "B", 0, 0), resource("t", "UniformConstant", "texture<2D>", 0, 0)
	sampler := resource("s", "UniformConstant", "sampler", 0, 0)
	of := func(kind link.DescriptorType, count int64) link.Binding {
		return link.Binding{Type: kind, Count: count, Stages: 0x7fffffff}
	}
	mutable := of(link.Mutable, 1)
	mutable.Mutable = []link.DescriptorType{link.SampledImage}
	for name, c := range map[string]struct {
		code    string
		binding link.Binding
		want    []string
	}{
		"dynamic":         {uniform, of(link.DynamicUniformBuffer, 3), nil},
		"inline":          {uniform, of(link.InlineUniformBlock, 16), nil},
		"another type":    {uniform, of(link.StorageBuffer, 1), list("error 07990")},
		"another stage":   {uniform, link.Binding{Type: link.UniformBuffer, Count: 1, Stages: link.Vertex}, list("error 07988")},
		"another set":     {resource("s", "UniformConstant", "sampler", 1, 0), of(link.Sampler, 1), list("error 07988")},
		"another binding": {resource("s", "UniformConstant", "sampler", 0, 1), of(link.Sampler, 1), list("error 07988")},
		"unused":          {spvtest.Declare("s", "UniformConstant", "sampler") + spvtest.At("s", 3, 3), of(link.Sampler, 1), nil},
		"combined":        {texture + sampler, of(link.CombinedImageSampler, 1), nil},
		"too few":         {resource("s", "UniformConstant", "array<sampler,4>", 0, 0), of(link.Sampler, 3), list("error 07991")},
		"a runtime array": {resource("s", "UniformConstant", "array<sampler>", 0, 0), of(link.Sampler, 0), nil},
		"a count of 0":    {sampler, of(link.Sampler, 0), list("warning")},
		"inline array":    {block + resource("u", "Uniform", "array<B,2>", 0, 0), of(link.InlineUniformBlock, 64), list("error 10391")},
		"mutable":         {texture, mutable, nil},
		"not in the list": {uniform, mutable, list("warning")},
	} {
		p := &link.Pipeline{Kind: link.RayTracing, Stages: []*link.Stage{stage(t, link.Miss, c.code)}, Layout: layoutOf(c.binding)}
		assert.Equal(t, c.want, faults(p), name)
		p.Layout = &link.Layout{Sets: []*link.Set{{Number: 0}, {Number: 1}}}
		assert.Empty(t, faults(p), "against missing sets: "+name)
	}
}

func pushing(members ...string) string {
	return spvtest.Block("P", members...) + spvtest.Use("p", "PushConstant", "P")
}

func TestPushConstants(t *testing.T) {
	for name, c := range map[string]struct {
		ranges []link.Range
		want   []string
	}{
		"exact":         {[]link.Range{{link.Fragment, 0, 64}, {link.Vertex, 16, 20}}, nil},
		"another stage": {[]link.Range{{link.Fragment, 0, 64}}, list("error 07987")},
		"short":         {[]link.Range{{link.Vertex, 0, 32}}, list("error 10069")},
		"late":          {[]link.Range{{link.Vertex, 20, 64}}, list("error 10069")},
		"twice":         {[]link.Range{{link.Vertex, 0, 4}, {31, 0, 64}}, list("error 00292")},
		"unaligned":     {[]link.Range{{link.Vertex, 2, 62}, {link.Fragment, 0, 0}}, list("error 00295", "error 00297", "error 00296")},
	} {
		p := graphics(stage(t, link.Vertex, pushing("a vec4<f32> 16", "b f32 32")))
		p.Layout = &link.Layout{PushConstants: c.ranges}
		assert.Equal(t, c.want, faults(p), name)
	}
}

const sized = "%n = OpSpecConstant %u32 8; OpDecorate %n SpecId 7; %list = OpTypeArray %sampler %n\n"

func TestSpecialization(t *testing.T) {
	module := spvtest.Compute(sized, resource("s", "UniformConstant", "list", 0, 0))
	data := []byte{9, 2, 0, 0, 0, 0, 0, 0, 0}
	for name, c := range map[string]struct {
		entries []link.MapEntry
		want    []string
	}{
		"the default":       {nil, list("error 07991")},
		"down, unaligned":   {[]link.MapEntry{{7, 1, 4}, {99, 0, 3}}, nil},
		"to nothing":        {[]link.MapEntry{{7, 5, 4}}, list("error 06849")},
		"the wrong size":    {[]link.MapEntry{{7, 1, 2}}, list("error 00776")},
		"twice":             {[]link.MapEntry{{7, 1, 4}, {7, 1, 4}}, list("error 04911")},
		"starts past":       {[]link.MapEntry{{7, 1, 4}, {1, 9, 4}}, list("error 00773")},
		"runs past":         {[]link.MapEntry{{7, 1, 4}, {1, 8, 4}}, list("error 00774")},
		"a size that wraps": {[]link.MapEntry{{7, 1, 4}, {1, 8, 1<<64 - 4}}, list("error 00774")},
	} {
		s := &link.Stage{Bit: link.ComputeStage, Entry: "main", Specialization: link.Specialization{Data: data, Entries: c.entries}}
		p := &link.Pipeline{Kind: link.Compute, Stages: []*link.Stage{analysed(t, s, module)}}
		p.Layout = layoutOf(link.Binding{Type: link.Sampler, Count: 2, Stages: link.ComputeStage})
		assert.Equal(t, c.want, faults(p), name)
	}
}

func TestNeedsFollowTheValues(t *testing.T) {
	module := spvtest.Compute(sized, resource("s", "UniformConstant", "list", 0, 0))
	samplers := func(values reflect.Specialization) (got []string) {
		s := &link.Stage{Bit: link.ComputeStage, Entry: "main", Specialization: link.SpecializationOf(values)}
		for _, n := range link.Check(&link.Pipeline{Stages: []*link.Stage{analysed(t, s, module)}}).Needs {
			got = append(got, fmt.Sprint(n.Subject, " ", n.Value, " ", n.IsDefault))
		}
		return got
	}
	assert.Equal(t, list("maxPerStageDescriptorSamplers 8 true"), samplers(nil))
	assert.Equal(t, list("maxPerStageDescriptorSamplers 40 false"), samplers(reflect.Specialization{7: {40, 0, 0, 0}}))
}

func TestEntryPoints(t *testing.T) {
	module := spvtest.Shader("Fragment", in("f32", 0))
	for _, s := range []*link.Stage{{Bit: link.Fragment, Entry: "Main"}, {Bit: link.Geometry, Entry: "main"}} {
		assert.Equal(t, list("error 00707"), faults(graphics(stage(t, link.Vertex), analysed(t, s, module))))
	}
}

func TestAssembleMergesTheLayout(t *testing.T) {
	vertex := stage(t, link.Vertex, pushing("a f32 0"), resource("t", "UniformConstant", "texture<2D>", 2, 1))
	fragment := stage(t, link.Fragment, pushing("b f16 16"), resource("s", "UniformConstant", "array<sampler,3>", 2, 1))
	p, err := link.Assemble("", []*link.Stage{fragment, vertex})
	require.NoError(t, err)
	assert.Empty(t, faults(p))
	assert.Equal(t, []link.Range{{link.Vertex, 0, 4}, {link.Fragment, 16, 4}}, p.Layout.PushConstants)
	b := p.Layout.Sets[0].Bindings[0]
	assert.Equal(t, "2 1 COMBINED_IMAGE_SAMPLER 3 Vertex|Fragment", fmt.Sprint(p.Layout.Sets[0].Number, b.Binding, b.Type, b.Count, b.Stages))

	p, err = link.Assemble("", []*link.Stage{vertex, stage(t, link.Fragment, resource("i", "UniformConstant", "image<2D>", 2, 1))})
	require.NoError(t, err)
	assert.Equal(t, list("error 07990"), faults(p))

	for _, other := range []link.Stages{link.Vertex, link.Mesh, link.ComputeStage, link.Miss} {
		_, err = link.Assemble("", []*link.Stage{vertex, stage(t, other)})
		assert.Error(t, err, other)
	}
}

func TestOnlyEqualVariantsAreShared(t *testing.T) {
	module := spvtest.Compute(sized, resource("s", "UniformConstant", "list", 0, 0))
	u, err := analysis.Open(module)
	require.NoError(t, err)
	var variants link.Variants
	of := func(count byte) *link.Shader {
		values := link.SpecializationOf(reflect.Specialization{7: {count, 0, 0, 0}})
		shader, err := variants.Analyse(u, &link.Stage{Bit: link.ComputeStage, Entry: "main", Specialization: values})
		require.NoError(t, err)
		return shader
	}
	two, three := of(2), of(3)
	assert.NotEqual(t, two, three)
	assert.Same(t, two, of(2))
	assert.Same(t, three, of(3))
}
