package recipe_test

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/gpu/recipe"
	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/link"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// alone makes the pipeline of a module's first entry point, on a device that has its capabilities.
func alone(t *testing.T, module []byte) (*wire.Pipeline, error) {
	u, err := analysis.Open(module)
	require.NoError(t, err)
	m, err := u.Reflection()
	require.NoError(t, err)
	device := &wire.Device{Limits: wire.Limits{Sets: 32, PushConstantBytes: 256, Attributes: 32, VertexBindings: 32, ColorAttachments: 8}}
	for _, c := range m.Capabilities {
		device.Capabilities = append(device.Capabilities, uint32(c))
	}
	shader, err := recipe.NewShader(link.Stage{Bit: link.StageOf(m.EntryPoints[0].Stage.V), Entry: m.EntryPoints[0].Name}, u)
	require.NoError(t, err)
	return recipe.Complete([]*recipe.Shader{shader}, device)
}

func TestThePartnersOfTheSamplesAreValid(t *testing.T) {
	partners := map[string]string{} // to a shader that needs it
	for _, path := range Modules(t, filepath.Join(Samples(t), "glsl"), 1) {
		p, err := alone(t, Read(t, path))
		require.NoError(t, err, path)
		for _, stage := range p.Stages[1:] {
			code, err := binary.Append(nil, binary.LittleEndian, stage.Code)
			require.NoError(t, err)
			partners[string(code)] = path
		}
	}
	require.Greater(t, len(partners), 50)
	for code, path := range partners {
		name := filepath.Base(filepath.Dir(path)) + "-" + filepath.Base(path)
		Run(t, Files{name: []byte(code)}.Write(t, t.TempDir()), "spirv-val", "--target-env", "vulkan1.2", name)
	}
}

func TestWhatADriverWouldOverrunIsRefused(t *testing.T) {
	for want, module := range map[string][]byte{
		"4001 descriptor sets":        Compute(Use("s", "UniformConstant", "sampler"), At("s", 4000, 0)),
		"304 bytes of push constants": Compute(Block("Draw", "x f32 300"), Use("draw", "PushConstant", "Draw")),
		"41 vertex attributes":        Shader("Vertex", Use("in", "Input", "f32", "Location 40")),
		"10 colour attachments":       Shader("Fragment", Use("out", "Output", "f32", "Location 9")),
		"its interface holds over":    Shader("Fragment", Use("in", "Input", fmt.Sprintf("array<f32,%d>", 1<<30), "Location 0")),
	} {
		_, err := alone(t, module)
		assert.ErrorContains(t, err, want)
	}
}
