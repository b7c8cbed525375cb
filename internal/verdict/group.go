package verdict

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
)

// Group is the findings that share a rule, subject and severity, on one target or across them.
type Group struct {
	Profile       string // of a group for one target
	Rule, Subject string
	Severity      finding.Severity
	Findings      []Finding
	Files         int
	Targets       []string // that its findings name
}

type groupKey struct {
	profile, rule, subject string
	severity               finding.Severity
	isForAll               bool
}

// Groups returns the findings by problem: target by target, errors first, the commonest first.
// Findings that hold for every target come last.
func (r *Result) Groups() []*Group { return r.groups(true) }

// GroupsAcrossTargets is [Result.Groups] with one group for all the targets that share a problem.
// The problem that stops the most targets comes first.
func (r *Result) GroupsAcrossTargets() []*Group {
	groups := r.groups(false)
	reach := func(g *Group) int { return cmp.Or(len(g.Targets), len(r.Targets)) }
	slices.SortStableFunc(groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(reach(b), reach(a)))
	})
	return groups
}

func (r *Result) groups(byTarget bool) (groups []*Group) {
	byKey := map[groupKey]*Group{}
	ofProblem := map[*Problem]*Group{}
	for _, f := range r.Findings {
		g := ofProblem[f.Problem]
		if g == nil {
			key := keyOf(f.Problem, byTarget)
			if byKey[key] == nil {
				byKey[key] = &Group{Profile: key.profile, Rule: key.rule, Subject: key.subject, Severity: key.severity}
				groups = append(groups, byKey[key])
			}
			g = byKey[key]
			ofProblem[f.Problem] = g
			if f.Profile != "" && !slices.Contains(g.Targets, f.Profile) {
				g.Targets = append(g.Targets, f.Profile)
			}
		}
		if len(g.Findings) == 0 || g.Findings[len(g.Findings)-1].Compare(f.File) != 0 {
			g.Files++
		}
		g.Findings = append(g.Findings, f)
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(
			cmp.Compare(r.rank(a.Profile), r.rank(b.Profile)),
			cmp.Compare(a.Severity, b.Severity),
			cmp.Compare(b.Files, a.Files),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Subject, b.Subject),
		)
	})
	return groups
}

func keyOf(p *Problem, byTarget bool) groupKey {
	key := groupKey{rule: p.Rule, subject: p.SharedSubject(), severity: p.Severity, isForAll: p.Profile == ""}
	if byTarget {
		key.profile = p.Profile
	}
	return key
}

// SharedSubject returns the subject if it is of a kind that many files share, such as a capability.
// Other rules may have one for every finding.
func (p *Problem) SharedSubject() string {
	if p.Own || p.Rule != RuleBudget && findRule(builtInRules, p.Rule).Family&^(finding.DeviceRules|finding.ValidationRules) != 0 {
		return ""
	}
	return p.Subject
}

func (r *Result) rank(target string) int {
	if target == "" {
		return len(r.Targets)
	}
	return slices.Index(r.Targets, target)
}

// Lack returns what all of the group's findings lack, or "" when that differs among them.
func (g *Group) Lack() string {
	lack := g.Findings[0].Lack
	if slices.ContainsFunc(g.Findings, func(f Finding) bool { return f.Lack != lack }) {
		return ""
	}
	return lack
}
