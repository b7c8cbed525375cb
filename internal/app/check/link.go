package check

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/specialize"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Linked is a module that is named as a stage.
type Linked struct {
	verdict.File
	Entry string // empty for all of its entry points
	Unit  *analysis.Unit
}

// Link checks modules as one pipeline, and each of them as an audit would.
func (c *Check) Link(modules []Linked, settings *specialize.Settings) (*verdict.Result, *link.Pipeline, error) {
	run := c.Start(verdict.Setting{Baseline: c.baseline})
	var declared verdict.DeclaredPipeline
	var analysed [][]*link.Stage
	var names []string
	for i, m := range modules {
		first := slices.IndexFunc(modules, func(other Linked) bool { return other.File == m.File })
		stage := verdict.DeclaredStage{File: m.File, ModuleID: int64(first + 1), Entry: m.Entry}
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
		list, err := m.Unit.Needs()
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", m.String(), err)
		}
		run.Module(m.File, stage.ModuleID).Needs(verdict.WithoutDefaults(list), "")
	}
	if err := settings.Unmatched(); err != nil {
		return nil, nil, err
	}
	declared.Name = verdict.PipelineName(names)
	p, err := run.Declared(declared, analysed)
	if err != nil {
		return nil, nil, err
	}
	result := run.Finish()
	// A policy is written for all of a project's shaders, and these are only a few.
	result.Findings = slices.DeleteFunc(result.Findings, func(f verdict.Finding) bool {
		return f.Rule == verdict.RuleUnusedWaiver || f.Rule == verdict.RuleUnusedOverride
	})
	return result, p, nil
}
