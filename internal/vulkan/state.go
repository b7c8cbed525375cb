package vulkan

import "strings"

var featuresByNumber = map[string]*Feature{}

// Number returns the end of the feature's VUID. No other rule has it, now or later, so it may be stored.
func (f *Feature) Number() string { return f.VUID[strings.LastIndexByte(f.VUID, '-')+1:] }

// StateFeature returns the feature of fixed-function or dynamic state with this [Feature.Number], or nil.
func StateFeature(number string) *Feature { return featuresByNumber[number] }

func stateFeature(key Key, vuid, when string, alsoBy ...Key) *Feature {
	f := pipelineFeature(key, vuid, when, alsoBy...)
	featuresByNumber[f.Number()] = f
	return f
}

const (
	assemblyState      = "VUID-VkPipelineInputAssemblyStateCreateInfo-"
	rasterizationState = "VUID-VkPipelineRasterizationStateCreateInfo-"
	multisampleState   = "VUID-VkPipelineMultisampleStateCreateInfo-"
	depthStencilState  = "VUID-VkPipelineDepthStencilStateCreateInfo-"
	blendState         = "VUID-VkPipelineColorBlendStateCreateInfo-"
	blendAttachment    = "VUID-VkPipelineColorBlendAttachmentState-"
	divisorDescription = "VUID-VkVertexInputBindingDivisorDescription-"

	restartFeatures Key = "PrimitiveTopologyListRestartFeaturesEXT::"
)

// The features of fixed-function state.
var (
	ListRestart = stateFeature(restartFeatures+"primitiveTopologyListRestart",
		assemblyState+"topology-06252", "a list topology has primitive restart")
	PatchRestart = stateFeature(restartFeatures+"primitiveTopologyPatchListRestart",
		assemblyState+"topology-06253", "a patch list has primitive restart")
	TriangleFans = stateFeature(Portability+"triangleFans", assemblyState+"triangleFans-04452", "triangle fans are drawn")
	ZeroDivisor  = stateFeature("vertexAttributeInstanceRateZeroDivisor",
		divisorDescription+"vertexAttributeInstanceRateZeroDivisor-02228", "a vertex binding has a divisor of 0")
	Divisor = stateFeature("vertexAttributeInstanceRateDivisor",
		divisorDescription+"vertexAttributeInstanceRateDivisor-02229", "a vertex binding has a divisor other than 1")

	SeveralViewports = stateFeature("multiViewport",
		"VUID-VkPipelineViewportStateCreateInfo-viewportCount-01216", "there are several viewports")
	DepthClamp    = stateFeature("depthClamp", rasterizationState+"depthClampEnable-00782", "depth is clamped")
	NonSolidFill  = stateFeature("fillModeNonSolid", rasterizationState+"polygonMode-01507", "polygons are drawn as lines or points")
	PointPolygons = stateFeature(Portability+"pointPolygons", rasterizationState+"pointPolygons-04458", "polygons are drawn as points")
	WideLines     = stateFeature("wideLines", graphicsPipeline+"pDynamicStates-00749", "the line width is not 1")
	BiasClamp     = stateFeature("depthBiasClamp", graphicsPipeline+"pDynamicStates-00754", "the depth bias is clamped")

	SampleShading = stateFeature("sampleRateShading", multisampleState+"sampleShadingEnable-00784", "sample shading is on")
	AlphaToOne    = stateFeature("alphaToOne", multisampleState+"alphaToOneEnable-00785", "alpha to one is on")

	DepthBounds     = stateFeature("depthBounds", depthStencilState+"depthBoundsTestEnable-00598", "the depth bounds test is on")
	SeparateStencil = stateFeature(Portability+"separateStencilMaskRef", depthStencilState+"separateStencilMaskRef-04453",
		"front and back faces have different stencil references, and neither is culled")

	IndependentBlend = stateFeature("independentBlend", blendState+"pAttachments-00605", "the attachments differ in blend state")
	LogicOp          = stateFeature("logicOp", blendState+"logicOpEnable-00606", "a logic operation is on")
	// SecondSource is for the source and destination factors of colour, and then of alpha.
	SecondSource = blendFactors("dualSrcBlend", "a blend factor reads the second source", "srcColorBlendFactor-00608",
		"dstColorBlendFactor-00609", "srcAlphaBlendFactor-00610", "dstAlphaBlendFactor-00611")
	// ConstantAlpha is for the source and destination factors of colour.
	ConstantAlpha = blendFactors(Portability+"constantAlphaColorBlendFactors", "a colour's blend factor is the constant alpha",
		"constantAlphaColorBlendFactors-04454", "constantAlphaColorBlendFactors-04455")

	DynamicRendering = stateFeature("dynamicRendering", graphicsPipeline+"dynamicRendering-06576", "there is no render pass")
	GraphicsLibrary  = stateFeature("GraphicsPipelineLibraryFeaturesEXT::graphicsPipelineLibrary",
		graphicsPipeline+"graphicsPipelineLibrary-06606", "a graphics pipeline is a library",
		"ShaderEnqueueFeaturesAMDX::shaderMeshEnqueue")
)

func blendFactors(key Key, when string, rules ...string) (features []*Feature) {
	for _, rule := range rules {
		features = append(features, stateFeature(key, blendAttachment+rule, when))
	}
	return features
}

// The features of dynamic state.
var (
	ExtendedDynamicState = dynamicState("ExtendedDynamicStateFeaturesEXT::extendedDynamicState", "03378",
		"culling, topology, strides, the viewport count or a depth or stencil test", Version(3).Key())
	ExtendedDynamicState2 = dynamicState("ExtendedDynamicState2FeaturesEXT::extendedDynamicState2", "04868",
		"the switch of depth bias, primitive restart or rasterization", Version(3).Key())
	DynamicLogicOp = dynamicState("ExtendedDynamicState2FeaturesEXT::extendedDynamicState2LogicOp", "04869",
		"the logic operation")
	DynamicControlPoints = dynamicState("ExtendedDynamicState2FeaturesEXT::extendedDynamicState2PatchControlPoints", "04870",
		"the number of control points")
	DynamicVertexInput = dynamicState("VertexInputDynamicStateFeaturesEXT::vertexInputDynamicState", "04807", "vertex input")

	// ExtendedDynamicState3 is in the order of the states' numbers.
	ExtendedDynamicState3 = thirdDynamicStates("TessellationDomainOrigin-07370", "DepthClampEnable-07371", "PolygonMode-07372",
		"RasterizationSamples-07373", "SampleMask-07374", "AlphaToCoverageEnable-07375", "AlphaToOneEnable-07376",
		"LogicOpEnable-07377", "ColorBlendEnable-07378", "ColorBlendEquation-07379", "ColorWriteMask-07380",
		"RasterizationStream-07381", "ConservativeRasterizationMode-07382", "ExtraPrimitiveOverestimationSize-07383",
		"DepthClipEnable-07384", "SampleLocationsEnable-07385", "ColorBlendAdvanced-07386", "ProvokingVertexMode-07387",
		"LineRasterizationMode-07388", "LineStippleEnable-07389", "DepthClipNegativeOneToOne-07390",
		"ViewportWScalingEnable-07391", "ViewportSwizzle-07392", "CoverageToColorEnable-07393", "CoverageToColorLocation-07394",
		"CoverageModulationMode-07395", "CoverageModulationTableEnable-07396", "CoverageModulationTable-07397",
		"ShadingRateImageEnable-07400", "RepresentativeFragmentTestEnable-07399", "CoverageReductionMode-07398")
)

func dynamicState(key Key, number, what string, alsoBy ...Key) *Feature {
	return stateFeature(key, graphicsPipeline+"pDynamicStates-"+number, what+" is dynamic", alsoBy...)
}

func thirdDynamicStates(rules ...string) (features []*Feature) {
	const prefix = "extendedDynamicState3"
	for _, rule := range rules {
		name, _, _ := strings.Cut(rule, "-")
		f := stateFeature(Key("ExtendedDynamicState3FeaturesEXT::"+prefix+name), graphicsPipeline+prefix+rule, "that state is dynamic")
		f.Family = prefix + "…"
		features = append(features, f)
	}
	return features
}
