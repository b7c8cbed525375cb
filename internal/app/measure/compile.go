package measure

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/gpu/driver"
	"github.com/spvdb/spvdb/internal/gpu/recipe"
	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// compile gives every stage figures or a reason. An error is no fault of the pipeline's, and ends the run.
func (l loaded) compile(ctx context.Context, d *driver.Driver, compiler *driver.Compiler, wantCode bool) (done outcome, err error) {
	modules := make([][]byte, len(l.modules))
	for i, module := range l.modules {
		if modules[i], err = module.Load(); err != nil {
			return done, err
		}
	}
	var units []*analysis.Unit
	pipeline, err := analysis.Guard("making a pipeline", func() (*wire.Pipeline, error) { return l.pipeline(modules, &units, d) })
	var result wire.Result
	if err == nil {
		pipeline.WantCode = wantCode
		result, err = compiler.Compile(ctx, pipeline)
		if _, isFailure := errors.AsType[*wire.Failure](err); err != nil && !isFailure {
			return done, err
		}
	}
	if err == nil { // else the request may still be on its way out
		for _, u := range units {
			u.Release()
		}
	}
	if misfit, is := errors.AsType[*settingsError](err); is {
		return done, fmt.Errorf("pipeline %s: %w", l.declared, misfit)
	}
	done.inDriver = time.Duration(result.Nanoseconds)
	for i, s := range l.stages {
		stored, failure := figures.Result{Key: s.key, EntryID: s.entryID, Declared: l.declared}, err
		if failure == nil {
			stored.Executable, failure = recipe.ExecutableOf(pipeline, result, i)
		}
		stored.Reason = reasonOf(failure)
		done.results = append(done.results, stored)
	}
	return done, ctx.Err()
}

func reasonOf(err error) string {
	if err == nil {
		return ""
	}
	if _, isFailure := errors.AsType[*wire.Failure](err); !isFailure {
		err = wire.Refused.Because("%v", err)
	}
	return err.Error()
}

// settingsError is a specialization that does not suit its pipeline, which is the policy's fault.
type settingsError struct{ error }

// pipeline adds the modules that it decodes to units.
func (j *job) pipeline(modules [][]byte, units *[]*analysis.Unit, d *driver.Driver) (*wire.Pipeline, error) {
	if j.recorded != nil && len(j.recorded.Missing) > 0 {
		return nil, wire.Incomplete.Because("no archive holds %s", strings.Join(j.recorded.Missing, ", "))
	}
	var shaders []*recipe.Shader
	for i, s := range j.stages {
		u, err := analysis.Open(modules[i])
		if err != nil {
			return nil, err
		}
		*units = append(*units, u)
		shader, err := j.shader(*s.Stage, u)
		if err != nil {
			return nil, err
		}
		shaders = append(shaders, shader)
	}
	if j.recorded != nil {
		return recipe.Recorded(j.recorded, shaders, &d.Device)
	}
	return recipe.Complete(shaders, &d.Device)
}

func (j *job) shader(s link.Stage, u *analysis.Unit) (*recipe.Shader, error) {
	if s.Bit == 0 {
		return nil, wire.NotSupported.Because("no Vulkan pipeline that spvdb makes has such a stage")
	}
	if !j.settings.Empty() {
		m, err := u.Reflection()
		if err != nil {
			return nil, err
		}
		values, err := j.settings.Values(m)
		if err != nil {
			return nil, &settingsError{err}
		}
		s.Specialization = link.SpecializationOf(values)
	}
	return recipe.NewShader(s, u)
}
