//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	megabyte   = 1_000_000
	mostMemory = 512 * megabyte
)

// A row is the median of its runs, which go on until they have taken repeatFor together.
const (
	repeatFor = 5 * time.Second
	mostRuns  = 25
)

// bench is one run. After its first error, every step does nothing.
type bench struct {
	options
	ctx          context.Context
	dir          string
	ours, theirs *program // theirs is the release, or nil
	files        []string
	inputBytes   int64
	changes      uint16
	err          error
}

// cost is that of a whole process.
type cost struct {
	time time.Duration
	peak int64
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) note(err error) { b.err = cmp.Or(b.err, err) }

func (b *bench) run(name string, args ...string) cost { return b.runAllowing(0, name, args...) }

// runAllowing runs a command that may end with this status, as well as with 0.
func (b *bench) runAllowing(status int, name string, args ...string) cost {
	if b.err != nil {
		return cost{}
	}
	var diagnostics bytes.Buffer
	cmd := exec.CommandContext(b.ctx, name, args...)
	cmd.Stderr = &diagnostics
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	exit, exited := errors.AsType[*exec.ExitError](err)
	if err != nil && (!exited || exit.ExitCode() != status) {
		b.err = fmt.Errorf("%v: %w\n%s", cmd, err, &diagnostics)
		return cost{}
	}
	return cost{elapsed, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}
}

func (b *bench) measureSweep() {
	how := "takes"
	if b.sweep == 0 {
		var names strings.Builder
		swept := 0
		for i := 0; i < len(b.files); i += b.sweepEvery {
			names.WriteString(filepath.Join(b.path(corpusFolder), b.files[i]) + "\x00")
			swept++
		}
		b.note(os.WriteFile(b.path("names"), []byte(names.String()), 0o666))
		b.warm(corpusFolder)
		taken := b.run("sh", "-c", `xargs -0 -P2 -n1 spirv-dis <"$0" | grep -c 'OpCapability Shader'`, b.path("names"))
		b.sweep = taken.time * time.Duration(len(b.files)) / time.Duration(max(swept, 1))
		if b.sweepEvery > 1 {
			how = fmt.Sprintf("would take, judging by one file in %d,", b.sweepEvery)
		}
	}
	if b.err == nil {
		fmt.Printf("%d files, %d MB. One sweep %s %.0f s.\n\n", len(b.files), b.inputBytes/megabyte, how, b.sweep.Seconds())
	}
}

// measure runs a row and prints it. The two programs take turns, so that both meet the same noise.
func (b *bench) measure(r row) {
	if r.after != nil {
		defer r.after()
	}
	programs := []*program{b.ours}
	if r.releaseBar > 0 && b.theirs != nil {
		programs = append(programs, b.theirs)
	}
	for _, p := range programs {
		p.require(r.databases...)
	}
	syscall.Sync() // or this row's commits would wait for what the last row wrote
	runs := make([][]cost, len(programs))
	var spent time.Duration
	for b.err == nil && spent < repeatFor && len(runs[0]) < mostRuns {
		if r.before != nil {
			r.before()
		}
		for i, p := range programs {
			run := r.run(p)
			runs[i] = append(runs[i], run)
			spent += run.time
		}
	}
	if b.err == nil {
		b.print(r, runs)
	}
}

// print takes our runs, and then any of the release.
func (b *bench) print(r row, runs [][]cost) {
	ours := median(runs[0])
	thanSweep := b.sweep.Seconds() / ours.time.Seconds()
	holds := thanSweep >= r.sweepBar && ours.peak < mostMemory
	sweepBar, release := "", " | "
	if r.sweepBar > 0 {
		sweepBar = fmt.Sprint(r.sweepBar)
	}
	if len(runs) > 1 {
		thanRelease := median(runs[1]).time.Seconds() / ours.time.Seconds()
		holds = holds && thanRelease >= r.releaseBar
		release = fmt.Sprintf("%.2f | %.2g", thanRelease, r.releaseBar)
	}
	fmt.Printf("| %s | %.3g s | %.1f | %s | %s | %d MB | %s |\n",
		r.name, ours.time.Seconds(), thanSweep, sweepBar, release, ours.peak/megabyte, yesOrNo(holds))
}

// median returns the middle time of some runs, and their highest memory.
func median(runs []cost) cost {
	slices.SortFunc(runs, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
	middle := runs[len(runs)/2]
	for _, c := range runs {
		middle.peak = max(middle.peak, c.peak)
	}
	return middle
}
