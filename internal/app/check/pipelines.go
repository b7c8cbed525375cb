package check

import (
	"context"
	"fmt"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/db/pipelines"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/verdict"
)

// pipelineWalk analyses the stages of the pipelines that a corpus recorded.
type pipelineWalk struct {
	db    corpus.Corpus
	visit func(pipelines.Recorded, []error)
	queue *stageQueue[shaderKey, *link.Stage, *link.Shader]

	sawAbridged bool
}

// shaderKey is what the analysis of a stage depends on.
type shaderKey struct {
	moduleID       int64
	bit            link.Stages
	entry          string
	specialization string
}

func keyOf(s *link.Stage) shaderKey {
	key := shaderKey{moduleID: s.ModuleID, bit: s.Bit, entry: s.Entry}
	if len(s.Specialization.Entries) > 0 {
		key.specialization = s.Specialization.Key()
	}
	return key
}

// checkPipelines comes before the modules are judged, as it says which of their defaults no longer count.
func (c *Check) checkPipelines(ctx context.Context, db corpus.Corpus, run *verdict.Run) error {
	if !c.Runs(finding.PipelineRules) {
		return nil
	}
	var archive provenance.File
	var subject *verdict.FileRun
	err := EachPipeline(ctx, db, func(recorded pipelines.Recorded, failures []error) {
		file := provenance.File{Label: recorded.Label, Root: recorded.Root, Path: recorded.Path}
		if file != archive {
			archive, subject = file, run.File(file)
		}
		for _, failure := range failures {
			problem := verdict.Problem{Rule: verdict.RuleUnreadable, Severity: finding.Error}
			subject.Add(problem, finding.Site{Pipeline: recorded.Name, Detail: failure.Error()})
		}
		run.Pipeline(recorded.Pipeline, func(*link.Stage) *verdict.FileRun { return subject })
	})
	if err != nil {
		return err
	}
	return c.checkDeclared(ctx, db, run)
}

// EachPipeline visits every recorded pipeline with its stages analysed, and an error for each that could not be.
func EachPipeline(ctx context.Context, db corpus.Corpus, visit func(pipelines.Recorded, []error)) error {
	p := &pipelineWalk{db: db, visit: visit, queue: newStageQueue[shaderKey](variantsOf)}
	// A module may have a variant in every page. Finding them first has it read only once.
	for page, err := range db.Pipelines(pipelines.Specializing) {
		if err != nil {
			return err
		}
		p.enqueue(page)
	}
	for page, err := range db.Pipelines(pipelines.All) {
		if err != nil {
			return err
		}
		if err := p.visitPage(ctx, page); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipelineWalk) visitPage(ctx context.Context, page []pipelines.Recorded) error {
	p.enqueue(page)
	if err := p.queue.drain(ctx, p.db); err != nil {
		return err
	}
	for _, recorded := range page {
		var failures []error
		for _, s := range recorded.AllStages() {
			analysed := p.queue.results[keyOf(s)]
			s.Shader = analysed.value
			if analysed.err != nil {
				failures = append(failures, fmt.Errorf("%v: %w", s, analysed.err))
			}
		}
		if recorded.IsAbridged && !p.sawAbridged {
			p.sawAbridged = true
			p.db.Notify("an earlier spvdb stored only part of each pipeline's state, and the rest is not checked; run spvdb ingest again")
		}
		recorded.CompleteVariant()
		p.visit(recorded, failures)
	}
	return ctx.Err()
}

// enqueue notes the stages of a page that are new.
func (p *pipelineWalk) enqueue(page []pipelines.Recorded) {
	for _, recorded := range page {
		for _, s := range recorded.AllStages() {
			p.queue.add(s.ModuleID, keyOf(s), s)
		}
	}
}

// variantsOf analyses stages of one module, which share what they have in common.
func variantsOf(u *analysis.Unit) func(*link.Stage) (*link.Shader, error) {
	var variants link.Variants
	return func(s *link.Stage) (*link.Shader, error) {
		return variants.Analyse(u, s)
	}
}
