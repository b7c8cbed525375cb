package diff

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/app/metric"
)

// Compilers is whose figures are compared. They are one and the same, unless two were asked for.
type Compilers struct {
	Old metric.Compiler `json:"old"`
	New metric.Compiler `json:"new"`
}

func (c Compilers) String() string {
	if c.Old == c.New {
		return c.New.String()
	}
	return c.Old.String() + " to " + c.New.String()
}

// chooseCompilers repeats each measured metric for each compiler, so that growth on one cannot hide behind another's figure.
// If the builds share none, the metrics stay as they are, and a gate tells of the difference.
func (d *Diff) chooseCompilers(b *builds, names []string) (err error) {
	if names == nil {
		d.GPUs, err = sharedCompilers(b)
	} else {
		d.GPUs, err = namedCompilers(b, names)
	}
	if err != nil || d.GPUs == nil {
		return err
	}
	measured := slices.DeleteFunc(slices.Clone(d.metrics), func(m metric.Metric) bool { return !m.IsMeasured() })
	d.metrics = slices.DeleteFunc(slices.Clone(d.metrics), metric.Metric.IsMeasured)
	for _, c := range d.GPUs {
		d.metrics = append(d.metrics, measured.Only(c.New)...)
	}
	return nil
}

func sharedCompilers(b *builds) (shared []Compilers, err error) {
	earlier, _, err := metric.Compilers(b[oldSide].Corpus)
	if err != nil {
		return nil, err
	}
	_, latest, err := metric.Compilers(b[newSide].Corpus)
	for _, c := range latest {
		if slices.Contains(earlier, c) {
			shared = append(shared, Compilers{c, c})
		}
	}
	return shared, err
}

// namedCompilers takes one name for both builds, or one for each.
func namedCompilers(b *builds, names []string) ([]Compilers, error) {
	current, err := metric.FindCompiler(b[newSide].Corpus, names[len(names)-1])
	if err != nil {
		return nil, fmt.Errorf("in the new build, %w", err)
	}
	name := names[0]
	if len(names) == 1 {
		name = current.GPU + ":" + current.Driver
	}
	earlier, err := metric.FindCompiler(b[oldSide].Corpus, name)
	if err != nil {
		return nil, fmt.Errorf("in the old build, %w", err)
	}
	return []Compilers{{earlier, current}}, nil
}

// isAcrossCompilers reports whether even the same code can have other figures.
func (d *Diff) isAcrossCompilers() bool { return d.GPUs != nil && d.GPUs[0].Old != d.GPUs[0].New }

// metricsOf returns the diff's metrics as one build has them.
func (d *Diff) metricsOf(side int) metric.Set {
	if side == oldSide && d.isAcrossCompilers() {
		return d.metrics.Only(d.GPUs[0].Old)
	}
	return d.metrics
}

// gpuOf tells apart the metrics of one name: by chip, and by driver too where that is not enough.
func (d *Diff) gpuOf(m metric.Metric) string {
	switch {
	case len(d.GPUs) < 2 || !m.IsMeasured():
		return ""
	case slices.ContainsFunc(d.GPUs, func(c Compilers) bool { return c.New != m.On && c.New.GPU == m.On.GPU }):
		return m.On.String()
	}
	return m.On.GPU
}

// judgedBy narrows the indexes of one metric to the compilers that say most of an entry point: those
// that have a figure and were given both versions, or else those that were given both, or else any.
func (e *entryPair) judgedBy(indexes []int) []int {
	wasSkipped := func(i int) bool {
		return e.values[oldSide][i] == metric.Value{} || e.values[newSide][i] == metric.Value{}
	}
	neverCompiled := func(i int) bool { return !e.values[oldSide][i].Known && !e.values[newSide][i].Known }
	for _, saysLess := range []func(int) bool{wasSkipped, neverCompiled} {
		if rest := slices.DeleteFunc(slices.Clone(indexes), saysLess); len(rest) > 0 {
			indexes = rest
		}
	}
	return indexes
}
