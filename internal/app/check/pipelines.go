package check

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/db/pipelines"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/verdict"
)

// pipelineWalk analyses the stages of the pipelines that a corpus recorded.
type pipelineWalk struct {
	db    *store.Reader
	visit func(pipelines.Recorded, []error)

	shaders map[shaderKey]analysedShader
	waiting map[int64][]*link.Stage // for their analysis, by module
}

// shaderKey is what the analysis of a stage depends on.
type shaderKey struct {
	moduleID       int64
	bit            link.Stages
	entry          string
	specialization string
}

type analysedShader struct {
	*link.Shader
	err error
}

func keyOf(s *link.Stage) shaderKey {
	key := shaderKey{moduleID: s.ModuleID, bit: s.Bit, entry: s.Entry}
	if len(s.Specialization.Entries) > 0 {
		key.specialization = s.Specialization.Key()
	}
	return key
}

// checkPipelines comes before the modules are judged, as it says which of their defaults no longer count.
func (c *Check) checkPipelines(ctx context.Context, db *store.Reader, run *verdict.Run) error {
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
func EachPipeline(ctx context.Context, db *store.Reader, visit func(pipelines.Recorded, []error)) error {
	p := &pipelineWalk{db: db, visit: visit, shaders: map[shaderKey]analysedShader{}, waiting: map[int64][]*link.Stage{}}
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
	if err := p.analyse(ctx); err != nil {
		return err
	}
	for _, recorded := range page {
		var failures []error
		for _, s := range recorded.AllStages() {
			analysed := p.shaders[keyOf(s)]
			s.Shader = analysed.Shader
			if analysed.err != nil {
				failures = append(failures, fmt.Errorf("%v: %w", s, analysed.err))
			}
		}
		p.visit(recorded, failures)
	}
	return ctx.Err()
}

// enqueue notes the stages of a page that are new.
func (p *pipelineWalk) enqueue(page []pipelines.Recorded) {
	for _, recorded := range page {
		for _, s := range recorded.AllStages() {
			key := keyOf(s)
			if _, known := p.shaders[key]; !known && s.ModuleID != 0 {
				p.shaders[key] = analysedShader{}
				p.waiting[s.ModuleID] = append(p.waiting[s.ModuleID], s)
			}
		}
	}
}

// analyse reads each module once for all of its stages that are waiting.
func (p *pipelineWalk) analyse(ctx context.Context) error {
	wanted := p.waiting
	p.waiting = map[int64][]*link.Stage{}
	work := func(id int64, u *analysis.Unit) ([]analysedShader, error) {
		shaders := make([]analysedShader, len(wanted[id]))
		var variants link.Variants
		for i, s := range wanted[id] {
			shader, err := link.Analyse(u, s)
			shaders[i] = analysedShader{variants.Share(shader), err}
		}
		return shaders, nil
	}
	modules := p.db.ModulesOf(slices.Sorted(maps.Keys(wanted)))
	for module, err := range (scan.Scan[int64, []analysedShader]{WorkOn: work}).All(ctx, modules) {
		if err != nil {
			return err
		}
		for i, s := range wanted[module.Key] {
			if module.Err != nil {
				p.shaders[keyOf(s)] = analysedShader{err: module.Err}
			} else {
				p.shaders[keyOf(s)] = module.Value[i]
			}
		}
	}
	return nil
}
