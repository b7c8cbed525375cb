package needs

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// countedBy lists the per-stage limits that a descriptor of each type counts against.
var countedBy = map[reflect.DescriptorType][]*vulkan.Limit{
	reflect.Sampler:               {vulkan.Samplers},
	reflect.CombinedImageSampler:  {vulkan.Samplers, vulkan.SampledImages, vulkan.StageResources},
	reflect.SampledImage:          {vulkan.SampledImages, vulkan.StageResources},
	reflect.SampleWeightImage:     {vulkan.SampledImages, vulkan.StageResources},
	reflect.BlockMatchImage:       {vulkan.SampledImages, vulkan.StageResources},
	reflect.UniformTexelBuffer:    {vulkan.SampledImages, vulkan.StageResources},
	reflect.StorageImage:          {vulkan.StorageImages, vulkan.StageResources},
	reflect.StorageTexelBuffer:    {vulkan.StorageImages, vulkan.StageResources},
	reflect.UniformBuffer:         {vulkan.UniformBuffers, vulkan.StageResources},
	reflect.StorageBuffer:         {vulkan.StorageBuffers, vulkan.StageResources},
	reflect.InputAttachment:       {vulkan.InputAttachments, vulkan.StageResources},
	reflect.AccelerationStructure: {vulkan.AccelerationStructures},
}

// slot is a set and binding as one limit sees it. Variables that alias it count once.
type slot struct {
	limit        *vulkan.Limit
	set, binding int64
}

// tally adds up descriptors for each limit.
type tally struct {
	slots  map[slot]int64
	limits []*vulkan.Limit
	totals map[*vulkan.Limit]Need
}

func (t *tally) count(s slot, count int64, isDefault bool) {
	total, seen := t.totals[s.limit]
	if !seen {
		t.limits = append(t.limits, s.limit)
	}
	count = min(count, 1<<40) // past any 32-bit limit, and safe to add up
	total.Value += max(0, count-t.slots[s])
	total.IsDefault = total.IsDefault || isDefault
	t.slots[s], t.totals[s.limit] = max(count, t.slots[s]), total
}

func (c *collector) descriptors() {
	t := tally{slots: map[slot]int64{}, totals: map[*vulkan.Limit]Need{}}
	fragment := c.entry.Is(spv.ExecutionModelFragment)
	for _, v := range c.entry.Variables {
		if v.StorageClass == spv.StorageClassPushConstant {
			c.limit(vulkan.PushConstantsSize, v.Size(), Need{Demand: Demand{IsDefault: v.Type.SpecDependent}, Reason: v.Label()})
		}
		b := v.Binding
		if b == nil {
			continue
		}
		c.binding(b)
		where := slot{set: b.Set.V, binding: b.Binding.V}
		if !b.Binding.Known {
			where.binding = -int64(b.ID) // an unassigned variable aliases nothing
		}
		for _, where.limit = range countedBy[b.DescriptorType] {
			t.count(where, max(b.Count.V, 1), b.CountIsDefault) // a runtime-sized array has at least one
		}
		if where.limit = vulkan.CombinedOutputs; fragment && b.DescriptorType.IsStorage() {
			t.count(where, 1, false)
		}
	}
	if fragment {
		attachments := c.summarize(outputs).distinct
		t.count(slot{limit: vulkan.StageResources, set: -1}, attachments, false)
		t.count(slot{limit: vulkan.CombinedOutputs, set: -1}, attachments, false)
	}
	for _, l := range t.limits {
		c.limit(l, maybe.Of(t.totals[l].Value), t.totals[l])
	}
}

func (c *collector) binding(b *reflect.Binding) {
	c.limit(vulkan.BoundDescriptorSets, maybe.Of(b.Set.V+1), Need{})
	switch e := c.entry; {
	case b.DescriptorType == reflect.UniformBuffer:
		c.limit(vulkan.UniformBufferRange, b.BlockSize, Need{Demand: Demand{IsDefault: b.Type.Innermost().SpecDependent}, Reason: b.Label()})
	case b.DescriptorType == reflect.InputAttachment && !b.Decorations.Has(spv.DecorationInputAttachmentIndex):
		c.feature(vulkan.LocalRead, b.Label())
	case b.ReadOnly || !b.DescriptorType.IsStorage():
	case e.Is(spv.ExecutionModelFragment):
		c.feature(vulkan.FragmentStores, b.Label())
	case e.Is(spv.ExecutionModelVertex, spv.ExecutionModelTessellationControl, spv.ExecutionModelTessellationEvaluation, spv.ExecutionModelGeometry):
		c.feature(vulkan.VertexStores, b.Label())
	}
}
