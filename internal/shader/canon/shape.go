package canon

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// shape is a quick hash of an instruction, which depends on no id. It orders and ranks, and never
// decides that two things are equal.
type shape uint64

func (s shape) with(value shape) shape {
	const goldenRatio = 0x9e3779b97f4a7c15
	s = (s ^ value) * goldenRatio
	return s ^ s>>29 + 1
}

// shapeOf mixes an instruction's opcode and literals with the shapes of the ids that it uses.
func shapeOf(in *spv.Instruction, ofID func(spv.ID) shape) shape {
	s := shape(0).with(shape(in.Opcode))
	operands := in.Operands()
	for i := range operands.Len() {
		switch op := operands.At(i); {
		case op.Kind() == spv.KindIdResult:
		case op.Kind().IsID():
			s = s.with(ofID(op.ID()))
		default:
			for _, word := range op.Words() {
				s = s.with(shape(word))
			}
		}
	}
	return s
}

func noShape(spv.ID) shape { return 0 }

// decoratedShape is [shapeOf] with what is attached. It does not follow a pointer that may be
// declared forward, as what that leads to comes before it or after, as the compiler likes.
func (o *outline) decoratedShape(in *spv.Instruction, ofID func(spv.ID) shape) shape {
	if in.Opcode == spv.OpTypePointer && spv.As[spv.InstTypePointer](in).StorageClass == spv.StorageClassPhysicalStorageBuffer {
		return 0
	}
	s := shapeOf(in, ofID)
	if o.node(in).lastAttached != 0 {
		for _, attached := range o.attachedTo(in) {
			s = s.with(shapeOf(attached, noShape))
		}
	}
	return s
}

// unreachedRoots returns what counts and is not yet written, such as unused bindings, by shape.
func (w *writer) unreachedRoots() []*spv.Instruction {
	roots := slices.DeleteFunc(w.roots, func(root *spv.Instruction) bool { return w.node(root).number != 0 })
	if len(roots) < 2 {
		return roots
	}
	w.findShapes()
	for i, entryPoint := range w.entryPoints {
		for listed := range reflect.IDs(entryPoint) {
			if def := w.Def(listed); def != nil {
				w.shapes[def.Position()] = w.shapes[def.Position()].with(shape(i))
			}
		}
	}
	slices.SortStableFunc(roots, func(a, b *spv.Instruction) int {
		return cmp.Compare(w.shapes[a.Position()], w.shapes[b.Position()])
	})
	return roots
}

// findShapes gives a shape to each instruction that is not yet written. A function's takes in its body.
func (w *writer) findShapes() {
	w.shapes = zeroed(w.shapes, len(w.Instructions))
	var function *spv.Instruction
	for i := range w.Instructions {
		in, n := &w.Instructions[i], w.nodes[i]
		if n.role == roleFunction {
			function = in
		}
		switch {
		case n.number != 0, n.role == roleAttached, n.role == roleIfUsed && in.Result == 0:
		case n.role != roleBody:
			w.shapes[i] = w.decoratedShape(in, w.shapeOfID)
		case w.node(function).number == 0:
			w.shapes[i] = w.decoratedShape(in, w.shapeOfID)
			w.shapes[function.Position()] = w.shapes[function.Position()].with(w.shapes[i])
		}
	}
}

func (w *writer) shapeOfID(id spv.ID) shape {
	def := w.Def(id)
	switch {
	case def == nil:
		return 0
	case w.node(def).number != 0:
		return shape(w.node(def).number)
	case w.node(def).role == roleFunction: // which may come before its caller or after
		return 0
	}
	return w.shapes[def.Position()]
}
