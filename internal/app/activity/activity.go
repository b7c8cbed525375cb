// Package activity shows on a terminal that a slow query is still running.
package activity

import (
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	patience = 1500 * time.Millisecond
	frame    = 100 * time.Millisecond
)

// Options says where a [Line] is drawn.
type Options struct {
	Terminal io.Writer // nil for none
	Output   io.Writer
	Shared   bool // Output is a terminal too, so its rows are progress enough
}

// Line is one line of status that keeps out of the way of the output, which is written through it.
type Line struct {
	options Options

	lock    sync.Mutex
	spinner *progressbar.ProgressBar
	timer   *time.Timer
	status  func() string // nil when nothing is running
	due     time.Time
	drawn   bool
	blocked bool // a write is under way, or has left half a line on the terminal
}

// New returns a line that shows nothing yet.
func New(options Options) *Line { return &Line{options: options} }

// Start shows the status, and the time taken, unless [Line.Stop] comes soon.
func (l *Line) Start(status func() string) {
	if l.options.Terminal == nil {
		return
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	l.spinner = progressbar.NewOptions(-1, progressbar.OptionSetWriter(l.options.Terminal),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetElapsedTime(true))
	l.spinner.StartWithoutRender()
	l.status, l.due = status, time.Now().Add(patience)
	l.timer = time.AfterFunc(patience, l.draw)
}

func (l *Line) draw() {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.status == nil {
		return
	}
	if !l.blocked && time.Now().After(l.due) {
		l.spinner.Describe(l.status())
		l.drawn = true
	}
	l.timer.Reset(frame)
}

func (l *Line) erase() {
	if l.drawn {
		_ = l.spinner.Clear() // a terminal that has gone is no reason to stop the query
		l.drawn = false
	}
}

// Stop takes the line away.
func (l *Line) Stop() {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.erase()
	l.status = nil
}

// Write writes output. It holds no lock meanwhile, as a pager may keep it waiting for ever.
func (l *Line) Write(text []byte) (int, error) {
	l.lock.Lock()
	l.erase()
	l.blocked = true
	l.lock.Unlock()

	n, err := l.options.Output.Write(text)

	l.lock.Lock()
	defer l.lock.Unlock()
	l.blocked = false
	if l.options.Shared && n > 0 {
		l.blocked = text[n-1] != '\n'
		l.due = time.Now().Add(patience)
	}
	return n, err
}
