package verdict

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// The rules about a policy's budgets.
const (
	RuleBudget       = policy.BudgetRule
	RuleUnusedBudget = "unused-budget"
)

var budgetRule = Rule{
	Rule: finding.Rule{
		Name:     RuleBudget,
		Family:   finding.PolicyRules,
		Severity: finding.Error,
		Summary:  "An entry point is over a ceiling of a `[[budget]]`, or its figure is not known",
		Help:     "Make the shader cheaper, raise the ceiling, or waive the finding with the metric as its subject.",
	},
}

var unusedBudgetRule = Rule{
	Rule: finding.Rule{
		Name:     RuleUnusedBudget,
		Family:   finding.PolicyRules,
		Severity: finding.Warning,
		Summary:  "A `[[budget]]` matches no file",
		Help:     "Remove the budget, or correct its paths. They are relative to the policy.",
	},
}

// ChecksBudgets reports whether there is any budget to hold files to.
func (a *Audit) ChecksBudgets() bool { return len(a.policy.Budgets()) > 0 && a.raises(RuleBudget) }

// Ceilings returns, by metric, the lowest ceiling of the budgets that cover a file. It is nil if none does.
func (r *Run) Ceilings(f provenance.File) (ceilings map[string]int64) {
	names := r.namesOf(&f)
	for i, budget := range r.policy.Budgets() {
		if !slices.ContainsFunc(names, budget.Covers) {
			continue
		}
		r.usedBudget[i] = true
		if ceilings == nil {
			ceilings = map[string]int64{}
		}
		for metric, ceiling := range budget.Ceilings {
			if lowest, isSet := ceilings[metric]; !isSet || ceiling < lowest {
				ceilings[metric] = ceiling
			}
		}
	}
	return ceilings
}

// Spending is one entry point's figure for a metric that has a ceiling.
type Spending struct {
	Entry, Stage string
	Metric       string
	Ceiling      int64
	Figure       maybe.Int
	WhyUnknown   string
}

// Budget raises a finding unless the figure is known to be within its ceiling.
func (s *FileRun) Budget(spent Spending) {
	if spent.Figure.Known && spent.Figure.V <= spent.Ceiling {
		return
	}
	problem := Problem{
		Rule:     RuleBudget,
		Severity: finding.Error,
		Subject:  spent.Metric,
		Does:     fmt.Sprintf("has %v", spent.Figure),
		Lack:     fmt.Sprintf("the budget is %d", spent.Ceiling),
		Actual:   spent.Figure,
		Limit:    maybe.Of(spent.Ceiling),
	}
	site := finding.Site{Entry: spent.Entry, Identity: spent.Stage}
	if !spent.Figure.Known {
		problem.Does = "is not known: " + spent.WhyUnknown
		site.Identity += " unknown" // a baseline that accepts some figure does not accept any
	}
	s.Add(problem, site)
}

func (r *Run) reportUnusedBudgets() {
	if !r.ChecksBudgets() {
		return
	}
	for i, budget := range r.policy.Budgets() {
		if !r.usedBudget[i] {
			r.unmatched(RuleUnusedBudget, fmt.Sprintf("budget %d, for %q, matches no file", i+1, budget.Paths), budget.Paths)
		}
	}
}
