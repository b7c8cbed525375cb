package queries_test

import (
	"strings"

	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// textured has the textures near and far, the input uv and the output color.
func textured(code string) []byte {
	return Shader("Fragment", Declare("uv", "Input", "f32", "Location 0"), Declare("color", "Output", "vec4<f32>", "Location 0"),
		Declare("near", "UniformConstant", "sampled<1D>"), At("near", 0, 0), Declare("far", "UniformConstant", "sampled<1D>"), At("far", 0, 1),
		`%file = OpString "a.frag"; OpSource GLSL 450 %file "first\nsecond\n"
		%x = OpLoad %f32 %uv; %n = OpLoad %sampled<1D> %near; %f = OpLoad %sampled<1D> %far
		OpLine %file 1 0; %first = OpImageSampleImplicitLod %vec4<f32> %n %x; OpLine %file 2 0`, code)
}

var (
	independent = textured("%second = OpImageSampleImplicitLod %vec4<f32> %f %x; OpStore %color %second")
	dependent   = textured("%r = OpCompositeExtract %f32 %first 0; %second = OpImageSampleImplicitLod %vec4<f32> %f %r; OpStore %color %second")
	looping     = textured(`OpBranch %head; %head = OpLabel; %_ = OpImageSampleImplicitLod %vec4<f32> %f %x; %more = OpIsNan %bool %x
		OpLoopMerge %end %head None; OpBranchConditional %more %head %end; %end = OpLabel`)
	// calling is shorter than padded, until its calls are expanded.
	calling = Compute(strings.Repeat("%_ = OpFunctionCall %void %work;", 4), `OpReturn; OpFunctionEnd
		%work = OpFunction %void None %fn<>; %_ = OpLabel`, strings.Repeat("OpNop;", 10))
	padded = Compute(strings.Repeat("OpNop;", 30))
)
