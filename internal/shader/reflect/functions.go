package reflect

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Function is a defined or imported function.
type Function struct {
	ID       spv.ID
	Index    int // in Module.Functions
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
	lastUser   *Function // the last one found to name it
	visit      int       // the last traversal that came by
}

func (m *Module) declareFunction(in *spv.Instruction) *Function {
	f, own := m.functions.add(in.Result), m.annotationsOf(whole(in.Result))
	f.ID, f.Name, f.start = in.Result, own.name, in.Position()
	f.Index = len(m.Functions)
	f.readBody(m.Instructions[f.start:])
	for _, d := range own.decorations {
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
	return f
}

// readBody reads from the function's first instruction to its last.
func (f *Function) readBody(rest []spv.Instruction) {
	f.Body = rest
	for i := range rest {
		switch in := &rest[i]; in.Opcode {
		case spv.OpLabel:
			f.Blocks++
		case spv.OpLoopMerge:
			f.Loops++
		case spv.OpFunctionParameter:
			f.parameters = append(f.parameters, in.Result)
		case spv.OpFunctionEnd:
			f.Body = rest[:i+1]
			return
		}
	}
}

// readReferences notes the functions and global variables that f names in any id operand.
func (m *Module) readReferences(f *Function, lastCaller map[spv.ID]*Function) {
	for i := range f.Body {
		in := &f.Body[i]
		if in.Opcode == spv.OpFunctionCall {
			if callee := spv.As[spv.InstFunctionCall](in).Function; lastCaller[callee] != f {
				lastCaller[callee] = f
				f.Callees = append(f.Callees, callee)
			}
		}
		for op := range in.Arguments().All() {
			if op.Kind().IsID() {
				m.noteReference(f, op.ID())
			}
		}
	}
}

func (m *Module) noteReference(f *Function, id spv.ID) {
	slot := m.declared.slot(id)
	if slot == 0 {
		return
	}
	if v := m.variables.at(slot); v != nil && v.lastUser != f && v.position < f.start {
		v.lastUser = f
		f.variables = append(f.variables, v)
	}
	if other := m.functions.at(slot); other != nil && other.lastUser != f {
		other.lastUser = f
		f.reaches = append(f.reaches, other)
	}
}

// callTree returns the roots and all that they reach, callers before their callees. It uses no
// recursion, as a call chain may be as long as the module. visit must differ on every call.
func (m *Module) callTree(visit int, roots ...*Function) []*Function {
	if len(roots) == 0 {
		return nil
	}
	type frame struct {
		function *Function
		next     int
	}
	var calleesFirst []*Function
	stack := append(make([]frame, 0, 8), frame{function: &Function{reaches: roots}})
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
