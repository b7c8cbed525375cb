package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

type pipeline struct {
	Name, Kind, Stages string
	provenance.File
	Severity finding.Severity // the worst among its findings
	Findings []verdict.Finding
}

const recordedPipelines = `SELECT name, kind, coalesce(label, '') AS label, root, path,
	coalesce((SELECT group_concat(stage, ', ') FROM pipeline_stages s WHERE s.pipeline_id = p.pipeline_id), '') AS stages
	FROM pipelines p ORDER BY label, root, path, name`

// pipelinesOf lists the recorded pipelines, and any other that has a finding: the faulty ones first.
func pipelinesOf(ctx context.Context, db corpus.Corpus, r *verdict.Result) (excerpt[pipeline], error) {
	var pipelines []pipeline
	if err := db.SQL().SelectContext(ctx, &pipelines, recordedPipelines); err != nil {
		return excerpt[pipeline]{}, err
	}
	type key struct{ label, root, name string }
	indexes := map[key]int{}
	for i, p := range pipelines {
		indexes[key{p.Label, p.Root, p.Name}] = i
	}
	for _, f := range r.Findings {
		if f.Pipeline == "" {
			continue
		}
		i, known := indexes[key{f.Label, f.Root, f.Pipeline}]
		if !known {
			i = len(pipelines)
			indexes[key{f.Label, f.Root, f.Pipeline}] = i
			pipelines = append(pipelines, pipeline{Name: f.Pipeline, File: *f.File})
		}
		pipelines[i].add(f)
	}
	slices.SortStableFunc(pipelines, func(a, b pipeline) int { return cmp.Compare(a.rank(), b.rank()) })
	shown := excerptOf(pipelines)
	shown.Total = max(shown.Total, r.Pipelines)
	return shown, nil
}

// add keeps one of the findings that differ only in their target.
func (p *pipeline) add(f verdict.Finding) {
	p.Severity = min(cmp.Or(p.Severity, f.Severity), f.Severity)
	if !slices.ContainsFunc(p.Findings, func(other verdict.Finding) bool { return other.Site == f.Site }) {
		p.Findings = append(p.Findings, f)
	}
}

func (p *pipeline) rank() int {
	return slices.Index([]finding.Severity{finding.Error, finding.Warning, ""}, p.Severity)
}
