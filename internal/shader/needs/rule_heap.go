package needs

import (
	"cmp"
	"strconv"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var heapTopic = Topic{
	Name: "Descriptor heaps",
	Doc: "Push data takes the place of push constants. " +
		"An offset that is computed from the device's descriptor sizes gives an `unchecked` warning.",
	Limits: []*vulkan.Limit{
		pushDataSize, samplerAlignment, imageAlignment, bufferAlignment, accelerationAlignment, tensorAlignment,
	},
	with:     []spv.Capability{spv.CapabilityDescriptorHeapEXT},
	onModule: checkDescriptorOffsets,
	onEntry:  checkPushData,
}

const heapProperties = "DescriptorHeapPropertiesEXT::"

var (
	pushDataSize = limit(heapProperties+"maxPushDataSize", runtime+"maxPushDataSize-12455",
		"bytes to the end of the push constants", 256)

	samplerAlignment      = alignmentLimit(heapProperties+"samplerDescriptorAlignment", "11476", "a sampler", 32)
	imageAlignment        = alignmentLimit(heapProperties+"imageDescriptorAlignment", "11477", "an image", 64)
	bufferAlignment       = alignmentLimit(heapProperties+"bufferDescriptorAlignment", "11478", "a buffer", 128)
	accelerationAlignment = alignmentLimit(bufferAlignment.Key, "11479", "an acceleration structure", 128)
	// The specification sets no ceiling for tensors. This is the coarsest that it allows any other descriptor.
	tensorAlignment = alignmentLimit("DescriptorHeapTensorPropertiesARM::tensorDescriptorAlignment", "11480",
		"a tensor", 128).Unpromised()
)

func alignmentLimit(key vulkan.Key, vuid, what string, coarsest int64) *vulkan.Limit {
	l := limit(key, runtime+key.Name()+"-"+vuid, "offset of "+what+" in a struct", coarsest)
	return l.As(vulkan.MultipleOf).AsStated().Under("DescriptorHeapFeaturesEXT::descriptorHeap")
}

var alignmentsByType = map[spv.Opcode]*vulkan.Limit{
	spv.OpTypeSampler:                  samplerAlignment,
	spv.OpTypeImage:                    imageAlignment,
	spv.OpTypeBufferEXT:                bufferAlignment,
	spv.OpTypeAccelerationStructureKHR: accelerationAlignment,
	spv.OpTypeTensorARM:                tensorAlignment,
}

func checkDescriptorOffsets(c *collector) {
	for _, t := range c.Types {
		for i := range t.Fields {
			checkDescriptorOffset(c, t, i)
		}
	}
}

func checkDescriptorOffset(c *collector, holder *reflect.Type, index int) {
	field := &holder.Fields[index]
	alignment := alignmentsByType[field.Type.Innermost().Opcode]
	offsetID := field.Decorations.Int(spv.DecorationOffsetIdEXT)
	if alignment == nil || !field.Offset.Known && !offsetID.Known {
		return
	}
	offset := c.Constant(spv.ID(offsetID.V))
	e := evidence{
		at:        c.Def(holder.ID),
		reason:    cmp.Or(holder.Name, holder.ID.String()) + ": member " + cmp.Or(field.Name, strconv.Itoa(index)),
		isDefault: offset != nil && offset.SpecDependent,
	}
	c.extensionLimit("SPV_EXT_descriptor_heap", alignment, field.Offset, e)
}

func checkPushData(c *collector) {
	for _, v := range c.entry.Variables {
		if v.StorageClass == spv.StorageClassPushConstant {
			c.pushConstants(pushDataSize, v)
		}
	}
}
