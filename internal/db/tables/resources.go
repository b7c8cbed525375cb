package tables

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

type (
	variable     = *reflect.Variable
	binding      = *reflect.Binding
	pushConstant = *reflect.PushConstant
	member       = *reflect.Member
)

var (
	variableID       = rel.ID("variable_id", "The variable.", func(v variable) spv.ID { return v.ID })
	variableName     = rel.Text("name", "Debug name of the variable.", func(v variable) string { return v.Name })
	variableTypeName = rel.Text("type_name", "Debug name of its type, such as a block's name.", variable.TypeName)
)

const accessedDoc = "Some entry point's call tree, or an exported function's, reaches it."

func imageTrait(get func(*spv.InstTypeImage) uint32) func(binding) maybe.Int {
	return func(b binding) maybe.Int {
		if b.Image == nil {
			return maybe.Int{}
		}
		return maybe.Number(get(b.Image))
	}
}

func imageEnum(get func(*spv.InstTypeImage) string) func(binding) string {
	return func(b binding) string {
		if b.Image == nil {
			return ""
		}
		return get(b.Image)
	}
}

var bindingFields = append(rel.Lift(func(b binding) variable { return b.Variable }, variableID, variableName, variableTypeName),
	rel.MaybeInt("descriptor_set", "Not unique together with `binding`: variables may alias.", func(b binding) maybe.Int { return b.Set }),
	rel.MaybeInt("binding", "Within the set.", func(b binding) maybe.Int { return b.Binding }),
	rel.Word("descriptor_type", "Vulkan's name without its prefix, such as `UNIFORM_BUFFER`.", func(b binding) string { return string(b.DescriptorType) }),
	rel.Word("resource_type", "`CBV`, `SRV`, `UAV`, `SAMPLER` or `SAMPLER|SRV`. NULL for an input attachment.", binding.ResourceType),
	rel.MaybeInt("descriptor_count", "Product of the array lengths. NULL for a runtime-sized array.", func(b binding) maybe.Int { return b.Count }),
	rel.Bool("runtime_sized", "It is an unsized array of descriptors.", func(b binding) bool { return b.RuntimeSized }),
	rel.Bool("spec_dependent", "Specialization can change the count or the block's size; the defaults are shown.", func(b binding) bool { return b.Type.SpecDependent }),
	rel.JSON("array_dims", "Array lengths, outermost first, with null for unsized; `[]` for no array.", func(b binding) string { return dimsJSON(b.Type) }),
	rel.MaybeInt("block_size", "End of a buffer's furthest member, unrounded. A trailing runtime array adds nothing.", func(b binding) maybe.Int { return b.BlockSize }),
	rel.Bool("accessed", accessedDoc, func(b binding) bool { return b.Accessed }),
	rel.Bool("readonly", "Shaders cannot write it: by its descriptor type, or NonWritable on it or on every member.", func(b binding) bool { return b.ReadOnly }),
	rel.Bool("writeonly", "NonReadable on it or on every member.", func(b binding) bool { return b.WriteOnly }),
	rel.Word("image_dim", "Such as `2D` or `Cube`. NULL, like the other image columns, for anything but an image.", imageEnum(func(i *spv.InstTypeImage) string { return i.Dim.String() })),
	rel.MaybeInt("image_depth", "0 no, 1 yes, 2 not stated.", imageTrait(func(i *spv.InstTypeImage) uint32 { return i.Depth })),
	rel.MaybeInt("image_arrayed", "1 for an image with layers.", imageTrait(func(i *spv.InstTypeImage) uint32 { return i.Arrayed })),
	rel.MaybeInt("image_ms", "1 for a multisampled image.", imageTrait(func(i *spv.InstTypeImage) uint32 { return i.MS })),
	rel.MaybeInt("image_sampled", "1 sampled, 2 storage or input attachment, 0 not stated.", imageTrait(func(i *spv.InstTypeImage) uint32 { return i.Sampled })),
	rel.Word("image_format", "Such as `Rgba8` or `Unknown`.", imageEnum(func(i *spv.InstTypeImage) string { return i.ImageFormat.String() })),
	rel.MaybeInt("input_attachment_index", "Of an input attachment.", func(b binding) maybe.Int { return b.Decorations.Int(spv.DecorationInputAttachmentIndex) }),
	rel.MaybeInt("counter_id", "The `variable_id` of its HLSL counter buffer.", func(b binding) maybe.Int { return b.Decorations.Int(spv.DecorationCounterBuffer) }),
	rel.MaybeInt("set_word", "Index of the module's word that holds the set, for patching.", func(b binding) maybe.Int { return b.Decorations.WordOffset(spv.DecorationDescriptorSet) }),
	rel.MaybeInt("binding_word", "Index of the module's word that holds the binding.", func(b binding) maybe.Int { return b.Decorations.WordOffset(spv.DecorationBinding) }),
)

var bindings = rel.DefineReflected(rel.Relation{
	Name: "bindings", Doc: "One row per descriptor variable.", Key: []string{"variable_id"}, Typical: 3,
	Example: "SELECT path, descriptor_set, binding, descriptor_type, name FROM files JOIN bindings USING (module_id) WHERE NOT accessed",
}, func(m module) []binding { return m.Bindings }, bindingFields...)

var pushConstants = rel.DefineReflected(rel.Relation{
	Name: "push_constants", Doc: "One row per push constant block.", Key: []string{"variable_id"},
	Example: "SELECT path, byte_offset, size FROM files JOIN push_constants USING (module_id) ORDER BY end_offset DESC",
}, func(m module) []pushConstant { return m.PushConstants },
	append(rel.Lift(func(p pushConstant) variable { return p.Variable }, variableID, variableName, variableTypeName),
		rel.MaybeInt("byte_offset", "Of its lowest member.", func(p pushConstant) maybe.Int { return p.Offset }),
		rel.MaybeInt("size", "From `byte_offset` to `end_offset`.", pushConstant.RangeSize),
		rel.MaybeInt("end_offset", "End of its furthest member: what the device's limit is held to.", func(p pushConstant) maybe.Int { return p.End }),
		rel.Bool("accessed", accessedDoc, func(p pushConstant) bool { return p.Accessed }),
	)...)

var blockMembers = rel.DefineReflected(rel.Relation{
	Name: "block_members", Key: []string{"variable_id", "ordinal"}, Typical: 8,
	Doc: "One row per member of a buffer, push constant block or shader record, at any depth. " +
		"Pointers are not followed: `type_members` describes what they lead to.",
	Example: "SELECT path, member_path, type, absolute_offset, padded_size - size AS padding FROM files JOIN block_members USING (module_id) WHERE padded_size > size",
}, func(m module) []*pair[variable, member] {
	return flatten(m.Variables, func(v variable) []member {
		if !v.IsBuffer() {
			return nil
		}
		return pointers(v.Members)
	})
}, slices.Concat(
	rel.Lift(func(p *pair[variable, member]) variable { return p.owner }, variableID),
	ofItem[variable](memberNameFields...),
	ofItem[variable](memberLayoutFields...),
	ofItem[variable](memberAccessed, rel.Ordinal[member]()),
)...)

var memberNameFields = []rel.Field[member]{
	rel.Text("member_path", "Dotted, as in `lights.color`; an unnamed member is its index.", func(m member) string { return m.Path }),
	rel.Text("name", "Debug name of the member.", func(m member) string { return m.Name }),
	rel.Int("depth", "0 for a member of the block itself.", func(m member) int { return m.Depth }),
	rel.Text("type", "Such as `mat4x4<f32>`.", func(m member) string { return m.Type.Text }),
}

var memberLayoutFields = []rel.Field[member]{
	rel.MaybeInt("byte_offset", "Within its parent.", func(m member) maybe.Int { return m.Offset }),
	rel.MaybeInt("absolute_offset", "Within the block; in an array of structs, that of the first element.",
		func(m member) maybe.Int { return m.AbsoluteOffset }),
	rel.MaybeInt("size", "NULL for a runtime array.", member.Size),
	rel.MaybeInt("padded_size", "`size` and the gap up to the next member, or to the next element of an array of structs.",
		func(m member) maybe.Int { return m.PaddedSize }),
	rel.JSON("array_dims", "Array lengths, outermost first, with null for unsized; `[]` for no array.",
		func(m member) string { return dimsJSON(m.Type) }),
	rel.MaybeInt("array_stride", "Of the outermost array.", func(m member) maybe.Int {
		return maybe.If(m.Type.ArrayStride.V, m.Type.IsArray() && m.Type.ArrayStride.Known)
	}),
	rel.MaybeInt("matrix_stride", "Of a matrix, or of an array of them.",
		func(m member) maybe.Int { return maybe.If(m.MatrixStride.V, m.IsMatrix() && m.MatrixStride.Known) }),
	rel.MaybeBool("row_major", "As SPIR-V has it, which is the reverse of HLSL. NULL for anything but matrices.",
		func(m member) maybe.Value[bool] { return maybe.If(m.RowMajor, m.IsMatrix()) }),
}

var memberAccessed = rel.Bool("accessed", accessedDoc+" Loading or copying a whole struct reaches all of its members.",
	func(m member) bool { return m.Accessed })
