package diff_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/diff"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func compare(t *testing.T, before, after dbtest.DB) *diff.Diff {
	d, err := diff.Compare(t.Context(), corpus.Corpus{Reader: before.Open()}, corpus.Corpus{Reader: after.Open()}, diff.Options{Summary: true})
	require.NoError(t, err)
	return d
}

func TestBindingLayoutAndInterfaceChanges(t *testing.T) {
	block := func(members ...string) string {
		return Block("B", members...) + Use("b", "Uniform", "B") + At("b", 0, 1)
	}
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{block("x f32 0"), block("renamed f32 0") + "OpNop", nil},
		{block("x f32 0"), block("x u32 0"), []string{"layout|set 0 binding 1 offset 0|f32|u32"}},
		{block("x f32 0", "y f32 4"), block("y f32 0", "x f32 4") + "OpNop", []string{"layout|set 0 binding 1 x|offset 0|offset 4", "layout|set 0 binding 1 y|offset 4|offset 0"}},
		{Use("t", "UniformConstant", "texture<2D>") + At("t", 0, 0), Use("t", "UniformConstant", "texture<Cube>") + At("t", 0, 0), []string{"binding|set 0 binding 0|SAMPLED_IMAGE 2D|SAMPLED_IMAGE Cube"}},
		{"", Use("uv", "Input", "vec2<f32>", "Location 3"), []string{"interface|input location 3||vec2<f32>"}},
	} {
		var got []string
		for _, change := range compare(t, dbtest.OfModule(t, Shader("Fragment", c.before)), dbtest.OfModule(t, Shader("Fragment", c.after))).Layout {
			got = append(got, change.Kind+"|"+change.What+"|"+change.Old+"|"+change.New)
		}
		assert.Equal(t, c.want, got)
	}
}

func TestSlangBuildsGainDrawParameters(t *testing.T) {
	build := func(name string) dbtest.DB { return dbtest.OfFolder(t, filepath.Join(Samples(t), name), true) }
	gained := compare(t, build("glsl"), build("slang")).Gained
	i := slices.IndexFunc(gained, func(r diff.Requirement) bool { return r.Name == "DrawParameters" })
	require.GreaterOrEqual(t, i, 0)
	assert.Len(t, gained[i].Paths, 29)
}

func layoutChanges(t *testing.T, before, after string) (changes []string) {
	d := compare(t, dbtest.OfModule(t, Shader("Fragment", before)), dbtest.OfModule(t, Shader("Fragment", after, "OpNop")))
	for _, change := range d.Layout {
		changes = append(changes, change.What+"|"+change.Old+"|"+change.New)
	}
	return changes
}

func TestImageAndOutputDetails(t *testing.T) {
	image := func(operands string, decorations ...string) string {
		return "%image = OpTypeImage " + operands + "\n" + Use("t", "UniformConstant", "image", decorations...) + At("t", 0, 0)
	}
	const attachment = "%f32 SubpassData 0 0 0 2 Unknown"
	assert.Equal(t, []string{"set 0 binding 0 format|Rgba8|R32ui", "set 0 binding 0 sampled type|f32|u32"},
		layoutChanges(t, image("%f32 2D 0 0 0 2 Rgba8"), image("%u32 2D 0 0 0 2 R32ui")))
	assert.Equal(t, []string{"set 0 binding 0 attachment index|0|1"},
		layoutChanges(t, image(attachment, "InputAttachmentIndex 0"), image(attachment, "InputAttachmentIndex 1")))
	assert.Empty(t, layoutChanges(t, image("%f32 2D 0 0 0 1 Unknown"), image("%f32 2D 2 0 0 1 Unknown")))
	assert.Contains(t, layoutChanges(t, Declare("c", "Output", "f32", "Location 0", "Index 0"),
		Declare("c", "Output", "f32", "Location 0", "Index 1")), "output c|location 0|location 0 index 1")
}

func TestLayoutsBehindBufferReferences(t *testing.T) {
	list := func(weight string) string {
		return "OpTypeForwardPointer %link PhysicalStorageBuffer\n" + Block("Node", "next link 0", weight) +
			"%link = OpTypePointer PhysicalStorageBuffer %Node\n" + Block("Push", "head link 0") + Use("push", "PushConstant", "Push")
	}
	assert.Empty(t, layoutChanges(t, list("weight f32 8"), list("mass f32 8")))
	assert.Equal(t, []string{"push constants offset 0 -> offset 8|f32|u32"},
		layoutChanges(t, list("weight f32 8"), list("weight u32 8")))

	cast := func(name, member string) string {
		return Block(name, member) + "%_ = OpConvertUToPtr %ptr<PhysicalStorageBuffer," + name + "> %u64(0)\n"
	}
	assert.Empty(t, layoutChanges(t, cast("Data", "a f32 0"), cast("Renamed", "a f32 0")))
	assert.Equal(t, []string{"buffer reference Data offset 0|f32|u32"},
		layoutChanges(t, cast("Data", "a f32 0"), cast("Data", "a u32 0")))
}

func TestWhatOnlyDebugInstructionsUseIsNoGrowth(t *testing.T) {
	const code = "%_ = OpIAdd %i32 %i32(1) %i32(2)"
	described := Compute(`OpExtension "SPV_KHR_non_semantic_info"; %file = OpString "a.comp"`,
		`%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"; %source = OpExtInst %void %debug DebugSource %file`,
		"%_ = OpExtInst %void %debug DebugLine %source %u32(7) %u32(8) %i32(1) %i32(1)", code)
	counts := compare(t, dbtest.OfModule(t, Compute(code)), dbtest.OfModule(t, described)).Instructions
	assert.Positive(t, counts.Old)
	assert.Equal(t, counts.Old, counts.New)
}

func TestCostsAndNewHazards(t *testing.T) {
	shift := func(id string) string {
		return id + " = OpShiftLeftLogical %u32 %u32(1) %u32(32); OpStore %sink " + id
	}
	sink := Declare("sink", "Workgroup", "u32")
	d := compare(t, dbtest.OfModule(t, Compute(sink, shift("%a"))), dbtest.OfModule(t, Compute(sink, shift("%a"), shift("%b"))))
	require.Len(t, d.Hazards, 1)
	assert.Equal(t, "undefined-math", d.Hazards[0].Rule)
	require.Len(t, d.Costs, 1)
	assert.Contains(t, d.Costs[0].String(), "main: instructions 6 to 8, arithmetic 1 to 2, stores 1 to 2")
}
