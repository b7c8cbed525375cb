package walk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/defines"
)

// Settings is how a scope is ingested.
type Settings struct {
	Include, Exclude Patterns
	// Top is the outermost folder within the root that is read with these patterns. It lies above
	// a scope that inherits them.
	Top     string
	Defines *defines.Rule // may be nil
	Stdin   string        // a copy of standard input, which is read in place of the scope's one file
	container.Options
}

// Patterns is globs, and the folder within the root that they start from.
type Patterns struct {
	Globs []string
	Base  string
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
	pattern = anchored(pattern)
	for end := len(relative); end > 0; end = strings.LastIndexByte(relative[:end], '/') {
		if doublestar.MatchUnvalidated(pattern, relative[:end]) || doublestar.MatchUnvalidated(pattern, strings.TrimSuffix(relative[:end], "!")) {
			return true
		}
	}
	return false
}

// anchored returns a pattern that matches from the start of a relative path.
func anchored(pattern string) string {
	pattern = strings.TrimSuffix(pattern, "/")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
}

func (p Patterns) relative(within string) string {
	return strings.TrimPrefix(strings.TrimPrefix(within, p.Base), "/")
}

func (p Patterns) match(within string) bool {
	relative := p.relative(within)
	return slices.ContainsFunc(p.Globs, func(glob string) bool { return Match(glob, relative) })
}

// Excludes reports whether a file or folder is left out.
func (s Settings) Excludes(within string) bool { return s.Exclude.match(within) }

// excludesMember lets any pattern accept a member that cannot be opened. Only one that spells out
// "!/" leaves out a module, as the others are about files on disk.
func (s Settings) excludesMember(within string, found container.Found) bool {
	if len(s.Exclude.Globs) == 0 || found.Member == "" || found.Skipped != "" {
		return false
	}
	patterns := s.Exclude
	if found.Err == nil {
		aboutFiles := func(glob string) bool { return !strings.Contains(glob, "!/") }
		patterns.Globs = slices.DeleteFunc(slices.Clone(patterns.Globs), aboutFiles)
	}
	return patterns.match(within + found.Member)
}

// withDefines gives a module what the user has said of it, or else of the file that holds it.
func (s Settings) withDefines(dir, within string, found container.Found) container.Found {
	if s.Defines == nil || found.Skipped != "" || found.Record != nil {
		return found
	}
	stated, covered, err := s.Defines.Variant(OnDisk(dir, within+found.Member))
	if !covered && err == nil && found.Member != "" {
		stated, _, err = s.Defines.Variant(OnDisk(dir, within))
	}
	if err != nil {
		return container.Found{Member: found.Member, Container: found.Container, Err: err}
	}
	found.Variant = stated.Over(found.Variant)
	return found
}

func (s Settings) includes(within string) bool {
	return len(s.Include.Globs) == 0 || s.Include.match(within)
}

// mayIncludeBelow reports whether a path, or anything in it if it were a folder, could be included.
func (s Settings) mayIncludeBelow(within string) bool {
	names := strings.Split(s.Include.relative(within), "/")
	leadsThere := func(glob string) bool {
		for i, part := range strings.Split(anchored(glob), "/") {
			if i == len(names) || strings.Contains(part, "**") || strings.Contains(part, "{") { // braces may hold slashes
				break
			}
			if !doublestar.MatchUnvalidated(part, names[i]) {
				return false
			}
		}
		return true
	}
	return s.includes(within) || slices.ContainsFunc(s.Include.Globs, leadsThere)
}

// Admits reports whether the patterns let a file in.
func (s Settings) Admits(within string) bool { return s.includes(within) && !s.Excludes(within) }
