package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/diff"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// looping has two arithmetic instructions in a loop, and then some more.
func looping(trips, more int) []byte {
	return Compute(fmt.Sprintf(`OpBranch %%start; %%start = OpLabel; OpBranch %%head
		%%head = OpLabel; %%i = OpPhi %%u32 %%u32(0) %%start %%next %%body; %%go = OpULessThan %%bool %%i %%u32(%d)
		OpLoopMerge %%end %%body None; OpBranchConditional %%go %%body %%end
		%%body = OpLabel; %%next = OpIAdd %%u32 %%i %%u32(1); OpBranch %%head; %%end = OpLabel`, trips),
		strings.Repeat("%_ = OpIAdd %u32 %u32(1) %u32(2)\n", more))
}

func judge(t *testing.T, d *diff.Diff, text string) error {
	condition, err := diff.ParseCondition(text)
	require.NoError(t, err)
	return d.Judge([]diff.Condition{condition})
}

func TestTheGateNamesEachPlantedChange(t *testing.T) {
	const builds, shaders = 30, 6
	files, trips, more := Files{}, [shaders]int{}, [shaders]int{}
	for i := range shaders {
		trips[i] = 5
		files[fmt.Sprint(i, ".spv")] = looping(5, 0)
	}
	before := dbtest.Of(t, files)
	for build := 1; build < builds; build++ {
		i := build * 5 % shaders
		name := fmt.Sprint(i, ".spv")
		if build%4 == 0 {
			more[i]++
		} else {
			trips[i] += build
		}
		files[name] = looping(trips[i], more[i])
		after := dbtest.Of(t, files)
		d := compare(t, before, after)
		require.NoError(t, judge(t, d, "each:executed_arithmetic=0"))
		require.Len(t, d.Gate.Failures, 1)
		assert.Equal(t, name, d.Gate.Failures[0].Path)
		assert.Equal(t, maybe.Number(2*trips[i]+more[i]), d.Gate.Failures[0].New)
		before = after
	}
}

func TestTheSummaryTellsTheAffectedFromTheTotal(t *testing.T) {
	d := compare(t,
		dbtest.Of(t, Files{
			"same.spv": looping(1, 98), "twin.spv": looping(1, 98), "gone.spv": looping(1, 500),
			"a.spv": looping(1, 0), "b.spv": looping(1, 8), "c.spv": looping(1, 3),
		}),
		dbtest.Of(t, Files{
			"same.spv": looping(1, 98), "twin.spv": looping(1, 98),
			"a.spv": looping(1, 2), "b.spv": looping(1, 13), "c.spv": looping(1, 2),
		}))
	s := d.Summary[1]
	require.Equal(t, "arithmetic", s.Metric)
	assert.Equal(t, &diff.Totals{Old: maybe.Number(217), New: maybe.Number(223)}, s.Total)
	assert.Equal(t, diff.Totals{Old: maybe.Number(17), New: maybe.Number(23)}, s.Affected)
	assert.Equal(t, []int{5, 1, 2}, []int{s.EntryPoints, s.Helped, s.Hurt})
	assert.Equal(t, diff.Growth{Path: "a.spv", Old: 2, New: 4}, s.MostHurt.Growth, "by proportion")
	assert.Equal(t, "c.spv", s.MostHelped.Path)
}

func TestAGateOnAMeasuredMetric(t *testing.T) {
	small, large := looping(1, 0), looping(1, 9)
	before := dbtest.Of(t, Files{"a.spv": small, "same.spv": Compute()})
	after := dbtest.Of(t, Files{"a.spv": large, "same.spv": Compute()})
	const isLarge = "body_instruction_count > 20"
	for _, c := range []struct{ figure, basis, where, failure, refusal string }{
		{"7", "'x'", "true", "", ""},
		{"7 + (" + isLarge + ")", "'x'", "true", "a.spv: main: samples 7 to 8", ""},
		{"iif(" + isLarge + ", NULL, 7)", "iif(" + isLarge + ", 'crashed', 'x')", "true", "in the new build, crashed", ""},
		{"7", "'x'", "false", "", "a build has not been measured"},
		{"7", "'x'", "NOT " + isLarge, "", "a.spv: main: it has not been measured in the new build"},
		{"7", "iif(" + isLarge + ", 'y', 'x')", "true", "", "it was measured on x, and now on y"},
	} {
		query := fmt.Sprintf("SELECT module_id, 0, %s, %s FROM modules WHERE %s", c.figure, c.basis, c.where)
		options := diff.Options{Summary: true, Metrics: metric.Set{metric.Measured("samples", "", query)}}
		d, err := diff.Compare(t.Context(), corpus.Corpus{Reader: before.Open()}, corpus.Corpus{Reader: after.Open()}, options)
		require.NoError(t, err)
		err = judge(t, d, "each:samples=0")
		if c.refusal != "" {
			require.ErrorContains(t, err, c.refusal)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, c.failure == "", d.Passed(), query)
		assert.Contains(t, fmt.Sprint(d.Gate.Failures), c.failure)
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	before, after := Files{}, Files{}
	small, large := looping(1, 0), looping(2, 1)
	for i := range 400 {
		name := fmt.Sprint(strings.Repeat("@team_", 30), i, ".spv")
		before[name], after[name] = small, large
	}
	d := compare(t, dbtest.Of(t, before), dbtest.Of(t, after))
	require.NoError(t, judge(t, d, "each:arithmetic=0"))
	var page strings.Builder
	require.NoError(t, d.WriteMarkdown(&page, true))
	assert.Less(t, page.Len(), 65_536)
	assert.Contains(t, page.String(), "left out for length")
	assert.NotRegexp(t, `(?m)^[^<\n]*@`, page.String())
}
