package link

import (
	"math/bits"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
)

var limitRule = &Rule{Rule: finding.Limit, check: checkLimits}

func checkLimits(c *checker) {
	switch {
	case c.Layout == nil:
	case c.Layout.Merged:
		c.measureMergedLayout()
	default:
		c.measureStageResources()
	}
	if c.VertexInput != nil {
		c.measureVertexInput(c.VertexInput)
	}
	c.limit(nil, "maxTessellationPatchSize", int64(c.PatchControlPoints), "the pipeline's patchControlPoints").
		VUID = "VUID-VkPipelineTessellationStateCreateInfo-patchControlPoints-01214"
	c.limit(nil, vulkan.RayRecursionDepth.Key, int64(c.RayRecursionDepth), "")
	c.limit(nil, vulkan.RayHitAttributeSize.Key, int64(c.HitAttributeSize), "")
	for _, s := range c.running() {
		if slices.Contains(c.unsettled, s) {
			continue
		}
		c.limit(s, "maxComputeSharedMemorySize", s.Shader.sharedWithIdle, "with variables that nothing uses")
		c.measureSubgroups(s)
	}
	c.measureRendering()
	c.measureInterpolation()
}

func limitNeed(key vulkan.Key, value int64, reason string) needs.Need {
	return needs.Need{Demand: needs.Demand{Kind: needs.Limit, Subject: string(key), Value: value}, Reason: reason}
}

// overLimit returns a finding for the targets on which value is past every one of these limits.
func overLimit(value int64, reason string, keys ...vulkan.Key) Finding {
	f := Finding{Rule: finding.Limit.Name, Severity: finding.Error, VUID: vulkan.LimitByKey(keys[0]).VUID}
	for _, key := range keys {
		f.Unless = append(f.Unless, limitNeed(key, value, reason))
	}
	return f
}

// limit holds a value other than 0 to a limit. The result may be changed until the next call.
func (c *checker) limit(s *Stage, key vulkan.Key, value int64, reason string) *Finding {
	if value == 0 {
		return &Finding{}
	}
	f := overLimit(value, reason, key)
	f.Stage = s
	c.Findings = append(c.Findings, f)
	return &c.Findings[len(c.Findings)-1]
}

func (c *checker) measureVertexInput(state *VertexInput) {
	var locations, offset, bindings, stride int64
	for _, a := range state.Attributes {
		locations = max(locations, int64(a.Location)+1)
		offset = max(offset, int64(a.Offset))
	}
	for _, b := range state.Bindings {
		bindings = max(bindings, int64(b.Binding)+1)
		stride = max(stride, int64(b.Stride))
	}
	c.limit(nil, "maxVertexInputAttributes", locations, "in the vertex input state").
		VUID = "VUID-VkVertexInputAttributeDescription-location-00620"
	c.limit(nil, vulkan.AttributeOffset.Key, offset, "")
	c.limit(nil, vulkan.VertexBindings.Key, bindings, "")
	if !state.DynamicStride {
		c.limit(nil, vulkan.VertexStride.Key, stride, "")
		c.measureStrides(state)
	}
}

// measureStrides is for the portability subset.
func (c *checker) measureStrides(state *VertexInput) {
	if len(state.Bindings) == 0 {
		return
	}
	worst := int64(state.Bindings[0].Stride)
	for _, b := range state.Bindings {
		if stride := int64(b.Stride); stride == 0 || worst != 0 && vulkan.StrideAlignment.Harder(stride, worst) {
			worst = stride
		}
	}
	limit := vulkan.StrideAlignment
	if worst == 0 {
		limit = vulkan.LeastStride
	}
	f := overLimit(worst, "", limit.Key)
	f.Unless[0].Demand = needs.ForLimit(limit, worst)
	c.Findings = append(c.Findings, f)
}

func (c *checker) measureRendering() {
	c.limit(nil, vulkan.Viewports.Key, int64(c.Viewports), "")
	views := int64(bits.Len32(c.ViewMask))
	c.limit(nil, vulkan.Views.Key, views, "")
	if mesh := find(c.Stages, Mesh); mesh != nil {
		c.limit(mesh, vulkan.MeshViews.Key, views, "")
	}
	c.limit(nil, "maxColorAttachments", int64(c.ColorAttachments), "the pipeline's colour attachments")
}
