package diff

import (
	"context"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/app/metric"
)

// measurements holds the stored figures of one build, by module.
type measurements map[int64]map[measurementKey]metric.Value

type measurementKey struct {
	metric, entryID int // the first is an index in Diff.metrics, as it was before any was left out
}

// readMeasurements leaves out of the diff each measured metric of which a build has no figure. It decodes nothing.
func (d *Diff) readMeasurements(b *builds, same []pair) (stored [2]measurements, err error) {
	stored = [2]measurements{{}, {}}
	areShared, err := d.sharesResults(b)
	if err != nil {
		return stored, err
	}
	var reworded []pair // the same code, in another module
	for _, p := range same {
		if areShared && p.files[oldSide].module != p.files[newSide].module {
			reworded = append(reworded, p)
		}
	}
	var kept metric.Set
	for i, m := range d.metrics {
		inBothBuilds := true
		for side := 0; m.IsMeasured() && inBothBuilds && side < len(b); side++ {
			own := d.metricsOf(side)[i]
			if areShared {
				own = own.Among(modulesOf(reworded, side))
			}
			inBothBuilds, err = stored[side].read(&b[side], own, i)
			if err == nil && areShared {
				inBothBuilds, err = own.On.HasResults(b[side].Corpus)
			}
			if err != nil {
				return stored, err
			}
		}
		if inBothBuilds {
			kept = append(kept, m)
		}
	}
	d.metrics = kept
	return stored, nil
}

// sharesResults reports whether a module that both builds hold has the same figures in both, so that they need not be read.
func (d *Diff) sharesResults(b *builds) (bool, error) {
	if d.GPUs == nil || d.isAcrossCompilers() || b[oldSide].Path() != b[newSide].Path() {
		return false, nil
	}
	inPipelines, err := b[newSide].Figures().HasPipelines()
	return !inPipelines, err
}

func (all measurements) read(b *build, m metric.Metric, index int) (found bool, err error) {
	err = m.EachMeasurement(b.Corpus, func(moduleID int64, entryID int, value metric.Value) {
		if all[moduleID] == nil {
			all[moduleID] = map[measurementKey]metric.Value{}
		}
		all[moduleID][measurementKey{index, entryID}], found = value, true
	})
	return found, err
}

// compareRemeasured takes the files whose code is the same and whose measurements are not, as under
// a new driver, and returns the others.
func (d *Diff) compareRemeasured(ctx context.Context, b *builds, same []pair, stored [2]measurements) (others []pair, err error) {
	if !slices.ContainsFunc(d.metrics, metric.Metric.IsMeasured) {
		return same, nil
	}
	var remeasured []pair
	for _, p := range same {
		before, after := stored[oldSide][p.files[oldSide].module], stored[newSide][p.files[newSide].module]
		if maps.Equal(before, after) && (before != nil || !d.isAcrossCompilers()) {
			others = append(others, p)
		} else {
			remeasured = append(remeasured, p)
		}
	}
	var figures [2]map[int64]metric.Module
	for side := range b {
		if figures[side], err = d.metricsOf(side).Read(ctx, b[side].Corpus, modulesOf(remeasured, side)); err != nil {
			return nil, err
		}
	}
	for _, p := range remeasured {
		d.locate(b, p)
		for _, e := range pairEntries(p.name, p.figuresIn(figures)) {
			e.sameCode = true
			d.entries = append(d.entries, e)
		}
	}
	return others, nil
}

func modulesOf(pairs []pair, side int) []int64 {
	ids := make([]int64, len(pairs))
	for i, p := range pairs {
		ids[i] = p.files[side].module
	}
	return ids
}

func (p pair) figuresIn(figures [2]map[int64]metric.Module) *[2]metric.Module {
	return &[2]metric.Module{figures[oldSide][p.files[oldSide].module], figures[newSide][p.files[newSide].module]}
}
