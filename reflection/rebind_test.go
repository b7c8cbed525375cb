package reflection_test

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/reflection"
	"github.com/spvdb/spvdb/spvparse"
)

var grouped = Shader("Vertex",
	`OpName %set "set"; OpDecorate %set DescriptorSet 3; OpDecorate %set RelaxedPrecision; %set = OpDecorationGroup; OpGroupDecorate %set %a %b`,
	"OpDecorate %first Location 1; %first = OpDecorationGroup; OpGroupMemberDecorate %first %Out 0",
	Use("a", "UniformConstant", "sampler", "Binding 0"), Use("b", "UniformConstant", "sampler", "Binding 1"),
	Block("Out", "uv vec2<f32>", "fog f32, Location 2"), Declare("out", "Output", "Out"), Use("position", "Input", "f32", "Location 0"))

func splitGroups(m *reflection.Module) {
	m.Bindings[1].Set, m.Bindings[1].Binding = 4, 9
	m.EntryPoints[0].Inputs[0].Location = 5
	m.EntryPoints[0].Outputs[0].Members[0].Location = 7
}

// shift moves every number that the module writes.
func shift(m *reflection.Module) {
	move := func(number *int) {
		if *number != none {
			*number += 2
		}
	}
	for _, b := range m.Bindings {
		move(&b.Set)
		move(&b.Binding)
	}
	for _, e := range m.EntryPoints {
		for _, side := range [][]reflection.Variable{e.Inputs, e.Outputs} {
			for i := range side {
				move(&side[i].Location)
				for j := 0; side[i].Location == none && j < len(side[i].Members); j++ {
					move(&side[i].Members[j].Location)
				}
			}
		}
	}
}

func TestTargetsOfAGroupChangeAlone(t *testing.T) {
	parsed, err := spvparse.Parse(grouped)
	require.NoError(t, err)
	for _, original := range [][]byte{grouped, Bytes(parsed.Words(), binary.BigEndian)} {
		rebound, err := reflection.Rebind(original, splitGroups)
		require.NoError(t, err)
		want := reflected(t, original)
		splitGroups(want)
		assert.Equal(t, want, reflected(t, rebound))
		assert.Equal(t, spvparse.ByteOrder(original), spvparse.ByteOrder(rebound))
		assert.Equal(t, 3, reflected(t, original).Bindings[1].Set, "the original is left alone")
	}
}

func TestNumbersThatCannotChange(t *testing.T) {
	module := Shader("Vertex", Struct("Pair", "a f32", "b f32"), Declare("pair", "Output", "Pair", "Location 0"),
		Declare("index", "Input", "i32", "BuiltIn VertexIndex"),
		Block("Both", "x f32, Location 4"), Declare("in", "Input", "Both"), Declare("out", "Output", "Both"))
	for want, edit := range map[string]func(reflection.EntryPoint){
		"pair.b has no Location decoration": func(e reflection.EntryPoint) { e.Outputs[0].Members[1].Location = 9 },
		"index has no Location decoration":  func(e reflection.EntryPoint) { e.Inputs[0].Location = 9 },
		"pair cannot have a Location of -1": func(e reflection.EntryPoint) { e.Outputs[0].Location = none },
		"in.x and out.x share one Location": func(e reflection.EntryPoint) { e.Inputs[1].Members[0].Location = 9 },
		"cannot be both 8 and 9": func(e reflection.EntryPoint) {
			e.Inputs[1].Members[0].Location, e.Outputs[1].Members[0].Location = 8, 9
		},
	} {
		_, err := reflection.Rebind(module, func(m *reflection.Module) { edit(m.EntryPoints[0]) })
		require.ErrorContains(t, err, want)
	}
	rebound, err := reflection.Rebind(module, shift)
	require.NoError(t, err)
	outputs := reflected(t, rebound).EntryPoints[0].Outputs
	assert.Equal(t, [2]int{3, 6}, [2]int{outputs[0].Members[1].Location, outputs[1].Members[0].Location})
}

func TestTheValidatorAcceptsReboundModules(t *testing.T) {
	validator, file := Peer(t, "spirv-val"), filepath.Join(t.TempDir(), "module.spv")
	validate := func(spirv []byte) (string, error) {
		require.NoError(t, os.WriteFile(file, spirv, 0o666))
		out, err := exec.Command(validator, "--target-env", "vulkan1.4", "--scalar-block-layout", file).CombinedOutput()
		return string(out), err
	}
	rebound, err := reflection.Rebind(grouped, splitGroups)
	require.NoError(t, err)
	complaint, err := validate(rebound)
	require.NoError(t, err, complaint)

	valid := 0
	for _, path := range Modules(t, Samples(t), 5) {
		original := Read(t, path)
		rebound, err := reflection.Rebind(original, shift)
		require.NoError(t, err, path)
		for i, b := range reflected(t, original).Bindings {
			require.Equal(t, b.Binding+2, reflected(t, rebound).Bindings[i].Binding, path)
		}
		if complaint, err := validate(rebound); err != nil {
			_, err = validate(original)
			require.Error(t, err, "%s was valid until it was rebound: %s", path, complaint)
			continue
		}
		valid++
	}
	assert.Greater(t, valid, 150)
}
