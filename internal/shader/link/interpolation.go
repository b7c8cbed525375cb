package link

import (
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// offsetRange spans 0 and the constant offsets of InterpolateAtOffset along one axis, in millionths of a pixel.
type offsetRange struct{ lowest, highest int64 }

// interpolationOffsets returns the ranges of x and y.
func interpolationOffsets(m *reflect.Module, e *reflect.EntryPoint) (ranges [2]offsetRange) {
	for _, f := range e.Functions {
		for i := range f.Body {
			offset := constantOffset(m, &f.Body[i])
			if offset == nil || len(offset.Elements) == 0 {
				continue
			}
			for axis := range ranges {
				element := offset.Elements[min(axis, len(offset.Elements)-1)] // a replicated vector has one
				ranges[axis].include(m.Constant(element))
			}
		}
	}
	return ranges
}

// constantOffset returns nil unless in is an InterpolateAtOffset with a constant offset.
func constantOffset(m *reflect.Module, in *spv.Instruction) *reflect.Constant {
	ext, isExtended := in.ExtInst()
	if !isExtended || ext.Set != "GLSL.std.450" || ext.String() != "InterpolateAtOffset" {
		return nil
	}
	offset, found := in.Operands().Named("offset")
	if !found {
		return nil
	}
	return m.Constant(offset.ID())
}

func (r *offsetRange) include(c *reflect.Constant) {
	number, known := c.Number()
	pixels, isFloat := number.Float64()
	if known && isFloat && !math.IsNaN(pixels) {
		offset := vulkan.Millionths(pixels)
		r.lowest, r.highest = min(r.lowest, offset), max(r.highest, offset)
	}
}

// hasPixelFragments reports whether all of the pipeline's state is known, and none of it makes fragments larger.
func (p *Pipeline) hasPixelFragments() bool {
	isCoarse := func(part *Pipeline) bool { return part.MayBeCoarse }
	return p.IsExecutable && len(p.Missing) == 0 && !slices.ContainsFunc(p.Parts(), isCoarse)
}

// measureInterpolation only warns, as drivers clamp the offset and the validation layer lets it through.
func (c *checker) measureInterpolation() {
	if !c.hasPixelFragments() {
		return
	}
	for _, s := range c.chain {
		if !s.runs() || slices.Contains(c.unsettled, s) {
			continue
		}
		for axis, name := range [...]string{"x", "y"} {
			warn := func(l *vulkan.Limit, offset int64) {
				f := c.limit(s, l.Key, offset, name+" of InterpolateAtOffset, for fragments of one pixel")
				f.Severity, f.VUID = finding.Warning, l.VUID
			}
			warn(vulkan.LowestInterpolationOffset[axis], s.Shader.offsets[axis].lowest)
			warn(vulkan.HighestInterpolationOffset[axis], s.Shader.offsets[axis].highest)
		}
	}
}
