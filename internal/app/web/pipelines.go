package web

import (
	"cmp"
	"database/sql"
	"slices"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// Health is the worst that the audit found in something. A greater one is worse.
type Health int

// The states of health.
const (
	Sound Health = iota
	AcceptedFault
	Warned
	Failing
)

func (h Health) String() string { return [...]string{"no finding", "accepted", "warning", "fails"}[h] }

// Class names its style.
func (h Health) Class() string { return [...]string{"ok", "accepted", "warning", "error"}[h] }

func (p *Problem) health() Health {
	switch {
	case p.Accepted:
		return AcceptedFault
	case p.Severity == finding.Error:
		return Failing
	}
	return Warned
}

// Pipeline is one that is recorded, or that the policy declares.
type Pipeline struct {
	Name, Kind string
	Archive    *provenance.File // nil for a declared one
	Stages     []Stage
	Notes      []Note // about the pipeline as a whole
	Health     Health // of those and of the stages
}

// Stage is a part of a pipeline, with the problems that its module has on its own.
type Stage struct {
	Name, Entry string
	File        *provenance.File // nil when it is missing
	Problems    []*Problem
	Health      Health
}

// Subjects names the stage's problems.
func (s Stage) Subjects() (subjects []string) {
	for _, p := range s.Problems {
		subjects = append(subjects, p.Name)
	}
	return subjects
}

const recordedStages = `SELECT pipeline_id, name, kind, coalesce(label, ''), root, path,
		coalesce(stage, ''), coalesce(entry_point, ''), coalesce(module_path, '')
	FROM pipelines LEFT JOIN pipeline_stages USING (pipeline_id) ORDER BY label, root, path, name, pipeline_id, ordinal`

func recordedPipelines(db corpus.Corpus) (pipelines []Pipeline, err error) {
	var lastID int64
	err = db.Each(recordedStages, func(rows *sql.Rows) error {
		var id int64
		var stage Stage
		var modulePath string
		p := Pipeline{Archive: &provenance.File{}}
		err := rows.Scan(&id, &p.Name, &p.Kind, &p.Archive.Label, &p.Archive.Root, &p.Archive.Path, &stage.Name, &stage.Entry, &modulePath)
		if len(pipelines) == 0 || id != lastID {
			pipelines, lastID = append(pipelines, p), id
		}
		if modulePath != "" {
			stage.File = &provenance.File{Label: p.Archive.Label, Root: p.Archive.Root, Path: modulePath}
		}
		if last := &pipelines[len(pipelines)-1]; stage.Name != "" {
			last.Stages = append(last.Stages, stage)
		}
		return err
	})
	return pipelines, err
}

func declaredPipelines(db corpus.Corpus, p *policy.Policy) (pipelines []Pipeline, err error) {
	all, err := check.Declared(db, p, func(string) {}) // the audit has those warnings
	for _, declared := range all {
		pipeline := Pipeline{Name: declared.Name, Kind: "declared by the policy"}
		for _, stage := range declared.Stages {
			pipeline.Stages = append(pipeline.Stages, Stage{Name: "stage", Entry: stage.Entry, File: &stage.File})
		}
		pipelines = append(pipelines, pipeline)
	}
	return pipelines, err
}

// pipelineKey is how a finding names its pipeline: it is in the archive, or in the file of a declared stage.
type pipelineKey struct {
	provenance.File
	name string
}

func (f *Findings) pipelinesOf(db corpus.Corpus, p *policy.Policy) ([]Pipeline, error) {
	recorded, err := recordedPipelines(db)
	if err != nil {
		return nil, err
	}
	declared, err := declaredPipelines(db, p)
	if err != nil || len(recorded)+len(declared) == 0 {
		return nil, err
	}
	pipelines := append(recorded, declared...)
	named, stagesIn := map[pipelineKey][]*Pipeline{}, map[provenance.File][]*Stage{}
	for i := range pipelines {
		pipelines[i].index(named, stagesIn)
	}
	for _, problem := range f.Problems {
		if problem.Audited {
			problem.blame(named, stagesIn)
		}
	}
	for i := range pipelines {
		for _, stage := range pipelines[i].Stages {
			pipelines[i].Health = max(pipelines[i].Health, stage.Health)
		}
	}
	slices.SortStableFunc(pipelines, func(a, b Pipeline) int { return cmp.Compare(b.Health, a.Health) })
	return pipelines, nil
}

func (p *Pipeline) index(named map[pipelineKey][]*Pipeline, stagesIn map[provenance.File][]*Stage) {
	knownIn := func(file *provenance.File) {
		if key := (pipelineKey{*file, p.Name}); !slices.Contains(named[key], p) {
			named[key] = append(named[key], p)
		}
	}
	if p.Archive != nil {
		knownIn(p.Archive)
	}
	for i, stage := range p.Stages {
		if stage.File == nil {
			continue
		}
		stagesIn[*stage.File] = append(stagesIn[*stage.File], &p.Stages[i])
		if p.Archive == nil {
			knownIn(stage.File)
		}
	}
}

// blame gives the problem to the pipelines and stages that have it.
func (p *Problem) blame(named map[pipelineKey][]*Pipeline, stagesIn map[provenance.File][]*Stage) {
	for note := range p.Notes(p.Findings) {
		if note.Pipeline != "" {
			for _, pipeline := range named[pipelineKey{*note.File, note.Pipeline}] {
				pipeline.Notes, pipeline.Health = append(pipeline.Notes, note), max(pipeline.Health, p.health())
			}
			continue
		}
		for _, stage := range stagesIn[*note.File] {
			isOthers := note.Entry != "" && stage.Entry != "" && note.Entry != stage.Entry
			if !isOthers && !slices.Contains(stage.Problems, p) {
				stage.Problems, stage.Health = append(stage.Problems, p), max(stage.Health, p.health())
			}
		}
	}
}

// FailingPipelines counts those with an error of their own or in a stage.
func (f *Findings) FailingPipelines() (count int) {
	for count < len(f.Pipelines) && f.Pipelines[count].Health == Failing {
		count++
	}
	return count
}
