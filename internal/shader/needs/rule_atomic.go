package needs

import (
	"cmp"
	"fmt"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var atomicTopic = Topic{
	Name: "Atomics and scopes",
	Doc: "The capability of an atomic passes with any one of its features. These rules ask for the one with the " +
		"memory (buffer, shared or image), type and operation that the code uses.",
	Features: append(atomicFeatures, deviceScope, queueFamilyScope),
	onCode: []handler{
		onClasses(checkAtomic, spv.ClassAtomic),
		onClasses(checkScopes, spv.ClassAtomic, spv.ClassBarrier),
	},
}

var (
	deviceScope = feature("vulkanMemoryModelDeviceScope", runtime+"vulkanMemoryModel-06265",
		"Device scope is used under the Vulkan memory model")
	queueFamilyScope = feature("vulkanMemoryModel", runtime+"vulkanMemoryModel-06266", "QueueFamily scope is used")
)

// atomicKind holds the parts of a feature's name, such as shaderSharedFloat32AtomicAdd.
type atomicKind struct {
	memory, number string
	width          uint32
	operation      string
}

var atomicsByKind, atomicFeatures = defineAtomics()

func defineAtomics() (byKind map[atomicKind]*vulkan.Feature, list []*vulkan.Feature) {
	byKind = map[atomicKind]*vulkan.Feature{}
	define := func(k atomicKind, vuid string) {
		name := fmt.Sprintf("shader%s%s%d%s", k.memory, k.number, k.width, k.operation)
		family := "shader…" + k.number + "…Atomic…"
		f := member(name, runtime+"None-"+vuid, "an atomic has that memory, type and operation", family)
		if f != nil {
			byKind[k], list = f, append(list, f)
		}
	}
	for _, memory := range []struct{ name, intVUID, floatVUID string }{
		{"Buffer", "06278", "06284"}, {"Shared", "06279", "06285"}, {"Image", "06288", "06286"},
	} {
		define(atomicKind{memory.name, "Int", 64, "Atomics"}, memory.intVUID)
		for _, width := range floatWidths {
			for _, operation := range []string{"Atomics", "AtomicAdd", "AtomicMinMax"} {
				define(atomicKind{memory.name, "Float", width, operation}, memory.floatVUID)
			}
		}
	}
	return byKind, list
}

// atomicValue returns the type that an atomic works on.
func atomicValue(m *reflect.Module, in *spv.Instruction) *reflect.Type {
	return m.ValueType(cmp.Or(operand(in, "Value"), in.Result))
}

func checkAtomic(c *collector, in *spv.Instruction) {
	value := atomicValue(c.Module, in)
	kind := atomicKind{"Buffer", "Int", value.Number.Width, "Atomics"}
	if value.Opcode == spv.OpTypeFloat {
		kind.number = "Float"
	} else if value.Scalars == reflect.Int64 {
		kind.width = 64 // also in a vector
	}
	switch c.ValueType(operand(in, "Pointer")).StorageClass.V {
	case spv.StorageClassWorkgroup, spv.StorageClassTaskPayloadWorkgroupEXT:
		kind.memory = "Shared"
	case spv.StorageClassImage:
		kind.memory = "Image"
	}
	switch in.Opcode {
	case spv.OpAtomicFAddEXT:
		kind.operation = "AtomicAdd"
	case spv.OpAtomicFMinEXT, spv.OpAtomicFMaxEXT:
		kind.operation = "AtomicMinMax"
	}
	c.feature(atomicsByKind[kind], byInstruction(in))
}

func checkScopes(c *collector, in *spv.Instruction) {
	for op := range in.Arguments().All() {
		if op.Kind() != spv.KindIdScope {
			continue
		}
		switch scope := c.scope(op.ID()).V; {
		case scope == spv.ScopeQueueFamily:
			c.feature(queueFamilyScope, byInstruction(in))
		case scope == spv.ScopeDevice && c.declares(spv.CapabilityVulkanMemoryModel):
			c.feature(deviceScope, byInstruction(in))
		}
	}
}
