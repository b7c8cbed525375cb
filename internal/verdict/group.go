package verdict

import (
	"cmp"
	"slices"
)

// Group is the findings that share a target, rule and subject.
type Group struct {
	Profile, Rule, Subject string
	Severity               Severity
	Findings               []Finding
	Files                  int
}

// Groups returns the findings by cause: target by target, errors first, the commonest first.
// Findings that hold for every target come last.
func (r *Result) Groups() []*Group {
	type key struct {
		profile, rule, subject string
		severity               Severity
	}
	byKey := map[key]*Group{}
	var groups []*Group
	for _, f := range r.Findings {
		k := key{f.Profile, f.Rule, f.Subject, f.Severity}
		if !slices.Contains(builtInRules, f.Rule) {
			k.subject = "" // a team's rule may have a subject for every row
		}
		g := byKey[k]
		if g == nil {
			g = &Group{Profile: k.profile, Rule: k.rule, Subject: k.subject, Severity: k.severity}
			byKey[k], groups = g, append(groups, g)
		}
		if len(g.Findings) == 0 || *g.Findings[len(g.Findings)-1].File != *f.File {
			g.Files++
		}
		g.Findings = append(g.Findings, f)
	}
	rank := func(g *Group) uint { return uint(slices.Index(r.Targets, g.Profile)) }
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Severity, b.Severity), cmp.Compare(b.Files, a.Files),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject))
	})
	return groups
}

// Remedy returns what all of the group's findings lack, or "" when that differs among them.
func (g *Group) Remedy() string {
	remedy := g.Findings[0].Remedy
	if slices.ContainsFunc(g.Findings, func(f Finding) bool { return f.Remedy != remedy }) {
		return ""
	}
	return remedy
}

// Failing returns how many files have an error that holds for this target.
func (r *Result) Failing(target string) (files int) {
	var last *File
	for _, f := range r.Findings {
		if f.Severity == Error && (f.Profile == target || f.Profile == "") && (last == nil || *last != *f.File) {
			files, last = files+1, f.File
		}
	}
	return files
}
