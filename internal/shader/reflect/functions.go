package reflect

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Function is a defined or imported function.
type Function struct {
	ID       spv.ID
	Name     string
	Body     []spv.Instruction // from OpFunction to OpFunctionEnd
	Blocks   int
	Loops    int
	Linkage  maybe.Value[spv.LinkageType]
	LinkName string
	Callees  []spv.ID // each once

	start      int
	parameters []spv.ID
	reaches    []*Function // called, or named by any other operand
	variables  []*Variable
	touches    []touch
	visit      int // the last traversal that came by
}

func (m *Module) declareFunction(in *spv.Instruction) *Function {
	f := &Function{ID: in.Result, Name: m.annotationsOf(whole(in.Result)).name, start: in.Position()}
	for _, d := range m.annotationsOf(whole(f.ID)).decorations {
		if d.Kind != spv.DecorationLinkageAttributes {
			continue
		}
		for op := range d.Arguments.All() {
			if op.Kind() == spv.KindLinkageType {
				f.Linkage = maybe.Of(spv.LinkageType(op.Word()))
			} else {
				f.LinkName = op.String()
			}
		}
	}
	m.Functions = append(m.Functions, f)
	m.functions[f.ID] = f
	return f
}

func (f *Function) add(in *spv.Instruction) {
	switch in.Opcode {
	case spv.OpLabel:
		f.Blocks++
	case spv.OpLoopMerge:
		f.Loops++
	case spv.OpFunctionParameter:
		f.parameters = append(f.parameters, in.Result)
	}
}

// readReferences notes the functions and global variables that f names in any id operand.
func (m *Module) readReferences(f *Function, lastUser, lastCaller map[spv.ID]*Function) {
	for i := range f.Body {
		in := &f.Body[i]
		if in.Opcode == spv.OpFunctionCall {
			if callee := in.Typed().(spv.InstFunctionCall).Function; lastCaller[callee] != f {
				lastCaller[callee] = f
				f.Callees = append(f.Callees, callee)
			}
		}
		for op := range in.Arguments().All() {
			if !op.Kind().IsID() {
				continue
			}
			def := m.Def(op.ID())
			if def == nil || def.Opcode != spv.OpFunction && (def.Position() >= f.start || def.Opcode.Class() != spv.ClassMemory) || lastUser[def.Result] == f {
				continue
			}
			lastUser[def.Result] = f
			if v := m.variables.get(def.Result); v != nil {
				f.variables = append(f.variables, v)
			} else if other := m.functions[def.Result]; other != nil {
				f.reaches = append(f.reaches, other)
			}
		}
	}
}

// callTree returns the roots and all that they reach, callers before their callees. It uses no
// recursion, as a call chain may be as long as the module. visit must differ on every call.
func (m *Module) callTree(visit int, roots ...*Function) []*Function {
	type frame struct {
		function *Function
		next     int
	}
	var calleesFirst []*Function
	stack := []frame{{function: &Function{reaches: roots}}}
	for len(stack) > 0 && m.spend(1) {
		top := &stack[len(stack)-1]
		if top.next == len(top.function.reaches) {
			if stack = stack[:len(stack)-1]; len(stack) > 0 {
				calleesFirst = append(calleesFirst, top.function)
			}
			continue
		}
		callee := top.function.reaches[top.next]
		if top.next++; callee.visit != visit {
			callee.visit = visit
			stack = append(stack, frame{function: callee})
		}
	}
	slices.Reverse(calleesFirst)
	return calleesFirst
}
