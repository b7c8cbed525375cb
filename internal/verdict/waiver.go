package verdict

import (
	"errors"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/vulkan"
	"github.com/spvdb/spvdb/internal/vulkan/spelling"
)

// Waiver accepts the findings of one rule. A field that is left out matches anything.
type Waiver struct {
	Rule, Subject, Profile string
	Paths                  []string
	Reason                 string
}

func (w *Waiver) check(rules []*Rule) error {
	if strings.TrimSpace(w.Reason) == "" {
		return errors.New("it needs a reason")
	}
	if findRule(rules, w.Rule) == nil {
		return errNoSuchRule(w.Rule, rules)
	}
	capability, err := spelling.Capability(w.Subject)
	if err == nil && strings.HasSuffix(strings.ToLower(w.Rule), RuleCapability) {
		w.Subject = capability.String()
	}
	return checkPaths(w.Paths)
}

// IsSameTarget compares names, taking a built-in target's published name for its short one.
func IsSameTarget(a, b string) bool { return strings.EqualFold(shortName(a), shortName(b)) }

func shortName(profile string) string {
	if builtIn := vulkan.FindBuiltIn(profile); builtIn != nil {
		return builtIn.Name
	}
	return profile
}

func (w *Waiver) covers(p *Problem) bool {
	if !strings.EqualFold(w.Rule, p.Rule) || w.Subject != "" && !strings.EqualFold(w.Subject, p.Subject) {
		return false
	}
	return w.Profile == "" || IsSameTarget(w.Profile, p.Profile)
}

// waiversFor returns the waivers whose paths cover a file. One that is in two places must be
// waived in both.
func (p *Policy) waiversFor(names []name) (indexes []int) {
	for i, waiver := range p.Waivers {
		escapes := func(n name) bool { return !n.matches(waiver.Paths) }
		if waiver.Paths == nil || !slices.ContainsFunc(names, escapes) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
