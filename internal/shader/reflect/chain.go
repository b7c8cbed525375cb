package reflect

import (
	"slices"

	spv "github.com/spvdb/spvdb/spvparse"
)

// AccessChain is one step along a pointer, whichever of its forms the instruction has: plain or
// in-bounds, typed or untyped, with an Element or without.
type AccessChain struct {
	Base     spv.ID
	BaseType *Type  // what the first index goes into; has no opcode when that is not known
	Element  spv.ID // of a pointer chain, which reads Base as one of an array; otherwise 0
	Indexes  IDList
	Untyped  bool
	// Arithmetic marks a pointer chain under physical addressing. Its indexes may leave their
	// arrays, as a pointer in C may point past the end.
	Arithmetic bool
	// InPlace says that the result is the part of what Base points to that Indexes name. It is not
	// if Element moves the pointer, or if an untyped chain reads the memory as another type.
	InPlace bool
}

// IDList is a run of id operands, read where they lie in the module.
type IDList struct{ words []uint32 }

// Len returns the number of ids.
func (l IDList) Len() int { return len(l.words) }

// At returns id i.
func (l IDList) At(i int) spv.ID { return spv.ID(l.words[i]) }

// All yields the ids in order.
func (l IDList) All(yield func(spv.ID) bool) {
	for _, word := range l.words {
		if !yield(spv.ID(word)) {
			return
		}
	}
}

// IsAccessChain reports whether [Module.AccessChain] can read such an instruction.
func IsAccessChain(op spv.Opcode) bool {
	switch op {
	case spv.OpAccessChain, spv.OpInBoundsAccessChain, spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain,
		spv.OpUntypedAccessChainKHR, spv.OpUntypedInBoundsAccessChainKHR,
		spv.OpUntypedPtrAccessChainKHR, spv.OpUntypedInBoundsPtrAccessChainKHR:
		return true
	}
	return false
}

// AccessChain reads an instruction for which [IsAccessChain] holds.
func (m *Module) AccessChain(in *spv.Instruction) AccessChain {
	c := m.readChain(in)
	isPhysical := m.AddressingModel == spv.AddressingModelPhysical32 || m.AddressingModel == spv.AddressingModelPhysical64
	c.Arithmetic = c.Element != 0 && isPhysical
	moves := c.Arithmetic || c.Element != 0 && !m.isLiteralZero(c.Element)
	c.InPlace = !moves && (!c.Untyped || c.BaseType == m.Pointee(c.Base))
	return c
}

func (m *Module) readChain(in *spv.Instruction) (c AccessChain) {
	arguments := in.Arguments()
	for i := 0; i < arguments.Len() && c.Indexes.words == nil; i++ {
		switch op := arguments.At(i); op.Name() {
		case "Base":
			c.Base = op.ID()
		case "Indexes":
			c.Indexes.words = m.Words()[op.Offset():][:arguments.Len()-i]
		case "Element":
			c.Element = op.ID()
		case "Base Type":
			c.Untyped, c.BaseType = true, m.Type(op.ID())
		}
	}
	if !c.Untyped {
		c.BaseType = m.ValueType(c.Base).Element
	}
	if c.BaseType == nil {
		c.BaseType = unknownType
	}
	return c
}

func (m *Module) isLiteralZero(id spv.ID) bool {
	c := m.Constant(id)
	n := c.Count()
	return n.Known && n.V == 0 && !c.SpecDependent
}

// Part returns the type of part i of a composite type. It has no opcode if there is no such part.
func (t *Type) Part(i int64) *Type {
	switch {
	case t.Opcode == spv.OpTypeStruct && i >= 0 && i < int64(len(t.Fields)):
		return t.Fields[i].Type
	case t.Opcode == spv.OpTypeStruct || t.Element == nil:
		return unknownType
	}
	return t.Element
}

// Pointee returns the type that a pointer leads to. For an untyped pointer that is the type of its
// variable, or the one at the end of its chain. It has no opcode if it is not known.
func (m *Module) Pointee(pointer spv.ID) *Type {
	if t := m.ValueType(pointer); t.Opcode != spv.OpTypeUntypedPointerKHR {
		return t.Part(0)
	}
	const maxCopies = 16
	def := m.Def(pointer)
	for i := 0; i < maxCopies && def != nil && def.Opcode == spv.OpCopyObject; i++ {
		def = m.Def(spv.As[spv.InstCopyObject](def).Operand)
	}
	switch {
	case def == nil:
	case IsAccessChain(def.Opcode):
		return m.indexedType(m.readChain(def))
	case def.Opcode == spv.OpUntypedVariableKHR:
		if t := m.Type(spv.As[spv.InstUntypedVariableKHR](def).DataType); t != nil {
			return t
		}
	}
	return unknownType
}

func (m *Module) indexedType(c AccessChain) *Type {
	t := c.BaseType
	for id := range c.Indexes.All {
		index := m.Constant(id).Count()
		if t.Opcode == spv.OpTypeStruct && !index.Known {
			return unknownType
		}
		t = t.Part(index.V)
	}
	return t
}

// Puns reports whether loading or storing the value through the pointer may be type punning, which
// only an untyped pointer allows. A value of 0 stands for memory of any type.
func (m *Module) Puns(pointer, value spv.ID) bool {
	if !m.hasUntypedPointers || m.ValueType(pointer).Opcode != spv.OpTypeUntypedPointerKHR {
		return false
	}
	return value == 0 || m.Pointee(pointer) != m.ValueType(value)
}

// Root returns the variable or parameter that a pointer leads into, or else what computed it.
func (m *Module) Root(pointer spv.ID) spv.ID {
	for {
		step, ok := m.stepBack(pointer)
		if !ok {
			return pointer
		}
		pointer = step.Base
	}
}

// AccessPath returns a pointer's [Module.Root], and the indexes that lead from there.
func (m *Module) AccessPath(pointer spv.ID) (root spv.ID, indexes []spv.ID) {
	for {
		step, ok := m.stepBack(pointer)
		if !ok {
			slices.Reverse(indexes)
			return pointer, indexes
		}
		for i := step.Indexes.Len() - 1; i >= 0; i-- {
			indexes = append(indexes, step.Indexes.At(i))
		}
		pointer = step.Base
	}
}

// stepBack returns the copy or in-place chain that made a pointer from an earlier one.
func (m *Module) stepBack(pointer spv.ID) (step AccessChain, ok bool) {
	def := m.Def(pointer)
	switch {
	case def == nil:
	case def.Opcode == spv.OpCopyObject:
		step = AccessChain{Base: spv.As[spv.InstCopyObject](def).Operand, InPlace: true}
	case IsAccessChain(def.Opcode):
		step = m.AccessChain(def)
	}
	return step, step.InPlace && m.earlier(step.Base, def) != nil
}

// earlier returns the definition of id if it comes before user, so that no walk goes in a circle.
func (m *Module) earlier(id spv.ID, user *spv.Instruction) *spv.Instruction {
	if def := m.Def(id); def != nil && def.Position() < user.Position() {
		return def
	}
	return nil
}
