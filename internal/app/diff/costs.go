package diff

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// CostChange is an entry point of which some metric moved.
type CostChange struct {
	Path     string    `json:"path"`
	Entry    string    `json:"entry"`
	Stage    string    `json:"stage"`
	Measures []Measure `json:"measures"` // those that differ
}

// growth returns by how much the executed instructions rose.
func (c CostChange) growth() int64 {
	for _, m := range c.Measures {
		if m.Name == "executed_instructions" && m.Old.Known && m.New.Known {
			return m.New.V - m.Old.V
		}
	}
	return 0
}

// Measure is one metric, in both builds.
type Measure struct {
	Name string    `json:"name"`
	GPU  string    `json:"gpu,omitempty"` // if several are compared
	Old  maybe.Int `json:"old"`
	New  maybe.Int `json:"new"`
}

// entryPair is an entry point that both builds have.
type entryPair struct {
	path        string
	name, stage string            // in the new build
	values      [2][]metric.Value // by the index in Diff.metrics
	modules     *[2]metric.Module
	sameCode    bool          // only its measurements can differ
	place       finding.Place // where it starts in the new source, if that is known
}

// figures returns both figures of a metric, and whether they can be compared.
func (e *entryPair) figures(index int) (before, after int64, areComparable bool) {
	was, now := e.values[oldSide][index], e.values[newSide][index]
	return was.V, now.V, was.Known && now.Known && was.Basis == now.Basis
}

// pairEntries matches entry points by stage and name. Where a stage has as many left in each build, those were renamed.
func pairEntries(path string, modules *[2]metric.Module) (pairs []entryPair) {
	gone := slices.Clone(modules[oldSide].Entries)
	take := func(index int, after metric.Entry) {
		values := [2][]metric.Value{gone[index].Values, after.Values}
		pairs = append(pairs, entryPair{path: path, name: after.Name, stage: after.Stage, values: values, modules: modules})
		gone = slices.Delete(gone, index, index+1)
	}
	var arrived []metric.Entry
	surplus := map[string]int{} // of each stage, in the new build
	for _, after := range modules[newSide].Entries {
		if i := slices.IndexFunc(gone, func(e metric.Entry) bool { return e.Stage == after.Stage && e.Name == after.Name }); i >= 0 {
			take(i, after)
			continue
		}
		arrived = append(arrived, after)
		surplus[after.Stage]++
	}
	for _, before := range gone {
		surplus[before.Stage]--
	}
	for _, after := range arrived {
		if surplus[after.Stage] == 0 {
			take(slices.IndexFunc(gone, func(e metric.Entry) bool { return e.Stage == after.Stage }), after)
		}
	}
	return pairs
}

// listCostChanges puts what grew most first.
func (d *Diff) listCostChanges() {
	for i := range d.entries {
		e := &d.entries[i]
		if measures := d.measuresOf(e); measures != nil {
			d.Costs = append(d.Costs, CostChange{e.path, e.name, e.stage, measures})
		}
	}
	slices.SortStableFunc(d.Costs, func(a, b CostChange) int { return cmp.Compare(b.growth(), a.growth()) })
}

// measuresOf returns the metrics that moved. A measurement that was not taken alike on both sides has not.
func (d *Diff) measuresOf(e *entryPair) (measures []Measure) {
	for i, m := range d.metrics {
		was, now := e.values[oldSide][i].Int, e.values[newSide][i].Int
		if _, _, areComparable := e.figures(i); was != now && (areComparable || !m.IsMeasured()) {
			measures = append(measures, Measure{m.Name, d.gpuOf(m), was, now})
		}
	}
	return measures
}
