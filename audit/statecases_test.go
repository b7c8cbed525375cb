package audit_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// stateCase is a pipeline that breaks a rule and one that does not. With needs, they are the same
// pipeline, on a device without that feature and with it.
type stateCase struct {
	rule      string // the number of its VUID
	good, bad recipe
	needs     string
	warns     bool

	minor         int
	with, without []string // as in [device]
	beside        []string // features that the case needs too
	dependents    []string // features that no device has without the one that is needed

	layerRaises    string // in place of rule
	beyondLayer    bool   // the layer does not check it
	beyondLavapipe bool
}

func code(model string, text ...string) stageCode {
	return stageCode{stageBits[model], spvtest.Shader(model, text...)}
}

func modes(list ...string) (text string) {
	for _, mode := range list {
		text += "OpExecutionMode %main " + mode + "\n"
	}
	return text
}

func writes(builtIn, typ, value string) string {
	return spvtest.Declare(builtIn, "Output", typ, "BuiltIn "+builtIn) + fmt.Sprintf("OpStore %%%s %%%s(%s)\n", builtIn, typ, value)
}

func vertex(text ...string) stageCode { return code("Vertex", text...) }

func fragment(text ...string) stageCode {
	return code("Fragment", append(text, modes("OriginUpperLeft"))...)
}

func control(list ...string) stageCode {
	return code("TessellationControl", "OpCapability Tessellation", modes(list...))
}

func evaluation(list ...string) stageCode {
	return code("TessellationEvaluation", "OpCapability Tessellation", modes(list...))
}

func geometry(input, output string, text ...string) stageCode {
	return code("Geometry", append(text, "OpCapability Geometry; OpEmitVertex", modes(input, output, "OutputVertices 3", "Invocations 1"))...)
}

func compute(width int) stageCode {
	return code("GLCompute", modes(fmt.Sprint("LocalSize ", width, " 1 1")))
}

const meshShading = `Version 1.4; OpCapability MeshShadingEXT; OpExtension "SPV_EXT_mesh_shader"`

// listed assembles a shader whose entry point lists one more variable, if there is one.
func listed(model, variable, end string, text ...string) stageCode {
	frame := fmt.Sprintf(`OpMemoryModel Logical GLSL450; OpEntryPoint %s %%main "main" %s`, model, variable)
	body := "%main = OpFunction %void None %fn<>; %_ = OpLabel\n" + strings.Join(text, "\n") + "\n" + end + "; OpFunctionEnd"
	return stageCode{stageBits[model], spvtest.Assemble(frame + "\n" + body)}
}

func mesh(variable string, text ...string) stageCode {
	own := modes("LocalSize 1 1 1", "OutputTrianglesEXT", "OutputVertices 3", "OutputPrimitivesEXT 1")
	return listed("MeshEXT", variable, "OpReturn", append(text, meshShading, own, "OpSetMeshOutputsEXT %u32(3) %u32(1)")...)
}

func meshReading(payload string) stageCode {
	return mesh("%payload", spvtest.Use("payload", "TaskPayloadWorkgroupEXT", payload))
}

func task(payload string) stageCode {
	variable, text := "", ""
	if payload != "" {
		variable, text = "%payload", spvtest.Declare("payload", "TaskPayloadWorkgroupEXT", payload)
	}
	return listed("TaskEXT", variable, "OpEmitMeshTasksEXT %u32(1) %u32(1) %u32(1) "+variable, meshShading, modes("LocalSize 1 1 1"), text)
}

func ray(model string) stageCode {
	return code(model+"KHR", `Version 1.4; OpCapability RayTracingKHR; OpExtension "SPV_KHR_ray_tracing"`)
}

func of(stages ...stageCode) recipe { return recipe{stages: stages} }

func (r recipe) set(settings ...string) recipe {
	r.settings = strings.Join(append(settings, r.settings), " ")
	return r
}

func fault(rule string, good, bad recipe) stateCase {
	return stateCase{rule: rule, good: good, bad: bad}
}

func needing(rule, feature string, r recipe) stateCase {
	return stateCase{rule: rule, good: r, bad: r, needs: feature}
}

func (c stateCase) on(extensions ...string) stateCase {
	c.with = extensions
	return c
}

func (c stateCase) but(change func(*stateCase)) stateCase {
	change(&c)
	return c
}

func beyondLavapipe(c *stateCase) { c.beyondLavapipe = true }
func beyondLayer(c *stateCase)    { c.beyondLayer = true }
func noDefaultSize(c *stateCase)  { c.without = []string{"maintenance5"} }
func warns(c *stateCase)          { c.warns = true }

func layerRaises(rule string) func(*stateCase) { return func(c *stateCase) { c.layerRaises = rule } }

func takingAlong(features ...string) func(*stateCase) {
	return func(c *stateCase) { c.dependents = features }
}

func beside(features ...string) func(*stateCase) { return func(c *stateCase) { c.beside = features } }

func stateCases() []stateCase {
	return slices.Concat(stageCases(), subgroupCases(), fixedFunctionCases(), setLayoutCases(), groupCases())
}

const (
	topology        = "inputAssemblyState.topology="
	dynamicTopology = "dynamic=1000267002"
	strip           = "OutputTriangleStrip"
)

func stageCases() []stateCase {
	v, f, size := vertex(), fragment(), "OutputVertices 3"
	c, e, g := control(size), evaluation("Triangles"), geometry("Triangles", strip)
	tessellated, plain := of(v, c, e, f), of(v, f)
	sized := "OpCapability GeometryPointSize\n" + writes("PointSize", "f32", "1")
	sizedVertex := vertex(writes("PointSize", "f32", "1"))
	sizedPoints := code("TessellationEvaluation", "OpCapability TessellationPointSize", modes("Quads", "PointMode"), writes("PointSize", "f32", "1"))
	readsID := fragment("OpCapability Geometry", spvtest.Use("id", "Input", "i32", "BuiltIn PrimitiveId", "Flat"))
	meshID := mesh("%id", spvtest.Declare("id", "Output", "array<i32,1>", "BuiltIn PrimitiveId", "PerPrimitiveEXT"),
		"%p = OpAccessChain %ptr<Output,i32> %id %u32(0); OpStore %p %i32(0)")
	feedback := "OpCapability TransformFeedback\n" + modes("Xfb")
	drawIndex := mesh("%i", "OpCapability DrawParameters", spvtest.Use("i", "Input", "i32", "BuiltIn DrawIndex"))
	colour := func(typ string) recipe {
		return of(v, fragment(spvtest.Declare("o", "Output", typ, "Location 0"))).set("multisampleState.alphaToCoverageEnable=1")
	}
	layered := of(v, geometry("Triangles", strip, writes("Layer", "i32", "0")), f)
	return []stateCase{
		fault("06897", plain, of(v, v, f)),
		fault("02095", plain, of(v, mesh(""), f)),
		fault("02096", of(task(""), mesh(""), f), of(task(""), f)),
		fault("00729", tessellated, of(v, c, f)),
		fault("00730", tessellated, of(v, e, f).set(topology+"10")),
		fault("00732", of(v, control(size, "Quads"), evaluation(), f), of(v, c, evaluation(), f)),
		fault("00733", of(v, control(size, "Triangles"), e, f), of(v, control(size, "Quads"), e, f)),
		fault("00734", of(v, control(), evaluation("Quads", size), f), of(v, control(), e, f)),
		fault("00735", of(v, c, evaluation("Quads", size), f), of(v, c, evaluation("Quads", "OutputVertices 4"), f)),
		fault("08888", tessellated, tessellated.set(topology+"3")),
		fault("08888", tessellated.set(dynamicTopology), tessellated.set(topology+"3", dynamicTopology)),
		fault("08889", plain, plain.set(topology+"10")),
		fault("00738", of(v, g, f).set(topology+"4"), of(v, g, f).set(topology+"1")),
		fault("00738", of(v, g, f).set(topology+"8", dynamicTopology), of(v, g, f).set(topology+"8")).but(warns).but(beyondLayer),
		fault("00739", of(v, c, e, g, f), of(v, c, evaluation("Isolines"), g, f)),
		fault("00739", of(v, c, evaluation("Quads", "PointMode"), geometry("InputPoints", strip), f), of(v, c, e, geometry("InputPoints", strip), f)),
		fault("00740", of(v, geometry("Triangles", strip, writes("PrimitiveId", "i32", "0")), readsID), of(v, g, readsID)).but(warns).but(beyondLayer),
		fault("06264", of(meshID, readsID), of(mesh(""), readsID)).but(warns).but(beyondLayer),
		fault("12380", of(task("u32"), meshReading("u32"), f), of(task(""), meshReading("u32"), f)).but(layerRaises("10883")),
		fault("12380", of(task("u32"), mesh(""), f), of(meshReading("u32"), f)).but(layerRaises("10883")),
		fault("12380", of(task("vec2<u32>"), meshReading("vec2<u32>"), f), of(task("u32"), meshReading("vec2<u32>"), f)).but(layerRaises("10883")),
		fault("09631", of(drawIndex, f), of(task(""), drawIndex, f)),
		fault("02318", of(vertex(feedback), f), of(vertex(feedback), g, f)),
		fault("02322", of(mesh(""), f), of(mesh("", feedback), f)),
		fault("08773", of(sizedVertex, f).set(topology+"0"), plain.set(topology+"0")).but(noDefaultSize),
		fault("08773", plain.set(dynamicTopology), plain.set(topology+"0", dynamicTopology)).but(noDefaultSize),
		fault("07723", of(v, c, sizedPoints, f), of(v, c, evaluation("Quads", "PointMode"), f)).but(noDefaultSize).but(warns),
		fault("08776", of(v, geometry("Triangles", "OutputPoints", sized), f), of(v, geometry("Triangles", "OutputPoints"), f)).
			but(noDefaultSize).but(warns),
		fault("08891", colour("vec4<f32>"), colour("vec3<f32>")),
		fault("06059", layered.set("viewMask=0"), layered.set("viewMask=3")),
		needing("06577", "multiview", plain.set("viewMask=3")).
			but(takingAlong("multiviewGeometryShader", "multiviewTessellationShader", "multiviewMeshShader")),
		needing("06057", "multiviewTessellationShader", tessellated.set("viewMask=3")),
		needing("06058", "multiviewGeometryShader", of(v, g, f).set("viewMask=3")),
		needing("07720", "multiviewMeshShader", of(mesh(""), f).set("viewMask=1")).but(beyondLavapipe),
		fault("12326", of(mesh(""), f).set("viewMask=1"), of(mesh(""), f).set("viewMask=2")).but(beside("multiviewMeshShader")).but(beyondLavapipe),
		fault("06578", plain.set("viewMask=32"), plain.set("viewMask=1073741824")),
	}
}

func subgroupCases() []stateCase {
	const varying, full, both = "firstStage.flags=1", "firstStage.flags=2", "firstStage.flags=3"
	const size = "firstStage.requiredSubgroupSize="
	matrix := func(width int) stageCode {
		return code("GLCompute", modes(fmt.Sprint("LocalSize ", width, " 1 1")), `Version 1.6; OpMemoryModel Logical Vulkan
			OpCapability CooperativeMatrixKHR; OpCapability VulkanMemoryModel; OpCapability Float16; OpExtension "SPV_KHR_cooperative_matrix"
			%M = OpTypeCooperativeMatrixKHR %f16 %u32(3) %u32(8) %u32(8) %u32(0); %_ = OpCompositeConstruct %M %null<f16>`)
	}
	whole, ragged := of(compute(16)), of(compute(12))
	return []stateCase{
		needing("02784", "subgroupSizeControl", whole.set(varying)),
		needing("02785", "computeFullSubgroups", whole.set(full)),
		fault("08988", whole.set(full), of(vertex(), fragment()).set(full)),
		fault("02754", whole.set(size+"8"), whole.set(size+"8", varying)),
		fault("02755", of(fragment(), vertex()).set(size+"8"), of(vertex(), fragment()).set(size+"8")).but(beyondLayer),
		fault("02755", whole.set(size+"8"), of(mesh(""), fragment()).set(size+"8")),
		fault("02757", ragged.set(size+"8"), ragged.set(size+"8", full)),
		fault("02758", whole.set(both), ragged.set(both)),
		fault("02759", whole.set(full), ragged.set(full)),
		fault("08987", of(matrix(16)).set(size+"8"), of(matrix(12)).set(size+"8")),
		fault("02760", whole.set(size+"8"), whole.set(size+"12")),
	}
}

func fixedFunctionCases() []stateCase {
	const restart, restarts = "inputAssemblyState.primitiveRestartEnable=1", "VK_EXT_primitive_topology_list_restart"
	const second, third = "VK_EXT_extended_dynamic_state2", "VK_EXT_extended_dynamic_state3"
	p := of(vertex(), fragment())
	tessellated := of(vertex(), control("OutputVertices 3"), evaluation("Quads"), fragment())
	without := func(feature string) func(*stateCase) { return func(c *stateCase) { c.without = []string{feature} } }
	readsAttachment := fragment("OpCapability InputAttachment; %I = OpTypeImage %f32 SubpassData 0 0 0 2 Unknown",
		spvtest.Use("i", "UniformConstant", "I", "InputAttachmentIndex 0"), spvtest.At("i", 0, 0))
	at12 := func(c *stateCase) { c.minor = 2 }
	wide := p.set("rasterizationState.lineWidth=2")
	return []stateCase{
		needing("06252", "primitiveTopologyListRestart", p.set(restart)).on(restarts),
		fault("06252", p.set(restart, topology+"4"), p.set(restart)),
		needing("06253", "primitiveTopologyPatchListRestart", tessellated.set(restart)).on(restarts),
		needing("00429", "geometryShader", p.set(topology+"6")).but(takingAlong("multiviewGeometryShader")),
		needing("02228", "vertexAttributeInstanceRateZeroDivisor", p.set("divisor=0")),
		needing("02229", "vertexAttributeInstanceRateDivisor", p.set("divisor=2")).but(takingAlong("vertexAttributeInstanceRateZeroDivisor")),
		needing("01216", "multiViewport", p.set("viewportState.viewportCount=2")),
		fault("01218", p.set("viewportState.viewportCount=16"), p.set("viewportState.viewportCount=17")).but(beside("multiViewport")),
		needing("00782", "depthClamp", p.set("rasterizationState.depthClampEnable=1")),
		needing("01507", "fillModeNonSolid", p.set("rasterizationState.polygonMode=1")),
		needing("00749", "wideLines", wide),
		fault("00749", wide.set("dynamic=2"), wide).but(without("wideLines")),
		needing("00754", "depthBiasClamp", p.set("rasterizationState.depthBiasEnable=1 rasterizationState.depthBiasClamp=0.5")),
		needing("00784", "sampleRateShading", p.set("multisampleState.sampleShadingEnable=1")),
		needing("00785", "alphaToOne", p.set("multisampleState.alphaToOneEnable=1")),
		needing("00598", "depthBounds", p.set("depthStencilState.depthBoundsTestEnable=1")),
		needing("00605", "independentBlend", p.set("attachments=2 firstAttachment.colorWriteMask=1 viewMask=0")),
		needing("00606", "logicOp", p.set("colorBlendState.logicOpEnable=1")),
		needing("00608", "dualSrcBlend", p.set("firstAttachment.srcColorBlendFactor=15")),
		needing("00609", "dualSrcBlend", p.set("firstAttachment.dstColorBlendFactor=16")),
		needing("00610", "dualSrcBlend", p.set("firstAttachment.srcAlphaBlendFactor=17")),
		needing("00611", "dualSrcBlend", p.set("firstAttachment.dstAlphaBlendFactor=18")),
		needing("06576", "dynamicRendering", p.set("viewMask=0")),
		needing("06061", "dynamicRenderingLocalRead", of(vertex(), readsAttachment).set("viewMask=0 binding=0,10,1,16,0")),
		fault("09533", p.set("attachments=8 viewMask=0"), p.set("attachments=9 viewMask=0")),

		fault("03378", p, p.set(dynamicTopology)).but(at12).but(layerRaises("parameter")),
		fault("04868", p, p.set("dynamic=1000377004")).but(at12).but(layerRaises("parameter")),
		needing("04869", "extendedDynamicState2LogicOp", p.set("dynamic=1000377003")).on(second),
		needing("04870", "extendedDynamicState2PatchControlPoints", tessellated.set("dynamic=1000377000")).on(second),
		needing("04807", "vertexInputDynamicState", p.set("dynamic=1000352000")).on("VK_EXT_vertex_input_dynamic_state"),
		needing("07372", "extendedDynamicState3PolygonMode", p.set("dynamic=1000455004")).on(third),
		needing("07390", "extendedDynamicState3DepthClipNegativeOneToOne", p.set("dynamic=1000455022")).on(third),
		needing("07398", "extendedDynamicState3CoverageReductionMode", p.set("dynamic=1000455032")).but(beyondLavapipe),

		needing("04452", "triangleFans", p.set(topology+"5")).but(beyondLavapipe),
		needing("04453", "separateStencilMaskRef", p.set("depthStencilState.stencilTestEnable=1 frontReference=1")).but(beyondLavapipe),
		needing("04454", "constantAlphaColorBlendFactors", p.set("firstAttachment.srcColorBlendFactor=12")).but(beyondLavapipe),
		needing("04455", "constantAlphaColorBlendFactors", p.set("firstAttachment.dstColorBlendFactor=13")).but(beyondLavapipe),
		fault("04456", p.set("stride=12"), p.set("stride=14")).but(beyondLavapipe),
		fault("04456", p.set("stride=0 dynamic=1000267005"), p.set("stride=0")).but(beyondLavapipe),
		fault("04457", p.set("format=106 stride=12"), p.set("format=106 stride=8")).but(beyondLavapipe),
		needing("04458", "pointPolygons", p.set("rasterizationState.polygonMode=2")).but(beyondLavapipe),
	}
}

func setLayoutCases() []stateCase {
	const pushed, pooled, perStage, buffered = "setFlags=1", "setFlags=2", "setFlags=64", "setFlags=16"
	const uniform, dynamic, attachment, inline, mutable, tensor = 6, 8, 10, 1000138000, 1000351000, 1000460000
	const updated, pending, partial, variable = 1, 2, 4, 8
	binding := func(number, typ, count, flags int) string {
		return fmt.Sprintf("binding=%d,%d,%d,16,%d", number, typ, count, flags)
	}
	p := of(vertex(), fragment())
	one := func(typ, flags int) recipe { return p.set(binding(0, typ, 4, flags)) }
	updating := func(rule, class string, typ int) stateCase {
		return needing(rule, "descriptorBinding"+class+"UpdateAfterBind", one(typ, updated).set(pooled))
	}
	tensors := func(count, stages int) string { return fmt.Sprintf("binding=%d,%d,%d,%[1]d,0", stages, tensor, count) }
	return []stateCase{
		fault("00279", one(uniform, 0).set(binding(1, uniform, 1, 0)), one(uniform, 0).set(binding(0, uniform, 1, 0))),
		needing("09463", "perStageDescriptorSet", one(uniform, 0).set(perStage)).but(beyondLavapipe),
		fault("09464", one(uniform, 0).set(perStage, "binding=0,1,1,1,0"), one(uniform, 0).set(perStage, "binding=0,1,1,17,0")).but(beyondLavapipe),
		needing("10354", "pushDescriptor", one(uniform, 0).set(pushed)),
		fault("00293", one(uniform, 0).set(pushed), one(uniform, 0).set(pushed, "sets=2")),
		fault("00280", one(dynamic, 0), one(dynamic, 0).set(pushed)),
		fault("02208", one(inline, 0), one(inline, 0).set(pushed)),
		fault("04591", one(mutable, 0), one(mutable, 0).set(pushed)).but(beyondLavapipe),
		needing("04595", "mutableDescriptorType", one(mutable, 0)).but(beyondLavapipe),
		fault("08000", one(uniform, 0).set(buffered), one(dynamic, 0).set(buffered)).but(beyondLavapipe),
		fault("08004", p.set(binding(0, inline, 512, 0), buffered), p.set(binding(0, inline, 512, 0))).but(beyondLavapipe),
		needing("04604", "inlineUniformBlock", one(inline, 0)),
		fault("02209", one(inline, 0), p.set(binding(0, inline, 6, 0))),
		fault("06531", p.set(binding(0, inline, 128, 0), "sets=2"), p.set(binding(0, inline, 132, 0), "sets=2")).but(beyondLavapipe),
		fault("01510", one(attachment, 0), p.set("binding=0,10,1,17,0")),
		fault("03000", one(1, updated).set(pooled), one(1, updated)),
		fault("03001", one(dynamic, 0).set(pooled), one(dynamic, 0).set(pooled, binding(1, 1, 1, updated))),
		fault("03011", one(attachment, 0).set(pooled), one(attachment, updated).set(pooled)),
		fault("03003", one(uniform, partial).set(pushed), one(uniform, variable).set(pushed)),
		fault("03004", one(1, 0).set(binding(1, 1, 1, variable)), one(1, variable).set(binding(1, 1, 1, 0))),
		fault("03015", one(uniform, variable), one(dynamic, variable)),
		needing("03012", "descriptorBindingUpdateUnusedWhilePending", one(1, pending)),
		needing("03013", "descriptorBindingPartiallyBound", one(1, partial)),
		needing("03014", "descriptorBindingVariableDescriptorCount", one(1, variable)),
		updating("03005", "UniformBuffer", uniform),
		updating("03006", "SampledImage", 2),
		updating("03007", "StorageImage", 3),
		updating("03008", "StorageBuffer", 7),
		updating("03009", "UniformTexelBuffer", 4),
		updating("03010", "StorageTexelBuffer", 5),
		updating("02211", "InlineUniformBlock", inline),
		updating("03570", "AccelerationStructure", 1000150000).on("VK_KHR_acceleration_structure"),
		updating("09697", "StorageTensor", tensor).but(beyondLavapipe),
		fault("09698", p.set(tensors(16, 1)), p.set(tensors(17, 1))).but(beyondLavapipe),
		fault("09699", p.set(tensors(8, 1), tensors(8, 16)), p.set(tensors(8, 1), tensors(9, 16))).but(beyondLavapipe),
	}
}

func groupCases() (cases []stateCase) {
	const generation = "group=0,0,-1,-1,-1"
	p := of(ray("RayGeneration"), ray("ClosestHit"), ray("AnyHit"), ray("Intersection"), ray("Miss")).set(generation)
	for rule, groups := range map[string][2]string{
		"03474": {"0,4,-1,-1,-1", "0,1,-1,-1,-1"},
		"03475": {"0,4,-1,-1,-1", "0,4,1,-1,-1"},
		"03476": {"2,-1,1,2,3", "2,-1,1,2,-1"},
		"03477": {"1,-1,1,2,-1", "1,-1,1,2,3"},
		"03478": {"1,-1,-1,2,-1", "1,-1,9,2,-1"},
		"03479": {"1,-1,1,-1,-1", "1,-1,1,1,-1"},
	} {
		cases = append(cases, fault(rule, p.set("group="+groups[0]), p.set("group="+groups[1])))
	}
	cases = append(cases, fault("03425", p, of(ray("Miss")).set(generation)))
	for i := range cases {
		cases[i].with = []string{"VK_KHR_acceleration_structure", "VK_KHR_ray_tracing_pipeline"}
	}
	return cases
}
