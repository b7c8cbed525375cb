package requirements_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/requirements"
	"github.com/spvdb/spvdb/internal/testkit/audittest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func of(t *testing.T, db dbtest.DB) (*requirements.Requirements, []byte) {
	r, err := requirements.Of(t.Context(), corpus.Corpus{Reader: db.Open(), Fresh: true}, &check.Inspector{})
	require.NoError(t, err)
	var profile bytes.Buffer
	require.NoError(t, r.WriteProfile(&profile))
	return r, profile.Bytes()
}

func passes(t *testing.T, db dbtest.DB, profile []byte) bool {
	require.NoError(t, os.WriteFile(db.Beside("own.json"), profile, 0o666))
	return audittest.Run(t, db.Open(), db.Beside("own.json")).Passed()
}

func TestTheLeastThatRunsEveryShader(t *testing.T) {
	db := dbtest.Of(t, Files{
		"a.spv": Compute("OpCapability Float64"), "copy.spv": Compute("OpCapability Float64"),
		"b.spv": Compute("Version 1.3; OpCapability Int8; OpExecutionMode %main LocalSize 1 1 100"),
	})
	r, profile := of(t, db)
	var got []string
	for _, q := range slices.Concat(r.Extensions, r.Features, r.Limits, r.Impossible) {
		got = append(got, fmt.Sprint(q.Name, " ", q.Shaders))
	}
	assert.Equal(t, "1.1", r.VulkanVersion)
	assert.Equal(t, []string{"VK_KHR_shader_float16_int8 1", "shaderFloat64 2", "shaderInt8 1", "maxComputeWorkGroupSize[2] 1"}, got)
	assert.True(t, passes(t, db, profile))
	assert.False(t, passes(t, db, bytes.Replace(profile, []byte("100"), []byte("99"), 1)))
}

func TestSamplesNeedEachFeatureOfTheirOwnProfile(t *testing.T) {
	db := dbtest.OfFolder(t, Samples(t), true)
	_, profile := of(t, db)
	require.True(t, passes(t, db, profile))
	for _, feature := range []string{"geometryShader", "rayQuery", "meshShader", "shaderInt64", "fragmentStoresAndAtomics"} {
		stated := regexp.MustCompile(`"` + feature + `": true`)
		require.Regexp(t, stated, string(profile))
		assert.False(t, passes(t, db, stated.ReplaceAll(profile, []byte(`"`+feature+`": false`))), feature)
	}
}

func TestRecordedPipelinesAskForTheirOwnValuesAndLayouts(t *testing.T) {
	const vertexBit, fragmentBit, computeBit, dynamicUniformType = 1, 16, 32, 8
	db := dbtest.Of(t, Files{"game.foz": foz.Archive(
		foz.Module(1, Compute("%n = OpSpecConstant %u32 100000; OpDecorate %n SpecId 0; %list = OpTypeArray %f32 %n",
			Use("s", "Workgroup", "list"))),
		foz.Module(2, Shader("Vertex", Use("o", "Output", "vec4<f32>", "Location 0"))),
		foz.Module(3, Shader("Fragment", Use("i", "Input", "vec2<f32>", "Location 0"))),
		foz.SetLayout(1, 0, foz.Binding(0, dynamicUniformType, 9, computeBit)),
		foz.Layout(1, []int{1}, foz.Range(computeBit, 0, 200)),
		foz.Compute(1, 1, foz.Stage(computeBit, 1, foz.Specialized(5000))),
		foz.Graphics(2, 0, foz.Stages(foz.Stage(vertexBit, 2), foz.Stage(fragmentBit, 3))),
	)})
	r, profile := of(t, db)
	limits := map[string]int64{}
	for _, q := range r.Limits {
		limits[q.Name] = *q.Value
		assert.Equal(t, 1, q.Pipelines, q.Name)
	}
	assert.Equal(t, map[string]int64{
		"maxComputeSharedMemorySize": 20000, "maxPushConstantsSize": 200, "maxDescriptorSetUniformBuffersDynamic": 9,
	}, limits)
	assert.Equal(t, []int{3, 2}, []int{r.Files, r.Pipelines})
	assert.Contains(t, string(profile), "maintenance4")
	assert.NotContains(t, string(profile), "maintenance7")
	assert.True(t, passes(t, db, profile))
}
