package source

import (
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// MainFile returns the file that the compiler was given, as it was spelled. It is empty if the module does not say.
func MainFile(m *reflect.Module) string {
	if !m.HasDebugInfo {
		return ""
	}
	var ofUnits []string
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if in.Opcode == spv.OpFunction && ofUnits != nil {
			break
		}
		if in.Opcode == spv.OpSource {
			if file := stringOf(m, in.Typed().(spv.InstSource).File); file != "" {
				return file
			}
		}
		// The first DebugSource may be an include's.
		if source := m.Def(debugOperand(in, "DebugCompilationUnit", "Source")); source != nil {
			ofUnits = append(ofUnits, stringOf(m, debugOperand(source, "DebugSource", "File")))
		}
	}
	if len(ofUnits) != 1 {
		return ""
	}
	return ofUnits[0]
}

// debugOperand returns 0 for any other instruction.
func debugOperand(in *spv.Instruction, instruction, operand string) spv.ID {
	if debugInstruction(in) != instruction {
		return 0
	}
	return reflect.Operand(in, operand)
}

func stringOf(m *reflect.Module, id spv.ID) string {
	if def := m.Def(id); def != nil && def.Opcode == spv.OpString {
		return def.Typed().(spv.InstString).String
	}
	return ""
}

// Defines returns the macros of the command line, which glslang records along with its debug
// information. One that was given no value has an empty one.
func Defines(m *reflect.Module) map[string]string {
	if !m.HasDebugInfo {
		return nil
	}
	defines := map[string]string{}
	for _, process := range processes(m) {
		if macro, ok := strings.CutPrefix(process, "define-macro "); ok {
			name, value, _ := strings.Cut(macro, "=")
			defines[name] = value
		} else if name, ok := strings.CutPrefix(process, "undef-macro "); ok {
			delete(defines, name)
		}
	}
	return defines
}

// processes lists what was done to a module. SPIR-V 1.0 has no instruction for that, so there it leads the text.
func processes(m *reflect.Module) (all []string) {
	const marker = "// OpModuleProcessed "
	for _, s := range m.Sources {
		if !strings.HasPrefix(s.Text, marker) {
			continue
		}
		for line := range strings.Lines(preamble().FindString(s.Text)) {
			if process, ok := strings.CutPrefix(line, marker); ok {
				all = append(all, strings.TrimRight(process, "\r\n"))
			}
		}
	}
	for i := 0; i < len(m.Instructions) && m.Instructions[i].Opcode != spv.OpFunction; i++ {
		if in := &m.Instructions[i]; in.Opcode == spv.OpModuleProcessed {
			all = append(all, in.Typed().(spv.InstModuleProcessed).Process)
		}
	}
	return all
}
