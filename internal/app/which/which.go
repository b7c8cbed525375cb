// Package which finds the modules and pipelines that a hash from a crash report stands for.
package which

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// PipelineKind is the kind of a pipeline's hash, beside those of modules.
const PipelineKind = "pipeline"

// Result is everything that a prefix matches.
type Result struct {
	Prefix  Prefix  `json:"prefix"`
	Matches []Match `json:"matches"`
}

// Match is one module or pipeline with such a hash.
type Match struct {
	Kinds []string `json:"kinds"` // that have this value
	Hash  string   `json:"hash"`
	// Builds are the labels of those that have it, oldest first. The files with no label give "".
	Builds []string `json:"builds"`
	// Files hold the module, or are the archives that record the pipeline.
	Files  []provenance.File `json:"files"`
	Module *Module           `json:"module,omitempty"`
	Stages []Stage           `json:"stages,omitempty"`
}

// Module is what leads from a module to its source.
type Module struct {
	SHA256       string `json:"sha256"`
	HasDebugInfo bool   `json:"has_debug_info"`
	// DebugTwin has the same code, with debug information. It is only looked for if the module has none.
	DebugTwin *Twin `json:"debug_twin"`
}

// Twin is a module, and a file that holds it.
type Twin struct {
	provenance.File
	SHA256 string `json:"sha256"`
}

// Stage is one stage of a pipeline.
type Stage struct {
	Stage  string              `json:"stage"`
	Path   maybe.Value[string] `json:"path"`
	Module *Module             `json:"module"` // nil if no archive has it
}

// Find looks for a prefix among every kind of hash.
func Find(ctx context.Context, db corpus.Corpus, prefix Prefix) (Result, error) {
	d := describer{ctx: ctx, db: db}
	pipelines, err := d.pipelines(prefix)
	if err != nil {
		return Result{}, err
	}
	s := search{db: db, prefix: prefix}
	if err := s.stored(ctx); err != nil {
		return Result{}, err
	}
	if !prefix.isDecisive() || len(s.hits)+len(pipelines) == 0 {
		if err := s.computed(ctx); err != nil {
			return Result{}, err
		}
	}
	modules, err := d.modules(s.hits)
	if err != nil {
		return Result{}, err
	}
	matches := append(append([]Match{}, modules...), pipelines...)
	return Result{prefix, matches}, d.addBuilds(matches)
}

// describer turns hits into matches.
type describer struct {
	ctx context.Context
	db  corpus.Corpus
}

func (d describer) modules(hits []hit) (matches []Match, err error) {
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.moduleID, b.moduleID)) })
	hits = slices.Compact(hits)
	for i, found := range hits {
		if i > 0 && found.hash == hits[i-1].hash && found.moduleID == hits[i-1].moduleID {
			last := &matches[len(matches)-1]
			last.Kinds = append(last.Kinds, found.kind)
			continue
		}
		match := Match{Kinds: []string{found.kind}, Hash: found.hash}
		if match.Files, err = d.db.FilesOf(found.moduleID); err != nil {
			return nil, err
		}
		if match.Module, err = d.module(found.moduleID); err != nil {
			return nil, err
		}
		matches = append(matches, match)
	}
	return matches, nil
}

func (d describer) module(moduleID int64) (*Module, error) {
	var row struct {
		SHA256, Code string
		Debug        bool
	}
	const query = `SELECT sha256, code_hash AS code, has_debug_info AS debug FROM modules WHERE module_id = ?`
	if err := d.db.SQL().GetContext(d.ctx, &row, query, moduleID); err != nil {
		return nil, err
	}
	module := &Module{SHA256: row.SHA256, HasDebugInfo: row.Debug}
	if module.HasDebugInfo {
		return module, nil
	}
	// Of the same code, the largest has the most to say of its source.
	const twinQuery = `SELECT coalesce(label, '') AS label, root, path, sha256 FROM modules CROSS JOIN files USING (module_id)
		WHERE has_debug_info AND code_hash = ? ORDER BY module_size DESC, label, root, path LIMIT 1`
	var twin Twin
	err := d.db.SQL().GetContext(d.ctx, &twin, twinQuery, row.Code)
	if errors.Is(err, sql.ErrNoRows) {
		return module, nil
	}
	module.DebugTwin = &twin
	return module, err
}

func (d describer) pipelines(prefix Prefix) (matches []Match, err error) {
	var rows []struct {
		provenance.File
		ID   int64
		Hash string
	}
	const query = `SELECT pipeline_id AS id, lower(name) AS hash, coalesce(label, '') AS label, root, path FROM pipelines
		WHERE name LIKE ? || '%' ORDER BY hash, missing IS NOT NULL, label, root, path`
	if err := d.db.SQL().SelectContext(d.ctx, &rows, query, string(prefix)); err != nil {
		return nil, err
	}
	for i, row := range rows {
		if i == 0 || row.Hash != rows[i-1].Hash {
			stages, err := d.stages(row.ID)
			if err != nil {
				return nil, err
			}
			matches = append(matches, Match{Kinds: []string{PipelineKind}, Hash: row.Hash, Stages: stages})
		}
		last := &matches[len(matches)-1]
		last.Files = append(last.Files, row.File)
	}
	return matches, nil
}

func (d describer) stages(pipelineID int64) (stages []Stage, err error) {
	var rows []struct {
		Stage, Path string
		ID          int64
	}
	const query = `SELECT stage, coalesce(module_path, '') AS path, coalesce(module_id, 0) AS id FROM pipeline_stages
		WHERE pipeline_id = ? ORDER BY ordinal`
	if err := d.db.SQL().SelectContext(d.ctx, &rows, query, pipelineID); err != nil {
		return nil, err
	}
	for _, row := range rows {
		stage := Stage{Stage: row.Stage, Path: maybe.If(row.Path, row.Path != "")}
		if row.ID != 0 {
			if stage.Module, err = d.module(row.ID); err != nil {
				return nil, err
			}
		}
		stages = append(stages, stage)
	}
	return stages, nil
}

func (d describer) addBuilds(matches []Match) error {
	var labels []string
	if err := d.db.SQL().SelectContext(d.ctx, &labels, `SELECT coalesce(label, '') FROM builds ORDER BY ordinal`); err != nil {
		return err
	}
	for i := range matches {
		match := &matches[i]
		match.Builds = slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
			return !slices.ContainsFunc(match.Files, func(f provenance.File) bool { return f.Label == label })
		})
	}
	return nil
}
