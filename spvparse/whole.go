package spvparse

// checkWhole catches a file that was cut off between two instructions.
func checkWhole(m *Module) *Error {
	var open *Instruction
	var hasMemoryModel bool
	var undefined *Error
	mustDefine := func(in *Instruction, role string, id ID) {
		if undefined == nil && m.Def(id) == nil {
			undefined = errorAt(in.Offset(), "cut off or damaged: %s %v is never defined", role, id)
		}
	}
	for i := range m.Instructions {
		switch in := &m.Instructions[i]; in.Opcode {
		case OpMemoryModel:
			hasMemoryModel = true
		case OpEntryPoint:
			mustDefine(in, "entry point", As[InstEntryPoint](in).EntryPoint)
		case OpGraphEntryPointARM:
			mustDefine(in, "entry point", in.Typed().(InstGraphEntryPointARM).Graph)
		case OpFunctionCall:
			mustDefine(in, "called function", As[InstFunctionCall](in).Function)
		case OpFunction, OpGraphARM:
			if open != nil {
				return errorAt(in.Offset(), "%v starts inside %v", in.Result, open.Result)
			}
			open = in
		case OpFunctionEnd, OpGraphEndARM:
			if open == nil {
				return errorAt(in.Offset(), "%v closes nothing", in.Opcode)
			}
			open = nil
		}
	}
	switch {
	case !hasMemoryModel:
		return errorAt(len(m.words), "cut off or damaged: no OpMemoryModel")
	case open != nil:
		return errorAt(len(m.words), "cut off: the %v of %v at word %d is never closed", open.Opcode, open.Result, open.Offset())
	}
	return undefined
}
