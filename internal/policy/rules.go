package policy

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/finding"
)

// Unreadable is the one rule whose severity no policy changes.
const Unreadable = "unreadable"

// reserved is the names that no policy has ever been allowed for a rule of its own. It never grows:
// any other built-in rule gives way, so that a new one cannot break a policy.
var reserved = []string{
	"capability", "extension", "spirv-version", "limit", "feature", "undeclared-capability",
	"denied-capability", "denied-extension", Unreadable, "unused-waiver", "unused-override",
}

// OwnRule is a team's own rule: each row of its query, or match of its pattern, is a finding.
// Whoever has the database runs it.
type OwnRule struct {
	Name       string
	SQL        string
	Query      string // from the library, in place of SQL
	Parameters map[string]driver.Value
	Severity   finding.Severity
	Message    string

	Pattern string // in place of a query; the rest is as the flags of grep
	Stages  []string
	InLoop  bool `toml:"in_loop"`
	Direct  bool
}

func (own *OwnRule) check(p *Policy) error {
	own.Severity = cmp.Or(own.Severity.Lower(), finding.Error)
	switch {
	case own.Name == "" || slices.Contains(reserved, strings.ToLower(own.Name)) || p.OwnRule(own.Name) != own:
		return fmt.Errorf("it needs a name that no other rule has, not %q", own.Name)
	case own.Severity != finding.Error && own.Severity != finding.Warning:
		return fmt.Errorf("its severity is %q, not error or warning", own.Severity)
	case len(slices.DeleteFunc([]string{own.SQL, own.Query, own.Pattern}, func(s string) bool { return s == "" })) != 1:
		return errors.New("it needs either sql, or query with the name of a library query, or a pattern")
	case own.Pattern == "" && (own.Stages != nil || own.InLoop || own.Direct):
		return errors.New("stages, in_loop and direct are for a pattern")
	case own.Pattern != "" && own.Parameters != nil:
		return errors.New("parameters are for sql or a query")
	}
	return nil
}

// OwnRule returns the policy's rule of this name, or nil.
func (p *Policy) OwnRule(name string) *OwnRule {
	for i := range p.Rules {
		if strings.EqualFold(p.Rules[i].Name, name) {
			return &p.Rules[i]
		}
	}
	return nil
}

// Describe returns the policy's own rules as reports know them.
func (p *Policy) Describe() (rules []finding.Rule) {
	for _, own := range p.Rules {
		rules = append(rules, finding.Rule{
			Name:     own.Name,
			Family:   finding.PolicyRules,
			Severity: own.Severity,
			Summary:  cmp.Or(own.Message, "The policy's rule "+own.Name),
			Help:     "This is a rule of " + filepath.Base(p.path) + ": " + cmp.Or(own.SQL, own.Query, own.Pattern),
		})
	}
	return rules
}

// SeverityOf returns the severity that the policy sets for a rule, or "".
func (p *Policy) SeverityOf(rule string) finding.Severity { return p.Severities[strings.ToLower(rule)] }

func (p *Policy) checkSeverities() error {
	checked := map[string]finding.Severity{}
	for _, name := range slices.Sorted(maps.Keys(p.Severities)) {
		severity := p.Severities[name].Lower()
		switch {
		case strings.EqualFold(name, Unreadable):
			return fmt.Errorf("severity: %s is always an error, as a file that was not read must not pass; exclude the file, or waive it", Unreadable)
		case severity != finding.Error && severity != finding.Warning && severity != finding.Off:
			return fmt.Errorf("severity: %s is %q, not error, warning or off", name, severity)
		}
		checked[strings.ToLower(name)] = severity
	}
	p.Severities = checked
	return nil
}

// CheckRuleNames is an error if a severity or a waiver is for a rule other than these.
func (p *Policy) CheckRuleNames(known []string) error {
	checkName := func(name string) error {
		if slices.ContainsFunc(known, func(rule string) bool { return strings.EqualFold(rule, name) }) {
			return nil
		}
		return fmt.Errorf("its rule is %q, and must be one of %s", name, strings.Join(known, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Severities)) {
		if err := checkName(name); err != nil {
			return fmt.Errorf("severity: %w", err)
		}
	}
	return checkEach(p, "waiver", p.Waivers, func(w *Waiver, _ *Policy) error { return checkName(w.Rule) })
}
