package lint_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// identities builds a shader in which each line that has a shift is a hazard, twice over as if unrolled.
func identities(t *testing.T, lines ...string) (list []string) {
	code := []string{spvtest.Declare("sink", "Workgroup", "u32"),
		`%file = OpString "a.comp"; OpSource GLSL 450 %file ` + strconv.Quote(strings.Join(lines, "\n"))}
	for i, line := range lines {
		code = append(code, fmt.Sprintf("OpLine %%file %d 0; %%_ = OpIAdd %%u32 %%u32(%[1]d) %%u32(1)", i+1))
		for round := range 2 * strings.Count(line, "<<") {
			id := fmt.Sprintf("%%r%d_%d", i, round)
			code = append(code, id+" = OpShiftLeftLogical %u32 %u32(1) %u32(32); OpStore %sink "+id)
		}
	}
	for _, h := range hazardsOf(t, spvtest.Compute(code...)) {
		list = append(list, h.Identity)
	}
	return list
}

func TestIdentitiesOutliveEditsElsewhere(t *testing.T) {
	before := identities(t, "a = 1 << n;", "b = 1 << n;", "b = 1 << n;")
	require.Len(t, before, 3)
	assert.NotEqual(t, before[0], before[1])
	assert.NotEqual(t, before[1], before[2])

	after := identities(t, "int added;", "c = 1 << n;", "  a = 1<<n; // remark", "b = 1 << n;", "b = 1 << n;")
	require.Len(t, after, 4)
	assert.Equal(t, before, after[1:])
	assert.NotContains(t, before, after[0])
}
