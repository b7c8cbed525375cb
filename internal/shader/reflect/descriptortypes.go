package reflect

// DescriptorTypes lists the descriptor types that a shader can reveal.
var DescriptorTypes = []DescriptorType{
	Sampler, CombinedImageSampler, SampledImage, StorageImage, UniformTexelBuffer, StorageTexelBuffer, UniformBuffer,
	StorageBuffer, InputAttachment, AccelerationStructure, SampleWeightImage, BlockMatchImage, Tensor,
}
