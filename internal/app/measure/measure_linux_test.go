package measure_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/app/measure"
	"github.com/spvdb/spvdb/internal/gpu/driver"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/gputest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestWithRADV(t *testing.T) {
	t.Setenv("PATH", gputest.Path(t))
	for name, test := range map[string]func(*testing.T){
		"the samples have figures, much the same alone as in pairs": testSamples,
		"a recorded pipeline is compiled as it is":                  testRecorded,
		"a worker that is killed loses one module":                  testKilled,
		"an interrupted run keeps what it has done":                 testInterrupted,
		"a worker past a limit gives a failure":                     testLimits,
	} {
		t.Run(name, test)
	}
}

func try(ctx context.Context, t *testing.T, db dbtest.DB, gpu driver.Options, options measure.Options) ([]measure.Summary, error) {
	d, err := driver.Open(ctx, gpu)
	require.NoError(t, err)
	defer d.Close()
	options.Warn = func(string) {}
	return measure.Run(ctx, db.Path, []*driver.Driver{d}, options)
}

func run(t *testing.T, db dbtest.DB, gpu driver.Options, options measure.Options) measure.Summary {
	summaries, err := try(t.Context(), t, db, gpu, options)
	require.NoError(t, err)
	return summaries[0]
}

var deck = driver.Options{GPU: "steam-deck"}

func testSamples(t *testing.T) {
	db := dbtest.New(t)
	require.NoError(t, os.CopyFS(db.Beside("glsl"), os.DirFS(filepath.Join(Samples(t), "glsl"))))
	db.Ingest(ingest.Options{}, db.Beside("glsl"))
	run(t, db, deck, measure.Options{})
	run(t, db, driver.Options{GPU: "polaris10"}, measure.Options{})
	db.Expect(`SELECT module_id, gpu FROM entry_points, gpus EXCEPT SELECT module_id, gpu FROM gpu_costs WHERE instructions > 0
		EXCEPT SELECT module_id, gpu FROM gpu_failures WHERE reason LIKE 'not supported: the driver lacks %'`)
	db.Expect(`SELECT stage FROM entry_points EXCEPT SELECT stage FROM entry_points JOIN gpu_costs USING (module_id, entry_id)`)

	Files{"spvdb.toml": []byte("[[pipeline]]\nstages = ['{name}.vert.spv', '{name}.frag.spv']")}.Write(t, db.Beside(""))
	pairs, err := policy.Load(db.Beside("spvdb.toml"))
	require.NoError(t, err)
	run(t, db, deck, measure.Options{Policy: pairs})
	db.Expect(`SELECT stage, count(*) > 100, avg(1.0 * alone.instructions / paired.instructions BETWEEN 0.9 AND 1.1) > 0.9,
			avg(alone.instructions >= 0.9 * paired.instructions) > 0.98, avg(alone.registers = paired.registers) > 0.9
		FROM gpu_costs alone JOIN gpu_costs paired USING (module_id, entry_id, gpu) JOIN entry_points USING (module_id, entry_id)
		WHERE alone.pipeline_id IS NULL AND paired.pipeline_id NOT NULL GROUP BY stage`, "Fragment|1|1|1|1", "Vertex|1|1|1|1")
}

func testRecorded(t *testing.T) {
	const compute, storage = 0x20, 7
	optional := Compute(Block("Data", "x f32 0"), Declare("data", "StorageBuffer", "Data"), At("data", 0, 0), `
		%on = OpSpecConstant %u32 0; OpDecorate %on SpecId 0; %x = OpAccessChain %ptr<StorageBuffer,f32> %data %u32(0)
		%wanted = OpIEqual %bool %on %u32(1); OpSelectionMerge %end None; OpBranchConditional %wanted %then %end
		%then = OpLabel; OpStore %x %f32(3); OpBranch %end; %end = OpLabel`)
	db := dbtest.Of(t, Files{"game.foz": foztest.Archive(
		foztest.Module(1, optional), foztest.SetLayout(2, 0, foztest.Binding(0, storage, 1, compute)),
		foztest.Layout(3, []int{2}), foztest.Layout(4, nil),
		foztest.Compute(5, 3, foztest.Stage(compute, 1)), foztest.Compute(6, 3, foztest.Stage(compute, 1, foztest.Specialized(1))),
		foztest.Compute(7, 4, foztest.Stage(compute, 1)), foztest.Compute(8, 99, foztest.Stage(compute, 1)),
	)})
	run(t, db, deck, measure.Options{})
	db.Expect(`SELECT ltrim(name, '0'), instructions > 1 FROM gpu_costs LEFT JOIN pipelines USING (pipeline_id) ORDER BY 1`, "5|0", "6|1")
	db.Expect(`SELECT ltrim(pipeline, '0'), substr(reason, 1, 20) FROM gpu_failures ORDER BY 1`, "7|refused: the layout ", "8|incomplete: no archi")

	db.Ingest(ingest.Options{Label: "again"}, db.Beside("shaders"))
	assert.Zero(t, run(t, db, deck, measure.Options{}).Compiled)
	db.Expect(`SELECT count(DISTINCT pipeline_id) FROM gpu_costs`, "4")
}

const many = 50

func manyShaders(t *testing.T) dbtest.DB {
	files := Files{}
	for i := range many {
		files[fmt.Sprint(i, ".spv")] = Compute(fmt.Sprintf("OpExecutionMode %%main LocalSize %d 1 1", i+1))
	}
	return dbtest.Of(t, files)
}

// onFirstWorker puts a program before spvdb-gpu on PATH. It gives the first worker this many bytes of input, and then runs a command.
func onFirstWorker(t *testing.T, bytes int, command string) {
	program, err := exec.LookPath("spvdb-gpu")
	require.NoError(t, err)
	dir := t.TempDir()
	script := fmt.Sprintf("#!/bin/bash\nmkdir %s/first 2>/dev/null || exec %s \"$@\"\n", dir, program) +
		fmt.Sprintf("exec %s \"$@\" < <(exec 2>/dev/null; dd bs=1 count=%d; %s; cat >/dev/null; :)\n", program, bytes, command)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "spvdb-gpu"), []byte(script), 0o777))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

const partway = 4000 // bytes of requests

func testKilled(t *testing.T) {
	db := manyShaders(t)
	onFirstWorker(t, partway, "kill -KILL $$")
	first := run(t, db, deck, measure.Options{Jobs: 1})
	assert.Equal(t, many-1, first.Measured)
	db.Expect(`SELECT substr(reason, 1, 7) FROM gpu_failures`, "killed:")
	second := run(t, db, deck, measure.Options{})
	assert.Equal(t, []int{1, many}, []int{second.Compiled, second.Measured})
}

func testInterrupted(t *testing.T) {
	db := manyShaders(t)
	onFirstWorker(t, partway, "true")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := try(ctx, t, db, deck, measure.Options{Jobs: 1, Progress: func(int, int) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	second := run(t, db, deck, measure.Options{})
	assert.Positive(t, second.Kept)
	assert.Equal(t, many, second.Measured)
}

func testLimits(t *testing.T) {
	db := dbtest.OfModule(t, Compute())
	run(t, db, driver.Options{GPU: deck.GPU, Limits: driver.Limits{Memory: 1 << 10}}, measure.Options{})
	db.Expect(`SELECT reason FROM gpu_failures`, "out of memory: the driver took over 1.0 KiB")
	assert.Equal(t, 1, run(t, db, deck, measure.Options{}).Failed)
	assert.Equal(t, 1, run(t, db, deck, measure.Options{Retry: true}).Measured)

	db = manyShaders(t)
	onFirstWorker(t, partway, "true")
	run(t, db, driver.Options{GPU: deck.GPU, Limits: driver.Limits{Time: 2 * time.Second}}, measure.Options{Jobs: 1})
	db.Expect(`SELECT reason FROM gpu_failures`, "timed out: no answer in 2s")
}
