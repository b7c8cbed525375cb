package needs

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var instructionTopic = Topic{
	Name:     "Other instructions",
	Features: append([]*vulkan.Feature{anyWidthBits, subgroupClock, deviceClock, forwardReferences}, fusedMultiplyAdd...),
	Limits:   []*vulkan.Limit{waitQueues},
	onModule: checkForwardReferences,
	onCode: []handler{
		onOpcodes(checkBitWidth,
			spv.OpBitFieldInsert, spv.OpBitFieldSExtract, spv.OpBitFieldUExtract, spv.OpBitReverse, spv.OpBitCount),
		onOpcodes(checkClock, spv.OpReadClockKHR),
		onOpcodes(checkFusedMultiplyAdd, spv.OpFmaKHR),
		onOpcodes(checkWaitQueues, spv.OpLoopMerge),
	},
}

var (
	anyWidthBits = feature("Maintenance9FeaturesKHR::maintenance9", runtime+"None-10824",
		"a bit-field, count or reverse operation is on a base that is not 32-bit")
	subgroupClock = feature("ShaderClockFeaturesKHR::shaderSubgroupClock", runtime+"shaderSubgroupClock-06267",
		"the clock is read at Subgroup scope")
	deviceClock = feature("ShaderClockFeaturesKHR::shaderDeviceClock", runtime+"shaderDeviceClock-06268",
		"the clock is read at Device scope")
	forwardReferences = feature("ShaderRelaxedExtendedInstructionFeaturesKHR::shaderRelaxedExtendedInstruction",
		runtime+"shaderRelaxedExtendedInstruction-10773", "an extended instruction has forward references")

	waitQueues = limit("ShaderMultipleWaitQueuesPropertiesQCOM::maxShaderWaitQueues", runtime+"maxShaderWaitQueues-12426",
		"wait queues of a loop", 2)
)

// fusedMultiplyAdd is in the order of floatWidths.
var fusedMultiplyAdd = func() (list []*vulkan.Feature) {
	const firstVUID = 10977
	for i, width := range floatWidths {
		name := fmt.Sprint("shaderFmaFloat", width)
		vuid := fmt.Sprintf("%s%s-%d", runtime, name, firstVUID+i)
		list = append(list, member(name, vuid, "OpFmaKHR has a result of that width", "shaderFmaFloat…"))
	}
	return list
}()

const relaxedExtension = "SPV_KHR_relaxed_extended_instruction"

func checkForwardReferences(c *collector) {
	for i := range c.Instructions {
		if in := &c.Instructions[i]; in.Opcode == spv.OpExtInstWithForwardRefsKHR {
			c.feature(forwardReferences, byInstruction(in).causedBy(relaxedExtension))
			return
		}
	}
}

func checkBitWidth(c *collector, in *spv.Instruction) {
	base := c.ValueType(operand(in, "Base")).Component()
	if base.IsNumber() && base.Number.Width != 32 {
		c.feature(anyWidthBits, byInstruction(in))
	}
}

func checkClock(c *collector, in *spv.Instruction) {
	switch c.scope(operand(in, "Scope")).V {
	case spv.ScopeSubgroup:
		c.feature(subgroupClock, byInstruction(in))
	case spv.ScopeDevice:
		c.feature(deviceClock, byInstruction(in))
	}
}

func checkFusedMultiplyAdd(c *collector, in *spv.Instruction) {
	number := c.ValueType(in.Result).Component().Number
	if i := slices.Index(floatWidths, number.Width); i >= 0 {
		c.feature(fusedMultiplyAdd[i], byInstruction(in))
	}
}

func checkWaitQueues(c *collector, in *spv.Instruction) {
	queues, ok := in.Arguments().Parameter(spv.KindLoopControl, uint32(spv.LoopControlMultipleWaitQueuesQCOM))
	if ok {
		c.limit(waitQueues, maybe.Number(queues.Word()), byInstruction(in))
	}
}
