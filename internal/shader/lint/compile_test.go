package lint_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// compile builds a shader with glslang, and returns the module's path.
func compile(t *testing.T, name, text string, flags ...string) string {
	t.Helper()
	dir := spvtest.Files{name: []byte(text)}.Write(t, t.TempDir())
	spvtest.Run(t, dir, "glslang", append(flags, "--target-env", "vulkan1.1", "-e", "main", name, "-o", "plain.spv")...)
	return filepath.Join(dir, "plain.spv")
}

func optimise(t *testing.T, module string) string {
	t.Helper()
	dir := filepath.Dir(module)
	spvtest.Run(t, dir, "spirv-opt", "-O", module, "-o", "optimised.spv")
	return filepath.Join(dir, "optimised.spv")
}

func hazardsOf(t testing.TB, module []byte) []lint.Hazard {
	t.Helper()
	u, err := analysis.Open(module)
	require.NoError(t, err)
	hazards, err := u.Hazards()
	require.NoError(t, err)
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
