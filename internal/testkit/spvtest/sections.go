package spvtest

import (
	"slices"
	"strconv"
	"strings"

	spv "github.com/spvdb/spvdb/spvparse"
)

// The sections of a module, in order.
const (
	capabilities = iota
	extensions
	imports
	memoryModel
	entryPoints
	modes
	sources
	names
	annotations
	declarations
	code
	sectionCount
)

var sectionsByOpcode = map[spv.Opcode]int{
	spv.OpCapability: capabilities, spv.OpExtension: extensions, spv.OpExtInstImport: imports, spv.OpMemoryModel: memoryModel,
	spv.OpEntryPoint: entryPoints, spv.OpExecutionMode: modes, spv.OpExecutionModeId: modes,
	spv.OpName: names, spv.OpMemberName: names, spv.OpLine: code, spv.OpNoLine: code,
}

func (s statement) isGlobalVariable() bool {
	return (s.opcode == spv.OpVariable || s.opcode == spv.OpUntypedVariableKHR) && s.rest[1] != "Function"
}

func (s statement) section() int {
	switch section, listed := sectionsByOpcode[s.opcode]; {
	case listed:
		return section
	case s.opcode.Class() == spv.ClassDebug:
		return sources
	case s.opcode.Class() == spv.ClassAnnotation:
		return annotations
	case strings.HasPrefix(s.opcode.String(), "OpType") || s.opcode.Class() == spv.ClassConstantCreation || s.isGlobalVariable():
		return declarations
	}
	return code
}

// arrange sorts statements into sections. A function may be written inside another.
func arrange(list []statement) (sections [sectionCount][]statement) {
	var open [][]statement
	for _, s := range list {
		isNamed := s.isGlobalVariable() || slices.Contains([]spv.Opcode{spv.OpTypeStruct, spv.OpFunction, spv.OpSpecConstant}, s.opcode)
		if isNamed && !strings.HasPrefix(s.result, "%_") {
			sections[names] = append(sections[names], statement{"", spv.OpName, []string{s.result, strconv.Quote(s.result[1:])}})
		}
		if s.opcode == spv.OpFunction {
			open = append(open, nil)
		}
		switch section, top := s.section(), len(open)-1; {
		case section != code:
			sections[section] = append(sections[section], s)
		case top < 0:
			sections[declarations] = append(sections[declarations], s)
		case s.opcode == spv.OpFunctionEnd:
			sections[code], open = append(append(sections[code], open[top]...), s), open[:top]
		default:
			open[top] = append(open[top], s)
		}
	}
	sections[code] = append(sections[code], slices.Concat(open...)...)
	return sections
}
