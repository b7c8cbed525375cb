package needs

import (
	"cmp"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var storageTopic = Topic{
	Name: "8 and 16-bit storage",
	Doc: "These apply where the capability is not declared. Through an untyped pointer, what counts is the " +
		"number of bytes that are moved. Outside Workgroup memory, the 8-bit feature then serves for 4n+2 bytes too.",
	Features: storageFeatures(),
	onModule: checkNarrowTypes,
	onEntry:  checkUntypedAccesses,
}

// narrowWidth is what allows values of one width in one kind of memory.
type narrowWidth struct {
	capability spv.Capability
	// The features for a type that holds such values, an access through an untyped pointer, and a sized copy.
	held, moved, copied *vulkan.Feature
}

type narrowStorage struct{ of8, of16 narrowWidth }

// narrowFact is how Vulkan names a narrowWidth.
type narrowFact struct {
	capability spv.Capability
	key        vulkan.Key
	vuid       string
}

var (
	narrowInBuffers = newNarrowStorage("a storage buffer holds", true,
		narrowFact{spv.CapabilityStorageBuffer8BitAccess, "storageBuffer8BitAccess", "06328"},
		narrowFact{spv.CapabilityStorageBuffer16BitAccess, "storageBuffer16BitAccess", "11161"})
	narrowInUniforms = newNarrowStorage("a uniform buffer holds", true,
		narrowFact{spv.CapabilityUniformAndStorageBuffer8BitAccess, "uniformAndStorageBuffer8BitAccess", "06329"},
		narrowFact{spv.CapabilityUniformAndStorageBuffer16BitAccess, "uniformAndStorageBuffer16BitAccess", "06332"})
	narrowInPushConstants = newNarrowStorage("push constants hold", true,
		narrowFact{spv.CapabilityStoragePushConstant8, "storagePushConstant8", "06330"},
		narrowFact{spv.CapabilityStoragePushConstant16, "storagePushConstant16", "06333"})
	narrowInWorkgroups = newNarrowStorage("a Workgroup block holds", false,
		narrowFact{spv.CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR, explicitLayout + "8BitAccess", "10756"},
		narrowFact{spv.CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR, explicitLayout + "16BitAccess", "10757"})
	narrowInInterfaces = &narrowStorage{of16: narrowWidth{
		capability: spv.CapabilityStorageInputOutput16,
		held: feature("storageInputOutput16", runtime+"storageInputOutput16-11162",
			"an input or output holds 16-bit values"),
	}}
)

// newNarrowStorage defines the features of one kind of memory. With bytesServe, the 8-bit feature
// also allows an untyped access of 4n+2 bytes.
func newNarrowStorage(holder string, bytesServe bool, of8, of16 narrowFact) *narrowStorage {
	define := func(fact narrowFact, bits, size string, forMoves, forCopies []vulkan.Key) narrowWidth {
		vuid := runtime + fact.key.Name() + "-" + fact.vuid
		w := narrowWidth{capability: fact.capability}
		w.held = feature(fact.key, vuid, holder+" "+bits+"-bit values")
		w.moved = feature(fact.key, vuid, size+" bytes are moved through an untyped pointer", forMoves...)
		w.copied = feature(fact.key, runtime+"Size-11165", size+" bytes are moved by OpCopyMemorySized", forCopies...)
		w.moved.Family = "…" + bits + "BitAccess, storagePushConstant" + bits
		w.copied.Family = w.moved.Family
		return w
	}
	var forMoves []vulkan.Key
	if bytesServe {
		forMoves = []vulkan.Key{of8.key}
	}
	return &narrowStorage{
		define(of8, "8", "an odd number of", nil, nil),
		define(of16, "16", "4n+2", forMoves, []vulkan.Key{of8.key}),
	}
}

func storageFeatures() []*vulkan.Feature {
	held := []*vulkan.Feature{narrowInInterfaces.of16.held}
	var accessed []*vulkan.Feature
	for _, s := range []*narrowStorage{narrowInBuffers, narrowInUniforms, narrowInPushConstants, narrowInWorkgroups} {
		held = append(held, s.of8.held, s.of16.held)
		accessed = append(accessed, s.of8.moved, s.of16.moved, s.of8.copied, s.of16.copied)
	}
	return append(held, accessed...)
}

// narrowStorageIn returns the features of a storage class that has an explicit layout, or nil.
func narrowStorageIn(class spv.StorageClass) *narrowStorage {
	switch class {
	case spv.StorageClassStorageBuffer, spv.StorageClassPhysicalStorageBuffer, spv.StorageClassShaderRecordBufferKHR:
		return narrowInBuffers
	case spv.StorageClassUniform:
		return narrowInUniforms
	case spv.StorageClassPushConstant:
		return narrowInPushConstants
	case spv.StorageClassWorkgroup:
		return narrowInWorkgroups
	}
	return nil
}

const sixteenBits = reflect.Int16 | reflect.Float16

// narrowWidthsOf returns what allows the narrow values behind a typed pointer.
func narrowWidthsOf(pointer *reflect.Type) (list []narrowWidth) {
	held := pointer.Element
	if held == nil || held.Scalars&(reflect.Int8|sixteenBits) == 0 {
		return nil
	}
	class, block := pointer.StorageClass.V, held.Innermost()
	storage := narrowStorageIn(class)
	switch {
	case class == spv.StorageClassInput || class == spv.StorageClassOutput:
		storage = narrowInInterfaces
	case class == spv.StorageClassUniform && block.BufferBlock:
		storage = narrowInBuffers
	case class == spv.StorageClassUniform || class == spv.StorageClassWorkgroup:
		if !block.Block {
			return nil // only the pointer to the whole block tells what memory this is
		}
	case storage == nil:
		return nil
	}
	if storage.of8.held != nil && held.Scalars&reflect.Int8 != 0 {
		list = append(list, storage.of8)
	}
	if held.Scalars&sixteenBits != 0 {
		list = append(list, storage.of16)
	}
	return list
}

func checkNarrowTypes(c *collector) {
	for _, t := range c.Types {
		if t.Opcode != spv.OpTypePointer {
			continue
		}
		for _, w := range narrowWidthsOf(t) {
			c.undeclared(w.held, byInstruction(c.Def(t.ID)), w.capability)
		}
	}
}

// moved returns the type of the value that a load, store or atomic moves. For another instruction
// it has no opcode.
func (c *collector) moved(in *spv.Instruction) *reflect.Type {
	switch {
	case in.Opcode == spv.OpStore:
		return c.ValueType(operand(in, "Object"))
	case in.Opcode == spv.OpLoad || in.Opcode.Class() == spv.ClassAtomic:
		return c.ValueType(cmp.Or(operand(in, "Value"), in.Result))
	}
	return c.ValueType(0)
}

func checkUntypedAccesses(c *collector) {
	if !c.declares(spv.CapabilityUntypedPointersKHR) {
		return
	}
	for in := range c.code {
		switch {
		case in.Opcode == spv.OpCopyMemory || in.Opcode == spv.OpCopyMemorySized:
			checkCopy(c, in)
		case in.Opcode == spv.OpLoad || in.Opcode == spv.OpStore || in.Opcode.Class() == spv.ClassAtomic:
			checkUntypedAccess(c, in, c.ValueType(operand(in, "Pointer")), c.moved(in))
		}
	}
}

func checkCopy(c *collector, in *spv.Instruction) {
	target, source := c.ValueType(operand(in, "Target")), c.ValueType(operand(in, "Source"))
	for _, pointer := range []*reflect.Type{target, source} {
		if in.Opcode == spv.OpCopyMemory {
			checkUntypedAccess(c, in, pointer, cmp.Or(target.Element, source.Element))
			continue
		}
		size := c.Constant(operand(in, "Size"))
		if w := widthFor(pointer, size.Count()); w != nil {
			c.undeclared(w.copied, byConstant(in, size), w.capability)
		}
	}
}

func checkUntypedAccess(c *collector, in *spv.Instruction, pointer, value *reflect.Type) {
	if pointer.Opcode != spv.OpTypeUntypedPointerKHR || value == nil {
		return
	}
	if w := widthFor(pointer, laidOutSize(value)); w != nil {
		c.undeclared(w.moved, byInstruction(in), w.capability)
	}
}

// laidOutSize returns the bytes that t takes by its offsets and strides, or unpadded if it has none.
func laidOutSize(t *reflect.Type) maybe.Int { return cmp.Or(t.Size(), t.Packed) }

// widthFor returns what allows this many bytes to be moved through the pointer, or nil if nothing has to.
func widthFor(pointer *reflect.Type, bytes maybe.Int) *narrowWidth {
	storage := narrowStorageIn(pointer.StorageClass.V)
	if storage == narrowInUniforms && pointer.Element != nil && pointer.Element.Innermost().BufferBlock {
		storage = narrowInBuffers
	}
	switch {
	case storage == nil || !bytes.Known || bytes.V%4 == 0:
		return nil
	case bytes.V%2 == 0:
		return &storage.of16
	}
	return &storage.of8
}
