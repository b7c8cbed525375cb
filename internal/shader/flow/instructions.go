package flow

import (
	"math"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

func (b *builder) buildInstruction() {
	in := b.in
	switch in.Opcode {
	case spv.OpLine, spv.OpNoLine, spv.OpNop, spv.OpVariable, spv.OpUndef, spv.OpLifetimeStart, spv.OpLifetimeStop,
		spv.OpSelectionMerge, spv.OpLoopMerge, spv.OpBranch, spv.OpBranchConditional, spv.OpSwitch,
		spv.OpReturn, spv.OpReturnValue, spv.OpUnreachable:
	case spv.OpPhi:
		b.define(in.Result, b.mergePhi())
	case spv.OpLoad:
		b.define(in.Result, b.read(b.Accesses(in)[0], spv.As[spv.InstLoad](in).Pointer))
	case spv.OpStore:
		store := spv.As[spv.InstStore](in)
		b.write(b.Accesses(in)[0], store.Pointer, b.value(store.Object))
	case spv.OpCopyMemory:
		copied := spv.As[spv.InstCopyMemory](in)
		b.write(b.Accesses(in)[1], copied.Target, b.read(b.Accesses(in)[0], copied.Source))
	case spv.OpCopyObject, spv.OpCopyLogical:
		b.define(in.Result, b.value(reflect.FirstOperand(in)))
	case spv.OpCompositeExtract:
		composite := reflect.Operand(in, "Composite")
		t := b.ValueType(composite)
		b.define(in.Result, b.extract(b.value(composite), b.width(t), b.selectLiterals(t, in)))
	case spv.OpCompositeInsert:
		composite, object := reflect.Operand(in, "Composite"), reflect.Operand(in, "Object")
		t := b.ValueType(in.Result)
		b.define(in.Result, b.insert(b.value(composite), b.width(t), b.selectLiterals(t, in), b.value(object)))
	case spv.OpCompositeConstruct:
		b.define(in.Result, b.construct())
	case spv.OpVectorShuffle:
		b.define(in.Result, b.shuffle())
	case spv.OpEmitVertex, spv.OpEmitStreamVertex:
		b.emitVertex()
	default:
		switch call := b.CallAt(in); {
		case reflect.IsAccessChain(in.Opcode):
			b.buildAccessChain()
		case call != nil && !call.Opaque():
			b.buildCall(call)
		case !b.IsDebug(in):
			b.buildOther()
		}
	}
}

// buildAccessChain gives a pointer a node, unless its place says all that there is to know of it.
func (b *builder) buildAccessChain() {
	if !b.Place(b.in.Result).Followed() {
		b.define(b.in.Result, b.keep(b.fromOperands()))
	}
}

// read returns what an access finds at its place.
func (b *builder) read(access Access, pointer spv.ID) interval {
	v := access.Variable
	switch {
	case access.Before != nil:
		return b.extract(b.content(access.Before), b.width(v.Type), b.selectPath(v.Type, access.Path))
	case v != nil && v.Global != nil && v.Class == spv.StorageClassInput:
		return b.extract(b.holder(v).scalars, b.width(v.Type), b.selectPath(v.Type, access.Path))
	}
	loaded := b.addNode(b.computed())
	b.nodes[loaded].admits &^= derivation
	if IsPointer(b.ValueType(b.in.Result)) {
		b.nodes[loaded].admits &^= identity // it leads elsewhere than the pointer that it was read through
	}
	b.connectAll(b.list(b.value(pointer)), loaded)
	return b.keep(loaded)
}

func (b *builder) write(access Access, pointer spv.ID, value interval) {
	if access.After == nil {
		b.addWrite(pointer, b.list(value)...)
		return
	}
	t := access.Variable.Type
	b.contents[access.After.Index] = b.insert(b.content(access.After.Previous), b.width(t), b.selectPath(t, access.Path), value)
}

// computed returns a node for the result of the instruction at hand.
func (b *builder) computed() node {
	n := b.plain()
	if t := b.ValueType(b.in.Result); !IsPointer(t) && t.Image == nil && t.Opcode != spv.OpTypeTensorARM {
		n.admits &^= identity
	}
	if class := b.in.Opcode.Class(); class == spv.ClassImage || class == spv.ClassAtomic {
		n.admits &^= derivation
	}
	return n
}

// fromOperands returns a node that depends on every operand.
func (b *builder) fromOperands() nodeID {
	n := b.addNode(b.computed())
	for id := range reflect.IDs(b.in) {
		b.connectAll(b.list(b.value(id)), n)
	}
	return n
}

func (b *builder) construct() interval {
	l := b.layout(b.ValueType(b.in.Result))
	if !l.apart {
		return b.keep(b.fromOperands())
	}
	b.scratch = b.scratch[:0]
	for id := range reflect.IDs(b.in) {
		b.scratch = append(b.scratch, b.list(b.widen(b.value(id), b.widthOf(id)))...)
		if len(b.scratch) > l.width {
			break
		}
	}
	if len(b.scratch) != l.width {
		return b.keep(b.fromOperands())
	}
	return b.keep(b.scratch...)
}

func (b *builder) shuffle() interval {
	first, second := reflect.BinaryOperands(b.in)
	if !b.layout(b.ValueType(first)).apart || !b.layout(b.ValueType(second)).apart {
		return b.keep(b.fromOperands())
	}
	b.scratch = append(b.scratch[:0], b.list(b.widen(b.value(first), b.widthOf(first)))...)
	b.scratch = append(b.scratch, b.list(b.widen(b.value(second), b.widthOf(second)))...)
	available := len(b.scratch)
	for component := range reflect.Literals(b.in) {
		if component < uint32(min(available, math.MaxInt32)) {
			b.scratch = append(b.scratch, b.scratch[component])
		} else {
			b.scratch = append(b.scratch, undefined)
		}
	}
	if len(b.scratch)-available != b.widthOf(b.in.Result) {
		return b.keep(b.fromOperands())
	}
	return b.keep(b.scratch[available:]...)
}

func (b *builder) buildOther() {
	in := b.in
	accesses := b.Accesses(in)
	switch class := in.Opcode.Class(); {
	case class == spv.ClassBarrier:
		for _, access := range accesses {
			b.keepContent(access)
		}
		return
	case len(accesses) > 0:
	case in.Result == 0:
	case class == spv.ClassNonUniform || class == spv.ClassGroup:
		result := b.keep(b.acrossInvocations())
		if IsBallot(in) {
			result = b.widen(result, b.widthOf(in.Result)) // so that the use of each word can be told
		}
		b.define(in.Result, result)
		return
	case in.Opcode == spv.OpSelect && b.picked(in) != 0:
		b.define(in.Result, b.value(b.picked(in)))
		return
	case in.Opcode == spv.OpBitcast && b.isSameScalar():
		b.define(in.Result, b.value(spv.As[spv.InstBitcast](in).Operand))
		return
	case b.isComponentwise():
		b.define(in.Result, b.componentwise())
		return
	}
	n := b.fromOperands()
	for _, access := range accesses {
		if access.Before != nil {
			b.connectAll(b.list(b.read(access, 0)), n)
		}
	}
	b.nodes[n].admits &^= b.settled(0)
	b.noteSource(n)
	b.noteEffects(n)
	if in.Result != 0 {
		b.define(in.Result, b.keep(n))
	}
}

func (b *builder) isSameScalar() bool {
	return b.ValueType(b.in.Result).IsNumber() && b.ValueType(reflect.FirstOperand(b.in)).IsNumber()
}

// isComponentwise reports whether each scalar of the result comes from the same scalar of each
// operand, and whether telling them apart is of any use.
func (b *builder) isComponentwise() bool {
	width := b.widthOf(b.in.Result)
	switch b.in.Opcode.Class() {
	case spv.ClassArithmetic, spv.ClassBit, spv.ClassRelationalAndLogical, spv.ClassConversion, spv.ClassExtension:
	default:
		return false
	}
	if width == 1 || !b.ValueType(b.in.Result).IsVector() && b.in.Opcode != spv.OpSelect {
		return false
	}
	apart := false
	for id := range reflect.IDs(b.in) {
		t := b.ValueType(id)
		if t.Opcode == spv.OpTypeMatrix || b.width(t) != 1 && b.width(t) != width {
			return false
		}
		apart = apart || b.value(id).len() == width
	}
	ext, isExtended := b.in.ExtInst()
	return apart && (!isExtended || !reflect.MixesComponents(ext))
}

func (b *builder) componentwise() interval {
	width := b.widthOf(b.in.Result)
	result := b.addNodes(width, b.plain())
	for id := range reflect.IDs(b.in) {
		leaves := b.list(b.value(id))
		for i := range width {
			b.connect(leaves[min(i, len(leaves)-1)], result.at(i))
		}
	}
	for i := range width {
		b.nodes[result.at(i)].admits &^= b.settled(i)
	}
	return b.keepPorts(result)
}

// holder returns the nodes of a variable that is not followed.
func (b *builder) holder(v *Variable) holder {
	h := &b.holders[v.index]
	if h.whole != undefined {
		return *h
	}
	like := node{position: int32(b.Def(v.ID).Position()), kind: variableNode, admits: everything}
	h.whole = b.addNode(like)
	if isPerInvocation(v.Class) {
		b.sources = append(b.sources, source{node: h.whole, variable: v.Global, scopes: anyScope})
	}
	if v.Class != spv.StorageClassInput || v.Global == nil {
		return *h
	}
	scalars := b.addNodes(b.width(v.Type), like)
	h.scalars = b.keepPorts(scalars)
	for i := range scalars.count {
		b.connect(scalars.at(i), h.whole)
		b.nodes[scalars.at(i)].link = int32(len(b.sources) + 1)
		member, component := b.scalarOf(v.Type, i)
		b.sources = append(b.sources, source{node: scalars.at(i), variable: v.Global, member: member, component: component})
	}
	return *h
}

// scalarOf returns the member, if any, that a leaf of a block belongs to, and its place in that.
func (g *Graph) scalarOf(t *reflect.Type, leaf int) (member *reflect.Field, component int) {
	t = t.Innermost()
	l := g.layout(t)
	leaf %= l.width
	for i := len(l.offsets) - 1; i >= 0; i-- {
		if l.offsets[i] <= leaf {
			return &t.Fields[i], leaf - l.offsets[i]
		}
	}
	return nil, leaf
}
