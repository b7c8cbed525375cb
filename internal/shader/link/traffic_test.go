package link_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestSlotsSayWhichComponentsAreUsed(t *testing.T) {
	input := func(typ string, decorations ...string) string { return varying("Input", "v", typ, 0, decorations...) }
	output := func(typ string) string { return varying("Output", "v", typ, 0) }
	store := func(indices string) string {
		return "%p = OpAccessChain %ptr<Output,f32> %v " + indices + "; OpStore %p %f32(1)"
	}
	const load, unknown = "%x = OpLoad %vec4<f32> %v\n", "%i = OpUndef %u32\n"
	const helper = `%_ = OpFunctionCall %void %f %v; OpReturn; OpFunctionEnd
		%f = OpFunction %void None %fn<ptr<Output,vec2<f32>>>; %a = OpFunctionParameter %ptr<Output,vec2<f32>>; %_ = OpLabel
		%p = OpAccessChain %ptr<Output,f32> %a %u32(1); OpStore %p %f32(1)`
	block := spvtest.Block("B", "a f32", "b vec2<f32>")
	for name, c := range map[string]struct{ stage, code, want string }{
		"never written":    {"Vertex", output("vec3<f32>"), "0/7"},
		"only read back":   {"Vertex", output("vec4<f32>") + load, "0/f"},
		"written whole":    {"Vertex", output("vec2<f32>") + "OpStore %v %null<vec2<f32>>", "3/3"},
		"one component":    {"Vertex", output("vec4<f32>") + store("%u32(2)"), "4/f"},
		"any element":      {"Vertex", output("array<vec2<f32>,2>") + unknown + store("%i %u32(1)"), "2/3 2/3"},
		"one column":       {"Vertex", output("array<mat2x2<f32>,2>") + store("%u32(1) %u32(0) %u32(0)"), "0/3 0/3 1/3 0/3"},
		"one member":       {"Vertex", block + output("array<B,2>") + store("%u32(1) %u32(0)"), "0/1 0/3 1/1 0/3"},
		"a double":         {"Vertex", output("vec4<f64>") + store("%u32(3)"), "0/f c/f"},
		"one vertex":       {"MeshEXT", output("array<vec2<f32>,3>") + store("%u32(2) %u32(0)"), "1/3"},
		"in a function":    {"Vertex", output("vec2<f32>") + helper, "2/3"},
		"loaded":           {"Fragment", input("vec4<f32>") + load, "f/f"},
		"swizzled":         {"Fragment", input("vec4<f32>") + load + "%_ = OpVectorShuffle %vec2<f32> %x %x 0 5", "3/f"},
		"extracted":        {"Fragment", input("vec4<f32>") + load + "%_ = OpCompositeExtract %f32 %x 3", "8/f"},
		"and also whole":   {"Fragment", input("vec4<f32>") + load + "%_ = OpCompositeExtract %f32 %x 3; %_ = OpFNegate %vec4<f32> %x", "f/f"},
		"later components": {"Fragment", input("vec2<f32>", "Component 2") + "%y = OpLoad %vec2<f32> %v; %_ = OpCompositeExtract %f32 %y 0", "4/c"},
	} {
		u, err := analysis.Open(spvtest.Shader(c.stage, c.code))
		require.NoError(t, err, name)
		m, err := u.Reflection()
		require.NoError(t, err, name)
		var got []string
		for _, slot := range link.Slots(m, m.EntryPoints[0]) {
			got = append(got, fmt.Sprintf("%x/%x", slot.Used, slot.Declared))
		}
		assert.Equal(t, c.want, strings.Join(got, " "), name)
	}
}
