package link

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/vulkan"
)

var interfaceRule = &Rule{
	Rule: finding.Rule{
		Name:     "interface",
		Family:   finding.PipelineRules,
		Severity: finding.Error,
		Summary: "An input has no output in the stage before, or one of another type; the two `gl_PerVertex` blocks differ; " +
			"or points are drawn with no `PointSize`. A longer output vector needs `maintenance4`",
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
	chain := c.Chain()
	for i := 1; i < len(chain); i++ {
		from, to := chain[i-1], chain[i]
		if from.runs() && to.runs() && from.Bit != Task {
			b := boundary{c, from, to}
			b.checkBuiltInBlocks()
			for j := range to.Shader.inputs.varyings {
				b.checkInput(&to.Shader.inputs.varyings[j])
			}
		}
	}
	c.checkPointSize(chain)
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
			b.mismatch(in, out, vuidWiderOutput, "gives the longer %v", out).unlessOffered("maintenance4")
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

// checkPointSize covers the pipelines whose topology alone says that they draw points.
func (c *checker) checkPointSize(chain []*Stage) {
	drawsPoints := slices.ContainsFunc(c.Parts(), func(part *Pipeline) bool { return part.DrawsPoints })
	if !drawsPoints || c.discards() || len(chain) == 0 {
		return
	}
	s := chain[0]
	isLast := len(chain) == 1 || chain[1].Bit == Fragment
	if s.Bit == Vertex && isLast && s.runs() && !s.Shader.outputs.hasPointSize {
		f := c.fault(s, vulkan.DefaultPointSize.VUID, "PointSize", "points are drawn, and %v does not write it", s)
		f.unlessOffered(vulkan.DefaultPointSize.Key)
	}
}
