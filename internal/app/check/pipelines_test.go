package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/audittest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/verdict"
)

const (
	vertexBit, fragmentBit, computeBit, meshBit = 1, 16, 32, 128
	rayGenerationBit, missBit                   = 256, 2048

	samplerType, uniformType, storageType, dynamicUniformType = 0, 6, 7, 8
)

// verdicts gives each finding as its pipeline, severity, rule and the number of its VUID or else its subject.
func verdicts(r *verdict.Result) (list []string) {
	for _, f := range r.Findings {
		if f.Rule == verdict.RuleUndeclared { // the test shaders do not declare their stages' capabilities
			continue
		}
		what := f.Subject
		if f.VUID != "" {
			what = f.VUID[strings.LastIndex(f.VUID, "-")+1:]
		}
		list = append(list, strings.TrimSpace(fmt.Sprint(strings.TrimLeft(f.Pipeline, "0"), " ", f.Severity, " ", f.Rule, " ", what)))
	}
	return list
}

// device writes a Vulkan 1.3 profile with these features and properties.
func device(t *testing.T, features, properties string) string {
	t.Helper()
	text := `{"capabilities": {"c": {"features": {` + features + `}, "properties": {` + properties + `}}},
		"profiles": {"VP_TEST": {"api-version": "1.3.0", "capabilities": ["c"]}}}`
	return filepath.Join(spvtest.Files{"device.json": []byte(text)}.Write(t, t.TempDir()), "device.json")
}

// audited closes the database again, as an audit leaves its snapshot open.
func audited(t testing.TB, db dbtest.DB, profiles ...string) *verdict.Result {
	t.Helper()
	reader := db.Open()
	defer reader.Close()
	return audittest.Run(t, reader, profiles...)
}

func auditArchive(t *testing.T, entries []foz.Entry, profiles ...string) []string {
	t.Helper()
	return verdicts(audited(t, dbtest.Of(t, spvtest.Files{"game.foz": foz.Archive(entries...)}), profiles...))
}

func varying(stage, class, typ string, location int) []byte {
	return spvtest.Shader(stage, spvtest.Use("v", class, typ, fmt.Sprint("Location ", location)))
}

func sampling(stage string, set, binding int) []byte {
	return spvtest.Shader(stage, spvtest.Use("s", "UniformConstant", "sampler"), spvtest.At("s", set, binding))
}

func TestTheRecordedSamplesGetTheValidationLayersVerdicts(t *testing.T) {
	dir := spvtest.Shared(t, "pipelines/public")
	expected := func(name string) (rows []string) {
		for _, line := range strings.Split(strings.TrimSpace(string(spvtest.Read(t, filepath.Join(dir, name)))), "\n")[1:] {
			if cells := strings.Split(line, "\t"); cells[4] != "none" {
				rows = append(rows, strings.Join([]string{cells[0], cells[4], cells[5], cells[6]}, " "))
			}
		}
		return rows
	}
	db := dbtest.OfFolder(t, filepath.Join(dir, "pipelines.foz"), false)
	found := func(profile string) (rows []string) {
		result := audited(t, db, profile)
		assert.Equal(t, 29, result.Pipelines)
		for _, f := range result.Findings {
			rows = append(rows, fmt.Sprint(f.Pipeline, " ", f.Rule, " ", f.VUID, " ", f.Severity))
		}
		return rows
	}
	lavapipe := filepath.Join(dir, "lavapipe.json")
	assert.ElementsMatch(t, expected("expected.tsv"), found(lavapipe))

	off := strings.NewReplacer(`"maintenance4": true`, `"maintenance4": false`, `"maintenance9": true`, `"maintenance9": false`)
	without := spvtest.Files{"off.json": []byte(off.Replace(string(spvtest.Read(t, lavapipe))))}.Write(t, t.TempDir())
	assert.ElementsMatch(t, slices.Concat(expected("expected.tsv"), expected("expected-without-maintenance.tsv")), found(without))
}

func TestWhatAFeatureExcusesFailsOnlyTheTargetsWithoutIt(t *testing.T) {
	entries := []foz.Entry{
		foz.Module(1, spvtest.Shader("Vertex", spvtest.Use("i", "Input", "f32", "Location 0"),
			spvtest.Declare("o", "Output", "vec4<f32>", "Location 0"), "OpStore %o %null<vec4<f32>>")),
		foz.Module(2, varying("Fragment", "Input", "vec2<f32>", 0)),
		foz.Graphics(1, 0, foz.Stages(foz.Stage(vertexBit, 1), foz.Stage(fragmentBit, 2)), `"vertexInputState":{}`),
		foz.Graphics(2, 0, foz.Stages(foz.Stage(vertexBit, 1)), `"vertexInputState":{}`, `"dynamicState":{"dynamicState":[1000352000]}`),
	}
	assert.Empty(t, auditArchive(t, entries))
	assert.Equal(t, []string{"1 error interface 06817", "1 error vertex-input 07904", "2 error feature 04807"}, auditArchive(t, entries, "android-2022"))
	assert.Empty(t, auditArchive(t, entries, device(t, `"VkPhysicalDeviceMaintenance9FeaturesKHR": {"maintenance9": true},
		"VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT": {"vertexInputDynamicState": true}`, "")))
}

func TestADefaultCountsOnlyWhereItIsKept(t *testing.T) {
	module := foz.Module(1, spvtest.Compute(
		"%n = OpSpecConstant %u32 100000; OpDecorate %n SpecId 0; %list = OpTypeArray %f32 %n", spvtest.Use("s", "Workgroup", "list")))
	down, kept := foz.Compute(1, 0, foz.Stage(computeBit, 1, foz.Specialized(4096))), foz.Compute(2, 0, foz.Stage(computeBit, 1))
	up := foz.Compute(3, 0, foz.Stage(computeBit, 1, foz.Specialized(4097)))
	profile := device(t, "", "")
	assert.Equal(t, []string{"error limit 06530"}, auditArchive(t, []foz.Entry{module}, profile))
	assert.Empty(t, auditArchive(t, []foz.Entry{module, down}, profile))
	assert.Equal(t, []string{"2 error limit 06530", "3 error limit 06530"}, auditArchive(t, []foz.Entry{module, down, kept, up}, profile))

	idle := foz.Module(1, spvtest.Compute(spvtest.Declare("s", "Workgroup", "array<f32,5000>")))
	assert.Equal(t, []string{"2 error limit 06530"}, auditArchive(t, []foz.Entry{idle, kept}, profile))
}

func TestRayTracingPipelines(t *testing.T) {
	stages := foz.Stages(foz.Stage(rayGenerationBit, 1), foz.Stage(missBit, 2), foz.Stage(missBit, 3))
	entries := []foz.Entry{
		foz.Module(1, sampling("RayGenerationKHR", 0, 0)), foz.Module(2, sampling("MissKHR", 0, 0)), foz.Module(3, sampling("MissKHR", 0, 1)),
		foz.SetLayout(1, 0, foz.Binding(1, samplerType, 1, missBit), foz.Binding(0, samplerType, 1, rayGenerationBit|missBit)),
		foz.SetLayout(2, 0, foz.Binding(0, samplerType, 1, rayGenerationBit|missBit)),
		foz.Layout(1, []int{1}), foz.Layout(2, []int{2}),
		foz.RayTracing(1, 1, stages, `"flags":2048`, `"maxPipelineRayRecursionDepth":1`),
		foz.RayTracing(2, 2, stages),
		foz.RayTracing(3, 1, `"libraryInfo":{"libraries":`+foz.Refs(1)+`}`, `"maxPipelineRayRecursionDepth":2`,
			`"libraryInterface":{"maxPipelineRayHitAttributeSize":64}`),
	}
	want := []string{"2 error layout 07988", "3 error ray-tracing 03591", "3 error ray-tracing 03593", "3 error limit 03589", "3 error limit 03605"}
	assert.Equal(t, want, auditArchive(t, entries, device(t, "", "")))
}

func TestLibrariesAreCheckedAloneAndTogether(t *testing.T) {
	part := func(hash, layout, parts int, fields ...string) foz.Entry {
		chain := fmt.Sprintf(`"pNext":[{"sType":7,"flags":"other"},{"sType":1000470005,"flags":2048},{"sType":1000320002,"flags":%d}]`, parts)
		return foz.Graphics(hash, layout, append(fields, chain)...)
	}
	linking := func(hash, flags int, libraries ...int) foz.Entry {
		return foz.Graphics(hash, 0, fmt.Sprintf(`"flags":%d,"pNext":[{"sType":1000290000,"libraries":%s}]`, flags, foz.Refs(libraries...)))
	}
	entries := []foz.Entry{
		foz.Module(1, varying("Vertex", "Input", "u32", 0)), foz.Module(2, sampling("Fragment", 1, 0)),
		foz.Module(3, varying("MeshEXT", "Output", "array<f32,3>", 0)), foz.Module(4, varying("Fragment", "Input", "f32", 1)),
		foz.SetLayout(1, 0, foz.Binding(0, samplerType, 1, fragmentBit)), foz.Layout(1, []int{0, 1}),
		part(1, 0, 1, `"vertexInputState":{"attributes":[{"location":0,"format":100}],"bindings":[{"binding":0}]}`),
		part(2, 0, 2, foz.Stages(foz.Stage(vertexBit, 1))),
		part(3, 1, 4, foz.Stages(foz.Stage(fragmentBit, 2))),
		linking(4, 2048, 2, 3, 5), linking(5, 2048, 4), // a cycle
		linking(6, 0, 1, 4),
		foz.Graphics(7, 0, foz.Stages(foz.Stage(fragmentBit, 4), foz.Stage(meshBit, 3))),
		foz.Graphics(8, 9, `"flags":68719476736`, foz.Stages(foz.Stage(fragmentBit, 2))), // a descriptor heap
	}
	assert.Equal(t, []string{"6 error vertex-input 08733", "7 error interface 08743"}, auditArchive(t, entries))
}

func TestLayoutLimits(t *testing.T) {
	const afterBind, push, all = 2, 1, 0x7fffffff
	indexing := `"VkPhysicalDeviceVulkan12Features": {"descriptorBindingStorageBufferUpdateAfterBind": true}`
	maintenance7 := `"VkPhysicalDeviceMaintenance7FeaturesKHR": {"maintenance7": true}`
	totals := `"VkPhysicalDeviceMaintenance7PropertiesKHR": {"maxDescriptorSetTotalUniformBuffersDynamic": 16, "maxDescriptorSetTotalBuffersDynamic": 16}`
	pushing := `"VkPhysicalDeviceVulkan14Features": {"pushDescriptor": true}`
	plain, generous := device(t, pushing, ""), device(t, pushing+","+indexing+","+maintenance7, totals)
	var spread []string
	for stage := range 7 {
		spread = append(spread, foz.Binding(stage, samplerType, 16, 1<<stage))
	}
	set := func(flags int, bindings ...string) []foz.Entry {
		return []foz.Entry{foz.SetLayout(1, flags, bindings...), foz.Layout(1, []int{1})}
	}
	for name, c := range map[string]struct {
		layout          []foz.Entry
		plain, generous string
	}{
		"at the limit":        {set(0, foz.Binding(0, storageType, 4, all)), "", ""},
		"in one stage":        {set(0, foz.Binding(0, storageType, 3, all), foz.Binding(1, storageType, 2, vertexBit)), "03018", "03018"},
		"across stages":       {set(0, spread...), "03028", "03028"},
		"update after bind":   {set(afterBind, foz.Binding(0, storageType, 1000, all)), "", ""},
		"past even that":      {set(afterBind, foz.Binding(0, storageType, 600000, all)), "", "03024 03039"},
		"dynamic":             {set(0, foz.Binding(0, dynamicUniformType, 9, computeBit)), "03030", ""},
		"resources":           {set(0, foz.Binding(0, uniformType, 70, computeBit)), "03017 03029 01687", "03017 03029 01687"},
		"push descriptors":    {set(push, spread[:3]...), "00281", "00281"},
		"an inline block":     {set(0, foz.Binding(0, 1000138000, 260, all)), "08004 06531", "08004 06531"},
		"sets":                {[]foz.Entry{foz.Layout(1, []int{0, 0, 0, 0, 0})}, "00286", "00286"},
		"a range that ends":   {[]foz.Entry{foz.Layout(1, nil, foz.Range(all, 124, 8))}, "00298", "00298"},
		"a range that starts": {[]foz.Entry{foz.Layout(1, nil, foz.Range(all, 128, 4))}, "00298 00294", "00298 00294"},
	} {
		entries := append(c.layout, foz.Module(1, spvtest.Compute()), foz.Compute(1, 1, foz.Stage(computeBit, 1)))
		db := dbtest.Of(t, spvtest.Files{"game.foz": foz.Archive(entries...)})
		for profile, want := range map[string]string{plain: c.plain, generous: c.generous} {
			got := strings.Join(verdicts(audited(t, db, profile)), " ")
			assert.Equal(t, want, strings.ReplaceAll(got, "1 error limit ", ""), name)
		}
	}
}

func TestLimitsOnOtherState(t *testing.T) {
	input := `"vertexInputState":{"attributes":[{"location":16,"offset":2048,"format":100,"binding":16}],"bindings":[{"binding":16,"stride":4096}]}`
	entries := []foz.Entry{
		foz.Module(1, spvtest.Shader("Vertex")), foz.Module(2, spvtest.Compute("OpExecutionMode %main LocalSize 128 1 1")),
		foz.Graphics(1, 0, foz.Stages(foz.Stage(vertexBit, 1)), input),
		foz.Graphics(2, 0, foz.Stages(foz.Stage(vertexBit, 1)), input, `"dynamicState":{"dynamicState":[1000267005]}`),
	}
	for _, size := range []int{4, 8, 16, 64} {
		required := fmt.Sprintf(`"pNext":[{"sType":1000225001,"requiredSubgroupSize":%d}]`, size)
		entries = append(entries, foz.Compute(size, 0, foz.Stage(computeBit, 2, required)))
	}
	sizes := `"VkPhysicalDeviceVulkan13Properties": {"minSubgroupSize": 8, "maxSubgroupSize": 32, "maxComputeWorkgroupSubgroups": 8}`
	got := strings.ReplaceAll(strings.Join(auditArchive(t, entries, device(t, "", sizes)), ", "), " error limit", "")
	assert.Equal(t, "1 00620, 1 00622, 1 00618, 1 00619, 2 00620, 2 00622, 2 00618, 4 02761, 4 02756, 8 02756, 40 02762", got)
}

func TestAMissingReferenceIsNeitherAFaultNorAPass(t *testing.T) {
	db := dbtest.Of(t, spvtest.Files{"pipelines.foz": foz.Archive(
		foz.Module(1, sampling("GLCompute", 0, 0)), foz.Layout(1, []int{7}),
		foz.Compute(1, 1, foz.Stage(computeBit, 1)),
		foz.Compute(2, 8, foz.Stage(computeBit, 9)),
		foz.Graphics(3, 0, `"pNext":[{"sType":1000290000,"libraries":`+foz.Refs(6)+`}]`))})
	rest := spvtest.Files{"more/rest.foz": foz.Archive(foz.SetLayout(7, 0), foz.Layout(8, nil), foz.Module(9, spvtest.Compute()))}
	db.Ingest(ingest.Options{}, rest.Write(t, db.Beside("another root")))
	result := audited(t, db)
	missing := []string{
		"1 warning missing-reference set layout 0000000000000007",
		"2 warning missing-reference pipeline layout 0000000000000008",
		"2 warning missing-reference module 0000000000000009",
		"3 warning missing-reference library 0000000000000006",
	}
	assert.Equal(t, missing, verdicts(result))
	assert.Equal(t, 3, result.UncheckedPipelines)

	db.Ingest(ingest.Options{}, rest.Write(t, db.Beside("shaders")))
	assert.Equal(t, []string{"1 error layout 07988", missing[3]}, verdicts(audited(t, db)))
	db.Expect(`SELECT count(missing) FROM pipelines`, "1")

	require.NoError(t, os.Remove(db.Beside("shaders/more/rest.foz")))
	db.Ingest(ingest.Options{}, db.Beside("shaders"))
	assert.Equal(t, missing, verdicts(audited(t, db)))
	db.Expect(`SELECT count(missing) FROM pipelines`, "3")
}

// BenchmarkPipelines ingests and audits.
func BenchmarkPipelines(b *testing.B) {
	for _, pipelines := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(pipelines), func(b *testing.B) {
			dir := spvtest.Files{"game.foz": foz.Game(pipelines)}.Write(b, b.TempDir())
			b.ReportAllocs()
			for b.Loop() {
				result := audited(b, dbtest.OfFolder(b, dir, false), "android-2022")
				require.Equal(b, pipelines, result.Pipelines)
				require.Empty(b, result.Findings)
			}
		})
	}
}
