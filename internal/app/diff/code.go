package diff

import (
	"context"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// CostChange is an entry point whose cost moved, with every call expanded and each loop counted once.
type CostChange struct {
	Path     string    `json:"path"`
	Entry    string    `json:"entry"`
	Stage    string    `json:"stage"`
	Measures []Measure `json:"measures"` // those that differ
}

// growth returns by how much the instructions rose.
func (c CostChange) growth() int64 {
	first := c.Measures[0]
	if first.Name != workNames[flow.Instructions] {
		return 0
	}
	return first.New.V - first.Old.V
}

// Measure is one column of entry_point_costs, in both builds.
type Measure struct {
	Name string    `json:"name"`
	Old  maybe.Int `json:"old"`
	New  maybe.Int `json:"new"`
}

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
}

// pair is one changed or added file, and what reading its modules found.
type pair struct {
	path string
	data [2][]byte // the first is nil for an added file

	layout     []Change
	costs      []CostChange
	hazards    []Hazard
	unanalysed []Unreadable
	err        error
}

// compareCode reads the modules of the changed and added files.
func (d *Diff) compareCode(ctx context.Context, before, after corpus.Corpus, files builds) error {
	produce := func(_ context.Context, emit parallel.Emit[*pair]) (err error) {
		for _, path := range slices.Sorted(slices.Values(slices.Concat(d.Changed, d.Added))) {
			p := &pair{path: path}
			for side, db := range []corpus.Corpus{before, after} {
				f := files[side][path]
				if f == nil || f.module == 0 {
					continue
				}
				p.data[side], err = db.Content(f.module)
				if err != nil {
					return err
				}
			}
			if err := emit(p, len(p.data[0])+len(p.data[1])); err != nil {
				return err
			}
		}
		return nil
	}
	return parallel.Run(ctx, 0, produce, (*pair).compare, func(p *pair) error {
		d.Layout = append(d.Layout, p.layout...)
		d.Costs = append(d.Costs, p.costs...)
		d.Hazards = append(d.Hazards, p.hazards...)
		d.Unanalysed = append(d.Unanalysed, p.unanalysed...)
		return p.err
	})
}

// version is one side of a pair.
type version struct {
	reflection *reflect.Module
	costs      map[entryKey]flow.Cost
	hazards    []lint.Hazard
}

type entryKey struct{ stage, name string }

func keyOf(e *reflect.EntryPoint) entryKey {
	return entryKey{e.Stage.String(), e.Name}
}

func (p *pair) compare() {
	var versions [2]version
	for side, data := range p.data {
		if data != nil && p.err == nil {
			versions[side], p.err = p.read(side, data)
		}
	}
	before, after := versions[0], versions[1]
	if p.err != nil || after.reflection == nil {
		return
	}
	if before.reflection != nil {
		p.layout = layoutChanges(before.reflection, after.reflection, p.path)
		p.compareCosts(before, after)
	}
	for _, h := range newHazards(before.hazards, after.hazards) {
		p.hazards = append(p.hazards, Hazard{
			Path: p.path, Rule: h.Rule.Name, Severity: string(h.Severity), Entry: h.Entry,
			Position: h.Position.V, SourceFile: h.SourceFile, SourceLine: h.SourceLine, Message: h.Message,
		})
	}
}

// read notes a module whose code cannot be analysed, and still returns its reflection.
func (p *pair) read(side int, data []byte) (v version, err error) {
	u, err := analysis.Open(data)
	if err != nil {
		return v, err
	}
	v.reflection, err = u.Reflection()
	if err != nil {
		return v, err
	}
	v.costs, err = entryCosts(u)
	if err == nil {
		v.hazards, err = u.Hazards()
	}
	if err != nil {
		p.unanalysed = append(p.unanalysed, Unreadable{sideNames[side], p.path, err.Error()})
	}
	return v, nil
}

func entryCosts(u *analysis.Unit) (map[entryKey]flow.Cost, error) {
	program, err := u.Flow()
	if err != nil {
		return nil, err
	}
	byFunction, byEntry := program.Costs(), map[entryKey]flow.Cost{}
	for _, e := range program.EntryPoints {
		if f := program.Function(e.Function); f != nil {
			byEntry[keyOf(e)] = byFunction[f.Index]
		}
	}
	return byEntry, nil
}

var workNames = [...]string{
	flow.Instructions: "instructions", flow.Arithmetic: "arithmetic", flow.Samples: "samples", flow.Loads: "loads",
	flow.Stores: "stores", flow.Atomics: "atomics", flow.Barriers: "barriers", flow.Branches: "branches",
	flow.Loops: "loops", flow.Discards: "discards",
}

func (p *pair) compareCosts(before, after version) {
	for _, e := range after.reflection.EntryPoints {
		key := keyOf(e)
		was, wasKnown := before.costs[key]
		now, isKnown := after.costs[key]
		if !wasKnown || !isKnown || was == now {
			continue
		}
		measures := []Measure{}
		for work, name := range workNames {
			measures = append(measures, Measure{name, was.Counts[work], now.Counts[work]})
		}
		measures = append(measures, Measure{"max_loop_depth", was.MaxLoopDepth, now.MaxLoopDepth})
		measures = slices.DeleteFunc(measures, func(m Measure) bool { return m.Old == m.New })
		p.costs = append(p.costs, CostChange{p.path, key.name, key.stage, measures})
	}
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
