package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/verdict"
)

// budgetedMetrics returns the metrics that have a ceiling, and refuses a name that is none.
func budgetedMetrics(p *policy.Policy) (set metric.Set, err error) {
	for i, budget := range p.Budgets() {
		for _, name := range slices.Sorted(maps.Keys(budget.Ceilings)) {
			m, err := metric.Named(name)
			if err != nil {
				return nil, fmt.Errorf("%s: budget %d: %w", p.Path(), i+1, err)
			}
			if !slices.Contains(set, m) {
				set = append(set, m)
			}
		}
	}
	return set, nil
}

type budgetedFile struct {
	provenance.File
	moduleID int64
	ceilings map[string]int64
}

// checkBudgets decodes only the modules that a budget covers.
func (c *Check) checkBudgets(ctx context.Context, db corpus.Corpus, run *verdict.Run) error {
	if !c.ChecksBudgets() {
		return nil
	}
	var files []budgetedFile
	var moduleIDs []int64
	err := db.EachFile(corpus.Listing{}, func(f provenance.File, moduleID int64) error {
		if ceilings := run.Ceilings(f); ceilings != nil {
			files = append(files, budgetedFile{f, moduleID, ceilings})
			moduleIDs = append(moduleIDs, moduleID)
		}
		return nil
	})
	if err != nil {
		return err
	}
	modules, err := c.budgeted.Read(ctx, db, moduleIDs)
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := c.holdToBudget(run.File(f.File), modules[f.moduleID], f.ceilings); err != nil {
			return fmt.Errorf("%s: %w", f.String(), err)
		}
	}
	return nil
}

func (c *Check) holdToBudget(file *verdict.FileRun, module metric.Module, ceilings map[string]int64) error {
	if module.Failure != nil && len(module.Entries) == 0 {
		file.Unreadable("cannot be held to its budget: " + module.Failure.Error())
	}
	for _, entry := range module.Entries {
		for i, m := range c.budgeted {
			ceiling, isSet := ceilings[m.Name]
			if !isSet {
				continue
			}
			value := entry.Values[i]
			if m.IsMeasured() && !value.Known && value.Failure == "" {
				return fmt.Errorf("it has a budget for %s, and has not been measured; run spvdb measure, and audit that database", m.Name)
			}
			file.Budget(verdict.Spending{
				Entry: entry.Name, Stage: entry.Stage, Metric: m.Name,
				Ceiling: ceiling, Figure: value.Int, WhyUnknown: cmp.Or(value.Failure, module.WhyUnknown(m)),
			})
		}
	}
	return nil
}
