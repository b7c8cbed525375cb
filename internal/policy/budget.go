package policy

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// BudgetRule is the audit's rule for a shader that is over a ceiling.
const BudgetRule = "budget"

// BudgetTable is a [[budget]] as it is written: paths, and a key for each metric.
type BudgetTable map[string]driver.Value

// Budget sets ceilings on the entry points of some files. Whether its metrics exist is for whoever knows them.
type Budget struct {
	Paths    []string         // nil for every file
	Ceilings map[string]int64 // by metric

	globs []string
}

// Covers reports whether the budget holds for a file in this place.
func (b *Budget) Covers(n Name) bool { return b.Paths == nil || n.matches(b.globs) }

// Budgets returns the policy's budgets, in its order.
func (p *Policy) Budgets() []Budget { return p.budgets }

func (t *BudgetTable) check(p *Policy) (err error) {
	if p.OwnRule(BudgetRule) != nil {
		return errors.New("the policy's own rule named budget would run in its place; rename that rule")
	}
	b := Budget{Ceilings: map[string]int64{}}
	for _, key := range slices.Sorted(maps.Keys(*t)) {
		if err := b.set(key, (*t)[key]); err != nil {
			return err
		}
	}
	if len(b.Ceilings) == 0 {
		return errors.New("it sets no ceiling, such as executed_samples = 16")
	}
	b.globs, err = p.globsOf(b.Paths)
	p.budgets = append(p.budgets, b)
	return err
}

func (b *Budget) set(key string, value driver.Value) error {
	if key == "paths" {
		return b.setPaths(value)
	}
	ceiling, isWhole := value.(int64)
	if !isWhole || ceiling < 0 {
		return fmt.Errorf("it takes paths, and metrics with a whole number from 0 and no quotes, not %s = %v", key, value)
	}
	b.Ceilings[key] = ceiling
	return nil
}

var errBudgetPaths = errors.New(`its paths must be a list of patterns, such as ["ui/**"]; leave them out for every file`)

func (b *Budget) setPaths(value driver.Value) error {
	list, _ := value.([]any) // as the TOML decoder gives it
	if len(list) == 0 {
		return errBudgetPaths
	}
	for _, item := range list {
		pattern, isText := item.(string)
		if !isText {
			return errBudgetPaths
		}
		b.Paths = append(b.Paths, pattern)
	}
	return nil
}
