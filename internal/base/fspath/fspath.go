// Package fspath compares file names as the file system sees them.
package fspath

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Real returns an absolute path with no symbolic links or junctions. The end of it need not exist.
func Real(path string) string {
	const mostHops = 8
	return junctions(readJunction).real(path, mostHops)
}

// realParent resolves all but a junction at the end.
func (j junctions) realParent(path string, hops int) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil && filepath.IsAbs(resolved) {
		return resolved
	}
	if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		// Not filepath.Join, which would cancel ".." against a link before following it.
		return j.realParent(dir+string(filepath.Separator)+path, hops)
	}
	parent, last := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if parent == "" || last == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(j.real(parent, hops), last)
}

// Spellings returns the absolute names, other than resolved, that a path has as the links on its way
// are followed one after another.
func Spellings(path, resolved string) (names []string) {
	if absolute, err := filepath.Abs(path); err == nil && absolute == resolved {
		return nil
	}
	volume := filepath.VolumeName(path)
	start, parts := ".", strings.Split(filepath.ToSlash(path[len(volume):]), "/")
	if parts[0] == "" {
		start = volume + string(filepath.Separator)
	}
	dir := Real(start)
	for i, part := range parts {
		name := filepath.Join(dir, filepath.Join(parts[i:]...))
		if name != resolved && !slices.Contains(parts[i:], "..") && !slices.Contains(names, name) {
			names = append(names, name)
		}
		dir = Real(filepath.Join(dir, part))
	}
	return names
}

// Ancestry yields an absolute name, and then each folder above it.
func Ancestry(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := name; yield(at) && at != filepath.Dir(at); {
			at = filepath.Dir(at)
		}
	}
}

// AnyCovers reports whether an absolute name is one of these, or lies below one.
func AnyCovers(outer map[string]bool, name string) bool {
	for around := range Ancestry(name) {
		if outer[around] {
			return true
		}
	}
	return false
}

// Upward yields a path with forward slashes, then each folder above it, and last the empty path.
func Upward(within string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := within; yield(at) && at != ""; {
			at = at[:max(strings.LastIndexByte(at, '/'), 0)]
		}
	}
}

// Within returns target relative to dir, with forward slashes, if it is dir or lies below it.
func Within(dir, target string) (string, bool) {
	relative, err := filepath.Rel(dir, target)
	if err != nil || relative == ".." || strings.HasPrefix(relative, ".."+string(filepath.Separator)) {
		return "", false
	}
	if relative == "." {
		return "", true
	}
	return filepath.ToSlash(relative), true
}

// Covers reports whether the path inner is outer or lies below it. Both are within one root.
func Covers(outer, inner string) bool {
	return outer == "" || strings.HasPrefix(inner, outer) && (len(inner) == len(outer) || inner[len(outer)] == '/')
}
