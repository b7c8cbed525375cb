package recipe

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/gpu/vk"
	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

const meshExtension = "SPV_EXT_mesh_shader"

// addGraphicsPartners adds the stages that must come before and after the shaders.
func (c chain) addGraphicsPartners(p *wire.Pipeline) (err error) {
	add := func(made *partner) { err = cmp.Or(err, made.addTo(p)) }
	task, mesh, fragment := c.at(link.Task), c.at(link.Mesh), c.at(link.Fragment)
	control, evaluation, geometry := c.at(link.TessellationControl), c.at(link.TessellationEvaluation), c.at(link.Geometry)
	last := cmp.Or(mesh, geometry, evaluation, c.at(link.Vertex)) // before the fragment stage
	perPrimitive := slices.ContainsFunc(fragment.varyings(false), func(v *reflect.InterfaceVariable) bool { return v.PerPrimitive })
	switch {
	case mesh != nil && task == nil && mesh.variableIn(spv.StorageClassTaskPayloadWorkgroupEXT) != nil:
		add(taskPartner(mesh))
	case mesh != nil:
	case task != nil && task.entry.Is(spv.ExecutionModelTaskNV):
		return wire.NotSupported.Because("a task shader of the NV extension is measured only in a pipeline")
	case task != nil, perPrimitive && len(c) == 1:
		add(meshPartner(task, fragment))
	case c.at(link.Vertex) == nil && control == nil && evaluation != nil:
		add(vertexPartner(nil))
	case c.at(link.Vertex) == nil:
		add(vertexPartner(cmp.Or(control, geometry, fragment)))
	}
	switch {
	case control == nil && evaluation != nil:
		add(c.controlPartner())
	case control != nil && evaluation == nil:
		add(c.evaluationPartner())
		last = geometry
	case control != nil:
		if !c.hasMode(tessellation, domains...) {
			return wire.Refused.Because("neither tessellation stage names a domain")
		}
	}
	if fragment == nil {
		add(fragmentPartner(last))
		p.ColorFormats = []uint32{vk.FormatR32g32b32a32Sfloat}
	}
	return err
}

// variableIn returns the entry point's first variable of a storage class, or nil. s may be nil.
func (s *Shader) variableIn(class spv.StorageClass) *reflect.Variable {
	if s == nil {
		return nil
	}
	if i := slices.IndexFunc(s.entry.Variables, func(v *reflect.Variable) bool { return v.StorageClass == class }); i >= 0 {
		return s.entry.Variables[i]
	}
	return nil
}

func vertexPartner(next *Shader) *partner {
	b := newBuilder(spv.ExecutionModelVertex, spv.CapabilityShader)
	p := newPartner(b, spv.BuiltInVertexIndex, b.u32(), 1)
	p.produce(next, 0)
	return p
}

func fragmentPartner(before *Shader) *partner {
	b := newBuilder(spv.ExecutionModelFragment, spv.CapabilityShader)
	b.mode(spv.ExecutionModeOriginUpperLeft)
	p := newPartner(b, spv.BuiltInFragCoord, b.f32(), 4)
	p.consume(before, 0)
	color := p.variable(spv.StorageClassOutput, p.vector(p.f32(), 4))
	p.decorate(color, spv.DecorationLocation, 0)
	p.storeSum(color)
	return p
}

// Either tessellation stage may state each of these. The first of each is the usual one.
var (
	domains  = []spv.ExecutionMode{spv.ExecutionModeTriangles, spv.ExecutionModeQuads, spv.ExecutionModeIsolines}
	spacings = []spv.ExecutionMode{spv.ExecutionModeSpacingEqual, spv.ExecutionModeSpacingFractionalEven, spv.ExecutionModeSpacingFractionalOdd}
	windings = []spv.ExecutionMode{spv.ExecutionModeVertexOrderCw, spv.ExecutionModeVertexOrderCcw}
)

func (c chain) tessellationBuilder(model spv.ExecutionModel) *builder {
	b := newBuilder(model, spv.CapabilityTessellation)
	for _, modes := range [][]spv.ExecutionMode{domains, spacings, windings} {
		if !c.hasMode(tessellation, modes...) {
			b.mode(modes[0])
		}
	}
	if !c.hasMode(tessellation, spv.ExecutionModeOutputVertices) {
		b.mode(spv.ExecutionModeOutputVertices, c.patchVertices())
	}
	return b
}

// tessellationLevels are the built-ins that a control shader must write, with their lengths.
var tessellationLevels = []struct {
	builtIn spv.BuiltIn
	length  uint32
}{{spv.BuiltInTessLevelOuter, 4}, {spv.BuiltInTessLevelInner, 2}}

func (c chain) controlPartner() *partner {
	b := c.tessellationBuilder(spv.ExecutionModelTessellationControl)
	p := newPartner(b, spv.BuiltInInvocationId, b.u32(), 1)
	p.produce(c.at(link.TessellationEvaluation), c.patchVertices())
	for _, level := range tessellationLevels {
		holds := p.array(p.f32(), level.length)
		variable := p.builtIn(spv.StorageClassOutput, level.builtIn, holds)
		p.decorate(variable, spv.DecorationPatch)
		value := p.cast(p.unknown(), p.u32(), p.f32())
		p.body.add(spv.OpStore, variable, p.op(spv.OpCompositeConstruct, holds, slices.Repeat([]id{value}, int(level.length))...))
	}
	return p
}

func (c chain) evaluationPartner() *partner {
	b := c.tessellationBuilder(spv.ExecutionModelTessellationEvaluation)
	p := newPartner(b, spv.BuiltInTessCoord, b.f32(), 3)
	p.consume(c.at(link.TessellationControl), c.patchVertices())
	p.seed = p.sum
	p.produce(cmp.Or(c.at(link.Geometry), c.at(link.Fragment)), 0)
	return p
}

// A task's payload passes through memory, so a partner has only to declare it.
func (b *builder) payloadOf(other *Shader) []id {
	const class = spv.StorageClassTaskPayloadWorkgroupEXT
	if payload := other.variableIn(class); payload != nil {
		return []id{b.variable(class, b.copyType(payload.Type))}
	}
	return nil
}

func taskPartner(mesh *Shader) *partner {
	b := newBuilder(spv.ExecutionModelTaskEXT, spv.CapabilityMeshShadingEXT, meshExtension)
	b.mode(spv.ExecutionModeLocalSize, 1, 1, 1)
	p := newPartner(b, spv.BuiltInWorkgroupId, b.u32(), 3)
	p.body.add(spv.OpEmitMeshTasksEXT, append([]id{p.seed, p.seed, p.seed}, p.payloadOf(mesh)...)...)
	p.isTerminated = true
	return p
}

// meshPartner writes a vertex and a triangle in each invocation. Either shader may be nil.
func meshPartner(task, fragment *Shader) *partner {
	const size = 3
	b := newBuilder(spv.ExecutionModelMeshEXT, spv.CapabilityMeshShadingEXT, meshExtension)
	b.mode(spv.ExecutionModeLocalSize, size, 1, 1)
	b.mode(spv.ExecutionModeOutputVertices, size)
	b.mode(spv.ExecutionModeOutputPrimitivesEXT, size)
	b.mode(spv.ExecutionModeOutputTrianglesEXT)
	p := newPartner(b, spv.BuiltInLocalInvocationIndex, b.u32(), 1)
	p.payloadOf(task)
	p.body.add(spv.OpSetMeshOutputsEXT, p.constant(size), p.constant(size))
	p.produce(fragment, size)
	triangle := p.vector(p.u32(), 3)
	triangles := p.builtIn(spv.StorageClassOutput, spv.BuiltInPrimitiveTriangleIndicesEXT, p.array(triangle, size))
	own := p.op(spv.OpAccessChain, p.pointer(spv.StorageClassOutput, triangle), triangles, p.seed)
	p.body.add(spv.OpStore, own, p.op(spv.OpCompositeConstruct, triangle, p.constant(0), p.constant(1), p.constant(2)))
	return p
}
