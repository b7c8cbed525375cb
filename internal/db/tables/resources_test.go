package tables_test

import (
	"encoding/binary"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestDescriptorKinds(t *testing.T) {
	db := dbtest.OfModule(t, Compute(
		Struct("Old", "x f32 0"), "OpDecorate %Old BufferBlock", Block("Data", "x f32 0"), Block("Fixed", "x f32 0, NonWritable"), "%Scene = OpTypeAccelerationStructureKHR",
		Use("a", "Uniform", "Old"), Use("b", "Uniform", "Data"), Use("c", "StorageBuffer", "Fixed"), Use("d", "StorageBuffer", "Data", "NonReadable"),
		Use("e", "UniformConstant", "sampler"), Use("f", "UniformConstant", "sampled<Cube>"), Use("g", "UniformConstant", "image<Buffer>"),
		Use("h", "UniformConstant", "image<SubpassData>"), Use("i", "UniformConstant", "Scene"), Declare("j", "UniformConstant", "array<array<texture<2D>,3>,2>")))
	db.Expect(`SELECT descriptor_type, replace(resource_type, '|', '+'), readonly, writeonly, image_dim, descriptor_count, array_dims, accessed FROM bindings ORDER BY name`,
		"STORAGE_BUFFER|UAV|0|0|NULL|1|[]|1", "UNIFORM_BUFFER|CBV|1|0|NULL|1|[]|1", "STORAGE_BUFFER|SRV|1|0|NULL|1|[]|1", "STORAGE_BUFFER|UAV|0|1|NULL|1|[]|1",
		"SAMPLER|SAMPLER|1|0|NULL|1|[]|1", "COMBINED_IMAGE_SAMPLER|SAMPLER+SRV|1|0|Cube|1|[]|1", "STORAGE_TEXEL_BUFFER|UAV|0|0|Buffer|1|[]|1",
		"INPUT_ATTACHMENT|NULL|1|0|SubpassData|1|[]|1", "ACCELERATION_STRUCTURE_KHR|SRV|1|0|NULL|1|[]|1", "SAMPLED_IMAGE|SRV|1|0|2D|6|[2,3]|0")
	db.Expect(`SELECT DISTINCT descriptor_set, binding FROM bindings`, "NULL|NULL")
}

func TestWordOffsetsPointAtTheValues(t *testing.T) {
	module := Shader("Fragment", Use("s", "UniformConstant", "sampler"), At("s", 5, 77), Use("uv", "Input", "f32", "Location 9"))
	row := dbtest.OfModule(t, module).Rows(`SELECT set_word, binding_word, location_word FROM bindings, interface_variables`)[0]
	var values []uint32
	for cell := range strings.SplitSeq(row, "|") {
		word, err := strconv.Atoi(cell)
		require.NoError(t, err)
		values = append(values, binary.LittleEndian.Uint32(module[4*word:]))
	}
	require.Equal(t, []uint32{5, 77, 9}, values)
}

func TestDecorationGroupsAreExpanded(t *testing.T) {
	db := dbtest.OfModule(t, Compute(Block("B", "x f32"), Use("a", "Uniform", "B", "Binding 1"), Use("b", "Uniform", "B", "Binding 2"),
		"OpDecorate %set DescriptorSet 3; %set = OpDecorationGroup; OpGroupDecorate %set %a %b",
		"OpDecorate %late Offset 16; %late = OpDecorationGroup; OpGroupMemberDecorate %late %B 0"))
	db.Expect(`SELECT name, descriptor_set, binding, block_size FROM bindings ORDER BY 1`, "a|3|1|20", "b|3|2|20")
	db.Expect(`SELECT member, decoration, operands FROM decorations WHERE decoration IN ('DescriptorSet', 'Offset') ORDER BY 2`, "NULL|DescriptorSet|[3]", "NULL|DescriptorSet|[3]", "0|Offset|[16]")
}

func TestLayouts(t *testing.T) {
	const query = `SELECT member_path, depth, byte_offset, absolute_offset, size, padded_size, array_dims, array_stride FROM block_members ORDER BY ordinal`
	nested := dbtest.OfModule(t, Compute(Struct("Light", "color vec3<f32> 0", "range f32 16"), "OpDecorate %array<Light,2> ArrayStride 32; OpDecorate %array<u32> ArrayStride 4",
		Block("B", "count u32 0", "lights array<Light,2> 16", "rest array<u32> 80"), Use("b", "StorageBuffer", "B")))
	nested.Expect(query, "count|0|0|0|4|16|[]|NULL", "lights|0|16|16|64|64|[2]|32", "lights.color|1|0|16|12|16|[]|NULL", "lights.range|1|16|32|4|16|[]|NULL", "rest|0|80|80|NULL|NULL|[null]|4")
	nested.Expect(`SELECT block_size FROM bindings`, "80")

	scalarAndOutOfOrder := dbtest.OfModule(t, Compute(Block("B", "last vec3<f32> 28", "first f32 4", "middle vec3<f32> 8"), Use("b", "PushConstant", "B")))
	scalarAndOutOfOrder.Expect(query, "last|0|28|28|12|12|[]|NULL", "first|0|4|4|4|4|[]|NULL", "middle|0|8|8|12|20|[]|NULL")
	scalarAndOutOfOrder.Expect(`SELECT byte_offset, size, end_offset FROM push_constants`, "4|36|40")
}

func TestMemberUse(t *testing.T) {
	buffer := Struct("Inner", "x u32 0", "y u32 4") + Block("B", "a u32 0", "inner Inner 4", "z u32 12") + Declare("b", "StorageBuffer", "B")
	const (
		toA     = "%p = OpAccessChain %ptr<StorageBuffer,u32> %b %u32(0)\n"
		toInner = "%p = OpAccessChain %ptr<StorageBuffer,Inner> %b %u32(1)\n"
		helper  = "%get = OpFunction %void None %fn<ptr<StorageBuffer,Inner>>; %arg = OpFunctionParameter %ptr<StorageBuffer,Inner>; %_ = OpLabel\n" +
			"%y = OpAccessChain %ptr<StorageBuffer,u32> %arg %u32(1); OpStore %y %u32(0); OpReturn; OpFunctionEnd\n"
	)
	for name, c := range map[string]struct{ code, want string }{
		"none":            {"", "0|NULL"},
		"a dead function": {Function("dead", "%_ = OpLoad %B %b"), "0|NULL"},
		"a whole load":    {"%_ = OpLoad %B %b", "1|a,inner,inner.x,inner.y,z"},
		"an atomic":       {toA + "%_ = OpAtomicIIncrement %u32 %p %u32(1) %u32(0)", "1|a"},
		"a memory copy":   {toInner + "%local = OpVariable %ptr<Function,Inner> Function; OpCopyMemory %local %p", "1|inner,inner.x,inner.y"},
		"a pointer copy":  {"%c = OpCopyObject %ptr<StorageBuffer,B> %b; %p = OpAccessChain %ptr<StorageBuffer,u32> %c %u32(2); OpStore %p %u32(0)", "1|z"},
		"an argument":     {helper + toInner + "%_ = OpFunctionCall %void %get %p", "1|inner,inner.y"},
	} {
		dbtest.OfModule(t, Compute(buffer, c.code)).Expect(`SELECT accessed, (SELECT group_concat(member_path) FROM block_members WHERE accessed) FROM bindings -- `+name, c.want)
	}
}

func TestWorkgroups(t *testing.T) {
	const query = `SELECT local_size_x, local_size_y, local_size_z, shared_memory, padded_shared_memory, spec_dependent FROM entry_points`
	for text, want := range map[string]string{
		"OpExecutionMode %main LocalSize 8 4 2": "8|4|2|0|0|0",
		`OpExecutionMode %main LocalSize 8 4 2; %x = OpSpecConstant %u32 32; OpDecorate %x SpecId 0
		 %size = OpSpecConstantComposite %vec3<u32> %x %u32(1) %u32(3); OpDecorate %size BuiltIn WorkgroupSize`: "32|1|3|0|0|1",
		Use("a", "Workgroup", "bool") + Use("b", "Workgroup", "array<vec3<f32>,2>") + Declare("unused", "Workgroup", "f32"): "1|1|1|28|48|0",
		Block("A", "x f32 96") + Block("B", "x f32 0") + Use("a", "Workgroup", "A") + Use("b", "Workgroup", "B"):            "1|1|1|100|100|0",
	} {
		dbtest.OfModule(t, Compute(text)).Expect(query, want)
	}
	dbtest.OfModule(t, Shader("Vertex")).Expect(query, "NULL|NULL|NULL|NULL|NULL|0")
}

func TestInterfaces(t *testing.T) {
	const arrayed = `SELECT direction, location_count, per_vertex, per_primitive FROM interface_variables ORDER BY name`
	in, out := Use("a", "Input", "array<vec4<f32>,3>", "Location 0"), Use("b", "Output", "array<vec4<f32>,3>", "Location 0")
	dbtest.OfModule(t, Shader("Vertex", in, out)).Expect(arrayed, "in|3|0|0", "out|3|0|0")
	dbtest.OfModule(t, Shader("Geometry", in, out)).Expect(arrayed, "in|1|1|0", "out|3|0|0")
	dbtest.OfModule(t, Shader("TessellationEvaluation", in, out)).Expect(arrayed, "in|1|1|0", "out|3|0|0")
	dbtest.OfModule(t, Shader("MeshEXT", out, Use("c", "Output", "array<f32,9>", "Location 1", "PerPrimitiveEXT"))).Expect(arrayed, "out|1|1|0", "out|1|0|1")

	dbtest.OfModule(t, Shader("Fragment",
		Use("a", "Input", "vec2<u32>", "Location 2", "Component 2", "Flat", `UserSemantic "TEXCOORD0"`), Declare("b", "Input", "vec4<f32>", "BuiltIn FragCoord"),
		Use("c", "Output", "vec4<f32>", "Location 0", "Index 1"), Block("D", "x f32, Location 7, Centroid", "y mat2x2<f32>"), Use("d", "Input", "D"))).
		Expect(`SELECT name, member_path, location, location_count, component, blend_index, builtin, semantic, format, interpolation, accessed FROM interface_variables ORDER BY ordinal`,
			"a|NULL|2|1|2|NULL|NULL|TEXCOORD0|R32G32_UINT|Flat|1", "b|NULL|NULL|NULL|NULL|NULL|FragCoord|NULL|R32G32B32A32_SFLOAT|NULL|0",
			"c|NULL|0|1|NULL|1|NULL|NULL|R32G32B32A32_SFLOAT|NULL|1", "d|NULL|NULL|3|NULL|NULL|NULL|NULL|NULL|NULL|1",
			"x|x|7|1|NULL|NULL|NULL|NULL|R32_SFLOAT|Centroid|1", "y|y|8|2|NULL|NULL|NULL|NULL|R32G32_SFLOAT|NULL|1")
}

func TestWhatCannotBeReflectedIsNamedAndNull(t *testing.T) {
	noOffset := dbtest.OfModule(t, Compute(Block("B", "x f32"), Use("b", "Uniform", "B")))
	noOffset.Expect(`SELECT block_size, reflection_error FROM bindings, modules`, "NULL|the layout of b is not known: a member lacks an offset, a stride or a known length")
	noOffset.Expect(`SELECT count(*) = instruction_count FROM instructions, modules`, "1")
	dbtest.OfModule(t, Compute("%n = OpSpecConstantOp %u32 UDiv %u32(1) %u32(0); %T = OpTypeArray %sampler %n", Use("s", "UniformConstant", "T"))).
		Expect(`SELECT descriptor_count, reflection_error FROM bindings, modules`, "NULL|the number of descriptors in s is not known")
	dbtest.OfModule(t, Compute("%_ = OpLoad %f32 %absent")).Expect(`SELECT reflection_error LIKE '% never defined' FROM modules`, "1")
}
