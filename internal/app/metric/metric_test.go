package metric_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// loop has two arithmetic instructions of its own.
func loop(name, bound, body string) string {
	return strings.ReplaceAll(fmt.Sprintf(`OpBranch %%@start; %%@start = OpLabel; OpBranch %%@head
		%%@head = OpLabel; %%@i = OpPhi %%u32 %%u32(0) %%@start %%@next %%@step; %%@more = OpULessThan %%bool %%@i %s
		OpLoopMerge %%@end %%@step None; OpBranchConditional %%@more %%@body %%@end
		%%@body = OpLabel
		%s
		OpBranch %%@step; %%@step = OpLabel; %%@next = OpIAdd %%u32 %%@i %%u32(1); OpBranch %%@head
		%%@end = OpLabel
		`, bound, body), "@", name)
}

func read(t *testing.T, module []byte, set ...metric.Metric) metric.Module {
	modules, err := metric.Set(set).Read(t.Context(), corpus.Corpus{Reader: dbtest.OfModule(t, module).Open()}, []int64{1, 0, 1})
	require.NoError(t, err)
	require.Len(t, modules, 1)
	return modules[1]
}

func TestExecutedCountsKnownTrips(t *testing.T) {
	executed, err := metric.Named("executed_arithmetic")
	require.NoError(t, err)
	const add, call, huge = "%_ = OpIAdd %u32 %u32(1) %u32(2)", "%_ = OpFunctionCall %void %f", "%u32(2000000000)"
	for want, code := range map[string][]string{
		"1":  {add},
		"0":  {loop("a", "%u32(0)", add)},
		"15": {loop("a", "%u32(5)", add)},
		"70": {loop("a", "%u32(5)", loop("b", "%u32(4)", add))},
		"14": {"%n = OpUndef %u32", loop("a", "%n", loop("b", "%u32(4)", add))},
		"82": {Function("f", loop("b", "%u32(4)", add)), loop("a", "%u32(5)", call), call},
		"?":  {loop("a", huge, loop("b", huge, loop("c", huge, add)))},
	} {
		assert.Equal(t, want, read(t, Compute(code...), executed).Worst(0).String())
	}
	assert.False(t, read(t, Compute(Function("f", call), call), executed).Worst(0).Known, "recursion")
}

func TestCostsAreTheRelationsColumns(t *testing.T) {
	db := dbtest.OfModule(t, Compute(loop("a", "%u32(5)", "")))
	modules, err := metric.Set(metric.Costs).Read(t.Context(), corpus.Corpus{Reader: db.Open()}, []int64{1})
	require.NoError(t, err)
	for i, m := range metric.Costs {
		db.Expect("SELECT "+m.Name+" FROM entry_point_costs", modules[1].Entries[0].Values[i].String())
	}
	_, err = metric.Named("sampels")
	assert.ErrorContains(t, err, "did you mean samples?")
}

func TestAMeasurementThatIsMissingIsUnknown(t *testing.T) {
	got := read(t, Compute(""),
		metric.Measured("taken", "", "SELECT module_id, entry_id, 7, 'a GPU' FROM entry_points"),
		metric.Measured("null", "", "SELECT module_id, entry_id, NULL, '' FROM entry_points"),
		metric.Measured("of another", "", "SELECT 2, 0, 7, ''"))
	assert.Equal(t, []metric.Value{{Int: maybe.Number(7), Basis: "a GPU"}, {}, {}}, got.Entries[0].Values)
}

func TestAGPUMetricIsTheWorstOfTheChipsThatHaveIt(t *testing.T) {
	db := dbtest.Of(t, Files{"a": Compute(), "b": Compute(loop("a", "%u32(1)", "")), "c": Compute(loop("a", "%u32(2)", "")), "d": Compute(loop("a", "%u32(3)", ""))})
	db.Measure("x", "old", map[string]string{"a": "99 1 0 1", "d": "99 1 0 1"})
	db.Measure("x", "new", map[string]string{"a": "8 1 0 1", "b": "8 1 0 1", "c": "8 1 0 1"})
	db.Measure("y", "new", map[string]string{"a": "16 1 0 1", "b": "not supported: rays", "c": "crashed: at once"})
	registers, err := metric.Named("gpu_registers")
	require.NoError(t, err)
	modules, err := metric.Set{registers}.Read(t.Context(), corpus.Corpus{Reader: db.Open()}, []int64{1, 2, 3, 4})
	require.NoError(t, err)
	var values []metric.Value
	for _, m := range modules {
		values = append(values, m.Entries[0].Values[0])
	}
	assert.ElementsMatch(t, []metric.Value{
		{Int: maybe.Number(16), Basis: "x, new and y, new"}, {Int: maybe.Number(8), Basis: "x, new"}, {Failure: "y, new: crashed: at once"}, {},
	}, values)
}
