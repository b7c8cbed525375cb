package link

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	spv "github.com/spvdb/spvdb/spvparse"
)

var stagesRule = &Rule{
	Rule: finding.Rule{
		Name:     "stages",
		Family:   finding.PipelineRules,
		Severity: finding.Error,
		Summary: "A stage is repeated or lacks its partner; the tessellation modes are absent or disagree; a stage does not take " +
			"the primitives that it is given; or a stage's subgroup flags, `Xfb`, `DrawIndex` or `Layer` do not suit the pipeline",
		Help: "Add the stage that is missing, or make the execution modes and the pipeline's state agree.",
	},
	check: checkStages,
}

const (
	tessellation     = TessellationControl | TessellationEvaluation
	primitiveShading = Vertex | tessellation | Geometry
	meshShading      = Task | Mesh
)

// checkStages needs only the pipeline's own stages, but for the topology: one part holds all before rasterization.
func checkStages(c *checker) {
	for _, s := range c.ownStages() {
		c.checkSubgroupFlags(s)
	}
	if c.Kind != Graphics {
		return
	}
	c.checkStageSet()
	c.checkTessellationModes()
	c.checkTopology()
	c.checkTessellatedGeometry()
	c.checkFeedback()
	task, mesh := find(c.Stages, Task), find(c.Stages, Mesh)
	if task != nil && mesh.runs() && mesh.Shader.listsDrawIndex {
		c.fault(mesh, Graphics.vuid("pStages-09631"), "DrawIndex", "%v has it, and after a task shader only that may", mesh)
	}
	for _, s := range c.Stages {
		if c.ViewMask != 0 && s.runs() && s.Shader.outputs.reaches(spv.BuiltInLayer) {
			c.fault(s, Graphics.vuid("renderPass-06059"), "Layer", "%v writes it, and there is a view mask", s)
		}
	}
}

func (c *checker) checkStageSet() {
	var present Stages
	for _, s := range c.Stages {
		if present&s.Bit != 0 {
			c.fault(s, Graphics.vuid("stage-06897"), s.Bit.Words()+" stage", "the pipeline has two")
		}
		present |= s.Bit
	}
	if present&meshShading != 0 && present&primitiveShading != 0 {
		c.fault(nil, Graphics.vuid("pStages-02095"), "mesh shading",
			"%v and %v cannot be in one pipeline", find(c.Stages, meshShading), find(c.Stages, primitiveShading))
	}
	if s := find(c.Stages, meshShading|primitiveShading); s != nil && present&(Vertex|Mesh) == 0 && !c.isNamed() {
		c.fault(s, Graphics.vuid("stage-02096"), "first stage", "%v has no vertex or mesh shader beside it", s)
	}
	lacks := func(rule string, own, partner, beyond Stages) {
		if present&tessellation != own {
			return
		}
		s := find(c.Stages, own)
		f := c.fault(s, Graphics.vuid(rule), "tessellation", "%v has no %s stage beside it", s, partner.Words())
		if c.isNamed() && present&beyond == 0 { // only one end of a pipeline may have been named
			f.Severity = finding.Warning
		}
	}
	lacks("pStages-00729", TessellationControl, TessellationEvaluation, Geometry|Fragment)
	lacks("pStages-00730", TessellationEvaluation, TessellationControl, Vertex)
}

// Either tessellation stage may have one mode of each of these lists.
var (
	subdivisions = []spv.ExecutionMode{spv.ExecutionModeTriangles, spv.ExecutionModeQuads, spv.ExecutionModeIsolines}
	spacings     = []spv.ExecutionMode{
		spv.ExecutionModeSpacingEqual, spv.ExecutionModeSpacingFractionalEven, spv.ExecutionModeSpacingFractionalOdd,
	}
	windings = []spv.ExecutionMode{spv.ExecutionModeVertexOrderCw, spv.ExecutionModeVertexOrderCcw}
)

func (c *checker) checkTessellationModes() {
	control, evaluation := find(c.Stages, TessellationControl), find(c.Stages, TessellationEvaluation)
	if !control.runs() || !evaluation.runs() {
		return
	}
	agree := func(vuid, subject string, modes []spv.ExecutionMode) {
		first, second := slices.IndexFunc(modes, control.has), slices.IndexFunc(modes, evaluation.has)
		if first < 0 || second < 0 || first == second {
			return
		}
		f := c.fault(evaluation, vuid, subject, "%v says %v, and %v says %v", evaluation, modes[second], control, modes[first])
		if vuid == "" {
			f.Severity = finding.Warning
		}
	}
	absent := func(rule, subject string) {
		c.fault(evaluation, Graphics.vuid(rule), subject, "neither %v nor %v gives it", control, evaluation)
	}
	agree(Graphics.vuid("pStages-00733"), "subdivision", subdivisions)
	agree("", "spacing", spacings)
	agree("", "vertex order", windings)
	if !slices.ContainsFunc(subdivisions, c.tessellates) {
		absent("pStages-00732", "subdivision")
	}
	switch first, second := control.Shader.outputVertices, evaluation.Shader.outputVertices; {
	case !first.Known && !second.Known:
		absent("pStages-00734", "patch size")
	case first.Known && second.Known && first != second:
		c.fault(evaluation, Graphics.vuid("pStages-00735"), "patch size",
			"%v says %d, and %v says %d", evaluation, second.V, control, first.V)
	}
}

// tessellates reports whether either tessellation stage has the mode.
func (c *checker) tessellates(mode spv.ExecutionMode) bool {
	return find(c.chain, TessellationControl).has(mode) || find(c.chain, TessellationEvaluation).has(mode)
}

func (c *checker) checkTopology() {
	assembly := c.linkedAssembly()
	if assembly == nil || find(c.chain, Vertex) == nil {
		return
	}
	given := assembly.Topology.primitive()
	tessellator, geometry := find(c.chain, tessellation), find(c.chain, Geometry)
	taken, isStated := geometry.inputPrimitive()
	report := func(s *Stage, rule string, takes primitive) *Finding {
		return c.fault(s, Graphics.vuid(rule), "topology", "%v takes %v, and the pipeline draws %v", s, takes, given)
	}
	switch {
	case tessellator != nil && given != patches:
		assembly.excuse(report(tessellator, "pStages-08888", patches))
	case tessellator != nil:
	case given == patches:
		assembly.excuse(c.fault(nil, Graphics.vuid("topology-08889"), "topology", "the pipeline draws patches, and has no tessellation"))
	case isStated && taken.class != given.class:
		assembly.excuse(report(geometry, "pStages-00738", taken))
	case isStated && taken != given && !assembly.IsDynamic: // the validation layer looks only at the class
		report(geometry, "pStages-00738", taken).Severity = finding.Warning
	}
}

func (c *checker) checkTessellatedGeometry() {
	geometry := find(c.Stages, Geometry)
	taken, isStated := geometry.inputPrimitive()
	if !isStated || !find(c.Stages, TessellationControl).runs() || !find(c.Stages, TessellationEvaluation).runs() {
		return
	}
	var made primitive
	switch {
	case c.tessellates(spv.ExecutionModePointMode):
		made = points
	case c.tessellates(spv.ExecutionModeIsolines):
		made = lines
	case slices.ContainsFunc(subdivisions, c.tessellates):
		made = triangles
	}
	if cmp.Or(made, taken) != taken {
		c.fault(geometry, Graphics.vuid("pStages-00739"), "input primitive", "%v takes %v, and tessellation makes %v", geometry, taken, made)
	}
}

func (c *checker) checkFeedback() {
	for i, s := range c.chain {
		if !s.has(spv.ExecutionModeXfb) || !slices.Contains(c.Stages, s) {
			continue
		}
		switch later := find(c.chain[i+1:], primitiveShading); {
		case find(c.Stages, Mesh) != nil:
			c.fault(s, Graphics.vuid("None-02322"), "Xfb", "%v has it, and mesh shading has no transform feedback", s)
		case later != nil:
			c.fault(s, Graphics.vuid("pStages-02318"), "Xfb", "%v has it, and %v comes after", s, later)
		}
	}
}
