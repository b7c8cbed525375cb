package flow

import (
	"fmt"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Block is a basic block.
type Block struct {
	ID       spv.ID
	Index    int // in Function.Blocks
	Function *Function
	Code     []spv.Instruction // from its OpLabel to its terminator
	// Successors and Predecessors have each block once. Predecessors need not be reachable.
	Successors, Predecessors []*Block
	Merge, Continue          *Block // as its merge instruction names them, or nil
	Dominator                *Block // the immediate one; nil for the entry and for an unreachable block
	Loop                     *Loop  // the innermost around it, or nil
	Reachable                bool
	Live                     bool // reachable even if each branch on a literal constant goes its one way

	only          *Block // the one way of a branch on a literal constant
	postDominator *Block
	order         int32 // in Function.Order
	dominance     interval
	postDominance interval
}

// Position returns the position of the block's label.
func (b *Block) Position() int { return b.Code[0].Position() }

// Terminator returns the block's last instruction.
func (b *Block) Terminator() *spv.Instruction { return &b.Code[len(b.Code)-1] }

// Condition returns the value that the block branches or switches on, or 0.
func (b *Block) Condition() spv.ID {
	if last := b.Terminator(); last.Opcode == spv.OpBranchConditional || last.Opcode == spv.OpSwitch {
		return reflect.FirstOperand(last)
	}
	return 0
}

// Takes reports whether control can really pass from b to this successor of it.
func (b *Block) Takes(successor *Block) bool { return b.Live && (b.only == nil || b.only == successor) }

// Returns reports whether the block returns to the caller.
func (b *Block) Returns() bool {
	op := b.Terminator().Opcode
	return op == spv.OpReturn || op == spv.OpReturnValue
}

// Returned returns the value that the block gives back to the caller, or 0.
func (b *Block) Returned() spv.ID {
	if last := b.Terminator(); last.Opcode == spv.OpReturnValue {
		return spv.As[spv.InstReturnValue](last).Value
	}
	return 0
}

// Ends reports whether the block ends the invocation, as OpKill and OpTerminateRayKHR do.
func (b *Block) Ends() bool {
	return len(b.Successors) == 0 && !b.Returns() && b.Terminator().Opcode != spv.OpUnreachable
}

func branches(op spv.Opcode) bool {
	return op == spv.OpBranch || op == spv.OpBranchConditional || op == spv.OpSwitch
}

// canTerminate is generous, because the grammar does not mark terminators and files vendors' as reserved.
func canTerminate(in *spv.Instruction) bool {
	switch in.Opcode.Class() {
	case spv.ClassControlFlow:
		return in.Result == 0 && in.Opcode != spv.OpLoopMerge && in.Opcode != spv.OpSelectionMerge
	case spv.ClassReserved, "":
		return in.Result == 0
	}
	return false
}

func (p *Program) splitBlocks(f *Function) error {
	f.Blocks = make([]*Block, 0, f.Function.Blocks)
	var block *Block
	for i := 1; i < len(f.Body)-1; i++ {
		in := &f.Body[i]
		switch {
		case in.Opcode == spv.OpLabel:
			p.blocks = append(p.blocks, Block{ID: in.Result, Index: len(f.Blocks), Function: f, Code: f.Body[i : i+1]})
			block = &p.blocks[len(p.blocks)-1]
			f.Blocks = append(f.Blocks, block)
		case p.IsDebug(in):
		case block == nil && in.Opcode == spv.OpFunctionParameter:
			f.Parameters = append(f.Parameters, in.Result)
		case block == nil && in.Opcode != spv.OpExtInst:
			return fmt.Errorf("instruction %d (%v) is in no block", in.Position(), in.Opcode)
		case block == nil:
		case branches(block.Terminator().Opcode) || block.Returns():
			return fmt.Errorf("instruction %d (%v) follows the end of block %v", in.Position(), in.Opcode, block.ID)
		default:
			block.Code = p.Instructions[block.Position() : in.Position()+1]
		}
	}
	first := len(p.blocks) - len(f.Blocks)
	for _, b := range f.Blocks {
		if !canTerminate(b.Terminator()) {
			return fmt.Errorf("block %v has no terminator", b.ID)
		}
		for i := range b.Code {
			p.blockAt[b.Position()+i] = int32(first + b.Index + 1)
		}
	}
	return nil
}

func (p *Program) linkBlocks(f *Function) error {
	edges := make([]*Block, 0, 2*len(f.Blocks))
	counts := make([]int, len(f.Blocks))
	lastFrom := make([]*Block, len(f.Blocks))
	for _, b := range f.Blocks {
		if err := p.readBlock(b); err != nil {
			return err
		}
		last := b.Terminator()
		if !branches(last.Opcode) {
			continue
		}
		first, operands := len(edges), last.Arguments()
		for i := range operands.Len() {
			isCondition := i == 0 && last.Opcode != spv.OpBranch
			if isCondition || !operands.At(i).Kind().IsID() {
				continue
			}
			target, err := p.target(f, last, operands.At(i).ID())
			if err != nil {
				return err
			}
			if lastFrom[target.Index] != b {
				lastFrom[target.Index] = b
				counts[target.Index]++
				edges = append(edges, target)
			}
		}
		b.Successors = edges[first:len(edges):len(edges)]
		b.only = p.onlyWay(b)
	}
	room := make([]*Block, len(edges))
	for i, b := range f.Blocks {
		b.Predecessors, room = room[:0:counts[i]], room[counts[i]:]
	}
	for _, b := range f.Blocks {
		for _, successor := range b.Successors {
			successor.Predecessors = append(successor.Predecessors, b)
		}
	}
	return nil
}

func (p *Program) target(f *Function, in *spv.Instruction, label spv.ID) (*Block, error) {
	b := p.Block(label)
	if b == nil || b.Function != f {
		return nil, fmt.Errorf("instruction %d (%v) names %v, which is not one of its blocks", in.Position(), in.Opcode, label)
	}
	return b, nil
}

// readBlock notes the block's calls and its merge instruction.
func (p *Program) readBlock(b *Block) (err error) {
	for i := 0; i < len(b.Code) && err == nil; i++ {
		switch in := &b.Code[i]; in.Opcode {
		case spv.OpFunctionCall:
			err = p.addCall(b, in)
		case spv.OpSelectionMerge:
			b.Merge, err = p.target(b.Function, in, spv.As[spv.InstSelectionMerge](in).MergeBlock)
		case spv.OpLoopMerge:
			merge := spv.As[spv.InstLoopMerge](in)
			b.Merge, err = p.target(b.Function, in, merge.MergeBlock)
			if err == nil {
				b.Continue, err = p.target(b.Function, in, merge.ContinueTarget)
			}
		}
	}
	return err
}

func (p *Program) addCall(b *Block, in *spv.Instruction) error {
	typed := spv.As[spv.InstFunctionCall](in)
	callee := p.Function(typed.Function)
	if callee == nil {
		return fmt.Errorf("instruction %d calls %v, which is not a function", in.Position(), typed.Function)
	}
	call := &Call{Instruction: in, Block: b, Callee: callee, Arguments: typed.Arguments}
	b.Function.Calls = append(b.Function.Calls, call)
	callee.Callers = append(callee.Callers, call)
	return nil
}

// onlyWay returns where a branch on a constant goes, and nil for any other. A specialization constant counts once it is given.
func (p *Program) onlyWay(b *Block) *Block {
	condition := p.Constant(b.Condition())
	if condition == nil {
		return nil
	}
	selector, known := constantBits(condition, nil)
	if !known {
		return nil
	}
	switch branch := b.Terminator().Typed().(type) {
	case spv.InstBranchConditional:
		if selector != 0 {
			return p.Block(branch.TrueLabel)
		}
		return p.Block(branch.FalseLabel)
	case spv.InstSwitch:
		for _, c := range branch.Target {
			if c.Value.Bits() == selector {
				return p.Block(c.Label)
			}
		}
		return p.Block(branch.Default)
	}
	return nil
}

func (f *Function) markLive() {
	f.Blocks[0].Live = true
	pending := append(make([]*Block, 0, 16), f.Blocks[0])
	for len(pending) > 0 {
		b := pop(&pending)
		for _, successor := range b.Successors {
			if !successor.Live && b.Takes(successor) {
				successor.Live = true
				pending = append(pending, successor)
			}
		}
	}
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
