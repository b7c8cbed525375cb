//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const (
	megabyte   = 1_000_000
	mostMemory = 512 * megabyte
)

// bench is one run. After its first error, every step does nothing.
type bench struct {
	dir     string
	sweep   time.Duration
	changes uint16
	err     error
}

// cost is that of a whole process.
type cost struct {
	time time.Duration
	peak int64
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) size(name string) int64 {
	info, err := os.Stat(b.path(name))
	if b.err = cmp.Or(b.err, err); err != nil {
		return 0
	}
	return info.Size()
}

func (b *bench) spvdb(database string, args ...string) cost {
	return b.run(b.path("spvdb"), append(args, "--db", b.path(database))...)
}

func (b *bench) run(program string, args ...string) cost {
	if b.err != nil {
		return cost{}
	}
	var diagnostics bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &diagnostics
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	const findings = 1
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != findings || program != b.path("spvdb")) {
		b.err = fmt.Errorf("%v: %w\n%s", cmd, err, &diagnostics)
		return cost{}
	}
	return cost{elapsed, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}
}

// median takes the middle time of five runs, and their highest memory.
func median(measure func() cost) cost {
	var times []time.Duration
	var peak int64
	for range 5 {
		c := measure()
		times, peak = append(times, c.time), max(peak, c.peak)
	}
	slices.Sort(times)
	return cost{times[len(times)/2], peak}
}
