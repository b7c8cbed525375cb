package spvparse

import (
	"fmt"
	"iter"
	"sort"
	"strconv"
	"strings"
)

// Version is a SPIR-V version as the header encodes it: 0x00010300 is 1.3.
type Version uint32

func (v Version) String() string { return fmt.Sprintf("%d.%d", uint8(v>>16), uint8(v>>8)) }

// Generator is the registered number of the tool that wrote a module.
type Generator uint16

// String returns the vendor and tool, or the number when it is not registered.
func (g Generator) String() string {
	if int(g) < len(generatorNames) && generatorNames[g] != "" {
		return generatorNames[g]
	}
	return strconv.Itoa(int(g))
}

// Availability says what makes an instruction or enumerant legal.
type Availability struct {
	Version      Version      // first core version with it; 0 when it is in none
	LastVersion  Version      // last core version with it; 0 when it was never removed
	Capabilities []Capability // any one enables it; for a capability, the ones it implies
	Extensions   []string     // any one adds it
	Provisional  bool
}

// Class is the grammar's grouping of instructions.
type Class string

// Quantifier says how often an operand occurs.
type Quantifier uint8

// The quantifiers.
const (
	One Quantifier = iota
	Optional
	Repeated
)

func (q Quantifier) String() string { return [...]string{"one", "optional", "repeated"}[q] }

// OperandSpec describes one operand of an instruction or parameter of an enumerant.
type OperandSpec struct {
	Kind       Kind
	Quantifier Quantifier
	Name       string // empty when the grammar gives none
}

// InstructionSpec describes a core or extended instruction.
type InstructionSpec struct {
	Name     string
	Number   uint32
	Class    Class // empty for an extended instruction
	Aliases  []string
	Operands []OperandSpec
	Availability
}

// Opcode identifies a core instruction.
type Opcode uint16

// Spec returns the opcode's grammar entry, or nil when it is newer than the tables.
func (op Opcode) Spec() *InstructionSpec {
	if int(op) < len(opcodeSpecs) {
		return opcodeSpecs[op]
	}
	return nil
}

// Class returns the opcode's class, or "" when it is newer than the tables.
func (op Opcode) Class() Class {
	if spec := op.Spec(); spec != nil {
		return spec.Class
	}
	return ""
}

// String returns the opcode's name, or its number when it is newer than the tables.
func (op Opcode) String() string {
	if spec := op.Spec(); spec != nil {
		return spec.Name
	}
	return strconv.Itoa(int(op))
}

// Opcodes yields every opcode of the tables in rising order.
func Opcodes() iter.Seq[Opcode] {
	return func(yield func(Opcode) bool) {
		for op, spec := range &opcodeSpecs {
			if spec != nil && !yield(Opcode(op)) {
				return
			}
		}
	}
}

// ExtSetSpec describes an extended instruction set.
type ExtSetSpec struct {
	Name         string // as imported; a name that ends in a dot is followed by a version number
	Instructions []InstructionSpec
}

// ExtSets yields every extended instruction set of the tables.
func ExtSets() iter.Seq[*ExtSetSpec] {
	return func(yield func(*ExtSetSpec) bool) {
		for i := range extSetSpecs {
			if !yield(&extSetSpecs[i]) {
				return
			}
		}
	}
}

func lookupExtSet(name string) *ExtSetSpec {
	for _, wanted := range []string{name, strings.TrimRight(name, "0123456789")} {
		for set := range ExtSets() {
			if set.Name == wanted {
				return set
			}
		}
	}
	return nil
}

func (s *ExtSetSpec) instruction(number uint32) *InstructionSpec {
	if s == nil {
		return nil
	}
	list := s.Instructions
	i := sort.Search(len(list), func(i int) bool { return list[i].Number >= number })
	if i == len(list) || list[i].Number != number {
		return nil
	}
	return &s.Instructions[i]
}

// IsNonSemantic reports whether an imported set promises that its instructions have no effect
// on the module's meaning and take only ids.
func IsNonSemantic(set string) bool { return strings.HasPrefix(set, "NonSemantic.") }
