package needs

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var rayTopic = Topic{
	Name:    "Ray tracing",
	Doc:     "Hit attributes are measured in scalar layout.",
	Limits:  []*vulkan.Limit{vulkan.RayHitAttributeSize, recordIndex},
	with:    []spv.Capability{spv.CapabilityRayTracingKHR},
	onEntry: checkHitAttributes,
	onCode:  []handler{onOpcodes(checkRecordIndex, spv.OpHitObjectSetShaderBindingTableRecordIndexEXT)},
}

var recordIndex = limit("RayTracingInvocationReorderPropertiesEXT::maxShaderBindingTableRecordIndex",
	runtime+"maxShaderBindingTableRecordIndex-11888", "constant record index of a hit object", 1<<28-1)

func checkHitAttributes(c *collector) {
	for _, v := range c.ownVariables() {
		if v.StorageClass == spv.StorageClassHitAttributeKHR {
			size := scalarSizes{}.of(v.Type).size
			c.limit(vulkan.RayHitAttributeSize, size, c.byVariable(v).defaultIf(v.Type.SpecDependent))
		}
	}
}

func checkRecordIndex(c *collector, in *spv.Instruction) {
	c.constantLimit(recordIndex, in, operand(in, "SBT Record Index"))
}

type scalarSize struct {
	size      maybe.Int
	alignment int64
}

// scalarSizes lays types out with each aligned to its widest scalar. It remembers structs, which
// may share members at every level.
type scalarSizes map[*reflect.Type]scalarSize

func (known scalarSizes) of(t *reflect.Type) scalarSize {
	switch t.Opcode {
	case spv.OpTypeArray:
		element := known.of(t.Element)
		return scalarSize{product(maybe.RoundUp(element.size, element.alignment), t.Length), element.alignment}
	case spv.OpTypeStruct:
		return known.ofStruct(t)
	}
	return scalarSize{t.Packed, t.Component().Packed.V}
}

func (known scalarSizes) ofStruct(t *reflect.Type) scalarSize {
	whole, found := known[t]
	if found {
		return whole
	}
	whole.size = maybe.Number(0)
	for i := range t.Fields {
		part := known.of(t.Fields[i].Type)
		whole.size = maybe.Add(maybe.RoundUp(whole.size, part.alignment), part.size)
		whole.alignment = max(whole.alignment, part.alignment)
	}
	known[t] = whole
	return whole
}
