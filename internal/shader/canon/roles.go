package canon

import (
	"strings"
	"sync"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// role says when an instruction is written to the normal form.
type role uint8

const (
	roleAlways       role = iota // outside functions, and kept whether it is used or not
	roleIfUsed                   // a type, constant, import, local variable or debug instruction
	roleContinuation             // with the type or constant before it
	roleAttached                 // a decoration or execution mode: with its target
	roleHeading                  // a capability, an extension or the memory model
	roleEntryPoint
	roleFunction
	roleBody // with its function
)

// opcodeRoles gives the role that each opcode has outside functions.
var opcodeRoles = sync.OnceValue(func() (table []role) {
	for op := range spv.Opcodes() {
		table = append(table, make([]role, int(op)+1-len(table))...)
		table[op] = classify(op)
	}
	return table
})

// classify goes by name for types and constants, as the grammar files vendors' under other classes.
// What it does not know is always kept.
func classify(op spv.Opcode) role {
	switch op {
	case spv.OpCapability, spv.OpExtension, spv.OpMemoryModel:
		return roleHeading
	case spv.OpEntryPoint:
		return roleEntryPoint
	case spv.OpFunction, spv.OpGraphARM:
		return roleFunction
	case spv.OpExecutionMode, spv.OpExecutionModeId:
		return roleAttached
	case spv.OpExtInstImport, spv.OpUndef, spv.OpTypeForwardPointer:
		return roleIfUsed
	case spv.OpDecorationGroup, spv.OpGroupDecorate, spv.OpGroupMemberDecorate:
		return roleAlways
	}
	spec := op.Spec()
	declares := strings.HasPrefix(spec.Name, "OpType") || strings.HasPrefix(spec.Name, "OpConstant") ||
		strings.HasPrefix(spec.Name, "OpSpecConstant")
	switch {
	case declares && strings.Contains(spec.Name, "Continued"):
		return roleContinuation
	case declares || spec.Class == spv.ClassDebug:
		return roleIfUsed
	case spec.Class == spv.ClassAnnotation:
		return roleAttached
	}
	return roleAlways
}

func isDebugSet(name string) bool { return reflect.IsDebugInfoSet(name) }

func isDebugOrNonSemanticSet(name string) bool { return isDebugSet(name) || spv.IsNonSemantic(name) }

func isExtended(op spv.Opcode) bool {
	return op == spv.OpExtInst || op == spv.OpExtInstWithForwardRefsKHR
}

func servesNonSemanticSets(extension *spv.Instruction) bool {
	name := spv.As[spv.InstExtension](extension).Name
	return name == "SPV_KHR_non_semantic_info" || name == "SPV_KHR_relaxed_extended_instruction"
}

// isSeenFromOutside reports whether a decoration gives its target an effect though no instruction uses it.
func isSeenFromOutside(decoration *spv.Instruction) bool {
	if decoration.Opcode != spv.OpDecorate {
		return false
	}
	switch spv.Decoration(decoration.Operands().At(1).Word()) {
	case spv.DecorationBuiltIn, spv.DecorationSpecId, spv.DecorationLinkageAttributes:
		return true
	}
	return false
}
