package vulkan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

const phones = `{
	"profiles": {
		"base": {"api-version": "1.1.0", "capabilities": ["all"]},
		"child": {"api-version": "1.0.0", "profiles": ["base"], "capabilities": ["more", ["doubles", "longs"]], "optionals": ["doubles"]}
	},
	"capabilities": {
		"all": {"features": {"VkPhysicalDeviceFeatures": {"shaderInt16": true}}, "properties": {"VkPhysicalDeviceProperties": {"limits": {"maxPushConstantsSize": "512", "minTexelOffset": -16}}}},
		"more": {"features": {"VkPhysicalDeviceFeatures": {"shaderInt16": false}}, "properties": {"VkPhysicalDeviceProperties": {"limits": {"maxPushConstantsSize": 256, "minTexelOffset": -32}}}},
		"doubles": {"features": {"VkPhysicalDeviceFeatures": {"shaderFloat64": true}}},
		"longs": {"features": {"VkPhysicalDeviceFeatures": {"shaderInt64": true}}}
	}
}`

var asked = []Key{
	"maxPushConstantsSize", "minTexelOffset", "maxComputeWorkGroupSize", "subgroupSupportedStages", "denormBehaviorIndependence",
	"MeshShaderFeaturesEXT::meshShader", "MeshShaderPropertiesEXT::maxMeshOutputVertices", "MeshShaderPropertiesEXT::maxMeshWorkGroupSize",
}

func loadText(t *testing.T, text, suffix string) ([]*Target, error) {
	return Load("p.json"+suffix, spvtest.Files{"p.json": []byte(text)}.Write(t, t.TempDir()), asked)
}

func TestParentsAndAlternativesMerge(t *testing.T) {
	targets, err := loadText(t, phones, ":child")
	require.NoError(t, err)
	require.Len(t, targets, 1)
	assert.Equal(t, Version(1), targets[0].API)
	assert.Equal(t, []Facts{
		{"shaderInt16": 1, "maxPushConstantsSize": 512, "minTexelOffset": -32, "shaderFloat64": 1},
		{"shaderInt16": 1, "maxPushConstantsSize": 512, "minTexelOffset": -32, "shaderInt64": 1},
	}, targets[0].Choices)
}

func TestAProfileAsPeopleSaveItReadsTheSame(t *testing.T) {
	want, err := loadText(t, phones, "")
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(phones)
	require.NoError(t, err)
	for _, text := range []string{"\ufeff" + phones, strings.ReplaceAll(phones, "\n", "\r\n"), wide, strings.ReplaceAll(phones, `"features"`, `"Features"`)} {
		got, err := loadText(t, text, "")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestABadProfileNamesItsFileAndCause(t *testing.T) {
	for _, c := range [][3]string{
		{`"shaderInt64"`, `"shaderint64"`, `must be spelled "shaderInt64"`},
		{`"shaderInt64": true`, `"shaderInt64": "yes"`, `"yes" is not true, false`},
		{`["base"]`, `["absent"]`, "requires profile absent"},
		{`["base"]`, `["child"]`, "requires itself"},
		{`["all"]`, `["none"]`, `no block "none"`},
		{`"1.1.0"`, `"one"`, `"api-version" is "one"`},
		{`"longs": {`, `"longs" {`, "p.json:10: not valid JSON"},
		{`"profiles": {`, `"other": {`, "not a Vulkan profile"},
	} {
		_, err := loadText(t, strings.Replace(phones, c[0], c[1], 1), "")
		require.ErrorContains(t, err, c[2])
		assert.ErrorContains(t, err, "p.json")
	}
}

func FuzzProfile(f *testing.F) {
	f.Add([]byte(phones))
	f.Add([]byte(viewerText))
	f.Add([]byte(`{"profiles":{"d":{"api-version":"1.3.0","profiles":["VP_KHR_roadmap_2022"],"capabilities":["b"]}},"capabilities":{"b":{"extensions":{"VK_KHR_spirv_1_4":1},
		"properties":{"VkPhysicalDeviceSubgroupProperties":{"supportedStages":["VK_SHADER_STAGE_ALL"]},"VkPhysicalDeviceProperties":{"vendorID":1,"limits":{"maxComputeWorkGroupSize":[1,2.0,"3"]}}}}}}`))
	empty, v := f.TempDir(), newVocabulary(asked)
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parseProfileFile("p.json", data)
		if err != nil {
			require.ErrorContains(t, err, "p.json")
			return
		}
		r := resolver{vocabulary: v, done: map[string]*Target{}, dir: empty}
		for _, name := range file.names() {
			if target, err := r.resolve(file, name); err == nil {
				require.NotEmpty(t, target.Choices, "with no choice, every shader would pass")
				require.True(t, target.Devices()[0].Allows("Shader"))
			}
		}
	})
}
