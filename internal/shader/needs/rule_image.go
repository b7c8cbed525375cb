package needs

import (
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var imageTopic = Topic{
	Name: "Images",
	Doc: "An image of unknown format counts whether it is used or not. " +
		"From Vulkan 1.3 on, support for it depends on the format of the image that is bound.",
	Features: []*vulkan.Feature{writeWithoutFormat, readWithoutFormat, cubeArray, dynamicOffsets},
	Limits:   []*vulkan.Limit{minTexelOffset, maxTexelOffset, minGatherOffset, maxGatherOffset},
	onModule: checkImageDeclarations,
	onCode:   []handler{onClasses(checkTexelOffsets, spv.ClassImage)},
}

var (
	formatFlags2 = []vulkan.Key{vulkan.Version(3).Key(), "VK_KHR_format_feature_flags2"}

	writeWithoutFormat = feature("shaderStorageImageWriteWithoutFormat", runtime+"apiVersion-07954",
		"a storage image of unknown format is not NonWritable", formatFlags2...)
	readWithoutFormat = feature("shaderStorageImageReadWithoutFormat", runtime+"apiVersion-07955",
		"a storage image of unknown format is not NonReadable", formatFlags2...)
	cubeArray = feature("imageCubeArray", unmet,
		"an image type is an array of cubes, and its capability is not declared")
	dynamicOffsets = feature("Maintenance8FeaturesKHR::maintenance8", runtime+"Offset-10213",
		"the Offset image operand is used outside a gather")

	minTexelOffset  = limit("minTexelOffset", runtime+"OpImageSample-06435", "lowest texel offset", -8)
	maxTexelOffset  = limit("maxTexelOffset", runtime+"OpImageSample-06436", "highest texel offset", 7)
	minGatherOffset = limit("minTexelGatherOffset", runtime+"OpImage-06376", "lowest gather offset", -8).
			With("shaderImageGatherExtended")
	maxGatherOffset = limit("maxTexelGatherOffset", runtime+"OpImage-06377", "highest gather offset", 7).
			With("shaderImageGatherExtended")
)

func isCubeArray(t *reflect.Type) bool {
	return t.Opcode == spv.OpTypeImage && t.Image.Dim == spv.DimCube && t.Image.Arrayed == 1
}

func checkImageDeclarations(c *collector) {
	for _, t := range c.Types {
		if isCubeArray(t) {
			c.undeclared(cubeArray, byInstruction(c.Def(t.ID)),
				spv.CapabilitySampledCubeArray, spv.CapabilityImageCubeArray)
		}
	}
	// Images in use come first, as they make the better reason.
	for _, accessed := range [...]bool{true, false} {
		for _, b := range c.Bindings {
			if b.Accessed == accessed && b.Image != nil && b.DescriptorType.IsStorage() {
				checkFormat(c, b)
			}
		}
	}
}

func checkFormat(c *collector, b *reflect.Binding) {
	if b.Image.ImageFormat != spv.ImageFormatUnknown {
		return
	}
	e := c.byVariable(b.Variable)
	if !b.Accessed {
		e.reason += neverUsed
	}
	e.remedy = Remedy{Rewrite, "give the image a format"}
	e.cause = "image format"
	if !b.Decorations.Has(spv.DecorationNonWritable) {
		c.undeclared(writeWithoutFormat, e, spv.CapabilityStorageImageWriteWithoutFormat)
	}
	if !b.Decorations.Has(spv.DecorationNonReadable) {
		c.undeclared(readWithoutFormat, e, spv.CapabilityStorageImageReadWithoutFormat)
	}
}

var offsetOperands = []spv.ImageOperands{
	spv.ImageOperandsConstOffset, spv.ImageOperandsOffset, spv.ImageOperandsConstOffsets,
}

func checkTexelOffsets(c *collector, in *spv.Instruction) {
	for _, kind := range offsetOperands {
		op, ok := in.Arguments().Parameter(spv.KindImageOperands, uint32(kind))
		if !ok {
			continue
		}
		lowest, highest := minTexelOffset, maxTexelOffset
		if strings.Contains(in.Opcode.String(), "Gather") {
			lowest, highest = minGatherOffset, maxGatherOffset
		} else if kind == spv.ImageOperandsOffset {
			c.feature(dynamicOffsets, byInstruction(in))
		}
		constant := c.Constant(op.ID())
		if offsets := constant.Ints(true); offsets != nil {
			c.limit(lowest, maybe.Of(slices.Min(offsets)), byConstant(in, constant))
			c.limit(highest, maybe.Of(slices.Max(offsets)), byConstant(in, constant))
		}
	}
}
