package verdict

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

// Work is all that one file needs done.
type Work struct {
	*provenance.File
	Changes []*Change // the cheapest first
}

// Change is one thing to do to a file, and the findings that it removes.
type Change struct {
	Name     string
	Action   needs.Action
	Severity finding.Severity // the worst among its findings
	Findings []Finding
	Targets  []string // that its findings name
}

// Plan returns the findings as work on each file: files with errors first, and of those the cheapest.
func (r *Result) Plan() (plan []Work) {
	for _, findings := range r.ByFile() {
		plan = append(plan, Work{findings[0].File, changesOf(findings)})
	}
	slices.SortStableFunc(plan, func(a, b Work) int {
		return cmp.Or(
			cmp.Compare(a.Severity(), b.Severity()),
			cmp.Compare(a.Action(), b.Action()),
			cmp.Compare(len(a.Changes), len(b.Changes)),
		)
	})
	return plan
}

func changesOf(findings []Finding) (changes []*Change) {
	byName := map[string]*Change{}
	for _, f := range findings {
		name := cmp.Or(f.Change, render.Join(" ", f.Rule, f.Subject))
		change := byName[name]
		if change == nil {
			change = &Change{Name: name, Severity: f.Severity}
			byName[name] = change
			changes = append(changes, change)
		}
		change.Action = max(change.Action, cmp.Or(f.Remedy.Action, needs.Rewrite))
		change.Severity = min(change.Severity, f.Severity)
		change.Findings = append(change.Findings, f)
		if f.Profile != "" && !slices.Contains(change.Targets, f.Profile) {
			change.Targets = append(change.Targets, f.Profile)
		}
	}
	slices.SortStableFunc(changes, func(a, b *Change) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Action, b.Action))
	})
	return changes
}

// Severity returns the worst among the file's findings.
func (w Work) Severity() finding.Severity { return w.Changes[0].Severity }

// Action returns the costliest kind of work among the changes of that severity.
func (w Work) Action() (costliest needs.Action) {
	for _, change := range w.Changes {
		if change.Severity == w.Severity() {
			costliest = max(costliest, change.Action)
		}
	}
	return costliest
}
