package recorded_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/audittest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func interpolating(hash int, offset string, declarations ...string) foz.Entry {
	return foz.Module(hash, spvtest.Shader("Fragment", append(declarations,
		`OpCapability InterpolationFunction; %glsl = OpExtInstImport "GLSL.std.450"`,
		spvtest.Declare("v", "Input", "f32", "Location 0"),
		"%_ = OpExtInst %f32 %glsl InterpolateAtOffset %v %"+offset)...))
}

const fragmentBit = 16

// pastLimits audits an archive on a device with these limits. It gives the message of each finding
// about a limit, by its pipeline and VUID.
func pastLimits(t *testing.T, limits string, entries ...foz.Entry) map[string]string {
	db := dbtest.Of(t, spvtest.Files{"game.foz": foz.Archive(entries...)})
	profile := `{"profiles": {"VP_TEST": {"api-version": "1.3.0", "capabilities": ["c"]}}, "capabilities": {"c": {
		"features": {"VkPhysicalDeviceFeatures": {"sampleRateShading": true},
			"VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT": {"graphicsPipelineLibrary": true}},
		"properties": {"VkPhysicalDeviceProperties": {"limits": {` + limits + `}}}}}}`
	require.NoError(t, os.WriteFile(db.Beside("device.json"), []byte(profile), 0o666))
	result := audittest.Run(t, db.Open(), db.Beside("device.json"))
	assert.True(t, result.Passed(), "an offset is only a warning")
	messages := map[string]string{}
	for _, f := range result.Findings {
		if f.Rule == "limit" {
			number := strings.TrimPrefix(f.VUID, "VUID-RuntimeSpirv-Offset-")
			messages[fmt.Sprint(strings.TrimLeft(f.Pipeline, "0"), " ", number)] = f.Message()
			assert.False(t, f.Actual.Known || f.Limit.Known, "a fraction is no whole number")
		}
	}
	return messages
}

func TestInterpolationOffsetsAreJudgedOnlyForFragmentsOfOnePixel(t *testing.T) {
	const (
		library = `"flags":2048`
		rate    = `"pNext":[{"sType":1000226001}]`
	)
	stages := foz.Stages(foz.Stage(fragmentBit, 1))
	linking := func(hash int, libraries ...int) foz.Entry {
		return foz.Graphics(hash, 0, `"pNext":[{"sType":1000290000,"libraries":`+foz.Refs(libraries...)+`}]`)
	}
	entries := []foz.Entry{
		interpolating(1, "vec2<f32>(-0.75,0.5)"),
		foz.Graphics(0x1, 0, stages),
		foz.Graphics(0x2, 0, stages, rate),
		foz.Graphics(0x3, 0, stages, `"pNext":[{"sType":1000326002}]`),
		foz.Graphics(0x4, 0, stages, `"viewportState":{"pNext":[{"sType":1000164000}]}`),
		foz.Graphics(0x5, 0, stages, `"dynamicState":{"dynamicState":[1000226000]}`),
		foz.Graphics(0x6, 0, stages, `"flags":4194304`),
		foz.Graphics(0x7, 0, stages, `"rasterizationState":{"rasterizerDiscardEnable":1}`),
		foz.Graphics(0x8, 0, stages, library),
		foz.Graphics(0x9, 0, library, rate),
		linking(0xa, 0x8), linking(0xb, 0x8, 0x9), linking(0xc, 0x8, 0xff),
	}
	found := slices.Sorted(maps.Keys(pastLimits(t, "", entries...)))
	assert.Equal(t, []string{"1 06344", "1 06347", "a 06344", "a 06347"}, found)
}

func TestInterpolationOffsetsAreFractions(t *testing.T) {
	const half, threeQuarters = 0x3f000000, 0x3f400000
	messages := pastLimits(t, `"minInterpolationOffset": -2, "maxInterpolationOffset": 0.5`,
		interpolating(1, "offset",
			"%x = OpSpecConstant %f32 9; OpDecorate %x SpecId 0; %offset = OpSpecConstantComposite %vec2<f32> %x %f32(-2)"),
		foz.Graphics(1, 0, foz.Stages(foz.Stage(fragmentBit, 1, foz.Specialized(half)))),
		foz.Graphics(2, 0, foz.Stages(foz.Stage(fragmentBit, 1, foz.Specialized(threeQuarters)))),
	)
	assert.Len(t, messages, 1)
	assert.Regexp(t, `highest interpolation offset: 0\.75 \(x of .*; VP_TEST allows 0\.5$`, messages["2 06345"])
}
