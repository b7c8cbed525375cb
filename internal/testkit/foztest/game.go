package foztest

import (
	"fmt"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// fixedState is as long as the state that a real record has and that no rule reads.
const fixedState = `"flags":0,"basePipelineHandle":"0000000000000000","basePipelineIndex":-1,"subpass":0,
"dynamicState":{"flags":0,"dynamicState":[0,1]},"inputAssemblyState":{"flags":0,"topology":3,"primitiveRestartEnable":0},
"multisampleState":{"flags":0,"rasterizationSamples":1,"sampleShadingEnable":0,"minSampleShading":0.0},
"rasterizationState":{"flags":0,"depthBiasConstantFactor":0.0,"depthBiasSlopeFactor":0.0,"depthBiasClamp":0.0,
"depthBiasEnable":0,"depthClampEnable":0,"polygonMode":0,"rasterizerDiscardEnable":0,"frontFace":0,"lineWidth":1.0},
"colorBlendState":{"flags":0,"logicOp":0,"logicOpEnable":0,"blendConstants":[0.0,0.0,0.0,0.0],
"attachments":[{"dstAlphaBlendFactor":0,"srcAlphaBlendFactor":0,"colorWriteMask":15,"blendEnable":0}]},
"vertexInputState":{"flags":0,"attributes":[{"location":0,"binding":0,"offset":0,"format":109},
{"location":1,"binding":0,"offset":16,"format":103}],"bindings":[{"binding":0,"stride":32,"inputRate":0}]}`

// Game returns an archive of sound graphics pipelines, over a tenth as many modules and a hundredth
// as many layouts. Each pipeline specializes its fragment shader in a way of its own.
func Game(pipelines int) []byte {
	const vertex, fragment, combinedSampler, uniformBuffer = 1, 16, 1, 6
	pairs, layouts := pipelines/20, pipelines/100
	var entries []Entry
	for i := range pairs {
		own := fmt.Sprintf("%%_ = OpCopyObject %%u32 %%u32(%d)", i)
		entries = append(entries,
			Module(1+2*i, spvtest.Shader("Vertex", own, varyings("Input", 2), varyings("Output", 6),
				spvtest.Block("Camera", "view vec4<f32> 0"), spvtest.Use("camera", "Uniform", "Camera"), spvtest.At("camera", 0, 0))),
			Module(2+2*i, spvtest.Shader("Fragment", own, varyings("Input", 6), varyings("Output", 1),
				"%n = OpSpecConstant %u32 64; OpDecorate %n SpecId 0; %list = OpTypeArray %sampled<2D> %n",
				"%seed = OpSpecConstant %u32 0; OpDecorate %seed SpecId 1",
				spvtest.Use("maps", "UniformConstant", "list"), spvtest.At("maps", 0, 1))))
	}
	for i := 1; i <= layouts; i++ {
		entries = append(entries,
			SetLayout(i, 0, Binding(0, uniformBuffer, 1, vertex), Binding(1, combinedSampler, 8, fragment)),
			Layout(i, []int{i}, Range(vertex, 0, 64)))
	}
	for i := range pipelines {
		const stride = 7919 // a prime, to spread the pairs over the archive
		stages := Stages(
			Stage(vertex, 1+2*(i%pairs)),
			Stage(fragment, 2+2*(i*stride%pairs), Specialized(uint32(1+i%8), uint32(i))))
		entries = append(entries, Graphics(1+i, 1+i%layouts, stages, fixedState))
	}
	return Archive(entries...)
}

func varyings(class string, count int) (text string) {
	for i := range count {
		name, location := fmt.Sprint(class, i), fmt.Sprint("Location ", i)
		if class == "Input" {
			text += spvtest.Use(name, class, "vec4<f32>", location)
		} else {
			text += spvtest.Declare(name, class, "vec4<f32>", location) + "OpStore %" + name + " %null<vec4<f32>>\n"
		}
	}
	return text
}
