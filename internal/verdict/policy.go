package verdict

import (
	"bytes"
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// Policy is a spvdb.toml file. Paths in it are relative to the file.
type Policy struct {
	Demands
	Baseline   string
	Lint       bool                // the audit runs the lint rules too
	Severities map[string]Severity `toml:"severity"` // by rule, in lower case
	Overrides  []Override          `toml:"override"`
	Waivers    []Waiver            `toml:"waiver"`
	Rules      []OwnRule           `toml:"rule"`
	Pipelines  []PipelineTable     `toml:"pipeline"`

	path string
	own  []*Rule // for each of Rules
}

// Override replaces, for some paths, each list that it has. A later one wins.
type Override struct {
	Paths []string
	Demands
}

// OwnRule is a team's own rule: each row of its query is a finding. Whoever has the database runs it.
type OwnRule struct {
	Name       string
	SQL        string
	Query      string // from the library, in place of SQL
	Parameters map[string]driver.Value
	Severity   Severity
	Message    string
}

var policyKeys = strings.Fields(`profiles capabilities extensions allow deny baseline lint override waiver rule
	paths subject profile reason name sql query parameters severity message pipeline stages specialization`)

// LoadPolicy reads a policy, and refuses one that does not say what it seems to.
func LoadPolicy(path string) (*Policy, error) {
	data, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	p := &Policy{path: path}
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(p); err != nil {
		return nil, explainDecoding(path, err)
	}
	if err := p.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func explainDecoding(path string, err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		last := key[len(key)-1]
		hint := suggest.Hint(last, policyKeys)
		if slices.Contains(policyKeys, last) {
			hint = "; it belongs in another table"
		}
		return fmt.Errorf("%s:%d: unknown key %s%s", path, line, strings.Join(key, "."), hint)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("%s:%d: %w", path, line, err)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Path returns the file as it was given.
func (p *Policy) Path() string { return p.path }

// Dir returns the folder that the policy's paths start from.
func (p *Policy) Dir() string { return fspath.Real(filepath.Dir(p.path)) }

func (p *Policy) file(roots Roots) *File {
	if p.path == "" {
		return nil
	}
	return &File{Root: roots.RootName(p.Dir()), Path: filepath.Base(p.path)}
}

// BaselinePath returns the baseline that the policy names, or "".
func (p *Policy) BaselinePath() string {
	if p.Baseline == "" || filepath.IsAbs(p.Baseline) {
		return p.Baseline
	}
	return filepath.Join(filepath.Dir(p.path), p.Baseline)
}

// Replaced returns the built-in rules that do not run, as the policy has its own of the same name.
func (p *Policy) Replaced() (rules []*Rule) {
	for _, own := range p.own {
		if builtIn := findRule(builtInRules, own.Name); builtIn != nil {
			rules = append(rules, builtIn)
		}
	}
	return rules
}

func (p *Policy) hasOwnChecks() bool {
	return slices.ContainsFunc(p.Rules, func(rule OwnRule) bool { return p.Severities[strings.ToLower(rule.Name)] != Off })
}

func (p *Policy) patterns() (patterns []string) {
	for _, override := range p.Overrides {
		patterns = append(patterns, override.Paths...)
	}
	for _, waiver := range p.Waivers {
		patterns = append(patterns, waiver.Paths...)
	}
	for _, table := range p.Pipelines {
		patterns = append(patterns, table.Stages...)
	}
	return patterns
}

func (p *Policy) check() error {
	if reflect.DeepEqual(p, &Policy{path: p.path}) {
		return errors.New("it is empty, so it would hold the shaders to nothing")
	}
	for i := range p.Rules {
		if err := p.adopt(&p.Rules[i]); err != nil {
			return fmt.Errorf("rule %d: %w", i+1, err)
		}
	}
	rules := slices.Concat(p.own, builtInRules)
	if err := p.checkSeverities(rules); err != nil {
		return fmt.Errorf("severity: %w", err)
	}
	for i, override := range p.Overrides {
		if len(override.Paths) == 0 {
			return fmt.Errorf("override %d has no paths", i+1)
		}
		if err := checkPaths(override.Paths); err != nil {
			return fmt.Errorf("override %d: %w", i+1, err)
		}
	}
	for i := range p.Pipelines {
		if err := p.Pipelines[i].check(); err != nil {
			return fmt.Errorf("pipeline %d: %w", i+1, err)
		}
	}
	for i := range p.Waivers {
		if err := p.Waivers[i].check(rules); err != nil {
			return fmt.Errorf("waiver %d: %w", i+1, err)
		}
	}
	return nil
}

func (p *Policy) adopt(own *OwnRule) error {
	own.Severity = cmp.Or(own.Severity.lower(), Error)
	builtIn := findRule(builtInRules, own.Name)
	switch {
	case own.Name == "" || builtIn != nil && builtIn.reserved || findRule(p.own, own.Name) != nil:
		return fmt.Errorf("it needs a name that no other rule has, not %q", own.Name)
	case own.Severity != Error && own.Severity != Warning:
		return fmt.Errorf("its severity is %q, not error or warning", own.Severity)
	case (own.SQL == "") == (own.Query == ""):
		return errors.New("it needs either sql, or query with the name of a library query")
	}
	p.own = append(p.own, &Rule{
		Name:     own.Name,
		Family:   PolicyRules,
		Severity: own.Severity,
		Summary:  cmp.Or(own.Message, "The policy's rule "+own.Name),
		Help:     "This is a rule of " + filepath.Base(p.path) + ": " + cmp.Or(own.SQL, own.Query),
	})
	return nil
}

func (p *Policy) checkSeverities(rules []*Rule) error {
	checked := map[string]Severity{}
	for _, name := range slices.Sorted(maps.Keys(p.Severities)) {
		rule := findRule(rules, name)
		severity := p.Severities[name].lower()
		switch {
		case rule == nil:
			return errNoSuchRule(name, rules)
		case rule.fixed:
			return fmt.Errorf("%s is always an error, as a file that was not read must not pass; exclude the file, or waive it", rule.Name)
		case severity != Error && severity != Warning && severity != Off:
			return fmt.Errorf("%s is %q, not error, warning or off", name, severity)
		}
		checked[strings.ToLower(name)] = severity
	}
	p.Severities = checked
	return nil
}

func (s Severity) lower() Severity { return Severity(strings.ToLower(string(s))) }

func errNoSuchRule(name string, rules []*Rule) error {
	var names []string
	for _, rule := range rules {
		names = append(names, rule.Name)
	}
	return fmt.Errorf("its rule is %q, and must be one of %s", name, strings.Join(names, ", "))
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
