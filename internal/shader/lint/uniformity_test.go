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

	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var uniformityRules = []string{"divergent-derivative", "divergent-barrier", "missing-nonuniform", "subgroup-size"}

func uniformityHazards(t testing.TB, module []byte) []lint.Hazard {
	t.Helper()
	all := hazardsOf(t, module)
	return slices.DeleteFunc(all, func(h lint.Hazard) bool { return !slices.Contains(uniformityRules, h.Rule.Name) })
}

func flaggedLines(t *testing.T, file string) (lines []string) {
	for _, h := range uniformityHazards(t, spvtest.Read(t, file)) {
		lines = append(lines, fmt.Sprint(h.Rule.Name, " ", h.SourceLine))
		t.Log(filepath.Base(file), h.SourceLine, h.Message, h.Origin, h.Advice)
	}
	return lines
}

func TestUniformityTwins(t *testing.T) {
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
	var legalize []string
	if strings.HasSuffix(name, ".hlsl") {
		legalize = []string{"--before-hlsl-legalization", "--legalize-hlsl"}
	}
	s := shader{path.Join("uniformity", rule), name, text}
	for bad, want := range [][]string{nil, faults} {
		plain := s.compiled(t, []string{".good", ".bad"}[bad], "-g", "-Od", fmt.Sprint("-DBAD=", bad))
		for _, module := range []string{plain, s.optimised(t, plain, legalize...)} {
			assert.ElementsMatch(t, want, flaggedLines(t, module), module)
		}
	}
}
