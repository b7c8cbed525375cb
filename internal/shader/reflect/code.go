package reflect

import (
	"iter"
	"slices"
	"sort"
	"strings"

	spv "github.com/spvdb/spvdb/spvparse"
)

// How the analyses read an instruction. Where the opcode is known, spv.As gives its operands. These
// are for a family of opcodes, and for an instruction that ends in a list, which spv.As would allocate.

// Operand returns the id operand with this name in the grammar, or 0.
func Operand(in *spv.Instruction, name string) spv.ID {
	if op, ok := in.Arguments().Named(name); ok {
		return op.ID()
	}
	return 0
}

// FirstOperand returns what an instruction works on, or 0: the operand of a unary one, the image of
// an image instruction, the pointer of an atomic or a store.
func FirstOperand(in *spv.Instruction) spv.ID {
	if arguments := in.Arguments(); arguments.Len() > 0 {
		return arguments.At(0).ID()
	}
	return 0
}

// BinaryOperands returns the first two operands, for which the grammar has many names. right is 0
// for a unary instruction.
func BinaryOperands(in *spv.Instruction) (left, right spv.ID) {
	if arguments := in.Arguments(); arguments.Len() > 1 {
		right = arguments.At(1).ID()
	}
	return FirstOperand(in), right
}

// IDs yields the instruction's id operands, its result and result type aside.
func IDs(in *spv.Instruction) iter.Seq[spv.ID] {
	return func(yield func(spv.ID) bool) {
		arguments := in.Arguments()
		for i := range arguments.Len() {
			if op := arguments.At(i); op.Kind().IsID() && !yield(op.ID()) {
				return
			}
		}
	}
}

// Literals yields the operands that are not ids, such as the indexes of an OpCompositeExtract.
func Literals(in *spv.Instruction) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		arguments := in.Arguments()
		for i := range arguments.Len() {
			if op := arguments.At(i); !op.Kind().IsID() && !yield(op.Word()) {
				return
			}
		}
	}
}

// PhiInputs yields each value of an OpPhi with the label of the block that it comes from.
func PhiInputs(phi *spv.Instruction) iter.Seq2[spv.ID, spv.ID] {
	return func(yield func(value, parent spv.ID) bool) {
		pairs := phi.Arguments()
		for i := 0; i+1 < pairs.Len(); i += 2 {
			if !yield(pairs.At(i).ID(), pairs.At(i+1).ID()) {
				return
			}
		}
	}
}

// MixesComponents reports whether a component of the result may come from other components of the operands.
func MixesComponents(ext spv.ExtInst) bool {
	switch ext.String() {
	case "Cross", "Normalize", "FaceForward", "Reflect", "Refract":
		return true
	}
	return ext.Set != "GLSL.std.450"
}

// GLSLName returns the name of an instruction of GLSL.std.450, and "" for any other.
func GLSLName(in *spv.Instruction) string {
	if in.Opcode != spv.OpExtInst {
		return ""
	}
	if ext, _ := in.ExtInst(); ext.Set == "GLSL.std.450" && ext.Spec != nil {
		return ext.Spec.Name
	}
	return ""
}

// Inputs returns the ids that an instruction computes with, which leaves out an extended instruction's set.
func Inputs(in *spv.Instruction) []spv.ID {
	ids := slices.Collect(IDs(in))
	if in.Opcode == spv.OpExtInst {
		return ids[1:]
	}
	return ids
}

// IsDebugInfoSet reports whether the extended instruction set with this name describes the source.
func IsDebugInfoSet(name string) bool { return strings.Contains(name, "DebugInfo") }

// IsDebug reports whether an instruction of a function's body only describes the source.
func (m *Module) IsDebug(in *spv.Instruction) bool {
	switch in.Opcode {
	case spv.OpLine, spv.OpNoLine:
		return true
	case spv.OpExtInst, spv.OpExtInstWithForwardRefsKHR:
		return len(m.debugSets) > 0 && slices.Contains(m.debugSets, FirstOperand(in))
	}
	return false
}

// FunctionAt returns the function that holds the instruction at this position, or nil.
func (m *Module) FunctionAt(position int) *Function {
	after := sort.Search(len(m.Functions), func(i int) bool { return m.Functions[i].start > position })
	if after == 0 {
		return nil
	}
	if f := m.Functions[after-1]; position < f.start+len(f.Body) {
		return f
	}
	return nil
}
