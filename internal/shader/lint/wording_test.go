package lint_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestACountIsAnErrorOnlyIfItTakesNoInput(t *testing.T) {
	for name, want := range map[string][]string{
		"counts.mesh": {
			"error: gl_MeshVerticesEXT.gl_Position is written before SetMeshOutputsEXT is called",
			"error: the count of vertices is 6, and max_vertices is 4",
			"error: SetMeshOutputsEXT has been called already when this call is reached",
		},
		"counts_from_input.mesh": {"warning: the count of primitives can be 5, and max_primitives is 4"},
		"counts_on_one_arm.mesh": {"warning: gl_MeshVerticesEXT.gl_Position is written before SetMeshOutputsEXT is called"},
		"emits.geom":             {"error: this emits vertex 6, and max_vertices is 5"},
	} {
		var got []string
		for _, h := range hazardsOf(t, spvtest.Read(t, filepath.Join("testdata/cases", name+".spv"))) {
			got = append(got, fmt.Sprint(h.Severity, ": ", h.Message))
		}
		assert.ElementsMatch(t, want, got, name)
	}
}

func TestNamesAndAdviceAreTheUsers(t *testing.T) {
	const source = `#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void trace(vec2 at, out float trust) { if (at.x < 0.9) trust = at.y; }
void always(out float x) { x = uv.y; }
void main() {
    float sure = 0.0, rare;
    trace(uv, sure);
    color.x = sure * 2.0;
    if (uv.y > 0.5) always(rare);
    color.y = rare * 2.0;
    color.z += uv.x;
    const float weights[3] = float[](0.5, 0.3, 0.2);
    color.w = 0.0;
    for (int i = 0; i <= 3; i++) color.w += weights[i];
}
`
	hazards := hazardsOf(t, spvtest.Read(t, shader{"cases", "advice.frag", source}.compiled(t, "", "-g")))
	require.Len(t, hazards, 4)
	assert.Contains(t, hazards[0].Advice, "write the out parameter trust on every path through trace")
	assert.Equal(t, "give it a value where it is declared", hazards[1].Advice)
	assert.Contains(t, hazards[2].Advice, "write the output before reading it")
	assert.Contains(t, hazards[3].Message, "index 3 is outside an array, which has 3 elements")
}
