// Package sourcepath finds on disk the source files that modules name.
package sourcepath

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Finder looks for sources from the working directory. It is safe for concurrent use.
type Finder struct {
	Here string
	Top  string // of the Git checkout, or else Here
	// InCheckout is false where the sources need not be at hand.
	InCheckout bool

	rootDir func(root string) string
	mutex   sync.Mutex
	found   map[search]string
}

// search is a name, and the folder of a module that has it.
type search struct{ root, folder, name string }

// NewFinder takes the function that gives a root's folder.
func NewFinder(rootDir func(root string) string) *Finder {
	here := fspath.Real(".")
	s := &Finder{Here: here, Top: here, rootDir: rootDir, found: map[search]string{}}
	for around := range fspath.Ancestry(here) {
		if _, err := os.Lstat(filepath.Join(around, ".git")); err == nil {
			s.Top, s.InCheckout = around, true
			break
		}
	}
	return s
}

// Find returns the absolute path of a source that the module in a file names, or "" if it is not at hand.
func (s *Finder) Find(module *provenance.File, name string) string {
	if name == "" {
		return ""
	}
	onDisk, _, _ := strings.Cut(module.Path, "!/")
	key := search{module.Root, path.Dir(onDisk), name}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	file, known := s.found[key]
	if !known {
		moduleDir := filepath.Join(s.rootDir(key.root), key.folder)
		if file = s.inProject(moduleDir, slashed(name)); file == "" {
			file = s.asSpelled(moduleDir, slashed(name))
		}
		s.found[key] = file
	}
	return file
}

// From returns a source's path from dir, or its name as it was recorded if it is not at hand.
// Two spellings of one file give the same path.
func (s *Finder) From(dir string, module *provenance.File, name string) string {
	if file := s.Find(module, name); file != "" {
		return fspath.SlashedFrom(dir, file)
	}
	return name
}

// Tail returns the part of a recorded name that does not depend on where the compiler ran.
func Tail(name string) string { return path.Clean("/" + slashed(name))[1:] }

// Portable returns as much of a recorded name as holds on any machine.
func Portable(name string) string {
	if strings.HasPrefix(slashed(name), "/") || strings.Contains(name, ":") {
		return path.Base(slashed(name))
	}
	return Tail(name)
}

// MayBeSame reports whether two names could be one file, seen from different folders.
func MayBeSame(a, b string) bool {
	a, b = "/"+Tail(a), "/"+Tail(b)
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// inProject tries shorter and shorter ends of a name, as a compiler records one that is relative
// to wherever it ran, or absolute on whichever machine.
func (s *Finder) inProject(moduleDir, name string) string {
	if s.isAbsoluteHere(name) && s.holds(realFile(name)) {
		return realFile(name)
	}
	dirs := []string{moduleDir, s.Here}
	for dir := range fspath.Ancestry(moduleDir) {
		if s.holds(dir) {
			dirs = append(dirs, dir)
		}
	}
	dirs = append(dirs, s.Top)
	parts := strings.Split(name, "/")
	for start := range parts {
		isBareName := start > 0 && start == len(parts)-1
		if isBareName && slices.ContainsFunc(parts[:start], func(part string) bool { return part != "." && part != ".." }) {
			dirs = dirs[:1] // anywhere but beside the module, it is too likely another file
		}
		for _, dir := range dirs {
			if file := realFile(filepath.Join(dir, filepath.Join(parts[start:]...))); s.holds(file) {
				return file
			}
		}
	}
	return ""
}

// asSpelled is for a source outside the project, where only the whole name is trusted.
func (s *Finder) asSpelled(moduleDir, name string) string {
	if s.isAbsoluteHere(name) {
		return realFile(name)
	}
	for dir := range fspath.Ancestry(moduleDir) {
		if file := realFile(filepath.Join(dir, name)); file != "" {
			return file
		}
	}
	return ""
}

// isAbsoluteHere keeps a name from making the system ask another host.
func (s *Finder) isAbsoluteHere(name string) bool {
	return filepath.IsAbs(name) && filepath.VolumeName(name) == filepath.VolumeName(s.Top)
}

func (s *Finder) holds(file string) bool {
	_, inside := fspath.Within(s.Top, file)
	return file != "" && inside
}

func realFile(name string) string {
	if info, err := os.Stat(name); err != nil || info.IsDir() {
		return ""
	}
	return fspath.Real(name)
}
