package trial

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Whether a fault does harm turns on values that the search leaves out. A probe runs all of the code to tell.

const mostProbes = 6 // of each kind

// doubt is an undefined value that counts only if it has an effect.
type doubt struct {
	source   *spv.Instruction
	scenario scenario
	// confirm is called unless it surely has none. isExact says that nothing on the way was made up.
	confirm func(hasEffect, isExact bool)
}

func (m *machine) isDoubted(source *spv.Instruction) bool {
	return slices.ContainsFunc(m.doubts, func(d doubt) bool { return d.source == source })
}

func (r foundRace) isOfStores() bool {
	return r.Proven && r.First.At.Opcode == spv.OpStore && r.Second.At.Opcode == spv.OpStore
}

// settle hands over what the search found, as far as probes bear it out.
func (m *machine) settle() {
	m.races = slices.DeleteFunc(m.races, func(r foundRace) bool { return r.isDefaults && r.object.isMisfit })
	if len(m.doubts) > 0 || slices.ContainsFunc(m.races, foundRace.isOfStores) {
		whole, _ := flow.Bounded(func() (*machine, error) { return newMachine(m.Graph, m.entry, nil, &Results{}, true), nil })
		if whole != nil {
			defer whole.release()
			whole.probeStores(m.races)
			whole.probeDoubts(m.doubts)
		}
	}
	for _, race := range m.races {
		m.results.Races = append(m.results.Races, race.Race)
	}
}

// probeStores takes the proof from a race of two stores that are not seen to store different values.
func (m *machine) probeStores(races []foundRace) {
	var tried []scenario
	for i := range races {
		race := &races[i]
		if !race.isOfStores() {
			continue
		}
		if len(tried) < mostProbes && !slices.ContainsFunc(tried, race.scenario.equals) {
			tried = append(tried, race.scenario)
			m.try(race.scenario)
		}
		race.Proven = m.clashes[race.Second.At]
	}
}

// probeDoubts runs the code twice, with different garbage for one undefined value. If what the workgroup
// writes differs, the value has an effect.
func (m *machine) probeDoubts(doubts []doubt) {
	for _, d := range doubts[:min(len(doubts), mostProbes)] {
		m.garbageFrom, m.consulted = nil, 0
		ended := m.try(d.scenario)
		effects := m.effects
		m.garbageFrom = d.source
		m.try(d.scenario)
		if differs := m.effects != effects; differs || !ended {
			d.confirm(differs, !m.consulted.has(guessed|bySubgroup))
		}
	}
}
