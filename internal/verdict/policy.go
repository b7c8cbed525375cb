package verdict

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/input/walk"
	"github.com/spvdb/spvdb/internal/vulkan"
	"github.com/spvdb/spvdb/internal/vulkan/spelling"
)

// Policy is a spvdb.toml file. Paths in it are relative to the file.
type Policy struct {
	Demands
	Baseline  string
	Overrides []Override `toml:"override"`
	Waivers   []Waiver   `toml:"waiver"`
	Rules     []SQLRule  `toml:"rule"`
	path      string
}

// Override replaces, for some paths, each list that it has. A later one wins.
type Override struct {
	Paths []string
	Demands
}

// Waiver accepts the findings of one rule. A field that is left out matches anything.
type Waiver struct {
	Rule, Subject, Profile string
	Paths                  []string
	Reason                 string
}

var policyKeys = strings.Fields("profiles capabilities extensions allow deny baseline override waiver rule paths subject profile reason name sql query parameters severity message")

// LoadPolicy reads a policy, and refuses one that does not say what it seems to.
func LoadPolicy(path string) (*Policy, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	p := &Policy{path: path}
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(p)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		hint := suggest.Hint(key[len(key)-1], policyKeys)
		if slices.Contains(policyKeys, key[len(key)-1]) {
			hint = "; it belongs in another table"
		}
		return nil, fmt.Errorf("%s:%d: unknown key %s%s", path, line, strings.Join(key, "."), hint)
	} else if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	if err == nil {
		err = p.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func (p *Policy) dir() string { return fspath.Real(filepath.Dir(p.path)) }

// BaselinePath returns the baseline that the policy names, or "". p may be nil.
func (p *Policy) BaselinePath() string {
	switch {
	case p == nil || p.Baseline == "":
		return ""
	case filepath.IsAbs(p.Baseline):
		return p.Baseline
	}
	return filepath.Join(filepath.Dir(p.path), p.Baseline)
}

func checkPaths(patterns []string) error {
	for _, pattern := range patterns {
		if strings.Contains(pattern, `\`) {
			return fmt.Errorf("path %q has a backslash; write paths with forward slashes", pattern)
		}
		if err := walk.CheckPattern(pattern); err != nil {
			return err
		}
	}
	return nil
}

func (p *Policy) check() error {
	if reflect.DeepEqual(p, &Policy{path: p.path}) {
		return errors.New("it is empty, so it would hold the shaders to nothing")
	}
	rules := slices.Clone(builtInRules)
	for i := range p.Rules {
		if err := p.Rules[i].check(rules); err != nil {
			return fmt.Errorf("rule %d: %w", i+1, err)
		}
		rules = append(rules, p.Rules[i].Name)
	}
	for i, o := range p.Overrides {
		if len(o.Paths) == 0 {
			return fmt.Errorf("override %d has no paths", i+1)
		} else if err := checkPaths(o.Paths); err != nil {
			return fmt.Errorf("override %d: %w", i+1, err)
		}
	}
	for i := range p.Waivers {
		if err := p.Waivers[i].check(rules); err != nil {
			return fmt.Errorf("waiver %d: %w", i+1, err)
		}
	}
	return nil
}

func (w *Waiver) check(rules []string) error {
	switch {
	case strings.TrimSpace(w.Reason) == "":
		return errors.New("it needs a reason")
	case !slices.ContainsFunc(rules, func(rule string) bool { return strings.EqualFold(rule, w.Rule) }):
		return fmt.Errorf("its rule is %q, and must be one of %s", w.Rule, strings.Join(rules, ", "))
	}
	if capability, err := spelling.Capability(w.Subject); err == nil && strings.HasSuffix(strings.ToLower(w.Rule), RuleCapability) {
		w.Subject = capability.String()
	}
	if builtIn := vulkan.FindBuiltIn(w.Profile); builtIn != nil {
		w.Profile = builtIn.Name
	}
	return checkPaths(w.Paths)
}

func matchesAny(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return walk.Match(pattern, path) })
}

func (w *Waiver) covers(f Finding, relative func(*File) string) bool {
	fits := func(wanted, actual string) bool { return wanted == "" || strings.EqualFold(wanted, actual) }
	profile := f.Profile
	if builtIn := vulkan.FindBuiltIn(profile); builtIn != nil {
		profile = builtIn.Name
	}
	return fits(w.Rule, f.Rule) && fits(w.Subject, f.Subject) && fits(w.Profile, profile) && (w.Paths == nil || matchesAny(w.Paths, relative(f.File)))
}

func (p *Policy) waive(r *Result) {
	used, relative := make([]bool, len(p.Waivers)), r.Relative(p.dir())
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) (waived bool) {
		for i := range p.Waivers {
			if p.Waivers[i].covers(f, relative) {
				used[i], waived = true, true
			}
		}
		if waived {
			r.Waived++
		}
		return waived
	})
	for i, w := range p.Waivers {
		if !used[i] {
			p.warn(r, RuleUnusedWaiver, fmt.Sprintf("waiver %d (%s) matches nothing; its reason was: %s", i+1, strings.TrimSpace(w.Rule+" "+w.Subject), w.Reason))
		}
	}
}

func (p *Policy) warn(r *Result, rule, reason string) {
	r.add(File{Root: r.roots.RootName(p.dir()), Path: filepath.Base(p.path)}, &Cause{Rule: rule, Severity: Warning, Reason: reason})
}
