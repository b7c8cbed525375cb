package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// excerpt is the start of a long list.
type excerpt[T any] struct {
	Items []T
	Total int
}

const longestExcerpt = 50

func excerptOf[T any](items []T) excerpt[T] {
	return excerpt[T]{items[:min(len(items), longestExcerpt)], len(items)}
}

type target struct {
	Name    string
	Failing int
}

// targetsOf puts the targets that fail most first.
func targetsOf(r *verdict.Result) (targets []target) {
	failing := r.Failing()
	for _, name := range r.Targets {
		targets = append(targets, target{name, failing[name]})
	}
	slices.SortStableFunc(targets, func(a, b target) int { return cmp.Compare(b.Failing, a.Failing) })
	return targets
}

// problem is a group of findings, under the name that links know it by.
type problem struct {
	*verdict.Group
	Name     string
	IsHazard bool
	Counts   bool // towards the verdict
}

// First returns a finding to stand for the others.
func (p *problem) First() verdict.Finding { return p.Findings[0] }

func problemsOf(r Report) (problems []*problem) {
	for _, result := range []*verdict.Result{r.Audit, r.Lint} {
		if result == nil {
			continue
		}
		for _, g := range result.GroupsAcrossTargets() {
			p := &problem{
				Group:    g,
				Name:     strings.TrimSpace(string(g.Severity) + ": " + g.Rule + " " + g.Subject),
				IsHazard: result.Rule(g.Rule).Family == finding.LintRules,
				Counts:   result == r.Audit,
			}
			if len(g.Targets) > 0 && g.Subject == "" {
				p.Name += " on some targets" // the same rule may have findings that hold for all
			}
			if p.Counts || p.IsHazard { // unanalysedOf has the rest
				problems = append(problems, p)
			}
		}
	}
	return problems
}

// unanalysedOf returns the files that the audit could read and the search for hazards could not, or nil.
func unanalysedOf(r Report) *problem {
	if r.Lint == nil {
		return nil
	}
	told := map[provenance.File]bool{}
	for _, f := range r.Audit.Findings {
		if f.Rule == verdict.RuleUnreadable {
			told[*f.File] = true
		}
	}
	untold := *r.Lint
	untold.Findings = slices.DeleteFunc(slices.Clone(r.Lint.Findings), func(f verdict.Finding) bool {
		return f.Rule != verdict.RuleUnreadable || told[*f.File]
	})
	groups := untold.GroupsAcrossTargets()
	if len(groups) == 0 {
		return nil
	}
	return &problem{Group: groups[0], Name: "not analysed for hazards"}
}

func hazardsOf(problems []*problem) excerpt[verdict.Finding] {
	var hazards []verdict.Finding
	for _, p := range problems {
		if p.IsHazard {
			hazards = append(hazards, p.Findings...)
		}
	}
	slices.SortStableFunc(hazards, func(a, b verdict.Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), a.Compare(b.File))
	})
	return excerptOf(hazards)
}
