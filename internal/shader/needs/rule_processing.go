package needs

import (
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var imageProcessingTopic = Topic{
	Name:   "Image processing (Qualcomm)",
	Doc:    "Only constant sizes are checked.",
	Limits: slices.Concat(blockRegion[:], windowRegion[:], []*vulkan.Limit{boxHeight}),
	onCode: []handler{
		onOpcodes(blockRegion.check, blockMatches...),
		onOpcodes(windowRegion.check, windowMatches...),
		onOpcodes(checkBoxFilter, spv.OpImageBoxFilterQCOM),
	},
}

const processingProperties vulkan.Key = "ImageProcessingPropertiesQCOM::"

var (
	blockMatches  = []spv.Opcode{spv.OpImageBlockMatchSSDQCOM, spv.OpImageBlockMatchSADQCOM}
	windowMatches = []spv.Opcode{
		spv.OpImageBlockMatchWindowSSDQCOM, spv.OpImageBlockMatchWindowSADQCOM,
		spv.OpImageBlockMatchGatherSSDQCOM, spv.OpImageBlockMatchGatherSADQCOM,
	}

	blockRegion  = newRegion("OpImageBlockMatchSSDQCOM-06988", "a block to match")
	windowRegion = newRegion("maxBlockMatchRegion-09225", "a block to match in a window or gather")
	boxHeight    = limit(processingProperties+"maxBoxFilterBlockSize[1]", runtime+"OpImageBoxFilterQCOM-06989",
		"height of a box filter", 64).As(vulkan.FromOneTo)
)

// region holds the limits on a width and a height.
type region [2]*vulkan.Limit

func newRegion(vuid, what string) (r region) {
	for axis, side := range []string{"width", "height"} {
		r[axis] = limit((processingProperties + "maxBlockMatchRegion").WithIndex(axis), runtime+vuid, side+" of "+what, 64)
	}
	return r
}

func (r region) check(c *collector, in *spv.Instruction) {
	size := c.Constant(operand(in, "Block Size"))
	sides := size.Ints(false)
	if len(sides) != len(r) {
		return
	}
	for axis, side := range sides {
		c.limit(r[axis], maybe.Of(side), byConstant(in, size))
	}
}

func checkBoxFilter(c *collector, in *spv.Instruction) {
	size := c.Constant(operand(in, "Box Size"))
	height, known := c.secondFloat(size)
	if !known {
		return
	}
	texels := int64(0) // for any height below 1, and for one that is not a number
	if height >= 1 {
		texels = int64(math.Ceil(min(height, pastAnyLimit)))
	}
	c.limit(boxHeight, maybe.Of(texels), byConstant(in, size))
}

// secondFloat returns the y of a constant vector, which may be nil.
func (c *collector) secondFloat(vector *reflect.Constant) (float64, bool) {
	if vector == nil {
		return 0, false
	}
	if len(vector.Elements) == 0 {
		return 0, c.Def(vector.ID).Opcode == spv.OpConstantNull
	}
	y := vector.Elements[min(1, len(vector.Elements)-1)] // a replicated vector has one element
	number, known := c.Constant(y).Number()
	if !known {
		return 0, false
	}
	return number.Float64()
}
