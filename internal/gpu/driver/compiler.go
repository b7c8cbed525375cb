package driver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spvdb/spvdb/internal/gpu/wire"
)

// Compiler is one worker, which is replaced whenever it dies. It is for one goroutine.
type Compiler struct {
	driver  *Driver
	process *process
}

// Compiler returns a worker that starts at its first use.
func (d *Driver) Compiler() *Compiler { return &Compiler{driver: d} }

// Compile returns the driver's figures. A [*wire.Failure] is this pipeline's alone, and any other error ends the run.
func (c *Compiler) Compile(ctx context.Context, p *wire.Pipeline) (wire.Result, error) {
	isFresh := c.process == nil
	if isFresh {
		var err error
		if c.process, err = persist(func() (*process, error) { return c.driver.ready(ctx) }); err != nil {
			return wire.Result{}, errors.Join(ctx.Err(), fmt.Errorf("the driver for %s does not start: %s", c.driver.GPU, err.Error()))
		}
	}
	var result wire.Result
	err := c.process.ask(ctx, p, &result, c.driver.limits)
	if err != nil {
		c.process = nil
	}
	failure, failed := errors.AsType[*wire.Failure](err)
	switch {
	case failed && !isFresh && mayBeInherited(failure):
		return c.Compile(ctx, p)
	case err == nil && result.Refusal != "":
		return result, wire.Refused.Because("the driver returns %s", result.Refusal)
	}
	return result, err
}

// mayBeInherited reports whether an earlier pipeline may have done the damage. A new worker takes as long
// to start as a hundred shaders do to compile, so none is spent on a module that Mesa says it cannot parse.
func mayBeInherited(f *wire.Failure) bool {
	return f.Kind == wire.OutOfMemory || f.Kind == wire.Crashed && !strings.Contains(f.Detail, "SPIR-V parsing FAILED")
}

// Close ends the worker.
func (c *Compiler) Close() {
	if c.process != nil {
		c.process.stop()
	}
}

// Starting returns the time that the driver has spent in making its device, for all workers together.
func (d *Driver) Starting() time.Duration { return time.Duration(d.starting.Load()) }

// ready returns a process that has made its device.
func (d *Driver) ready(ctx context.Context) (p *process, err error) {
	select {
	case p = <-d.spare:
	default:
		if p, err = start(ctx, d.program, d.env); err != nil {
			return nil, err
		}
	}
	var result wire.Result
	if err := p.ask(ctx, &wire.Pipeline{}, &result, DefaultLimits); err != nil {
		return nil, err
	}
	d.starting.Add(result.Nanoseconds)
	switch {
	case result.Refusal != "":
		err = errors.New(result.Refusal)
	case p.device.Build != d.Build:
		err = errors.New("it has been replaced since this run began")
	default:
		return p, nil
	}
	p.stop()
	return nil, err
}
