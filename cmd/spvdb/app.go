package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/spvdb/spvdb/internal/app/activity"
	"github.com/spvdb/spvdb/internal/base/safetext"
)

// app is what every command shares: the streams and the database's name.
type app struct {
	stdin          *os.File
	stdout, stderr stream
	database       string
	started        bool // the command line was understood
	bar            *progressbar.ProgressBar
}

// width returns the columns that a table must fit, or 0 when output is piped.
func (a *app) width() int {
	width, _, err := term.GetSize(int(a.stdout.Fd()))
	if err != nil {
		return 0
	}
	return width
}

// say writes one line of diagnostics.
func (a *app) say(layout string, args ...any) {
	if a.bar != nil {
		_ = a.bar.Clear()
	}
	fmt.Fprintln(a.stderr, safetext.Line(fmt.Sprintf(layout, args...)))
}

func (a *app) note(message string) { a.say("spvdb: %s", message) }

func (a *app) warn(message string) { a.say("spvdb: warning: %s", message) }

func (a *app) fail(err error) {
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	a.note(err.Error())
}

// progress draws a bar on a terminal, and takes it away at the end.
func (a *app) progress(done, total int) {
	if done == 1 && isTerminal(a.stderr) {
		a.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(a.stderr), progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	if a.bar != nil {
		if _ = a.bar.Set(done); done == total {
			a.bar = nil
		}
	}
}

// activity returns standard output, behind a line that can show a slow query's progress.
func (a *app) activity() *activity.Line {
	options := activity.Options{Output: a.stdout, Shared: isTerminal(a.stdout)}
	if isTerminal(a.stderr) {
		options.Terminal = a.stderr
	}
	return activity.New(options)
}
