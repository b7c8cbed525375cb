package link

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var interfaceRule = &Rule{
	Rule: finding.Rule{
		Name:     "interface",
		Family:   finding.PipelineRules,
		Severity: finding.Error,
		Summary: "An input has no output in the stage before, or one of another type; the two `gl_PerVertex` blocks differ; " +
			"nothing gives the `PrimitiveId` or task payload that a stage reads; points are drawn with no `PointSize`; " +
			"or alpha to coverage has no alpha. A longer output vector needs `maintenance4`",
		Help: "Declare the varying alike in both stages.",
	},
	check: checkInterfaces,
}

const (
	vuidUnfed       = "VUID-RuntimeSpirv-OpEntryPoint-08743"
	vuidOtherType   = "VUID-RuntimeSpirv-OpEntryPoint-07754"
	vuidWiderOutput = "VUID-RuntimeSpirv-maintenance4-06817"
	vuidOtherBlock  = "VUID-RuntimeSpirv-OpVariable-08746"
)

func checkInterfaces(c *checker) {
	for b := range c.boundaries {
		b.checkBuiltInBlocks()
		b.checkPrimitiveID()
		for i := range b.to.Shader.inputs.varyings {
			b.checkInput(&b.to.Shader.inputs.varyings[i])
		}
	}
	c.checkTaskPayload()
	c.checkPointSize()
	c.checkCoverageAlpha()
}

// boundaries yields each pair of stages that varyings pass between.
func (c *checker) boundaries(yield func(boundary) bool) {
	for i := 1; i < len(c.chain); i++ {
		from, to := c.chain[i-1], c.chain[i]
		if from.runs() && to.runs() && from.Bit != Task && !yield(boundary{c, from, to}) {
			return
		}
	}
}

// boundary is where one stage's outputs meet the next one's inputs.
type boundary struct {
	*checker
	from, to *Stage
}

func (b boundary) checkBuiltInBlocks() {
	written, read := b.from.Shader.outputs.builtInBlock, b.to.Shader.inputs.builtInBlock
	if b.to.Bit == Fragment || len(written) == 0 || len(read) == 0 || slices.Equal(written, read) {
		return
	}
	f := b.fault(b.to, vuidOtherBlock, "gl_PerVertex", "%v declares the members %v, and %v declares %v",
		b.to, read, b.from, written)
	f.Remedy = "redeclare the block alike in both stages"
}

func locationSubject(c cell) string {
	if c.first > 0 {
		return fmt.Sprintf("location %d component %d", c.location, c.first)
	}
	return fmt.Sprint("location ", c.location)
}

func (b boundary) checkInput(in *varying) {
	before := len(b.Findings)
	b.checkCells(in)
	if len(b.Findings) == before {
		b.checkShape(in)
	}
	b.checkInterpolation(in)
}

// source returns the output that feeds the start of an input, or nil.
func (b boundary) source(in *varying) (source *varying) {
	b.from.Shader.outputs.each(func(out *varying, given cell) {
		if len(in.cells) > 0 && given.location == in.cells[0].location && given.mask()&in.cells[0].mask() != 0 {
			source = out
		}
	})
	return source
}

// checkShape is for an input whose every component is fed with the right type.
func (b boundary) checkShape(in *varying) {
	out := b.source(in)
	if out == nil {
		return
	}
	if !slices.Equal(in.lengths, out.lengths) || in.inMatrix != out.inMatrix || in.cells[0].location != out.cells[0].location {
		b.mismatch(in, out, "", "gives %v, which has another shape", out)
	}
}

func (b boundary) checkInterpolation(in *varying) {
	if b.to.Bit != Fragment || !b.areApart() {
		return
	}
	excuse := vulkan.IndependentInterpolation
	if out := b.source(in); out != nil && in.interpolation != out.interpolation {
		f := b.mismatch(in, out, excuse.VUID, "gives %v from another library, interpolated in another way", out)
		f.Severity = finding.Warning
		f.unlessOffered(excuse)
	}
}

func (b boundary) checkCells(in *varying) {
	for _, wanted := range in.cells {
		unfed := wanted.mask()
		var neighbour *varying
		b.from.Shader.outputs.each(func(out *varying, given cell) {
			if given.location != wanted.location {
				return
			}
			neighbour = out
			if given.mask()&wanted.mask() != 0 {
				unfed &^= given.mask()
				b.compare(in, out, wanted, given)
			}
		})
		switch {
		case unfed == 0:
		case neighbour == nil:
			b.mismatch(in, nil, vuidUnfed, "has no output at location %d", wanted.location)
		default:
			b.mismatch(in, neighbour, vuidUnfed, "has %v at location %d, with no component %d",
				neighbour, wanted.location, bits.TrailingZeros8(unfed))
		}
	}
}

// mismatch reports what the stage before does wrong by an input. With no VUID, it is only a doubt.
func (b boundary) mismatch(in, out *varying, vuid, format string, args ...any) *Finding {
	f := b.fault(b.to, vuid, locationSubject(in.cells[0]), "%v takes %v, and %v %s",
		b.to, in, b.from, fmt.Sprintf(format, args...))
	// The validation layer does not look into nested structs.
	if vuid == "" || in.depth > 1 || out != nil && out.depth > 1 {
		f.Severity = finding.Warning
	}
	return f
}

func (b boundary) compare(in, out *varying, wanted, given cell) {
	areVectors := in.width > 1 && out.width > 1 && in.depth+out.depth == 0 && !in.inMatrix && !out.inMatrix
	switch {
	case in.scalar.float != out.scalar.float || in.scalar.bits != out.scalar.bits:
		b.mismatch(in, out, vuidOtherType, "gives %v", out)
	case in.perPrimitive != out.perPrimitive && b.from.Bit == Mesh:
		b.mismatch(in, out, vuidOtherBlock, "gives %v; only one of them is per primitive", out)
	case out.width > in.width && areVectors:
		if wanted == in.cells[0] {
			b.mismatch(in, out, vuidWiderOutput, "gives the longer %v", out).unlessOffered(vulkan.FeatureByKey("maintenance4"))
		}
	case in.patch != out.patch:
		b.mismatch(in, out, "", "gives %v; only one of them is per patch", out)
	case in.scalar.signed != out.scalar.signed:
		b.mismatch(in, out, "", "gives %v, which differs in sign", out)
	case min(in.depth, 1) != min(out.depth, 1):
		b.mismatch(in, out, "", "gives %v; only one of them is a member of a block", out)
	case out.width > in.width || given.first > wanted.first:
		b.mismatch(in, out, "", "gives %v, which has another shape", out)
	}
}

// areApart reports whether the two stages were compiled in different libraries.
func (b boundary) areApart() bool {
	for _, part := range b.Libraries {
		if slices.Contains(part.Stages, b.from) != slices.Contains(part.Stages, b.to) {
			return true
		}
	}
	return false
}

func (b boundary) checkPrimitiveID() {
	const id = spv.BuiltInPrimitiveId
	if b.to.Bit != Fragment || !b.to.Shader.inputs.reaches(id) || b.from.Shader.outputs.reaches(id) {
		return
	}
	rules := map[Stages]string{Geometry: "pStages-00740", Mesh: "PrimitiveId-06264"}
	if rule := rules[b.from.Bit]; rule != "" {
		f := b.fault(b.to, Graphics.vuid(rule), id.String(), "%v reads it, and %v does not write it", b.to, b.from)
		f.Severity = finding.Warning // the validation layer lets it through
	}
}

func (c *checker) checkTaskPayload() {
	const vuid, subject = vulkan.RuntimeVUID + "MeshEXT-12380", "task payload"
	task, mesh := find(c.Stages, Task), find(c.Stages, Mesh)
	if !mesh.runs() || mesh.Shader.data.task == nil {
		return
	}
	read := mesh.Shader.data.task
	switch {
	case task == nil:
		c.fault(mesh, vuid, subject, "%v reads %v, and there is no task shader", mesh, read)
	case !task.runs():
	case task.Shader.data.task == nil:
		c.fault(mesh, vuid, subject, "%v reads %v, and %v passes none", mesh, read, task)
	case !read.matches(*task.Shader.data.task):
		passed := task.Shader.data.task
		f := c.fault(mesh, vuid, subject, "%v reads %v, and %v passes %v", mesh, read, task, passed)
		if read.bytes == passed.bytes { // the validation layer compares only the sizes
			f.Severity = finding.Warning
		}
	}
}

// checkPointSize looks at the last stage before rasterization.
func (c *checker) checkPointSize() {
	var last *Stage
	for _, s := range c.chain {
		if s.Bit != Fragment {
			last = s
		}
	}
	if !last.runs() || last.Shader.outputs.reaches(spv.BuiltInPointSize) || c.discards() {
		return
	}
	report := func(excuse *vulkan.Feature) *Finding {
		f := c.fault(last, excuse.VUID, "PointSize", "points are drawn, and %v does not write it", last)
		f.unlessOffered(excuse)
		return f
	}
	// The later stages may leave it out if the application does not turn their feature on, so they only warn.
	switch assembly := c.linkedAssembly(); {
	case last.Bit == Vertex && assembly != nil && assembly.Topology == PointList:
		assembly.excuse(report(vulkan.DefaultPointSize))
	case last.Bit == TessellationEvaluation && c.tessellates(spv.ExecutionModePointMode):
		report(vulkan.TessellatedPointSize).Severity = finding.Warning
	case last.Bit == Geometry && last.has(spv.ExecutionModeOutputPoints) && last.Shader.emits:
		report(vulkan.GeometryPointSize).Severity = finding.Warning
	}
}

func (c *checker) checkCoverageAlpha() {
	const alpha = 1 << 3
	s := find(c.chain, Fragment)
	isOn := c.AlphaToCoverage || slices.ContainsFunc(c.Libraries, func(part *Pipeline) bool { return part.AlphaToCoverage })
	if !isOn || !s.runs() {
		return
	}
	hasAlpha := false
	s.Shader.outputs.each(func(_ *varying, at cell) {
		hasAlpha = hasAlpha || at.location == 0 && at.mask()&alpha != 0
	})
	if !hasAlpha {
		c.fault(s, Graphics.vuid("alphaToCoverageEnable-08891"), "location 0 component 3",
			"alpha to coverage is on, and %v has no alpha there", s)
	}
}
