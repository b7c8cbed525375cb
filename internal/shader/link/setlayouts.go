package link

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/vulkan"
)

const (
	setInfo      = "VUID-VkDescriptorSetLayoutCreateInfo-"
	bindingInfo  = "VUID-VkDescriptorSetLayoutBinding-"
	bindingFlags = "VUID-VkDescriptorSetLayoutBindingFlagsCreateInfo-"

	inlineAlignment = 4
)

// updatedBy gives the feature that lets each type be updated after it is bound.
var updatedBy = map[DescriptorType]*vulkan.Feature{
	UniformBuffer:           vulkan.UpdateUniformBuffers,
	Sampler:                 vulkan.UpdateSampledImages,
	CombinedImageSampler:    vulkan.UpdateSampledImages,
	SampledImage:            vulkan.UpdateSampledImages,
	StorageImage:            vulkan.UpdateStorageImages,
	StorageBuffer:           vulkan.UpdateStorageBuffers,
	UniformTexelBuffer:      vulkan.UpdateUniformTexels,
	StorageTexelBuffer:      vulkan.UpdateStorageTexels,
	InlineUniformBlock:      vulkan.UpdateInlineBlocks,
	AccelerationStructure:   vulkan.UpdateAccelerations,
	AccelerationStructureNV: vulkan.UpdateAccelerations,
	Tensor:                  vulkan.UpdateTensors,
}

// ownFindings judges a recorded layout once, however many pipelines share it. An abridged one has
// lost the flags that make some bindings legal, so it is only measured.
func (l *Layout) ownFindings(isAbridged bool) []Finding {
	l.judge.Do(func() {
		if !isAbridged {
			l.checkSets()
		}
		l.measure()
	})
	return l.findings
}

func (l *Layout) fault(vuid, subject, reason string) {
	l.findings = append(l.findings, Finding{Rule: layoutRuleName, Severity: finding.Error, VUID: vuid, Subject: subject, Reason: reason})
}

// ask names only the first place that needs a feature.
func (l *Layout) ask(feature *vulkan.Feature, where string) {
	if !slices.ContainsFunc(l.findings, func(f Finding) bool { return f.VUID == feature.VUID }) {
		l.findings = append(l.findings, lacking(feature, feature.When+": "+where))
	}
}

func (l *Layout) checkSets() {
	var first, pushed *Set
	for _, set := range l.Sets {
		if set.SetLayout == nil {
			continue
		}
		where := fmt.Sprint("set ", set.Number)
		if first == nil {
			first = set
		}
		if set.InBuffer != first.InBuffer {
			l.fault(vulkan.LayoutVUID+"pSetLayouts-08008", where, fmt.Sprintf("only one of it and set %d is for a descriptor buffer", first.Number))
		}
		if set.Push && pushed != nil {
			l.fault(vulkan.LayoutVUID+"pSetLayouts-00293", where, fmt.Sprintf("it and set %d both hold push descriptors", pushed.Number))
		}
		if set.Push {
			pushed = set
			l.ask(vulkan.PushDescriptorSet, where)
		}
		if set.PerStage {
			l.ask(vulkan.PerStageSet, where)
		}
		l.checkBindings(set)
	}
}

func (l *Layout) checkBindings(set *Set) {
	var served Stages // by the earlier bindings of this number
	isUpdated := slices.ContainsFunc(set.Bindings, func(b Binding) bool { return b.Flags&UpdatedAfterBind != 0 })
	for i, b := range set.Bindings {
		where := fmt.Sprintf("set %d binding %d", set.Number, b.Binding)
		forbid := func(isWrong bool, vuid, reason string) {
			if isWrong {
				l.fault(vuid, where, reason)
			}
		}
		isRepeat := i > 0 && set.Bindings[i-1].Binding == b.Binding
		if !isRepeat {
			served = 0
		}
		forbid(isRepeat && !set.PerStage, setInfo+"binding-00279", "the set has it twice")
		forbid(set.PerStage && served&b.Stages != 0, setInfo+"flags-09464", "the set has it twice for one stage")
		served |= b.Stages

		isDynamic := b.Type == DynamicUniformBuffer || b.Type == DynamicStorageBuffer
		forbid(set.Push && isDynamic, setInfo+"flags-00280", "a dynamic buffer cannot be pushed")
		forbid(set.Push && b.Type == InlineUniformBlock, setInfo+"flags-02208", "an inline uniform block cannot be pushed")
		forbid(set.Push && b.Type == Mutable, setInfo+"flags-04591", "a mutable binding cannot be pushed")
		forbid(set.InBuffer && isDynamic, setInfo+"flags-08000", "a dynamic buffer cannot be in a descriptor buffer")
		forbid(isUpdated && isDynamic, setInfo+"descriptorType-03001", "a dynamic buffer cannot be in a set that is updated after it is bound")
		forbid(b.Type == InlineUniformBlock && b.Count%inlineAlignment != 0, bindingInfo+"descriptorType-02209",
			"an inline uniform block's size must be a multiple of 4")
		forbid(b.Type == InputAttachment && b.Count > 0 && b.Stages&^Fragment != 0, bindingInfo+"descriptorType-01510",
			"an input attachment is only for the fragment stage")

		forbid(b.Flags&UpdatedAfterBind != 0 && !set.UpdateAfterBind, setInfo+"flags-03000",
			"it is updated after it is bound, and its set is not for such a pool")
		forbid(b.Flags&UpdatedAfterBind != 0 && b.Type == InputAttachment, bindingFlags+"None-03011",
			"an input attachment cannot be updated after it is bound")
		forbid(set.Push && b.Flags&^PartiallyBound != 0, bindingFlags+"flags-03003", "a pushed binding can only be partially bound")
		forbid(b.Flags&VariableCount != 0 && b.Binding != set.Bindings[len(set.Bindings)-1].Binding,
			bindingFlags+"pBindingFlags-03004", "it has a variable count, and is not the last")
		forbid(b.Flags&VariableCount != 0 && isDynamic, bindingFlags+"pBindingFlags-03015", "a dynamic buffer cannot have a variable count")
		l.askFor(b, where)
	}
}

func (l *Layout) askFor(b Binding, where string) {
	askIf := func(does bool, feature *vulkan.Feature) {
		if does && feature != nil {
			l.ask(feature, where)
		}
	}
	askIf(b.Type == InlineUniformBlock, vulkan.InlineBlocks)
	askIf(b.Type == Mutable, vulkan.MutableBindings)
	askIf(b.Flags&UpdatedAfterBind != 0, updatedBy[b.Type])
	askIf(b.Flags&UpdatedWhilePending != 0, vulkan.UpdateWhilePending)
	askIf(b.Flags&PartiallyBound != 0, vulkan.PartiallyBound)
	askIf(b.Flags&VariableCount != 0, vulkan.VariableCount)
}
