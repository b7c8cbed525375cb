// Package trial runs one workgroup on chosen inputs, to find witnesses: two invocations that part before a
// barrier or collide in shared memory, one that leaves an array, or one that reads what none has written.
//
// All invocations run in step, so each value is a table over the local ids. Only the slice of the code that
// decides addresses and barriers runs. Each value carries what it rests on, so that a finding can name its
// inputs, and is a proof only if nothing that led to it was made up.
package trial

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Results is what the trials of one entry point showed.
type Results struct {
	Size      [3]int // of the workgroup that was run
	Splits    map[*spv.Instruction]Split
	Races     []Race
	Unwritten []Unwritten
	Overruns  []Overrun

	reached map[*spv.Instruction]taint // the suspects and branches that ran, with all that their conditions rested on
}

// Witness is the circumstances of a finding.
type Witness struct {
	Inputs []Input
	// Proven is false if the finding rests on something that the module does not fix and no input chooses,
	// such as the default of a specialization constant or a result that was not computed.
	Proven bool
}

// Split is a suspect that one invocation reached without another. Invocations are given by their local index.
type Split struct {
	Witness
	Reaches, Misses int
	Branch          *spv.Instruction // that parted them
	IsGuessed       bool             // they parted on a result that was made up
}

// Access is one invocation's use of memory.
type Access struct {
	At             *spv.Instruction
	Invocation     int
	Writes, Atomic bool
}

// Race is two accesses to one place with no barrier between.
type Race struct {
	Witness
	Variable      *reflect.Variable
	Part          string // as in [3].x
	First, Second Access
	Unfenced      *spv.Instruction // a barrier since the last full one, which does not order shared memory; may be nil
}

// Unwritten is a read, with an effect, of shared memory that nothing can have written.
type Unwritten struct {
	Witness
	Access
	Variable *reflect.Variable
	Part     string // empty if none of the variable is written
}

// Overrun is an index that follows from the local id, is outside its array, and has an effect.
type Overrun struct {
	Witness
	At         *spv.Instruction
	Invocation int
	Index      int64
	Indexed    *reflect.Type
}

// Clears reports whether the trials speak against a suspect's being split by a branch: they came by
// one of the two, and the branch tests nothing of each invocation's own that they could only sample.
func (r *Results) Clears(suspect, branch *spv.Instruction) bool {
	_, isReached := r.reached[suspect]
	tested, isTested := r.reached[branch]
	return (isReached || isTested) && !tested.has(selective)
}

// A step is one operation of one invocation.
const (
	stepsPerTrial = 1_000_000
	mostTrials    = 32
)

// The usual values of inputs. The large one is past the largest workgroup, and has its low bits set.
const small, large = 2, 1279

// Run tries the entry point, whose workgroup must reach each suspect together. Code that it cannot run gives no results.
func Run(g *flow.Graph, e *reflect.EntryPoint, suspects []*spv.Instruction) *Results {
	results := &Results{Splits: map[*spv.Instruction]Split{}, reached: map[*spv.Instruction]taint{}}
	m, err := flow.Bounded(func() (*machine, error) { return newMachine(g, e, suspects, results, false), nil })
	if err != nil || m == nil {
		return results
	}
	defer m.release()
	m.search()
	m.settle()
	return results
}

// search starts with small inputs, which keep loops short, and large ones, which pass range checks. While
// there is more to learn it goes on to those that the code's own comparisons suggest.
func (m *machine) search() {
	m.try(scenario{base: small, patient: true})
	isUnreached := func(suspect *spv.Instruction) bool { return !m.results.Clears(suspect, nil) }
	if m.hasOptions && slices.ContainsFunc(m.suspects, isUnreached) {
		m.try(scenario{base: small, contrary: true})
	}
	if !m.consulted.has(anyInput) {
		return
	}
	pending := []hint{{scenario: scenario{base: large}}, {scenario: scenario{base: 0}}, {scenario: scenario{base: 1}}}
	share := 8 // of one trial's steps, for all that follow the first two
	if len(m.suspects) > 0 {
		share = 3
	}
	var tried []scenario
	isSpent := func(h hint) bool {
		return h.of != nil && h.of.isExplored() || slices.ContainsFunc(tried, h.scenario.equals)
	}
	var enough int
	for tried == nil || len(tried) < mostTrials && m.spent < enough && m.hasMoreToLearn() {
		pending = append(pending, m.hints...)
		m.hints = m.hints[:0]
		next := slices.IndexFunc(pending, func(h hint) bool { return !isSpent(h) })
		if next < 0 {
			return
		}
		m.try(pending[next].scenario)
		tried, pending = append(tried, pending[next].scenario), pending[next+1:]
		if len(tried) == 1 {
			enough = m.spent + m.allowance()/share
		}
	}
}

func (m *machine) hasMoreToLearn() bool {
	isUnproven := func(suspect *spv.Instruction) bool { return !m.results.Splits[suspect].Proven }
	return slices.ContainsFunc(m.suspects, isUnproven) || slices.ContainsFunc(m.goals, m.isUnexplored)
}

// isUnexplored reports whether a block has never run, or has a barrier that some input may yet avoid.
func (m *machine) isUnexplored(b *block) bool {
	isBarrier := func(in spv.Instruction) bool { return in.Opcode == spv.OpControlBarrier }
	hasOneHabit := func(branch *flow.Block) bool { return len(m.functions[b.Function].blocks[branch.Index].taken) == 1 }
	return !b.hasRun || slices.ContainsFunc(m.deciders[b.Block], hasOneHabit) && slices.ContainsFunc(b.Code, isBarrier)
}
