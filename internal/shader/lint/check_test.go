package lint_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// faultyRun is a unit on which one analysis fails.
type faultyRun struct {
	*analysis.Unit
	fail func() error
}

func (u faultyRun) SymbolicRun() (*symbolic.Results, error) { return nil, u.fail() }

func TestARuleThatFailsLeavesTheOthersTheirHazards(t *testing.T) {
	u, err := analysis.Open(spvtest.Read(t, "testdata/examples/divergent-barrier.bad.comp.spv"))
	require.NoError(t, err)
	m, err := u.Reflection()
	require.NoError(t, err)
	for _, fail := range []func() error{
		func() error { return errors.New("no run") },
		func() error { panic("no run") },
	} {
		hazards, err := lint.Check(m, faultyRun{u, fail}, lint.Rules)
		require.ErrorContains(t, err, "no run; not checked for ")
		require.ErrorContains(t, err, "uninitialized-read")
		assert.NotContains(t, err.Error(), "divergent-barrier")
		require.Len(t, hazards, 1)
		assert.Equal(t, "divergent-barrier", hazards[0].Rule.Name)

		alone, err := lint.Check(m, faultyRun{u, fail}, []*lint.Rule{hazards[0].Rule})
		require.NoError(t, err, "a rule that is not asked for does not run")
		assert.Equal(t, hazards, alone)
	}
}
