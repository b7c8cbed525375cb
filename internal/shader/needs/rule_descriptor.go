package needs

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var descriptorTopic = Topic{
	Name: "Descriptors and push constants",
	Doc: "Aliased bindings count once, and a runtime-sized array as one. " +
		"Descriptors that fit only an update-after-bind layout are a warning.",
	Features: []*vulkan.Feature{fragmentStores, vertexStores, localRead},
	Limits: []*vulkan.Limit{
		pushConstantsSize, boundSets, samplers, uniformBuffers, storageBuffers, sampledImages, storageImages,
		inputAttachments, accelerationStructures, tensors, stageResources, uniformBufferRange, combinedOutputs,
	},
	onEntry: checkDescriptors,
}

const (
	perStage      = "maxPerStageDescriptor"
	afterBind     = perStage + "UpdateAfterBind"
	bindlessFloor = 500_000
	acceleration  = "AccelerationStructurePropertiesKHR::"
)

var (
	fragmentStores = feature("fragmentStoresAndAtomics", runtime+"NonWritable-06340",
		"a fragment shader has a storage buffer or image that is not NonWritable")
	vertexStores = feature("vertexPipelineStoresAndAtomics", runtime+"NonWritable-06341",
		"a vertex, tessellation or geometry shader has a storage buffer or image that is not NonWritable")
	localRead = feature("dynamicRenderingLocalRead", runtime+"None-09558",
		"an input attachment has no InputAttachmentIndex")

	pushConstantsSize = limit("maxPushConstantsSize", "VUID-VkPushConstantRange-size-00298",
		"bytes to the end of the push constants", 128, 256)
	boundSets = limit("maxBoundDescriptorSets", vulkan.LayoutVUID+"setLayoutCount-00286",
		"descriptor sets up to the highest", 4, 7)
	uniformBufferRange = limit("maxUniformBufferRange", "VUID-VkWriteDescriptorSet-descriptorType-00332",
		"bytes in a uniform buffer", 16384, 65536).Warning()

	samplers = descriptorLimit(perStage+"Samplers", "03016", "samplers", 16).
			OrAfterBind(afterBind+"Samplers", updatable("SampledImage"), bindlessFloor)
	uniformBuffers = descriptorLimit(perStage+"UniformBuffers", "03017", "uniform buffers", 12, 15).
			OrAfterBind(afterBind+"UniformBuffers", updatable("UniformBuffer"), 12)
	storageBuffers = descriptorLimit(perStage+"StorageBuffers", "03018", "storage buffers", 4).
			OrAfterBind(afterBind+"StorageBuffers", updatable("StorageBuffer"), bindlessFloor)
	sampledImages = descriptorLimit(perStage+"SampledImages", "06939", "sampled images and uniform texel buffers", 16).
			OrAfterBind(afterBind+"SampledImages", updatable("SampledImage"), bindlessFloor)
	storageImages = descriptorLimit(perStage+"StorageImages", "03020", "storage images and storage texel buffers", 4).
			OrAfterBind(afterBind+"StorageImages", updatable("StorageImage"), bindlessFloor)
	inputAttachments = descriptorLimit(perStage+"InputAttachments", "03021", "input attachments", 4).
				OrAfterBind(afterBind+"InputAttachments", "descriptorIndexing", 4)
	accelerationStructures = descriptorLimit(acceleration+perStage+"AccelerationStructures", "03571",
		"acceleration structures", 16).
		OrAfterBind(acceleration+afterBind+"AccelerationStructures",
			"AccelerationStructureFeaturesKHR::"+updatable("AccelerationStructure"), bindlessFloor)
	tensors = limit(vulkan.StageTensors.Plain, vulkan.LayoutVUID+"pSetLayouts-09698", "tensors", 16).
		OrAfterBind(vulkan.StageTensors.AfterBind, vulkan.UpdateTensors.Key, bindlessFloor)

	stageResources = limit("maxPerStageResources", "VUID-VkGraphicsPipelineCreateInfo-layout-01688",
		"buffers, images and attachments", 44, resourcesFrom14).
		OrAfterBind("maxPerStageUpdateAfterBindResources", updatable("SampledImage"), bindlessFloor).
		FloorBy(resourceFloor)
	combinedOutputs = limit("maxFragmentCombinedOutputResources", runtime+"Location-06428",
		"storage bindings and colour outputs", 4, 16).
		Only(lacksIndexing, "descriptorIndexing", "VK_EXT_descriptor_indexing")
)

func descriptorLimit(key vulkan.Key, vuid, measures string, floors ...int64) *vulkan.Limit {
	return limit(key, vulkan.LayoutVUID+"descriptorType-"+vuid, measures, floors...)
}

func updatable(what vulkan.Key) vulkan.Key { return "descriptorBinding" + what + "UpdateAfterBind" }

const resourcesFrom14 = 200

// resourceFloor is, before Vulkan 1.4, the lesser of 128 and the sum of the limits on the parts.
func resourceFloor(d vulkan.Device) int64 {
	const enough = 128
	if d.API >= 4 {
		return resourcesFrom14
	}
	parts := []*vulkan.Limit{
		uniformBuffers, storageBuffers, sampledImages, storageImages, inputAttachments, colorAttachments,
	}
	sum := int64(0)
	for _, part := range parts {
		bound, _ := d.Bound(part)
		sum += min(bound, enough)
	}
	return min(sum, enough)
}

// lacksIndexing follows the validation layers, which leave the rule out once descriptors can be indexed.
func lacksIndexing(d vulkan.Device) bool {
	return !d.Has("descriptorIndexing") && !d.Has("VK_EXT_descriptor_indexing")
}

// countedBy lists the per-stage limits that a descriptor of each type counts against.
var countedBy = map[reflect.DescriptorType][]*vulkan.Limit{
	reflect.Sampler:               {samplers},
	reflect.CombinedImageSampler:  {samplers, sampledImages, stageResources},
	reflect.SampledImage:          {sampledImages, stageResources},
	reflect.SampleWeightImage:     {sampledImages, stageResources},
	reflect.BlockMatchImage:       {sampledImages, stageResources},
	reflect.UniformTexelBuffer:    {sampledImages, stageResources},
	reflect.StorageImage:          {storageImages, stageResources},
	reflect.StorageTexelBuffer:    {storageImages, stageResources},
	reflect.UniformBuffer:         {uniformBuffers, stageResources},
	reflect.StorageBuffer:         {storageBuffers, stageResources},
	reflect.InputAttachment:       {inputAttachments, stageResources},
	reflect.AccelerationStructure: {accelerationStructures},
	reflect.Tensor:                {tensors},
}

// slot is a set and binding as one limit sees it. Variables that alias it count once.
type slot struct {
	limit        *vulkan.Limit
	set, binding int64
}

// total is the descriptors that count against one limit. Its evidence is the last of the largest arrays.
type total struct {
	limit          *vulkan.Limit
	count, largest int64
	evidence
}

// tally adds up descriptors for each limit.
type tally struct {
	slots  map[slot]int64
	totals []total
}

func (t *tally) of(l *vulkan.Limit) *total {
	for i := range t.totals {
		if t.totals[i].limit == l {
			return &t.totals[i]
		}
	}
	t.totals = append(t.totals, total{limit: l})
	return &t.totals[len(t.totals)-1]
}

func (t *tally) count(s slot, count int64, e evidence) {
	count = min(count, pastAnyLimit)
	sum, counted := t.of(s.limit), t.slots[s]
	sum.count += max(0, count-counted)
	sum.isDefault = sum.isDefault || e.isDefault
	if count >= sum.largest {
		sum.largest, sum.at, sum.cause = count, e.at, e.cause
	}
	t.slots[s] = max(count, counted)
}

func checkDescriptors(c *collector) {
	t := tally{slots: map[slot]int64{}}
	fragment := c.entry.Is(spv.ExecutionModelFragment)
	for _, v := range c.entry.Variables {
		if v.StorageClass == spv.StorageClassPushConstant && !c.declares(spv.CapabilityDescriptorHeapEXT) {
			c.pushConstants(pushConstantsSize, v)
		}
		if v.Binding != nil {
			checkBinding(c, v.Binding)
			t.countBinding(v.Binding, c.Def(v.ID), fragment)
		}
	}
	if fragment {
		colours := c.summarize(outputs)
		e := evidence{at: colours.at, cause: colours.cause}
		t.count(slot{limit: stageResources, set: -1}, colours.distinct, e)
		t.count(slot{limit: combinedOutputs, set: -1}, colours.distinct, e)
	}
	for _, sum := range t.totals {
		c.limit(sum.limit, maybe.Of(sum.count), sum.evidence)
	}
}

func (t *tally) countBinding(b *reflect.Binding, at *spv.Instruction, fragment bool) {
	limits := countedBy[b.DescriptorType]
	e := evidence{at: at}
	if len(limits) > 0 {
		e.cause = limits[0].Key.Name() // fewer of them bring down every limit that counts them
	}
	where := slot{set: b.Set.V, binding: b.Binding.V}
	if !b.Binding.Known {
		where.binding = -int64(b.ID) // an unassigned variable aliases nothing
	}
	for _, l := range limits {
		where.limit = l
		t.count(where, max(b.Count.V, 1), e.defaultIf(b.CountIsDefault)) // a runtime-sized array has at least one
	}
	if fragment && b.DescriptorType.IsStorage() {
		where.limit = combinedOutputs
		t.count(where, 1, e)
	}
}

func (c *collector) pushConstants(l *vulkan.Limit, v *reflect.Variable) {
	c.limit(l, v.Size(), c.byVariable(v).defaultIf(v.Type.SpecDependent))
}

func checkBinding(c *collector, b *reflect.Binding) {
	e := c.byVariable(b.Variable)
	c.limit(boundSets, maybe.Of(b.Set.V+1), evidence{at: e.at})
	switch {
	case b.DescriptorType == reflect.UniformBuffer:
		c.limit(uniformBufferRange, b.BlockSize, e.defaultIf(b.Type.Innermost().SpecDependent))
	case b.DescriptorType == reflect.InputAttachment && !b.Decorations.Has(spv.DecorationInputAttachmentIndex):
		c.feature(localRead, e)
	case b.ReadOnly || !b.DescriptorType.IsStorage():
	case c.entry.Is(spv.ExecutionModelFragment):
		c.feature(fragmentStores, e)
	case c.entry.Is(spv.ExecutionModelVertex) || c.isTessellationOrGeometry():
		c.feature(vertexStores, e)
	}
}

func (c *collector) isTessellationOrGeometry() bool {
	return c.entry.Is(spv.ExecutionModelTessellationControl, spv.ExecutionModelTessellationEvaluation,
		spv.ExecutionModelGeometry)
}
