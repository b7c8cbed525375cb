package driver

import (
	"context"
	"errors"
	"fmt"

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
	case failed && !isFresh && (failure.Kind == wire.Crashed || failure.Kind == wire.OutOfMemory):
		return c.Compile(ctx, p) // an earlier pipeline may have done the damage
	case err == nil && result.Refusal != "":
		return result, wire.Refused.Because("the driver returns %s", result.Refusal)
	}
	return result, err
}

// Close ends the worker.
func (c *Compiler) Close() {
	if c.process != nil {
		c.process.stop()
	}
}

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
