package recorded

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/link"
)

const (
	pushDescriptorSet   = 1
	updateAfterBindSet  = 2
	descriptorBufferSet = 0x10
	perStageSet         = 0x40

	bindingFlagsStructure = 1000161000
	mutableTypesStructure = 1000351002
)

type rawSetLayout struct {
	Flags    uint32
	Bindings []struct {
		Binding         uint32
		DescriptorType  link.DescriptorType
		DescriptorCount uint32
		StageFlags      link.Stages
	}
	PNext chain
}

func (raw *rawSetLayout) convert() (link.SetLayout, error) {
	var mutable struct{ MutableDescriptorTypeLists [][]link.DescriptorType }
	var flags struct{ BindingFlags []link.BindingFlags }
	err := raw.PNext.read(map[int64]any{mutableTypesStructure: &mutable, bindingFlagsStructure: &flags})
	set := link.SetLayout{
		Push:            raw.Flags&pushDescriptorSet != 0,
		UpdateAfterBind: raw.Flags&updateAfterBindSet != 0,
		InBuffer:        raw.Flags&descriptorBufferSet != 0,
		PerStage:        raw.Flags&perStageSet != 0,
	}
	for i, b := range raw.Bindings {
		binding := link.Binding{
			Binding: b.Binding, Type: b.DescriptorType, Count: int64(b.DescriptorCount), Stages: b.StageFlags,
		}
		if i < len(mutable.MutableDescriptorTypeLists) {
			binding.Mutable = mutable.MutableDescriptorTypeLists[i]
		}
		if i < len(flags.BindingFlags) {
			binding.Flags = flags.BindingFlags[i]
		}
		set.Bindings = append(set.Bindings, binding)
	}
	slices.SortStableFunc(set.Bindings, func(a, b link.Binding) int { return cmp.Compare(a.Binding, b.Binding) })
	return set, err
}

type rawPipelineLayout struct {
	SetLayouts         []reference
	PushConstantRanges []struct {
		StageFlags   link.Stages
		Offset, Size uint32
	}
}

func (raw *rawPipelineLayout) convert() (pipelineLayout, error) {
	layout := pipelineLayout{Sets: raw.SetLayouts}
	for _, r := range raw.PushConstantRanges {
		converted := link.Range{Stages: r.StageFlags, Offset: int64(r.Offset), Size: int64(r.Size)}
		layout.PushConstants = append(layout.PushConstants, converted)
	}
	return layout, nil
}
