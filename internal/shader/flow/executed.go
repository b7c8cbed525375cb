package flow

import "github.com/spvdb/spvdb/internal/base/maybe"

// Executed is the work of a function with every call expanded, in which an instruction counts as often as the known trip
// counts around it say. A loop whose count is unknown counts once, and so does each side of a branch.
// It is unknown where a count of [Cost] would be.
type Executed struct{ Instructions, Arithmetic, Samples maybe.Int }

func (e *Executed) add(work Executed, times maybe.Int) {
	e.Instructions = maybe.Add(e.Instructions, maybe.Mul(work.Instructions, times))
	e.Arithmetic = maybe.Add(e.Arithmetic, maybe.Mul(work.Arithmetic, times))
	e.Samples = maybe.Add(e.Samples, maybe.Mul(work.Samples, times))
}

// HasLoops reports whether any function has a loop.
func (p *Program) HasLoops() bool {
	for _, f := range p.Functions {
		if len(f.Loops) > 0 {
			return true
		}
	}
	return false
}

// Executed returns the work of each function, by [Function.Index]. tripCount is called for each loop.
func (p *Program) Executed(tripCount func(*Loop) maybe.Int) []Executed {
	all := make([]Executed, len(p.Functions))
	for _, f := range p.CalleesFirst {
		turns := f.turns(tripCount)
		total := noWork()
		for i, own := range p.workByLoop(f) {
			total.add(own, turns[i])
		}
		for _, call := range f.Calls {
			total.add(all[call.Callee.Index], turns[loopSlot(call.Block)]) // still unknown if the call is recursive
		}
		all[f.Index] = total
	}
	return all
}

func noWork() Executed {
	zero := maybe.Number(0)
	return Executed{zero, zero, zero}
}

// loopSlot numbers the innermost loop around a block from 1. It is 0 outside all loops, and for no block.
func loopSlot(b *Block) int {
	if b == nil || b.Loop == nil {
		return 0
	}
	return b.Loop.Index + 1
}

// turns returns how often each loop's body runs in one call, by [loopSlot].
func (f *Function) turns(tripCount func(*Loop) maybe.Int) []maybe.Int {
	turns := make([]maybe.Int, len(f.Loops)+1)
	turns[0] = maybe.Number(1)
	for i, l := range f.Loops {
		entries := turns[0]
		if l.Parent != nil {
			entries = turns[l.Parent.Index+1]
		}
		turns[i+1] = entries
		if trips := tripCount(l); trips.Known {
			turns[i+1] = maybe.Mul(entries, trips)
		}
	}
	return turns
}

// workByLoop counts each instruction of the function once, by [loopSlot].
func (p *Program) workByLoop(f *Function) []Executed {
	work := make([]Executed, len(f.Loops)+1)
	for i := range work {
		work[i] = noWork()
	}
	for i := range f.Body {
		in := &f.Body[i]
		if p.IsDebug(in) {
			continue
		}
		own := &work[loopSlot(p.BlockAt(in.Position()))]
		own.Instructions.V++
		switch WorkOf(in) {
		case Arithmetic:
			own.Arithmetic.V++
		case Samples:
			own.Samples.V++
		}
	}
	return work
}
