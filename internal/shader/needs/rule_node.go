package needs

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var nodeTopic = Topic{
	Name:    "Execution graphs (AMD)",
	Doc:     "An allocation whose count is not a constant counts as one payload.",
	Limits:  []*vulkan.Limit{nodeInput, nodeOutput, nodePayloads, nodePayloadCount, nodeAllocations},
	with:    []spv.Capability{spv.CapabilityShaderEnqueueAMDX},
	onEntry: checkNodePayloads,
}

var (
	nodeInput        = nodeLimit("PayloadSize", "09193", "bytes in an input payload", 32768)
	nodeOutput       = nodeLimit("PayloadSize", "09194", "bytes in an output payload", 32768)
	nodePayloads     = nodeLimit("PayloadSize", "09195", "bytes in the input and all output payloads", 32768)
	nodePayloadCount = nodeLimit("PayloadCount", "09196", "output payloads", 256)
	nodeAllocations  = nodeLimit("OutputNodes", "09197", "instructions that allocate payloads", 256)
)

func nodeLimit(name, vuid, measures string, floor int64) *vulkan.Limit {
	name = "maxExecutionGraphShader" + name
	return limit(vulkan.Key("ShaderEnqueuePropertiesAMDX::"+name), runtime+name+"-"+vuid, measures, floor)
}

// payloadOf returns the payload that a type is, is an array of, or points to.
func payloadOf(t *reflect.Type) *reflect.Type {
	for _, wrapper := range []spv.Opcode{spv.OpTypePointer, spv.OpTypeNodePayloadArrayAMDX} {
		if t.Opcode == wrapper && t.Element != nil {
			t = t.Element
		}
	}
	return t
}

func checkNodePayloads(c *collector) {
	const extension, cause = "SPV_AMDX_shader_enqueue", "node payloads"
	bytes, payloads, allocations := maybe.Number(0), maybe.Number(0), 0
	for _, v := range c.ownVariables() {
		if v.StorageClass == spv.StorageClassNodePayloadAMDX {
			payload := payloadOf(v.Type)
			e := c.byVariable(v).defaultIf(payload.SpecDependent).causedBy(cause)
			c.extensionLimit(extension, nodeInput, laidOutSize(payload), e)
			bytes = maybe.Add(bytes, laidOutSize(payload))
		}
	}
	all := evidence{cause: cause}
	for in := range c.code {
		if in.Opcode != spv.OpAllocateNodePayloadsAMDX {
			continue
		}
		payload, constant := payloadOf(c.ValueType(in.Result)), c.Constant(operand(in, "Payload Count"))
		e := byConstant(in, constant).defaultIf(payload.SpecDependent).causedBy(cause)
		c.extensionLimit(extension, nodeOutput, laidOutSize(payload), e)

		count := maybe.Number(1)
		if constant.Count().Known {
			count.V = min(constant.Count().V, pastAnyLimit)
		}
		bytes = maybe.Add(bytes, product(laidOutSize(payload), count))
		payloads = maybe.Add(payloads, count)
		allocations++
		all.at, all.isDefault = in, all.isDefault || e.isDefault
	}
	if allocations > 0 {
		c.extensionLimit(extension, nodePayloads, bytes, all)
		c.limit(nodePayloadCount, payloads, all)
		c.limit(nodeAllocations, maybe.Number(allocations), all)
	}
}
