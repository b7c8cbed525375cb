package web

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Problem is the findings of one cause, in the order of their files.
type Problem struct {
	*verdict.Group
	Standing
	Name string // that links know it by
}

func newProblem(g *verdict.Group, standing Standing) *Problem {
	name := string(g.Severity) + ": " + render.Join(" ", g.Rule, g.Subject)
	if len(g.Targets) > 0 && g.Subject == "" {
		name += " on some targets" // the same rule may have findings that hold for all
	}
	if standing.Accepted {
		name = "accepted " + name
	}
	return &Problem{g, standing, safetext.Line(name)}
}

func (f *Findings) findProblems() {
	for _, r := range f.byStanding() {
		for _, g := range r.GroupsAcrossTargets() {
			if r.Audited || r.IsHazard(g.Rule) { // of the rest, unanalysed has what is new
				f.Problems = append(f.Problems, newProblem(g, r.Standing))
			}
		}
	}
	if i := slices.IndexFunc(f.Problems, func(p *Problem) bool { return p.Rule == verdict.RuleUnreadable }); i >= 0 {
		f.Unreadable = f.Problems[i]
	}
	if f.Unanalysed = f.unanalysed(); f.Unanalysed != nil {
		f.Problems = append(f.Problems, f.Unanalysed)
	}
	slices.SortStableFunc(f.Problems, func(a, b *Problem) int {
		return cmp.Or(cmp.Compare(a.Rank(), b.Rank()), cmp.Compare(b.Files, a.Files))
	})
}

// ProblemsOfLint is for hazards that were looked for apart from any audit.
func ProblemsOfLint(lint *verdict.Result) []*Problem {
	f := Findings{Audit: with(lint, nil), Lint: lint}
	f.Audit.InBaseline = nil
	f.findProblems()
	return f.Problems
}

// unanalysed returns the files that the audit could read and the search for hazards could not, or nil.
func (f *Findings) unanalysed() *Problem {
	if f.Lint == nil {
		return nil
	}
	untold := slices.DeleteFunc(slices.Clone(f.Lint.Findings), func(found verdict.Finding) bool {
		return found.Rule != verdict.RuleUnreadable || f.Unreadable != nil && len(f.Unreadable.In(found.File)) > 0
	})
	groups := with(f.Lint, untold).GroupsAcrossTargets()
	if len(groups) == 0 {
		return nil
	}
	return &Problem{Group: groups[0], Name: "not analysed for hazards"}
}

// Fails reports whether the problem fails the audit.
func (p *Problem) Fails() bool { return p.Counts() && p.Severity == finding.Error }

// Rank orders the kinds of problem: those that fail the audit, other errors, warnings, and what is accepted.
func (p *Problem) Rank() int {
	isError := p.Severity == finding.Error
	return slices.Index([]bool{p.Fails(), isError && !p.Accepted, !p.Accepted, isError, true}, true)
}

// In returns the findings in one file.
func (p *Problem) In(file *provenance.File) []verdict.Finding {
	start := sort.Search(len(p.Findings), func(i int) bool { return p.Findings[i].Compare(file) >= 0 })
	end := start
	for end < len(p.Findings) && p.Findings[end].Compare(file) == 0 {
		end++
	}
	return p.Findings[start:end]
}

// Share is the part of a problem that holds on one target, or on any.
type Share struct {
	Files   int
	Example verdict.Finding
}

// Shares returns a share for each target that the findings name.
func (p *Problem) Shares() map[string]*Share {
	shares, last := map[string]*Share{}, map[*Share]*provenance.File{}
	for _, f := range p.Findings {
		share := shares[f.Profile]
		if share == nil {
			share = &Share{Example: f}
			shares[f.Profile] = share
		}
		if share.Files == 0 || last[share].Compare(f.File) != 0 {
			share.Files++
			last[share] = f.File
		}
	}
	return shares
}

// ProblemTable is the problems of one target, or of all.
type ProblemTable struct {
	Target    string
	ByTargets bool // and not by files
	Rows      []ProblemRow
}

// ProblemRow is a problem, as far as it concerns the table's target.
type ProblemRow struct {
	*Problem
	Share Share
	Reach int // how many targets it holds on
}

// Table takes the name of a target, or "" for all.
func (f *Findings) Table(target string, byTargets bool) ProblemTable {
	table := ProblemTable{Target: target, ByTargets: byTargets}
	for _, p := range f.Problems {
		row := ProblemRow{Problem: p, Share: Share{p.Files, p.Findings[0]}}
		if p.Audited {
			row.Reach = cmp.Or(len(p.Targets), len(f.Targets))
		}
		if target != "" && (!p.Audited || len(p.Targets) > 0 && !slices.Contains(p.Targets, target)) {
			continue
		}
		if target != "" && len(p.Targets) > 0 {
			row.Share = *p.Shares()[target]
		}
		table.Rows = append(table.Rows, row)
	}
	slices.SortStableFunc(table.Rows, func(a, b ProblemRow) int {
		order := cmp.Compare(a.Rank(), b.Rank())
		if byTargets {
			order = cmp.Or(order, cmp.Compare(b.Reach, a.Reach))
		}
		return cmp.Or(order, cmp.Compare(b.Share.Files, a.Share.Files))
	})
	return table
}

// Note is the findings of one problem at one site, which differ only in their target.
type Note struct {
	verdict.Finding // the one on the oldest target, whose fix suits them all
	Standing
	All []verdict.Finding
}

// Notes splits some of the problem's findings by site.
func (p *Problem) Notes(findings []verdict.Finding) iter.Seq[Note] {
	return func(yield func(Note) bool) {
		for rest := findings; len(rest) > 0; {
			count := 1
			for count < len(rest) && rest[count].Site == rest[0].Site && rest[count].Compare(rest[0].File) == 0 {
				count++
			}
			if !yield(Note{slices.MinFunc(rest[:count], verdict.CompareTargets), p.Standing, rest[:count]}) {
				return
			}
			rest = rest[count:]
		}
	}
}
