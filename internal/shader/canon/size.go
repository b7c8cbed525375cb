package canon

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// CodeSize counts the instructions that are not debug ones, nor there only for those.
func CodeSize(m *spv.Module) (n int) {
	for i := range m.Instructions {
		if !isDebug(&m.Instructions[i]) {
			n++
		}
	}
	return n - debugSupport(m)
}

func isDebug(in *spv.Instruction) bool {
	if class := in.Opcode.Class(); class != spv.ClassExtension {
		return class == spv.ClassDebug
	}
	if in.Opcode == spv.OpExtInstImport {
		return isDebugSet(spv.As[spv.InstExtInstImport](in).Name)
	}
	ext, ok := in.ExtInst()
	return ok && isDebugSet(ext.Set)
}

// debugSupport counts the types, constants and extensions that are there only for an extended set of
// debug information, which spells each line number as a constant.
func debugSupport(m *spv.Module) (n int) {
	hasDebugSet, hasOtherNonSemantic := importedSets(m)
	if !hasDebugSet {
		return 0
	}
	const byDebug, byCode = 1, 2
	users := make([]uint8, len(m.Instructions))
	// Backwards, so that a declaration's users are known before it passes them on to its operands.
	for i := range slices.Backward(m.Instructions) {
		in := &m.Instructions[i]
		user := uint8(byCode)
		switch class := in.Opcode.Class(); {
		case class == spv.ClassDebug:
			continue
		case isDebug(in):
			user = byDebug
		case in.Opcode == spv.OpExtension && !hasOtherNonSemantic && servesNonSemanticSets(in):
			n++
		case (class == spv.ClassTypeDeclaration || class == spv.ClassConstantCreation) && users[i] == byDebug,
			users[i] == 0 && isUnsignedConstant(m, in): // a line that glslang made ready and did not use
			user = byDebug
			n++
		}
		for op := range in.Operands().All() {
			if def := m.Def(op.ID()); op.Kind().IsID() && def != nil {
				users[def.Position()] |= user
			}
		}
	}
	return n
}

func isUnsignedConstant(m *spv.Module, in *spv.Instruction) bool {
	t, _ := m.NumberType(in.Type)
	return in.Opcode == spv.OpConstant && t == spv.NumberType{Width: 32}
}

func importedSets(m *spv.Module) (hasDebugSet, hasOtherNonSemantic bool) {
	for i := 0; i < len(m.Instructions) && m.Instructions[i].Opcode != spv.OpMemoryModel; i++ {
		if m.Instructions[i].Opcode != spv.OpExtInstImport {
			continue
		}
		name := m.Instructions[i].Typed().(spv.InstExtInstImport).Name
		if isDebugSet(name) {
			hasDebugSet = true
		} else if spv.IsNonSemantic(name) {
			hasOtherNonSemantic = true
		}
	}
	return hasDebugSet, hasOtherNonSemantic
}

// BodySize counts the instructions in functions that are neither debug ones nor declarations of variables.
func BodySize(m *reflect.Module) (n int) {
	for _, f := range m.Functions {
		for i := range f.Body {
			in := &f.Body[i]
			if in.Opcode != spv.OpVariable && in.Opcode != spv.OpUntypedVariableKHR && !m.IsDebug(in) {
				n++
			}
		}
	}
	return n
}
