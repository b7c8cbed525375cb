package fspath

import (
	"path"
	"path/filepath"
	"strings"
)

// Rebaser returns a function that gives the path from dir of a file under a root, with forward
// slashes. rootDir gives a root's folder. The function is not safe for concurrent use.
func Rebaser(dir string, rootDir func(root string) string) func(root, within string) string {
	prefixes := map[string]string{}
	return func(root, within string) string {
		prefix, known := prefixes[root]
		if !known {
			prefix = strings.TrimPrefix(SlashedFrom(dir, rootDir(root))+"/", "./")
			prefixes[root] = prefix
		}
		if strings.HasSuffix(prefix, "../") { // the root is above dir, so the path may lead back down
			return ShortestFrom(dir, prefix+within)
		}
		return prefix + within // not joined: ".." in an archive must not climb out of it
	}
}

// ShortestFrom respells a path from dir that leaves it only to come back. What is in an archive stays as it is.
func ShortestFrom(dir, file string) string {
	if !strings.HasPrefix(file, "../") {
		return file
	}
	onDisk, _, _ := strings.Cut(file, "!/")
	return SlashedFrom(dir, filepath.Join(dir, onDisk)) + file[len(onDisk):]
}

// SlashedFrom returns the path from dir to target, with forward slashes, or target if there is none.
func SlashedFrom(dir, target string) string {
	if relative, err := filepath.Rel(dir, target); err == nil {
		target = relative
	}
	return path.Clean(filepath.ToSlash(target))
}
