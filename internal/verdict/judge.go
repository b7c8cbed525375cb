package verdict

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

// judge holds needs to some rule sets. Modules share most of their needs, so it remembers them.
type judge struct {
	audit  *Audit
	sets   []ruleSet
	byNeed map[needs.Demand][]judged
	kinds  map[problemKind]int
}

// judged is a problem with the number of its kind.
type judged struct {
	*Problem
	kind int
}

// problemKind is what makes two problems the same, however they are worded.
type problemKind struct {
	rule, profile, subject, vuid string
	severity                     finding.Severity
	actual                       maybe.Int
}

const mostRemembered = 20_000

func (j *judge) problems(n needs.Demand) []judged {
	found, known := j.byNeed[n]
	if known {
		return found
	}
	for _, rule := range builtInRules {
		for _, p := range j.check(rule, n) {
			p.Rule = rule.Name
			p.Severity = cmp.Or(p.Severity, rule.Severity)
			if j.audit.applyPolicy(p) {
				found = append(found, judged{p, j.kindOf(p)})
			}
		}
	}
	if len(j.byNeed) == mostRemembered {
		clear(j.byNeed)
	}
	j.byNeed[n] = found
	return found
}

func (j *judge) check(rule *Rule, n needs.Demand) (problems []*Problem) {
	if rule.onModule != nil {
		problems = append(problems, rule.onModule(n))
	}
	for i := range j.sets {
		set := &j.sets[i]
		if rule.onLists != nil {
			problems = append(problems, rule.onLists(set, n)...)
		}
		if rule.onDevice == nil {
			continue
		}
		for _, t := range set.targets {
			problems = append(problems, t.check(rule, n))
		}
	}
	return slices.DeleteFunc(problems, func(p *Problem) bool { return p == nil })
}

func (j *judge) kindOf(p *Problem) int {
	key := problemKind{p.Rule, p.Profile, p.Subject, p.VUID, p.Severity, p.Actual}
	kind, known := j.kinds[key]
	if !known {
		kind = len(j.kinds)
		j.kinds[key] = kind
	}
	return kind
}

func siteOfNeed(n needs.Need, pipeline string) *finding.Site {
	site := &finding.Site{
		Entry:    n.Entry,
		Pipeline: pipeline,
		Detail:   n.Reason,
		Place:    finding.Place{Position: n.Position, SourceFile: n.SourceFile, SourceLine: n.SourceLine},
	}
	if n.Kind != needs.Unreflected && n.Kind != needs.Unchecked {
		site.Change, site.Remedy = n.Cause, n.Remedy
	}
	return site
}
