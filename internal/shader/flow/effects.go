package flow

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// effect is something that an instruction does beyond giving a result or setting a followed variable.
type effect struct {
	kind     effectKind
	variable *Variable // of an emitted output
}

type effectKind uint8

const (
	writes  effectKind = iota // through a pointer or image handle
	emits                     // one output of a vertex
	gates                     // decides whether the outputs count, as a discard does
	unnamed                   // such as tracing a ray, or printing
)

// addEffect returns the effect's data node.
func (b *builder) addEffect(e effect, data ...nodeID) nodeID {
	n := b.ofKind(dataNode, len(b.effects))
	n.admits = influence
	b.effects = append(b.effects, e)
	id := b.addNode(n)
	b.connect(b.control, id)
	b.connectAll(data, id)
	return id
}

func (b *builder) addWrite(target spv.ID, data ...nodeID) nodeID {
	aim := b.ofKind(aimNode, len(b.effects))
	aim.admits = influence | identity
	b.connectAll(b.list(b.value(target)), b.addNode(aim))
	return b.addEffect(effect{kind: writes}, data...)
}

func (b *builder) emitVertex() {
	for _, access := range b.Accesses(b.in) {
		if access.Before != nil {
			b.addEffect(effect{emits, access.Variable}, b.list(b.content(access.Before))...)
		}
	}
}

// noteEffects records what the instruction at hand does, given the node of all that it reads.
func (b *builder) noteEffects(all nodeID) {
	in, accesses := b.in, b.Accesses(b.in)
	for _, access := range accesses {
		if access.After != nil {
			b.write(access, 0, b.keep(all))
		}
	}
	returnsNothing := in.Result == 0 || b.ValueType(in.Result).Opcode == spv.OpTypeVoid
	switch op := in.Opcode; {
	case op == spv.OpAtomicLoad:
	case op.Class() == spv.ClassAtomic || op == spv.OpImageWrite || op == spv.OpCooperativeMatrixStoreKHR ||
		op == spv.OpCooperativeMatrixStoreNV || op == spv.OpTensorWriteARM:
		b.writeThroughFirstOperand()
	case op == spv.OpKill || op == spv.OpTerminateInvocation || op == spv.OpDemoteToHelperInvocation ||
		op == spv.OpSetMeshOutputsEXT || op.Class() == spv.ClassPrimitive:
		b.addEffect(effect{kind: gates}, all)
	case len(accesses) > 0 && !slices.ContainsFunc(accesses, func(a Access) bool { return a.After == nil }):
	case returnsNothing || op == spv.OpReportIntersectionKHR || op == spv.OpFunctionCall:
		b.addEffect(effect{kind: unnamed}, all)
		b.writeThroughPointers(all)
	case op.Class() == spv.ClassExtension: // as Modf does
		b.writeThroughPointers(all)
	}
}

func (b *builder) writeThroughFirstOperand() {
	target := reflect.FirstOperand(b.in)
	if b.Place(target).Followed() {
		return
	}
	data := b.addWrite(target)
	for id := range reflect.IDs(b.in) {
		if id != target {
			b.connectAll(b.list(b.value(id)), data)
		}
	}
}

func (b *builder) writeThroughPointers(data nodeID) {
	for id := range reflect.IDs(b.in) {
		class := b.ValueType(id).StorageClass
		if class.Known && class.V != spv.StorageClassInput && !b.Place(id).Followed() {
			b.addWrite(id, data)
		}
	}
}
