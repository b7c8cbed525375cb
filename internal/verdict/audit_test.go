package verdict_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/testkit/audittest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/internal/vulkan"
)

func run(t *testing.T, db dbtest.DB, profiles ...string) []verdict.Finding {
	t.Helper()
	return audittest.Run(t, db.Open(), profiles...).Findings
}

// judge audits one module, with no database.
func judge(t *testing.T, module []byte, profiles ...string) []verdict.Finding {
	t.Helper()
	list, err := new(needs.Decoder).Decode(needs.Encode(needsOf(t, module)))
	require.NoError(t, err)
	audit, err := verdict.New(finding.AuditRules, policy.Demands{Profiles: profiles}, nil)
	require.NoError(t, err)
	run := audit.Start(verdict.RunOptions{})
	run.Module(provenance.File{Path: "a.spv"}, 1).Needs(list, "")
	return run.Result.Findings
}

func needsOf(t *testing.T, module []byte) []needs.Need {
	t.Helper()
	unit, err := analysis.Open(module)
	require.NoError(t, err)
	list, err := unit.Needs()
	require.NoError(t, err)
	return list
}

func vuidNumber(vuid string) string { return vuid[strings.LastIndexByte(vuid, '-')+1:] }

// profile writes a profile that states these facts. A fact is a [vulkan.Key], followed by ": VALUE"
// unless it is true.
func profile(t *testing.T, api string, facts ...string) string {
	t.Helper()
	var blocks, names []string
	for i, fact := range facts {
		name, value, hasValue := strings.Cut(fact, ": ")
		key, structName := vulkan.Key(name), "Features"
		if owner, _, ok := strings.Cut(name, "::"); ok {
			structName = owner
		}
		if key.Flag() != "" {
			value = `["` + key.Flag() + `"]`
		} else if !hasValue {
			value = "true"
		}
		block := fmt.Sprintf(`"features": {"VkPhysicalDevice%s": {%q: %s}}`, structName, key.Name(), value)
		if key.IsExtension() {
			block = fmt.Sprintf(`"extensions": {%q: 1}`, name)
		}
		blocks, names = append(blocks, fmt.Sprintf(`"%d": {%s}`, i, block)), append(names, fmt.Sprintf(`"%d"`, i))
	}
	text := fmt.Sprintf(`{"capabilities": {%s}, "profiles": {"phone": {"api-version": "%s.0", "capabilities": [%s]}}}`, strings.Join(blocks, ","), api, strings.Join(names, ","))
	return filepath.Join(Files{"phone.json": []byte(text)}.Write(t, t.TempDir()), "phone.json")
}

func lines(findings []verdict.Finding, spell func(verdict.Finding) string) (list []string) {
	for _, f := range findings {
		list = append(list, spell(f))
	}
	return list
}

func brief(f verdict.Finding) string { return fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Subject) }

func TestCapabilitiesExtensionsAndVersions(t *testing.T) {
	for _, c := range []struct {
		text, target string
		want         []string
	}{
		{"OpCapability Float64", "android-2022", []string{"error capability Float64"}},
		{"OpCapability Float64", profile(t, "1.0", "shaderFloat64"), nil},
		{"OpCapability MultiView", "android-2022", nil},
		{"OpCapability DrawParameters", "roadmap-2022", []string{"error capability DrawParameters"}},
		{"OpCapability DrawParameters", "roadmap-2024", nil},
		{"OpCapability StencilExportEXT", "android-16", []string{"error capability StencilExportEXT"}}, // only one of its alternatives
		{"OpCapability VulkanMemoryModel", "android-2025", nil},                                        // follows from the extension
		{"OpCapability Int8", "android-2025", []string{"error capability Int8"}},
		{"OpCapability Int8", "vulkan-1.4", nil},
		{"OpCapability Int8", profile(t, "1.1", "VK_KHR_shader_float16_int8", "ShaderFloat16Int8FeaturesKHR::shaderInt8"), nil},
		{"OpCapability MultiViewport", profile(t, "1.0", "multiViewport"), nil}, // what it implies is not held to the device
		{"OpCapability ShaderViewportIndexLayerEXT", profile(t, "1.2", "shaderOutputLayer", "shaderOutputViewportIndex"), nil},
		{"OpCapability ShaderViewportIndexLayerEXT", profile(t, "1.2", "shaderOutputLayer"), []string{"error capability ShaderViewportIndexLayerEXT"}},
		{"OpCapability Int16", profile(t, "1.4", "shaderInt16: false"), []string{"error capability Int16"}}, // stated beats mandatory
		{"OpCapability Linkage", "desktop-2026", []string{"error capability Linkage"}},
		{"OpCapability 999999", "desktop-2026", []string{"error capability 999999"}},
		{`OpExtension "SPV_KHR_storage_buffer_storage_class"`, "vulkan-1.0", []string{"error extension SPV_KHR_storage_buffer_storage_class"}},
		{`OpExtension "SPV_KHR_storage_buffer_storage_class"`, "vulkan-1.1", nil},
		{`OpExtension "Shader"`, "vulkan-1.4", []string{"error extension Shader"}},
		{"Version 1.1", "vulkan-1.0", []string{"error spirv-version 1.1"}},
		{"Version 1.3", "vulkan-1.1", nil},
		{"Version 1.4", "vulkan-1.1", []string{"error spirv-version 1.4"}},
		{"Version 1.4", profile(t, "1.1", "VK_KHR_spirv_1_4"), nil},
		{"Version 1.4", profile(t, "1.0", "VK_KHR_spirv_1_4"), []string{"error spirv-version 1.4"}},
		{"Version 1.6", "vulkan-1.2", []string{"error spirv-version 1.6"}},
		{"Version 1.6", "vulkan-1.3", nil},
		{"Version 1.7", "vulkan-1.4", []string{"error spirv-version 1.7"}},
		{"60000", "vulkan-1.4", []string{"error unreadable "}},
	} {
		assert.Equal(t, c.want, lines(run(t, dbtest.OfModule(t, Compute(c.text)), c.target), brief), "%s on %s", c.text, c.target)
	}
	kernel := dbtest.OfModule(t, Assemble("OpCapability Kernel; OpMemoryModel Logical OpenCL;"+Function("f")))
	assert.Equal(t, []string{"error capability Kernel", "error capability Shader"}, lines(run(t, kernel, "vulkan-1.4"), brief))
}

func TestAModuleCutOffBeforeItsEntryPointDoesNotPass(t *testing.T) {
	assert.Equal(t, []string{"error unreadable "}, lines(run(t, dbtest.OfModule(t, Assemble("OpCapability Shader; OpMemoryModel Logical GLSL450"))), brief))
}

func TestMessagesSayWhatTheFindingRestsOn(t *testing.T) {
	wide := "%x = OpSpecConstant %u32 100; OpDecorate %x SpecId 0; OpExecutionModeId %main LocalSizeId %u32(1) %u32(1) %x"
	for _, c := range []struct{ text, target, want string }{
		{"OpCapability Float64; %_ = OpUndef %f64", "vulkan-1.0", "Float64: OpTypeFloat 64 at instruction 8; needs shaderFloat64, which vulkan-1.0 does not guarantee"},
		{"OpCapability Float64", profile(t, "1.0", "vendorID: 1", "shaderFloat64: false"), "Float64: needs shaderFloat64, which phone does not support"},
		{"OpCapability Float64", profile(t, "1.0", "vendorID: 1"), "Float64: needs shaderFloat64, which phone does not state in its report"},
		{wide, "vulkan-1.3", "maxComputeWorkGroupSize: workgroup size in z: 100, with the default values of its specialization constants; vulkan-1.3 allows 64"},
		{"OpExecutionMode %main LocalSize 1 1 65", profile(t, "1.0", "vendorID: 1"), "maxComputeWorkGroupSize: workgroup size in z: 65; phone does not state the limit in its report, and Vulkan guarantees 64"},
	} {
		assert.Equal(t, []string{c.want}, lines(run(t, dbtest.OfModule(t, Compute(c.text)), c.target), func(f verdict.Finding) string { return f.Message() }))
	}
}

func TestSamplesEqualAnIndependentReadingOfTheRegistry(t *testing.T) {
	db := dbtest.OfFolder(t, Samples(t), true)
	for name, target := range map[string]string{
		"android-2022": "android-2022", "roadmap-2022": "roadmap-2022", "apple_m1": Shared(t, "khronos/devices/vp_gpuinfo_apple_m1_0_2_2015_osx_14_3.json"),
	} {
		findings := slices.DeleteFunc(run(t, db, target), func(f verdict.Finding) bool {
			return !slices.Contains([]string{verdict.RuleCapability, verdict.RuleExtension, verdict.RuleSpirvVersion}, f.Rule)
		})
		dbtest.Same(t, Table(t, Shared(t, "expected/samples-audit-"+name+".tsv")), lines(findings, func(f verdict.Finding) string { return f.Path + "|" + f.Rule + "|" + f.Subject }))
	}
}

func TestNoModuleThatSPIRVValAcceptsHasAnUndeclaredCapability(t *testing.T) {
	validator := Peer(t, "spirv-val")
	flagged := Files{"a.spv": Read(t, Shared(t, "cases/constants_every_width.spv"))}.Write(t, t.TempDir())
	assert.ElementsMatch(t, []string{"error undeclared-capability Float16", "error undeclared-capability Int16", "error undeclared-capability Int8"},
		lines(run(t, dbtest.OfFolder(t, flagged, true)), brief))
	for _, corpus := range []string{"SPVDB_SAMPLES", "SPVDB_CORPUS"} {
		t.Run(corpus, func(t *testing.T) {
			dir := Env(t, corpus)
			for _, f := range run(t, dbtest.OfFolder(t, dir, true)) {
				if f.Rule == verdict.RuleUndeclared {
					assert.Error(t, exec.Command(validator, "--scalar-block-layout", filepath.Join(dir, f.Path)).Run(), "%s: %s", f.Path, f.Message())
				}
			}
		})
	}
}

func TestBlockLayoutRulesAgreeWithSPIRVVal(t *testing.T) {
	validator := Peer(t, "spirv-val")
	for corpus, nth := range map[string]int{"SPVDB_SAMPLES": 1, "SPVDB_CORPUS": 16} {
		t.Run(corpus, func(t *testing.T) {
			dir, flagged := Env(t, corpus), map[string]bool{}
			for _, f := range run(t, dbtest.OfFolder(t, dir, true), "vulkan-1.1") {
				if f.Subject == "scalarBlockLayout" || f.Subject == "uniformBufferStandardLayout" {
					flagged[filepath.Join(dir, f.Path)] = true
				}
			}
			for _, path := range Modules(t, dir, nth) {
				complaint, _ := exec.Command(validator, "--target-env", "vulkan1.3", path).CombinedOutput()
				if breaks := strings.Contains(string(complaint), "layout rules"); breaks || len(complaint) == 0 {
					assert.Equal(t, breaks, flagged[path], "%s: %s", path, complaint)
				}
			}
		})
	}
}
