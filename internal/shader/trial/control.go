package trial

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// function is the slice of a function, ready to run.
type function struct {
	*flow.Function
	blocks  []block    // by Block.Index
	regions [][]*block // as [flow.Function.Regions] gives them, less those that are never come to
	locals  []*object
	shared  []*object // the shared variables that it or a callee writes

	result      []word
	hasReturned bool
	firstOpen   int // in machine.open
}

type block struct {
	*flow.Block
	steps []func()
	phis  []phi
	// Control leaves by a test, or for next, or out of the function. A test that decides nothing in the
	// slice is left out, and next is where its ways meet again.
	test     *word
	target   func(uint64) *block
	next     *block
	returned []word
	arms     map[*block][]*word // pointers to the variables that each way writes before they meet

	waiting []lane
	hasRun  bool
	taken   []*block // by a branch on an input, in any trial
}

type phi struct {
	result, incoming []word
	keep             bool
	from             map[*flow.Block][]word
}

// region is the code that a branch decides on. It lasts until the ways meet again.
type region struct {
	branch *block
	taint  taint
	turns  int
	parted bool // the invocations did not all go one way
}

func (m *machine) compileFunction(source *flow.Function) *function {
	f := &function{Function: source, blocks: make([]block, len(source.Blocks))}
	f.result = make([]word, m.heldSize(m.ValueType(source.ID)))
	isEntered := make([]bool, len(f.blocks))
	isEntered[0] = true
	for _, b := range source.Order {
		compiled := &f.blocks[b.Index]
		compiled.Block = b
		if !isEntered[b.Index] {
			continue
		}
		m.compileBlock(f, compiled)
		for _, next := range m.compileExit(f, compiled) {
			isEntered[next.Index] = true
		}
	}
	for _, blocks := range source.Regions() {
		var region []*block
		for _, b := range blocks {
			if isEntered[b.Index] {
				region = append(region, &f.blocks[b.Index])
			}
		}
		f.regions = append(f.regions, region)
	}
	return f
}

func (m *machine) compileBlock(f *function, b *block) {
	hasGoal := false
	for i := range b.Code[:len(b.Code)-1] {
		in := &b.Code[i]
		why := m.needs[in.Position()]
		hasGoal = hasGoal || why&isGoal != 0
		switch {
		case why == 0 || in.Opcode == spv.OpUndef:
		case in.Opcode == spv.OpVariable || in.Opcode == spv.OpUntypedVariableKHR:
			f.locals = append(f.locals, m.register(in.Result)[0].object)
		case in.Opcode == spv.OpPhi:
			b.phis = append(b.phis, m.compilePhi(in, b.Block))
		default:
			b.steps = append(b.steps, m.compile(in))
			for _, pointer := range m.writtenBy(in) {
				if o := pointer.object; o != nil && o.cells != nil && !slices.Contains(f.shared, o) {
					f.shared = append(f.shared, o)
				}
			}
		}
	}
	if hasGoal {
		m.goals = append(m.goals, b)
	}
}

func (m *machine) compilePhi(in *spv.Instruction, b *flow.Block) phi {
	p := phi{result: m.register(in.Result), keep: m.keeps(in), from: map[*flow.Block][]word{}}
	p.incoming = make([]word, len(p.result))
	for id, parent := range reflect.PhiInputs(in) {
		if from := m.Block(parent); from != nil && from.Takes(b) {
			p.from[from] = m.register(id)
		}
	}
	return p
}

func (m *machine) keeps(in *spv.Instruction) bool { return m.needs[in.Position()]&outlives != 0 }

// compileExit returns where control can go from the block.
func (m *machine) compileExit(f *function, b *block) []*flow.Block {
	last := b.Terminator()
	isNeeded := m.needs[last.Position()] != 0
	if b.Returned() != 0 && isNeeded {
		b.returned = m.register(b.Returned())
	}
	ways := slices.DeleteFunc(slices.Clone(b.Successors), func(next *flow.Block) bool { return !b.Takes(next) })
	if len(ways) > 1 && !isNeeded {
		ways = nil
		if meeting := b.PostDominator(); meeting != nil {
			ways = append(ways, meeting)
		}
	}
	if len(ways) == 1 {
		b.next = &f.blocks[ways[0].Index]
	}
	if len(ways) <= 1 {
		return ways
	}
	b.test, b.arms = &m.register(b.Condition())[0], map[*block][]*word{}
	labelled := func(label spv.ID) *block { return &f.blocks[m.Block(label).Index] }
	switch branch := last.Typed().(type) {
	case spv.InstBranchConditional:
		targets := [2]*block{labelled(branch.FalseLabel), labelled(branch.TrueLabel)}
		isOption := m.Constant(branch.Condition) != nil && b.Merge != nil && !b.IsHeader()
		m.hasOptions = m.hasOptions || isOption
		b.target = func(condition uint64) *block {
			if isOption && m.scenario.contrary {
				condition ^= 1
			}
			return targets[condition&1]
		}
	case spv.InstSwitch:
		suggest := m.switchHints(b.test, branch)
		b.steps = append(b.steps, suggest)
		b.target = func(selector uint64) *block {
			m.spend(len(branch.Target) / 4)
			for _, c := range branch.Target {
				if c.Value.Bits() == selector {
					return labelled(c.Label)
				}
			}
			return labelled(branch.Default)
		}
	}
	return ways
}

// writtenBy returns pointers to the variables that an instruction of the slice may write.
func (m *machine) writtenBy(in *spv.Instruction) (pointers []*word) {
	if in.Opcode.Class() == spv.ClassAtomic && !atomicKind(in).defines() {
		return nil // it cannot give a place its first value, and taints the content itself
	}
	for _, access := range m.Accesses(in) {
		if v := access.Variable; access.Writes && v != nil && (v.Class == spv.StorageClassWorkgroup || m.storageOf(v).isRead) {
			pointers = append(pointers, &m.register(v.ID)[0])
		}
	}
	if call := m.CallAt(in); call != nil && m.functions[call.Callee] != nil {
		for _, o := range m.functions[call.Callee].shared {
			pointers = append(pointers, &m.register(o.ID)[0])
		}
	}
	return pointers
}

// arm returns what can be written between one way out of a branch and where its ways meet. A result that outlives
// its loop counts as a variable.
func (m *machine) arm(branch, way *block) []*word {
	pointers, known := branch.arms[way]
	if known {
		return pointers
	}
	seen := map[*flow.Block]bool{branch.PostDominator(): true}
	for pending := []*flow.Block{way.Block}; len(pending) > 0; pending = pending[1:] {
		b := pending[0]
		if seen[b] || !b.Live {
			continue
		}
		seen[b], pending = true, append(pending, b.Successors...)
		m.spend(len(b.Code))
		for i := range b.Code {
			if m.needs[b.Position()+i] == 0 {
				continue
			}
			if in := &b.Code[i]; m.keeps(in) {
				pointers = append(pointers, &word{object: &object{words: m.register(in.Result)}})
			}
			for _, pointer := range m.writtenBy(&b.Code[i]) {
				if !slices.Contains(pointers, pointer) {
					pointers = append(pointers, pointer)
				}
			}
		}
	}
	branch.arms[way] = pointers
	return pointers
}

func (m *machine) compileCall(call *flow.Call) func() {
	callee := m.functions[call.Callee]
	if callee == nil {
		return func() {}
	}
	var parameters, arguments [][]word
	for i, id := range call.Callee.Parameters {
		if m.needs[m.Def(id).Position()] != 0 {
			parameters, arguments = append(parameters, m.register(id)), append(arguments, m.register(call.Arguments[i]))
		}
	}
	result, keep := m.register(call.Result), m.keeps(call.Instruction)
	return func() {
		for i := range parameters {
			m.copyWords(parameters[i], arguments[i], false, 0)
		}
		decided := m.call(callee)
		m.copyWords(result, callee.result, keep, decided)
	}
}

// call runs a function, and returns what decided the way out of it.
func (m *machine) call(f *function) taint {
	defer m.descend()()
	callers := m.active
	for _, o := range f.locals {
		m.reset(o)
	}
	f.hasReturned, f.firstOpen = false, len(m.open)
	f.blocks[0].waiting = append(f.blocks[0].waiting[:0], callers...)
	m.spend(len(callers) / 16)
	m.runRegion(f, nil)
	m.active = callers
	return m.closeRegions(f, func(*flow.Block) bool { return true })
}

// runRegion runs one turn of a loop, or a whole function. Invocations wait at each block for all that can still come.
func (m *machine) runRegion(f *function, l *flow.Loop) {
	defer m.descend()()
	blocks := f.regions[l.Region()]
	m.spend(len(blocks))
	for _, b := range blocks {
		if b.Loop == l && len(b.waiting) > 0 {
			m.runBlock(f, b)
		}
		for b.Loop != l && len(b.waiting) > 0 {
			m.runRegion(f, b.Loop)
		}
	}
}

func (m *machine) runBlock(f *function, b *block) {
	m.spend(8 * (1 + len(b.steps)))
	m.active, b.waiting, b.hasRun = b.waiting, nil, true
	decided := m.closeRegions(f, func(meeting *flow.Block) bool { return meeting == b.Block })
	for i := range b.phis {
		m.copyWords(b.phis[i].result, b.phis[i].incoming, b.phis[i].keep, decided)
	}
	for _, step := range b.steps {
		step()
	}
	switch {
	case b.test != nil:
		m.branch(f, b)
	case b.next != nil:
		m.jump(b, b.next)
	case b.returned != nil:
		m.copyWords(f.result, b.returned, f.hasReturned, 0)
		f.hasReturned = true
	case b.Ends() && f.ID != m.entry.Function:
		flow.GiveUp()
	}
}

// jump hands the running invocations, and the slice that lists them, to a block.
func (m *machine) jump(from, to *block) {
	var turn taint
	if from.IsBackEdge(to.Block) {
		turn = counted
	}
	for i := range to.phis {
		m.copyWords(to.phis[i].incoming, to.phis[i].from[from.Block], len(to.waiting) > 0, turn)
	}
	if len(to.waiting) == 0 {
		to.waiting = m.active
		return
	}
	m.spend(len(m.active) / 8)
	to.waiting = append(to.waiting, m.active...)
}

func (m *machine) branch(f *function, b *block) {
	if exit := m.shortCut(f, b); exit != nil {
		m.isStrained = true
		m.jump(b, exit)
		m.openRegion(f, b, []*block{exit}, guessed)
		return
	}
	var taken []*block
	for rest := m.active; len(rest) > 0; {
		way, count := b.target(b.test.at(rest[0])), len(rest)
		if b.test.varies {
			m.spend(len(rest))
			count = partition(rest, func(l lane) bool { return b.target(b.test.lanes[l]) == way })
		}
		m.active, rest = rest[:count], rest[count:]
		if len(rest) > 0 {
			m.active = slices.Clip(m.active)
		}
		m.jump(b, way)
		taken = append(taken, way)
	}
	m.openRegion(f, b, taken, 0)
}

// shortCut returns the way out of a loop that inputs have kept going for long enough, or nil.
func (m *machine) shortCut(f *function, b *block) *block {
	if !b.test.taint.has(unfixed) || b.Loop == nil {
		return nil
	}
	isLong := func(r region) bool { return r.branch == b && r.turns >= m.scenario.mostTurns() }
	leaves := func(way *flow.Block) bool { return way.LeadsOut(b.Loop) || way.Returns() }
	if exit := slices.IndexFunc(b.Successors, leaves); exit >= 0 && slices.ContainsFunc(m.open, isLong) {
		return &f.blocks[b.Successors[exit].Index]
	}
	return nil
}

// partition moves the lanes that pass to the front, and counts them.
func partition(lanes []lane, passes func(lane) bool) (count int) {
	for i, l := range lanes {
		if passes(l) {
			lanes[i], lanes[count] = lanes[count], l
			count++
		}
	}
	return count
}

func (m *machine) openRegion(f *function, b *block, taken []*block, added taint) {
	t := b.test.taint
	if t.has(unfixed) && t.has(byLane|counted) {
		t |= limiting
	}
	if t.has(byLane) && t.has(sampled|guessed) {
		t |= selective
	}
	t &^= counted
	if t.has(outside|steered) && !slices.Contains(b.taken, taken[0]) {
		b.taken = append(b.taken, taken[0])
	}
	if len(m.suspects) > 0 && !m.isOwnDoing(t) {
		m.results.reached[b.Terminator()] |= t
	}
	if t == 0 && len(taken) == 1 {
		return
	}
	t |= added
	i := slices.IndexFunc(m.open, func(r region) bool { return r.branch == b })
	if i < 0 {
		i, m.open = len(m.open), append(m.open, region{branch: b})
	}
	r := &m.open[i]
	r.taint, r.turns, r.parted = r.taint|t, r.turns+1, r.parted || len(taken) > 1
	m.control, m.consulted, m.sinceBarrier = m.control|t, m.consulted|t, m.sinceBarrier|t
	if t.has(unfixed) && r.turns > 8*m.scenario.mostTurns() {
		flow.GiveUp()
	}
	for _, way := range b.Successors {
		if next := &f.blocks[way.Index]; t.has(unfixed|specialized) && (len(taken) > 1 || next != taken[0]) {
			m.passOver(m.arm(b, next))
		}
	}
}

// closeRegions ends the function's regions whose ways have met, and returns what they rested on.
// So, from now on, does every variable that they might have written.
func (m *machine) closeRegions(f *function, hasMet func(*flow.Block) bool) (decided taint) {
	count := len(m.open)
	m.spend(count - f.firstOpen)
	for i := count - 1; i >= f.firstOpen; i-- {
		r := m.open[i]
		if !hasMet(r.branch.PostDominator()) {
			continue
		}
		t := r.taint &^ (limiting | selective)
		if t.has(outside) && !t.has(sampled) {
			t = t&^outside | steered
		}
		for _, way := range r.branch.Successors {
			for _, pointer := range m.arm(r.branch, &f.blocks[way.Index]) {
				m.taintContent(pointer.object, t)
			}
		}
		decided |= t
		m.open = slices.Delete(m.open, i, i+1)
	}
	if len(m.open) < count {
		m.control = 0
		for _, r := range m.open {
			m.control |= r.taint
		}
	}
	return decided
}

func (m *machine) clearWaiting() {
	for _, f := range m.functions {
		for i := range f.blocks {
			f.blocks[i].waiting = nil
		}
	}
}

// isOwnDoing reports whether something may rest on a guess that only the choice of inputs made necessary.
func (m *machine) isOwnDoing(t taint) bool { return m.isStrained && t.has(guessed) }

// arrive notes who gets to an instruction that all should get to together, and reports whether all do.
func (m *machine) arrive(in *spv.Instruction) bool {
	isWhole := len(m.active) == m.lanes
	if !slices.Contains(m.suspects, in) || !isWhole && m.isOwnDoing(m.control) {
		return isWhole
	}
	m.results.reached[in] = 0
	known, isKnown := m.results.Splits[in]
	isGuessed := m.control.has(guessed) || m.scenario.contrary
	rests := m.control | m.sizeTaint
	witness := m.witness(rests, !isGuessed && !rests.has(fromShared|specialized))
	if isWhole || known.Proven || isKnown && !witness.Proven {
		return isWhole
	}
	present := slices.Sorted(slices.Values(m.active))
	split := Split{Witness: witness, Reaches: int(present[0]), IsGuessed: isGuessed}
	for split.Misses < len(present) && int(present[split.Misses]) == split.Misses {
		split.Misses++
	}
	for _, r := range m.open {
		if r.parted {
			split.Branch = r.branch.Terminator()
		}
	}
	m.results.Splits[in] = split
	return false
}
