package link

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Stages is a VkShaderStageFlags.
type Stages uint32

// The stages.
const (
	Vertex Stages = 1 << iota
	TessellationControl
	TessellationEvaluation
	Geometry
	Fragment
	ComputeStage
	Task
	Mesh
	RayGeneration
	AnyHit
	ClosestHit
	Miss
	Intersection
	Callable
)

type stageSpec struct {
	bit    Stages
	words  string
	kind   Kind
	models []spv.ExecutionModel
}

func stageOf(bit Stages, words string, kind Kind, models ...spv.ExecutionModel) stageSpec {
	return stageSpec{bit, words, kind, models}
}

var stageSpecs = []stageSpec{
	stageOf(Vertex, "vertex", Graphics, spv.ExecutionModelVertex),
	stageOf(TessellationControl, "tessellation control", Graphics, spv.ExecutionModelTessellationControl),
	stageOf(TessellationEvaluation, "tessellation evaluation", Graphics, spv.ExecutionModelTessellationEvaluation),
	stageOf(Geometry, "geometry", Graphics, spv.ExecutionModelGeometry),
	stageOf(Fragment, "fragment", Graphics, spv.ExecutionModelFragment),
	stageOf(ComputeStage, "compute", Compute, spv.ExecutionModelGLCompute),
	stageOf(Task, "task", Graphics, spv.ExecutionModelTaskEXT, spv.ExecutionModelTaskNV),
	stageOf(Mesh, "mesh", Graphics, spv.ExecutionModelMeshEXT, spv.ExecutionModelMeshNV),
	stageOf(RayGeneration, "ray generation", RayTracing, spv.ExecutionModelRayGenerationKHR),
	stageOf(AnyHit, "any-hit", RayTracing, spv.ExecutionModelAnyHitKHR),
	stageOf(ClosestHit, "closest-hit", RayTracing, spv.ExecutionModelClosestHitKHR),
	stageOf(Miss, "miss", RayTracing, spv.ExecutionModelMissKHR),
	stageOf(Intersection, "intersection", RayTracing, spv.ExecutionModelIntersectionKHR),
	stageOf(Callable, "callable", RayTracing, spv.ExecutionModelCallableKHR),
}

// graphicsOrder is the order in which graphics stages run.
var graphicsOrder = []Stages{Task, Mesh, Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment}

func (s Stages) place() int { return slices.Index(graphicsOrder, s) }

// StageOf returns the bit of an execution model, or 0 if no pipeline here can run it.
func StageOf(model spv.ExecutionModel) Stages {
	for _, spec := range stageSpecs {
		if slices.Contains(spec.models, model) {
			return spec.bit
		}
	}
	return 0
}

func (s Stages) specs() iter.Seq[stageSpec] {
	return func(yield func(stageSpec) bool) {
		for _, spec := range stageSpecs {
			if s&spec.bit != 0 && !yield(spec) {
				return
			}
		}
	}
}

// kind returns the kind of pipeline that the first of the stages belongs in.
func (s Stages) kind() Kind {
	for spec := range s.specs() {
		return spec.kind
	}
	return ""
}

// Names returns the execution model of each stage.
func (s Stages) Names() []string {
	names := []string{}
	for spec := range s.specs() {
		names = append(names, spec.models[0].String())
	}
	return names
}

// String returns the stages' execution models joined by "|", or else the number.
func (s Stages) String() string {
	if names := s.Names(); len(names) > 0 {
		return strings.Join(names, "|")
	}
	return fmt.Sprint(uint32(s))
}

// Words names the stages for a sentence.
func (s Stages) Words() string {
	var words []string
	for spec := range s.specs() {
		words = append(words, spec.words)
	}
	if len(words) == 0 {
		return fmt.Sprintf("%#x", uint32(s))
	}
	return strings.Join(words, ", ")
}
