package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/suggest"
	spv "github.com/spvdb/spvdb/spvparse"
)

// instruction is what a name in a pattern stands for.
type instruction struct {
	name     string
	opcodes  []spv.Opcode
	extended []*spv.InstructionSpec // of each set that has the name; nil for a core instruction
	operands []spv.OperandSpec      // without the result and its type
}

// instructions has the core names, with and without Op, and then the extended ones, all in lower case.
var instructions = sync.OnceValue(func() map[string]*instruction {
	named := map[string]*instruction{}
	var extenders []spv.Opcode
	for op := range spv.Opcodes() {
		spec := op.Spec()
		in := &instruction{name: strings.TrimPrefix(spec.Name, "Op"), opcodes: []spv.Opcode{op}}
		in.operands = slices.DeleteFunc(slices.Clone(spec.Operands), func(o spv.OperandSpec) bool {
			return o.Kind == spv.KindIdResult || o.Kind == spv.KindIdResultType
		})
		if slices.ContainsFunc(in.operands, func(o spv.OperandSpec) bool { return o.Kind == spv.KindLiteralExtInstInteger }) {
			extenders = append(extenders, op)
		}
		for _, name := range append([]string{spec.Name}, spec.Aliases...) {
			named[strings.ToLower(name)], named[strings.ToLower(strings.TrimPrefix(name, "Op"))] = in, in
		}
	}
	for set := range spv.ExtSets() {
		for i := range set.Instructions {
			spec := &set.Instructions[i]
			key := strings.ToLower(spec.Name)
			if named[key] == nil {
				named[key] = &instruction{name: spec.Name, opcodes: extenders, operands: spec.Operands}
			}
			if in := named[key]; in.opcodes[0] == extenders[0] {
				in.extended = append(in.extended, spec)
			}
		}
	}
	return named
})

func instructionNamed(name string) (*instruction, error) {
	if in := instructions()[strings.ToLower(name)]; in != nil {
		return in, nil
	}
	var names []string
	for _, in := range instructions() {
		names = append(names, in.name)
	}
	slices.Sort(names)
	return nil, fmt.Errorf("there is no instruction %s%s", name, suggest.Hint(strings.TrimPrefix(name, "Op"), slices.Compact(names)))
}

// hasVaryingLength reports whether the operand can stand for several, or bring others with it.
func hasVaryingLength(o spv.OperandSpec) bool {
	return o.Quantifier == spv.Repeated || o.Kind == spv.KindLiteralSpecConstantOpInteger ||
		slices.ContainsFunc(o.Kind.Spec().Enumerants, func(e spv.EnumerantSpec) bool { return len(e.Parameters) > 0 })
}

// slot returns the grammar's operand at an index, or nil if that depends on the operands before it.
func (in *instruction) slot(index int) *spv.OperandSpec {
	for i := range in.operands {
		switch o := &in.operands[i]; {
		case o.Kind.Spec().Shape == spv.ShapePair:
			return nil
		case i == index || o.Quantifier == spv.Repeated:
			return o
		case hasVaryingLength(*o):
			return nil
		}
	}
	return nil
}

func (in *instruction) endsInList() bool {
	return len(in.operands) > 0 && in.operands[len(in.operands)-1].Quantifier == spv.Repeated
}

func (in *instruction) checkCount(count int, open bool) error {
	least := 0
	var names []string
	for _, o := range in.operands {
		name := strings.Join(strings.Fields(o.Name), " ")
		if name == "" {
			name = o.Kind.String()
		}
		switch o.Quantifier {
		case spv.One:
			least++
		case spv.Optional:
			name = "[" + name + "]"
		case spv.Repeated:
			name += "..."
		}
		names = append(names, name)
	}
	if (count >= least || open) && (count <= len(in.operands) || slices.ContainsFunc(in.operands, hasVaryingLength)) {
		return nil
	}
	return fmt.Errorf("%s(%s) is given %s", in.name, strings.Join(names, ", "), render.Count(count, "operand"))
}

// enumOf returns the enum whose names can be given for an operand, or KindUnknown.
func enumOf(slot *spv.OperandSpec) spv.Kind {
	switch {
	case slot == nil:
	case slot.Kind == spv.KindIdScope:
		return spv.KindScope
	case slot.Kind == spv.KindIdMemorySemantics:
		return spv.KindMemorySemantics
	case len(slot.Kind.Spec().Enumerants) > 0:
		return slot.Kind
	}
	return spv.KindUnknown
}

// enumerantNamed takes a name of any enum where the operand's kind is not fixed, as in Decorate(_, BuiltIn, Position).
func enumerantNamed(name string, slot *spv.OperandSpec) (term, error) {
	var meanings alternatives
	var names []string
	for kind := range spv.Kinds() {
		if slot != nil && kind != enumOf(slot) {
			continue
		}
		if e := kind.Lookup(name); e != nil {
			meanings = append(meanings, enumerant{kind, e.Value})
		}
		for _, e := range kind.Spec().Enumerants {
			names = append(names, e.Name)
		}
	}
	switch {
	case meanings == nil && enumOf(slot) == spv.KindUnknown:
		return nil, fmt.Errorf("%s is no number or name", name)
	case meanings == nil:
		return nil, fmt.Errorf("there is no %v %s%s", enumOf(slot), name, suggest.Hint(name, names))
	case slot == nil:
		if in, err := instructionNamed(name); err == nil {
			return operation{instruction: in, open: true}, nil
		}
	}
	return meanings, nil
}

// checkFit refuses a term that no instruction could have as this operand.
func checkFit(t term, slot *spv.OperandSpec) error {
	if slot == nil || slot.Kind.IsID() {
		return nil
	}
	switch t.(type) {
	case operation, anyConstant, truth:
		return errors.New("an instruction or constant stands where the grammar has a " + slot.Kind.String())
	}
	return nil
}

// commutes reports whether the first two operands can change places. The grammar does not say.
func commutes(in *spv.Instruction) bool {
	switch in.Opcode {
	case spv.OpIAdd, spv.OpFAdd, spv.OpIMul, spv.OpFMul, spv.OpDot, spv.OpSDot, spv.OpUDot, spv.OpFmaKHR,
		spv.OpIAddCarry, spv.OpUMulExtended, spv.OpSMulExtended, spv.OpBitwiseAnd, spv.OpBitwiseOr, spv.OpBitwiseXor,
		spv.OpLogicalAnd, spv.OpLogicalOr, spv.OpLogicalEqual, spv.OpLogicalNotEqual, spv.OpIEqual, spv.OpINotEqual,
		spv.OpFOrdEqual, spv.OpFUnordEqual, spv.OpFOrdNotEqual, spv.OpFUnordNotEqual, spv.OpOrdered, spv.OpUnordered,
		spv.OpPtrEqual, spv.OpPtrNotEqual:
		return true
	}
	ext, _ := in.ExtInst()
	if ext.Spec == nil {
		return false
	}
	name := strings.ToLower(ext.Spec.Name)
	return strings.HasSuffix(name, "min") || strings.HasSuffix(name, "max") || name == "fma" || name == "distance"
}
