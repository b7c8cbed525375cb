// Package defines reads what a team's own build says of its modules: which source and defines each was compiled from.
package defines

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Rule gives modules their variants by their paths. It is safe for concurrent use.
type Rule struct {
	Pattern string // empty if there is a table
	Table   string // the absolute name of a CSV file
	Base    string // the folder that it was given for

	load func() (matcher, error)
}

// matcher is a pattern or a table.
type matcher interface {
	match(path string) (provenance.Variant, bool)
}

// NewRule takes a pattern or a table's name. Nothing is read until it is needed.
func NewRule(pattern, table, base string) *Rule {
	return &Rule{pattern, table, base, sync.OnceValues(func() (matcher, error) {
		if pattern != "" {
			return parsePattern(pattern)
		}
		return readTable(table)
	})}
}

// Parse takes what a user typed, and refuses a table or pattern that is not sound.
func Parse(given string) (*Rule, error) {
	rule := NewRule("", fspath.Real(given), "")
	if _, err := os.Stat(given); err != nil {
		if !strings.Contains(given, "{") {
			return nil, fmt.Errorf("%s is not a CSV file, nor a pattern such as {source}.{FOG}.spv", given)
		}
		rule = NewRule(given, "", "")
	}
	_, err := rule.load()
	return rule, err
}

// For returns the rule as it holds in a folder.
func (r Rule) For(base string) *Rule {
	r.Base = base
	return &r
}

func (r *Rule) String() string { return r.Pattern + r.Table }

// Variant takes the absolute name of a file, or of something in one, and reports whether the rule covers it.
// It tries the path from the table's folder, from the base, and from each folder above that.
func (r *Rule) Variant(name string) (v provenance.Variant, covered bool, err error) {
	m, err := r.load()
	if err != nil {
		return v, false, fmt.Errorf("its defines cannot be read: %w", err)
	}
	if r.Table != "" {
		if v, covered = m.match(fspath.SlashedFrom(filepath.Dir(r.Table), name)); covered {
			return v, true, nil
		}
	}
	for dir := range fspath.Ancestry(r.Base) {
		if v, covered = m.match(fspath.SlashedFrom(dir, name)); covered {
			return v, true, nil
		}
	}
	v, covered = m.match(filepath.ToSlash(name))
	return v, covered, nil
}

// The names that are no define's.
const (
	sourceName = "source"
	listName   = "defines"
)

// set gives a variant what a column or placeholder says. An empty value says nothing.
func set(v *provenance.Variant, name, value string) error {
	switch {
	case value == "":
	case strings.EqualFold(name, sourceName):
		value = strings.ReplaceAll(value, `\`, "/")
		if v.Source != "" && v.Source != value {
			return fmt.Errorf("its source is both %s and %s", v.Source, value)
		}
		v.Source = value
	case strings.EqualFold(name, listName):
		for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(" ,;", r) }) {
			macro, text, _ := strings.Cut(strings.TrimPrefix(item, "-D"), "=")
			if err := define(v, macro, text); err != nil {
				return err
			}
		}
	default:
		return define(v, name, value)
	}
	return nil
}

func define(v *provenance.Variant, name, value string) error {
	if name == "" {
		return fmt.Errorf("the value %q has no name", value)
	}
	if earlier, defined := v.Defines[name]; defined && earlier != value {
		return fmt.Errorf("%s is both %q and %q", name, earlier, value)
	}
	if v.Defines == nil {
		v.Defines = provenance.Defines{}
	}
	v.Defines[name] = value
	return nil
}
