package diff_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/diff"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func compare(t *testing.T, before, after dbtest.DB) *diff.Diff {
	d, err := diff.Compare(t.Context(), before.Open(), after.Open())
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
