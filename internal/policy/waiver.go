package policy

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
	Paths, Sources         []string
	Reason                 string

	globs, sourceGlobs []string
}

func (w *Waiver) check(p *Policy) error {
	if strings.TrimSpace(w.Reason) == "" {
		return errors.New("it needs a reason")
	}
	capability, err := spelling.Capability(w.Subject)
	if err == nil && strings.HasSuffix(strings.ToLower(w.Rule), "capability") {
		w.Subject = capability.String()
	}
	if w.sourceGlobs, err = p.globsOf(w.Sources); err != nil {
		return err
	}
	w.globs, err = p.globsOf(w.Paths)
	return err
}

// IsSameTarget compares names, taking a built-in target's published name for its short one.
func IsSameTarget(a, b string) bool { return strings.EqualFold(shortName(a), shortName(b)) }

func shortName(profile string) string {
	if builtIn := vulkan.FindBuiltIn(profile); builtIn != nil {
		return builtIn.Name
	}
	return profile
}

// Accepts reports whether the waiver is for such a finding, in the files that it covers.
func (w *Waiver) Accepts(rule, subject, profile string) bool {
	if !strings.EqualFold(w.Rule, rule) || w.Subject != "" && !strings.EqualFold(w.Subject, subject) {
		return false
	}
	return w.Profile == "" || IsSameTarget(w.Profile, profile)
}

// CoversSource reports whether a source file is among the waiver's sources.
func (w *Waiver) CoversSource(n Name) bool { return n.matches(w.sourceGlobs) }

// WaiversFor returns the waivers whose paths cover a file. One that is in two places must be
// waived in both.
func (p *Policy) WaiversFor(names []Name) (indexes []int) {
	for i, waiver := range p.Waivers {
		escapes := func(n Name) bool { return !n.matches(waiver.globs) }
		if waiver.Paths == nil || !slices.ContainsFunc(names, escapes) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
