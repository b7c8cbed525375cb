package verdict

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// Roots translates between the names of roots and their folders.
type Roots interface {
	RootDir(name string) string
	RootName(dir string) string
}

// PlainRoots is for files whose root is a folder's path as it stands.
type PlainRoots struct{}

// RootDir implements [Roots].
func (PlainRoots) RootDir(name string) string { return fspath.Real(name) }

// RootName implements [Roots].
func (PlainRoots) RootName(dir string) string { return filepath.ToSlash(dir) }

func relativeTo(dir string, roots Roots) func(*File) string {
	prefixes := map[string]string{}
	return func(f *File) string {
		prefix, known := prefixes[f.Root]
		if !known {
			prefix = strings.TrimPrefix(slashedFrom(dir, roots.RootDir(f.Root))+"/", "./")
			prefixes[f.Root] = prefix
		}
		if strings.HasSuffix(prefix, "../") { // the root is above dir, so the path may lead back down
			return shortestFrom(dir, prefix+f.Path)
		}
		return prefix + f.Path // not joined: ".." in an archive must not climb out of it
	}
}

// shortestFrom respells a path from dir that leaves it only to come back.
func shortestFrom(dir, file string) string {
	if !strings.HasPrefix(file, "../") {
		return file
	}
	onDisk := OnDisk(file)
	return slashedFrom(dir, filepath.Join(dir, onDisk)) + file[len(onDisk):]
}

func slashedFrom(dir, target string) string {
	if relative, err := filepath.Rel(dir, target); err == nil {
		target = relative
	}
	return path.Clean(filepath.ToSlash(target))
}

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

// name is one place that a file has in a project, in each way that a policy may spell it.
type name []string

func (n name) matches(patterns []string) bool {
	for _, pattern := range patterns {
		if slices.ContainsFunc(n, func(spelling string) bool { return walk.Match(pattern, spelling) }) {
			return true
		}
	}
	return false
}

// namer finds the names of files from a policy's folder.
type namer struct {
	dir      string
	roots    Roots
	links    []symlink
	aliases  func(*File) []string
	relative func(*File) string
}

// namesOf takes a link that leads to a file's root for another spelling. Any other link gives the
// file a second place, which other rules may hold for.
func (n *namer) namesOf(f *File) []name {
	names := []name{{n.relative(f)}}
	for _, alias := range n.aliasesOf(f) {
		spelling := slashedFrom(n.dir, alias)
		_, isInRoot := fspath.Within(n.roots.RootDir(f.Root), alias)
		if !isInRoot && strings.HasSuffix(alias, "/"+f.Path) {
			names[0] = append(names[0], spelling)
		} else {
			names = append(names, name{spelling})
		}
	}
	return names
}

func (n *namer) aliasesOf(f *File) (aliases []string) {
	if f.Root == "" {
		return nil
	}
	if n.aliases != nil {
		aliases = n.aliases(f)
	}
	for _, l := range n.links {
		alias, leads := l.alias(filepath.ToSlash(n.roots.RootDir(f.Root)) + "/" + f.Path)
		if leads && !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
	}
	return aliases
}
