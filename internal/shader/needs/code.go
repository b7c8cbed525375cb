package needs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// code covers the rules about instructions in the entry point's call tree.
func (c *collector) code() {
	for _, f := range c.entry.Functions {
		for i := range f.Body {
			switch in := &f.Body[i]; in.Opcode.Class() {
			case spv.ClassImage:
				c.texelOffsets(in)
			case spv.ClassAtomic:
				c.atomic(in)
				c.scopes(in)
			case spv.ClassGroup, spv.ClassNonUniform:
				c.groupOperation(in)
			case spv.ClassBarrier:
				c.scopes(in)
			case spv.ClassBit:
				c.bitOperation(in)
			case spv.ClassReserved:
				c.extensionInstruction(in)
			}
		}
	}
}

func (c *collector) scope(id spv.ID) maybe.Value[spv.Scope] {
	value := c.Constant(id).Count()
	return maybe.If(spv.Scope(value.V), value.Known)
}

func (c *collector) scopes(in *spv.Instruction) {
	for op := range in.Arguments().All() {
		if op.Kind() != spv.KindIdScope {
			continue
		}
		switch scope := c.scope(op.ID()).V; {
		case scope == spv.ScopeQueueFamily:
			c.featureAt(vulkan.MemoryModel, in)
		case scope == spv.ScopeDevice && c.declares(spv.CapabilityVulkanMemoryModel):
			c.featureAt(vulkan.DeviceScope, in)
		}
	}
}

func (c *collector) texelOffsets(in *spv.Instruction) {
	for _, kind := range []spv.ImageOperands{spv.ImageOperandsConstOffset, spv.ImageOperandsOffset, spv.ImageOperandsConstOffsets} {
		op, ok := in.Arguments().Parameter(spv.KindImageOperands, uint32(kind))
		if !ok {
			continue
		}
		lowest, highest := vulkan.MinTexelOffset, vulkan.MaxTexelOffset
		if strings.Contains(in.Opcode.String(), "Gather") {
			lowest, highest = vulkan.MinGatherOffset, vulkan.MaxGatherOffset
		} else if kind == spv.ImageOperandsOffset {
			c.featureAt(vulkan.DynamicOffsets, in)
		}
		if offsets := c.Constant(op.ID()).Ints(true); offsets != nil {
			need := Need{Demand: Demand{IsDefault: c.Constant(op.ID()).SpecDependent}, Reason: at(in, "")}
			c.limit(lowest, maybe.Of(slices.Min(offsets)), need)
			c.limit(highest, maybe.Of(slices.Max(offsets)), need)
		}
	}
}

// atomicTarget returns the memory that an atomic works on and the type of its value.
func atomicTarget(m *reflect.Module, in *spv.Instruction) (spv.StorageClass, *reflect.Type) {
	value, class := in.Result, spv.StorageClassFunction
	if op, ok := in.Arguments().Named("Value"); ok {
		value = op.ID()
	}
	if op, ok := in.Arguments().Named("Pointer"); ok {
		class = m.ValueType(op.ID()).StorageClass.V
	}
	return class, m.ValueType(value)
}

func (c *collector) atomic(in *spv.Instruction) {
	class, value := atomicTarget(c.Module, in)
	memory := "Buffer"
	switch class {
	case spv.StorageClassWorkgroup, spv.StorageClassTaskPayloadWorkgroupEXT:
		memory = "Shared"
	case spv.StorageClassImage:
		memory = "Image"
	}
	operation := "Atomics"
	switch in.Opcode {
	case spv.OpAtomicFAddEXT:
		operation = "AtomicAdd"
	case spv.OpAtomicFMinEXT, spv.OpAtomicFMaxEXT:
		operation = "AtomicMinMax"
	}
	switch {
	case value.Opcode == spv.OpTypeFloat:
		c.featureAt(vulkan.Atomics[fmt.Sprintf("shader%sFloat%d%s", memory, value.Number.Width, operation)], in)
	case value.Scalars == reflect.Int64:
		c.featureAt(vulkan.Atomics["shader"+memory+"Int64Atomics"], in)
	}
}

func (c *collector) groupOperation(in *spv.Instruction) {
	arguments := in.Arguments()
	subgroup := in.Opcode.Class() == spv.ClassNonUniform
	if op, ok := arguments.Named("Execution"); ok {
		subgroup = c.scope(op.ID()).V == spv.ScopeSubgroup
	}
	if !subgroup {
		return
	}
	c.featureAt(vulkan.SubgroupStages[c.entry.Stage.V], in)
	if strings.Contains(in.Opcode.String(), "Quad") && !c.entry.Is(spv.ExecutionModelFragment, spv.ExecutionModelGLCompute) {
		c.featureAt(vulkan.QuadInAllStages, in)
	}
	const extended = reflect.Int8 | reflect.Int16 | reflect.Int64 | reflect.Float16
	if op, ok := arguments.Named("Value"); ok && c.ValueType(op.ID()).Scalars&extended != 0 {
		c.featureAt(vulkan.SubgroupExtendedTypes, in)
	}
	if _, clustered := arguments.Named("ClusterSize"); clustered && in.Opcode == spv.OpGroupNonUniformRotateKHR {
		c.featureAt(vulkan.RotateClustered, in)
	}
}

func (c *collector) bitOperation(in *spv.Instruction) {
	if base, ok := in.Arguments().Named("Base"); ok && strings.HasPrefix(in.Opcode.String(), "OpBit") {
		if t := c.ValueType(base.ID()).Component(); t.IsNumber() && t.Number.Width != 32 {
			c.featureAt(vulkan.AnyWidthBits, in)
		}
	}
}

func (c *collector) extensionInstruction(in *spv.Instruction) {
	switch d := in.Typed().(type) {
	case spv.InstReadClockKHR:
		switch c.scope(d.Scope).V {
		case spv.ScopeSubgroup:
			c.featureAt(vulkan.SubgroupClock, in)
		case spv.ScopeDevice:
			c.featureAt(vulkan.DeviceClock, in)
		}
	case spv.InstEmitMeshTasksEXT:
		total, need := maybe.Number(1), Need{Reason: at(in, "")}
		for axis, id := range []spv.ID{d.GroupCountX, d.GroupCountY, d.GroupCountZ} {
			if count := c.Constant(id).Count(); count.Known { // else it is computed at run time
				need.IsDefault = need.IsDefault || c.Constant(id).SpecDependent
				c.limit(vulkan.MeshGroupCount[axis], count, need)
				total = product(total, count)
			}
		}
		c.limit(vulkan.MeshGroupTotal, total, need)
	}
}
