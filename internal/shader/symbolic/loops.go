package symbolic

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	spv "github.com/spvdb/spvdb/spvparse"
)

// loopRun follows a loop's progress by its comparisons of constants: a counter that closes in on
// a bound shows how many rounds are left.
type loopRun struct {
	*flow.Loop
	gaps     []gap
	left     float64 // rounds, by the comparisons of this round; infinite if none closed in
	lastExit *flow.Block
}

type gap struct {
	at    *spv.Instruction
	width float64
}

const (
	mostGaps = 16
	// A counter that doubles gets there sooner than its first steps suggest.
	trustedRounds = 12
)

func (l *loopRun) compared(at *spv.Instruction, width float64) {
	for i, before := range l.gaps {
		if before.at != at {
			continue
		}
		if width < before.width {
			l.left = min(l.left, width/(before.width-width))
		}
		l.gaps[i].width = width
		return
	}
	if len(l.gaps) < mostGaps {
		l.gaps = append(l.gaps, gap{at, width})
		l.left = 0 // it takes a second round to tell
	}
}

// runLoop runs the first round, and more for as long as a counter is closing in on its bound.
// One last round stands for all the rest.
func (m *machine) runLoop(l *flow.Loop) {
	m.descend()
	outer := m.loop
	run := &loopRun{Loop: l}
	m.loop = run
	waiting := &m.frame.waiting[l.Header.Index]
	unroll := m.steps < m.entering || len(l.Latches) == 0
	for round := 1; unroll && waiting.when != never; round++ {
		start := m.steps
		run.left = math.Inf(1)
		m.runRound(l, waiting)
		if round < trustedRounds && !math.IsInf(run.left, 1) {
			run.left = 0
		}
		unroll = float64(m.steps)+run.left*float64(m.steps-start) < float64(m.unrolling)
	}
	if waiting.when != never {
		m.runOtherRounds(run, waiting)
	}
	m.loop = outer
	m.depth--
}

// runRound also marks the constants that the round changed.
func (m *machine) runRound(l *flow.Loop, waiting *state) {
	m.spend(len(waiting.slots) / copiesPerStep)
	before := append(m.spareSlots(), waiting.slots...)
	m.runRegion(l)
	for i, v := range waiting.slots {
		if v != before[i] {
			waiting.slots[i] = m.markCounted(v)
		}
	}
	m.spare = append(m.spare, before)
}

func (m *machine) markCounted(v value) value {
	switch {
	case v.known():
		v.flags |= counted
	case v.form == composite && v.length() <= 4:
		return m.mapParts(v, v.length(), func(_ int, part value) value { return m.markCounted(part) })
	}
	return v
}

// runOtherRounds forgets all that the loop changes, and runs it once more.
func (m *machine) runOtherRounds(run *loopRun, waiting *state) {
	m.resume(run.Header)
	m.current = &run.Header.Code[0]
	for _, id := range m.writesOf(m.frame.function, run.Loop) {
		m.overwrite(id)
	}
	if m.frame.phis != nil {
		for _, phi := range m.frame.phis[run.Header.Index] {
			m.set(phi, m.forget(m.get(phi.Result)))
		}
	}
	m.join(waiting)
	m.runRegion(run.Loop)

	m.resume(run.Header)
	again := m.when
	for _, v := range m.slots {
		m.report(m.faultsIn(v))
	}
	m.drop()

	exit := cmp.Or(run.Merge, run.lastExit)
	if exit == nil || m.frame.waiting[exit.Index].when == never {
		return
	}
	m.resume(exit)
	// The paths that go round again come out in the end, with what the others have.
	m.when = m.or(m.when, again)
	// A loop that fills an array is taken to have the bound that does.
	for _, id := range m.writesOf(m.frame.function, run.Loop) {
		if m.hasComputedIndex(id) {
			m.overwrite(id)
		}
	}
	m.join(&m.frame.waiting[exit.Index])
}

func (m *machine) hasComputedIndex(pointer spv.ID) bool {
	_, indices := m.AccessPath(pointer)
	return slices.ContainsFunc(indices, func(index spv.ID) bool { return m.Constant(index) == nil })
}
