package recorded

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// Values of VkDynamicState.
const (
	dynamicLineWidth        = 2
	dynamicBias             = 3
	dynamicStencilReference = 8
	dynamicRate             = 1000226000
	dynamicCullMode         = 1000267000 // the first of extended dynamic state
	dynamicTopology         = 1000267002
	dynamicViewportCount    = 1000267003
	dynamicStride           = 1000267005
	dynamicBoundsTest       = 1000267009
	dynamicStencilTest      = 1000267010
	dynamicStencilOp        = 1000267011 // the last of it
	dynamicVertexInput      = 1000352000
	dynamicControlPoints    = 1000377000
	dynamicDiscard          = 1000377001
	dynamicBiasSwitch       = 1000377002
	dynamicLogicOp          = 1000377003
	dynamicRestart          = 1000377004
	dynamicDomainOrigin     = 1000455002 // the first of extended dynamic state 3
	dynamicDepthClamp       = 1000455003
	dynamicPolygonMode      = 1000455004
	dynamicAlphaToCoverage  = 1000455007
	dynamicAlphaToOne       = 1000455008
	dynamicLogicOpSwitch    = 1000455009
	dynamicBlendSwitch      = 1000455010
	dynamicBlendEquation    = 1000455011
	dynamicWriteMask        = 1000455012
	dynamicRateImage        = 1000455030
)

// Values of VkPolygonMode and VkBlendFactor.
const (
	polygonLines  = 1
	polygonPoints = 2

	constantAlpha         = 12
	oneMinusConstantAlpha = 13
	firstSecondSource     = 15
	lastSecondSource      = 18
)

// rawState is a graphics pipeline's fixed-function state. What a record lacks asks nothing of a device.
type rawState struct {
	RenderPass       reference
	DynamicState     struct{ DynamicState []int64 }
	VertexInputState *struct {
		Attributes []link.Attribute
		Bindings   []link.VertexBinding
		PNext      chain
	}
	InputAssemblyState *struct {
		Topology               link.Topology
		PrimitiveRestartEnable uint32
	}
	TessellationState struct{ PatchControlPoints uint32 }
	ViewportState     struct {
		ViewportCount uint32
		PNext         chain
	}
	RasterizationState struct {
		RasterizerDiscardEnable, DepthClampEnable, DepthBiasEnable, PolygonMode, CullMode uint32

		DepthBiasClamp float32
		LineWidth      *float32
	}
	MultisampleState  struct{ SampleShadingEnable, AlphaToOneEnable, AlphaToCoverageEnable uint32 }
	DepthStencilState struct {
		DepthBoundsTestEnable, StencilTestEnable uint32

		Front, Back struct{ Reference uint32 }
	}
	ColorBlendState struct {
		LogicOpEnable uint32
		Attachments   []rawBlend
	}
}

type rawBlend struct {
	BlendEnable, ColorWriteMask uint32
	blendEquation
}

type blendEquation struct {
	SrcColorBlendFactor, DstColorBlendFactor, ColorBlendOp uint32
	SrcAlphaBlendFactor, DstAlphaBlendFactor, AlphaBlendOp uint32
}

type rawRendering struct {
	ViewMask               uint32
	ColorAttachmentFormats []int64
}

// isStatic reports whether none of these states is dynamic.
func (raw *rawState) isStatic(states ...int64) bool {
	return !slices.ContainsFunc(states, func(state int64) bool { return slices.Contains(raw.DynamicState.DynamicState, state) })
}

// use notes that the pipeline needs a feature, if it does.
func (p *pipeline) use(f *vulkan.Feature, does bool) {
	if does && !slices.Contains(p.Features, f.Number()) {
		p.Features = append(p.Features, f.Number())
	}
}

func (p *pipeline) has(bit link.Stages) bool {
	return slices.ContainsFunc(p.Stages, func(s stage) bool { return s.Bit == bit })
}

// readState keeps the state of these parts that is not dynamic. rendering may be nil.
func (raw *rawState) readState(p *pipeline, parts uint32, rendering *rawRendering) error {
	for _, state := range raw.DynamicState.DynamicState {
		feature := dynamicFeature(state)
		p.use(feature, feature != nil)
	}
	if parts&preRasterizationPart != 0 {
		raw.readRasterization(p)
	}
	if !p.Discards {
		raw.readFragmentState(p, parts)
	}
	if rendering != nil && raw.RenderPass == "" && parts&^vertexInputPart != 0 {
		p.use(vulkan.DynamicRendering, true)
		p.ViewMask = rendering.ViewMask
		p.ColorAttachments = max(p.ColorAttachments, uint32(len(rendering.ColorAttachmentFormats)))
	}
	if parts&vertexInputPart == 0 || p.has(link.Mesh) {
		return nil
	}
	raw.readAssembly(p)
	return raw.readVertexInput(p)
}

// dynamicFeature returns the feature that lets a state be dynamic, or nil.
func dynamicFeature(state int64) *vulkan.Feature {
	switch third := state - dynamicDomainOrigin; {
	case dynamicCullMode <= state && state <= dynamicStencilOp:
		return vulkan.ExtendedDynamicState
	case state == dynamicDiscard, state == dynamicBiasSwitch, state == dynamicRestart:
		return vulkan.ExtendedDynamicState2
	case state == dynamicLogicOp:
		return vulkan.DynamicLogicOp
	case state == dynamicControlPoints:
		return vulkan.DynamicControlPoints
	case state == dynamicVertexInput:
		return vulkan.DynamicVertexInput
	case 0 <= third && third < int64(len(vulkan.ExtendedDynamicState3)):
		return vulkan.ExtendedDynamicState3[third]
	}
	return nil
}

func (raw *rawState) readVertexInput(p *pipeline) error {
	state := raw.VertexInputState
	if state == nil || !raw.isStatic(dynamicVertexInput) {
		return nil
	}
	p.VertexInput = &link.VertexInput{Attributes: state.Attributes, Bindings: state.Bindings, DynamicStride: !raw.isStatic(dynamicStride)}
	var divisors struct{ VertexBindingDivisors []struct{ Divisor uint32 } }
	err := state.PNext.read(map[int64]any{divisorsStructure: &divisors})
	for _, d := range divisors.VertexBindingDivisors {
		p.use(vulkan.ZeroDivisor, d.Divisor == 0)
		p.use(vulkan.Divisor, d.Divisor != 1)
	}
	return err
}

func (raw *rawState) readAssembly(p *pipeline) {
	state := raw.InputAssemblyState
	if state == nil {
		return
	}
	p.Assembly = &link.Assembly{Topology: state.Topology, IsDynamic: !raw.isStatic(dynamicTopology)}
	if p.Assembly.IsDynamic {
		return
	}
	restarts := state.PrimitiveRestartEnable != 0 && raw.isStatic(dynamicRestart)
	p.use(vulkan.ListRestart, restarts && state.Topology.IsList())
	p.use(vulkan.PatchRestart, restarts && state.Topology == link.PatchList)
	p.use(vulkan.TriangleFans, state.Topology == link.TriangleFan)
}

func (raw *rawState) readRasterization(p *pipeline) {
	state := raw.RasterizationState
	p.Discards = state.RasterizerDiscardEnable != 0 && raw.isStatic(dynamicDiscard)
	if p.has(link.TessellationControl) && raw.isStatic(dynamicControlPoints) {
		p.PatchControlPoints = raw.TessellationState.PatchControlPoints
	}
	if count := raw.ViewportState.ViewportCount; count > 1 && !p.Discards && raw.isStatic(dynamicViewportCount) {
		p.use(vulkan.SeveralViewports, true)
		p.Viewports = count
	}
	if raw.isStatic(dynamicPolygonMode) {
		p.use(vulkan.NonSolidFill, state.PolygonMode == polygonLines || state.PolygonMode == polygonPoints)
		p.use(vulkan.PointPolygons, state.PolygonMode == polygonPoints && !p.Discards)
	}
	p.use(vulkan.DepthClamp, state.DepthClampEnable != 0 && raw.isStatic(dynamicDepthClamp))
	p.use(vulkan.WideLines, state.LineWidth != nil && *state.LineWidth != 1 && raw.isStatic(dynamicLineWidth))
	p.use(vulkan.BiasClamp, state.DepthBiasEnable != 0 && state.DepthBiasClamp != 0 && raw.isStatic(dynamicBias, dynamicBiasSwitch))
}

func (raw *rawState) readFragmentState(p *pipeline, parts uint32) {
	if parts&(fragmentPart|outputPart) != 0 {
		state := raw.MultisampleState
		p.use(vulkan.SampleShading, state.SampleShadingEnable != 0)
		p.use(vulkan.AlphaToOne, state.AlphaToOneEnable != 0 && raw.isStatic(dynamicAlphaToOne))
		p.AlphaToCoverage = state.AlphaToCoverageEnable != 0 && raw.isStatic(dynamicAlphaToCoverage)
	}
	if parts&fragmentPart != 0 {
		state := raw.DepthStencilState
		p.use(vulkan.DepthBounds, state.DepthBoundsTestEnable != 0 && raw.isStatic(dynamicBoundsTest))
		showsBothFaces := parts&preRasterizationPart != 0 && raw.RasterizationState.CullMode == 0
		differs := state.StencilTestEnable != 0 && state.Front != state.Back
		p.use(vulkan.SeparateStencil, showsBothFaces && differs && raw.isStatic(dynamicCullMode, dynamicStencilTest, dynamicStencilReference))
	}
	if parts&outputPart != 0 {
		raw.readBlending(p)
	}
}

func (raw *rawState) readBlending(p *pipeline) {
	state := raw.ColorBlendState
	p.ColorAttachments = uint32(len(state.Attachments))
	p.use(vulkan.LogicOp, state.LogicOpEnable != 0 && raw.isStatic(dynamicLogicOpSwitch))
	for _, attachment := range state.Attachments {
		a := raw.staticBlend(attachment)
		p.use(vulkan.IndependentBlend, a != raw.staticBlend(state.Attachments[0]))
		for i, factor := range []uint32{a.SrcColorBlendFactor, a.DstColorBlendFactor, a.SrcAlphaBlendFactor, a.DstAlphaBlendFactor} {
			p.use(vulkan.SecondSource[i], firstSecondSource <= factor && factor <= lastSecondSource)
		}
		for i, factor := range []uint32{a.SrcColorBlendFactor, a.DstColorBlendFactor} {
			p.use(vulkan.ConstantAlpha[i], factor == constantAlpha || factor == oneMinusConstantAlpha)
		}
	}
}

// staticBlend clears what is dynamic.
func (raw *rawState) staticBlend(b rawBlend) rawBlend {
	if !raw.isStatic(dynamicBlendSwitch) {
		b.BlendEnable = 0
	}
	if !raw.isStatic(dynamicBlendEquation) {
		b.blendEquation = blendEquation{}
	}
	if !raw.isStatic(dynamicWriteMask) {
		b.ColorWriteMask = 0
	}
	return b
}
