package coverage_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/coverage"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/testkit/audittest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// passingAlone audits the folder once for each target.
func passingAlone(t *testing.T, dir string, targets []string) (passing int) {
	db := dbtest.OfFolder(t, dir, true)
	for _, target := range targets {
		if audittest.Run(t, db.Open(), target).Passed() {
			passing++
		}
	}
	return passing
}

func TestEachFigureIsWhatSeparateAuditsGive(t *testing.T) {
	var targets []string
	for _, target := range vulkan.BuiltIn() {
		targets = append(targets, target.Name)
	}
	files := Files{"plain.spv": Compute()}
	for i, text := range []string{
		"OpCapability Float64", "OpCapability Int8", "OpCapability Int16", "OpCapability DrawParameters",
		"Version 1.3", "Version 1.3; OpNop", "Version 1.5", "Version 1.6", "OpExecutionMode %main LocalSize 16 16 1",
	} {
		files[fmt.Sprint(i, ".spv")] = Compute(text)
	}
	dir := files.Write(t, t.TempDir())
	c := coverage.Of(audittest.Run(t, dbtest.OfFolder(t, dir, true).Open(), targets...), nil)
	require.Greater(t, len(c.Fixes), 2)
	assert.Equal(t, passingAlone(t, dir, targets), c.Passing)
	for _, fix := range c.Fixes {
		for _, path := range fix.Paths {
			require.NoError(t, os.Remove(filepath.Join(dir, path)))
		}
		assert.Equal(t, passingAlone(t, dir, targets), fix.PassingAfter, fix.Paths)
	}
}

func randomResult(random *rand.Rand) *verdict.Result {
	r := &verdict.Result{}
	for i := range 1 + random.IntN(80) {
		r.Targets = append(r.Targets, fmt.Sprint("target", i))
	}
	for i := range random.IntN(20) {
		file := &provenance.File{Path: fmt.Sprint(i)}
		odds := 1 + random.IntN(12)
		for _, target := range r.Targets {
			if random.IntN(odds) == 0 {
				problem := &verdict.Problem{Rule: "limit", Severity: finding.Error, Profile: target}
				r.Findings = append(r.Findings, verdict.Finding{File: file, Problem: problem})
			}
		}
	}
	return r
}

func passingWithout(r *verdict.Result, mended []string) int {
	failing := map[string]bool{}
	for _, f := range r.Findings {
		if !slices.Contains(mended, f.Path) {
			failing[f.Profile] = true
		}
	}
	return len(r.Targets) - len(failing)
}

// bestYield tries mending all that still stops each target.
func bestYield(r *verdict.Result, mended []string) (best float64) {
	before := passingWithout(r, mended)
	for _, target := range r.Targets {
		more := slices.Clone(mended)
		for _, f := range r.Findings {
			if f.Profile == target && !slices.Contains(more, f.Path) {
				more = append(more, f.Path)
			}
		}
		if touched := len(more) - len(mended); touched > 0 {
			best = max(best, float64(passingWithout(r, more)-before)/float64(touched))
		}
	}
	return best
}

func TestFixesAddUpAndEachYieldsTheMostThatIsLeft(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		r := randomResult(random)
		c := coverage.Of(r, nil)
		require.Equal(t, passingWithout(r, nil), c.Passing)
		var mended []string
		passing := c.Passing
		for _, fix := range c.Fixes {
			yield := float64(fix.PassingAfter-passing) / float64(len(fix.Paths))
			require.InDelta(t, bestYield(r, mended), yield, 1e-9)
			mended = append(mended, fix.Paths...)
			passing = fix.PassingAfter
			require.Equal(t, passingWithout(r, mended), passing)
		}
		require.Equal(t, len(r.Targets), passing)
	}
}

func TestAShareIsNeverRoundedUp(t *testing.T) {
	assert.Equal(t, "89.9%", coverage.Percent(0.89999))
	assert.Equal(t, "30%", coverage.Percent(0.1+0.2))
	assert.Equal(t, "29%", coverage.Percent(0.29))
}

func TestWeights(t *testing.T) {
	read := func(text string) ([]float64, error) {
		dir := Files{"players.csv": []byte(text)}.Write(t, t.TempDir())
		return coverage.ReadWeights(filepath.Join(dir, "players.csv"), []string{"a", "b, c"})
	}
	for _, text := range []string{
		"a,1.5\n\"b, c\",3\n",
		"\ufeffdevice,players,notes\r\n A ,1.5,old\r\n,,\r\n\"b, c\",3,\r\n",
		"Players in May\n\ndevice;players\na;1,5\nb, c;3\n",
		"b, c\t3\na\t1.5",
	} {
		weights, err := read(text)
		require.NoError(t, err, text)
		assert.Equal(t, []float64{1.5, 3}, weights, text)
	}
	for text, want := range map[string]string{
		"a,1\n":                "no weight for b, c",
		"1,a\n":                "first column",
		"a,1\nd,2\n":           `line 2: no target is named "d"`,
		"a,1\na,2\n":           "line 2: a has a weight already",
		"a,-1\n":               `"-1" is not a number`,
		"a,NaN\n":              `"NaN" is not a number`,
		"a,1,5\n\"b, c\",3\n":  "more cells",
		"a;1,500\nb, c;3\n":    "could be read in two ways",
		"a,0\n\"b, c\",0\n":    "every weight is 0",
		"a,10%\n\"b, c\",90\n": "line 2: some weights are percentages",
	} {
		_, err := read(text)
		assert.ErrorContains(t, err, want, text)
	}
}
