package queries_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/queries"
)

func TestAnInputIsUnfedUnlessEveryComponentThatIsReadIsWritten(t *testing.T) {
	declared := Declare("v", "Output", "vec4<f32>", "Location 0")
	onlyX := Shader("Vertex", declared, "%p = OpAccessChain %ptr<Output,f32> %v %u32(0); OpStore %p %f32(1)")
	reading := func(component int) []byte {
		return Shader("Fragment", Declare("v", "Input", "vec4<f32>", "Location 0"),
			"%x = OpLoad %vec4<f32> %v; %_ = OpCompositeExtract %f32 %x "+fmt.Sprint(component))
	}
	block := Block("B", "a f32", "b f32")
	dbtest.Of(t, Files{
		"never.vert": Shader("Vertex", declared), "never.frag": reading(0),
		"part.vert": onlyX, "part.frag": reading(1),
		"enough.vert": onlyX, "enough.frag": reading(0),
		"packed.vert": Shader("Vertex", varying("Output", "vec2<f32>", 0)),
		"packed.frag": Shader("Fragment", varying("Input", "vec2<f32>", 0, "Component 2")),
		"array.vert":  varyings("Vertex", "Output", 0),
		"array.frag":  Shader("Fragment", varying("Input", "array<vec4<f32>,2>", 0)),
		"block.vert":  varyings("Vertex", "Output", 0),
		"block.frag":  Shader("Fragment", block, varying("Input", "B", 0)),
	}).Expect("@unfed-inputs",
		"shaders|array.frag|1|Input0|array<vec4<f32>, 2>|array.vert",
		"shaders|block.frag|1|b|f32|block.vert",
		"shaders|never.frag|0|v|vec4<f32>|never.vert",
		"shaders|packed.frag|0|Input0|vec2<f32>|packed.vert",
		"shaders|part.frag|0|v|vec4<f32>|part.vert")
}

func TestRecordedPipelinesPairBeforeStems(t *testing.T) {
	const vertex, geometry, fragment = 1, 8, 16
	wide, narrow := varyings("Vertex", "Output", 0, 1, 2), varyings("Vertex", "Output", 0)
	reader := varyings("Fragment", "Input", 0, 1)
	pipeline := func(hash int, stages ...string) foz.Entry { return foz.Graphics(hash, 0, foz.Stages(stages...)) }
	db := dbtest.Of(t, Files{
		"a.foz": foz.Archive(foz.Module(1, wide), foz.Module(2, narrow), foz.Module(3, reader),
			pipeline(1, foz.Stage(vertex, 1), foz.Stage(fragment, 3)),
			pipeline(2, foz.Stage(vertex, 2), foz.Stage(fragment, 3)),
			// Nothing is known of what a missing module writes or reads.
			pipeline(3, foz.Stage(vertex, 1), foz.Stage(geometry, 9), foz.Stage(fragment, 3)),
			pipeline(4, foz.Stage(vertex, 2), foz.Stage(fragment, 9))),
		"copy.vert": varyings("Vertex", "Output", 7), "copy.frag": reader,
		"loose.vert": varyings("Vertex", "Output", 4), "loose.frag": varyings("Fragment", "Input", 4, 5),
	})
	db.Expect("@unfed-inputs",
		"shaders|a.foz!/0000000000000003|1|Input1|vec4<f32>|a.foz!/0000000000000002",
		"shaders|loose.frag|5|Input5|vec4<f32>|loose.vert")
	db.Expect("@unused-varyings", "shaders|a.foz!/0000000000000001|2|Output2|vec4<f32>")
}

func TestAMemberIsUsedIfAnyPipelineOfItsShaderUsesIt(t *testing.T) {
	pipeline := func(fragment int) foz.Entry {
		return foz.Graphics(fragment, 0, foz.Stages(foz.Stage(1, 1), foz.Stage(16, fragment)))
	}
	db := dbtest.Of(t, Files{"a.foz": foz.Archive(
		foz.Module(1, reading("Vertex", 0)), foz.Module(2, reading("Fragment", 1)),
		foz.Module(3, sampling("Fragment", "sampler")), pipeline(2), pipeline(3))})
	db.Expect("@unused-members",
		"shaders|a.foz!/0000000000000001|set 0 binding 0|UBO|c|8|4",
		"shaders|a.foz!/0000000000000002|set 0 binding 0|UBO|c|8|4")
	assert.Len(t, db.Rows("@binding-conflicts"), 1)
}

func TestPairingQueriesSayWhenNothingIsPaired(t *testing.T) {
	vertex, fragment := varyings("Vertex", "Output", 0), varyings("Fragment", "Input", 1)
	open := func(first, second string) *store.Reader {
		db := dbtest.Of(t, Files{first: vertex, second: fragment})
		db.Measure("chip", "driver", map[string]string{first: "8 32 0 9", second: "8 32 0 9"}) // or the GPU queries warn too
		return db.Open()
	}
	apart, paired := open("sky_vs.spv", "sky_ps.spv"), open("sky.vs", "sky.ps")
	var warned []string
	for _, q := range queries.Library() {
		caveat, err := q.Caveat(t.Context(), apart)
		require.NoError(t, err)
		if caveat != "" {
			warned = append(warned, q.Name)
		}
		caveat, err = q.Caveat(t.Context(), paired)
		require.NoError(t, err)
		assert.Empty(t, caveat, q.Name)
	}
	assert.Equal(t, []string{"binding-conflicts", "layout-conflicts", "unfed-inputs", "unused-members", "unused-varyings"}, warned)
}

// BenchmarkPairingVariants has every file under one stem, where the pairs number a million.
func BenchmarkPairingVariants(b *testing.B) {
	files := Files{}
	for i := range 1000 {
		files[fmt.Sprintf("uber.%d.vert", i)] = varyings("Vertex", "Output", 0, 1, 2, 3+i)
		files[fmt.Sprintf("uber.%d.frag", i)] = varyings("Fragment", "Input", 0, 1, 2, 3+i)
	}
	db := dbtest.Of(b, files)
	for _, name := range []string{"unfed-inputs", "unused-varyings", "binding-conflicts", "layout-conflicts", "unused-members"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				db.Expect("@" + name)
			}
		})
	}
}
