package link

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
)

var pushConstantRangeRule = &Rule{
	Rule: finding.Rule{
		Name:     "push-constant-range",
		Family:   finding.PipelineRules,
		Severity: finding.Error,
		Summary: "A push constant block that a stage uses is not inside that stage's range, " +
			"or a range is empty, unaligned or one of two for a stage",
		Help: "Give each stage one range that covers its block from the first member to the last.",
	},
	check: checkPushConstants,
}

const rangeAlignment = 4

func checkPushConstants(c *checker) {
	if c.Layout == nil {
		return
	}
	c.checkRanges()
	for _, s := range c.running() {
		for _, block := range s.Shader.pushBlocks {
			c.checkPushBlock(s, block)
		}
	}
}

func (c *checker) checkPushBlock(s *Stage, block pushBlock) {
	ranges := c.Layout.PushConstants
	isOwn := func(r Range) bool { return r.Stages&s.Bit != 0 }
	covers := func(r Range) bool { return isOwn(r) && r.Offset <= block.Offset && block.End() <= r.End() }
	switch own := slices.IndexFunc(ranges, isOwn); {
	case own < 0:
		c.fault(s, c.Kind.vuid("layout-07987"), block.name,
			"%v uses %s of the push constants, and the layout has no range for that stage", s, block.bytes())
	case !slices.ContainsFunc(ranges, covers):
		c.fault(s, c.Kind.vuid("layout-10069"), block.name,
			"%v uses %s of the push constants, and its range in the layout is %s", s, block.bytes(), ranges[own].bytes())
	}
}

func (c *checker) checkRanges() {
	const info = "VUID-VkPushConstantRange-"
	var served Stages
	for i, r := range c.Layout.PushConstants {
		fault := func(vuid, format string, args ...any) { c.fault(nil, vuid, fmt.Sprint("range ", i), format, args...) }
		if shared := served & r.Stages; shared != 0 {
			fault("VUID-VkPipelineLayoutCreateInfo-pPushConstantRanges-00292",
				"it and an earlier range are both for: %s", shared.Words())
		}
		served |= r.Stages
		if r.Offset%rangeAlignment != 0 {
			fault(info+"offset-00295", "its offset of %d is not a multiple of 4", r.Offset)
		}
		if r.Size == 0 {
			fault(info+"size-00296", "its size is 0")
		}
		if r.Size%rangeAlignment != 0 {
			fault(info+"size-00297", "its size of %d is not a multiple of 4", r.Size)
		}
	}
}
