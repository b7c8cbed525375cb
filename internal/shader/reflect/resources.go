package reflect

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// DescriptorType is a VkDescriptorType without its prefix. It is empty when the module does not tell.
type DescriptorType string

// The descriptor types that a shader can reveal.
const (
	Sampler               DescriptorType = "SAMPLER"
	CombinedImageSampler  DescriptorType = "COMBINED_IMAGE_SAMPLER"
	SampledImage          DescriptorType = "SAMPLED_IMAGE"
	StorageImage          DescriptorType = "STORAGE_IMAGE"
	UniformTexelBuffer    DescriptorType = "UNIFORM_TEXEL_BUFFER"
	StorageTexelBuffer    DescriptorType = "STORAGE_TEXEL_BUFFER"
	UniformBuffer         DescriptorType = "UNIFORM_BUFFER"
	StorageBuffer         DescriptorType = "STORAGE_BUFFER"
	InputAttachment       DescriptorType = "INPUT_ATTACHMENT"
	AccelerationStructure DescriptorType = "ACCELERATION_STRUCTURE_KHR"
	SampleWeightImage     DescriptorType = "SAMPLE_WEIGHT_IMAGE_QCOM"
	BlockMatchImage       DescriptorType = "BLOCK_MATCH_IMAGE_QCOM"
	Tensor                DescriptorType = "TENSOR_ARM"
)

// IsStorage reports whether shaders can write through descriptors of this type.
func (t DescriptorType) IsStorage() bool {
	return t == StorageBuffer || t == StorageImage || t == StorageTexelBuffer || t == Tensor
}

// Binding is a descriptor variable.
type Binding struct {
	*Variable
	Set, Binding   maybe.Int
	DescriptorType DescriptorType
	Count          maybe.Int // unknown for a runtime-sized array
	CountIsDefault bool      // the count comes from specialization constants
	RuntimeSized   bool
	BlockSize      maybe.Int
	ReadOnly       bool
	WriteOnly      bool
	Image          *spv.InstTypeImage
}

// ResourceType returns the Direct3D view that the descriptor matches, or "" when there is none.
func (b *Binding) ResourceType() string {
	switch t := b.DescriptorType; {
	case t == "" || t == InputAttachment:
		return ""
	case t == Sampler:
		return "SAMPLER"
	case t == CombinedImageSampler:
		return "SAMPLER|SRV"
	case t == UniformBuffer:
		return "CBV"
	case t.IsStorage() && (t != StorageBuffer || !b.ReadOnly):
		return "UAV"
	}
	return "SRV"
}

// PushConstant is a push constant block.
type PushConstant struct {
	*Variable
	Offset maybe.Int // of its lowest member
	End    maybe.Int
}

// RangeSize returns the bytes from the block's lowest member to its end.
func (p *PushConstant) RangeSize() maybe.Int { return maybe.If(p.End.V-p.Offset.V, p.End.Known) }

func (m *Module) readResources() {
	for _, v := range m.Variables {
		if v.IsBuffer() && !v.Size().Known {
			m.problem("the layout of %s is not known: a member lacks an offset, a stride or a known length", v.Label())
		}
		if v.isRayData() || v.StorageClass == spv.StorageClassShaderRecordBufferKHR {
			m.RayVariables = append(m.RayVariables, v)
		}
		switch v.StorageClass {
		case spv.StorageClassPushConstant:
			p := &PushConstant{Variable: v, End: v.Size()}
			if p.Offset = maybe.If[int64](0, p.End.Known); p.End.Known && len(v.Type.Fields) > 0 {
				p.Offset.V = sortedOffsets(v.Type)[0]
			}
			m.PushConstants = append(m.PushConstants, p)
		case spv.StorageClassUniformConstant, spv.StorageClassUniform, spv.StorageClassStorageBuffer, spv.StorageClassTileAttachmentQCOM:
			m.readBinding(v)
		}
	}
}

func (m *Module) readBinding(v *Variable) {
	b := &Binding{
		Variable: v, DescriptorType: descriptorType(v), Image: v.Type.Innermost().Image,
		Set: v.Decorations.Int(spv.DecorationDescriptorSet), Binding: v.Decorations.Int(spv.DecorationBinding),
		Count: maybe.If[int64](1, v.Type != unknownType),
	}
	if b.DescriptorType == "" {
		if !b.Binding.Known {
			return // OpenCL constant data, an OpenGL uniform or a descriptor heap
		}
		m.problem("%s has a binding, and no descriptor type fits it", v.Label())
	}
	for t := v.Type; t.IsArray(); t = t.Element {
		b.Count = maybe.Mul(b.Count, t.Length)
		b.CountIsDefault = b.CountIsDefault || t.lengthIsDefault
		b.RuntimeSized = b.RuntimeSized || t.Opcode == spv.OpTypeRuntimeArray
	}
	if !b.Count.Known && !b.RuntimeSized {
		m.problem("the number of descriptors in %s is not known", v.Label())
	}
	if v.IsBuffer() {
		b.BlockSize = v.Size()
	}
	b.ReadOnly = b.DescriptorType != "" && !b.DescriptorType.IsStorage() || v.Everywhere(spv.DecorationNonWritable)
	b.WriteOnly = v.Everywhere(spv.DecorationNonReadable)
	v.Binding = b
	m.Bindings = append(m.Bindings, b)
}

func descriptorType(v *Variable) DescriptorType {
	switch t := v.Type.Innermost(); {
	case v.StorageClass == spv.StorageClassStorageBuffer || v.StorageClass == spv.StorageClassUniform && t.BufferBlock:
		return StorageBuffer
	case v.StorageClass == spv.StorageClassUniform:
		return UniformBuffer
	case t.Opcode == spv.OpTypeSampler:
		return Sampler
	case t.Opcode == spv.OpTypeAccelerationStructureKHR:
		return AccelerationStructure
	case t.Opcode == spv.OpTypeTensorARM:
		return Tensor
	case t.Image != nil:
		return imageDescriptorType(v, t)
	}
	return ""
}

// imageDescriptorType lets the image's Dim decide before Sampled or a sampled-image wrapper does.
func imageDescriptorType(v *Variable, t *Type) DescriptorType {
	combined := t.Opcode == spv.OpTypeSampledImage
	switch image := t.Image; {
	case image.Dim == spv.DimSubpassData:
		return InputAttachment
	case image.Sampled != imageSampled && image.Sampled != imageStorage && !combined:
		return "" // decided at run time, as in OpenCL
	case image.Dim == spv.DimBuffer && image.Sampled == imageStorage:
		return StorageTexelBuffer
	case image.Dim == spv.DimBuffer:
		return UniformTexelBuffer
	case combined:
		return CombinedImageSampler
	case image.Sampled == imageStorage:
		return StorageImage
	case v.Decorations.Has(spv.DecorationWeightTextureQCOM):
		return SampleWeightImage
	case v.Decorations.Has(spv.DecorationBlockMatchTextureQCOM):
		return BlockMatchImage
	}
	return SampledImage
}
