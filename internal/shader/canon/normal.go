package canon

import (
	"slices"
	"sync"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// writer writes a module's normal form: its own instructions, in the order in which a breadth-first
// walk from the entry points meets them, with ids numbered in that order too.
//
// Nothing is rewritten or merged, and only what has no effect is left out. So two modules with one
// normal form are the same shader. A poor choice of order can only keep equal modules apart.
type writer struct {
	outline
	data      []byte
	count     uint32
	queue     []*spv.Instruction // mentioned, and not yet written
	undefined map[spv.ID]uint32
	shapes    []shape // by position; only for the order of what no entry point reaches
	listed    []uint32
}

var writers = sync.Pool{New: func() any { return new(writer) }}

// normalForm returns bytes that are good until the next call.
func (w *writer) normalForm(m *spv.Module, ignoresSet func(string) bool) []byte {
	w.read(m, ignoresSet)
	w.count, w.undefined = 0, nil
	w.data = appendWords(w.data[:0], uint32(m.Version), m.Schema)
	for _, heading := range sortedOnce(w.headings) {
		w.write(heading)
	}
	slices.SortStableFunc(w.entryPoints, compareLiterals)
	for _, entryPoint := range w.entryPoints {
		w.number(reflect.Operand(entryPoint, "Entry Point"))
	}
	w.drain()
	for _, root := range w.unreachedRoots() {
		if root.Result == 0 {
			w.write(root)
		} else {
			w.number(root.Result)
		}
		w.drain()
	}
	for _, entryPoint := range w.entryPoints {
		w.writeEntryPoint(entryPoint)
	}
	w.drain()
	return w.data
}

// writeEntryPoint takes the interface for a set.
func (w *writer) writeEntryPoint(in *spv.Instruction) {
	entryPoint := spv.As[spv.InstEntryPoint](in)
	w.listed = w.listed[:0]
	for _, variable := range entryPoint.Interface {
		w.listed = append(w.listed, w.number(variable))
	}
	slices.Sort(w.listed)
	function := w.number(entryPoint.EntryPoint)
	w.data = appendWords(w.data, uint32(in.Opcode), uint32(len(in.Words())), uint32(entryPoint.ExecutionModel), function)
	w.data = append(append(w.data, entryPoint.Name...), 0)
	w.data = appendWords(w.data, w.listed...)
}

func (w *writer) drain() {
	for i := 0; i < len(w.queue); i++ {
		in := w.queue[i]
		w.writeDecorated(in)
		if w.node(in).role == roleFunction {
			w.writeBody(in)
			continue
		}
		for next := in.Position() + 1; next < len(w.nodes) && w.nodes[next].role == roleContinuation; next++ {
			w.write(&w.Instructions[next])
		}
	}
	w.queue = w.queue[:0]
}

func (w *writer) writeBody(function *spv.Instruction) {
	for position := function.Position() + 1; ; position++ {
		in := &w.Instructions[position]
		if w.nodes[position].role == roleBody {
			w.writeDecorated(in)
		}
		if endsFunction(in) {
			return
		}
	}
}

func (w *writer) writeDecorated(in *spv.Instruction) {
	w.write(in)
	if w.node(in).lastAttached == 0 {
		return
	}
	for _, attached := range w.attachedTo(in) {
		w.write(attached)
	}
}

func (w *writer) write(in *spv.Instruction) {
	data := appendWords(w.data, uint32(in.Opcode), uint32(len(in.Words())))
	operands := in.Operands()
	for i := range operands.Len() {
		if op := operands.At(i); op.Kind().IsID() {
			data = appendWords(data, w.number(op.ID()))
		} else {
			data = appendWords(data, op.Words()...)
		}
	}
	w.data = data
}

// number returns an id's number in the normal form. The first mention of a declaration queues it.
func (w *writer) number(id spv.ID) uint32 {
	def := w.Def(id)
	if def == nil {
		return w.numberUndefined(id)
	}
	n := w.node(def)
	if n.number == 0 {
		w.count++
		n.number = w.count
		if n.role != roleBody {
			w.queue = append(w.queue, def)
		}
	}
	return n.number
}

func (w *writer) numberUndefined(id spv.ID) uint32 {
	if w.undefined == nil {
		w.undefined = map[spv.ID]uint32{}
	}
	if w.undefined[id] == 0 {
		w.count++
		w.undefined[id] = w.count
	}
	return w.undefined[id]
}
