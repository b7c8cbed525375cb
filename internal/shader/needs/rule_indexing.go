package needs

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var indexingTopic = Topic{
	Name: "Indexing arrays of descriptors",
	Doc: "Compilers often leave these capabilities out, so the need is read from the code. There is one feature " +
		"for each of uniform buffers, sampled images and samplers, storage buffers, storage images, input " +
		"attachments, uniform texel buffers and storage texel buffers. A specialization constant counts as a constant.",
	Features: indexingFeatures(),
	onEntry:  checkIndexing,
}

// indexing is what allows one class of descriptors to be picked from an array in one way.
type indexing struct {
	feature    *vulkan.Feature
	capability spv.Capability
}

type arrayClass struct {
	types               []reflect.DescriptorType
	dynamic, nonUniform indexing
}

// arrayClasses is in the order of their VUIDs.
var arrayClasses = []arrayClass{
	newArrayClass(0, "UniformBuffer", reflect.UniformBuffer),
	newArrayClass(1, "SampledImage", reflect.SampledImage, reflect.Sampler, reflect.CombinedImageSampler,
		reflect.SampleWeightImage, reflect.BlockMatchImage),
	newArrayClass(2, "StorageBuffer", reflect.StorageBuffer),
	newArrayClass(3, "StorageImage", reflect.StorageImage),
	newArrayClass(4, "InputAttachment", reflect.InputAttachment),
	newArrayClass(5, "UniformTexelBuffer", reflect.UniformTexelBuffer),
	newArrayClass(6, "StorageTexelBuffer", reflect.StorageTexelBuffer),
}

func newArrayClass(ordinal int, name string, types ...reflect.DescriptorType) arrayClass {
	define := func(way, vuidPrefix string, firstVUID int, when string) indexing {
		capability := name + "Array" + way + "Indexing"
		vuid := fmt.Sprintf("%s%s-%d", vuidPrefix, capability, firstVUID+ordinal)
		return indexing{
			member("shader"+capability, vuid, when, "shader…Array"+way+"Indexing"),
			spv.Capability(spv.KindCapability.Lookup(capability).Value),
		}
	}
	return arrayClass{
		types,
		define("Dynamic", "VUID-StandaloneSpirv-", 10127, "an array of descriptors has an index that is not a constant"),
		define("NonUniform", runtime, 10134, "an array of descriptors has an index that is marked NonUniform"),
	}
}

func indexingFeatures() (features []*vulkan.Feature) {
	for _, class := range arrayClasses {
		features = append(features, class.dynamic.feature, class.nonUniform.feature)
	}
	return features
}

// descriptorKind tells a descriptor's type from a pointer to it, whatever calls that came through.
type descriptorKind struct {
	class   spv.StorageClass
	element *reflect.Type
}

// indexTracer finds the descriptors that one entry point picks at run time.
type indexTracer struct {
	*collector
	arrays map[descriptorKind]*arrayClass
	// picked holds the pointers and descriptors that come of such a pick.
	picked     map[spv.ID]*arrayClass
	nonUniform map[spv.ID]bool
}

func checkIndexing(c *collector) {
	isArray := func(v *reflect.Variable) bool { return v.Binding != nil && v.Type.IsArray() }
	if !slices.ContainsFunc(c.entry.Variables, isArray) {
		return
	}
	t := indexTracer{c, map[descriptorKind]*arrayClass{}, map[spv.ID]*arrayClass{}, map[spv.ID]bool{}}
	for _, v := range c.entry.Variables {
		for i := range arrayClasses {
			if isArray(v) && slices.Contains(arrayClasses[i].types, v.Binding.DescriptorType) {
				t.arrays[descriptorKind{v.StorageClass, v.Type.Innermost()}] = &arrayClasses[i]
			}
		}
	}
	for _, d := range c.Decorations {
		if d.Kind == spv.DecorationNonUniform {
			t.nonUniform[d.Target()] = true
		}
	}
	for in := range c.code {
		t.follow(in)
	}
}

func (t *indexTracer) follow(in *spv.Instruction) {
	if reflect.IsAccessChain(in.Opcode) {
		t.chain(in)
		t.derive(in)
		return
	}
	switch in.Opcode {
	case spv.OpCopyObject, spv.OpSampledImage, spv.OpImage, spv.OpImageTexelPointer:
		t.derive(in)
	case spv.OpLoad:
		// What is loaded from a buffer is data, and may be NonUniform for reasons of its own.
		if len(t.picked) > 0 && t.ValueType(spv.As[spv.InstLoad](in).Pointer).StorageClass.V == spv.StorageClassUniformConstant {
			t.derive(in)
		}
	}
}

func (t *indexTracer) chain(in *spv.Instruction) {
	chain := t.AccessChain(in)
	array := chain.BaseType
	if !array.IsArray() {
		return
	}
	class := t.arrays[descriptorKind{t.ValueType(chain.Base).StorageClass.V, array.Innermost()}]
	if class == nil {
		return
	}
	for index := range chain.Indexes.All {
		if !array.IsArray() {
			break
		}
		array = array.Element
		if t.Constant(index) != nil {
			continue
		}
		t.picked[in.Result] = class
		t.ask(class.dynamic, in)
		if t.nonUniform[index] || t.nonUniform[in.Result] {
			t.ask(class.nonUniform, in)
		}
	}
}

// derive carries a pick on to what is made of it, where compilers may put the decoration instead.
func (t *indexTracer) derive(in *spv.Instruction) {
	if len(t.picked) == 0 {
		return
	}
	for op := range in.Arguments().All() {
		class := t.picked[op.ID()]
		if class == nil || !op.Kind().IsID() {
			continue
		}
		t.picked[in.Result] = class
		if t.nonUniform[in.Result] {
			t.ask(class.nonUniform, in)
		}
	}
}

func (t *indexTracer) ask(way indexing, in *spv.Instruction) {
	t.undeclared(way.feature, byInstruction(in), way.capability)
}
