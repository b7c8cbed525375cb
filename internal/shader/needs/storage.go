package needs

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// narrowStorage is what allows 8 or 16-bit values in one kind of memory.
type narrowStorage struct {
	capability spv.Capability
	feature    *vulkan.Feature
}

func narrowStorageOf(pointer *reflect.Type) (list []narrowStorage) {
	held := pointer.Element
	if held == nil {
		return nil
	}
	var of8, of16 narrowStorage
	switch class := pointer.StorageClass.V; {
	case class == spv.StorageClassStorageBuffer || class == spv.StorageClassPhysicalStorageBuffer ||
		class == spv.StorageClassShaderRecordBufferKHR || class == spv.StorageClassUniform && held.Innermost().BufferBlock:
		of8 = narrowStorage{spv.CapabilityStorageBuffer8BitAccess, vulkan.StorageBuffer8}
		of16 = narrowStorage{spv.CapabilityStorageBuffer16BitAccess, vulkan.StorageBuffer16}
	case class == spv.StorageClassUniform && held.Innermost().Block:
		of8 = narrowStorage{spv.CapabilityUniformAndStorageBuffer8BitAccess, vulkan.UniformBuffer8}
		of16 = narrowStorage{spv.CapabilityUniformAndStorageBuffer16BitAccess, vulkan.UniformBuffer16}
	case class == spv.StorageClassPushConstant:
		of8 = narrowStorage{spv.CapabilityStoragePushConstant8, vulkan.PushConstant8}
		of16 = narrowStorage{spv.CapabilityStoragePushConstant16, vulkan.PushConstant16}
	case class == spv.StorageClassInput || class == spv.StorageClassOutput:
		of16 = narrowStorage{spv.CapabilityStorageInputOutput16, vulkan.InputOutput16}
	}
	if of8.feature != nil && held.Scalars&reflect.Int8 != 0 {
		list = append(list, of8)
	}
	if of16.feature != nil && held.Scalars&(reflect.Int16|reflect.Float16) != 0 {
		list = append(list, of16)
	}
	return list
}

// narrowStorage asks for the storage features that no declared capability already asks for.
func (c *collector) narrowStorage() {
	for _, t := range c.Types {
		if t.Opcode != spv.OpTypePointer {
			continue
		}
		for _, s := range narrowStorageOf(t) {
			if !slices.Contains(c.Capabilities, s.capability) {
				c.featureAt(s.feature, c.Def(t.ID))
			}
		}
	}
}
