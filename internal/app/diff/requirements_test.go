package diff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestNeedsOfTheCodeAreGained(t *testing.T) {
	const depth = "OpExecutionMode %main LocalSize 1 1 "
	pick := Declare("all", "UniformConstant", "array<sampler,2>") +
		"%i = OpUndef %u32; %_ = OpAccessChain %ptr<UniformConstant,sampler> %all "
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{pick + "%u32(1)", pick + "%i", []string{"feature shaderSampledImageArrayDynamicIndexing"}},
		{depth + "2", depth + "64", nil}, // every device allows it
		{depth + "65", depth + "66", []string{"limit maxComputeWorkGroupSize[2]"}},
		{depth + "66", depth + "65", nil},
	} {
		var got []string
		for _, gained := range compare(t, dbtest.OfModule(t, Compute(c.before)), dbtest.OfModule(t, Compute(c.after))).Gained {
			got = append(got, gained.Kind+" "+gained.Name)
		}
		assert.Equal(t, c.want, got, c.after)
	}
}
