package recipe

import (
	"github.com/spvdb/spvdb/internal/gpu/vk"
	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

const unused = vk.ShaderUnusedKHR

// loneGroups gives each stage a group of its own.
func loneGroups(stages []wire.Stage) (groups []wire.Group) {
	for i, s := range stages {
		g := wire.Group{Type: uint32(link.TrianglesGroup), General: unused, ClosestHit: unused, AnyHit: unused, Intersection: unused}
		switch link.Stages(s.Bit) {
		case link.ClosestHit:
			g.ClosestHit = uint32(i)
		case link.AnyHit:
			g.AnyHit = uint32(i)
		case link.Intersection:
			g.Type, g.Intersection = uint32(link.ProceduralGroup), uint32(i)
		default:
			g.Type, g.General = uint32(link.GeneralGroup), uint32(i)
		}
		groups = append(groups, g)
	}
	return groups
}

// recordedGroups numbers the groups of a pipeline and its libraries by [link.Pipeline.AllStages].
func recordedGroups(recorded *link.Pipeline) (groups []wire.Group) {
	var before uint32
	for _, part := range recorded.Parts() {
		place := func(own uint32) uint32 {
			if int64(own) >= int64(len(part.Stages)) {
				return unused
			}
			return before + own
		}
		for _, g := range part.Groups {
			groups = append(groups, wire.Group{
				Type: uint32(g.Type), General: place(g.GeneralShader), ClosestHit: place(g.ClosestHitShader),
				AnyHit: place(g.AnyHitShader), Intersection: place(g.IntersectionShader),
			})
		}
		before += uint32(len(part.Stages))
	}
	return groups
}

// addRayPartner adds a ray generation stage that can reach the shaders, and stores what they hand back.
// It takes its addresses from the seed, so the layout needs nothing more.
func (c chain) addRayPartner(pipeline *wire.Pipeline) error {
	if c.at(link.RayGeneration) != nil {
		return nil
	}
	b := newBuilder(spv.ExecutionModelRayGenerationKHR, spv.CapabilityRayTracingKHR, "SPV_KHR_ray_tracing")
	b.require(spv.CapabilityPhysicalStorageBufferAddresses, "SPV_KHR_physical_storage_buffer")
	b.addressing = spv.AddressingModelPhysicalStorageBuffer64
	p := newPartner(b, spv.BuiltInLaunchIdKHR, b.u32(), 3)
	if callable := c.at(link.Callable); callable != nil {
		p.exchange(callable.variableIn(spv.StorageClassIncomingCallableDataKHR), spv.StorageClassCallableDataKHR, func(data id) {
			p.body.add(spv.OpExecuteCallableKHR, p.unknown(), data)
		})
	}
	if hit := c.at(^link.Callable); hit != nil {
		p.exchange(hit.variableIn(spv.StorageClassIncomingRayPayloadKHR), spv.StorageClassRayPayloadKHR, p.trace)
	}
	const alignment = 4
	result := p.op(spv.OpBitcast, p.pointer(spv.StorageClassPhysicalStorageBuffer, p.u32()), p.unknownVector(p.u32(), 2))
	p.body.add(spv.OpStore, result, p.sum, id(spv.MemoryAccessAligned), alignment)
	return p.addTo(pipeline)
}

// exchange hands a call data of the type that its callee takes, which may be nil, and reads it back.
func (p *partner) exchange(incoming *reflect.Variable, class spv.StorageClass, call func(data id)) {
	t := &reflect.Type{Opcode: spv.OpTypeInt, Number: spv.NumberType{Width: 32}}
	if incoming != nil {
		t = incoming.Type
	}
	data := p.variable(class, p.copyType(t))
	p.body.add(spv.OpStore, data, p.invent(t))
	call(data)
	p.absorb(p.op(spv.OpLoad, p.copyType(t), data), t)
}

func (p *partner) trace(payload id) {
	scene := p.op(spv.OpConvertUToAccelerationStructureKHR, p.typ(spv.OpTypeAccelerationStructureKHR), p.unknownVector(p.u32(), 2))
	flags, mask, offset, stride, miss := p.constant(0), p.unknown(), p.unknown(), p.unknown(), p.unknown()
	origin, direction := p.unknownVector(p.f32(), 3), p.unknownVector(p.f32(), 3)
	near, far := p.cast(p.unknown(), p.u32(), p.f32()), p.cast(p.unknown(), p.u32(), p.f32())
	p.body.add(spv.OpTraceRayKHR, scene, flags, mask, offset, stride, miss, origin, near, direction, far, payload)
}
