package diff

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

const (
	costGrowth = "cost-growth"
	unanalysed = "unanalysed"
)

// rules are what a diff finds, beside those of an audit.
var rules = []finding.Rule{
	{
		Name: newRequirement, Summary: "A shader needs a capability, extension, feature or SPIR-V version that it did not",
		Help: "Check that every target has it, with spvdb audit, or rewrite the code that needs it.",
	},
	{
		Name: higherLimit, Summary: "A shader asks more of a limit than it did, and more than every device allows",
		Help: "Check that every target allows as much, with spvdb audit.",
	},
	{
		Name: layoutChange, Summary: "A shader's bindings, block layouts or interface changed",
		Help: "Change the application, and the other stages, to match.",
	},
	{
		Name: precisionChange, Summary: "Variables or instructions of a shader have another precision",
		Help: "Lower precision can change the picture on phones, and higher the speed. See where with spvdb diff --code.",
	},
	{
		Name: costGrowth, Summary: "An entry point costs more than it did",
		Help: "See what changed with spvdb diff --code.",
	},
	{
		Name: totalGrowth, Summary: "The shaders have more instructions in total than the gate allows",
		Help: "The finding is in the file that grew most. See what changed with spvdb diff --code.",
	},
	{
		Name: unanalysed, Summary: "A changed shader's costs or hazards are not known",
		Help: "Check the module with spirv-val.",
	},
}

// Findings returns what got worse, for the formats that show it beside the code.
// What fails the diff is an error, and all else a warning.
func (d *Diff) Findings() *verdict.Result {
	f := findings{d, verdict.NewResult(rules)}
	f.result.Files, f.result.Modules = d.files[newSide], d.modules
	for _, u := range d.Unreadable {
		problem := verdict.Problem{Rule: verdict.RuleUnreadable, Severity: finding.Error, Does: u.describe()}
		f.add(u.Path, problem, finding.Site{Identity: u.Build})
	}
	for _, u := range d.Unanalysed {
		f.add(u.Path, verdict.Problem{Rule: unanalysed, Severity: f.severity(newHazard), Does: u.describe()}, finding.Site{Identity: u.Build})
	}
	for _, q := range d.Gained {
		f.requirement(q)
	}
	for _, c := range d.Layout {
		problem := verdict.Problem{Rule: layoutChange, Severity: f.severity(layoutChange), Subject: c.What, Does: c.describe()}
		f.add(c.Path, problem, finding.Site{})
	}
	for _, h := range d.Hazards {
		problem := verdict.Problem{Rule: h.Rule, Severity: f.severity(newHazard), Subject: h.found.Subject, Does: h.Message}
		f.add(h.Path, problem, h.found.Site)
	}
	for _, c := range d.Precision {
		problem := verdict.Problem{Rule: precisionChange, Severity: f.severity(precisionChange), Does: c.describe()}
		f.add(c.Path, problem, finding.Site{Identity: c.Old + " " + c.New})
	}
	f.growth()
	slices.SortStableFunc(f.result.Findings, func(a, b verdict.Finding) int { return a.Compare(b.File) })
	return f.result
}

type findings struct {
	*Diff
	result *verdict.Result
}

func (f findings) add(path string, problem verdict.Problem, site finding.Site) {
	f.result.Findings = append(f.result.Findings, verdict.Finding{File: new(f.places[path]), Problem: &problem, Site: &site})
}

// severity takes the kind of condition that would fail on a finding.
func (f findings) severity(kind string) finding.Severity {
	if f.Gate != nil && f.Gate.kinds[kind] {
		return finding.Error
	}
	return finding.Warning
}

func (f findings) requirement(q Requirement) {
	rule, does := newRequirement, fmt.Sprintf("this %s was not needed before", q.Kind)
	if q.Kind == limitKind {
		rule, does = higherLimit, "more of this limit is needed than before"
	}
	for _, path := range q.Paths {
		f.add(path, verdict.Problem{Rule: rule, Severity: f.severity(rule), Subject: q.Name, Does: does}, finding.Site{})
	}
}

// growth gives an error for each failure, and one warning for any other entry point that grew.
func (f findings) growth() {
	failed := map[*entryPair]bool{}
	for _, failure := range f.failures() {
		problem := verdict.Problem{Rule: costGrowth, Severity: finding.Error, Does: failure.Message}
		switch e := failure.entry; {
		case e != nil:
			failed[e] = true
			f.add(e.path, problem, e.site(failure.Condition))
		case failure.New.Known:
			problem.Rule = totalGrowth
			f.add(f.Instructions.Hurt[0].Path, problem, finding.Site{Identity: failure.Condition})
		}
	}
	for i := range f.entries {
		e := &f.entries[i]
		grown := slices.DeleteFunc(f.measuresOf(e), func(m Measure) bool {
			return m.New.Known && (!m.Old.Known || m.New.V < m.Old.V) || metric.IsReducedPrecision(m.Name)
		})
		if len(grown) > 0 && !failed[e] {
			f.add(e.path, verdict.Problem{Rule: costGrowth, Severity: finding.Warning, Does: describeMeasures(grown)}, e.site(""))
		}
	}
}

func (d *Diff) failures() []Failure {
	if d.Gate == nil {
		return nil
	}
	return d.Gate.Failures
}

func (e *entryPair) site(condition string) finding.Site {
	return finding.Site{Entry: e.name, Detail: "in " + e.name, Place: e.place, Identity: e.stage + " " + condition}
}
