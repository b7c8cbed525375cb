package check

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/db/pipelines"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/verdict"
)

// specializedStage is a module as one pipeline specializes it.
type specializedStage struct {
	key      specializedKey
	file     provenance.File
	pipeline string
	entry    string // empty for all of them
	valuesIn valuesIn
}

type specializedKey struct {
	moduleID int64
	recorded string // the key of a recorded pipeline's values
	table    int    // of a declared pipeline
}

type valuesIn func(*reflect.Module) (reflect.Specialization, error)

// specializedLint lints modules again with their pipelines' values.
type specializedLint struct {
	*Check
	db    corpus.Corpus
	run   *verdict.Run
	queue *stageQueue[specializedKey, valuesIn, []lint.Hazard]
}

// lintPipelines comes after the modules are judged, and raises only the hazards that they lack.
func (c *Check) lintPipelines(ctx context.Context, db corpus.Corpus, run *verdict.Run) error {
	if len(c.inspector.Lint) == 0 {
		return nil
	}
	l := specializedLint{c, db, run, newStageQueue[specializedKey](c.linterOf)}
	for page, err := range db.Pipelines(pipelines.Specializing) {
		if err != nil {
			return err
		}
		if err := l.check(ctx, recordedStages(page)); err != nil {
			return err
		}
	}
	declared, err := l.declaredStages()
	if err != nil {
		return err
	}
	return l.check(ctx, declared)
}

func (c *Check) linterOf(u *analysis.Unit) func(valuesIn) ([]lint.Hazard, error) {
	return func(valuesIn valuesIn) ([]lint.Hazard, error) {
		m, err := u.Reflection()
		if err != nil {
			return nil, err
		}
		values, err := valuesIn(m)
		if err != nil {
			return nil, err
		}
		specialized, err := u.Specialize(values)
		if err != nil || specialized == u {
			return nil, err
		}
		return specialized.Lint(c.inspector.Lint)
	}
}

func recordedStages(page []pipelines.Recorded) (stages []specializedStage) {
	for _, p := range page {
		for _, s := range p.AllStages() {
			if len(s.Specialization.Entries) == 0 {
				continue
			}
			stages = append(stages, specializedStage{
				key:      specializedKey{moduleID: s.ModuleID, recorded: s.Specialization.Key()},
				file:     provenance.File{Label: p.Label, Root: p.Root, Path: p.Path},
				pipeline: p.Name, entry: s.Entry, valuesIn: recordedValues(s.Specialization),
			})
		}
	}
	return stages
}

// recordedValues takes the default of a constant that the pipeline does not set, as the driver did.
// A value of the wrong size is the business of the rule on specialization, and leaves its constant unknown.
func recordedValues(s link.Specialization) valuesIn {
	return func(m *reflect.Module) (reflect.Specialization, error) {
		given, values := s.Values(), reflect.Specialization{}
		for _, c := range m.SpecConstants() {
			id := uint32(c.SpecID.V)
			value, isGiven := given[id]
			if !isGiven {
				value = defaultOf(c)
			}
			if c.Type.Packed.Known && int64(len(value)) == c.Type.Packed.V {
				values[id] = value
			}
		}
		return values, nil
	}
}

// defaultOf returns a constant's value as an application would give it.
func defaultOf(c *reflect.Constant) []byte {
	number, _ := c.Number()
	bits := number.Bits()
	if c.Bool().V {
		bits = 1
	}
	const widest = 8
	return binary.LittleEndian.AppendUint64(nil, bits)[:min(c.Type.Packed.V, widest)]
}

func (l specializedLint) declaredStages() (stages []specializedStage, err error) {
	if !slices.ContainsFunc(l.Policy().Pipelines, func(t policy.PipelineTable) bool { return len(t.Specialization) > 0 }) {
		return nil, nil
	}
	declared, err := Declared(l.db, l.Policy(), func(string) {})
	for _, p := range declared {
		own, err := l.Policy().Pipelines[p.Table].Constants()
		if err != nil {
			return nil, fmt.Errorf("%s: pipeline %d: %w", l.Policy().Path(), p.Table+1, err)
		}
		if own.Empty() {
			continue
		}
		values := func(m *reflect.Module) (reflect.Specialization, error) {
			return verdict.ValuesOf(m, l.request.Spec, own)
		}
		for _, s := range p.Stages {
			stages = append(stages, specializedStage{specializedKey{moduleID: s.ModuleID, table: p.Table}, s.File, p.Name, s.Entry, values})
		}
	}
	return stages, err
}

func (l specializedLint) check(ctx context.Context, stages []specializedStage) error {
	for _, s := range stages {
		l.queue.add(s.key.moduleID, s.key, s.valuesIn)
	}
	if err := l.queue.drain(ctx, l.db); err != nil {
		return err
	}
	for _, s := range stages {
		found, plain := l.queue.results[s.key], l.inspector.modules[s.key.moduleID]
		if found.err != nil && plain.failure == nil {
			problem := verdict.Problem{Rule: verdict.RuleUnreadable, Severity: finding.Error, Does: "cannot be linted as the pipeline specializes it:"}
			l.run.File(s.file).Add(problem, finding.Site{Pipeline: s.pipeline, Detail: found.err.Error()})
		}
		for _, h := range found.value {
			if (s.entry == "" || s.entry == h.Entry) && !slices.ContainsFunc(plain.hazards, h.IsCoveredBy) {
				h.Pipeline = s.pipeline
				l.run.File(s.file).Hazards([]lint.Hazard{h})
			}
		}
	}
	return nil
}
