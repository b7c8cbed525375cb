package vulkan

import (
	"slices"
	"strings"
	"sync"
)

// Offers reports whether the device has the feature.
func (d Device) Offers(f *Feature) bool {
	return d.Has(f.Key) || slices.ContainsFunc(f.AlsoBy, d.Has) || f.IsPortability() && !d.Has(portabilityExtension)
}

// Checks reports whether the limit applies to this device.
func (d Device) Checks(l *Limit) bool {
	if l == CombinedOutputs { // the validation layers leave it out once descriptors can be indexed
		return !d.Has("descriptorIndexing") && !d.Has("VK_EXT_descriptor_indexing")
	}
	return !l.stageGated || d.Has(l.Gate)
}

// Bound returns the limit's value, and whether the target states it. A real device is taken at its
// word. A profile gets at least its version's floor, since it may inherit less from an older parent.
func (d Device) Bound(l *Limit) (bound int64, stated bool) {
	value, stated := d.facts[l.Key]
	if floor := d.floor(l); !stated || !d.IsReport && l.Exceeds(floor, value) {
		return floor, stated
	}
	return value, true
}

func (d Device) floor(l *Limit) int64 {
	switch {
	case l.Gate != "" && !d.Has(l.Gate):
		return 0
	case l == StageResources && d.API < 4:
		const enough = 128
		sum := int64(0)
		for _, part := range []*Limit{UniformBuffers, StorageBuffers, SampledImages, StorageImages, InputAttachments, ColorAttachments} {
			bound, _ := d.Bound(part)
			sum += min(bound, enough)
		}
		return min(sum, enough)
	}
	return l.Floor(d.API)
}

// Granularity returns the step in which the device allocates mesh outputs.
func (d Device) Granularity(key Key) int64 {
	if step := d.facts[key]; step > 0 {
		return step
	}
	return CoarsestGranularity
}

// shaderRelevant reports whether a fact can change the outcome of an audit.
func shaderRelevant(key Key) bool { return relevantMembers()[key.member()] }

var relevantMembers = sync.OnceValue(func() map[Key]bool {
	relevant := map[Key]bool{}
	add := func(keys ...Key) {
		for _, key := range keys {
			relevant[key.member()] = true
		}
	}
	add(portabilityExtension, VertexGranularity, PrimitiveGranularity, "VK_KHR_spirv_1_4", "VK_EXT_descriptor_indexing")
	for _, e := range enables {
		add(e.Key())
		for _, name := range e.Requires {
			add(Key(name))
		}
	}
	for _, f := range slices.Concat(Features, PipelineFeatures) {
		add(f.Key)
		add(f.AlsoBy...)
	}
	for _, l := range slices.Concat(Limits, PipelineLimits) {
		if add(l.Key, l.Gate); l.AfterBind != nil {
			add(l.AfterBind.Key, l.AfterBind.Gate)
		}
	}
	for before := 0; before != len(relevant); {
		before = len(relevant)
		for _, m := range mandatoryFeatures {
			if relevant[memberKey(m.structName, m.member)] {
				solveDepends(strings.TrimSuffix(string(m.provider)+"+"+m.depends, "+"), func(k Key) ([]Key, bool) { add(k); return nil, true })
			}
		}
	}
	return relevant
})
