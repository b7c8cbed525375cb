package lint_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var recompile = flag.Bool("recompile", false, "build testdata/examples again from the rules, with glslang")

// compiledExample returns a module that is kept in testdata, so that the test needs no compiler.
func compiledExample(t *testing.T, name, text string) []byte {
	path := filepath.Join("testdata", "examples", name+".spv")
	if *recompile {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, spvtest.Read(t, compile(t, name, text, "-g")), 0o666))
	}
	module := spvtest.Read(t, path)
	u, err := analysis.Open(module)
	require.NoError(t, err)
	m, err := u.Reflection()
	require.NoError(t, err)
	require.True(t, strings.HasSuffix(m.Sources[0].Text, text), "%s is stale; run this test with -recompile", path)
	return module
}

func TestEachRuleFlagsItsBadExampleAndNotItsGoodOne(t *testing.T) {
	for _, rule := range lint.Rules {
		t.Run(rule.Name, func(t *testing.T) {
			example := rule.Example
			assert.Empty(t, hazardsOf(t, compiledExample(t, rule.Name+".good."+example.Stage, example.Good)))
			hazards := hazardsOf(t, compiledExample(t, rule.Name+".bad."+example.Stage, example.Bad))
			require.Len(t, hazards, 1)
			assert.Same(t, rule, hazards[0].Rule)
			assert.Equal(t, strings.Split(example.Bad, "\n")[hazards[0].SourceLine-1], hazards[0].SourceText)
			assert.NotEmpty(t, hazards[0].Advice)
		})
	}
}
