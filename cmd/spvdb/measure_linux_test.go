package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/measure"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// BenchmarkMeasure times whole runs on the samples, for two chips. The first should take at most 1.25 times
// the driver's own time divided by the cores, and at least 50 times as long as the second.
func BenchmarkMeasure(b *testing.B) {
	samples, programs := spvtest.Samples(b), b.TempDir()
	spvtest.Run(b, spvtest.Repo("."), "go", "build", "-o", programs, "./cmd/spvdb", "./cmd/spvdb-gpu")
	var first, second, inDriver, starting float64
	for b.Loop() {
		database := filepath.Join(b.TempDir(), "spv.db")
		timed := func(args ...string) (float64, []byte) {
			start := time.Now()
			out, err := exec.Command(filepath.Join(programs, "spvdb"), append(args, "--db", database)...).Output()
			require.NoError(b, err)
			return time.Since(start).Seconds(), out
		}
		timed("ingest", samples)
		args := []string{"measure", "--gpu", "steam-deck,navi21", "--format", "json"}
		seconds, out := timed(args...)
		first += seconds
		var result struct{ GPUs []measure.Summary }
		require.NoError(b, json.Unmarshal(out, &result))
		for _, s := range result.GPUs {
			inDriver += s.DriverSeconds
			starting += s.StartSeconds
		}
		seconds, _ = timed(args...)
		second += seconds
	}
	b.ReportMetric(first/float64(b.N), "s/first")
	b.ReportMetric(first/(inDriver/float64(runtime.GOMAXPROCS(0))), "first/driver")
	b.ReportMetric(starting/inDriver, "starting/driver")
	b.ReportMetric(first/second, "first/second")
}
