// Package recipe turns shaders into a pipeline that a driver can compile. It adds what they lack:
// a layout, state, and generated stages that keep the driver from deleting any of their code.
package recipe

import (
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Shader is a stage with its module.
type Shader struct {
	*link.Stage
	code   []uint32
	module *reflect.Module // specialized
	entry  *reflect.EntryPoint
}

// NewShader analyses a copy of the stage. Its errors, and those of the other functions here, are failures of the pipeline.
func NewShader(stage link.Stage, u *analysis.Unit) (s *Shader, err error) {
	s = &Shader{Stage: &stage, code: u.Words()}
	if s.Shader, err = link.Analyse(u, s.Stage); err != nil {
		return nil, wire.Refused.Because("%v", err)
	}
	if !s.Shader.Found {
		return nil, wire.Refused.Because("a module has no %s entry point named %q", s.Bit.Words(), s.Entry)
	}
	if u, err = u.Specialize(s.Specialization.Values()); err == nil {
		s.module, err = u.Reflection()
	}
	if err != nil {
		return nil, wire.Refused.Because("%v", err)
	}
	s.entry = s.EntryPoint(s.module)
	return s, nil
}

func (s *Shader) has(capability spv.Capability) bool {
	return slices.Contains(s.module.Capabilities, capability)
}

// chain is the shaders of one pipeline.
type chain []*Shader

// at returns the shader of one of these stages, or nil.
func (c chain) at(stages link.Stages) *Shader {
	if i := slices.IndexFunc(c, func(s *Shader) bool { return s.Bit&stages != 0 }); i >= 0 {
		return c[i]
	}
	return nil
}

// Complete makes a pipeline around shaders that were declared together, or one alone. They are its first stages.
func Complete(shaders []*Shader, device *wire.Device) (*wire.Pipeline, error) {
	p, assembled, err := begin(shaders, device)
	if err != nil {
		return nil, err
	}
	if err := setLayout(p, assembled.Layout, device.Limits); err != nil {
		return nil, err
	}
	c := chain(shaders)
	switch assembled.Kind {
	case link.Graphics:
		p.Graphics = c.state()
		err = c.addGraphicsPartners(p)
	case link.RayTracing:
		err = c.addRayPartner(p)
		p.Groups = loneGroups(p.Stages)
	}
	if err != nil {
		return nil, err
	}
	return p, checkState(p, device.Limits)
}

// Recorded makes the pipeline that was recorded, of the shaders of its stages. What a record
// does not keep, such as the formats of attachments, is as in [Complete].
func Recorded(recorded *link.Pipeline, shaders []*Shader, device *wire.Device) (*wire.Pipeline, error) {
	p, assembled, err := begin(shaders, device)
	if err != nil {
		return nil, err
	}
	layout := assembled.Layout
	if recorded.Layout != nil {
		layout = recorded.Layout
	}
	if err := setLayout(p, layout, device.Limits); err != nil {
		return nil, err
	}
	if err := checkBindings(p, assembled.Layout); err != nil {
		return nil, err
	}
	switch assembled.Kind {
	case link.Graphics:
		p.Graphics = chain(shaders).state()
		applyState(&p.Graphics, recorded)
	case link.RayTracing:
		p.RayRecursionDepth, p.Groups = recorded.RayRecursionDepth, recordedGroups(recorded)
		if p.Groups == nil { // an earlier release kept none
			p.Groups = loneGroups(p.Stages)
		}
	}
	return p, checkState(p, device.Limits)
}

func begin(shaders []*Shader, device *wire.Device) (*wire.Pipeline, *link.Pipeline, error) {
	p := &wire.Pipeline{RayRecursionDepth: 1}
	var stages []*link.Stage
	for _, s := range shaders {
		if err := s.checkSupport(device); err != nil {
			return nil, nil, err
		}
		stages = append(stages, s.Stage)
		p.Stages = append(p.Stages, wire.Stage{
			Bit: uint32(s.Bit), Flags: uint32(s.Flags), Code: s.code, Entry: s.Entry,
			Constants: s.Specialization.Values(), SubgroupSize: uint32(s.SubgroupSize.V),
		})
	}
	assembled, err := link.Assemble("", stages)
	if err != nil {
		return nil, nil, wire.Refused.Because("%v", err)
	}
	return p, assembled, nil
}

func (s *Shader) checkSupport(device *wire.Device) error {
	var lacking []string
	for _, c := range s.module.Capabilities {
		if !slices.Contains(device.Capabilities, uint32(c)) {
			lacking = append(lacking, c.String())
		}
	}
	if lacking != nil {
		return wire.NotSupported.Because("the driver lacks %s", strings.Join(lacking, ", "))
	}
	return nil
}
