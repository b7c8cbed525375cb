package verdict

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/specialize"
)

// Linked is a module that is named as a stage.
type Linked struct {
	provenance.File
	Entry string // empty for all of its entry points
	Unit  *analysis.Unit
}

// Link checks modules as one pipeline, and each of them as an audit would.
func (a *Audit) Link(modules []Linked, settings *specialize.Settings, baseline *Baseline) (*Result, *link.Pipeline, error) {
	run := a.Start(RunOptions{Baseline: baseline})
	var declared DeclaredPipeline
	var analysed [][]*link.Stage
	var names []string
	for i, m := range modules {
		first := slices.IndexFunc(modules, func(other Linked) bool { return other.File == m.File })
		stage := DeclaredStage{File: m.File, ModuleID: int64(first + 1), Entry: m.Entry}
		stages, err := stage.Analyse(m.Unit, settings)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", m.String(), err)
		}
		declared.Stages = append(declared.Stages, stage)
		analysed = append(analysed, stages)
		if first < i {
			continue
		}
		names = append(names, m.Path)
		if err := run.Module(m.File, stage.ModuleID).Inspect(m.Unit, settings, FixedNeeds); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", m.String(), err)
		}
	}
	if err := settings.Unmatched(); err != nil {
		return nil, nil, err
	}
	declared.Name = policy.PipelineName(names)
	p, err := run.Declared(declared, analysed)
	if err != nil {
		return nil, nil, err
	}
	result := run.Finish()
	// A policy is written for all of a project's shaders, and these are only a few.
	result.Findings = slices.DeleteFunc(result.Findings, func(f Finding) bool {
		return f.Rule == RuleUnusedWaiver || f.Rule == RuleUnusedOverride
	})
	return result, p, nil
}
