package reflect

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// HeapResource is something that code takes from a descriptor heap. It has no variable in the
// module, so Variable is made up for it, and has the id of the heap's own.
type HeapResource struct {
	*Variable
	Ordinal        int
	Heap           spv.BuiltIn
	DescriptorType DescriptorType // empty for plain data that is kept in the heap
	Index          maybe.Int      // where the heap is read as one array, with a constant index
	Position       int            // of its first use
}

// BlockSize returns the size of a buffer's block, and is unknown for anything else.
func (r *HeapResource) BlockSize() maybe.Int {
	if !r.IsBuffer() {
		return maybe.Int{}
	}
	return r.Size()
}

// heapReader finds the resources of a module that has heaps.
type heapReader struct {
	*Module
	heaps map[spv.BuiltIn]*Variable
	seen  map[heapKey]bool
}

type heapKey struct {
	heap  spv.BuiltIn
	class spv.StorageClass
	typ   *Type
	index maybe.Int
}

func heapOf(v *Variable) (spv.BuiltIn, bool) {
	builtIn := v.Decorations.BuiltIn().V
	return builtIn, builtIn == spv.BuiltInResourceHeapEXT || builtIn == spv.BuiltInSamplerHeapEXT
}

func (m *Module) readHeaps() {
	var r *heapReader
	for _, v := range m.Variables {
		if heap, isHeap := heapOf(v); isHeap {
			if r == nil {
				r = &heapReader{m, map[spv.BuiltIn]*Variable{}, map[heapKey]bool{}}
			}
			r.heaps[heap] = v
		}
	}
	if r == nil {
		return
	}
	for _, f := range m.Functions {
		for i := 0; i < len(f.Body) && m.refusal == nil; i++ {
			r.read(&f.Body[i])
		}
	}
}

func (r *heapReader) read(in *spv.Instruction) {
	if IsAccessChain(in.Opcode) {
		// An untyped pointer to a buffer gets its block type from what is done with it.
		if chain := r.readChain(in); chain.Untyped {
			r.useBuffer(in, chain.Base, chain.BaseType.ID)
		}
		return
	}
	switch d := in.Typed().(type) {
	case spv.InstLoad:
		r.use(in, d.Pointer, d.ResultType)
	case spv.InstUntypedImageTexelPointerEXT:
		r.use(in, d.Image, d.ImageType)
	case spv.InstBufferPointerEXT:
		if block := r.ValueType(d.Result).Element; block != nil {
			r.useBuffer(in, d.Result, block.ID)
		}
	case spv.InstUntypedArrayLengthKHR:
		r.useBuffer(in, d.Pointer, d.Structure)
	}
}

// useBuffer notes a buffer, if pointer is one that was made from a descriptor.
func (r *heapReader) useBuffer(in *spv.Instruction, pointer, block spv.ID) {
	def := r.uncopied(pointer)
	if def == nil || def.Opcode != spv.OpBufferPointerEXT {
		return
	}
	_, index := r.origin(spv.As[spv.InstBufferPointerEXT](def).Buffer)
	r.add(in, heapKey{spv.BuiltInResourceHeapEXT, r.ValueType(pointer).StorageClass.V, r.typeRef(block), index})
}

// use notes that a value of a type is read through pointer, if that leads into a heap.
func (r *heapReader) use(in *spv.Instruction, pointer, typeID spv.ID) {
	pointerType := r.ValueType(pointer)
	if pointerType.StorageClass != maybe.Of(spv.StorageClassUniformConstant) {
		r.useBuffer(in, pointer, typeID)
		return
	}
	t := r.typeRef(typeID)
	root, index := r.origin(pointer)
	heap, isHeap := spv.BuiltInResourceHeapEXT, pointerType.Opcode == spv.OpTypeUntypedPointerKHR
	switch {
	case root != nil:
		heap, isHeap = heapOf(root)
	case t.Opcode == spv.OpTypeSampler: // a parameter or a choice, so only the type tells the heap
		heap = spv.BuiltInSamplerHeapEXT
	}
	if isHeap {
		r.add(in, heapKey{heap, spv.StorageClassUniformConstant, t, index})
	}
}

// uncopied returns the instruction that made a value, looking through copies.
func (r *heapReader) uncopied(id spv.ID) *spv.Instruction {
	def := r.Def(id)
	for def != nil && def.Opcode == spv.OpCopyObject && r.spend(1) {
		def = r.earlier(spv.As[spv.InstCopyObject](def).Operand, def)
	}
	return def
}

// origin returns the variable that a pointer leads into, or nil, and the element if that is certain.
func (r *heapReader) origin(pointer spv.ID) (root *Variable, index maybe.Int) {
	for steps, def := 0, r.uncopied(pointer); def != nil && r.spend(1); steps++ {
		if !IsAccessChain(def.Opcode) {
			return r.variables.get(def.Result), index
		}
		chain := r.readChain(def)
		if r.earlier(chain.Base, def) == nil {
			break
		}
		if steps == 0 && r.variables.get(chain.Base) != nil {
			index = r.constantElement(chain)
		}
		def = r.uncopied(chain.Base)
	}
	return nil, maybe.Int{}
}

// constantElement returns the index of an access chain that picks one fixed element of an array.
func (r *heapReader) constantElement(chain AccessChain) maybe.Int {
	moves := chain.Element != 0 && !r.isLiteralZero(chain.Element)
	if moves || chain.Indexes.Len() != 1 || !chain.BaseType.IsArray() {
		return maybe.Int{}
	}
	c := r.constants.get(chain.Indexes.At(0))
	if c == nil || c.SpecDependent {
		return maybe.Int{}
	}
	return c.Count()
}

func (r *heapReader) add(in *spv.Instruction, key heapKey) {
	heap := r.heaps[key.heap]
	if heap == nil || r.seen[key] || !r.spendRow(len(key.typ.Text)) {
		return
	}
	r.seen[key] = true
	v := &Variable{ID: heap.ID, StorageClass: key.class, Type: key.typ, Accessed: true}
	if v.IsBuffer() {
		v.top = r.flatten(v, key.typ.Innermost(), wholeVariable, maybe.Int{})
	}
	r.HeapResources = append(r.HeapResources, &HeapResource{
		Variable: v, Ordinal: len(r.HeapResources), Heap: key.heap,
		DescriptorType: descriptorType(v), Index: key.index, Position: in.Position(),
	})
}
