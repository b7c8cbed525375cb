package verdict

import (
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// NewResult returns an empty result for findings that no audit makes, so that they can be written
// as an audit's are. They are of these rules or of built-in ones, and their roots are folders.
func NewResult(rules []finding.Rule) *Result {
	audit := &Audit{policy: &policy.Policy{}}
	for _, rule := range rules {
		rule.Family, rule.Severity = finding.PolicyRules, finding.Warning
		audit.own = append(audit.own, &Rule{Rule: rule})
	}
	return &Result{Targets: []string{}, audit: audit, roots: PlainRoots{}, variants: newVariantIndex(PlainRoots{})}
}
