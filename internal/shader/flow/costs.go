package flow

import (
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Work is a kind of instruction that [Cost] counts.
type Work uint8

// The kinds of work.
const (
	Instructions Work = iota // all in a function body, debug ones aside
	Arithmetic               // arithmetic, bit, comparing, converting, derivative and maths library instructions
	Samples                  // samples, gathers and fetches
	Loads                    // OpLoad, and reads of storage images
	Stores                   // OpStore, and writes to them
	Atomics
	Barriers
	Branches // conditional ones, and switches
	Loops
	Discards
	// These split Arithmetic by its precision. [WorkOf] gives none of them.
	Arithmetic16 // 16 bits or fewer
	ArithmeticMediump
	Arithmetic32
	Arithmetic64
	workKinds
)

func (w Work) String() string {
	return [...]string{
		"instructions", "arithmetic", "samples", "loads", "stores", "atomics", "barriers", "branches", "loops", "discards",
		"arithmetic_16", "arithmetic_mediump", "arithmetic_32", "arithmetic_64",
	}[w]
}

// Cost is the size of a function with every call expanded and each loop counted once. A count is
// unknown if recursion makes it endless, or if it is past 63 bits.
type Cost struct {
	Counts       [workKinds]maybe.Int
	MaxLoopDepth maybe.Int
}

// Costs returns the cost of each function, by [Function.Index].
func (p *Program) Costs() []Cost {
	costs := make([]Cost, len(p.Functions))
	isAllHighp := p.IsAllHighp()
	for _, f := range p.CalleesFirst {
		cost := p.ownCost(f, isAllHighp)
		for _, call := range f.Calls {
			callee := &costs[call.Callee.Index] // still unknown if the call is recursive
			for kind := range cost.Counts {
				cost.Counts[kind] = maybe.Add(cost.Counts[kind], callee.Counts[kind])
			}
			depth := maybe.Add(callee.MaxLoopDepth, maybe.Number(call.Block.LoopDepth()))
			cost.MaxLoopDepth = maybe.Max(cost.MaxLoopDepth, depth)
		}
		costs[f.Index] = cost
	}
	return costs
}

// CallContext is how a function is reached from the entry points.
type CallContext struct {
	Copies    maybe.Int // that expanding every call would make; unknown where a count of [Cost] would be
	LoopDepth int       // of the deepest nest of loops that it is called from
}

// CallContexts returns the context of each function, by [Function.Index].
func (p *Program) CallContexts() []CallContext {
	contexts := make([]CallContext, len(p.Functions))
	for i := range contexts {
		contexts[i].Copies = maybe.Number(0)
	}
	for _, e := range p.EntryPoints {
		if f := p.Function(e.Function); f != nil {
			contexts[f.Index].Copies.V++
		}
	}
	for _, f := range slices.Backward(p.CalleesFirst) {
		own := &contexts[f.Index]
		isCalled := own.Copies != maybe.Number(0)
		if isCalled && slices.ContainsFunc(f.Callers, func(c *Call) bool { return c.Recursive }) {
			own.Copies = maybe.Int{}
		}
		for _, call := range f.Calls {
			if callee := &contexts[call.Callee.Index]; !call.Recursive {
				callee.Copies = maybe.Add(callee.Copies, own.Copies)
				callee.LoopDepth = max(callee.LoopDepth, own.LoopDepth+call.Block.LoopDepth())
			}
		}
	}
	return contexts
}

func (p *Program) ownCost(f *Function, isAllHighp bool) Cost {
	var counts [workKinds]int64
	for i := range f.Body {
		if in := &f.Body[i]; !p.IsDebug(in) {
			counts[Instructions]++
			kind := WorkOf(in)
			if kind != Instructions {
				counts[kind]++
			}
			if kind == Arithmetic && !isAllHighp {
				counts[p.widthOf(in)]++
			}
		}
	}
	if isAllHighp {
		counts[Arithmetic32] = counts[Arithmetic]
	}
	counts[Loops] = int64(len(f.Loops))
	cost := Cost{MaxLoopDepth: maybe.Number(0)}
	for _, l := range f.Loops {
		cost.MaxLoopDepth.V = max(cost.MaxLoopDepth.V, int64(l.Depth))
	}
	for kind, count := range counts {
		cost.Counts[kind] = maybe.Of(count)
	}
	return cost
}

// widthOf goes by the result of arithmetic, and for a comparison by its widest operand that is no constant.
func (p *Program) widthOf(in *spv.Instruction) Work {
	if result := p.PrecisionOfResult(in.Result); result.Width != 0 {
		return workAt(result)
	}
	widest := Instructions
	for id := range reflect.IDs(in) {
		if operand := p.PrecisionOfResult(id); operand.Width != 0 && (p.Constant(id) == nil || operand.Width != 32) {
			widest = max(widest, workAt(operand))
		}
	}
	if widest == Instructions {
		return Arithmetic32
	}
	return widest
}

func workAt(precision reflect.Precision) Work {
	switch {
	case precision.Width <= 16:
		return Arithmetic16
	case precision.Width > 32:
		return Arithmetic64
	case precision.Relaxed:
		return ArithmeticMediump
	}
	return Arithmetic32
}

// WorkOf returns the kind of work that the instruction is, and Instructions if it is no special kind.
func WorkOf(in *spv.Instruction) Work {
	switch in.Opcode {
	case spv.OpLoad:
		return Loads
	case spv.OpStore:
		return Stores
	case spv.OpControlBarrier, spv.OpMemoryBarrier:
		return Barriers
	case spv.OpBranchConditional, spv.OpSwitch:
		return Branches
	case spv.OpKill, spv.OpTerminateInvocation, spv.OpDemoteToHelperInvocation:
		return Discards
	}
	switch in.Opcode.Class() {
	case spv.ClassArithmetic, spv.ClassBit, spv.ClassRelationalAndLogical, spv.ClassConversion, spv.ClassDerivative:
		return Arithmetic
	case spv.ClassExtension:
		if ext, _ := in.ExtInst(); !spv.IsNonSemantic(ext.Set) {
			return Arithmetic
		}
	case spv.ClassAtomic:
		return Atomics
	case spv.ClassImage:
		return imageWork(in.Opcode.String())
	}
	return Instructions
}

// imageWork goes by name, as the grammar has one class for all that touches images.
func imageWork(name string) Work {
	name = strings.Replace(name, "Sparse", "", 1)
	switch {
	case strings.HasPrefix(name, "OpImageSample") || strings.Contains(name, "Gather") || name == "OpImageFetch":
		return Samples
	case name == "OpImageRead":
		return Loads
	case name == "OpImageWrite":
		return Stores
	}
	return Instructions
}
