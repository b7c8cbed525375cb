package needs

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var vectorTopic = Topic{
	Name: "Cooperative and long vectors",
	Doc: "The two share one type. In a module that declares both capabilities it is taken as a long vector, " +
		"and only the cooperative instructions count against the stages.",
	Features: slices.Concat(vectorStages, reduceSums[:], outerProducts[:]),
	Limits:   []*vulkan.Limit{cooperativeComponents, longComponents},
	with: []spv.Capability{
		spv.CapabilityCooperativeVectorNV, spv.CapabilityCooperativeVectorTrainingNV, spv.CapabilityLongVectorEXT,
	},
	onModule: checkVectorTypes,
	onEntry:  checkVectorUse,
	onCode: []handler{
		onOpcodes(checkReduceSum, spv.OpCooperativeVectorReduceSumAccumulateNV),
		onOpcodes(checkOuterProduct, spv.OpCooperativeVectorOuterProductAccumulateNV),
	},
}

const vectorProperties = "CooperativeVectorPropertiesNV::"

var (
	vectorStages = newStageMask(vectorProperties+"cooperativeVectorSupportedStages",
		runtime+"cooperativeVectorSupportedStages-10091", "a cooperative vector").withCompute()
	reduceSums = newAccumulation("OpCooperativeVectorReduceSumAccumulateNV-10092",
		"a cooperative vector of that width is summed into memory")
	outerProducts = newAccumulation("OpCooperativeVectorOuterProductAccumulateNV-10093",
		"an outer product is added to a matrix of that width")

	cooperativeComponents = limit(vectorProperties+"maxCooperativeVectorComponents",
		runtime+"maxCooperativeVectorComponents-10094", "components of a cooperative vector", 128)
	longComponents = limit("ShaderLongVectorPropertiesEXT::maxVectorComponents",
		runtime+"longVector-12296", "components of a vector", 1024)
)

// accumulation holds the properties for 16 and 32-bit floats.
type accumulation [2]*vulkan.Feature

func newAccumulation(vuid, when string) accumulation {
	const family = "cooperativeVectorTrainingFloat…Accumulation"
	return accumulation{
		member("cooperativeVectorTrainingFloat16Accumulation", runtime+vuid, when, family),
		member("cooperativeVectorTrainingFloat32Accumulation", runtime+vuid, when, family),
	}
}

func checkVectorTypes(c *collector) {
	const ordinary = 4
	for _, t := range c.Types {
		if !t.IsVector() || t.Length.Known && t.Length.V <= ordinary && !t.SpecDependent {
			continue
		}
		e := byInstruction(c.Def(t.ID)).defaultIf(t.SpecDependent)
		if c.declares(spv.CapabilityLongVectorEXT) {
			c.extensionLimit("SPV_EXT_long_vector", longComponents, t.Length, e)
		} else if t.Opcode == spv.OpTypeVectorIdEXT {
			c.extensionLimit("SPV_NV_cooperative_vector", cooperativeComponents, t.Length, e)
		}
	}
}

func checkVectorUse(c *collector) {
	ask := func(_ *reflect.Type, in *spv.Instruction) {
		c.inStage(vectorStages, byInstruction(in).causedBy(spv.CapabilityCooperativeVectorNV.String()))
	}
	if !c.declares(spv.CapabilityLongVectorEXT) {
		c.typesInUse(spv.OpTypeVectorIdEXT, ask)
	}
	for in := range c.code {
		spec := in.Opcode.Spec()
		if spec != nil && slices.ContainsFunc(spec.Capabilities, isCooperativeVector) {
			ask(nil, in)
			return
		}
	}
}

func isCooperativeVector(capability spv.Capability) bool {
	return capability == spv.CapabilityCooperativeVectorNV || capability == spv.CapabilityCooperativeVectorTrainingNV
}

func checkReduceSum(c *collector, in *spv.Instruction) {
	switch c.ValueType(operand(in, "V")).Component().Number.Width {
	case 16:
		c.feature(reduceSums[0], byInstruction(in))
	case 32:
		c.feature(reduceSums[1], byInstruction(in))
	}
}

func checkOuterProduct(c *collector, in *spv.Instruction) {
	interpretation := c.Constant(operand(in, "MatrixInterpretation"))
	value := interpretation.Count()
	switch {
	case !value.Known:
	case value.V == int64(spv.ComponentTypeFloat16NV):
		c.feature(outerProducts[0], byConstant(in, interpretation))
	case value.V == int64(spv.ComponentTypeFloat32NV):
		c.feature(outerProducts[1], byConstant(in, interpretation))
	}
}
