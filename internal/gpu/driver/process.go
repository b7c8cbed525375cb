package driver

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/gpu/wire"
)

// process is a running spvdb-gpu. After any error it has been stopped.
type process struct {
	cmd      *exec.Cmd
	requests *gob.Encoder
	answers  *gob.Decoder
	said     transcript
	device   wire.Device
	statm    *os.File // its use of memory
}

const pollEvery = 50 * time.Millisecond

func start(ctx context.Context, program string, env []string) (*process, error) {
	p := &process{cmd: exec.Command(program, "serve")}
	p.cmd.Env, p.cmd.Stderr, p.cmd.WaitDelay = env, &p.said, time.Second
	in, inErr := p.cmd.StdinPipe()
	out, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.requests, p.answers = gob.NewEncoder(in), gob.NewDecoder(out)
	var err error
	if p.statm, err = os.Open(fmt.Sprintf("/proc/%d/statm", p.cmd.Process.Pid)); err != nil {
		p.stop()
		return nil, fmt.Errorf("a worker's memory cannot be watched: %w", err)
	}
	err = p.watch(ctx, DefaultLimits, func() error { return p.answers.Decode(&p.device) })
	switch {
	case err != nil:
		return nil, err
	case p.device.Protocol != wire.Protocol:
		err = fmt.Errorf("%s is of another release than spvdb; install both from one", program)
	case p.device.Problem != "":
		err = errors.New(p.device.Problem)
	default:
		return p, nil
	}
	p.stop()
	return nil, err
}

func (p *process) ask(ctx context.Context, pipeline *wire.Pipeline, result *wire.Result, limits Limits) error {
	p.said.take()
	return p.watch(ctx, limits, func() error {
		if err := p.requests.Encode(pipeline); err != nil {
			return err
		}
		return p.answers.Decode(result)
	})
}

// watch holds the process to the limits during an exchange.
func (p *process) watch(ctx context.Context, limits Limits, exchange func() error) (err error) {
	done := make(chan error, 1)
	go func() { done <- exchange() }()
	deadline, poll := time.After(limits.Time), time.Tick(pollEvery)
	for err == nil {
		select {
		case broken := <-done:
			if broken != nil {
				return p.causeOfDeath(ctx)
			}
			if err = p.checkMemory(limits); err == nil {
				return nil
			}
		case <-poll:
			err = p.checkMemory(limits)
		case <-deadline:
			err = wire.TimedOut.Because("no answer in %v", limits.Time)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	p.stop()
	return err
}

func (p *process) checkMemory(limits Limits) error {
	var size, pages int64
	var status [64]byte
	n, _ := p.statm.ReadAt(status[:], 0) // a process that has gone holds nothing
	_, _ = fmt.Sscan(string(status[:n]), &size, &pages)
	if pages*int64(os.Getpagesize()) > limits.Memory {
		return wire.OutOfMemory.Because("the driver took over %s", humanize.IBytes(uint64(limits.Memory)))
	}
	return nil
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill() // it may have ended
	p.wait()
}

func (p *process) wait() {
	_ = p.cmd.Wait()
	_ = p.statm.Close()
}

// causeOfDeath is for a process that has broken off an exchange.
func (p *process) causeOfDeath(ctx context.Context) error {
	overdue := time.AfterFunc(time.Second, func() { _ = p.cmd.Process.Kill() })
	p.wait()
	endedItself := overdue.Stop()
	status, _ := p.cmd.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case endedItself && status.Signaled() && (status.Signal() == syscall.SIGKILL || status.Signal() == syscall.SIGTERM):
		return wire.Killed.Because("something else ended the worker (%v)", p.cmd.ProcessState)
	}
	return wire.Crashed.Because("%s", lastWords(p.said.take(), p.cmd.ProcessState.String()))
}

// noise is what differs from one crash to the next: all from Go's program counter on, and a place in the driver's source.
var noise = regexp.MustCompile(`(?s:\bPC=0x.*)|In file \S+|\d+ bytes into the SPIR-V binary`)

func lastWords(said, otherwise string) string {
	const most = 300
	words := strings.Fields(noise.ReplaceAllString(safetext.Valid(said), ""))
	if len(words) == 0 {
		return otherwise
	}
	return render.Shorten(strings.Join(words, " "), most)
}

// transcript keeps the start of what a process says.
type transcript struct {
	mutex sync.Mutex
	text  []byte
}

func (t *transcript) Write(data []byte) (int, error) {
	const most = 8 << 10
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.text = append(t.text, data[:min(len(data), most-len(t.text))]...)
	return len(data), nil
}

func (t *transcript) take() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	text := string(t.text)
	t.text = t.text[:0]
	return text
}
