// Package driver runs a Vulkan driver's compiler in processes of spvdb-gpu, within limits on time and memory.
package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/gpu/wire"
)

// Limits bounds the compiling of one pipeline. A zero field takes its default.
type Limits struct {
	Time   time.Duration
	Memory int64 // resident bytes of one worker
}

// DefaultLimits are far past what a real shader takes.
var DefaultLimits = Limits{Time: time.Minute, Memory: 2 << 30}

// Options says what to compile for.
type Options struct {
	GPU      string // a chip, a product or [Local]
	Manifest string // empty for the installed driver
	Limits
}

// Driver is a compiler that was found to work.
type Driver struct {
	wire.Device
	GPU     string
	Version string // the driver's name and version, and whatever else decides its figures

	program  string
	env      []string
	limits   Limits
	spare    chan *process // the one that answered, until a [Compiler] takes it
	starting atomic.Int64  // nanoseconds
}

// Open finds the driver, and asks what it is.
func Open(ctx context.Context, options Options) (*Driver, error) {
	d := &Driver{GPU: Chip(options.GPU), spare: make(chan *process, 1)}
	if d.GPU == "" {
		return nil, errors.New("the name of the GPU is empty")
	}
	d.limits = Limits{cmp.Or(options.Time, DefaultLimits.Time), cmp.Or(options.Memory, DefaultLimits.Memory)}
	manifest, err := options.manifest(d.GPU)
	if err != nil {
		return nil, err
	}
	if d.program, err = findProgram(); err != nil {
		return nil, err
	}
	if d.GPU == Local {
		err = d.identify(ctx, manifest, "")
		d.Version = d.Driver + tuning() + " on " + d.Name
	} else {
		err = d.identifyChip(ctx, manifest)
		d.Version = d.Driver + tuning()
	}
	if err != nil {
		return nil, fmt.Errorf("--gpu %s: %w", options.GPU, err)
	}
	return d, nil
}

func (d *Driver) identify(ctx context.Context, manifest, family string) error {
	d.env = environment(manifest, family)
	p, err := persist(func() (*process, error) { return start(ctx, d.program, d.env) })
	if err == nil {
		d.Device = p.device
		d.spare <- p
	}
	return err
}

func (d *Driver) identifyChip(ctx context.Context, manifest string) (err error) {
	for _, family := range families(d.GPU) {
		err = d.identify(ctx, manifest, family)
		switch {
		case err == nil && d.isChip():
			return nil
		case err == nil:
			d.Close()
			return fmt.Errorf("the driver gives %s, and not that chip; Mesa 26 and later need LD_PRELOAD=libamdgpu_noop_drm_shim.so", d.Name)
		case ctx.Err() != nil:
			return err
		case !strings.Contains(err.Error(), "Unknown family"):
			return fmt.Errorf("%w; %s", err, installRADV)
		}
	}
	hint := suggest.Hint(d.GPU, slices.DeleteFunc(Names(), func(name string) bool { return name == d.GPU }))
	return errors.New("the driver knows no such chip" + cmp.Or(hint, "; try steam-deck, navi21 or polaris10"))
}

// isChip keeps a driver that ignores the request from passing off the machine's own GPU.
func (d *Driver) isChip() bool {
	return slices.ContainsFunc(families(d.GPU), func(family string) bool { return strings.Contains(strings.ToLower(d.Name), family) })
}

// Close ends the process that no compiler took.
func (d *Driver) Close() {
	select {
	case p := <-d.spare:
		p.stop()
	default:
	}
}

// persist tries again to start a process that was killed from outside, which is no fault of the driver's.
func persist(attempt func() (*process, error)) (p *process, err error) {
	const tries = 3
	for range tries {
		p, err = attempt()
		if failure, is := errors.AsType[*wire.Failure](err); !is || failure.Kind != wire.Killed {
			break
		}
	}
	return p, err
}
