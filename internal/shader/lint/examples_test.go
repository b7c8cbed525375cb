package lint_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func compiledExample(t *testing.T, name, text string) []byte {
	return spvtest.Read(t, shader{"examples", name, text}.compiled(t, "", "-g"))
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
