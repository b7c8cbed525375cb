package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// symlink is a symbolic link. Both paths are absolute with forward slashes, and to has no link in it.
type symlink struct{ from, to string }

// linksOf returns the links that the literal start of a pattern goes through. They count even if
// the files were read by another way.
func linksOf(dir, pattern string) (links []symlink) {
	start, _ := doublestar.SplitPattern(pattern + "/*")
	from := dir
	for part := range strings.SplitSeq(start, "/") {
		from = filepath.Join(from, part)
		info, err := os.Lstat(from)
		if err != nil {
			break
		}
		if fspath.MayBeLink(info.Mode()) {
			links = append(links, symlink{filepath.ToSlash(from), filepath.ToSlash(fspath.Real(from))})
		}
	}
	return links
}

// alias returns the path of a file through the link, if that leads to it.
func (l symlink) alias(file string) (string, bool) {
	rest, found := strings.CutPrefix(file, l.to)
	if !found || rest != "" && rest[0] != '/' && !strings.HasPrefix(rest, "!/") {
		return "", false
	}
	return l.from + rest, true
}

// Name is one place that a file has in a project, in each way that a policy may spell it.
type Name []string

func (n Name) matches(globs []string) bool {
	for _, glob := range globs {
		if slices.ContainsFunc(n, func(spelling string) bool { return walk.Match(glob, spelling) }) {
			return true
		}
	}
	return false
}

// Namer finds the names of files from a policy's folder. It is not safe for concurrent use.
type Namer struct {
	dir      string
	rootDir  func(root string) string
	relative func(root, path string) string
	links    []symlink
}

// Namer takes the function that gives a root's folder.
func (p *Policy) Namer(rootDir func(root string) string) *Namer {
	dir := p.Dir()
	n := &Namer{dir: dir, rootDir: rootDir, relative: fspath.Rebaser(dir, rootDir)}
	for _, pattern := range p.patterns {
		n.links = append(n.links, linksOf(dir, pattern)...)
	}
	return n
}

// Names takes a file and the other absolute paths by which it was reached. A link that leads to the
// file's root is another spelling. Any other link gives it a second place, which other rules may hold for.
func (n *Namer) Names(root, path string, aliases []string) []Name {
	names := []Name{{n.relative(root, path)}}
	if source, isBuilt := bundle.SourceOf(names[0][0]); isBuilt {
		names[0] = append(names[0], source)
	}
	if root == "" {
		return names
	}
	for _, l := range n.links {
		alias, leads := l.alias(filepath.ToSlash(n.rootDir(root)) + "/" + path)
		if leads && !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
	}
	for _, alias := range aliases {
		spelling := fspath.SlashedFrom(n.dir, alias)
		_, isInRoot := fspath.Within(n.rootDir(root), alias)
		if !isInRoot && strings.HasSuffix(alias, "/"+path) {
			names[0] = append(names[0], spelling)
		} else {
			names = append(names, Name{spelling})
		}
	}
	return names
}
