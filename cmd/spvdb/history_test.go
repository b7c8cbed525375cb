package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func adding(count int, more ...string) []byte {
	return spvtest.Compute(append(more, strings.Repeat("%_ = OpFAdd %f32 %f32(1) %f32(2)\n", count))...)
}

func looping(trips int) []byte {
	return spvtest.Compute(fmt.Sprintf(`OpBranch %%before; %%before = OpLabel; OpBranch %%head
		%%head = OpLabel; %%i = OpPhi %%i32 %%i32(0) %%before %%next %%body; %%more = OpSLessThan %%bool %%i %%i32(%d)
		OpLoopMerge %%after %%body None; OpBranchConditional %%more %%body %%after
		%%body = OpLabel; %%next = OpIAdd %%i32 %%i %%i32(1); OpBranch %%head
		%%after = OpLabel`, trips))
}

const nights = 30

// planted is what changes, by night. A file with no content goes.
var planted = map[int]spvtest.Files{
	1:  {"blur.spv": adding(10), "taps.spv": looping(5), "sky.spv": adding(3), "fx/still.spv": adding(200)},
	4:  {"blur.spv": adding(13)},
	7:  {"blur.spv": adding(13, `%f = OpString "blur.comp"; OpSource GLSL 450 %f`)},
	9:  {"taps.spv": looping(64)},
	12: {"sky.spv": adding(4, "OpCapability Float64; %_ = OpUndef %f64")},
	15: {"late.spv": adding(1, `OpCapability Float64; OpExtension "SPV_KHR_multiview"`)},
	18: {"late.spv": nil},
	21: {"blur.spv": adding(20, spvtest.Declare("list", "Private", "array<f32,4>"),
		"%p = OpAccessChain %ptr<Private,f32> %list %u32(4); OpStore %p %f32(1)")},
	24: {"sky.spv": []byte("not a module")},
	25: {"sky.spv": adding(3)},
	28: {"blur.spv": adding(10)},
}

// nightlies ingests each night's shaders from the folder that is named for it, and returns the database's folder.
func nightlies(t *testing.T, folder func(night int) string) string {
	dir := t.TempDir()
	db, files := dbtest.At(t, filepath.Join(dir, "spv.db")), spvtest.Files{}
	for night := 1; night <= nights; night++ {
		for path, content := range planted[night] {
			if files[path] = content; content == nil {
				delete(files, path)
			}
		}
		root := filepath.Join(dir, folder(night))
		require.NoError(t, os.RemoveAll(root))
		db.Ingest(ingest.Options{Label: fmt.Sprint("n", night)}, files.Write(t, root))
	}
	return dir
}

type toldChange struct {
	Label, Change string
	Costs         map[string]int
	Gained, Lost  []struct{ Path string }
	NeedsGained   []struct{ Name string } `json:"needs_gained"`
	NewHazards    []struct{ Rule string } `json:"new_hazards"`
	FixedHazards  []struct{ Rule string } `json:"fixed_hazards"`
}

func told(t *testing.T, dir string, describe func(toldChange) string, args ...string) (steps []string) {
	t.Helper()
	status, out := spvdb(dir, append([]string{"history", "--format", "json"}, args...)...)
	require.Zero(t, status, out)
	var history struct{ Changes []toldChange }
	require.NoError(t, json.Unmarshal([]byte(out[strings.Index(out, "{"):]), &history), out)
	for _, c := range history.Changes {
		steps = append(steps, c.Label+" "+describe(c))
	}
	return steps
}

// worsened is the file that each night made worse.
var worsened = map[int]string{4: "blur.spv", 9: "taps.spv", 12: "sky.spv", 15: "late.spv", 21: "blur.spv"}

func expectGate(t *testing.T, dir string) {
	for _, night := range []int{2, 4, 7, 9, 12, 15, 18, 21, 28, nights} {
		status, out := spvdb(dir, "diff", fmt.Sprint("@n", night-1), fmt.Sprint("@n", night), "--format", "github",
			"--fail-on", "each:executed_instructions=5%,new-requirement,new-hazard")
		var failed []string
		for line := range strings.Lines(out) {
			if strings.HasPrefix(line, "::error") {
				failed = append(failed, line)
				assert.Contains(t, line, cmp.Or(worsened[night], "no file"), night)
			}
		}
		assert.Equal(t, worsened[night] != "", len(failed) > 0, "night %d: %s", night, out)
		assert.Equal(t, min(len(failed), 1), status, out)
	}
}

func TestHistoryGivesExactlyThePlantedStepsAndTheGateFailsOnEach(t *testing.T) {
	for name, folder := range map[string]func(int) string{
		"one folder":          func(int) string { return "out" },
		"a folder each night": func(night int) string { return fmt.Sprint("out/", night) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := nightlies(t, folder)
			work := func(c toldChange) string { return fmt.Sprint(c.Change, " ", c.Costs["executed_arithmetic"]) }
			blur := []string{"n1 added 10", "n4 changed 13", "n21 changed 20", "n28 changed 10"}
			assert.Equal(t, blur, told(t, dir, work, "blur.spv"))
			assert.Equal(t, blur, told(t, dir, work, folder(nights)+"/blur.spv"))
			assert.Equal(t, blur[:2], told(t, dir, work, "blur.spv", "--label", "n20"))
			assert.Equal(t, []string{"n1 added 200"}, told(t, dir, work, "still.spv"))
			assert.Equal(t, []string{"n15 added 1", "n18 removed 0"}, told(t, dir, work, "late.spv"))
			assert.Equal(t, []string{"n1 added", "n9 changed"}, told(t, dir, func(c toldChange) string { return c.Change }, "taps.spv"))

			needs := func(c toldChange) string { return fmt.Sprint(c.Change, " ", c.NeedsGained) }
			assert.Equal(t, []string{"n1 added [{1.0} {Shader}]", "n12 changed [{Float64}]", "n24 unreadable []", "n25 changed []"},
				told(t, dir, needs, "sky.spv"))
			hazards := func(c toldChange) string { return fmt.Sprint(c.NewHazards, c.FixedHazards) }
			assert.Equal(t, []string{"n1 [] []", "n4 [] []", "n21 [{out-of-bounds}] []", "n28 [] [{out-of-bounds}]"},
				told(t, dir, hazards, "blur.spv"))

			files := func(c toldChange) string { return fmt.Sprint(c.Gained, c.Lost) }
			doubles := []string{"n12 [{sky.spv}] []", "n15 [{late.spv}] []", "n18 [] [{late.spv}]", "n24 [] [{sky.spv}]"}
			assert.Equal(t, doubles, told(t, dir, files, "--capability", "float64"))
			assert.Equal(t, doubles, told(t, dir, files, "--rule", "capability", "--profile", "android-2022"))
			assert.Equal(t, doubles[1:3], told(t, dir, files, "--extension", "SPV_KHR_multiview"))
			assert.Equal(t, []string{"n21 [{blur.spv}] []", "n28 [] [{blur.spv}]"}, told(t, dir, files, "--rule", "out-of-bounds"))
			assert.Empty(t, told(t, dir, files, "--capability", "Int64"))

			expectGate(t, dir)
		})
	}
}

func TestHistoryRefusesWhatItCannotAnswer(t *testing.T) {
	dir := spvtest.Files{"pc/a.spv": adding(1), "phone/a.spv": adding(2), "pc/x/b.spv": adding(1), "pc/y/b.spv": adding(1)}.Write(t, t.TempDir())
	status, out := spvdb(dir, "ingest", "--label", "n1", "pc", "phone")
	require.Zero(t, status, out)
	for args, cause := range map[string]string{
		"":                         "give one shader",
		"a.spv --capability Int8":  "give one shader",
		"a.spv":                    "matches several files: pc/a.spv, phone/a.spv",
		"b.spv":                    "matches several files: x/b.spv, y/b.spv",
		"c.spv":                    "not a path or hash prefix in any build",
		"pc/a.spv --label n2":      `no build labelled "n2"; it has "n1"`,
		"--capability Flaot64":     "Float64",
		"--extension SPV_KHR_none": "SPV_KHR_none",
		"--rule out-of-bound":      "did you mean out-of-bounds",
		"--rule limit":             "needs a target",
		"--rule budget":            "needs a [[budget]]",
	} {
		status, out := spvdb(dir, append([]string{"history"}, strings.Fields(args)...)...)
		assert.Equal(t, 2, status, args)
		assert.Contains(t, out, cause, args)
	}
	assert.Equal(t, []string{"n1 2"}, told(t, dir, func(c toldChange) string { return fmt.Sprint(c.Costs["arithmetic"]) }, "phone/a.spv"))
}
