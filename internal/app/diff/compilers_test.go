package diff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/diff"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

type results = map[string]string

// gateOnRegisters returns the failures of a gate, or else why it could not be held.
func gateOnRegisters(t *testing.T, before, after dbtest.DB, gpus ...string) (said []string) {
	old, current := corpus.Corpus{Reader: before.Open()}, corpus.Corpus{Reader: after.Open()}
	defer old.Close()
	defer current.Close()
	d, err := diff.Compare(t.Context(), old, current, diff.Options{Summary: true, GPUs: gpus})
	if err == nil {
		err = judge(t, d, "each:gpu_registers=0")
	}
	if err != nil {
		return []string{"refused: " + err.Error()}
	}
	for _, f := range d.Gate.Failures {
		said = append(said, f.String())
	}
	return said
}

func requireOne(t *testing.T, said []string, pattern string) {
	t.Helper()
	require.Len(t, said, 1)
	assert.Regexp(t, pattern, said[0])
}

func TestGrowthOnOneChipDoesNotHideBehindAnother(t *testing.T) {
	before := dbtest.Of(t, Files{"a": looping(1, 0), "b": looping(1, 1)})
	after := dbtest.Of(t, Files{"a": looping(1, 2), "b": looping(1, 3)})
	before.Measure("vangogh", "1", results{"a": "40 24 0 9", "b": "8 32 0 9"})
	after.Measure("vangogh", "1", results{"a": "48 20 0 9", "b": "8 32 0 9"})
	for _, db := range []dbtest.DB{before, after} {
		db.Measure("polaris10", "1", results{"a": "52 4 0 9", "b": "not supported: no mesh shaders"})
	}
	before.Measure("tried-once", "1", results{"a": "99 1 0 9"})
	requireOne(t, gateOnRegisters(t, before, after), "^a: main: gpu_registers on vangogh 40 to 48")
	requireOne(t, gateOnRegisters(t, before, after, "steam-deck"), "^a: main: gpu_registers 40 to 48")
	requireOne(t, gateOnRegisters(t, before, after, "polaris10"), "^b: main: .* not supported")
	requireOne(t, gateOnRegisters(t, before, after, "navi21"), "^refused: in the new build, nothing was measured")

	after.Measure("vangogh", "2", results{"a": "8 32 0 9", "b": "8 32 0 9"})
	requireOne(t, gateOnRegisters(t, before, after, "vangogh"), `^refused: in the old build, nothing was measured on "vangogh:2"`)
	assert.Empty(t, gateOnRegisters(t, before, after, "vangogh", "vangogh"))
}

func TestTwoDriversCompareOnOneBuild(t *testing.T) {
	db := dbtest.Of(t, Files{"a": looping(1, 0), "b": looping(1, 1)})
	db.Measure("vangogh", "Mesa 22.3", results{"a": "40 24 0 9", "b": "8 32 0 9"})
	db.Measure("vangogh", "Mesa 24.0", results{"a": "32 32 0 9"})
	requireOne(t, gateOnRegisters(t, db, db, "vangogh:22", "vangogh:24"), "^refused: .* b: main: it has not been measured in the new build")
	db.Measure("vangogh", "Mesa 24.0", results{"b": "crashed: SIGSEGV"})
	requireOne(t, gateOnRegisters(t, db, db, "vangogh:22", "vangogh"), "^b: main: .* crashed: SIGSEGV")
	requireOne(t, gateOnRegisters(t, db, db, "vangogh:24", "vangogh:22"), "^a: main: gpu_registers 32 to 40")
	requireOne(t, gateOnRegisters(t, db, db, "vangogh:Mesa", "vangogh"), "could be any of")
}
