package lint_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var recompile = flag.Bool("recompile", false, "build the modules in testdata again, with glslang and spirv-opt")

// shader is a test's source. Its modules are kept in testdata, so that the test needs no compiler.
type shader struct{ folder, name, text string }

// compiled returns the path of the module that glslang builds with these flags.
func (s shader) compiled(t *testing.T, variant string, flags ...string) string {
	t.Helper()
	return s.kept(t, s.name+variant+".spv", func(output string) {
		dir := spvtest.Files{s.name: []byte(s.text)}.Write(t, t.TempDir())
		environment := "vulkan1.1"
		if strings.HasSuffix(s.name, ".mesh") {
			environment = "vulkan1.2"
		}
		spvtest.Run(t, dir, "glslang", append(flags, "--target-env", environment, "-e", "main", s.name, "-o", output)...)
	})
}

// optimised returns the path of what spirv-opt makes of one of the shader's modules.
func (s shader) optimised(t *testing.T, plain string, flags ...string) string {
	t.Helper()
	return s.kept(t, strings.TrimSuffix(filepath.Base(plain), ".spv")+".opt.spv", func(output string) {
		spvtest.Run(t, ".", "spirv-opt", append(flags, "-O", plain, "-o", output)...)
	})
}

// kept fails if the module does not hold the shader's text.
func (s shader) kept(t *testing.T, file string, build func(output string)) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", s.folder, file))
	require.NoError(t, err)
	if *recompile {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		build(path)
	}
	require.FileExists(t, path, "run this test with -recompile")
	holdsText := func(source reflect.Source) bool { return strings.HasSuffix(source.Text, s.text) }
	isCurrent := slices.ContainsFunc(reflectionOf(t, spvtest.Read(t, path)).Sources, holdsText)
	require.True(t, isCurrent, "%s is stale; run this test with -recompile", path)
	return path
}

func reflectionOf(t testing.TB, module []byte) *reflect.Module {
	t.Helper()
	u, err := analysis.Open(module)
	require.NoError(t, err)
	m, err := u.Reflection()
	require.NoError(t, err)
	return m
}

// hazardsOf also checks the invariants of the analyses that the rules rest on.
func hazardsOf(t testing.TB, module []byte) []lint.Hazard {
	t.Helper()
	u, err := analysis.Open(module)
	require.NoError(t, err)
	hazards, err := u.Hazards()
	require.NoError(t, err)
	graph, err := u.Dependence()
	require.NoError(t, err)
	require.NoError(t, graph.Verify())
	return hazards
}

// rulesAndLines gives each hazard in a file as "rule line".
func rulesAndLines(t *testing.T, path string) (found []string) {
	t.Helper()
	for _, h := range hazardsOf(t, spvtest.Read(t, path)) {
		found = append(found, fmt.Sprint(h.Rule.Name, " ", h.SourceLine))
		t.Log(filepath.Base(path), h.SourceLine, h.Message, strings.TrimSpace(h.SourceText))
	}
	return found
}
