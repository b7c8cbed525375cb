package link

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/vulkan"
)

// class is the descriptors that one limit counts.
type class struct {
	limit vulkan.DescriptorLimit
	types []DescriptorType
	// relief takes the place of limit on a device with maintenance7.
	relief vulkan.DescriptorLimit
}

func counts(limit vulkan.DescriptorLimit, types ...DescriptorType) class {
	return class{limit: limit, types: types}
}

var (
	samplers      = []DescriptorType{Sampler, CombinedImageSampler}
	sampledImages = []DescriptorType{
		CombinedImageSampler, SampledImage, UniformTexelBuffer, SampleWeightImage, BlockMatchImage,
	}
	storageImages = []DescriptorType{StorageImage, StorageTexelBuffer}
	resources     = slices.Concat(sampledImages, storageImages,
		[]DescriptorType{UniformBuffer, StorageBuffer, DynamicUniformBuffer, DynamicStorageBuffer, InputAttachment})
)

var stageClasses = []class{
	counts(vulkan.StageSamplers, samplers...),
	counts(vulkan.StageUniformBuffers, UniformBuffer, DynamicUniformBuffer),
	counts(vulkan.StageStorageBuffers, StorageBuffer, DynamicStorageBuffer),
	counts(vulkan.StageSampledImages, sampledImages...),
	counts(vulkan.StageStorageImages, storageImages...),
	counts(vulkan.StageInputAttachments, InputAttachment),
	counts(vulkan.StageInlineBlocks, InlineUniformBlock),
	counts(vulkan.StageAccelerationStructures, AccelerationStructure),
	counts(vulkan.StageTensors, Tensor),
}

var layoutClasses = []class{
	counts(vulkan.LayoutSamplers, samplers...),
	counts(vulkan.LayoutUniformBuffers, UniformBuffer),
	counts(vulkan.LayoutStorageBuffers, StorageBuffer),
	counts(vulkan.LayoutSampledImages, sampledImages...),
	counts(vulkan.LayoutStorageImages, storageImages...),
	counts(vulkan.LayoutInputAttachments, InputAttachment),
	counts(vulkan.LayoutInlineBlocks, InlineUniformBlock),
	counts(vulkan.LayoutAccelerationStructures, AccelerationStructure),
	counts(vulkan.LayoutTensors, Tensor),
	{vulkan.LayoutDynamicUniformBuffers, []DescriptorType{DynamicUniformBuffer}, vulkan.TotalDynamicUniformBuffers},
	{vulkan.LayoutDynamicStorageBuffers, []DescriptorType{DynamicStorageBuffer}, vulkan.TotalDynamicStorageBuffers},
	counts(vulkan.TotalDynamicBuffers, DynamicUniformBuffer, DynamicStorageBuffer),
}

// everyStage stands for a count that takes each binding once, whatever its stages.
const everyStage Stages = 0

// count adds up descriptors: those outside update-after-bind sets, and all.
func (l *Layout) count(types []DescriptorType, stage Stages) (plain, all int64) {
	const most = 1 << 40 // past any 32-bit limit, and safe to add up
	for _, set := range l.Sets {
		if set.SetLayout == nil {
			continue
		}
		for _, b := range set.Bindings {
			if !b.holdsAny(types) || b.Stages&stage != stage {
				continue
			}
			all += min(b.descriptors(), most)
			if !set.UpdateAfterBind {
				plain += min(b.descriptors(), most)
			}
		}
	}
	return plain, all
}

// holdsAny takes a mutable binding for each type that it may hold.
func (b Binding) holdsAny(types []DescriptorType) bool {
	isWanted := func(t DescriptorType) bool { return slices.Contains(types, t) }
	return isWanted(b.Type) || b.Type == Mutable && slices.ContainsFunc(b.Mutable, isWanted)
}

func (b Binding) descriptors() int64 {
	if b.Type == InlineUniformBlock {
		return min(b.Count, 1)
	}
	return b.Count
}

func (l *Layout) measure() {
	l.limit(l.SetCount, "in the layout", "maxBoundDescriptorSets")
	l.measureRanges()
	l.measureSets()
	for _, c := range stageClasses {
		l.measureBusiestStage(c)
	}
	for _, c := range layoutClasses {
		l.measureTotal(c)
	}
}

func (l *Layout) limit(value int64, reason string, keys ...vulkan.Key) {
	if value > 0 {
		keys = slices.DeleteFunc(keys, func(key vulkan.Key) bool { return key == "" })
		l.findings = append(l.findings, overLimit(value, reason, keys...))
	}
}

func (l *Layout) measureRanges() {
	const key = "maxPushConstantsSize"
	var start, end int64
	for _, r := range l.PushConstants {
		start, end = max(start, r.Offset), max(end, r.End())
	}
	l.limit(end, "in the layout's ranges", key)
	if start > 0 {
		f := overLimit(start+1, "up to the first byte of a range", key)
		f.VUID = "VUID-VkPushConstantRange-offset-00294"
		l.findings = append(l.findings, f)
	}
}

func (l *Layout) measureSets() {
	var inlineTotal int64
	for _, set := range l.Sets {
		if set.SetLayout == nil {
			continue
		}
		var descriptors, inlineBytes int64
		for _, b := range set.Bindings {
			descriptors += b.descriptors()
			if b.Type == InlineUniformBlock {
				inlineBytes = max(inlineBytes, b.Count)
				inlineTotal += b.Count
			}
		}
		where := fmt.Sprint("set ", set.Number)
		if !set.InBuffer {
			l.limit(inlineBytes, where, vulkan.InlineBlockSize.Key)
		}
		if set.Push {
			l.limit(descriptors, where, vulkan.PushDescriptors.Key)
		}
	}
	l.limit(inlineTotal, "in the whole layout", vulkan.InlineTotalSize.Key)
}

func (l *Layout) measureBusiestStage(c class) {
	var mostPlain, mostAll int64
	var plainStage, allStage string
	for _, stage := range stageSpecs {
		plain, all := l.count(c.types, stage.bit)
		if plain > mostPlain {
			mostPlain, plainStage = plain, stage.words
		}
		if all > mostAll {
			mostAll, allStage = all, stage.words
		}
	}
	l.limit(mostPlain, "in the layout, for the "+plainStage+" stage", c.limit.Plain)
	if mostAll > mostPlain {
		l.limit(mostAll, "in the layout, for the "+allStage+" stage", c.limit.AfterBind, c.limit.Plain)
	}
}

func (l *Layout) measureTotal(c class) {
	const reason = "in the whole layout"
	plain, all := l.count(c.types, everyStage)
	l.limit(plain, reason, c.limit.Plain, c.relief.Plain)
	if all > plain {
		l.limit(all, reason, c.limit.AfterBind, c.limit.Plain, c.relief.AfterBind)
	}
}

var resourceRules = map[Kind]string{Graphics: "layout-01688", Compute: "layout-01687", RayTracing: "layout-03428"}

// measureStageResources finds the busiest of the pipeline's own stages.
func (c *checker) measureStageResources() {
	var most int64
	var busiest Stages
	for _, s := range c.ownStages() {
		count, _ := c.Layout.count(resources, s.Bit)
		if s.Bit == Fragment {
			count += int64(c.ColorAttachments)
		}
		if count > most {
			most, busiest = count, s.Bit
		}
	}
	f := c.limit(nil, "maxPerStageResources", most, "in the layout, for the "+busiest.Words()+" stage")
	f.VUID = c.Kind.vuid(resourceRules[c.Kind])
}

// measureMergedLayout leaves to the audit of each module what one stage needs alone. The application
// may still choose update-after-bind sets, so these are judged as leniently as a module's own.
func (c *checker) measureMergedLayout() {
	need := func(key vulkan.Key, value int64, reason string) {
		if value > 0 {
			c.Needs = append(c.Needs, StageNeed{Need: limitNeed(key, value, reason)})
		}
	}
	for _, class := range layoutClasses {
		total, _ := c.Layout.count(class.types, everyStage)
		need(class.limit.Plain, total, "in all stages together")
	}
	if c.Kind != RayTracing {
		return
	}
	for _, stage := range stageSpecs {
		shaders := slices.DeleteFunc(c.running(), func(s *Stage) bool { return s.Bit != stage.bit })
		if len(shaders) < 2 {
			continue
		}
		for _, class := range stageClasses {
			total, _ := c.Layout.count(class.types, stage.bit)
			need(class.limit.Plain, total, "in all "+stage.words+" shaders together")
		}
	}
}
