// Command spvdb is an SQL-queryable database of SPIR-V shaders.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/base/safetext"
)

// The exit statuses.
const (
	exitClean    = 0
	exitFindings = 1 // done, and something is wrong with the shaders
	exitFailed   = 2 // could not do the job
)

// errFindings ends a command that has already said what is wrong with the shaders.
var errFindings = errors.New("findings")

// conclude ends a check. A closed pipe must not turn a failure into a pass.
func conclude(passed bool, writeErr error) error {
	if !passed && (writeErr == nil || errors.Is(writeErr, syscall.EPIPE)) {
		return errFindings
	}
	return writeErr
}

func main() { os.Exit(run()) }

func run() int {
	tuneCollector()
	signal.Ignore(syscall.SIGPIPE) // a closed pager must not stop a command before it has cleaned up
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	a := &app{stdin: os.Stdin, stdout: newStream(os.Stdout), stderr: newStream(os.Stderr)}
	command, err := newRoot(a).ExecuteContextC(ctx)
	switch _, unreadable := errors.AsType[*locate.UnreadableError](err); {
	case err == nil || errors.Is(err, syscall.EPIPE):
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	case unreadable:
		a.fail(err)
		return exitFindings
	case !a.started:
		fmt.Fprintf(a.stderr, "spvdb: %s\nRun '%s --help' for usage.\n", safetext.Block(err.Error()), command.CommandPath())
	default:
		a.fail(err)
	}
	return exitFailed
}

// tuneCollector trades memory that is there for time. An ingest keeps little alive and makes
// garbage fast, so by default the collector would run all the time.
func tuneCollector() {
	const percent, softLimit = 200, 300 << 20
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(softLimit)
	}
}
