package audit_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/audit"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/reflection"
)

// featureStruct is a struct of features that the device is created with.
type featureStruct struct {
	name, tag string // without VkPhysicalDevice and VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_
	minor     int    // the least version at which it is used
	extension string
}

const structPrefix = "VkPhysicalDevice"

var featureStructs = []featureStruct{
	{"Features", "", 0, ""},
	{"Vulkan11Features", "VULKAN_1_1_FEATURES", 2, ""},
	{"Vulkan12Features", "VULKAN_1_2_FEATURES", 2, ""},
	{"Vulkan13Features", "VULKAN_1_3_FEATURES", 3, ""},
	{"Vulkan14Features", "VULKAN_1_4_FEATURES", 4, ""},
	{"ComputeShaderDerivativesFeaturesKHR", "COMPUTE_SHADER_DERIVATIVES_FEATURES_KHR", 3, "VK_KHR_compute_shader_derivatives"},
	{"CooperativeMatrixFeaturesKHR", "COOPERATIVE_MATRIX_FEATURES_KHR", 3, "VK_KHR_cooperative_matrix"},
	{"FragmentShaderInterlockFeaturesEXT", "FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT", 3, "VK_EXT_fragment_shader_interlock"},
	{"Maintenance8FeaturesKHR", "MAINTENANCE_8_FEATURES_KHR", 3, "VK_KHR_maintenance8"},
	{"Maintenance9FeaturesKHR", "MAINTENANCE_9_FEATURES_KHR", 3, "VK_KHR_maintenance9"},
	{"MeshShaderFeaturesEXT", "MESH_SHADER_FEATURES_EXT", 3, "VK_EXT_mesh_shader"},
	{"ShaderAtomicFloatFeaturesEXT", "SHADER_ATOMIC_FLOAT_FEATURES_EXT", 3, "VK_EXT_shader_atomic_float"},
	{"ShaderAtomicFloat2FeaturesEXT", "SHADER_ATOMIC_FLOAT_2_FEATURES_EXT", 3, "VK_EXT_shader_atomic_float2"},
	{"ShaderClockFeaturesKHR", "SHADER_CLOCK_FEATURES_KHR", 3, "VK_KHR_shader_clock"},
	{"ShaderImageAtomicInt64FeaturesEXT", "SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT", 3, "VK_EXT_shader_image_atomic_int64"},
	{"ShaderMaximalReconvergenceFeaturesKHR", "SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR", 3, "VK_KHR_shader_maximal_reconvergence"},
	{"ShaderRelaxedExtendedInstructionFeaturesKHR", "SHADER_RELAXED_EXTENDED_INSTRUCTION_FEATURES_KHR", 3, "VK_KHR_shader_relaxed_extended_instruction"},
	{"ShaderUntypedPointersFeaturesKHR", "SHADER_UNTYPED_POINTERS_FEATURES_KHR", 3, "VK_KHR_shader_untyped_pointers"},
	{"TransformFeedbackFeaturesEXT", "TRANSFORM_FEEDBACK_FEATURES_EXT", 3, "VK_EXT_transform_feedback"},
	{"WorkgroupMemoryExplicitLayoutFeaturesKHR", "WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR", 3, "VK_KHR_workgroup_memory_explicit_layout"},

	{"AccelerationStructureFeaturesKHR", "ACCELERATION_STRUCTURE_FEATURES_KHR", onRequest, "VK_KHR_acceleration_structure"},
	{"ExtendedDynamicState2FeaturesEXT", "EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT", onRequest, "VK_EXT_extended_dynamic_state2"},
	{"ExtendedDynamicState3FeaturesEXT", "EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT", onRequest, "VK_EXT_extended_dynamic_state3"},
	{"PrimitiveTopologyListRestartFeaturesEXT", "PRIMITIVE_TOPOLOGY_LIST_RESTART_FEATURES_EXT", onRequest, "VK_EXT_primitive_topology_list_restart"},
	{"RayTracingPipelineFeaturesKHR", "RAY_TRACING_PIPELINE_FEATURES_KHR", onRequest, "VK_KHR_ray_tracing_pipeline"},
	{"VertexInputDynamicStateFeaturesEXT", "VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT", onRequest, "VK_EXT_vertex_input_dynamic_state"},
}

// onRequest is past every version, for a struct that is used only on a device that asks for its extension.
const onRequest = 99

// The values of VkShaderStageFlagBits and VkDescriptorType.
var (
	stageBits = map[string]int{
		"Vertex": 1, "TessellationControl": 2, "TessellationEvaluation": 4, "Geometry": 8, "Fragment": 16,
		"GLCompute": 32, "TaskEXT": 64, "MeshEXT": 128,
		"RayGenerationKHR": 256, "AnyHitKHR": 512, "ClosestHitKHR": 1024, "MissKHR": 2048, "IntersectionKHR": 4096, "CallableKHR": 8192,
	}
	descriptorTypes = []string{
		"SAMPLER", "COMBINED_IMAGE_SAMPLER", "SAMPLED_IMAGE", "STORAGE_IMAGE", "UNIFORM_TEXEL_BUFFER",
		"STORAGE_TEXEL_BUFFER", "UNIFORM_BUFFER", "STORAGE_BUFFER",
	}
)

// device is lavapipe as one pipeline's device is created.
type device struct {
	minor   int
	without []string // features and extensions
	with    []string // extensions
}

type capabilities struct {
	Extensions map[string]int             `json:"extensions"`
	Features   map[string]map[string]bool `json:"features"`
	Properties json.RawMessage            `json:"properties"`
}

// lavapipe runs pipelines past the validation layer, on Mesa's software driver.
type lavapipe struct {
	prefix, dir string
	report      capabilities
}

func startLavapipe(t *testing.T) *lavapipe {
	l := &lavapipe{prefix: spvtest.Env(t, "SPVDB_VULKAN"), dir: t.TempDir()}
	l.run(t, filepath.Join(l.prefix, "bin", "vulkaninfo"), "--json", "-o", "report.json")
	var report struct{ Capabilities struct{ Device capabilities } }
	require.NoError(t, json.Unmarshal(spvtest.Read(t, filepath.Join(l.dir, "report.json")), &report))
	l.report = report.Capabilities.Device

	spvtest.Files{"device.h": l.header(t)}.Write(t, l.dir)
	libraries := filepath.Join(l.prefix, "lib")
	spvtest.Run(t, l.dir, "cc", "-Wall", "-Werror", "-I.", "-I"+filepath.Join(l.prefix, "include"), "-o", "create_pipeline",
		spvtest.Repo("audit/testdata/create_pipeline.c"), "-L"+libraries, "-Wl,-rpath,"+libraries, "-lvulkan")
	return l
}

func (l *lavapipe) header(t *testing.T) []byte {
	var header bytes.Buffer
	for _, s := range featureStructs {
		name, extension := structPrefix+s.name, "NULL"
		if s.extension != "" {
			extension = strconv.Quote(s.extension)
		}
		if s.tag != "" {
			fmt.Fprintf(&header, "STRUCT(%s, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_%s, %d, %s)\n", name, s.tag, s.minor, extension)
		}
		require.Contains(t, l.report.Features, name, "this lavapipe is too old")
		for member := range l.report.Features[name] {
			fmt.Fprintf(&header, "FEATURE(%s, %s)\n", name, member)
		}
	}
	return header.Bytes()
}

// run runs a program that can see only lavapipe and the validation layer, and no cache of either.
func (l *lavapipe) run(t *testing.T, program string, args ...string) (output, diagnostics string) {
	t.Helper()
	drivers, err := filepath.Glob(filepath.Join(l.prefix, "share/vulkan/icd.d/lvp_icd.*json"))
	require.NoError(t, err)
	require.Len(t, drivers, 1)
	cmd := exec.Command(program, args...)
	cmd.Env = []string{
		"VK_DRIVER_FILES=" + drivers[0],
		"VK_LAYER_PATH=" + filepath.Join(l.prefix, "share/vulkan/explicit_layer.d"),
		"VK_LOADER_LAYERS_DISABLE=~implicit~",
		"LD_LIBRARY_PATH=" + filepath.Join(l.prefix, "lib"),
		"XDG_CACHE_HOME=" + t.TempDir(),
		"MESA_SHADER_CACHE_DISABLE=true",
	}
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = l.dir, &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%v\n%s", cmd, &stderr)
	return string(stdout), stderr.String()
}

// create creates a pipeline of the modules in these files. It returns the VUIDs that the layer
// raised, and its messages.
func (l *lavapipe) create(t *testing.T, d device, files []string) (vuids []string, messages string) {
	t.Helper()
	var args []string
	for _, file := range files {
		m, err := reflection.Reflect(spvtest.Read(t, file))
		require.NoError(t, err)
		args = append(args, fmt.Sprintf("stage=%d,%s", stageBits[m.EntryPoints[0].Stage], file))
		for _, b := range m.Bindings {
			typ := slices.Index(descriptorTypes, b.DescriptorType)
			args = append(args, fmt.Sprintf("binding=%d,%d,%d", b.Binding, typ, max(b.Count, 1)))
		}
		for _, p := range m.PushConstants {
			args = append(args, fmt.Sprint("push=", (p.Offset+p.Size+3)/4*4))
		}
	}
	return l.createWith(t, d, args)
}

// createWith takes the arguments of create_pipeline that describe the pipeline.
func (l *lavapipe) createWith(t *testing.T, d device, pipeline []string) (vuids []string, messages string) {
	t.Helper()
	args := append([]string{strconv.Itoa(d.minor)}, pipeline...)
	for _, name := range d.without {
		args = append(args, "without="+name)
	}
	for _, name := range d.with {
		args = append(args, "with="+name)
	}
	output, messages := l.run(t, filepath.Join(l.dir, "create_pipeline"), args...)
	return strings.Fields(output), messages
}

func (l *lavapipe) target(t *testing.T, d device) []audit.Target {
	t.Helper()
	targets, err := audit.LoadTargets(l.profile(t, d))
	require.NoError(t, err)
	return targets
}

// profile returns the path of lavapipe's report, cut down to what the device is created with.
func (l *lavapipe) profile(t *testing.T, d device) string {
	t.Helper()
	enabled := capabilities{map[string]int{}, map[string]map[string]bool{}, l.report.Properties}
	unknown := slices.Clone(d.without)
	isLeftOff := func(name string) bool {
		unknown = slices.DeleteFunc(unknown, func(other string) bool { return other == name })
		return slices.Contains(d.without, name)
	}
	for _, s := range featureStructs {
		if s.minor > d.minor && !slices.Contains(d.with, s.extension) || isLeftOff(s.extension) {
			continue
		}
		if s.extension != "" {
			enabled.Extensions[s.extension] = 1
		}
		features := maps.Clone(l.report.Features[structPrefix+s.name])
		for name, supported := range features {
			features[name] = !isLeftOff(name) && supported
		}
		enabled.Features[structPrefix+s.name] = features
	}
	require.Empty(t, unknown, "the device has no such feature or extension to leave off")
	if !slices.Contains(d.with, "VK_EXT_extended_dynamic_state3") {
		enabled.Properties = bytes.ReplaceAll(enabled.Properties, []byte("dynamicPrimitiveTopologyUnrestricted"), []byte("leftOff"))
	}
	return writeProfile(t, d.minor, enabled)
}

func writeProfile(t *testing.T, minor int, enabled capabilities) string {
	t.Helper()
	block, err := json.Marshal(enabled)
	require.NoError(t, err)
	const layout = `{"capabilities": {"b": %s}, "profiles": {"lavapipe": {"api-version": "1.%d.0", "capabilities": ["b"]}}}`
	path := filepath.Join(t.TempDir(), "device.json")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, layout, block, minor), 0o666))
	return path
}
