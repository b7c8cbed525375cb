package schema_test

import (
	"testing"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestRayVariables(t *testing.T) {
	db := dbtest.OfModule(t, Shader("ClosestHitKHR",
		Block("Record", "tint vec3<f32> 0", "index u32 16"), Use("record", "ShaderRecordBufferKHR", "Record"),
		Struct("Hit", "color vec3<f32>", "depth u32"), Declare("hit", "IncomingRayPayloadKHR", "Hit", "Location 1"),
		"%_ = OpAccessChain %ptr<IncomingRayPayloadKHR,u32> %hit %u32(1)",
		Declare("uv", "HitAttributeKHR", "vec2<f32>")))
	db.Expect(`SELECT name, storage_class, type, location, size, accessed FROM ray_variables ORDER BY 1`,
		"hit|IncomingRayPayloadKHR|Hit|1|16|1", "record|ShaderRecordBufferKHR|Record|NULL|20|1", "uv|HitAttributeKHR|vec2<f32>|NULL|8|0")
	db.Expect(`SELECT member_path, size, accessed FROM ray_members ORDER BY ordinal`, "color|12|0", "depth|4|1")
	db.Expect(`SELECT member_path FROM block_members ORDER BY ordinal`, "tint", "index")
}

func TestHeapResources(t *testing.T) {
	db := dbtest.OfModule(t, Compute(Block("Model", "scale f32 0", "color vec4<f32> 16"), Block("Camera", "near f32 0"), `
		%any = OpTypeUntypedPointerKHR UniformConstant; %anyUniform = OpTypeUntypedPointerKHR Uniform
		%Buffer = OpTypeBufferEXT StorageBuffer; %Buffers = OpTypeRuntimeArray %Buffer
		%resources = OpUntypedVariableKHR %any UniformConstant; OpDecorate %resources BuiltIn ResourceHeapEXT
		%samplers = OpUntypedVariableKHR %any UniformConstant; OpDecorate %samplers BuiltIn SamplerHeapEXT
		%i = OpIAdd %u32 %u32(1) %u32(2)
		%a = OpUntypedAccessChainKHR %any %array<texture<2D>> %resources %i; %_ = OpLoad %texture<2D> %a; %_ = OpLoad %texture<2D> %a
		%b = OpUntypedAccessChainKHR %any %array<sampler> %samplers %u32(4); %copy = OpCopyObject %any %b; %_ = OpLoad %sampler %copy
		%c = OpUntypedAccessChainKHR %any %Buffers %resources %u32(7); %_ = OpBufferPointerEXT %ptr<StorageBuffer,Model> %c
		%d = OpUntypedAccessChainKHR %any %Buffers %resources %i; %camera = OpBufferPointerEXT %anyUniform %d
		%near = OpUntypedAccessChainKHR %anyUniform %Camera %camera %u32(0); %_ = OpLoad %f32 %near`,
		Use("bound", "UniformConstant", "image<3D>"), At("bound", 0, 0)))
	db.Expect(`SELECT heap, descriptor_type, type, heap_index, block_size FROM heap_resources ORDER BY resource_id`,
		"ResourceHeapEXT|SAMPLED_IMAGE|image<2D, f32>|NULL|NULL", "SamplerHeapEXT|SAMPLER|sampler|4|NULL",
		"ResourceHeapEXT|STORAGE_BUFFER|Model|7|32", "ResourceHeapEXT|UNIFORM_BUFFER|Camera|NULL|4")
	db.Expect(`SELECT resource_id, member_path, absolute_offset FROM heap_members ORDER BY 1, ordinal`, "2|scale|0", "2|color|16", "3|near|0")
	db.Expect(`SELECT name FROM bindings`, "bound")
}
