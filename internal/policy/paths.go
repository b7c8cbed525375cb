package policy

import (
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/input/walk"
)

// globsOf checks the paths of a table, and returns them as [walk.Match] takes them.
func (p *Policy) globsOf(patterns []string) (globs []string, err error) {
	for _, pattern := range patterns {
		if strings.Contains(pattern, `\`) {
			return nil, fmt.Errorf("path %q has a backslash; write paths with forward slashes", pattern)
		}
		if err := walk.CheckPattern(pattern); err != nil {
			return nil, err
		}
		p.patterns = append(p.patterns, pattern)
		globs = append(globs, pattern)
	}
	return globs, nil
}
