// Package policy reads spvdb.toml, and says which files its patterns cover. It checks no shader.
package policy

import (
	"bytes"
	"cmp"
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
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// Policy is a spvdb.toml file. Paths in it are relative to the file.
type Policy struct {
	Demands
	Baseline     string
	Lint         bool                        // the audit runs the lint rules too
	Validate     bool                        // and spirv-val
	Severities   map[string]finding.Severity `toml:"severity"` // by rule, in lower case
	Overrides    []Override                  `toml:"override"`
	Waivers      []Waiver                    `toml:"waiver"`
	Rules        []OwnRule                   `toml:"rule"`
	Pipelines    []PipelineTable             `toml:"pipeline"`
	BudgetTables []BudgetTable               `toml:"budget"`
	Shaders      []ShadersTable

	path     string
	budgets  []Budget
	patterns []string // of every table, from the policy's folder
}

// Demands is what shaders are held to, as a policy or the command line gives it.
type Demands struct {
	Profiles     []string
	Capabilities Lists
	Extensions   Lists
	// Loaded is targets that a program has read already.
	Loaded []*vulkan.Target `toml:"-"`
}

// Lists allows or denies by name. With no Allow list, all that is not denied is allowed.
type Lists struct{ Allow, Deny []string }

// Override replaces, for some paths, each list that it has. A later one wins.
type Override struct {
	Paths []string
	Demands

	globs []string
}

func (o *Override) check(p *Policy) (err error) {
	if len(o.Paths) == 0 {
		return errors.New("it has no paths")
	}
	o.globs, err = p.globsOf(o.Paths)
	return err
}

// Covers reports whether the override holds for a file in this place.
func (o *Override) Covers(n Name) bool { return n.matches(o.globs) }

// Load reads a policy, and refuses one that does not say what it seems to. Whether the rules
// that it names exist is for [Policy.CheckRuleNames].
func Load(path string) (*Policy, error) {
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
		known := keysOf(reflect.TypeFor[Policy]())
		hint := suggest.Hint(last, known)
		if slices.Contains(known, last) {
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

// keysOf returns the keys of a table, and of the tables in it.
func keysOf(table reflect.Type) (keys []string) {
	if table.Kind() == reflect.Slice {
		return keysOf(table.Elem())
	}
	if table.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(table) {
		key := cmp.Or(field.Tag.Get("toml"), strings.ToLower(field.Name))
		if field.IsExported() && !field.Anonymous && key != "-" {
			keys = append(keys, key)
			keys = append(keys, keysOf(field.Type)...)
		}
	}
	return keys
}

// Path returns the file as it was given.
func (p *Policy) Path() string { return p.path }

// Dir returns the folder that the policy's paths start from.
func (p *Policy) Dir() string { return fspath.Real(filepath.Dir(p.path)) }

// BaselinePath returns the baseline that the policy names, or "".
func (p *Policy) BaselinePath() string {
	if p.Baseline == "" || filepath.IsAbs(p.Baseline) {
		return p.Baseline
	}
	return filepath.Join(filepath.Dir(p.path), p.Baseline)
}

func (p *Policy) check() error {
	if reflect.DeepEqual(p, &Policy{path: p.path}) {
		return errors.New("it is empty, so it would hold the shaders to nothing")
	}
	return cmp.Or(
		checkEach(p, "rule", p.Rules, (*OwnRule).check),
		p.checkSeverities(),
		checkEach(p, "override", p.Overrides, (*Override).check),
		checkEach(p, "pipeline", p.Pipelines, (*PipelineTable).check),
		checkEach(p, "budget", p.BudgetTables, (*BudgetTable).check),
		checkEach(p, "shaders", p.Shaders, (*ShadersTable).check),
		checkEach(p, "waiver", p.Waivers, (*Waiver).check),
	)
}

// checkEach checks an array of tables, and says which one is wrong.
func checkEach[Table any](p *Policy, key string, tables []Table, check func(*Table, *Policy) error) error {
	for i := range tables {
		if err := check(&tables[i], p); err != nil {
			return fmt.Errorf("%s %d: %w", key, i+1, err)
		}
	}
	return nil
}
