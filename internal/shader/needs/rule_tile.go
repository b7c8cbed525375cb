package needs

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var tileTopic = Topic{
	Name:     "Tile shading (Qualcomm)",
	Features: []*vulkan.Feature{tileFragment, tileAtomics, tileProcessing},
	Limits:   tileRate[:],
	with:     []spv.Capability{spv.CapabilityTileShadingQCOM},
	onEntry:  checkTileShading,
	onCode: []handler{
		onOpcodes(checkTilePointer, spv.OpImageTexelPointer, spv.OpUntypedImageTexelPointerEXT),
		onOpcodes(checkTileProcessing, slices.Concat(blockMatches, windowMatches,
			[]spv.Opcode{spv.OpImageSampleWeightedQCOM, spv.OpImageBoxFilterQCOM})...),
	},
}

var (
	tileFragment = feature("TileShadingFeaturesQCOM::tileShadingFragmentStage", runtime+"TileShadingQCOM-10699",
		"a module with a fragment shader declares TileShadingQCOM")
	tileAtomics = feature("TileShadingFeaturesQCOM::tileShadingAtomicOps", runtime+"OpImage-10706",
		"a texel pointer leads into a tile attachment")
	tileProcessing = feature("TileShadingFeaturesQCOM::tileShadingImageProcessing",
		runtime+"tileShadingImageProcessing-10712", "a tile attachment is given to an image processing instruction")

	tileRate = [2]*vulkan.Limit{
		limit("TileShadingPropertiesQCOM::maxTileShadingRate[0]", runtime+"x-10702",
			"tile shading rate in x", 8).AsStated(),
		limit("TileShadingPropertiesQCOM::maxTileShadingRate[1]", runtime+"y-10703",
			"tile shading rate in y", 8).AsStated(),
	}
)

func checkTileShading(c *collector) {
	if c.entry.Is(spv.ExecutionModelFragment) {
		c.feature(tileFragment, c.byEntry().causedBy(spv.CapabilityTileShadingQCOM.String()))
	}
	rate, ok := c.entry.Mode(spv.ExecutionModeTileShadingRateQCOM)
	if !ok {
		return
	}
	for axis, l := range tileRate {
		c.limit(l, maybe.Number(rate.Arguments.At(axis).Word()), c.byMode(rate.Mode))
	}
}

func (c *collector) pointsIntoTile(id spv.ID) bool {
	return c.ValueType(id).StorageClass == maybe.Of(spv.StorageClassTileAttachmentQCOM)
}

func checkTilePointer(c *collector, in *spv.Instruction) {
	if c.pointsIntoTile(operand(in, "Image")) {
		c.feature(tileAtomics, byInstruction(in))
	}
}

func checkTileProcessing(c *collector, in *spv.Instruction) {
	for op := range in.Arguments().All() {
		if c.ValueType(op.ID()).Image != nil && c.pointsIntoTile(c.loadedFrom(op.ID())) {
			c.feature(tileProcessing, byInstruction(in))
		}
	}
}

// loadedFrom returns the pointer that an image was loaded from, or 0.
func (c *collector) loadedFrom(image spv.ID) spv.ID {
	const longestWay = 16 // which also ends a cycle in a module that is not valid
	for range longestWay {
		def := c.Def(image)
		if def == nil {
			return 0
		}
		switch d := def.Typed().(type) {
		case spv.InstLoad:
			return d.Pointer
		case spv.InstSampledImage:
			image = d.Image
		case spv.InstImage:
			image = d.SampledImage
		case spv.InstCopyObject:
			image = d.Operand
		default:
			return 0
		}
	}
	return 0
}
