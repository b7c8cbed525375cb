package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/input/sourcepath"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// LineFinding is the findings of one rule on one source line, in whichever files. People are shown
// these. A finding with no source line is one on its own.
type LineFinding struct {
	Finding           // the worst of them
	All     []Finding // in the order of their files
}

// lineKey has the line's text, as a name that is not at hand may stand for several files, and builds differ.
type lineKey struct {
	file, text             string
	line                   int
	rule, subject, profile string
}

// BySourceLine merges some of the result's findings, and keeps their order.
func (r *Result) BySourceLine(findings []Finding) []LineFinding {
	merged := make([]LineFinding, 0, len(findings))
	indexes := map[lineKey]int{}
	for i, f := range findings {
		alone := LineFinding{f, findings[i : i+1 : i+1]}
		if f.SourceLine == 0 || f.SourceFile == "" && f.SourceText == "" {
			merged = append(merged, alone)
			continue
		}
		key := r.lineKeyOf(f)
		index, seen := indexes[key]
		if !seen {
			indexes[key] = len(merged)
			merged = append(merged, alone)
			continue
		}
		m := &merged[index]
		m.All = append(m.All, f)
		if f.Severity < m.Severity || f.Severity == m.Severity && f.Actual.V > m.Actual.V {
			m.Finding = f
		}
	}
	return merged
}

func (r *Result) lineKeyOf(f Finding) lineKey {
	file := cmp.Or(r.Sources().Find(f.File, f.SourceFile), f.SourceFile)
	key := lineKey{file: file, text: strings.TrimSpace(f.SourceText), line: f.SourceLine, rule: f.Rule, profile: f.Profile}
	if !r.IsHazard(f.Rule) {
		key.subject = f.Subject
	}
	return key
}

// Located returns a finding whose source files are paths from dir, where they are at hand.
func (r *Result) Located(dir string, f Finding) Finding {
	if f.SourceFile == "" && f.Origin == nil {
		return f
	}
	site := *f.Site
	site.SourceFile = r.Sources().From(dir, f.File, site.SourceFile)
	if site.Origin != nil {
		origin := *site.Origin
		origin.SourceFile = r.Sources().From(dir, f.File, origin.SourceFile)
		site.Origin = &origin
	}
	f.Site = &site
	return f
}

// IsHazard reports whether a rule is one of lint's.
func (r *Result) IsHazard(rule string) bool {
	found := r.Rule(rule)
	return found != nil && found.Family == finding.LintRules
}

// Hazards returns the findings of the lint rules, one for each source line and rule.
func (r *Result) Hazards() []LineFinding {
	var hazards []Finding
	for _, f := range r.Findings {
		if r.IsHazard(f.Rule) {
			hazards = append(hazards, f)
		}
	}
	return r.BySourceLine(hazards)
}

// Reasons returns one finding for each thing that is said of the line, such as of another variable. The worst is first.
func (l LineFinding) Reasons() []Finding { return l.distinct(Finding.Reason) }

// Origins returns one finding for each origin: variants may come to one line by different ways.
func (l LineFinding) Origins() []Finding {
	origins := l.distinct(func(f Finding) string {
		if f.Origin == nil {
			return ""
		}
		return fmt.Sprint(sourcepath.Tail(f.Origin.SourceFile), "\x00", f.Origin.SourceLine, "\x00", f.Origin.Text)
	})
	return slices.DeleteFunc(origins, func(f Finding) bool { return f.Origin == nil })
}

func (l LineFinding) distinct(keyOf func(Finding) string) []Finding {
	kept := []Finding{l.Finding}
	if len(l.All) == 1 {
		return kept
	}
	seen := map[string]bool{keyOf(l.Finding): true}
	for _, f := range l.All {
		if key := keyOf(f); !seen[key] {
			seen[key] = true
			kept = append(kept, f)
		}
	}
	return kept
}
