package vulkan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func profileText(name, parents, properties string) string {
	return fmt.Sprintf(`{"capabilities": {"b": {"properties": {%s}}},
		"profiles": {%q: {"api-version": "1.2.0", "profiles": [%s], "capabilities": ["b"]}}}`, properties, name, parents)
}

func factsOf(t *testing.T, properties string) Facts {
	t.Helper()
	targets, err := loadText(t, profileText("p", "", properties), "")
	require.NoError(t, err)
	return targets[0].Choices[0]
}

func TestStagesInEverySpelling(t *testing.T) {
	const graphics = "VERTEX TESSELLATION_CONTROL TESSELLATION_EVALUATION GEOMETRY FRAGMENT"
	for written, want := range map[string]string{
		`48`:                                 "FRAGMENT COMPUTE",
		`"0x21"`:                             "VERTEX COMPUTE",
		`0`:                                  "",
		`["*ALL_GRAPHICS"]`:                  graphics,
		`["*ALL_GRAPHICS", "*COMPUTE_BIT"]`:  graphics + " COMPUTE",
		`["*ALL"]`:                           graphics + " COMPUTE",
		`["*COMPUTE_BIT", "*ALL"]`:           "COMPUTE",
		`["*FRAGMENT_BIT", "*ALL_GRAPHICS"]`: "FRAGMENT",
	} {
		value := strings.ReplaceAll(written, "*", "VK_SHADER_STAGE_")
		facts := factsOf(t, `"VkPhysicalDeviceSubgroupProperties": {"supportedStages": `+value+`}`)
		var got []string
		for stage := range strings.FieldsSeq(graphics + " COMPUTE") {
			if facts[Key("subgroupSupportedStages=VK_SHADER_STAGE_"+stage+"_BIT")] == 1 {
				got = append(got, stage)
			}
		}
		assert.Equal(t, want, strings.Join(got, " "), written)
		assert.Contains(t, facts, Key("subgroupSupportedStages"), written)
	}
}

func TestTheVersionsStructWins(t *testing.T) {
	assert.Equal(t, Facts{
		"shaderDenormPreserveFloat16": 0, "shaderDenormPreserveFloat32": 1, "shaderDenormPreserveFloat64": 1,
		"denormBehaviorIndependence": 0, "denormBehaviorIndependence=VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE": 1,
	}, factsOf(t, `
		"VkPhysicalDeviceFloatControlsPropertiesKHR": {"shaderDenormPreserveFloat16": true, "shaderDenormPreserveFloat32": false,
			"shaderDenormPreserveFloat64": true, "denormBehaviorIndependence": "VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL"},
		"VkPhysicalDeviceVulkan12Properties": {"shaderDenormPreserveFloat16": false, "shaderDenormPreserveFloat32": true,
			"denormBehaviorIndependence": 2}`))
}

const viewerText = `{
	"profiles": [{"profileName": "VP_KHR_roadmap_2022", "supported": 0}],
	"features": {"shaderFloat64": 0, "shaderInt64": 1},
	"properties": {"apiVersion": 4206796, "deviceName": "Tiler", "driverVersionText": "7.1",
		"limits": {"maxComputeWorkGroupSize": [256, 128, 64], "nonCoherentAtomSize": "0x40"},
		"subgroupProperties": {"supportedOperations": 9, "quadOperationsInAllStages": false}},
	"core12": {"features": {"shaderInt8": 1}, "properties": {"shaderDenormPreserveFloat16": 0}},
	"extensions": [{"extensionName": "VK_EXT_mesh_shader", "specVersion": 1}],
	"extended": {
		"devicefeatures2": [{"name": "meshShader", "extension": "VK_EXT_mesh_shader", "supported": true},
			{"name": "meshShader", "extension": "VK_NV_mesh_shader", "supported": false},
			{"name": "novelty", "extension": "VK_EXT_future", "supported": true}],
		"deviceproperties2": [{"name": "maxMeshOutputVertices", "extension": "VK_EXT_mesh_shader", "value": "256"},
			{"name": "maxMeshWorkGroupSize", "extension": "VK_EXT_mesh_shader", "value": [128, 64, 32]},
			{"name": "maxTaskWorkGroupSize", "extension": "VK_EXT_mesh_shader", "value": ""},
			{"name": "shaderDenormPreserveFloat16", "extension": "VK_KHR_shader_float_controls", "value": "true"},
			{"name": "shaderDenormPreserveFloat32", "extension": "VK_KHR_shader_float_controls", "value": "true"}]}
}`

func TestTheViewersOwnReport(t *testing.T) {
	targets, err := loadText(t, viewerText, "")
	require.NoError(t, err)
	require.Len(t, targets, 1)
	target := targets[0]
	assert.Equal(t, "Tiler 7.1", target.Name)
	assert.Equal(t, Version(3), target.API)
	assert.True(t, target.IsReport)
	assert.Subset(t, target.Choices[0], Facts{
		"shaderFloat64": 0, "shaderInt64": 1, "shaderInt8": 1, "maxComputeWorkGroupSize[1]": 128, "VK_EXT_mesh_shader": 1,
		"subgroupSupportedOperations=VK_SUBGROUP_FEATURE_BALLOT_BIT": 1, "MeshShaderFeaturesEXT::meshShader": 1,
		"MeshShaderPropertiesEXT::maxMeshOutputVertices": 256, "MeshShaderPropertiesEXT::maxMeshWorkGroupSize[2]": 32,
		"shaderDenormPreserveFloat16": 0, "shaderDenormPreserveFloat32": 1,
	})
	assert.NotContains(t, target.Choices[0], Key("subgroupSupportedOperations=VK_SUBGROUP_FEATURE_VOTE_BIT"))
	assert.NotContains(t, target.Choices[0], Key("MeshShaderPropertiesEXT::maxTaskWorkGroupSize"))
}

func TestTheViewersVersionInEverySpelling(t *testing.T) {
	for _, version := range []string{`"apiVersion": "4206796"`, `"apiVersion": 4206796.0`, `"apiVersionText": "1.3.204"`} {
		targets, err := loadText(t, strings.Replace(viewerText, `"apiVersion": 4206796`, version, 1), "")
		require.NoError(t, err, version)
		assert.Equal(t, Version(3), targets[0].API, version)
	}
}

func TestAnEmptyFileSaysWhereTheReportWent(t *testing.T) {
	for _, text := range []string{"", "\ufeff\r\n"} {
		_, err := loadText(t, text, "")
		require.ErrorContains(t, err, "p.json: the file is empty")
		assert.ErrorContains(t, err, "VP_VULKANINFO_")
	}
}

func TestAFolderIncludesItsSubfolders(t *testing.T) {
	dir := spvtest.Files{
		"devices/base.json":             []byte(profileText("base", "", "")),
		"devices/phones/old/child.JSON": []byte(profileText("child", `"base"`, "")),
		"devices/phones/base.json":      []byte(profileText("base", "", "")),
		"devices/.vscode/settings.json": []byte("{}"),
		"elsewhere/linked.json":         []byte(profileText("linked", "", "")),
	}.Write(t, t.TempDir())
	for link, target := range map[string]string{"devices/more": "../elsewhere", "devices/phones/loop": ".."} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	targets, err := Load("devices", dir, asked)
	require.NoError(t, err)
	var names []string
	for _, target := range targets {
		names = append(names, target.Name)
	}
	assert.Equal(t, []string{"base", "linked", "base (phones/base.json)", "child"}, names)
}
