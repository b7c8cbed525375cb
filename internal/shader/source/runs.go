package source

import (
	"math"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// placeReader decodes the operands that make up a place.
type placeReader struct {
	*reflect.Module
	files map[spv.ID]string
}

func newPlaceReader(m *reflect.Module) placeReader {
	return placeReader{m, map[spv.ID]string{}}
}

// debugInstruction returns the name of an instruction of a debug information set, or "".
func debugInstruction(in *spv.Instruction) string {
	ext, ok := in.ExtInst()
	if !ok || ext.Spec == nil || !reflect.IsDebugInfoSet(ext.Set) {
		return ""
	}
	return ext.Spec.Name
}

// file returns the name that an OpString or a DebugSource gives.
func (r placeReader) file(id spv.ID) string {
	name, seen := r.files[id]
	if seen {
		return name
	}
	def := r.Def(id)
	if def != nil && debugInstruction(def) == "DebugSource" {
		def = r.Def(namedID(def, "File"))
	}
	if def != nil && def.Opcode == spv.OpString {
		name = def.Typed().(spv.InstString).String
	}
	r.files[id] = name
	return name
}

func namedID(in *spv.Instruction, operand string) spv.ID {
	op, ok := in.Arguments().Named(operand)
	if !ok {
		return 0
	}
	return op.ID()
}

// number reads an operand that is a literal in some sets and a constant in others.
func (r placeReader) number(in *spv.Instruction, operand string) int {
	op, ok := in.Arguments().Named(operand)
	if !ok {
		return 0
	}
	value := int64(op.Word())
	if op.Kind().IsID() {
		value = r.Constant(op.ID()).Count().V
	}
	if value > math.MaxInt32 { // compilers write -1 for "none"
		return 0
	}
	return int(value)
}

func (r placeReader) place(in *spv.Instruction, file, line, column string) Place {
	p := Place{File: r.file(namedID(in, file)), Line: r.number(in, line), Column: r.number(in, column)}
	if !p.Known() {
		return Place{}
	}
	return p
}

// readRuns applies the scope that OpLine and DebugLine share: each holds up to the next of its
// kind, its No form, or the end of the block. Where both hold, DebugLine is the finer.
func readRuns(m *reflect.Module) []Run {
	var (
		runs        []Run
		core, debug Place
		inBlock     bool
	)
	reader := newPlaceReader(m)
	for i := range m.Instructions {
		in := &m.Instructions[i]
		switch in.Opcode {
		case spv.OpLine:
			core = reader.place(in, "File", "Line", "Column")
			continue
		case spv.OpNoLine:
			core = Place{}
			continue
		case spv.OpLabel, spv.OpFunctionEnd:
			if inBlock {
				debug = Place{}
			}
			// An OpLine between two blocks is for the second.
			if inBlock && m.Instructions[i-1].Opcode != spv.OpLine {
				core = Place{}
			}
			inBlock = in.Opcode == spv.OpLabel
		case spv.OpExtInst:
			switch debugInstruction(in) {
			case "DebugLine":
				debug = reader.place(in, "Source", "Line Start", "Column Start")
				continue
			case "DebugNoLine":
				debug = Place{}
				continue
			}
		}
		if debug.Known() {
			runs = extend(runs, i, debug)
		} else if core.Known() {
			runs = extend(runs, i, core)
		}
	}
	return runs
}

func extend(runs []Run, position int, p Place) []Run {
	last := len(runs) - 1
	if last >= 0 && runs[last].End == position && runs[last].Place == p {
		runs[last].End++
		return runs
	}
	return append(runs, Run{Start: position, End: position + 1, Place: p})
}
