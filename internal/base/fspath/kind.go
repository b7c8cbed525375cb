package fspath

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// IsFile reports whether something can be read as a file. On Windows, Go calls a file irregular if a
// cloud service or a virtual file system provides it.
func IsFile(mode fs.FileMode) bool { return mode.Type()&^fs.ModeIrregular == 0 }

// MayBeLink judges a mode that was had without following links. A junction is irregular and no folder,
// and so is a cloud file: only what it leads to tells them apart.
func MayBeLink(mode fs.FileMode) bool {
	return mode&fs.ModeSymlink != 0 || mode.Type() == fs.ModeIrregular
}

// junctions returns the target of a name, if it is a junction. [filepath.EvalSymlinks] follows none.
type junctions func(name string) (target string, ok bool)

func readJunction(name string) (target string, ok bool) {
	if runtime.GOOS != "windows" {
		return "", false
	}
	info, err := os.Lstat(name)
	if err != nil || info.Mode().Type() != fs.ModeIrregular {
		return "", false
	}
	target, err = os.Readlink(name)
	isVolume := strings.HasPrefix(target, `\\?\Volume{`) // the folder is its only usual name
	return target, err == nil && filepath.IsAbs(target) && !isVolume
}

// real is [Real]. hops bounds a loop of junctions.
func (j junctions) real(path string, hops int) string {
	resolved := j.realParent(path, hops)
	if target, ok := j(resolved); ok && hops > 0 {
		return j.real(target, hops-1)
	}
	return resolved
}
