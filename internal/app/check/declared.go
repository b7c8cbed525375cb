package check

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/specialize"
	"github.com/spvdb/spvdb/internal/verdict"
)

// declaredIn finds the pipelines of a run's policy among the files.
func declaredIn(db corpus.Corpus, run *verdict.Run) ([]verdict.DeclaredPipeline, error) {
	if len(run.Policy().Pipelines) == 0 {
		return nil, nil
	}
	matcher := run.Matcher()
	err := db.EachNeeds(func(f provenance.File, moduleID int64, _ []byte, _ string) { matcher.Add(f, moduleID) })
	return matcher.Pipelines(), err
}

func (c *Check) checkDeclared(ctx context.Context, db corpus.Corpus, run *verdict.Run) error {
	declared, err := declaredIn(db, run)
	if err != nil {
		return err
	}
	for i, table := range c.Policy().Pipelines {
		own := slices.DeleteFunc(slices.Clone(declared), func(p verdict.DeclaredPipeline) bool { return p.Table != i })
		settings, err := table.Constants()
		if err == nil && len(own) > 0 {
			err = (&tableCheck{db: db, run: run, given: c.request.Spec, own: settings}).check(ctx, own)
		}
		if err != nil {
			return fmt.Errorf("%s: pipeline %d: %w", c.Policy().Path(), i+1, err)
		}
	}
	return nil
}

// tableCheck checks the pipelines of one [[pipeline]] table.
type tableCheck struct {
	db         corpus.Corpus
	run        *verdict.Run
	given, own *specialize.Settings
}

type declaredQueue = stageQueue[verdict.DeclaredStage, verdict.DeclaredStage, []*link.Stage]

func (t *tableCheck) check(ctx context.Context, declared []verdict.DeclaredPipeline) error {
	const together = 4096
	allRead := true
	for page := range slices.Chunk(declared, together) {
		analysed, err := t.analyse(ctx, page)
		if err != nil {
			return err
		}
		for _, p := range page {
			read, err := t.checkOne(p, analysed)
			if err != nil {
				return err
			}
			allRead = allRead && read
		}
	}
	if !allRead {
		return nil // the constant may be in a module that was not read
	}
	return t.own.Unmatched()
}

// checkOne reports whether every stage could be read.
func (t *tableCheck) checkOne(p verdict.DeclaredPipeline, queue *declaredQueue) (bool, error) {
	var analysed [][]*link.Stage
	for _, stage := range p.Stages {
		found := queue.results[stage]
		if stage.ModuleID == 0 {
			found.err = errors.New("it cannot be read")
		}
		if _, isMisfit := errors.AsType[*specialize.ValueError](found.err); isMisfit {
			return false, fmt.Errorf("%s: %w", stage.String(), found.err)
		}
		if found.err != nil {
			t.run.Unlinkable(p, stage, found.err)
			return false, nil //nolint:nilerr // it has become a finding
		}
		analysed = append(analysed, found.value)
	}
	if _, err := t.run.Declared(p, analysed); err != nil {
		t.run.Unlinkable(p, p.Stages[0], err)
	}
	return true, nil
}

func (t *tableCheck) analyse(ctx context.Context, page []verdict.DeclaredPipeline) (*declaredQueue, error) {
	queue := newStageQueue[verdict.DeclaredStage](func(u *analysis.Unit) func(verdict.DeclaredStage) ([]*link.Stage, error) {
		return func(stage verdict.DeclaredStage) ([]*link.Stage, error) { return stage.Analyse(u, t.given, t.own) }
	})
	for _, p := range page {
		for _, stage := range p.Stages {
			queue.add(stage.ModuleID, stage, stage)
		}
	}
	return queue, queue.drain(ctx, t.db)
}

// Declared returns the pipelines that a policy, which may be nil, declares. It warns of tables and files that are left over.
func Declared(db corpus.Corpus, p *policy.Policy, warn func(string)) ([]verdict.DeclaredPipeline, error) {
	if p == nil || len(p.Pipelines) == 0 {
		return nil, nil
	}
	audit, err := verdict.New(0, policy.Demands{}, p)
	if err != nil {
		return nil, err
	}
	run, err := (&Check{Audit: audit, Keep: func(f verdict.Finding) { warn(p.Path() + ": " + f.Does) }}).start(db)
	if err != nil {
		return nil, err
	}
	return declaredIn(db, run)
}

// DeclareStages lets SQL on this connection pair stages by a policy's pipelines. p may be nil.
func DeclareStages(db corpus.Corpus, p *policy.Policy) error {
	declared, err := Declared(db, p, func(string) {})
	if err != nil || declared == nil {
		return err
	}
	text := relation.TextValue
	return db.DeclareStages(func(yield func([]driver.Value) bool) {
		for i, p := range declared {
			if slices.ContainsFunc(p.Stages, func(s verdict.DeclaredStage) bool { return s.ModuleID == 0 }) {
				continue // the stages around one that cannot be read are no pair
			}
			for _, s := range p.Stages {
				if !yield([]driver.Value{int64(i), text(s.Label), s.Root, s.Path, s.ModuleID, text(s.Entry)}) {
					return
				}
			}
		}
	})
}
