package reflect

import (
	"strings"

	spv "github.com/spvdb/spvdb/spvparse"
)

// role is what reflection does with the instructions of an opcode.
type role uint8

const (
	roleUnknown role = iota // newer than the tables
	roleOther
	roleType
	roleConstant
	roleSpecConstant
	roleVariable
	roleFunction
	roleName
	roleAnnotation
	roleHeading // capabilities, extensions, entry points and modes
	roleSource  // what may name a source file or hold its text
	roleCount
)

var roles = func() (table []role) {
	for op := range spv.Opcodes() {
		table = append(table, make([]role, int(op)+1-len(table))...)
		table[op] = classify(op)
	}
	return table
}()

func roleOf(op spv.Opcode) role {
	if int(op) < len(roles) {
		return roles[op]
	}
	return roleUnknown
}

// classify goes by name for types and constants, as the grammar files vendors' under other classes.
func classify(op spv.Opcode) role {
	spec := op.Spec()
	leadsWith := func(kind spv.Kind) bool { return len(spec.Operands) > 0 && spec.Operands[0].Kind == kind }
	switch {
	case leadsWith(spv.KindIdResult) && strings.HasPrefix(spec.Name, "OpType"):
		return roleType
	case leadsWith(spv.KindIdResultType) && strings.HasPrefix(spec.Name, "OpConstant"):
		return roleConstant
	case leadsWith(spv.KindIdResultType) && strings.HasPrefix(spec.Name, "OpSpecConstant"):
		return roleSpecConstant
	case op == spv.OpVariable || op == spv.OpUntypedVariableKHR:
		return roleVariable
	case op == spv.OpFunction:
		return roleFunction
	case op == spv.OpName || op == spv.OpMemberName:
		return roleName
	case spec.Class == spv.ClassAnnotation:
		return roleAnnotation
	case op == spv.OpSource || op == spv.OpSourceContinued || op == spv.OpLine:
		return roleSource
	case spec.Class == spv.ClassExtension && leadsWith(spv.KindIdResultType):
		return roleSource
	case spec.Class == spv.ClassModeSetting || spec.Class == spv.ClassExtension || op == spv.OpGraphEntryPointARM:
		return roleHeading
	}
	return roleOther
}

// survey is how many instructions have each role, and how far into the module they go, so that the
// later passes allocate once and read only their part.
type survey struct {
	count, end [roleCount]int
	highestID  spv.ID
}

func takeSurvey(parsed *spv.Module) (s survey) {
	inFunction := false
	for i := range parsed.Instructions {
		op := parsed.Instructions[i].Opcode
		s.highestID = max(s.highestID, parsed.Instructions[i].Result)
		r := roleOf(op)
		inFunction = r == roleFunction || inFunction && op != spv.OpFunctionEnd
		if r != roleVariable || !inFunction {
			s.count[r]++
			s.end[r] = i + 1
		}
	}
	return s
}
