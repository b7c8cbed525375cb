//go:build linux && (amd64 || arm64)

package main

import (
	"encoding/gob"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spvdb/spvdb/internal/gpu/wire"
)

// The main thread has the large stack that a compiler needs.
func init() { runtime.LockOSThread() }

func main() {
	if len(os.Args) != 2 || os.Args[1] != "serve" {
		fmt.Fprintln(os.Stderr, "spvdb-gpu is run by spvdb; see spvdb measure --help")
		os.Exit(2)
	}
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, "spvdb-gpu:", err)
		os.Exit(2)
	}
}

func serve() error {
	signal.Ignore(os.Interrupt) // Ctrl-C is spvdb's, and no crash
	debug.SetTraceback("none")
	out, err := takeStdout()
	if err != nil {
		return err
	}
	answers := gob.NewEncoder(out)
	gpu, err := findGPU()
	if err != nil {
		return answers.Encode(wire.Device{Protocol: wire.Protocol, Problem: err.Error()})
	}
	if err := answers.Encode(gpu.describe()); err != nil {
		return err
	}
	for p := range requests() {
		if err := answers.Encode(gpu.compile(p)); err != nil {
			return err
		}
	}
	return nil
}

// takeStdout returns standard output, and sends whatever a driver prints there to standard error.
func takeStdout() (*os.File, error) {
	out, err := syscall.Dup(syscall.Stdout)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(out), "stdout"), syscall.Dup3(syscall.Stderr, syscall.Stdout, 0)
}

// requests ends the process when spvdb has gone, even while the driver hangs.
func requests() <-chan *wire.Pipeline {
	pipelines := make(chan *wire.Pipeline, 1)
	go func() {
		in := gob.NewDecoder(os.Stdin)
		for {
			p := &wire.Pipeline{}
			if in.Decode(p) != nil {
				os.Exit(0)
			}
			pipelines <- p
		}
	}()
	return pipelines
}
