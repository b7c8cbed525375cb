package variants

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// Patterns picks sources by a path, a folder, a name at any depth or a glob.
type Patterns []string

// Check refuses a malformed glob.
func (p Patterns) Check() error {
	for _, pattern := range p {
		if err := walk.CheckPattern(filepath.ToSlash(pattern)); err != nil {
			return err
		}
	}
	return nil
}

func matches(pattern, source string) bool {
	_, isWithin := fspath.Within(fspath.Real(pattern), fspath.Real(source))
	return source != "" && (isWithin || walk.Match(filepath.ToSlash(pattern), source))
}

// Selection picks every family if there is no pattern.
func (p Patterns) Selection() Selection {
	if len(p) == 0 {
		return nil
	}
	return func(source string, _ []Member) bool {
		return slices.ContainsFunc(p, func(pattern string) bool { return matches(pattern, source) })
	}
}

// RequireUsed is an error if a pattern is the source of no family.
func (p Patterns) RequireUsed(r Result) error {
	for _, pattern := range p {
		if !slices.ContainsFunc(r.Families, func(f Family) bool { return matches(pattern, f.Source.V) }) {
			return fmt.Errorf("no variant's source is %s; spvdb variants --verbose lists the sources", pattern)
		}
	}
	return nil
}
