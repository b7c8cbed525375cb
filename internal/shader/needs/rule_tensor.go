package needs

import (
	"cmp"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var tensorTopic = Topic{
	Name:     "Tensors (Arm)",
	Features: tensorStages,
	Limits:   []*vulkan.Limit{tensorElements, tensorBytes},
	with:     []spv.Capability{spv.CapabilityTensorsARM},
	onEntry:  checkTensorUse,
	onCode:   []handler{onOpcodes(checkTensorAccess, spv.OpTensorReadARM, spv.OpTensorWriteARM)},
}

const tensorProperties = "TensorPropertiesARM::"

var (
	tensorStages = newStageMask(tensorProperties+"shaderTensorSupportedStages",
		runtime+"shaderTensorSupportedStages-09901", "a tensor").withCompute()

	tensorElements = limit(tensorProperties+"maxTensorShaderAccessArrayLength",
		runtime+"maxTensorShaderAccessArrayLength-09903", "elements in one access to a tensor", 4)
	tensorBytes = limit(tensorProperties+"maxTensorShaderAccessSize",
		runtime+"maxTensorShaderAccessSize-09904", "bytes in one access to a tensor", 4)
)

func checkTensorUse(c *collector) {
	c.typesInUse(spv.OpTypeTensorARM, func(_ *reflect.Type, in *spv.Instruction) {
		c.inStage(tensorStages, byInstruction(in).causedBy(spv.CapabilityTensorsARM.String()))
	})
}

func checkTensorAccess(c *collector, in *spv.Instruction) {
	value := c.ValueType(cmp.Or(operand(in, "Object"), in.Result))
	e := byInstruction(in).defaultIf(value.SpecDependent).causedBy("tensor access")
	if value.IsArray() {
		c.limit(tensorElements, value.Length, e)
	}
	c.limit(tensorBytes, value.Packed, e)
}
