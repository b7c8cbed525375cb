// Package audit checks SPIR-V modules and pipelines against Vulkan targets, and for hazards in
// their code. It gives the findings of the spvdb command, with no database and no GPU.
package audit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/specialize"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// Target is a Vulkan profile or a device, from [LoadTargets]. It is safe for concurrent use.
type Target struct{ source *vulkan.Target }

// Name returns what findings call the target.
func (t Target) Name() string {
	if t.source == nil {
		return ""
	}
	return t.source.Name
}

// LoadTargets takes a built-in name such as "android-2022" or "vulkan-1.1", a Vulkan Profiles
// file, FILE:NAME for one profile in it, a device report, or a folder of such files.
func LoadTargets(nameOrPath string) ([]Target, error) {
	sources, err := vulkan.Load(nameOrPath, ".", needs.Facts())
	if err != nil {
		return nil, err
	}
	targets := make([]Target, len(sources))
	for i, source := range sources {
		targets[i] = Target{source}
	}
	return targets, nil
}

// Shader is a module to check.
type Shader struct {
	Name  string // what findings and errors call it
	SPIRV []byte
	// EntryPoint picks the stage that a [Pipeline] uses. If it is empty, every entry point is one.
	EntryPoint string
}

// Options says what to hold shaders to. With none, only what no device allows is found.
type Options struct {
	Targets []Target
	Lint    bool // look for hazards in the code too
	// Specialization gives constants their values, by SpecId or name: "0" or "RADIUS" to "8",
	// "0.5" or "true". A key that no shader has is an error.
	Specialization map[string]string
}

// Modules checks each shader on its own. A shader that is not SPIR-V is an error.
func Modules(options Options, shaders ...Shader) ([]Finding, error) {
	c, err := prepare(options, shaders)
	if err != nil {
		return nil, err
	}
	run := c.audit.Start(verdict.RunOptions{})
	for i := range shaders {
		m, err := c.open(i)
		if err != nil {
			return nil, err
		}
		if err := run.File(m.File).Inspect(m.Unit, c.settings, verdict.AllNeeds); err != nil {
			return nil, fmt.Errorf("%s: %w", m.Path, err)
		}
	}
	if err := c.settings.Unmatched(); err != nil {
		return nil, err
	}
	return findingsOf(run.Finish()), nil
}

// Pipeline checks each shader as [Modules] does, and then all of them as the stages of one
// pipeline: their interfaces, the layout that they need together, and limits that add up.
func Pipeline(options Options, stages ...Shader) ([]Finding, error) {
	c, err := prepare(options, stages)
	if err != nil {
		return nil, err
	}
	modules := make([]verdict.Linked, len(stages))
	for i := range stages {
		if modules[i], err = c.open(i); err != nil {
			return nil, err
		}
	}
	result, _, err := c.audit.Link(modules, c.settings, nil)
	if err != nil {
		return nil, err
	}
	return findingsOf(result), nil
}

type checker struct {
	audit    *verdict.Audit
	settings *specialize.Settings
	shaders  []Shader
	named    map[string][]byte
}

func prepare(options Options, shaders []Shader) (c checker, err error) {
	if len(shaders) == 0 {
		return c, errors.New("there is no shader to check")
	}
	c = checker{settings: &specialize.Settings{}, shaders: shaders, named: map[string][]byte{}}
	for _, key := range slices.Sorted(maps.Keys(options.Specialization)) {
		if err := c.settings.Set(key, options.Specialization[key]); err != nil {
			return c, err
		}
	}
	c.audit, err = options.audit()
	return c, err
}

// open refuses two modules of one name, whose findings could not be told apart.
func (c checker) open(index int) (verdict.Linked, error) {
	shader := c.shaders[index]
	name := cmp.Or(shader.Name, fmt.Sprint("shader ", index+1))
	if other, taken := c.named[name]; taken && !bytes.Equal(other, shader.SPIRV) {
		return verdict.Linked{}, fmt.Errorf("two different shaders are named %s", name)
	}
	c.named[name] = shader.SPIRV
	unit, err := analysis.Accept(shader.SPIRV, reflect.DefaultLimits)
	if err != nil {
		return verdict.Linked{}, fmt.Errorf("%s: %w", name, err)
	}
	return verdict.Linked{File: provenance.File{Path: name}, Entry: shader.EntryPoint, Unit: unit}, nil
}

func (o Options) audit() (*verdict.Audit, error) {
	var demands policy.Demands
	for _, target := range o.Targets {
		if target.source == nil {
			return nil, errors.New("a target did not come from LoadTargets")
		}
		demands.Loaded = append(demands.Loaded, target.source)
	}
	families := finding.DeviceRules | finding.PipelineRules
	if o.Lint {
		families |= finding.LintRules
	}
	return verdict.New(families, demands, nil)
}
