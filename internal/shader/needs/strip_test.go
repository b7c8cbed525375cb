package needs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/needs"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

func fragment(text ...string) []byte {
	return Shader("Fragment", append(text, "OpExecutionMode %main OriginUpperLeft")...)
}

var (
	sampleID  = "OpCapability SampleRateShading\n" + Declare("id", "Input", "i32", "BuiltIn SampleId", "Flat")
	layer     = Declare("layer", "Input", "i32", "BuiltIn Layer", "Flat")
	perVertex = "OpCapability ClipDistance\n" +
		Block("PerVertex", "position vec4<f32>, BuiltIn Position", "clip array<f32,1>, BuiltIn ClipDistance") +
		Declare("out", "Output", "PerVertex") + "%p = OpAccessChain %ptr<Output,vec4<f32>> %out %u32(0); OpStore %p %null<vec4<f32>>\n"
)

// strippable holds valid modules, by the subjects that one command removes from each.
var strippable = map[string][]byte{
	"Float64":           Compute("OpCapability Float64"),
	"Int64 ImageQuery":  Compute("OpCapability Int64; OpCapability ImageQuery; OpCapability Int16; %_ = OpUndef %u16"),
	"SampleRateShading": fragment(sampleID),
	"Geometry":          fragment("OpCapability Geometry", layer),
	"ClipDistance":      Shader("Vertex", perVertex),
	"DrawParameters SPV_KHR_shader_draw_parameters": Shader("Vertex",
		`OpCapability DrawParameters; OpExtension "SPV_KHR_shader_draw_parameters"`, Declare("base", "Input", "i32", "BuiltIn BaseVertex")),
	"SPV_KHR_non_semantic_info": Compute(`OpExtension "SPV_KHR_non_semantic_info"`,
		`%notes = OpExtInstImport "NonSemantic.Notes"; %_ = OpExtInst %void %notes 1`),
	"SPV_GOOGLE_hlsl_functionality1": Shader("Vertex", `OpExtension "SPV_GOOGLE_hlsl_functionality1"`,
		Use("v", "Input", "f32", "Location 0"), `OpDecorateString %v UserSemantic "COLOR"`),
}

func toStrip(list []needs.Need) []needs.Need {
	return slices.DeleteFunc(slices.Clone(list), func(n needs.Need) bool { return n.Remedy.Action != needs.Strip })
}

func subjects(list []needs.Need) (names []string) {
	for _, n := range list {
		names = append(names, n.Subject)
	}
	return names
}

func TestWhatIsDeclaredAndUnusedIsStripped(t *testing.T) {
	for want, module := range strippable {
		stripped := toStrip(of(t, module))
		require.Equal(t, strings.Fields(want), subjects(stripped))
		for _, n := range stripped {
			assert.Equal(t, stripped[0].Cause, n.Cause)
			assert.Equal(t, stripped[0].Remedy, n.Remedy)
		}
	}
	assert.Equal(t, "built-in SampleId is declared and never used", named(t, of(t, fragment(sampleID)), "SampleRateShading").Reason)
	assert.Equal(t, "spirv-opt --trim-capabilities FILE -o FILE", named(t, of(t, strippable["Float64"]), "Float64").Remedy.Advice(0))
}

func TestStripIsNotOfferedWhereItWouldNotDo(t *testing.T) {
	for why, module := range map[string][]byte{
		"the built-in is read":          fragment(sampleID, "%_ = OpLoad %i32 %id"),
		"the member is reached":         Shader("Vertex", perVertex, "%_ = OpAccessChain %ptr<Output,f32> %out %u32(1) %u32(0)"),
		"something else needs it":       fragment(sampleID, Use("v", "Input", "f32", "Location 0", "Sample")),
		"an uncalled function names it": fragment(sampleID, Function("idle", "%_ = OpLoad %i32 %id")),
		"an output would go with it":    fragment(sampleID, Declare("v", "Output", "f32", "Location 0")),
		"it is a member of a block": Shader("Vertex", "OpCapability MultiViewport",
			Block("B", "viewport i32, BuiltIn ViewportIndex"), Declare("out", "Output", "B")),
		"its uses cannot all be seen":   Compute("OpCapability VariablePointers"),
		"it alone implies what is used": Compute("OpCapability Int64Atomics; %_ = OpUndef %u64"),
		"a rule relies on it": Compute("OpCapability StorageImageWriteWithoutFormat",
			Use("i", "UniformConstant", "image<2D>", "NonReadable")),
	} {
		assert.Empty(t, subjects(toStrip(of(t, module))), why)
	}
	other := named(t, of(t, fragment(sampleID, Use("v", "Input", "f32", "Location 0", "Sample"))), "SampleRateShading")
	assert.Contains(t, other.Reason, "OpDecorate Sample at")
}

func validate(t *testing.T, path string) error {
	out, err := exec.Command(Peer(t, "spirv-val"), "--scalar-block-layout", "--allow-localsizeid", path).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// checkStrip runs each command on a copy of the module. Its needs must go, no other may come, and
// the module must be valid afterwards.
func checkStrip(t *testing.T, name string, module []byte) {
	before := of(t, module)
	byCommand := map[string][]string{}
	for _, n := range toStrip(before) {
		command := n.Remedy.Advice(vulkan.Latest)
		byCommand[command] = append(byCommand[command], n.Subject)
	}
	for command, gone := range byCommand {
		path := filepath.Join(Files{"a.spv": module}.Write(t, t.TempDir()), "a.spv")
		shell := exec.Command("sh", "-c", strings.ReplaceAll(command, needs.File, "a.spv"))
		shell.Dir = filepath.Dir(path)
		shell.Env = append(os.Environ(), "PATH="+filepath.Dir(Peer(t, "spirv-opt"))+":"+os.Getenv("PATH"))
		out, err := shell.CombinedOutput()
		if !assert.NoError(t, err, "%s: %s\n%s", name, command, out) {
			continue
		}
		assert.NoError(t, validate(t, path), "%s: %s", name, command)
		for _, subject := range subjects(of(t, Read(t, path))) {
			assert.NotContains(t, gone, subject, "%s: %s", name, command)
			assert.Contains(t, subjects(before), subject, "%s: %s", name, command)
		}
	}
}

func TestStripCommandsRemoveTheirNeeds(t *testing.T) {
	Peer(t, "spirv-opt")
	for name, module := range strippable {
		checkStrip(t, name, module)
	}
	undeclared := fragment(layer)
	require.Equal(t, []string{"Geometry"}, subjects(toStrip(of(t, undeclared))))
	checkStrip(t, "undeclared", undeclared)

	for _, capability := range needs.FullySeen {
		text := "Version 1.5; OpCapability " + capability.String()
		if extensions := spv.KindCapability.Enumerant(uint32(capability)).Extensions; len(extensions) > 0 {
			text += fmt.Sprintf("; OpExtension %q", extensions[0])
		}
		require.Contains(t, subjects(toStrip(of(t, Compute(text)))), capability.String())
		checkStrip(t, capability.String(), Compute(text))
	}
}

func TestStripCommandsOnTheCorpora(t *testing.T) {
	EachOutsideModule(t, func(t *testing.T, path string) {
		module := Read(t, path)
		if _, err := spv.Parse(module); err != nil {
			return
		}
		if len(toStrip(of(t, module))) > 0 && validate(t, path) == nil {
			checkStrip(t, path, module)
		}
	})
}
