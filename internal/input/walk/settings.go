package walk

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/container"
)

// Settings is what a database remembers of how a scope was ingested.
type Settings struct {
	Include, Exclude []string
	// Above is how many folders above the scope the patterns start, for a scope that inherits them.
	Above int
	container.Options
	// Base is where the patterns start, within the root.
	Base string `json:"-"`
}

func depth(within string) int {
	if within == "" {
		return 0
	}
	return strings.Count(within, "/") + 1
}

// SettingsOf returns a scope's remembered settings.
func SettingsOf(scope store.Scope) (s Settings, err error) {
	if err := json.Unmarshal([]byte(scope.Settings), &s); err != nil {
		return s, fmt.Errorf("the settings of %s are damaged: %w", scope.Root.Name, err)
	}
	s.Base = strings.Join(strings.Split(scope.Path, "/")[:max(0, depth(scope.Path)-max(0, s.Above))], "/")
	return s, nil
}

// Scope returns the record of a scope with these settings. It holds no path within the root, as
// an outer root may take this one in.
func (s Settings) Scope(root store.Root, within string, unfinished bool) store.Scope {
	s.Above = depth(within) - depth(s.Base)
	text, _ := json.Marshal(s) // strings and numbers always encode
	return store.Scope{Root: root, Path: within, Settings: string(text), Unfinished: unfinished}
}

// CheckPattern reports a malformed glob.
func CheckPattern(pattern string) error {
	if !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("%q is not a valid pattern", pattern)
	}
	return nil
}

// Match reports whether a pattern covers a relative path, as in .gitignore: one with no slash
// matches a name at any depth, and one that matches a folder covers all that is in it.
// An archive counts as a folder.
func Match(pattern, relative string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	for end := len(relative); end > 0; end = strings.LastIndexByte(relative[:end], '/') {
		if doublestar.MatchUnvalidated(pattern, relative[:end]) || doublestar.MatchUnvalidated(pattern, strings.TrimSuffix(relative[:end], "!")) {
			return true
		}
	}
	return false
}

func (s Settings) matches(patterns []string, within string) bool {
	for _, pattern := range patterns {
		if Match(pattern, strings.TrimPrefix(strings.TrimPrefix(within, s.Base), "/")) {
			return true
		}
	}
	return false
}

func (s Settings) excludes(within string) bool { return s.matches(s.Exclude, within) }

func (s Settings) includes(within string) bool {
	return len(s.Include) == 0 || s.matches(s.Include, within)
}
