package flow

import (
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// InductionVariable is an integer that starts at a constant, changes by a constant on each turn of a loop,
// and ends the loop when compared with a constant.
type InductionVariable struct {
	Value  Value // at the start of a turn: the header's phi, or a version that merges there
	First  int64
	Step   int64  // what each turn adds; 0 for a counter that is multiplied, divided or shifted
	Test   *Block // leaves the loop on the comparison; every turn comes by it
	Passes int64  // how often the test lets the loop go on, if nothing else ends it first

	step formula
}

// InductionVariable returns the loop's counter, if it has one.
func (m *Memory) InductionVariable(l *Loop) (InductionVariable, bool) {
	if len(l.Latches) != 1 {
		return InductionVariable{}, false
	}
	b := l.Latches[0]
	for range maxTraceSteps {
		if b == nil || !l.Contains(b) {
			break
		}
		if counter, ok := m.counterTestedIn(b, l); ok {
			return counter, true
		}
		b = b.Dominator
	}
	return InductionVariable{}, false
}

// formula is a value as a function of a loop's counter: a list of operations with constants.
type formula struct {
	counter    Value
	operations []operation // the last to be applied comes first
}

type operation struct {
	in            *spv.Instruction
	constant      uint64
	counterIsLeft bool
}

// formulaOf takes a value apart until it comes to a phi or merge of the header.
func (m *Memory) formulaOf(v Value, header *Block) (f formula, ok bool) {
	for fuel := maxTraceSteps; fuel > 0; fuel-- {
		v = m.trace(v, &fuel)
		def := m.Def(v.ID)
		if def == nil {
			f.counter = v
			return f, v.Version != nil && v.Version.Kind == Merged && v.Version.Block == header
		}
		if def.Opcode == spv.OpPhi {
			f.counter = v
			return f, m.BlockAt(def.Position()) == header
		}
		if len(v.Path) > 0 || !isIntegerArithmetic(def) {
			break
		}
		next := operation{in: def, counterIsLeft: true}
		left, right := reflect.BinaryOperands(def)
		v = Value{ID: left}
		if right != 0 {
			next.constant, ok = m.fold(Value{ID: right}, &fuel)
			if !ok {
				next.constant, ok = m.fold(v, &fuel)
				next.counterIsLeft, v = false, Value{ID: right}
			}
			if !ok {
				break
			}
		}
		f.operations = append(f.operations, next)
	}
	return f, false
}

func (m *Memory) evaluate(f formula, counter uint64) (result uint64, ok bool) {
	result = counter
	for _, op := range slices.Backward(f.operations) {
		if op.counterIsLeft {
			result, ok = m.apply(op.in, result, op.constant)
		} else {
			result, ok = m.apply(op.in, op.constant, result)
		}
		if !ok {
			return 0, false
		}
	}
	return result, true
}

// incoming returns what a header's phi or merge gets from one predecessor.
func (m *Memory) incoming(v Value, header, from *Block) Value {
	if v.Version != nil {
		return Value{Version: v.Version.Inputs[header.edgeFrom(from)], Path: v.Path}
	}
	for id, parent := range reflect.PhiInputs(m.Def(v.ID)) {
		if parent == from.ID {
			return Value{ID: id, Path: v.Path}
		}
	}
	return Value{}
}

// goesOn returns the value of b's condition on which the loop goes on, if the other value leaves it.
func (m *Memory) goesOn(b *Block, l *Loop) (condition uint64, ok bool) {
	branch, ok := b.Terminator().Typed().(spv.InstBranchConditional)
	if !ok || b.Loop != l {
		return 0, false
	}
	leavesIfTrue, leavesIfFalse := m.Block(branch.TrueLabel).LeadsOut(l), m.Block(branch.FalseLabel).LeadsOut(l)
	if leavesIfFalse {
		condition = 1
	}
	return condition, leavesIfTrue != leavesIfFalse
}

// LeadsOut reports whether b is outside the loop, or is a bare `break`.
func (b *Block) LeadsOut(l *Loop) bool {
	return !l.Contains(b) || len(b.Successors) == 1 && !l.Contains(b.Successors[0])
}

func (m *Memory) counterTestedIn(b *Block, l *Loop) (InductionVariable, bool) {
	goesOn, ok := m.goesOn(b, l)
	if !ok {
		return InductionVariable{}, false
	}
	test, ok := m.formulaOf(Value{ID: b.Condition()}, l.Header)
	if !ok || len(test.operations) == 0 {
		return InductionVariable{}, false
	}
	step, ok := m.formulaOf(m.incoming(test.counter, l.Header, l.Latches[0]), l.Header)
	if !ok || !step.counter.Same(test.counter) || len(step.operations) == 0 {
		return InductionVariable{}, false
	}
	first, ok := m.firstValue(test.counter, l)
	if !ok {
		return InductionVariable{}, false
	}
	t := m.ValueType(step.operations[0].in.Result)
	counter := InductionVariable{Value: test.counter, First: constant.SignExtend(first, t.Number.Width), Step: step.increment(t), Test: b, step: step}
	counter.Passes, ok = m.runTurns(test, step, first, goesOn)
	if !ok && counter.Step != 0 {
		counter.Passes, ok = m.solveTurns(test, counter, t, goesOn)
	}
	return counter, ok
}

func (m *Memory) firstValue(counter Value, l *Loop) (first uint64, known bool) {
	fuel := maxTraceSteps
	for _, from := range l.Header.Predecessors {
		if l.Contains(from) || !from.Takes(l.Header) {
			continue
		}
		given, ok := m.fold(m.incoming(counter, l.Header, from), &fuel)
		if !ok || known && given != first {
			return 0, false
		}
		first, known = given, true
	}
	return first, known
}

// increment returns what the formula adds to the counter, or 0 if it does anything else.
func (f formula) increment(t *reflect.Type) int64 {
	var sum uint64
	for _, op := range f.operations {
		switch {
		case op.in.Opcode == spv.OpIAdd:
			sum += op.constant
		case op.in.Opcode == spv.OpISub && op.counterIsLeft:
			sum -= op.constant
		case op.in.Opcode != spv.OpBitcast:
			return 0
		}
	}
	return constant.SignExtend(sum, t.Number.Width)
}

// runTurns counts by running the loop, for as long as a counter that is shifted can last.
func (m *Memory) runTurns(test, step formula, counter, goesOn uint64) (passes int64, ok bool) {
	for ; passes <= 64; passes++ {
		outcome, ok := m.evaluate(test, counter)
		if !ok || outcome != goesOn {
			return passes, ok
		}
		if counter, ok = m.evaluate(step, counter); !ok {
			break
		}
	}
	return 0, false
}

// solveTurns counts the turns of a long loop whose test compares the counter plus a constant. It
// looks only as far as that sum stays clear of wrapping, signed or not, where the test changes once.
func (m *Memory) solveTurns(test formula, c InductionVariable, t *reflect.Type, goesOn uint64) (int64, bool) {
	comparison, sum := test.operations[0], formula{operations: test.operations[1:]}
	offset := sum.increment(t)
	onlyCasts := !slices.ContainsFunc(sum.operations, func(op operation) bool { return op.in.Opcode != spv.OpBitcast })
	if offset == 0 && !onlyCasts || t.Number.Width != 32 {
		return 0, false
	}
	start, bound := constant.SignExtend(uint64(c.First+offset), 32), constant.SignExtend(comparison.constant, 32)
	distance := (bound - start) / c.Step
	if distance < 0 || distance > math.MaxInt32 {
		return 0, false
	}
	stops := func(turn int) bool {
		outcome, ok := m.evaluate(test, uint64(uint32(c.First+int64(turn)*c.Step)))
		return ok && outcome != goesOn
	}
	// The test must first fail as the counter gets to the bound, or just past it.
	passes := int(distance)
	if !stops(passes) {
		passes++
	}
	last := start + int64(passes)*c.Step
	return int64(passes), stops(passes) && !stops(max(passes-1, 0)) && last == int64(int32(last))
}

// Largest returns the greatest value that an integer takes in a block, if it is a constant or
// follows from the counter of a short loop around the block.
func (m *Memory) Largest(id spv.ID, b *Block) maybe.Int {
	const longest = 128
	if n := m.Integer(id); n.Known || b.Loop == nil {
		return n
	}
	f, isFormula := m.formulaOf(Value{ID: id}, b.Loop.Header)
	if !isFormula {
		return maybe.Int{}
	}
	c, ok := m.InductionVariable(b.Loop)
	if !ok || !f.counter.Same(c.Value) || c.Passes > longest {
		return maybe.Int{}
	}
	turns := c.Passes
	if b.Dominates(c.Test) {
		turns++
	}
	var largest maybe.Int
	width := m.ValueType(id).Number.Width
	counter := uint64(c.First) & (1<<width - 1)
	for range turns {
		bits, ok := m.evaluate(f, counter)
		if n := constant.SignExtend(bits, width); ok && (!largest.Known || n > largest.V) {
			largest = maybe.Of(n)
		}
		counter, _ = m.evaluate(c.step, counter)
	}
	return largest
}

// TripCount returns how often the loop's body runs, if that is certain.
func (m *Memory) TripCount(l *Loop) maybe.Int {
	if len(l.Latches) == 0 {
		return singleTrip(l)
	}
	counter, ok := m.InductionVariable(l)
	if !ok {
		return maybe.Int{}
	}
	blocks, exits := m.bodyOf(l)
	switch {
	case exits != 1:
		return maybe.Int{}
	case counter.Test == l.Latches[0]: // as in `do … while`
		return maybe.Of(counter.Passes + 1)
	}
	return maybe.If(counter.Passes, m.startsTurn(counter.Test, blocks))
}

// singleTrip is the count of a loop that never repeats: 1 if nothing can skip its body.
func singleTrip(l *Loop) maybe.Int {
	latch := l.Header.Continue
	return maybe.If[int64](1, latch != nil && latch.Live && latch.PostDominates(l.Header))
}

// bodyOf returns the loop's live blocks, from its header on, and the number of ways out of them.
func (m *Memory) bodyOf(l *Loop) (blocks []*Block, exits int) {
	const deepest = 16 // giving up there keeps the work on all the loops of a deep nest linear
	blocks = []*Block{l.Header}
	seen := map[*Block]bool{l.Header: true}
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		if b.LoopDepth()-l.Depth > deepest {
			return nil, 0
		}
		if b.leaves() || m.CallMayEnd(b) {
			exits++
		}
		for _, successor := range b.Successors {
			switch {
			case !b.Takes(successor) || seen[successor]:
			case !l.Contains(successor):
				exits++
			default:
				seen[successor] = true
				blocks = append(blocks, successor)
			}
		}
	}
	return blocks, exits
}

// CallMayEnd reports whether a call in the block can end the invocation.
func (m *Memory) CallMayEnd(b *Block) bool {
	for i := range b.Code {
		if call := m.CallAt(&b.Code[i]); call != nil && m.Summary(call.Callee).MayEnd {
			return true
		}
	}
	return false
}

// startsTurn reports whether all that comes before the test serves the test, as in `for` and `while`.
func (m *Memory) startsTurn(test *Block, body []*Block) bool {
	last := slices.Index(body, test)
	for _, b := range body[:last+1] {
		for i := range b.Code {
			in := &b.Code[i]
			if in.Opcode.Class() == spv.ClassControlFlow || m.IsDebug(in) {
				continue
			}
			if in.Result == 0 || in.Opcode == spv.OpFunctionCall {
				return false
			}
			for user := range m.Users(in.Result) {
				if user.Opcode == spv.OpPhi || !m.BlockAt(user.Position()).Dominates(test) {
					return false
				}
			}
		}
	}
	return true
}
