package diff

import (
	"cmp"
	"context"
	"slices"

	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// Hazard is a finding of lint that the old build did not have.
type Hazard struct {
	Path       string `json:"path"`
	Rule       string `json:"rule"`
	Severity   string `json:"severity"`
	Entry      string `json:"entry,omitempty"`
	Position   int64  `json:"position"`
	SourceFile string `json:"source_file,omitempty"`
	SourceLine int    `json:"source_line,omitempty"`
	Message    string `json:"message"`

	found lint.Hazard
}

// comparison is one changed or added file, and what reading its modules found.
type comparison struct {
	pair
	metrics   metric.Set
	wantsCode bool
	data      [2][]byte // the first is nil for an added file

	figures    [2]metric.Module
	starts     map[entryKey]finding.Place // of the new entry points
	layout     []Change
	hazards    []Hazard
	code       codeChanges
	unanalysed []Unreadable
	err        error
}

type entryKey struct{ stage, name string }

// compareModules reads the modules of the changed and added files.
func (d *Diff) compareModules(ctx context.Context, b *builds, differing []pair) error {
	produce := func(_ context.Context, emit parallel.Emit[*comparison]) (err error) {
		for _, p := range differing {
			if p.files[newSide] == nil || p.files[newSide].module == 0 {
				continue
			}
			c := &comparison{pair: p, metrics: d.metrics, wantsCode: d.Code != nil}
			for side, f := range p.files {
				if f == nil {
					continue
				}
				if c.data[side], err = b[side].Content(f.module); err != nil {
					return err
				}
			}
			if err := emit(c, len(c.data[oldSide])+len(c.data[newSide])); err != nil {
				return err
			}
		}
		return nil
	}
	var changed []*comparison
	err := parallel.Run(ctx, 0, produce, (*comparison).compare, func(c *comparison) error {
		d.Layout = append(d.Layout, c.layout...)
		d.Hazards = append(d.Hazards, c.hazards...)
		d.Unanalysed = append(d.Unanalysed, c.unanalysed...)
		for _, change := range c.code.precision {
			d.Precision = append(d.Precision, PrecisionChange{c.name, change})
		}
		if c.code.hunks != nil {
			d.Code = append(d.Code, CodeChange{c.name, c.code.hunks})
		}
		if c.files[oldSide] != nil {
			changed = append(changed, c)
		}
		return c.err
	})
	if err != nil {
		return err
	}
	return d.pairEntriesOf(b, changed)
}

func (d *Diff) pairEntriesOf(b *builds, changed []*comparison) error {
	figures := [2]map[int64]metric.Module{{}, {}}
	for side := range b {
		for _, c := range changed {
			figures[side][c.files[side].module] = c.figures[side]
		}
		if err := d.metricsOf(side).AddMeasured(b[side].Corpus, figures[side]); err != nil {
			return err
		}
	}
	for _, c := range changed {
		for _, e := range pairEntries(c.name, c.figuresIn(figures)) {
			e.place = c.starts[entryKey{e.stage, e.name}]
			d.entries = append(d.entries, e)
		}
	}
	return nil
}

// version is one side of a comparison.
type version struct {
	unit       *analysis.Unit
	reflection *reflect.Module
	hazards    []lint.Hazard
}

func (c *comparison) compare() {
	var versions [2]version
	for side, data := range c.data {
		if data != nil && c.err == nil {
			versions[side], c.err = c.read(side, data)
		}
	}
	c.data = [2][]byte{}
	if c.err != nil {
		return
	}
	before, after := versions[oldSide], versions[newSide]
	if before.reflection != nil {
		c.layout = layoutChanges(before.reflection, after.reflection, c.name)
		c.starts = after.entryStarts()
		var err error
		if c.code, err = compareCode([2]*analysis.Unit{before.unit, after.unit}, c.wantsCode); err != nil {
			c.unanalysed = append(c.unanalysed, Unreadable{sideNames[newSide], c.name, err.Error()})
		}
	}
	for _, h := range newHazards(before.hazards, after.hazards) {
		c.hazards = append(c.hazards, Hazard{
			Path: c.name, Rule: h.Rule.Name, Severity: string(h.Severity), Entry: h.Entry,
			Position: h.Position.V, SourceFile: h.SourceFile, SourceLine: h.SourceLine, Message: h.Message,
			found: h,
		})
	}
}

// read notes a module whose code cannot be analysed, and still returns its reflection.
func (c *comparison) read(side int, data []byte) (v version, err error) {
	if v.unit, err = analysis.Open(data); err != nil {
		return v, err
	}
	if v.reflection, err = v.unit.Reflection(); err != nil {
		return v, err
	}
	c.figures[side] = c.metrics.OfUnit(v.unit)
	v.hazards, err = v.unit.Hazards()
	if failure := cmp.Or(c.figures[side].Failure, err); failure != nil {
		c.unanalysed = append(c.unanalysed, Unreadable{sideNames[side], c.name, failure.Error()})
	}
	return v, nil
}

// entryStarts returns the first source line of each entry point that has one.
func (v version) entryStarts() map[entryKey]finding.Place {
	lines, err := v.unit.Source()
	if err != nil || !lines.HasLines() {
		return nil // its findings are then in the file as a whole
	}
	starts := map[entryKey]finding.Place{}
	for _, e := range v.reflection.EntryPoints {
		i := slices.IndexFunc(e.Functions, func(f *reflect.Function) bool { return f.ID == e.Function })
		if i < 0 {
			continue
		}
		for _, in := range e.Functions[i].Body {
			if at := lines.At(in.Position()); at.Known() {
				starts[entryKey{e.Stage.String(), e.Name}] = finding.Place{SourceFile: at.File, SourceLine: at.Line}
				break
			}
		}
	}
	return starts
}

// newHazards matches hazards by identity. That takes in names and the source line, so where
// the builds differ in debug information, those of one rule and entry point are matched by number.
func newHazards(before, after []lint.Hazard) []lint.Hazard {
	type kind struct {
		rule  *lint.Rule
		entry entryKey
	}
	identities := map[string]int{}
	for _, h := range slices.Concat(before, after) {
		identities[h.Identity]++
	}
	gone := map[kind][]lint.Hazard{}
	for _, h := range before {
		if identities[h.Identity] == 1 {
			k := kind{h.Rule, entryKey{h.Stage, h.Entry}}
			gone[k] = append(gone[k], h)
		}
	}
	var added []lint.Hazard
	for _, h := range after {
		k := kind{h.Rule, entryKey{h.Stage, h.Entry}}
		switch {
		case identities[h.Identity] > 1:
		case len(gone[k]) > 0 && (h.SourceText == "" || gone[k][0].SourceText == ""):
			gone[k] = gone[k][1:]
		default:
			added = append(added, h)
		}
	}
	return added
}
