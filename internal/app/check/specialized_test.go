package check_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestLintAppliesARecordedPipelinesValuesAndItsDefaults(t *testing.T) {
	module := foz.Module(1, spvtest.Compute(
		"%n = OpSpecConstant %u32 0; OpDecorate %n SpecId 0; %more = OpSpecConstant %u32 2; OpDecorate %more SpecId 1",
		"%s = OpVariable %ptr<Workgroup,array<u32,4>> Workgroup",
		"%i = OpIAdd %u32 %n %more; %p = OpAccessChain %ptr<Workgroup,u32> %s %i; OpStore %p %n",
		"%q = OpUDiv %u32 %n %u32(0); OpStore %p %q"))
	archive := foz.Archive(module,
		foz.Compute(1, 0, foz.Stage(computeBit, 1, foz.Specialized(1))), foz.Compute(2, 0, foz.Stage(computeBit, 1, foz.Specialized(2))))
	reader := dbtest.Of(t, spvtest.Files{"game.foz": archive}).Open()
	defer reader.Close()
	c, err := check.Prepare(check.Request{Families: finding.LintRules})
	require.NoError(t, err)
	result, err := c.Run(t.Context(), corpus.Corpus{Reader: reader})
	require.NoError(t, err)

	var got []string
	for _, f := range result.Findings {
		got = append(got, fmt.Sprint(f.Rule, " ", f.Pipeline))
	}
	assert.ElementsMatch(t, []string{"undefined-math ", "out-of-bounds 0000000000000002"}, got)
}
