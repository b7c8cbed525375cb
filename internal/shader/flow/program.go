// Package flow works out what a module's code does: where control can go, where values come from,
// and which invocations can disagree about either.
//
// A [Program] holds the control flow. [Memory] adds what each load can see, and [Graph] what each
// value depends on. Calls are summarised and never expanded, and nothing recurses on a depth that
// the module controls.
package flow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Program is the control flow of one module. It is not safe for concurrent use.
type Program struct {
	*reflect.Module
	Functions []*Function // in the order of declaration
	// CalleesFirst has each function after all that it calls, recursive calls aside.
	CalleesFirst []*Function

	blocks  []Block
	blockAt []int32 // by position: an index into blocks, plus one
	uses    *useIndex
	budget
}

// Function is a function's control flow graph.
type Function struct {
	*reflect.Function
	Parameters []spv.ID
	Blocks     []*Block // as laid out, the entry first; empty for an imported function
	// Order has the reachable blocks in reverse postorder: each before its successors, back edges aside.
	Order   []*Block
	Loops   []*Loop // each after the loop around it
	Calls   []*Call // that it makes, by position
	Callers []*Call

	hasPostDominators bool
}

// Call is one OpFunctionCall.
type Call struct {
	*spv.Instruction
	Block     *Block
	Callee    *Function
	Arguments []spv.ID
	Recursive bool // it closes a cycle of calls
}

// Opaque reports whether the analyses cannot look into the call.
func (c *Call) Opaque() bool {
	return c.Recursive || len(c.Callee.Blocks) == 0 || len(c.Arguments) != len(c.Callee.Parameters)
}

// Analyse builds the control flow graph of every function. It fails if blocks are missing or malformed.
func Analyse(m *reflect.Module) (*Program, error) {
	p := &Program{Module: m, blockAt: make([]int32, len(m.Instructions)), budget: newBudget(len(m.Instructions))}
	p.declareFunctions()
	return Bounded(func() (*Program, error) {
		for _, f := range p.Functions {
			if err := p.analyseFunction(f); err != nil {
				return nil, fmt.Errorf("the control flow of function %s is broken: %w", f.label(), err)
			}
		}
		p.orderCalls()
		return p, nil
	})
}

func (p *Program) declareFunctions() {
	functions := make([]Function, len(p.Module.Functions))
	p.Functions = make([]*Function, len(functions))
	blocks := 0
	for i, declared := range p.Module.Functions {
		functions[i] = Function{Function: declared}
		p.Functions[i] = &functions[i]
		blocks += declared.Blocks
	}
	p.blocks = make([]Block, 0, blocks)
}

func (p *Program) analyseFunction(f *Function) error {
	if err := p.splitBlocks(f); err != nil || len(f.Blocks) == 0 {
		return err
	}
	if err := p.linkBlocks(f); err != nil {
		return err
	}
	search := f.findDominators()
	f.markLive()
	p.findLoops(f, search)
	return nil
}

func (f *Function) label() string { return cmp.Or(f.SourceName(), f.ID.String()) }

// Function returns the function that id defines, or nil.
func (p *Program) Function(id spv.ID) *Function {
	def := p.Def(id)
	if def == nil || def.Opcode != spv.OpFunction {
		return nil
	}
	return p.FunctionAt(def.Position())
}

// FunctionAt returns the function that holds the instruction at this position, or nil.
func (p *Program) FunctionAt(position int) *Function {
	if f := p.Module.FunctionAt(position); f != nil {
		return p.Functions[f.Index]
	}
	return nil
}

// BlockAt returns the block that holds the instruction at this position, or nil.
func (p *Program) BlockAt(position int) *Block {
	if index := p.blockAt[position]; index > 0 {
		return &p.blocks[index-1]
	}
	return nil
}

// Block returns the block that id labels, or nil.
func (p *Program) Block(id spv.ID) *Block {
	if def := p.Def(id); def != nil && def.Opcode == spv.OpLabel {
		return p.BlockAt(def.Position())
	}
	return nil
}

// CallAt returns the call that the instruction makes, or nil if it is no OpFunctionCall.
func (p *Program) CallAt(in *spv.Instruction) *Call {
	block := p.BlockAt(in.Position())
	if in.Opcode != spv.OpFunctionCall || block == nil {
		return nil
	}
	calls := block.Function.Calls
	i, _ := slices.BinarySearchFunc(calls, in.Position(), func(c *Call, position int) int { return c.Position() - position })
	return calls[i]
}

// orderCalls fills CalleesFirst, and marks the calls that make that order impossible.
func (p *Program) orderCalls() {
	const unseen, open, done = 0, 1, 2
	type frame struct {
		function *Function
		next     int
	}
	state := make([]uint8, len(p.Functions))
	p.CalleesFirst = make([]*Function, 0, len(p.Functions))
	var stack []frame
	for _, root := range p.Functions {
		if state[root.Index] == unseen {
			state[root.Index] = open
			stack = append(stack, frame{function: root})
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if top.next == len(top.function.Calls) {
				state[top.function.Index] = done
				p.CalleesFirst = append(p.CalleesFirst, top.function)
				stack = stack[:len(stack)-1]
				continue
			}
			call := top.function.Calls[top.next]
			top.next++
			call.Recursive = state[call.Callee.Index] == open
			if state[call.Callee.Index] == unseen {
				state[call.Callee.Index] = open
				stack = append(stack, frame{function: call.Callee})
			}
		}
	}
}

// CallTree returns the entry point's function, and then each that it can call from a live block.
func (p *Program) CallTree(e *reflect.EntryPoint) []*Function {
	root := p.Function(e.Function)
	if root == nil {
		return nil
	}
	tree := []*Function{root}
	if len(root.Calls) == 0 {
		return tree
	}
	seen := map[*Function]bool{root: true}
	for i := 0; i < len(tree); i++ {
		for _, call := range tree[i].Calls {
			if call.Block.Live && !seen[call.Callee] {
				seen[call.Callee] = true
				tree = append(tree, call.Callee)
			}
		}
	}
	return tree
}
