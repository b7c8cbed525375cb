// Package link checks shaders as a pipeline uses them: against each other, and against its layout,
// vertex input and specialization. What depends on the device comes out as needs, so that a
// pipeline is analysed once for any number of targets.
package link

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
)

// Kind is what a pipeline is for.
type Kind string

// The kinds of pipeline.
const (
	Graphics   Kind = "graphics"
	Compute    Kind = "compute"
	RayTracing Kind = "ray_tracing"
)

// vuid returns the name of a rule that each kind's create info states in the same words.
func (k Kind) vuid(rule string) string {
	switch k {
	case Compute:
		return "VUID-VkComputePipelineCreateInfo-" + rule
	case RayTracing:
		return "VUID-VkRayTracingPipelineCreateInfoKHR-" + rule
	}
	return "VUID-VkGraphicsPipelineCreateInfo-" + rule
}

// Pipeline is a pipeline or a pipeline library. State that is dynamic, or that is another
// library's to give, is nil or unknown.
type Pipeline struct {
	Name   string
	Kind   Kind
	Stages []*Stage
	Layout *Layout // nil with descriptor heaps, or when it is missing
	// Libraries holds every part that is linked in, at any depth, once.
	Libraries []*Pipeline
	// Missing describes each thing that the pipeline refers to and that was not found.
	Missing []string
	// IsLibrary marks a recorded pipeline that others may link in.
	IsLibrary bool
	// IsVariant marks the stages that an engine compiled together. Their layout is made at run time.
	IsVariant bool
	// IsAbridged marks a pipeline that an earlier release stored, without all that the rules look at.
	IsAbridged bool
	State
}

// Stage is one shader of a pipeline.
type Stage struct {
	Bit            Stages
	Module         string // what a message calls the module
	ModuleID       int64  // what the caller knows the module by; 0 when it is missing
	Path           string // of a recorded module, within its root
	Entry          string
	Specialization Specialization
	SubgroupSize   maybe.Int // that it requires
	Flags          StageFlags
	// Shader is the result of [Analyse], and nil when the module is missing.
	Shader *Shader
}

// String names the stage in a message.
func (s *Stage) String() string { return fmt.Sprintf("the %s stage (%s)", s.Bit.Words(), s.Module) }

// runs reports whether there is an entry point to check.
func (s *Stage) runs() bool { return s != nil && s.Shader != nil && s.Shader.Found }

// IsWhole reports whether all that the rules look at is known.
func (p *Pipeline) IsWhole() bool {
	isAbridged := func(part *Pipeline) bool { return part.IsAbridged }
	return len(p.Missing) == 0 && !p.IsAbridged && !slices.ContainsFunc(p.Libraries, isAbridged)
}

// isNamed reports whether a person named the stages, and so may have left some out.
func (p *Pipeline) isNamed() bool { return p.Layout != nil && p.Layout.Merged }

// Parts returns the pipeline and its libraries.
func (p *Pipeline) Parts() []*Pipeline { return append([]*Pipeline{p}, p.Libraries...) }

// AllStages returns the stages of all parts.
func (p *Pipeline) AllStages() []*Stage {
	stages := p.Stages
	for _, library := range p.Libraries {
		stages = slices.Concat(stages, library.Stages)
	}
	return stages
}

// discards reports whether some part turns rasterization off, which leaves out the fragment stage.
func (p *Pipeline) discards() bool {
	return slices.ContainsFunc(p.Parts(), func(part *Pipeline) bool { return part.Discards })
}

// ownStages returns the stages that the pipeline itself creates.
func (p *Pipeline) ownStages() []*Stage {
	if !p.Discards {
		return p.Stages
	}
	return slices.DeleteFunc(slices.Clone(p.Stages), func(s *Stage) bool { return s.Bit == Fragment })
}

// running returns the pipeline's own stages whose entry point was found.
func (p *Pipeline) running() []*Stage {
	return slices.DeleteFunc(slices.Clone(p.ownStages()), func(s *Stage) bool { return !s.runs() })
}

// Chain returns the graphics stages of all parts, in the order in which they run.
func (p *Pipeline) Chain() (chain []*Stage) {
	for _, s := range p.AllStages() {
		if s.Bit.place() >= 0 && (s.Bit != Fragment || !p.discards()) {
			chain = append(chain, s)
		}
	}
	slices.SortStableFunc(chain, func(a, b *Stage) int { return cmp.Compare(a.Bit.place(), b.Bit.place()) })
	return chain
}

// find returns the first of the stages that has one of these bits, or nil.
func find(stages []*Stage, bits Stages) *Stage {
	for _, s := range stages {
		if s.Bit&bits != 0 {
			return s
		}
	}
	return nil
}

// linkedAssembly returns the input assembly of whichever part has it, or nil.
func (p *Pipeline) linkedAssembly() *Assembly {
	for _, part := range p.Libraries {
		if part.Assembly != nil {
			return part.Assembly
		}
	}
	return p.Assembly
}

// LinkedVertexInput returns the vertex input of whichever part has it, or nil.
func (p *Pipeline) LinkedVertexInput() *VertexInput {
	for _, part := range p.Parts() {
		if part.VertexInput != nil {
			return part.VertexInput
		}
	}
	return nil
}
