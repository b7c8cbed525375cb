//go:build linux && (amd64 || arm64)

package main

import (
	"github.com/spvdb/spvdb/internal/gpu/vk"
)

func (c *compilation) graphicsPipeline(stages []vk.PipelineShaderStageCreateInfo, layout uintptr) uintptr {
	dynamic := []uint32{vk.DynamicStateViewport, vk.DynamicStateScissor}
	if c.DynamicStride {
		dynamic = append(dynamic, vk.DynamicStateVertexInputBindingStride)
	}
	info := vk.GraphicsPipelineCreateInfo{
		Flags: c.flags, StageCount: count(stages), PStages: first(stages), Layout: layout,
		RenderPass:          create(c, c.renderPass(), c.CreateRenderPass2, c.DestroyRenderPass),
		PVertexInputState:   c.vertexInput(),
		PInputAssemblyState: vk.PipelineInputAssemblyStateCreateInfo{Topology: c.Topology}.Typed(),
		PTessellationState:  vk.PipelineTessellationStateCreateInfo{PatchControlPoints: c.PatchControlPoints}.Typed(),
		PViewportState:      vk.PipelineViewportStateCreateInfo{ViewportCount: 1, ScissorCount: 1}.Typed(),
		PRasterizationState: vk.PipelineRasterizationStateCreateInfo{RasterizerDiscardEnable: bool32(c.Discards), LineWidth: 1}.Typed(),
		PMultisampleState:   vk.PipelineMultisampleStateCreateInfo{RasterizationSamples: c.Samples, AlphaToCoverageEnable: bool32(c.AlphaToCoverage)}.Typed(),
		PDepthStencilState: vk.PipelineDepthStencilStateCreateInfo{
			DepthTestEnable: 1, DepthWriteEnable: 1, DepthCompareOp: vk.CompareOpLess, StencilTestEnable: 1,
		}.Typed(),
		PColorBlendState: c.blending(),
		PDynamicState:    vk.PipelineDynamicStateCreateInfo{DynamicStateCount: count(dynamic), PDynamicStates: first(dynamic)}.Typed(),
	}
	return createPipeline(c, info.Typed(), c.CreateGraphicsPipelines)
}

func (c *compilation) vertexInput() *vk.PipelineVertexInputStateCreateInfo {
	var bindings []vk.VertexInputBindingDescription
	for _, b := range c.VertexBindings {
		bindings = append(bindings, vk.VertexInputBindingDescription{Binding: b.Binding, Stride: b.Stride})
	}
	var attributes []vk.VertexInputAttributeDescription
	for _, a := range c.Attributes {
		attributes = append(attributes, vk.VertexInputAttributeDescription{
			Location: a.Location, Binding: a.Binding, Format: a.Format, Offset: a.Offset,
		})
	}
	return vk.PipelineVertexInputStateCreateInfo{
		VertexBindingDescriptionCount: count(bindings), PVertexBindingDescriptions: first(bindings),
		VertexAttributeDescriptionCount: count(attributes), PVertexAttributeDescriptions: first(attributes),
	}.Typed()
}

func (c *compilation) blending() *vk.PipelineColorBlendStateCreateInfo {
	const everyComponent = 0xf
	attachments := make([]vk.PipelineColorBlendAttachmentState, len(c.ColorFormats))
	for i := range attachments {
		attachments[i].ColorWriteMask = everyComponent
	}
	if c.DualSource && len(attachments) > 0 { // or else the second output would be deleted
		a := &attachments[0]
		a.BlendEnable, a.SrcColorBlendFactor, a.SrcAlphaBlendFactor = 1, vk.BlendFactorOne, vk.BlendFactorOne
		a.DstColorBlendFactor, a.DstAlphaBlendFactor = vk.BlendFactorSrc1Color, vk.BlendFactorSrc1Alpha
	}
	return vk.PipelineColorBlendStateCreateInfo{AttachmentCount: count(attachments), PAttachments: first(attachments)}.Typed()
}

// renderPass has one subpass. Dynamic rendering would not do for input attachments.
func (c *compilation) renderPass() *vk.RenderPassCreateInfo2 {
	var attachments []vk.AttachmentDescription2
	attach := func(formats ...uint32) (references []vk.AttachmentReference2) {
		for _, format := range formats {
			reference := vk.AttachmentReference2{Attachment: vk.AttachmentUnused, Layout: vk.ImageLayoutGeneral, AspectMask: vk.ImageAspectColorBit}
			if format != 0 {
				reference.Attachment = count(attachments)
				attachments = append(attachments, *vk.AttachmentDescription2{
					Format: format, Samples: c.Samples, InitialLayout: vk.ImageLayoutGeneral, FinalLayout: vk.ImageLayoutGeneral,
				}.Typed())
			}
			references = append(references, *reference.Typed())
		}
		return references
	}
	colors, inputs, depth := attach(c.ColorFormats...), attach(c.InputFormats...), attach(vk.FormatD32SfloatS8Uint)
	subpass := vk.SubpassDescription2{
		ViewMask:             c.ViewMask,
		ColorAttachmentCount: count(colors), PColorAttachments: first(colors),
		InputAttachmentCount: count(inputs), PInputAttachments: first(inputs),
		PDepthStencilAttachment: first(depth),
	}
	return vk.RenderPassCreateInfo2{
		AttachmentCount: count(attachments), PAttachments: first(attachments), SubpassCount: 1, PSubpasses: subpass.Typed(),
	}.Typed()
}
