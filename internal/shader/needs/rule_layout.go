package needs

import (
	"cmp"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var layoutTopic = Topic{
	Name: "Block layout",
	Doc: "Structs and arrays behind physical pointers, and what an untyped pointer is read as, " +
		"are held to the same layouts as blocks.",
	Features: []*vulkan.Feature{scalarLayout, relaxedLayout, standardLayout, workgroupScalarLayout, unsizedUniformArray},
	onModule: checkLayouts,
}

const explicitLayout = "WorkgroupMemoryExplicitLayoutFeaturesKHR::workgroupMemoryExplicitLayout"

var (
	scalarLayout  = feature("scalarBlockLayout", validModule, "a block meets only scalar alignment")
	relaxedLayout = feature("VK_KHR_relaxed_block_layout", validModule,
		"a vector in a block is aligned only to its component", vulkan.Version(1).Key(), scalarLayout.Key)
	standardLayout = feature("uniformBufferStandardLayout", validModule,
		"a uniform buffer meets std430 but not 16-byte alignment", scalarLayout.Key)
	workgroupScalarLayout = feature(explicitLayout+"ScalarBlockLayout", validModule,
		"a Workgroup block meets only scalar alignment")
	unsizedUniformArray = feature("ShaderUniformBufferUnsizedArrayFeaturesEXT::shaderUniformBufferUnsizedArray",
		runtime+"shaderUniformBufferUnsizedArray-11806", "a uniform buffer ends in a runtime array")
)

// layoutWalk checks each type that has an explicit layout.
type layoutWalk struct {
	*collector
	checker layoutChecker
	// wrappers holds a struct for each array that is reached without one, to be checked as its member.
	wrappers map[*reflect.Type]*reflect.Type
}

func checkLayouts(c *collector) {
	w := layoutWalk{collector: c}
	for _, v := range c.Variables {
		block := v.Type.Innermost()
		isExplicit := v.IsBuffer() || v.StorageClass == spv.StorageClassWorkgroup && block.Block
		if !isExplicit || block.Opcode != spv.OpTypeStruct {
			continue
		}
		w.block(block, v.StorageClass, c.byVariable(v))
		last := len(block.Fields) - 1
		if isUniform(v.StorageClass, block) && last >= 0 && block.Fields[last].Type.Opcode == spv.OpTypeRuntimeArray {
			c.feature(unsizedUniformArray, c.byVariable(v))
		}
	}
	// Blocks come first: a fault reads best when it is counted from the outermost struct.
	for _, isBlock := range [...]bool{true, false} {
		for _, t := range c.Types {
			isPhysical := t.Opcode == spv.OpTypePointer && t.StorageClass.V == spv.StorageClassPhysicalStorageBuffer
			if isPhysical && t.Element.Block == isBlock {
				w.pointee(t.Element, spv.StorageClassPhysicalStorageBuffer, c.Def(t.Element.ID))
			}
		}
	}
	if c.declares(spv.CapabilityUntypedPointersKHR) {
		w.untypedViews()
	}
}

func isUniform(class spv.StorageClass, block *reflect.Type) bool {
	return class == spv.StorageClassUniform && !block.BufferBlock
}

func (w *layoutWalk) untypedViews() {
	for i := range w.Instructions {
		in := &w.Instructions[i]
		if in.Opcode.Class() != spv.ClassMemory {
			continue
		}
		pointer := w.ValueType(cmp.Or(operand(in, "Base"), operand(in, "Pointer")))
		if pointer.Opcode != spv.OpTypeUntypedPointerKHR || narrowStorageIn(pointer.StorageClass.V) == nil {
			continue
		}
		view := cmp.Or(w.Type(operand(in, "Base Type")), w.moved(in))
		if view.Innermost().Block {
			view = view.Innermost() // an array of blocks is one of descriptors
		}
		w.pointee(view, pointer.StorageClass.V, in)
	}
}

func (w *layoutWalk) pointee(t *reflect.Type, class spv.StorageClass, at *spv.Instruction) {
	e := evidence{at: at, reason: cmp.Or(t.Name, t.ID.String())}
	switch {
	case t.Opcode == spv.OpTypeStruct:
		w.block(t, class, e)
	case t.IsArray() && t.Innermost().Opcode != spv.OpTypeMatrix: // only its struct says how a matrix lies
		w.block(w.wrap(t), class, e)
	}
}

func (w *layoutWalk) wrap(array *reflect.Type) *reflect.Type {
	if w.wrappers == nil {
		w.wrappers = map[*reflect.Type]*reflect.Type{}
	}
	if w.wrappers[array] == nil {
		only := reflect.Field{Name: array.Text, Type: array, Offset: maybe.Number(0)}
		w.wrappers[array] = &reflect.Type{Opcode: spv.OpTypeStruct, Fields: []reflect.Field{only}}
	}
	return w.wrappers[array]
}

// block asks for the least that makes a struct's layout legal.
func (w *layoutWalk) block(block *reflect.Type, class spv.StorageClass, e evidence) {
	fits := func(f *vulkan.Feature, rules layoutRules) bool {
		misfit := w.checker.misfit(placement{block, 0, rules})
		if misfit != "" {
			found := e.because(e.reason + ": " + misfit).causedBy("block layout")
			found.remedy = relayout(w.Generator, class)
			w.feature(f, found)
		}
		return misfit == ""
	}
	if class == spv.StorageClassWorkgroup {
		fits(workgroupScalarLayout, layoutRules{relaxed: true})
		return
	}
	extended := isUniform(class, block)
	if w.checker.misfit(placement{block, 0, layoutRules{extended: extended}}) == "" {
		return
	}
	if !fits(scalarLayout, layoutRules{relaxed: true}) {
		return
	}
	if !fits(standardLayout, layoutRules{extended: extended, relaxed: true}) {
		extended = false
	}
	fits(relaxedLayout, layoutRules{extended: extended})
}
