package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
	spv "github.com/spvdb/spvdb/spvparse"
)

// adviceForUnset says where a write would mend the use of an unwritten variable.
func (p *pass) adviceForUnset(f *symbolic.Fault, variable spv.ID) string {
	switch def := p.Def(variable); {
	case def == nil || def.Opcode == spv.OpUndef:
		return "give the variable a value where it is declared; unoptimised code would name it"
	case def.Opcode == spv.OpFunctionParameter:
		return "write it first, or make it inout if it is an out parameter; else give the argument a value"
	case p.ValueType(variable).StorageClass.V == spv.StorageClassOutput:
		return "write the output before reading it; it does not hold what is in the attachment"
	}
	if callee, parameter := p.overwritingParameter(f, variable); callee != nil {
		name := cmp.Or(p.DebugName(parameter), parameter.String())
		return fmt.Sprintf("write the out parameter %s on every path through %s, or make it inout: an out parameter drops the argument's value",
			name, p.FunctionLabel(callee))
	}
	return "give it a value where it is declared"
}

// overwritingParameter returns the out parameter that left a variable unwritten, if one did. glslang passes a
// fresh variable for it, and copies that over the argument after the call.
func (p *pass) overwritingParameter(f *symbolic.Fault, variable spv.ID) (*reflect.Function, spv.ID) {
	program, err := p.analyses.Flow()
	if err != nil {
		return nil, 0
	}
	reader := program.FunctionAt(f.Source.Position())
	if reader == nil {
		return nil, 0
	}
	for _, call := range slices.Backward(reader.Calls) {
		isElsewhere := f.Condition != nil && program.FunctionAt(f.Condition.Position()) == reader
		if call.Opaque() || call.Position() > f.Source.Position() || isElsewhere {
			continue
		}
		for i, argument := range call.Arguments {
			isFresh, isCopied := reflect.IsTemporary(p.DebugName(argument)) || argument != variable, argument == variable
			for user := range program.Users(argument) {
				isFresh = isFresh && user.Opcode != spv.OpStore
				for store := range program.Users(user.Result) {
					isCopied = isCopied || user.Opcode == spv.OpLoad && store.Opcode == spv.OpStore && p.Root(reflect.FirstOperand(store)) == variable
				}
			}
			if isFresh && isCopied {
				return call.Callee.Function, call.Callee.Parameters[i]
			}
		}
	}
	return nil, 0
}
