// Package fspath compares file names as the file system sees them.
package fspath

import (
	"os"
	"path/filepath"
	"strings"
)

// Real returns an absolute path with no symbolic links. The end of it need not exist.
func Real(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil && filepath.IsAbs(resolved) {
		return resolved
	}
	if dir, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		// Not filepath.Join, which would cancel ".." against a link before following it.
		return Real(dir + string(filepath.Separator) + path)
	}
	if path = filepath.Clean(path); filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(Real(filepath.Dir(path)), filepath.Base(path))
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
