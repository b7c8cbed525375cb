package recorded_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/recorded"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/testkit/audittest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// subjects audits an archive on a Vulkan 1.1 device with this block of capabilities.
func subjects(t *testing.T, block string, entries ...foz.Entry) (list []string) {
	db := dbtest.Of(t, spvtest.Files{"game.foz": foz.Archive(entries...)})
	profile := `{"profiles": {"VP_TEST": {"api-version": "1.1.0", "capabilities": ["c"]}}, "capabilities": {"c": {` + block + `}}}`
	require.NoError(t, os.WriteFile(db.Beside("device.json"), []byte(profile), 0o666))
	for _, f := range audittest.Run(t, db.Open(), db.Beside("device.json")).Findings {
		list = append(list, f.Subject)
	}
	return list
}

const portable = `"extensions": {"VK_KHR_portability_subset": 1}`

func withSet(set foz.Entry) []foz.Entry {
	return []foz.Entry{set, foz.Module(1, spvtest.Compute()), foz.Layout(1, []int{1}), foz.Compute(1, 1, foz.Stage(32, 1))}
}

func TestDescriptorFloorsGrowWithTheStages(t *testing.T) {
	var samplers []string
	for i := range 5 {
		samplers = append(samplers, foz.Binding(i, 0, 16, 1<<i))
	}
	entries := withSet(foz.SetLayout(1, 0, samplers...))
	having := func(features string) string { return `"features": {"VkPhysicalDeviceFeatures": {` + features + `}}` }
	assert.Equal(t, []string{"maxDescriptorSetSamplers"}, subjects(t, having(`"geometryShader": true`), entries...))
	assert.Empty(t, subjects(t, having(`"tessellationShader": true`), entries...))
}

func TestAMutableBindingCountsAsEachOfItsTypes(t *testing.T) {
	const block = `"features": {"VkPhysicalDeviceMutableDescriptorTypeFeaturesEXT": {"mutableDescriptorType": true}}`
	holding := func(types string) []foz.Entry {
		return withSet(foz.Raw(2, 1, `{"setLayouts":{`+foz.Ref(1)+`:{"bindings":[`+foz.Binding(0, 1000351000, 10, 32)+
			`],"pNext":[{"sType":1000351002,"mutableDescriptorTypeLists":[[`+types+`]]}]}}}`))
	}
	assert.Empty(t, subjects(t, block, holding("2,4")...))
	assert.Equal(t, []string{"maxPerStageDescriptorStorageImages"}, subjects(t, block, holding("2,3")...))
}

func TestOnlyThePortabilitySubsetLimitsVertexBindingsFurther(t *testing.T) {
	entries := []foz.Entry{
		foz.Module(1, spvtest.Shader("Vertex")),
		foz.Graphics(1, 0, foz.Stages(foz.Stage(1, 1)), `"vertexInputState":{"bindings":[{"binding":8,"stride":6}]}`),
	}
	assert.Empty(t, subjects(t, "", entries...))
	assert.ElementsMatch(t, []string{"maxVertexInputBindings", "minVertexInputBindingStrideAlignment"}, subjects(t, portable, entries...))
}

func TestOnlyADynamicTopologyCanLeaveItsClass(t *testing.T) {
	const unrestricted = `"features": {"VkPhysicalDeviceExtendedDynamicStateFeaturesEXT": {"extendedDynamicState": true}},
		"properties": {"VkPhysicalDeviceExtendedDynamicState3PropertiesEXT": {"dynamicPrimitiveTopologyUnrestricted": true}}`
	points := func(hash int, dynamic string) foz.Entry {
		return foz.Graphics(hash, 0, foz.Stages(foz.Stage(1, 1)), `"inputAssemblyState":{"topology":0}`,
			fmt.Sprintf(`"dynamicState":{"dynamicState":[%s]}`, dynamic))
	}
	found := subjects(t, unrestricted, foz.Module(1, spvtest.Shader("Vertex")), points(1, "1000267002"), points(2, ""))
	assert.Equal(t, []string{"PointSize"}, found)
}

func TestALibraryNeedsItsFeature(t *testing.T) {
	module, library := foz.Module(1, spvtest.Compute()), foz.Graphics(1, 0, `"flags":2048`)
	assert.Equal(t, []string{"graphicsPipelineLibrary"}, subjects(t, "", module, library))
	assert.Empty(t, subjects(t, `"features": {"VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT": {"graphicsPipelineLibrary": true}}`, module, library))
}

func TestARecordOfFormat2KeepsItsStateAndIsNotWhole(t *testing.T) {
	record := recorded.Record{Tag: container.GraphicsPipeline, Hash: foz.Name(1), Body: []byte(`{"DrawsPoints":true,"IsExecutable":true}`)}
	p, err := recorded.NewIndex().Pipeline("game.foz", record)
	require.NoError(t, err)
	assert.Equal(t, &link.Assembly{Topology: link.PointList}, p.Assembly)
	assert.False(t, p.IsWhole())
}
