package lint_test

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var uniformityRules = []string{"divergent-derivative", "divergent-barrier", "missing-nonuniform", "subgroup-size"}

func uniformityHazards(t testing.TB, module []byte) []lint.Hazard {
	t.Helper()
	u, err := analysis.Open(module)
	require.NoError(t, err)
	all, err := u.Hazards()
	require.NoError(t, err)
	return slices.DeleteFunc(all, func(h lint.Hazard) bool { return !slices.Contains(uniformityRules, h.Rule.Name) })
}

func flaggedLines(t *testing.T, file string) (lines []string) {
	for _, h := range uniformityHazards(t, spvtest.Read(t, file)) {
		lines = append(lines, fmt.Sprint(h.Rule.Name, " ", h.SourceLine))
		t.Log(filepath.Base(file), h.SourceLine, h.Message, h.Origin, h.Advice)
	}
	return lines
}

func TestUniformityTwinsWithGlslang(t *testing.T) {
	spvtest.Peer(t, "glslang")
	archive, err := txtar.ParseFile("testdata/uniformity.txtar")
	require.NoError(t, err)
	preludes := map[string]string{}
	for _, file := range archive.Files {
		rule, name := path.Split(file.Name)
		_, extension, _ := strings.Cut(name, ".")
		if rule == "" {
			preludes[extension] = string(file.Data)
			continue
		}
		text := preludes[extension] + string(file.Data)
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			checkUniformityTwins(t, path.Clean(rule), name, text)
		})
	}
}

func checkUniformityTwins(t *testing.T, rule, name, text string) {
	var faults []string
	for i, line := range strings.Split(text, "\n") {
		if strings.HasSuffix(line, "// FAULT") {
			faults = append(faults, fmt.Sprint(rule, " ", i+1))
		}
	}
	dir := spvtest.Files{name: []byte(text)}.Write(t, t.TempDir())
	for bad, want := range [][]string{nil, faults} {
		plain, optimised := fmt.Sprint(bad, ".spv"), fmt.Sprint(bad, ".opt.spv")
		spvtest.Run(t, dir, "glslang", "--target-env", "vulkan1.1", "-g", "-Od", "-e", "main", fmt.Sprint("-DBAD=", bad), name, "-o", plain)
		if strings.HasSuffix(name, ".hlsl") {
			spvtest.Run(t, dir, "spirv-opt", "--before-hlsl-legalization", "--legalize-hlsl", "-O", plain, "-o", optimised)
		} else {
			spvtest.Run(t, dir, "spirv-opt", "-O", plain, "-o", optimised)
		}
		assert.ElementsMatch(t, want, flaggedLines(t, filepath.Join(dir, plain)), plain)
		assert.ElementsMatch(t, want, flaggedLines(t, filepath.Join(dir, optimised)), optimised)
	}
}
