package bundle

import (
	"path/filepath"
	"strings"
)

// The cache lies in the project's folder, and the bundles in it lie as their sources do.
const (
	CacheDir = ".spvdb"
	Dir      = CacheDir + "/build"
	above    = "_up_/" // stands for ../, so that every bundle stays in the cache
)

// PathOf returns where in [Dir] a source's bundle lies.
func PathOf(source string) string {
	inside := source
	for strings.HasPrefix(inside, "../") {
		inside = inside[len("../"):]
	}
	return strings.Repeat(above, (len(source)-len(inside))/len("../")) + strings.ReplaceAll(inside, ":", "") // of a drive
}

// SourceOf takes the path of a bundle or a variant from the project's folder, and returns that of its source.
func SourceOf(path string) (string, bool) {
	inside, isBuilt := strings.CutPrefix(path, Dir+"/")
	if !isBuilt {
		return "", false
	}
	climb := ""
	for strings.HasPrefix(inside, above) {
		climb, inside = climb+"../", inside[len(above):]
	}
	return climb + inside, true
}

// ProjectOf returns the folder whose cache holds a file, if one does.
func ProjectOf(name string) (string, bool) {
	end := strings.LastIndex(filepath.ToSlash(name), "/"+Dir+"/")
	return name[:end+1], end >= 0
}
