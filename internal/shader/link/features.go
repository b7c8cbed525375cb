package link

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
)

var featureRule = &Rule{Rule: finding.Feature, check: checkFeatures}

// lacking returns a finding for the targets without the feature.
func lacking(feature *vulkan.Feature, reason string) Finding {
	f := Finding{Rule: finding.Feature.Name, Severity: finding.Error, Subject: feature.Key.Name(), VUID: feature.VUID, Reason: reason}
	f.unlessOffered(feature)
	return f
}

// ask needs a feature for a stage, or with nil for the pipeline's state. The result may be changed until the next call.
func (c *checker) ask(s *Stage, feature *vulkan.Feature, reason string) *Finding {
	f := lacking(feature, reason)
	f.Stage = s
	c.Findings = append(c.Findings, f)
	return &c.Findings[len(c.Findings)-1]
}

func checkFeatures(c *checker) {
	for _, number := range c.Features {
		if feature := vulkan.StateFeature(number); feature != nil {
			c.ask(nil, feature, feature.When)
		}
	}
	for _, s := range c.ownStages() {
		c.askForSubgroups(s)
	}
	if a := c.Assembly; a != nil && !a.IsDynamic && a.Topology.primitive().adjacency {
		c.ask(nil, vulkan.FeatureByKey("geometryShader"), "the topology has adjacency").
			VUID = "VUID-VkPipelineInputAssemblyStateCreateInfo-topology-00429"
	}
	if s := find(c.ownStages(), Fragment); s.runs() && slices.Contains(c.Features, vulkan.DynamicRendering.Number()) {
		c.askForLocalRead(s)
	}
	if c.ViewMask != 0 {
		c.askForViews()
	}
	if c.VertexInput != nil && !c.VertexInput.DynamicStride {
		c.askForAccessBeyondStride(c.VertexInput)
	}
}

func (c *checker) askForLocalRead(s *Stage) {
	if slices.ContainsFunc(s.Shader.descriptors, func(d descriptor) bool { return d.kind == reflect.InputAttachment }) {
		c.ask(s, vulkan.FeatureByKey("dynamicRenderingLocalRead"), fmt.Sprintf("%v reads an input attachment, and there is no render pass", s)).
			VUID = Graphics.vuid("renderPass-06061")
	}
}

func (c *checker) askForViews() {
	c.ask(nil, vulkan.Multiview, vulkan.Multiview.When)
	askIf := func(bits Stages, feature *vulkan.Feature) {
		if s := find(c.Stages, bits); s != nil {
			c.ask(s, feature, feature.When)
		}
	}
	askIf(tessellation, vulkan.MultiviewTessellation)
	askIf(Geometry, vulkan.MultiviewGeometry)
	askIf(Mesh, vulkan.MultiviewMesh)
}

func (c *checker) askForAccessBeyondStride(state *VertexInput) {
	for _, a := range state.Attributes {
		format, _ := a.Format.Spec()
		end := int64(a.Offset) + int64(format.Bytes)
		for _, b := range state.Bindings {
			if b.Binding == a.Binding && end > int64(b.Stride) {
				c.ask(nil, vulkan.AccessBeyondStride,
					fmt.Sprintf("the attribute at location %d takes %d bytes of a stride of %d", a.Location, end, b.Stride))
				return
			}
		}
	}
}
