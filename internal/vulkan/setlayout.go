package vulkan

const (
	setLayout    = "VUID-VkDescriptorSetLayoutCreateInfo-"
	bindingFlags = "VUID-VkDescriptorSetLayoutBindingFlagsCreateInfo-"
)

// The features of descriptor set layouts.
var (
	PushDescriptorSet = pipelineFeature("pushDescriptor", setLayout+"flags-10354",
		"a set holds push descriptors", "VK_KHR_push_descriptor")
	PerStageSet = pipelineFeature("PerStageDescriptorSetFeaturesNV::perStageDescriptorSet", setLayout+"flags-09463",
		"a set numbers its bindings for each stage")
	InlineBlocks = pipelineFeature("inlineUniformBlock", "VUID-VkDescriptorSetLayoutBinding-descriptorType-04604",
		"a binding is an inline uniform block")
	MutableBindings = pipelineFeature("MutableDescriptorTypeFeaturesEXT::mutableDescriptorType",
		setLayout+"mutableDescriptorType-04595", "a binding is mutable")

	UpdateWhilePending = bindingFeature("descriptorBindingUpdateUnusedWhilePending", "03012", "a binding is updated while pending")
	PartiallyBound     = bindingFeature("descriptorBindingPartiallyBound", "03013", "a binding is partially bound")
	VariableCount      = bindingFeature("descriptorBindingVariableDescriptorCount", "03014", "a binding has a variable count")

	UpdateUniformBuffers = updateAfterBind(uniformClass.gate, "03005")
	UpdateSampledImages  = updateAfterBind(sampledImageClass.gate, "03006")
	UpdateStorageImages  = updateAfterBind(storageImageClass.gate, "03007")
	UpdateStorageBuffers = updateAfterBind(storageClass.gate, "03008")
	UpdateUniformTexels  = updateAfterBind("descriptorBindingUniformTexelBufferUpdateAfterBind", "03009")
	UpdateStorageTexels  = updateAfterBind("descriptorBindingStorageTexelBufferUpdateAfterBind", "03010")
	UpdateInlineBlocks   = updateAfterBind(inlineClass.gate, "02211")
	UpdateAccelerations  = updateAfterBind(accelerationClass.gate, "03570")
	UpdateTensors        = updateAfterBind(tensorClass.gate, "09697")
)

func bindingFeature(key Key, number, when string) *Feature {
	return pipelineFeature(key, bindingFlags+key.Name()+"-"+number, when)
}

func updateAfterBind(key Key, number string) *Feature {
	f := bindingFeature(key, number, "a binding of that type is updated after it is bound")
	f.Family = "descriptorBinding…UpdateAfterBind"
	return f
}
