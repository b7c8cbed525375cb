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
	"github.com/spvdb/spvdb/internal/app/requirements"
	"github.com/spvdb/spvdb/internal/testkit/audittest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func of(t *testing.T, db dbtest.DB) (*requirements.Requirements, []byte) {
	r, err := requirements.Of(t.Context(), db.Open(), true, &check.Inspector{})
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
