//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// BenchmarkBuild times whole processes on the 128 variants of lit.frag, beside xargs over the same compiler.
// A cold build may take 1.15 times as long as that, and an unchanged one a fiftieth.
func BenchmarkBuild(b *testing.B) {
	b.Setenv("PATH", filepath.Dir(spvtest.Peer(b, "glslc"))+":"+os.Getenv("PATH"))
	policy, commands := "[[shaders]]\nsources = ['lit.frag']\nflags = ['-O']\ndefines.SHADOW_TAPS = [4, 8]\n", ""
	switches := []string{"ALPHA_TEST", "NORMAL_MAP", "SHADOWS", "FOG", "DEBUG_DEAD", "SKINNED"}
	for _, name := range switches {
		policy += "defines." + name + " = [0, 1]\n"
	}
	for variant := range 2 << len(switches) {
		for bit, name := range switches {
			commands += fmt.Sprintf("-D%s=%d ", name, variant>>bit&1)
		}
		commands += fmt.Sprintf("-DSHADOW_TAPS=%d -o %d.spv\n", 4<<(variant>>len(switches)), variant)
	}
	var xargs, cold, unchanged []float64
	for b.Loop() {
		dir := spvtest.Files{"spvdb.toml": []byte(policy)}.Write(b, b.TempDir())
		require.NoError(b, os.CopyFS(dir, os.DirFS(spvtest.Repo("testdata/variants"))))
		timed := func(name string, args ...string) float64 {
			cmd := exec.Command(name, args...)
			cmd.Dir, cmd.Stdin = dir, strings.NewReader(commands)
			start := time.Now()
			out, err := cmd.CombinedOutput()
			require.NoError(b, err, "%s", out)
			return time.Since(start).Seconds()
		}
		xargs = append(xargs, timed("xargs", "-L1", fmt.Sprint("-P", runtime.GOMAXPROCS(0)), "glslc", "-g", "-O", "lit.frag"))
		cold = append(cold, timed("spvdb", "build"))
		unchanged = append(unchanged, timed("spvdb", "build"))
	}
	median := func(seconds []float64) float64 { return slices.Sorted(slices.Values(seconds))[len(seconds)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(xargs), "s/xargs")
	b.ReportMetric(median(cold), "s/cold")
	b.ReportMetric(median(unchanged), "s/unchanged")
	b.ReportMetric(median(cold)/median(xargs), "cold/xargs")
	b.ReportMetric(median(xargs)/median(unchanged), "xargs/unchanged")
}
