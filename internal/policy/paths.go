package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// globsOf checks the paths of a table, and returns them as [walk.Match] takes them.
func (p *Policy) globsOf(patterns []string) (globs []string, err error) {
	for _, pattern := range patterns {
		if strings.Contains(pattern, `\`) {
			return nil, fmt.Errorf("path %q has a backslash; write paths with forward slashes", pattern)
		}
		relative := p.relative(pattern)
		if err := walk.CheckPattern(relative); err != nil {
			return nil, err
		}
		p.patterns = append(p.patterns, relative)
		switch {
		case pattern != "" && relative == ".":
			globs = append(globs, "**")
		case strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
			globs = append(globs, "/"+relative)
		default:
			globs = append(globs, pattern) // a name at any depth
		}
	}
	return globs, nil
}

// relative returns the shortest spelling of a pattern from the policy's folder, as files have theirs.
func (p *Policy) relative(pattern string) string {
	dir := p.Dir()
	if !isAbsolute(dir, pattern) {
		pattern = filepath.Join(dir, pattern)
	}
	return fspath.SlashedFrom(dir, pattern)
}

// isAbsolute tells an absolute path from one that a leading slash ties to dir, as in .gitignore, by
// which of the two readings leads further.
func isAbsolute(dir, pattern string) bool {
	if !filepath.IsAbs(pattern) {
		return false
	}
	return filepath.VolumeName(pattern) != "" || depthOnDisk("/", pattern) > depthOnDisk(dir, pattern)
}

// depthOnDisk counts the leading parts of a pattern that exist below dir.
func depthOnDisk(dir, pattern string) (depth int) {
	for part := range strings.SplitSeq(strings.Trim(pattern, "/"), "/") {
		dir = filepath.Join(dir, strings.TrimSuffix(part, "!")) // an archive ends in "!"
		if _, err := os.Lstat(dir); err != nil {
			break
		}
		depth++
	}
	return depth
}

var rooted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(|~|[A-Za-z]:)/`) })

// Astray returns the first of these patterns that starts from the top of a file system and leads to
// no folder here, as one from another machine does, or "". No choice of files would make it match.
func (p *Policy) Astray(patterns []string) string {
	i := slices.IndexFunc(patterns, func(pattern string) bool {
		if !rooted().MatchString(pattern) || depthOnDisk(p.Dir(), pattern) > 0 {
			return false
		}
		outer, _, _ := strings.Cut(pattern, "!/")
		folder, _ := doublestar.SplitPattern(outer)
		_, err := os.Stat(folder)
		return err != nil
	})
	if i < 0 {
		return ""
	}
	return patterns[i]
}
